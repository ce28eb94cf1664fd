import type { ListSource, ListView, Relation, Row } from '../cache/catalog';
import { MAX_BATCH, readSource } from '../cache/environment';
import type { CacheLoader } from '../cache/loader';
import { andThen, mapAll, type MaybePromise } from '../cache/maybe-promise';
import type { Policy } from '../cache/policy';
import type { Reader } from '../cache/reader';
import { visibleRows, withoutNulls } from './entities';
import type { Keyspaces } from './keyspaces';

type Listing = Omit<Relation, 'from' | 'many'>;
type PageRequest = Parameters<ListSource['page']>;

const EMPTY: readonly Row[] = [];

/** The rows under one key, in primary-key order: from the cached list as far as it goes, and by keyset beyond it. */
export class RowList {
  private readonly source: ListSource;
  private readonly lists: CacheLoader<readonly Row[]>;
  private readonly query: (request: PageRequest) => Promise<Row[]>;
  /** Turns links into the rows that they point to, in a many-to-many. */
  private readonly follow: (
    links: readonly Row[],
    policy: Policy,
    reader: Reader,
  ) => MaybePromise<readonly Row[]>;

  constructor(
    private readonly keyspaces: Keyspaces,
    private readonly listing: Listing,
    view: ListView,
  ) {
    const { environment } = keyspaces;
    const { to, via, target } = listing;
    const source = (this.source = to.list(view));
    const count = environment.observer.reads(source.id);
    this.lists = keyspaces.of(source);
    this.query = environment.lanes.rebuild.batcher(async (requests: readonly PageRequest[]) => {
      const results = requests.map((request) => {
        count('database', request[0]);
        return readSource(environment, { work: 'rebuild', keyspace: source.id, keys: 1 }, () =>
          source.page(...request),
        );
      });
      return { results, finished: Promise.allSettled(results) };
    }, 1);
    const targets = via && keyspaces.rows(target.primary);
    this.follow = (links, policy, reader) => {
      if (!via || !targets) return links;
      return andThen(
        mapAll(links, (link) => targets.get(via.ofRow(link) ?? '', policy, reader)),
        withoutNulls,
      );
    };
  }

  /** Every row. `visible` is left to the caller. */
  whole(key: string, policy: Policy, reader: Reader): MaybePromise<readonly Row[]> {
    return andThen(this.slice(key, undefined, undefined, policy, reader), (links) =>
      this.follow(links, policy, reader),
    );
  }

  /** Up to `count` rows that the reader may see. Hidden rows do not leave a page short, nor show in a cursor. */
  page(
    key: string,
    after: string | undefined,
    count: number,
    policy: Policy,
    reader: Reader,
  ): MaybePromise<readonly Row[]> {
    const { target, via } = this.listing;
    if (!via && !target.visible) return this.slice(key, after, count, policy, reader);
    const gather = (
      found: readonly Row[],
      from: string | undefined,
      limit: number,
    ): MaybePromise<readonly Row[]> =>
      andThen(this.slice(key, from, limit, policy, reader), (links) =>
        andThen(
          andThen(this.follow(links, policy, reader), (rows) => visibleRows(target, rows, reader)),
          (rows) => {
            const all = [...found, ...rows];
            const last = links[limit - 1];
            if (all.length >= count || !last) return all.slice(0, count);
            return gather(all, this.source.order.ofRow(last) ?? '', Math.min(limit * 2, MAX_BATCH));
          },
        ),
      );
    return gather(EMPTY, after, count);
  }

  private slice(
    key: string,
    after: string | undefined,
    limit: number | undefined,
    policy: Policy,
    reader: Reader,
  ): MaybePromise<readonly Row[]> {
    const { cap, order } = this.source;
    return andThen(this.lists.get(key, policy, reader), (rows) => {
      if (!rows) return EMPTY;
      const start = after === undefined ? 0 : rows.findIndex((row) => order.ofRow(row) === after) + 1;
      const end = start + (limit ?? Infinity);
      const located = after === undefined || start > 0;
      if (!located || (rows.length > cap && end > rows.length))
        return this.beyond([key, after, limit], policy, reader);
      return start === 0 && end >= rows.length ? rows : rows.slice(start, end);
    });
  }

  /** The cached list dies with any of these rows, so a kept response is safe; a hash of it is not, hence the mark. */
  private async beyond(request: PageRequest, policy: Policy, reader: Reader): Promise<Row[]> {
    const [key] = request;
    if (reader.exact) await this.keyspaces.marks(this.listing.to).get(key, policy, reader);
    reader.charge('load', this.source.id, key);
    reader.trace?.(this.source.id, 'database');
    return this.query(request);
  }
}
