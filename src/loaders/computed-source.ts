import type { Classes, Model } from '../cache/catalog';
import { digest } from '../cache/digest';
import { Basis, type Entry } from '../cache/entry';
import { misuse } from '../cache/errors';
import { andThen, mapAll, type MaybePromise } from '../cache/maybe-promise';
import { lifetime, type Policy } from '../cache/policy';
import type { Loaded, Source, Space } from '../cache/ports';
import { Reader } from '../cache/reader';
import { definedReads, toError } from './define';
import { toLoader, type EntityLoaders } from './entity-loaders';
import type { Keyspaces } from './keyspaces';
import type { ComputedLoaders } from './types';
import { decodeValue, encodeKey, encodeValue, holdsInstances, isEncodedValue } from './value-codec';

export type Compute<Parent, Args, Result> = (
  parent: Parent,
  args: Args,
  load: ComputedLoaders,
) => Result | PromiseLike<Result>;

/** What a result rests on, in a form that another process can check. */
export type Citation = readonly [keyspace: string, key: string, hash: string, ttl: number, nullTtl: number];
/** The text is empty if the parent row does not exist. */
export type ComputedValue = readonly [text: string, citations: readonly Citation[]];

export interface ComputedField {
  /** `Type.field`. */
  readonly id: string;
  readonly compute: Compute<never, never, unknown>;
  readonly parent: Model | undefined;
  readonly hasArguments: boolean;
  readonly policy: Policy;
  readonly hasOwnTtl: boolean;
}

/** Notes everything that it reads. It belongs to no viewer. */
class CitingReader extends Reader {
  override readonly basis = new Basis();
  readonly citations = new Map<string, Citation>();
  override readonly exact = true;
  // Whoever asked for the result has passed the window, and cached state only moves forward.
  override readonly pastGate = true;

  override saw(
    source: Source<unknown>,
    key: string,
    entry: Entry<unknown> | undefined,
    policy: Policy,
  ): void {
    super.saw(source, key, entry, policy);
    const hash = entry ? hashOf(entry.value) : '';
    this.citations.set(`${source.id} ${hash} ${key}`, [source.id, key, hash, policy.ttl, policy.nullTtl]);
  }
}

function hashOf(value: unknown): string {
  return digest(JSON.stringify(value));
}

/** The results of one `computed` field. No write names them: each is valid while what it read is unchanged. */
export class ComputedSource implements Source<ComputedValue> {
  readonly id: string;
  readonly kind = 'computed';
  readonly space: Space;
  private readonly rowPolicy: Policy;
  private readonly markPolicy: Policy;

  constructor(
    private readonly field: ComputedField,
    private readonly keyspaces: Keyspaces,
    private readonly loaders: EntityLoaders,
  ) {
    this.id = `${field.id}()`;
    this.space = {
      table: `@${field.id}`,
      column: 'result',
      view: 'rows',
      shape: digest(field.compute.toString()),
    };
    this.rowPolicy = { ...field.policy, strategy: 'MUTEX' };
    this.markPolicy = { ...this.rowPolicy, ttl: 2 * lifetime(field.policy) };
  }

  keyOf(parentKey: string, args: unknown): string {
    return this.field.hasArguments ? encodeKey([parentKey, args]) : parentKey;
  }

  canonical(key: unknown): string {
    return String(key);
  }

  load(keys: readonly string[]): Promise<(Loaded<ComputedValue> | Error)[]> {
    return Promise.all(keys.map((key) => this.compute(key).catch(toError)));
  }

  /** A copy from Redis counts only if everything that it cites still gives the same hash. */
  revive(json: unknown): MaybePromise<Loaded<ComputedValue> | undefined> {
    if (!isComputedValue(json, this.keyspaces.catalog.classes)) return undefined;
    const reader = this.newReader();
    const checks = mapAll(json[1], ([keyspace, key, hash, ttl, nullTtl]) => {
      const loader = this.keyspaces.named(keyspace);
      const policy = { ...this.rowPolicy, ttl, nullTtl };
      return (
        loader !== undefined && andThen(loader.get(key, policy, reader), (value) => hashOf(value) === hash)
      );
    });
    return andThen(checks, (same) =>
      same.every(Boolean) ? { value: json, basis: reader.basis } : undefined,
    );
  }

  /** The reader's own copy of a result. */
  open(text: string, reader: Reader): unknown {
    // An entity's getters are the app's code, and may answer each viewer differently: no response may be kept.
    if (reader.basis && holdsInstances(text)) reader.basis.add(undefined, 0);
    return decodeValue(text, this.keyspaces.catalog.classes);
  }

  /** For a parent that is not in the database, such as one that a mutation has just deleted. Nothing is stored. */
  async computeUncached(parent: unknown, args: unknown): Promise<unknown> {
    const reader = this.newReader();
    return this.open(await this.run(parent, args, () => reader), reader);
  }

  private async run(parent: unknown, args: unknown, readerOf: () => Reader): Promise<string> {
    const naming = new Set<unknown>();
    const result = await this.field.compute(
      parent as never,
      args as never,
      this.loadersFor(readerOf, naming),
    );
    if (naming.size > 0) {
      throw misuse(`${this.field.id} must await load.dependOn before its query, or it could miss a write.`);
    }
    return encodeValue(result, this.keyspaces.catalog.classes);
  }

  private async compute(key: string): Promise<Loaded<ComputedValue>> {
    const { id, parent, hasArguments, hasOwnTtl } = this.field;
    const [parentKey, args] = hasArguments ? (decodeValue(key) as [string, unknown]) : [key, {}];
    const reader = this.newReader();
    // The parent comes from the cache, never from the caller, whose copy may be edited for one viewer.
    const row = parent && (await this.keyspaces.rows(parent.primary).get(parentKey, this.rowPolicy, reader));
    let text = '';
    if (row !== null) {
      let dependent = false;
      text = await this.run(row && (await parent.hydrate(row)), args, () => ((dependent = true), reader));
      if (!dependent && !hasOwnTtl) {
        throw misuse(
          `${id} loaded nothing, so no write would ever refresh it. Call load.dependOn, or give it a ttl.`,
        );
      }
    }
    return { value: [text, [...reader.citations.values()]], basis: reader.basis };
  }

  private newReader(): CitingReader {
    return new CitingReader(undefined, this.keyspaces.environment.runtime.now());
  }

  /** `naming` holds the calls of `dependOn` that are under way. */
  private loadersFor(readerOf: () => Reader, naming: Set<unknown>): ComputedLoaders {
    const { keyspaces } = this;
    const entities = this.loaders.bind(readerOf, (model) => {
      if (!model.visible) return this.rowPolicy;
      throw misuse(
        `${this.field.id} is shared by all viewers, so it cannot load ${model.name}, which has a \`visible\` rule.`,
      );
    });
    return {
      ...entities,
      dependOn: async (target, ...[column, value]) => {
        const model = keyspaces.catalog.model(target);
        const marks = keyspaces.marks(column === undefined ? model.whole : model.key(column));
        if (column !== undefined && (value === null || value === undefined)) {
          throw misuse(
            `dependOn(${model.name}, '${column}', ${value}) names no rows. Depend on the whole table.`,
          );
        }
        const mark = Promise.resolve(marks.load(value, this.markPolicy, readerOf()));
        naming.add(mark);
        await mark.finally(() => naming.delete(mark));
      },
      defined: (loader) => {
        const read = definedReads.get(loader);
        if (!read) throw misuse('load.defined takes a loader made by cache.define.');
        return toLoader(keyspaces.environment, read, readerOf) as never;
      },
    };
  }
}

function isComputedValue(json: unknown, classes: Classes | undefined): json is ComputedValue {
  if (
    !Array.isArray(json) ||
    !(json[0] === '' || isEncodedValue(json[0], classes)) ||
    !Array.isArray(json[1])
  )
    return false;
  return json[1].every(
    (citation) =>
      Array.isArray(citation) &&
      citation.map((part) => typeof part).join() === 'string,string,string,number,number',
  );
}
