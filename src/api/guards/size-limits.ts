import type { GraphQLError } from 'graphql';
import { httpError } from '../errors';

/** Each limit, and what it counts. */
export const SIZE_LIMITS = {
  bodyBytes: [2 ** 20, 'bytes in a request body'],
  characters: [128_000, 'characters in a document'],
  lines: [5000, 'lines in a document'],
  tokens: [15_000, 'tokens in a document'],
  definitions: [200, 'operations and fragments in a document'],
  arguments: [20, 'arguments on a field or directive'],
  variables: [1000, 'variables in an operation'],
  depth: [20, 'levels of depth'],
  aliases: [500, 'aliases'],
  selections: [5000, 'selections once fragments are expanded'],
  repeats: [50_000, 'comparisons to merge repeated fields'],
  ids: [1000, 'ids in a list'],
  pageSize: [1000, 'rows as the page size (first)'],
  cost: [200_000, 'fields as the total cost of a response'],
} as const;

export type SizeLimit = keyof typeof SIZE_LIMITS;

export function tooLarge(limit: SizeLimit): GraphQLError {
  const [max, what] = SIZE_LIMITS[limit];
  return httpError(400, `The request is over the limit of ${max} ${what}.`, {
    code: 'LIMIT_EXCEEDED',
    limit,
    max,
  });
}

export function enforce(limit: SizeLimit, size: number): void {
  if (size > SIZE_LIMITS[limit][0]) throw tooLarge(limit);
}
