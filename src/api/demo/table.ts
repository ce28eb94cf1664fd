import { styleText } from 'node:util';
import { formatCount } from '../commands/progress';
import type { SqlCount } from './sql-meter';
import type { Traffic } from './traffic';

export type Pass = SqlCount & Traffic;

const LABEL_WIDTH = 12;
const COLUMN_WIDTH = 9;

const milliseconds = (ms: number) => ms.toFixed(ms < 100 ? 1 : 0);

const COLUMNS: [heading: string, cell: (pass: Pass) => string][] = [
  ['requests', (pass) => formatCount(pass.requests)],
  ['loads', (pass) => formatCount(pass.loads)],
  ['keys', (pass) => formatCount(pass.keys)],
  ['polls', (pass) => formatCount(pass.polls)],
  ['p50 ms', (pass) => milliseconds(pass.p50)],
  ['p99 ms', (pass) => milliseconds(pass.p99)],
  ['wrong', (pass) => formatCount(pass.wrong)],
];

const line = (label: string, cells: string[]) =>
  `   ${label.padEnd(LABEL_WIDTH)}${cells.map((cell) => cell.padStart(COLUMN_WIDTH)).join('')}`;

/** Plain when the output is no terminal, or NO_COLOR is set. */
export const styled = (style: 'bold' | 'dim' | 'green' | 'red', text: string): string =>
  styleText(style, text, { stream: process.stdout });

export const HEADINGS = styled(
  'dim',
  line(
    '',
    COLUMNS.map(([heading]) => heading),
  ),
);

export function row(mode: 'off' | 'on', pass: Pass): string {
  const text = line(
    `cache ${mode}`,
    COLUMNS.map(([, cell]) => cell(pass)),
  );
  if (pass.wrong > 0) return styled('red', text);
  return mode === 'on' ? styled('green', text) : text;
}
