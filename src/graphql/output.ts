import { abandon, type MaybePromise } from '../cache/maybe-promise';
import type { Reader } from '../cache/reader';
import type { Arguments } from './cached-field';

/**
 * One run of a compiled operation. A class, since V8 may decide during a cold start that an object literal is
 * long-lived, and from then on each one would keep its whole request from dying young.
 */
export class Run {
  /** The arguments of each field that uses variables, worked out once however many parents it has. */
  readonly args: (Arguments | undefined)[] = [];

  constructor(
    readonly reader: Reader,
    readonly variables: Arguments,
  ) {}
}

export type Write<T> = (value: T, output: Output) => void;

/** JSON text in the making. A miss leaves a hole that is filled when its load ends, and the writing goes on. */
export class Output {
  text = '';
  private parts: MaybePromise<string>[] | undefined = undefined;

  constructor(readonly run: Run) {}

  static render<T>(write: Write<T>, value: T, run: Run): MaybePromise<string> {
    const output = new Output(run);
    try {
      write(value, output);
    } catch (error) {
      if (output.parts) abandon(output.parts);
      throw error;
    }
    const { parts, text } = output;
    return parts ? Promise.all(parts).then((texts) => texts.join('') + text) : text;
  }

  put<T>(write: Write<T>, value: MaybePromise<T>): void {
    if (!(value instanceof Promise)) return write(value, this);
    (this.parts ??= []).push(
      this.text,
      value.then((loaded) => Output.render(write, loaded, this.run)),
    );
    this.text = '';
  }
}

// oxlint-disable-next-line no-control-regex
const NEEDS_ESCAPE = /["\\\0-\x1f\ud800-\udfff]/;

/** `JSON.stringify`, with short cuts for what most leaves are. */
export function toJson(value: unknown): string | undefined {
  if (typeof value === 'string' && !NEEDS_ESCAPE.test(value)) return `"${value}"`;
  if (typeof value === 'number' && Number.isFinite(value)) return `${value}`;
  return JSON.stringify(value);
}
