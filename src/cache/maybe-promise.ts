/** A hit returns its value; only a miss pays for a promise. */
export type MaybePromise<T> = T | Promise<T>;

export function andThen<T, U>(value: MaybePromise<T>, next: (value: T) => MaybePromise<U>): MaybePromise<U> {
  return value instanceof Promise ? value.then(next) : next(value);
}

/** Like `Promise.all(items.map(fn))`, but synchronous when every result is. */
export function mapAll<T, U>(items: readonly T[], fn: (item: T) => MaybePromise<U>): MaybePromise<U[]> {
  const results: MaybePromise<U>[] = [];
  let pending = false;
  try {
    for (const item of items) {
      const result = fn(item);
      pending ||= result instanceof Promise;
      results.push(result);
    }
  } catch (error) {
    abandon(results);
    throw error;
  }
  return pending ? Promise.all(results) : (results as U[]);
}

/** Keeps promises that nobody will await from becoming unhandled rejections. */
export function abandon(results: readonly unknown[]): void {
  void Promise.allSettled(results);
}
