import type { Model, Relation, Row } from '../cache/catalog';
import { afterWindow, type Environment } from '../cache/environment';
import { misuse } from '../cache/errors';
import { andThen, mapAll, type MaybePromise } from '../cache/maybe-promise';
import { resolvePolicy, type Policy, type PolicyOptions } from '../cache/policy';
import type { Reader } from '../cache/reader';
import { toEntities, toEntity, visibleRows } from './entities';
import type { Keyspaces } from './keyspaces';
import { RowList } from './row-list';
import type { Loader, Loaders } from './types';

/** A longer `loadMany` goes in slices, so that one caller cannot fill the queue by itself. */
const SLICE = 10_000;

export type Read<K, V> = (key: K, reader: Reader) => MaybePromise<V>;
type ReadRelated = (parent: Row | null, policy: Policy, reader: Reader) => MaybePromise<unknown>;

/** `readerOf` runs for each call, so that a loader which outlives a request never reads as of that request. */
export function toLoader<K, V>(
  environment: Environment,
  read: Read<K, V>,
  readerOf: () => Reader,
): Loader<K, V> {
  const loadMany = async (keys: readonly K[]): Promise<V[]> => {
    if (keys.length <= SLICE) {
      const reader = readerOf();
      return afterWindow(environment, reader, () => mapAll(keys, (key) => read(key, reader)));
    }
    const slices: V[][] = [];
    for (let start = 0; start < keys.length; start += SLICE)
      slices.push(await loadMany(keys.slice(start, start + SLICE)));
    return slices.flat();
  };
  return { load: async (key) => read(key, readerOf()), loadMany };
}

/** Makes the `load.entity` and `load.relation` that user code calls. */
export class EntityLoaders {
  private readonly relations = new Map<string, { target: Model; read: ReadRelated }>();

  constructor(private readonly keyspaces: Keyspaces) {}

  /** `choose` gives the policy for a read of the model, and may refuse the model. */
  bind(readerOf: () => Reader, choose: (model: Model, options?: PolicyOptions) => Policy): Loaders {
    const { keyspaces } = this;
    const entity = (target: unknown, column?: string, options?: PolicyOptions): Loader<unknown, unknown> => {
      const model = keyspaces.catalog.model(target);
      const rows = keyspaces.rows(column === undefined ? model.primary : model.key(column));
      const policy = choose(model, options);
      return toLoader(
        keyspaces.environment,
        (id, reader) => andThen(rows.load(id, policy, reader), (row) => toEntity(model, row, reader)),
        readerOf,
      );
    };
    const relation = (target: unknown, name: string, options?: PolicyOptions): Loader<unknown, unknown> => {
      const parent = keyspaces.catalog.model(target);
      const related = this.related(parent, name);
      const parents = keyspaces.rows(parent.primary);
      choose(parent);
      const policy = choose(related.target, options);
      // The parent comes first: its filter stops made-up ids, and its `visible` rule guards what hangs on it.
      return toLoader(
        keyspaces.environment,
        (id, reader) => {
          const row = parents.load(id, policy, reader);
          const allowed = andThen(row, (found) => visibleRows(parent, found ? [found] : [], reader));
          return andThen(allowed, ([found]) => related.read(found ?? null, policy, reader));
        },
        readerOf,
      );
    };
    return { entity, relation } as Loaders;
  }

  /** For an app's own resolvers, guards and jobs. */
  forViewer(readerOf: () => Reader): Loaders {
    const { defaults } = this.keyspaces;
    return this.bind(readerOf, (_, options) => (options ? resolvePolicy(options, defaults) : defaults));
  }

  private related(parent: Model, name: string): { target: Model; read: ReadRelated } {
    const id = `${parent.name}.${name}`;
    let related = this.relations.get(id);
    if (!related) {
      const relation = parent.relation(name);
      if (!relation) throw misuse(`${parent.name} has no relation named ${name}.`);
      related = { target: relation.target, read: this.readerOfRelation(relation) };
      this.relations.set(id, related);
    }
    return related;
  }

  private readerOfRelation(relation: Relation): ReadRelated {
    const { from, to, target } = relation;
    if (relation.many) {
      const list = new RowList(this.keyspaces, relation, 'rows');
      return (parent, policy, reader) => {
        const key = parent && from.ofRow(parent);
        return key === null
          ? []
          : andThen(list.whole(key, policy, reader), (rows) => toEntities(target, rows, reader));
      };
    }
    const rows = this.keyspaces.rows(to);
    return (parent, policy, reader) => {
      const key = parent && from.ofRow(parent);
      return key === null
        ? null
        : andThen(rows.get(key, policy, reader), (row) => toEntity(target, row, reader));
    };
  }
}
