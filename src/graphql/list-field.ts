import type { Relation } from '../cache/catalog';
import { andThen } from '../cache/maybe-promise';
import { RowList } from '../loaders/row-list';
import type { CachedField, Site } from './cached-field';

/** Every row under a key: a to-many relation, or a whole table. */
export function listField(site: Site, listing: Omit<Relation, 'from' | 'many'>): CachedField {
  const { policy } = site;
  const list = new RowList(site.keyspaces, listing, 'rows');
  const descending = site.directive.order === 'DESC';
  return {
    gives: 'rows',
    model: listing.target,
    keepsSlots: false,
    policy,
    read(key, _args, reader) {
      const rows = key === null ? [] : list.whole(key, policy, reader);
      return descending ? andThen(rows, (all) => all.toReversed()) : rows;
    },
  };
}
