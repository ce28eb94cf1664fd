const { setTimeout: sleep } = require('node:timers/promises');

/** Polls until `condition` gives something truthy, and resolves to it. A throw counts as "not yet". */
async function until(condition, { timeout = 20_000, interval = 10 } = {}) {
  const failure = new Error(`Still not true after ${timeout} ms: ${condition}`);
  const deadline = performance.now() + timeout;
  do {
    try {
      const result = await condition();
      if (result) return result;
    } catch (error) {
      failure.cause = error;
    }
    await sleep(interval);
  } while (performance.now() < deadline);
  throw failure;
}

module.exports = { until };
