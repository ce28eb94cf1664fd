import type { Catalog, Key, Row } from '../cache/catalog';
import { MAX_BATCH, type Environment, type Lanes } from '../cache/environment';
import { misuse } from '../cache/errors';
import { CacheLoader } from '../cache/loader';
import type { Policy } from '../cache/policy';
import type { Source } from '../cache/ports';

export interface LoaderEnvironment extends Environment {
  readonly lanes: Lanes;
  newLanes(maxBatchSize: number): Lanes;
}

/** The process's loaders: one for each keyspace, made on first use. */
export class Keyspaces {
  private readonly loaders = new Map<string, CacheLoader<unknown>>();
  /** Every source that the catalog offers, since another process may cite one that this one has not used yet. */
  private readonly sources = new Map<string, Source<unknown>>();
  private readonly markLanes: Lanes;

  constructor(
    readonly catalog: Catalog,
    readonly environment: LoaderEnvironment,
    readonly defaults: Policy,
  ) {
    this.markLanes = environment.newLanes(MAX_BATCH);
    for (const key of catalog.keys) {
      for (const source of [
        key.row,
        key.list('rows'),
        key.list('first'),
        key.list('last'),
        this.markSource(key),
      ]) {
        if (source) this.sources.set(source.id, source);
      }
    }
  }

  all(): CacheLoader<unknown>[] {
    return [...this.loaders.values()];
  }

  of<V>(source: Source<V>, lanes?: Lanes): CacheLoader<V> {
    let loader = this.loaders.get(source.id) as CacheLoader<V> | undefined;
    if (!loader) {
      const { environment } = this;
      loader = new CacheLoader(
        source,
        environment,
        lanes ?? (source.kind === 'mark' ? this.markLanes : environment.lanes),
      );
      this.loaders.set(source.id, loader as CacheLoader<unknown>);
    }
    return loader;
  }

  /** The loader of a unique key's rows. */
  rows(key: Key): CacheLoader<Row> {
    if (!key.row) throw misuse(`${key.id} has no unique index, so a value of it may match many rows.`);
    return this.of(key.row);
  }

  marks(key: Key): CacheLoader<string> {
    return this.named(`${key.id}:mark`) as CacheLoader<string>;
  }

  named(id: string): CacheLoader<unknown> | undefined {
    const source = this.sources.get(id);
    return this.loaders.get(id) ?? (source && this.of(source));
  }

  /**
   * A mark is a random token that lasts until its key is next written. It lets a derived value depend on rows
   * without loading them: while the mark is the same, so are they.
   */
  private markSource(key: Key): Source<string> {
    return {
      id: `${key.id}:mark`,
      kind: 'mark',
      space: { ...key.space, view: 'mark', shape: 'mark' },
      canonical: (value) => key.canonical(value),
      load: async (keys) => keys.map(() => ({ value: this.environment.runtime.token() })),
      revive: (json) => (typeof json === 'string' ? { value: json } : undefined),
    };
  }
}
