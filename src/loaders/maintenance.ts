import type { Model, Row } from '../cache/catalog';
import type { Entry } from '../cache/entry';
import { misuse } from '../cache/errors';
import { keyName } from '../cache/ports';
import { Reader } from '../cache/reader';
import type { ComputedValue } from './computed-source';
import { toLoader } from './entity-loaders';
import type { Keyspaces } from './keyspaces';
import type { Id } from './types';

export interface WarmOptions {
  /** Called after each few thousand rows. */
  onProgress?: (done: number, total: number) => void;
}

export interface Inspection {
  readonly keyspace: string;
  /** Null for an id that no row can have. */
  readonly key: string | null;
  /** `building` lets every key through; `none` means that the keyspace has no filter. */
  readonly filter: 'maybe' | 'absent' | 'building' | 'none';
  readonly near: Held | null;
  readonly redis: Held | null;
  /** Whether some process is rebuilding it. Null without a usable Redis. */
  readonly locked: boolean | null;
  /** What a computed result rests on. */
  readonly dependencies: readonly { keyspace: string; key: string }[];
}

export interface Held {
  readonly ageMs: number;
  /** An empty sentinel. */
  readonly empty: boolean;
  /** The value as it is stored: a row is a list of its columns' text. */
  readonly value: unknown;
}

const WARM_PAGE = 5000;

/** Loads the rows, or the whole table, into both tiers. Returns how many it found. */
export async function warm(
  keyspaces: Keyspaces,
  model: Model,
  ids: readonly Id[] | undefined,
  { onProgress }: WarmOptions = {},
): Promise<number> {
  const loader = keyspaces.rows(model.primary);
  // LOGICAL's entries are kept longest, so they will suit whichever field reads them.
  const policy = { ...keyspaces.defaults, strategy: 'LOGICAL' as const };
  const rows = toLoader(
    keyspaces.environment,
    (id: Id, reader) => (ids ? loader.load(id, policy, reader) : loader.get(String(id), policy, reader)),
    () => Reader.internal(keyspaces.environment.runtime.now()),
  );
  const total = ids?.length ?? (await loader.source.keys?.count()) ?? 0;
  let found = 0;
  let page: readonly Id[] = [];
  for (let done = 0; ;) {
    page =
      ids?.slice(done, done + WARM_PAGE) ?? (await loader.source.keys?.page(page.at(-1)?.toString())) ?? [];
    if (page.length === 0) return found;
    found += (await rows.loadMany(page)).filter(Boolean).length;
    done += page.length;
    onProgress?.(done, total);
  }
}

/** Drops a row, with the lists that it was and is in, or with no id the whole table, in every process. */
export async function invalidate(keyspaces: Keyspaces, model: Model, ids: readonly Id[]): Promise<void> {
  const { gate, runtime } = keyspaces.environment;
  if (ids.length === 0) return gate.announce({ keys: [], resets: [model.primary.space.table] });
  const key = model.primary.canonical(ids[0]);
  if (key === undefined) return;
  const loader = keyspaces.rows(model.primary);
  const held = await loader.get(key, keyspaces.defaults, Reader.internal(runtime.now()));
  const versions: (Row | null)[] = [held, await loader.bypass.direct(key)];
  const names = [...model.keys.values()].flatMap((column) =>
    versions.flatMap((row) => {
      const value = row && column.ofRow(row);
      return value === null ? [] : [keyName(column.space, value)];
    }),
  );
  await gate.announce({ keys: [keyName(model.primary.space, key), ...names], resets: [] });
}

/** Looks at a key in each tier, and loads nothing. `target` is an entity, or a keyspace's name from `stats()`. */
export async function inspect(keyspaces: Keyspaces, target: unknown, id: unknown): Promise<Inspection> {
  const { shared, runtime, gate } = keyspaces.environment;
  const named = typeof target === 'string' ? keyspaces.named(target) : undefined;
  if (!named && typeof target === 'string' && target.includes('.'))
    throw misuse(`There is no keyspace named ${target}.`);
  const { source, shelf, filter } = named ?? keyspaces.rows(keyspaces.catalog.model(target).primary);
  const key = source.canonical(id);
  const nowhere = { keyspace: source.id, near: null, redis: null, locked: null, dependencies: [] };
  if (key === undefined) return { ...nowhere, key: null, filter: 'absent' };
  await gate.wait(runtime.now(), true);
  const [[stored], locked] = await Promise.all([
    shared.mget(source.space, [key]),
    shared.isLocked(source.space, key),
  ]);
  const entry: Entry<unknown> | undefined = shelf.near.peek(key);
  const held = (body: string, ageMs: number): Held => ({
    ageMs: Math.round(ageMs),
    empty: body === 'null',
    value: parse(body),
  });
  const near =
    entry && entry.basis?.isLive() !== false
      ? held(JSON.stringify(entry.value), runtime.now() - entry.loadedAt)
      : null;
  const redis = stored ? held(stored.body, runtime.wall() - stored.version) : null;
  const citations =
    source.kind === 'computed' ? ((near ?? redis)?.value as ComputedValue | undefined)?.[1] : undefined;
  return {
    ...nowhere,
    key,
    filter: !filter ? 'none' : !filter.serving ? 'building' : filter.excludes(key) ? 'absent' : 'maybe',
    near,
    redis,
    locked: locked ?? null,
    dependencies: Array.isArray(citations)
      ? citations.map(([keyspace, cited]) => ({ keyspace, key: cited }))
      : [],
  };
}

function parse(body: string): unknown {
  try {
    return JSON.parse(body);
  } catch {
    return body;
  }
}
