import { Reader, type Cost } from '../cache/reader';
import type { Runtime } from '../cache/runtime';

export interface RequestOptions {
  /**
   * Called for each absent id, and before each load that would reach a source; never for a hit on a row.
   * Throw to refuse the read. This is where rate limits belong.
   */
  admit?(this: void, context: unknown, cost: Cost): void;
  /** Whether this viewer's response gets a trace in `extensions.cache`. */
  trace?(this: void, context: unknown): boolean;
  /** The share of requests, from 0 to 1, whose hits are compared with the database in the background. Default: 0. */
  sample?: number;
}

/** Knows which request a context belongs to. */
export class Requests {
  private readonly running = new WeakMap<object, Reader>();

  constructor(
    private readonly runtime: Runtime,
    private readonly options: RequestOptions,
  ) {}

  newReader(context: unknown, startedAt: number): Reader {
    const { admit, sample } = this.options;
    const reader = new Reader(context, startedAt, admit);
    if (sample) reader.audited = this.runtime.random() < sample;
    return reader;
  }

  wantsTrace(context: unknown): boolean {
    return this.options.trace?.(context) === true;
  }

  begin(context: object, startedAt: number): Reader {
    const reader = this.newReader(context, startedAt);
    this.running.set(context, reader);
    return reader;
  }

  end(context: object): void {
    this.running.delete(context);
  }

  /** Outside a request, as in a job or a subscription whose context lives for hours, each read starts now. */
  readerOf(context: unknown): Reader {
    return this.running.get(context as object) ?? this.newReader(context, this.runtime.now());
  }
}
