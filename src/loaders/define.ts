import { types } from 'node:util';
import { digest } from '../cache/digest';
import { MAX_BATCH } from '../cache/environment';
import { misuse } from '../cache/errors';
import type { CacheLoader } from '../cache/loader';
import { andThen } from '../cache/maybe-promise';
import { resolvePolicy, type Policy, type PolicyOptions } from '../cache/policy';
import { keyName, type Loaded, type Source } from '../cache/ports';
import { Reader } from '../cache/reader';
import { toLoader, type Read } from './entity-loaders';
import type { Keyspaces } from './keyspaces';
import type { BatchFunction, DefinedLoader } from './types';
import { decodeValue, encodeKey, encodeValue, isEncodedValue } from './value-codec';

const NAME = /^[\w-]{1,100}$/;

/** How a computed function reads a defined loader, with a reader of its own. */
export const definedReads = new WeakMap<object, Read<never, unknown>>();

export function define<K, V>(
  keyspaces: Keyspaces,
  name: string,
  batch: BatchFunction<K, V>,
  options: PolicyOptions = {},
): DefinedLoader<K, V> {
  const { environment } = keyspaces;
  if (typeof name !== 'string' || !NAME.test(name))
    throw misuse(`A loader's name is 1 to 100 letters, digits, _ and -, not ${JSON.stringify(name)}.`);
  if (typeof batch !== 'function')
    throw misuse(`The loader ${name} needs a batch function, before its policy.`);
  if (keyspaces.named(name)) throw misuse(`A loader named ${name} is already defined.`);
  const policy = resolvePolicy(options, keyspaces.defaults);
  const source = definedSource(name, batch);
  const loader = keyspaces.of(source, environment.newLanes(MAX_BATCH));
  const defined: DefinedLoader<K, V> = {
    name,
    ...toLoader(
      environment,
      readWith<K, V>(loader, policy),
      () => new Reader(undefined, environment.runtime.now()),
    ),
    async invalidate(...keys) {
      const names = keys.map((key) => keyName(source.space, encodeKey(key)));
      await environment.gate.announce({ keys: names, resets: names.length > 0 ? [] : [source.space.table] });
    },
  };
  // A derived value lapses with what it read, so it must not be built on a copy that has lapsed already.
  definedReads.set(defined, readWith(loader, { ...policy, strategy: 'MUTEX' }));
  return defined;
}

function readWith<K, V>(loader: CacheLoader<string>, policy: Policy): Read<K, V | null> {
  return (key, reader) =>
    andThen(loader.load(key, policy, reader), (text) => (text === null ? null : (decodeValue(text) as V)));
}

function definedSource<K, V>(name: string, batch: BatchFunction<K, V>): Source<string> {
  return {
    id: name,
    kind: 'defined',
    // A deploy that changes the function does not serve what the old one returned.
    space: { table: `@${name}`, column: 'key', view: 'rows', shape: digest(batch.toString()) },
    canonical: encodeKey,
    revive: (json) => (json === null || isEncodedValue(json) ? { value: json } : undefined),
    async load(encoded) {
      const keys = encoded.map((text) => decodeValue(text) as K);
      const results: unknown = await batch([...keys]);
      if (types.isMap(results)) return keys.map((key) => toLoaded(results.get(key)));
      if (Array.isArray(results) && results.length === keys.length) return Array.from(results, toLoaded);
      throw misuse(
        `The batch function of ${name} must give a Map, or an array with a result for each of its ${keys.length} keys.`,
      );
    },
  };
}

function toLoaded(result: unknown): Loaded<string> | Error {
  try {
    if (result instanceof Error || types.isNativeError(result)) throw result;
    return { value: result === null || result === undefined ? null : encodeValue(result) };
  } catch (error) {
    return toError(error);
  }
}

export function toError(thrown: unknown): Error {
  if (thrown instanceof Error) return thrown;
  return new Error(types.isNativeError(thrown) ? thrown.message : String(thrown), { cause: thrown });
}
