import { unwrapResolverError } from '@apollo/server/errors';
import type { GraphQLFormattedError } from 'graphql';
import type { Logger } from 'pino';
import { messageOf } from '../errors';
import { tooLarge, type SizeLimit } from '../guards/size-limits';

/** Node's network errors, and PostgreSQL's classes for a broken connection, a lack of resources and a shutdown. */
const UNREACHABLE_CODE = /^(E[A-Z_]{3,}|08...|53...|57P..)$/;
/** `pg` gives these no code. */
const UNREACHABLE_MESSAGE = /^(Connection terminated|timeout exceeded when trying to connect)/;

function isUnreachable(error: unknown): boolean {
  const code = error instanceof Error && 'code' in error ? String(error.code) : '';
  return (
    (UNREACHABLE_CODE.test(code) && !code.startsWith('ERR_')) || UNREACHABLE_MESSAGE.test(messageOf(error))
  );
}

/** The parser has limits of its own, and reports them as syntax errors. */
function parserLimit({ message, extensions }: GraphQLFormattedError): SizeLimit | undefined {
  if (extensions?.code !== 'GRAPHQL_PARSE_FAILED') return undefined;
  if (/^Syntax Error: Document contains more tha[nt] \d+ tokens/.test(message)) return 'tokens';
  return message === 'Maximum call stack size exceeded' ? 'depth' : undefined;
}

/** An error with a code of its own was written for clients. Any other goes to the log, and the client gets none of it. */
export function errorFormatter(log: Logger) {
  return (formatted: GraphQLFormattedError, error: unknown): GraphQLFormattedError => {
    const limit = parserLimit(formatted);
    if (limit) {
      const { message, extensions } = tooLarge(limit);
      return { message, extensions: { code: extensions.code, limit, max: extensions.max } };
    }
    const { extensions, locations, path } = formatted;
    // Apollo gives its own code to whatever a validation rule reports.
    if (extensions?.code === 'GRAPHQL_VALIDATION_FAILED' && extensions.limit) {
      return { ...formatted, extensions: { ...extensions, code: 'LIMIT_EXCEEDED' } };
    }
    if (extensions?.code !== 'INTERNAL_SERVER_ERROR') return formatted;

    const cause = unwrapResolverError(error);
    // The stack alone: a failed query's other properties hold its parameters.
    log.error({ path, cause: cause instanceof Error ? cause.stack : messageOf(cause) }, 'request failed');
    return isUnreachable(cause)
      ? {
          message: 'The database is unavailable.',
          locations,
          path,
          extensions: { code: 'SOURCE_UNAVAILABLE' },
        }
      : { message: 'Internal server error.', locations, path, extensions: { code: 'INTERNAL_SERVER_ERROR' } };
  };
}
