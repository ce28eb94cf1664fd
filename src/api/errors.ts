import { GraphQLError } from 'graphql';

export function hasCode(error: unknown, ...codes: string[]): boolean {
  return error instanceof Error && 'code' in error && codes.includes(String(error.code));
}

/** A connection that was refused on several addresses is an AggregateError with no message of its own. */
export function messageOf(error: unknown): string {
  if (error instanceof AggregateError && !error.message) return error.errors.map(messageOf).join('; ');
  return error instanceof Error ? error.message : String(error);
}

export function badInput(field: string, problem: string): GraphQLError {
  return new GraphQLError(`${field} ${problem}.`, { extensions: { code: 'BAD_USER_INPUT', field } });
}

export function forbidden(message: string): GraphQLError {
  return new GraphQLError(message, { extensions: { code: 'FORBIDDEN' } });
}

/** An error that also sets the response's status and headers. */
export function httpError(
  status: number,
  message: string,
  extensions: { code: string; [detail: string]: unknown },
  headers: Record<string, string> = {},
): GraphQLError {
  const http = { status, headers: new Map(Object.entries(headers)) };
  return new GraphQLError(message, { extensions: { ...extensions, http } });
}
