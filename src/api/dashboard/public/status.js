import { h, meter } from './dom.js';
import { bytes, clock, count, duration, NOTHING, percent, sum } from './format.js';

/** An idle process polls once a second. */
const WORRYING_LAG_MS = 2000;
const TONES = { up: 'good', on: 'good', down: 'bad', shadow: 'warn', off: 'warn', none: 'plain' };

export function identity({ host, pid, worker, uptimeSeconds }) {
  const parts = [`Process ${pid}`, worker && `worker ${worker}`].filter(Boolean);
  return [
    h('b', parts.join(', ')),
    h('span.host', ` on ${host}`),
    h('span', ` · up ${duration(1000 * Math.round(uptimeSeconds))}`),
  ];
}

export function states({ mode, database, redis }) {
  const state = (name, value) =>
    h(`li.${TONES[value]}`, `${name} `, h('b', value === 'none' ? 'not used' : value));
  return [state('Cache', mode), state('Database', database), state('Redis', redis)];
}

export function health({ near, loads, log, consistency, keyspaces }) {
  const { matched, differed, ratio } = consistency;
  const filters = Object.values(keyspaces).flatMap(({ filter }) => filter ?? []);
  const fullest = Math.max(0, ...filters.map(({ keys, capacity }) => keys / capacity));
  const filterSize = bytes(sum(filters.map((filter) => filter.bytes)));
  const line = (name, value, detail, { fraction, tone = 'near' } = {}) =>
    h(
      `div.${tone}`,
      h('dt', name),
      h('dd.value', value),
      h('dd.detail', h('small', detail), fraction !== undefined && meter(fraction)),
    );

  return [
    line('Log lag', duration(log.lagMs), `Since the last poll, at batch ${log.cursor}`, {
      tone: log.lagMs > WORRYING_LAG_MS ? 'bad' : 'near',
    }),
    line(
      'Consistency',
      percent(ratio),
      ratio === null
        ? 'No hit compared yet; see CACHE_SAMPLE'
        : `${count(differed)} of ${count(matched + differed)} compared hits differed`,
      { tone: differed > 0 ? 'bad' : 'near' },
    ),
    line('Near tier', `${bytes(near.bytes)} of ${bytes(near.budget)}`, `${count(near.evictions)} evicted`, {
      fraction: near.bytes / near.budget,
    }),
    line(
      'Fullest filter',
      filters.length > 0 ? percent(fullest) : NOTHING,
      `${filters.length} built, ${filterSize}`,
      {
        fraction: fullest,
        tone: 'filter',
      },
    ),
    line('Loads running', `${loads.running} of ${loads.concurrency}`, `${count(loads.queued)} keys queued`, {
      fraction: loads.running / loads.concurrency,
      tone: 'database',
    }),
  ];
}

export function events({ recentEvents }) {
  if (recentEvents.length === 0)
    return [h('li.empty', 'No outage, reset or mismatch since the process started.')];
  const toneOf = (type) => (type.endsWith('-up') ? 'good' : /-down|mismatch/.test(type) ? 'bad' : 'warn');
  return recentEvents.map(({ type, message, at }) =>
    h(`li.${toneOf(type)}`, h('time', { title: new Date(at).toISOString() }, clock(at)), h('span', message)),
  );
}
