// A scale fits the highest value. It gives three ticks, from the top down, and a value's height from 0 to 1.

const SHORTEST_MS = 0.01;

export function linear(highest) {
  const power = 10 ** Math.floor(Math.log10(highest || 1));
  const top = power * [1, 2, 3, 4, 6, 8, 10].find((step) => step * power >= highest * 0.999);
  return { ticks: [top, top / 2, 0], heightOf: (value) => value / top };
}

/** For latency: a hit and a miss are a hundred times apart, and both must show. */
export function logarithmic(highestMs) {
  const decades = (ms) => Math.max(0, Math.log10(ms / SHORTEST_MS));
  const span = Math.max(2, Math.ceil(decades(highestMs)));
  return {
    ticks: [span, span / 2, 0].map((exponent) => SHORTEST_MS * 10 ** exponent),
    heightOf: (ms) => decades(ms) / span,
  };
}
