import { h, meter } from './dom.js';
import { count, NOTHING, percent, sum } from './format.js';

/** The inspector listens for a click on any of these. */
export const keyButton = ({ keyspace, key }, ...more) =>
  h(
    'button.key',
    { type: 'button', 'data-keyspace': keyspace, 'data-key': key },
    h('code', h('small', keyspace), ` ${key}`),
    more,
  );

export function hotKeys(keys) {
  if (keys.length === 0) return [h('li.empty', 'Nothing was read in the last minute.')];
  return keys.map((hot) =>
    h(
      'li.near',
      keyButton(
        hot,
        meter(hot.readsPerSecond / keys[0].readsPerSecond),
        h('span.amount', count(hot.readsPerSecond)),
      ),
    ),
  );
}

export function keyspaceRows(keyspaces) {
  const rows = Object.entries(keyspaces)
    .map(([name, keyspace]) => ({ ...keyspace, name, total: sum(Object.values(keyspace.reads)) }))
    .filter(({ kind, total, entries, filter }) => kind !== 'mark' && (total > 0 || entries > 0 || filter))
    .sort((a, b) => a.name.localeCompare(b.name));
  if (rows.length === 0) return [h('tr', h('td.empty', { colspan: 7 }, 'Nothing has been read yet.'))];

  return rows.map(({ name, total, reads, batches, entries, filter }) => {
    const hitRate = total > 0 ? 1 - (reads.database + reads.waited) / total : null;
    const figures = [
      count(total),
      percent(hitRate),
      ...[batches.rebuild, batches.refresh, entries].map(count),
    ];
    const fill = filter && filter.keys / filter.capacity;
    return h(
      'tr',
      h('th', { scope: 'row' }, h('code', name)),
      figures.map((figure) => h('td', figure)),
      filter
        ? h(
            'td.filter',
            { title: `${filter.keys} of ${filter.capacity} keys` },
            h('span.fill', meter(fill), percent(fill)),
          )
        : h('td', NOTHING),
    );
  });
}
