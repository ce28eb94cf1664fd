import { h, share } from './dom.js';
import { count, NOTHING, percent, sum } from './format.js';

/** Name, what it means, the origins that it counts, and its colour. */
const STAGES = [
  ['Kept response', 'The whole answer, as bytes', ['kept'], 'near'],
  ['Near tier', 'Held in this process', ['near'], 'near'],
  ['Filter', 'No row has that id', ['filter', 'impossible'], 'filter'],
  ['Redis hit', 'From the batch’s one MGET', ['redis'], 'redis'],
  ['Sentinel', 'Remembered as empty', ['sentinel'], 'filter'],
  ['Lapsed', 'Served old, refreshed behind', ['lapsed', 'unverified'], 'redis'],
  ['Waited', 'Shared another’s rebuild', ['waited'], 'database'],
  ['Database', 'Loaded for this reader', ['database'], 'database'],
];

/** Each bar is the reads that got that far; its solid end is those that were answered there. */
export function funnel(points) {
  const answered = STAGES.map(([, , origins]) =>
    sum(points.flatMap(({ reads }) => origins.map((origin) => reads[origin] ?? 0))),
  );
  const total = sum(answered);
  const width = (reads) => ({ style: `width: ${share(reads / (total || 1))}` });
  const stages = STAGES.map(([name, meaning, , tone], index) => {
    const here = answered[index];
    return h(
      `li.${tone}`,
      h('span.stage', h('b', name), h('small', meaning)),
      h(
        'span.flow',
        h('span.onward', width(sum(answered.slice(index + 1)))),
        here > 0 && h('span.answered', width(here)),
      ),
      h('span.amount', count(here)),
      h('b.portion', total ? percent(here / total) : NOTHING),
    );
  });
  return { stages, caption: total ? `Where ${count(total)} reads were answered` : 'No reads in this range' };
}
