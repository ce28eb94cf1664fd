import type { IdCodec } from '../../index';

const MAX_BIGINT = 2n ** 63n - 1n;

/** An id as the database prints it, or undefined if no row can have it. */
export function canonicalId(text: string): string | undefined {
  const digits = /^\+?0*(\d{1,19})$/.exec(text.trim())?.[1];
  return digits && BigInt(digits) <= MAX_BIGINT ? digits : undefined;
}

/** Turns an id from a client into a row's id, or undefined if it is forged or impossible. */
export type ReadId = (type: string, text: string) => string | undefined;

export function idReader(codec: IdCodec | undefined): ReadId {
  return (type, text) => canonicalId(codec ? (codec.decode(type, text) ?? '') : text);
}
