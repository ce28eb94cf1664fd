import {
  type DocumentNode,
  type FieldNode,
  getNamedType,
  getNullableType,
  type GraphQLCompositeType,
  type GraphQLField,
  type GraphQLNamedType,
  type GraphQLSchema,
  isCompositeType,
  isListType,
  Kind,
  type OperationDefinitionNode,
  SchemaMetaFieldDef,
  type SelectionSetNode,
  TypeMetaFieldDef,
  valueFromASTUntyped,
} from 'graphql';
import { enforce } from './size-limits';

/** The length that is assumed for a list which no argument sizes. */
const UNSIZED_LIST = 10;
/** The page that the library gives for `first: null`. */
const NULL_PAGE = 100;

type Variables = Readonly<Record<string, unknown>>;
/** A number where the document alone decides it, so that most operations have nothing left to work out. */
type Amount = number | ((variables: Variables) => number);

interface Operation {
  schema: GraphQLSchema;
  document: DocumentNode;
  operation: OperationDefinitionNode;
}

/**
 * Prepares the check of a valid operation's list sizes and total cost: the number of fields that its response
 * could hold. What it returns runs on every request, and is only the arithmetic that depends on variables.
 */
export function operationCost({ schema, document, operation }: Operation): (variables: Variables) => void {
  const fragments = new Map(
    document.definitions.flatMap((node) =>
      node.kind === Kind.FRAGMENT_DEFINITION ? [[node.name.value, node]] : [],
    ),
  );

  function costOfSet({ selections }: SelectionSetNode, parent: GraphQLNamedType | null | undefined): Amount {
    return sum(
      selections.map((selection) => {
        if (selection.kind === Kind.FIELD) return costOfField(selection, parent);
        const fragment =
          selection.kind === Kind.INLINE_FRAGMENT ? selection : fragments.get(selection.name.value);
        if (!fragment) return 0;
        const condition = fragment.typeCondition?.name.value;
        return costOfSet(fragment.selectionSet, condition ? schema.getType(condition) : parent);
      }),
    );
  }

  function costOfField(node: FieldNode, parent: GraphQLNamedType | null | undefined): Amount {
    if (!node.selectionSet || !isCompositeType(parent)) return 1;
    const field = fieldOf(parent, node.name.value);
    if (!field) return 1;
    // A connection's own lists were counted by its `first`.
    const rows = parent.name.endsWith('Connection') ? 1 : rowsOf(node, field);
    return sum([1, product(rows, costOfSet(node.selectionSet, getNamedType(field.type)))]);
  }

  const cost = costOfSet(operation.selectionSet, schema.getRootType(operation.operation));
  return (variables) => enforce('cost', valueOf(cost, variables));
}

function fieldOf(parent: GraphQLCompositeType, name: string) {
  if (name === '__schema') return SchemaMetaFieldDef;
  if (name === '__type') return TypeMetaFieldDef;
  return 'getFields' in parent ? parent.getFields()[name] : undefined;
}

function rowsOf(node: FieldNode, field: GraphQLField<unknown, unknown>): Amount {
  const argument = field.args.find(({ name }) => name === 'ids' || name === 'first');
  if (!argument) return isListType(getNullableType(field.type)) ? UNSIZED_LIST : 1;

  const limit = argument.name === 'ids' ? 'ids' : 'pageSize';
  const measure = (value: unknown): number => {
    if (limit === 'ids') return Array.isArray(value) ? value.length : 1;
    if (value === null) return NULL_PAGE;
    return Math.max(0, Number(typeof value === 'number' ? value : argument.defaultValue));
  };
  const checked = (value: unknown) => {
    const rows = measure(value);
    enforce(limit, rows);
    return rows;
  };

  const given = node.arguments?.find(({ name }) => name.value === argument.name)?.value;
  if (given?.kind !== Kind.VARIABLE) return checked(given && valueFromASTUntyped(given));
  const name = given.name.value;
  return (variables) => checked(variables[name]);
}

function valueOf(amount: Amount, variables: Variables): number {
  return typeof amount === 'number' ? amount : amount(variables);
}

function product(a: Amount, b: Amount): Amount {
  if (typeof a === 'number' && typeof b === 'number') return a * b;
  return (variables) => valueOf(a, variables) * valueOf(b, variables);
}

function sum(amounts: Amount[]): Amount {
  const fixed = amounts.filter((amount) => typeof amount === 'number').reduce((a, b) => a + b, 0);
  const varying = amounts.filter((amount) => typeof amount === 'function');
  if (varying.length === 0) return fixed;
  return (variables) => varying.reduce((total, amount) => total + amount(variables), fixed);
}
