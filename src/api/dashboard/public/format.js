export const NOTHING = '–';

const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 });
const short = new Intl.NumberFormat('en', { maximumSignificantDigits: 2 });

export const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

export const count = (number) => (number < 10 ? short : compact).format(number);

/** Never rounds to all or to none. */
export function percent(fraction) {
  if (fraction == null) return NOTHING;
  if (fraction === 0 || fraction === 1) return `${100 * fraction}%`;
  if (fraction < 0.001) return '<0.1%';
  return fraction > 0.999 ? '>99.9%' : `${(100 * fraction).toFixed(1)}%`;
}

export function duration(ms) {
  if (ms == null) return NOTHING;
  if (ms === 0) return '0';
  const [unit, size] = [
    ['d', 86_400_000],
    ['h', 3_600_000],
    ['min', 60_000],
    ['s', 1000],
    ['ms', 1],
  ].find(([, size]) => ms >= size) ?? ['µs', 0.001];
  return `${short.format(ms / size)} ${unit}`;
}

export const bytes = (number) =>
  number < 2 ** 20 ? `${Math.round(number / 1024)} KiB` : `${Number((number / 2 ** 20).toFixed(1))} MiB`;

export const clock = (at) => new Date(at).toLocaleTimeString('en-GB');
