import {
  getArgumentValues,
  getNullableType,
  isLeafType,
  isListType,
  isNonNullType,
  isObjectType,
  type FieldNode,
  type FragmentDefinitionNode,
  type GraphQLObjectType,
  type GraphQLOutputType,
  type GraphQLSchema,
  type OperationDefinitionNode,
} from 'graphql';
import { collectFields, collectSubfields } from 'graphql/execution/collectFields';
import type { Model, Row } from '../cache/catalog';
import { andThen, mapAll } from '../cache/maybe-promise';
import type { Arguments, ByIds, CachedField } from './cached-field';
import { argumentReader, usesVariable } from './inputs';
import type { KeptJson } from './kept';
import { Output, toJson, type Run, type Write } from './output';
import type { Field, PureField } from './purity';

/** Fragments can expand exponentially, so compiling stops here and the operation stays with Apollo. */
export const MAX_FIELDS = 2000;

/** Thrown when compiling or running meets anything but a plain success. Apollo then answers, errors and all. */
export const LEAVE_TO_APOLLO = new Error('Not a pure, successful operation');

/** What a value is at run time: a row of a model, or plain data whose `nodes` and `node` may be such rows. */
interface Holds {
  readonly row?: Model;
  readonly nodes?: Model;
}

/**
 * Turns a pure operation into closures that write JSON straight from the near tier's rows, with no entities and no
 * result objects between. Collecting fields, coercing arguments and serializing leaves are graphql-js's own.
 */
export class Compiler {
  fields = 0;
  private fieldsWithVariables = 0;

  /** `variables` decide `@skip` and `@include` only. */
  constructor(
    private readonly schema: GraphQLSchema,
    private readonly pure: ReadonlyMap<Field, PureField>,
    private readonly newKept: () => KeptJson,
    private readonly fragments: Record<string, FragmentDefinitionNode>,
    private readonly variables: Arguments,
  ) {}

  operation({ selectionSet }: OperationDefinitionNode): Write<unknown> {
    const { schema, fragments, variables } = this;
    const query = schema.getQueryType();
    if (!query) throw LEAVE_TO_APOLLO;
    return this.object(query, collectFields(schema, fragments, variables, query, selectionSet), undefined);
  }

  /** `holds` is absent at the root. */
  private object(
    type: GraphQLObjectType,
    fields: Map<string, readonly FieldNode[]>,
    holds?: Holds,
  ): Write<unknown> {
    const steps = [...fields].map(([name, nodes], index) => ({
      label: `${index > 0 ? ',' : '{'}"${name}":`,
      write: this.field(type, nodes, holds),
    }));
    const end = steps.length > 0 ? '}' : '{}';
    return (parent, output) => {
      for (const { label, write } of steps) {
        output.text += label;
        write(parent, output);
      }
      output.text += end;
    };
  }

  private field(
    type: GraphQLObjectType,
    nodes: readonly FieldNode[],
    holds: Holds | undefined,
  ): Write<unknown> {
    const [node] = nodes;
    if (!node || ++this.fields > MAX_FIELDS) throw LEAVE_TO_APOLLO;
    const name = node.name.value;
    if (name === '__typename') return (_, output) => void (output.text += `"${type.name}"`);
    const field = type.getFields()[name];
    const kind = field && this.pure.get(field);
    if (!field || !kind) throw LEAVE_TO_APOLLO;
    if (kind.gives !== 'property' && kind.gives !== 'id') return this.cached(kind, field, nodes, holds);

    const read = holds?.row
      ? holds.row.plainColumn(name)
      : holds && ((data: unknown) => (data as Arguments)[name]);
    if (!read) throw LEAVE_TO_APOLLO;
    const inner = name === 'nodes' || name === 'node' ? { row: holds?.nodes } : { nodes: holds?.nodes };
    const write = this.value(field.type, nodes, inner);
    if (kind.gives === 'id') return (parent, output) => write(kind.encode(read(parent as Row)), output);
    return (parent, output) => write(read(parent as Row), output);
  }

  private cached(
    cached: CachedField,
    field: Field,
    nodes: readonly FieldNode[],
    holds?: Holds,
  ): Write<unknown> {
    const { parent, model, read } = cached;
    if (parent ? holds?.row !== parent.model : holds !== undefined) throw LEAVE_TO_APOLLO;
    const argumentsOf = this.arguments(field, nodes[0] as FieldNode);
    if (cached.gives === 'rows' && cached.byIds) {
      const write = this.byIds(cached, cached.byIds, field.type, nodes);
      return (_, output) => write(argumentsOf(output.run), output);
    }
    const complete = this.value(
      field.type,
      nodes,
      cached.gives === 'connection' ? { nodes: model } : { row: model },
    );
    const write: Write<unknown> = (value, output) => {
      if (value === undefined) throw LEAVE_TO_APOLLO;
      complete(value, output);
    };
    return (row, output) => {
      const value = read(
        parent ? parent.from.ofRow(row as Row) : '',
        argumentsOf(output.run),
        output.run.reader,
      );
      output.put(write, value);
    };
  }

  /** The same ids rarely come twice in the same order, so here each row's JSON is kept, under its id. */
  private byIds(
    { model, keepsSlots }: { model: Model; keepsSlots: boolean },
    { idsOf, load }: ByIds,
    type: GraphQLOutputType,
    nodes: readonly FieldNode[],
  ): Write<Arguments> {
    const list = getNullableType(type);
    const item = isListType(list) ? getNullableType(list.ofType) : undefined;
    if (!isObjectType(item)) throw LEAVE_TO_APOLLO;
    const before = this.fieldsWithVariables;
    const writeRow = this.value(item, nodes, { row: model });
    const kept = this.fieldsWithVariables === before ? this.newKept() : undefined;
    const write: Write<string[]> = (rows, output) => {
      output.text += `[${(keepsSlots ? rows : rows.filter((json) => json !== 'null')).join()}]`;
    };
    return (args, output) => {
      const { run } = output;
      const render = (id: unknown) =>
        andThen(load(id, run.reader), (row) => Output.render(writeRow, row, run));
      output.put(
        write,
        mapAll(idsOf(args), (id) => (kept ? kept.part(id, run.reader, render) : render(id))),
      );
    };
  }

  private arguments(field: Field, node: FieldNode): (run: Run) => Arguments {
    if (!node.arguments?.some((argument) => usesVariable(argument.value))) {
      const constant = getArgumentValues(field, node);
      return () => constant;
    }
    const slot = this.fieldsWithVariables++;
    const read = argumentReader(field, node);
    return (run) => (run.args[slot] ??= read(run.variables));
  }

  private value(type: GraphQLOutputType, nodes: readonly FieldNode[], holds: Holds): Write<unknown> {
    const required = isNonNullType(type);
    const write = this.present(required ? type.ofType : type, nodes, holds);
    return (value, output) => {
      if (value === null || value === undefined) {
        if (required) throw LEAVE_TO_APOLLO;
        output.text += 'null';
      } else if (typeof value === 'function' || value instanceof Promise || value instanceof Error) {
        throw LEAVE_TO_APOLLO;
      } else {
        write(value, output);
      }
    };
  }

  private present(type: GraphQLOutputType, nodes: readonly FieldNode[], holds: Holds): Write<unknown> {
    if (isObjectType(type)) {
      return this.object(
        type,
        collectSubfields(this.schema, this.fragments, this.variables, type, nodes),
        holds,
      );
    }
    if (isListType(type)) {
      const write = this.value(type.ofType, nodes, holds);
      return (items, output) => {
        if (!Array.isArray(items)) throw LEAVE_TO_APOLLO;
        for (let i = 0; i < items.length; i++) {
          output.text += i > 0 ? ',' : '[';
          write(items[i], output);
        }
        output.text += items.length > 0 ? ']' : '[]';
      };
    }
    if (!isLeafType(type) || holds.row) throw LEAVE_TO_APOLLO;
    return (value, output) => {
      const serialized = type.serialize(value);
      const json = serialized === null || serialized instanceof Promise ? undefined : toJson(serialized);
      if (json === undefined) throw LEAVE_TO_APOLLO;
      output.text += json;
    };
  }
}
