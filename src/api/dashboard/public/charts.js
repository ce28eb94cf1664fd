import { h, share } from './dom.js';
import { clock, count, duration, percent } from './format.js';
import { linear, logarithmic } from './scales.js';

/** The first series of each is its headline. */
const CHARTS = [
  { title: 'Hit rate', format: percent, scale: () => linear(1), series: [['hitRate', 'of reads', 'near']] },
  { title: 'Responses', format: count, series: [['responsesPerSecond', 'a second', 'redis']] },
  {
    title: 'Latency',
    format: duration,
    scale: logarithmic,
    series: [
      ['p50Ms', 'median', 'filter'],
      ['p99Ms', 'p99', 'plain'],
    ],
  },
  {
    title: 'Database load',
    format: count,
    series: [
      ['loadsPerSecond', 'loads/s', 'database'],
      ['pollsPerSecond', 'polls/s', 'plain'],
    ],
  },
];

/** Unbroken stretches of [x, y], in a square of 100: a second with nothing to measure is a gap, not a zero. */
function stretches(points, field, xOf, heightOf) {
  const all = [[]];
  for (const point of points) {
    if (point[field] === null) all.push([]);
    else all.at(-1).push([100 * xOf(point), 100 - 100 * heightOf(point[field])].map((n) => n.toFixed(2)));
  }
  return all.filter((stretch) => stretch.length > 0);
}

function paths(runs, tone, filled) {
  const line = runs.map((run) => `M${run.join('L')}`).join('');
  const dots = runs.map((run) => (run.length === 1 ? `M${run[0]}h0` : '')).join('');
  const area = runs.map((run) => `M${run[0][0]},100L${run.join('L')}V100Z`).join('');
  return [
    h(`path.area.${tone}`, { d: filled ? area : '' }),
    h(`path.line.${tone}`, { d: line }),
    h(`path.line.dots.${tone}`, { d: dots }),
  ];
}

/** `pointer` is how far across a plot the pointer is, from 0 to 1: all four then show that second. */
export function charts({ points, recent, rangeMs, pointer }) {
  const end = points.at(-1)?.at ?? recent.at;
  const xOf = ({ at }) => 1 - (end - at) / rangeMs;
  const nearer = (a, b) => (Math.abs(xOf(a) - pointer) < Math.abs(xOf(b) - pointer) ? a : b);
  const picked = pointer !== undefined && points.length > 0 ? points.reduce(nearer) : undefined;

  return CHARTS.map(({ title, format, series, scale = linear }) => {
    const { ticks, heightOf } = scale(
      Math.max(0, ...series.flatMap(([field]) => points.map((point) => point[field]))),
    );
    const figures = series.map(([field, label, tone]) =>
      h(`span.${tone}`, h('b', format((picked ?? recent)[field])), ' ', h('small', label)),
    );
    const lines = series.flatMap(([field, , tone], index) =>
      paths(stretches(points, field, xOf, heightOf), tone, index === 0),
    );
    return h(
      'section.card.chart',
      h('header', h('h2', title), h('p.hint', picked ? clock(picked.at) : 'Last 10 s')),
      h('p.figures', figures),
      h(
        'div.graph',
        h(
          'div.scale',
          ticks.map((value) => h('span', format(value).replace('.0%', '%'))),
        ),
        h(
          'div.plot',
          h(
            'svg',
            {
              viewBox: '0 0 100 100',
              preserveAspectRatio: 'none',
              role: 'img',
              'aria-label': `${title} over time`,
            },
            lines,
          ),
          picked && h('span.cursor', { style: `left: ${share(xOf(picked))}` }),
        ),
        h('div.times', h('span', clock(end - rangeMs)), h('span', clock(end))),
      ),
    );
  });
}
