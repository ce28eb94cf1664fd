// One panel of bars for each workload. The chart paints its own background, so it reads the same on any page.
import { number, standing } from './report.js';

const COLUMNS = 2;
const PANEL = { width: 470, label: 210, bar: 190, row: 20, heading: 46 };
const MARGIN = 20;
const FILLS = { ours: '#0969da', rival: '#8c959f', limit: '#d0d7de' };

const text = (x, y, content, attributes = '') =>
  `<text x="${x}" y="${y}" ${attributes}>${content.replaceAll('&', '&amp;').replaceAll('<', '&lt;')}</text>`;

function panel(result) {
  const { ratio } = standing(result);
  const longest = Math.max(...result.servers.map(({ rps }) => rps.median));
  const bars = result.servers
    .toSorted((a, b) => b.rps.median - a.rps.median)
    .flatMap(({ title, role, rps }, i) => {
      const y = PANEL.heading + i * PANEL.row;
      const width = Math.round((PANEL.bar * rps.median) / longest);
      const weight = role === 'ours' ? 'font-weight="bold"' : '';
      return [
        text(PANEL.label - 8, y, title, `text-anchor="end" ${weight}`),
        `<rect x="${PANEL.label}" y="${y - 11}" width="${width}" height="14" rx="2" fill="${FILLS[role]}"/>`,
        text(PANEL.label + width + 6, y, number(rps.median), weight),
      ];
    });
  const heading = ratio ? `${result.name}: ${ratio.toFixed(1)}x the best rival` : result.name;
  return [text(0, 22, heading, 'font-size="14" font-weight="bold"'), ...bars].join('\n');
}

export function chart(results) {
  const title = 'Requests a second, one process, median of the rounds';
  const panelHeight = PANEL.heading + PANEL.row * Math.max(...results.map(({ servers }) => servers.length));
  const width = 2 * MARGIN + COLUMNS * PANEL.width;
  const height = 2 * MARGIN + 10 + Math.ceil(results.length / COLUMNS) * panelHeight;
  const panels = results.map((result, i) => {
    const [x, y] = [(i % COLUMNS) * PANEL.width, Math.floor(i / COLUMNS) * panelHeight];
    return `<g transform="translate(${MARGIN + x} ${MARGIN + 20 + y})">\n${panel(result)}\n</g>`;
  });
  return `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}"
  role="img" font-family="Helvetica, Arial, sans-serif" font-size="12" fill="#1f2328">
<title>${title}</title>
<rect x="0.5" y="0.5" width="${width - 1}" height="${height - 1}" rx="8" fill="#fff" stroke="#d0d7de"/>
${text(MARGIN, MARGIN + 10, title, 'font-size="14" fill="#59636e"')}
${panels.join('\n')}
</svg>
`;
}
