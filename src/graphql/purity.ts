import {
  getNamedType,
  isObjectType,
  type GraphQLField,
  type GraphQLNamedType,
  type GraphQLSchema,
} from 'graphql';
import { pureResolvers } from './cached-field';

export type Field = GraphQLField<unknown, unknown>;
export type PureField = NonNullable<ReturnType<typeof pureResolvers.get>> | { readonly gives: 'property' };

/**
 * The fields that run none of the app's code, and what each does instead. Taken before Apollo starts, since Apollo
 * then wraps every resolver in place.
 */
export function pureFields(schema: GraphQLSchema): ReadonlyMap<Field, PureField> {
  const pure = new Map<Field, PureField>();
  for (const type of Object.values(schema.getTypeMap())) {
    if (!isObjectType(type) || type.isTypeOf || type.name.startsWith('__')) continue;
    for (const field of Object.values(type.getFields())) {
      if (hasHint(field) || hasHint(getNamedType(field.type))) continue;
      const kind = field.resolve ? pureResolvers.get(field.resolve) : ({ gives: 'property' } as const);
      const takesArguments = kind?.gives !== 'property' && kind?.gives !== 'id';
      if (kind && (takesArguments || field.args.length === 0)) pure.set(field, kind);
    }
  }
  return pure;
}

/** A cache-control hint changes the response's headers, which only Apollo works out. */
function hasHint(element: Field | GraphQLNamedType): boolean {
  const nodes = [element.astNode, ...('extensionASTNodes' in element ? element.extensionASTNodes : [])];
  return nodes.some((node) => node?.directives?.some((directive) => directive.name.value === 'cacheControl'));
}
