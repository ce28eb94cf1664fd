import { executionAsyncResource } from 'node:async_hooks';
import { setFlagsFromString } from 'node:v8';

const pinned: object[] = [];

/** Keeps a server that runs for long as small and as fast as a new one. These are the process's own choices, not a library's. */
export function tuneRuntime(): void {
  // On a large machine V8 lets the heap grow to four times what is live, and a full near tier makes steady garbage.
  setFlagsFromString('--heap-growing-percent=80');
  // Requests outlive a collection while the cache is cold. V8 would go on to treat every later one as long-lived.
  setFlagsFromString('--no-allocation-site-pretenuring');
  // If no tick is alive when V8 tidies an idle heap, it forgets their shape, and `nextTick` is slow for good.
  process.nextTick(() => pinned.push(executionAsyncResource()));
}
