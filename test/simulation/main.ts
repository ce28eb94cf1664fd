import { setImmediate } from 'node:timers/promises';
import { simulate } from './simulate';

const USAGE = 'Usage: npm run simulate -- [count, 100000 by default] [first seed, 1 by default]';
const PROGRESS_MS = 5000;
const FAILURES_SHOWN = 10;

async function main(): Promise<number> {
  const [count = 100_000, first = 1, ...rest] = process.argv.slice(2).map(Number);
  if (rest.length > 0 || !Number.isSafeInteger(count) || !Number.isSafeInteger(first) || count < 1) {
    console.error(USAGE);
    return 2;
  }
  const startedAt = Date.now();
  const failures = new Map<string, number>();
  let [failed, answers, shownAt] = [0, 0, startedAt];
  let unhandled: string | undefined;
  process.on('unhandledRejection', (error) => (unhandled = `Crash: nobody handled ${error}`));

  for (let done = 1; done <= count; done++) {
    const seed = first + done - 1;
    const outcome = await simulate(seed, count === 1 ? console.log : undefined);
    // Node reports unhandled rejections only between turns of the event loop.
    await setImmediate();
    const violation = outcome.violation ?? unhandled;
    unhandled = undefined;
    for (const [what, times] of outcome.seen) if (what.startsWith('answer')) answers += times;
    if (violation) {
      const kind = violation.split(':')[0]!;
      failures.set(kind, (failures.get(kind) ?? 0) + 1);
      if (++failed <= FAILURES_SHOWN) {
        console.log(`Seed ${seed} failed. ${violation}\n  Replay it: npm run simulate -- 1 ${seed}`);
      }
    }
    if (done < count && Date.now() - shownAt < PROGRESS_MS) continue;
    shownAt = Date.now();
    const seconds = Math.round((shownAt - startedAt) / 1000);
    const kinds = [...failures].map(([kind, times]) => `, ${kind}: ${times}`).join('');
    console.log(
      `${done} of ${count} seeds in ${seconds} s, ${answers} answers checked, ${failed} failed${kinds}`,
    );
  }
  return failed > 0 ? 1 : 0;
}

void main().then((code) => (process.exitCode = code));
