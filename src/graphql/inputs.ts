import {
  getArgumentValues,
  getVariableValues,
  isLeafType,
  isListType,
  isNonNullType,
  Kind,
  typeFromAST,
  type FieldNode,
  type GraphQLSchema,
  type GraphQLType,
  type OperationDefinitionNode,
  type ValueNode,
} from 'graphql';
import type { Arguments } from './cached-field';
import type { Field } from './purity';

/** Undefined if the variables do not fit, which Apollo reports in its own words. */
export type Coerce = (given: Arguments) => Arguments | undefined;

/** Scalars and lists of them are parsed here, by their types. Whatever else, or whatever fails, is graphql-js's. */
export function variableCoercer(schema: GraphQLSchema, operation: OperationDefinitionNode): Coerce {
  const definitions = operation.variableDefinitions ?? [];
  const general: Coerce = (given) => getVariableValues(schema, definitions, given, { maxErrors: 1 }).coerced;
  const declared = definitions.map(({ variable, type, defaultValue }) => ({
    name: variable.name.value,
    mayBeLeftOut: !defaultValue && type.kind !== Kind.NON_NULL_TYPE,
    parse: parserOf(typeFromAST(schema, type)),
  }));
  if (declared.some(({ name }) => name in Object.prototype)) return general;
  return (given) => {
    const variables: Arguments = {};
    try {
      for (const { name, mayBeLeftOut, parse } of declared) {
        const value = given[name];
        if (value !== undefined) variables[name] = parse(value);
        else if (!mayBeLeftOut) return general(given);
      }
    } catch {
      return general(given);
    }
    return variables;
  };
}

const NOT_PLAIN = new Error('Not a plain, valid value');

function parserOf(type: GraphQLType | undefined, required = false): (value: unknown) => unknown {
  if (isNonNullType(type)) return parserOf(type.ofType, true);
  let parse: ((value: unknown) => unknown) | undefined;
  if (isLeafType(type)) parse = (value) => type.parseValue(value);
  if (isListType(type)) {
    const parseItem = parserOf(type.ofType);
    parse = (value) => (Array.isArray(value) ? value.map(parseItem) : undefined);
  }
  return (value) => {
    if (value === null && !required) return null;
    const parsed = value === null ? undefined : parse?.(value);
    if (parsed === undefined) throw NOT_PLAIN;
    return parsed;
  };
}

export function usesVariable(value: ValueNode): boolean {
  if (value.kind === Kind.LIST) return value.values.some(usesVariable);
  if (value.kind === Kind.OBJECT) return value.fields.some((field) => usesVariable(field.value));
  return value.kind === Kind.VARIABLE;
}

/** A field's arguments, from coerced variables. */
export function argumentReader(field: Field, node: FieldNode): (variables: Arguments) => Arguments {
  const general = (variables: Arguments): Arguments => getArgumentValues(field, node, variables);
  const [argument] = node.arguments ?? [];
  if (field.args.length !== 1 || argument?.value.kind !== Kind.VARIABLE) return general;
  // The usual case: `shop(id: $id)`.
  const [name, variable] = [argument.name.value, argument.value.name.value];
  return (variables) => {
    if (!Object.hasOwn(variables, variable) || variables[variable] === null) return general(variables);
    const args: Arguments = {};
    args[name] = variables[variable];
    return args;
  };
}
