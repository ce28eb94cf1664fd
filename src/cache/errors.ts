export type CacheErrorCode =
  /** The database, or another source, failed or did not answer in time. Never means "absent". */
  | 'SOURCE_UNAVAILABLE'
  /** Too many keys are already waiting for the source. */
  | 'CACHE_OVERLOADED'
  | 'CACHE_CLOSED'
  /** The app asked for something that cannot be cached correctly. The message has the fix. */
  | 'CACHE_MISUSE'
  | 'BAD_USER_INPUT';

/** Its message is safe to show to a client; the driver's own error stays in `cause`. */
export class CacheError extends Error {
  override readonly name = 'CacheError';
  /** Where GraphQL servers look for a code. */
  readonly extensions: { code: CacheErrorCode };

  constructor(
    readonly code: CacheErrorCode,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
    this.extensions = { code };
  }
}

export function misuse(message: string): CacheError {
  return new CacheError('CACHE_MISUSE', message);
}

/** Gathers start-up problems, so that the user sees all of them at once. */
export class Problems {
  private readonly found: string[] = [];

  add(where: string, problem: string): void {
    this.found.push(`  - ${where}: ${problem}`);
  }

  /** Runs `check`, and records the misuse that it throws. */
  attempt<T>(where: string, check: () => T): T | undefined {
    try {
      return check();
    } catch (error) {
      if (!(error instanceof CacheError)) throw error;
      this.add(where, error.message);
      return undefined;
    }
  }

  throwIfAny(heading: string): void {
    if (this.found.length > 0) throw misuse([heading, ...this.found].join('\n'));
  }
}
