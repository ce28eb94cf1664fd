import {
  assertDirective,
  buildSchema,
  getArgumentValues,
  type GraphQLDirective,
  type GraphQLFieldConfig,
} from 'graphql';
import { misuse } from '../cache/errors';
import type { PolicyOptions } from '../cache/policy';

export const cacheTypeDefs = /* GraphQL */ `
  "What a reader does about a key that is missing, or whose ttl has run out."
  enum CacheStrategy {
    "Loads it at once, without waiting for another process."
    PASS_THROUGH
    "One process loads it, and the others wait for that."
    MUTEX
    "As MUTEX, but a lapsed value is served at once and refreshed in the background."
    LOGICAL
  }

  "The order of a list, by primary key."
  enum CacheOrder {
    ASC
    DESC
  }

  "Serves the field from the cache. Times are in seconds."
  directive @cache(
    strategy: CacheStrategy
    ttl: Float
    nullTtl: Float
    maxStale: Float
    "The unique column that the field's argument is matched with."
    by: String
    order: CacheOrder
  ) on FIELD_DEFINITION
`;

/** The same directive, for schemas that are built in code. */
export const cacheDirective: GraphQLDirective = assertDirective(
  buildSchema(cacheTypeDefs).getDirective('cache'),
);

export interface DirectiveArguments extends PolicyOptions {
  by?: string | null;
  order?: 'ASC' | 'DESC' | null;
}

export type FieldConfig = GraphQLFieldConfig<unknown, unknown, Record<string, unknown>>;

/** Code-first frameworks attach directives without validating them, so the arguments are checked here. */
export function readDirective(field: Pick<FieldConfig, 'astNode'>): DirectiveArguments | undefined {
  const node = field.astNode?.directives?.find((directive) => directive.name.value === 'cache');
  if (!node) return undefined;
  const known = cacheDirective.args.map((argument) => argument.name);
  const unknown = node.arguments?.find((argument) => !known.includes(argument.name.value));
  if (unknown) throw misuse(`@cache has no argument ${unknown.name.value}; it takes ${known.join(', ')}.`);
  try {
    return getArgumentValues(cacheDirective, node);
  } catch (error) {
    throw misuse(`@cache: ${(error as Error).message}`);
  }
}
