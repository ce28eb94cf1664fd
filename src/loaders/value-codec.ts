import { types } from 'node:util';
import type { Classes } from '../cache/catalog';
import { misuse } from '../cache/errors';

/** What JSON has no form for is written as `{"$": [kind, content]}`. */
const TAG = '$';

type Pairs = [string, unknown][];

const REVIVERS: Record<string, (content: never, classes?: Classes) => unknown> = {
  number: Number,
  bigint: BigInt,
  date: (ms: number) => new Date(ms),
  buffer: (base64: string) => Buffer.from(base64, 'base64'),
  map: (pairs: Pairs) => new Map(pairs),
  set: (items: unknown[]) => new Set(items),
  object: (pairs: Pairs) => Object.fromEntries(pairs),
  instance: ([name, pairs]: [string, Pairs], classes) => classes?.putTogether(name, pairs),
};

/** Writes a computed or defined value so that it comes back with the same types, and refuses one that would not. */
export function encodeValue(value: unknown, classes?: Classes): string {
  return encode(value, false, classes);
}

/** The same, but equal objects give equal text, whatever the order of their properties. */
export function encodeKey(key: unknown): string {
  return encode(key, true);
}

function encode(value: unknown, sortKeys: boolean, classes?: Classes): string {
  const tagged = (kind: string, content: unknown): unknown => ({ [TAG]: [kind, pack(content)] });
  const pack = (item: unknown): unknown => {
    if (item === null || item === undefined) return null;
    if (typeof item === 'string' || typeof item === 'boolean') return item;
    if (Object.is(item, -0) && !sortKeys) return tagged('number', '-0');
    if (typeof item === 'number') return Number.isFinite(item) ? item : tagged('number', String(item));
    if (typeof item === 'bigint') return tagged('bigint', String(item));
    if (Array.isArray(item)) return item.map(pack);
    if (types.isDate(item)) return tagged('date', item.getTime());
    if (Buffer.isBuffer(item)) return tagged('buffer', item.toString('base64'));
    if (types.isMap(item)) return tagged('map', [...item]);
    if (types.isSet(item)) return tagged('set', [...item]);
    if (!isPlain(item)) {
      const parts = typeof item === 'object' && classes?.takeApart(item);
      if (parts) return tagged('instance', [parts[0], parts[1].filter(isSet)]);
      const kind = typeof item === 'object' ? `an instance of ${item.constructor.name}` : `a ${typeof item}`;
      throw misuse(
        `A cached value cannot hold ${kind}, which would not come back the same. Use plain data, or ids.`,
      );
    }
    const pairs = Object.entries(item).filter(isSet);
    if (sortKeys) pairs.sort(([a], [b]) => (a < b ? -1 : 1));
    return TAG in item
      ? tagged('object', pairs)
      : Object.fromEntries(pairs.map(([name, field]) => [name, pack(field)]));
  };
  return JSON.stringify(pack(value));
}

export function decodeValue(text: string, classes?: Classes): unknown {
  if (!text.includes(`{"${TAG}":`)) return JSON.parse(text);
  return JSON.parse(text, (_name, item: unknown) => {
    if (!isPlain(item) || !(TAG in item)) return item;
    const [kind, content] = item[TAG] as [string, never];
    return REVIVERS[kind]?.(content, classes);
  });
}

export function holdsInstances(text: string): boolean {
  return text.includes(`{"${TAG}":["instance"`);
}

/** Whether text from Redis is a value at all. */
export function isEncodedValue(text: unknown, classes?: Classes): text is string {
  try {
    return typeof text === 'string' && decodeValue(text, classes) !== undefined;
  } catch {
    return false;
  }
}

function isSet([, value]: [string, unknown]): boolean {
  return value !== undefined;
}

/** Also for an object from another realm, as under jest. */
function isPlain(item: unknown): item is Record<string, unknown> {
  if (typeof item !== 'object' || item === null) return false;
  const prototype: unknown = Object.getPrototypeOf(item);
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}
