/** Calls `action(n)` at a steady rate, whether or not earlier calls have ended, while `run` lasts. */
export async function steadily(perSecond, action, run) {
  const pending = new Set();
  const began = performance.now();
  let started = 0;
  let failure;
  const timer = setInterval(() => {
    while (started < ((performance.now() - began) * perSecond) / 1000) {
      const call = action(started++)
        .catch((error) => (failure ??= error))
        .finally(() => pending.delete(call));
      pending.add(call);
    }
  }, 1000 / perSecond);
  const result = await run().finally(() => clearInterval(timer));
  await Promise.all(pending);
  if (failure) throw failure;
  return result;
}
