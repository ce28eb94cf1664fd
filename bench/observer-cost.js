// The CPU time that statistics add to a hit, sampling of hot keys included. Build the project first.
import { fromProject } from './harness/project.js';

const { systemRuntime } = fromProject('./dist/src/cache/runtime.js');
const { Statistics } = fromProject('./dist/src/observe/statistics.js');

const REQUESTS = 500_000;
/** Hot keys are sampled by the second, so the clock must pass as it would under this load. */
const REQUESTS_A_SECOND = 30_000;
const READS_A_PAGE = 9;

let request = 0;
const now = () => systemRuntime.now() + (request * 1000) / REQUESTS_A_SECOND;
const statistics = new Statistics({ ...systemRuntime, now });
const loaders = Array.from({ length: READS_A_PAGE }, (_, i) => ({
  shelf: { near: {} },
  source: { id: `Table${i}.id`, kind: 'row' },
}));
statistics.loaders = () => [...loaders];
const counters = loaders.map(({ source }) => statistics.reads(source.id));
const pages = Array.from({ length: 5000 }, (_, id) => ({
  reads: READS_A_PAGE,
  slots: loaders.map(({ shelf }) => ({ home: shelf.near, key: String(id) })),
}));

function report(name, answer) {
  const rounds = Array.from({ length: 5 }, () => {
    const before = process.cpuUsage();
    for (let i = 0; i < REQUESTS; i++) answer(pages[request++ % pages.length]);
    const { user, system } = process.cpuUsage(before);
    return (1000 * (user + system)) / REQUESTS;
  });
  console.log(`${name}: ${Math.round(rounds.sort((a, b) => a - b)[2])} ns`);
}

// A start that is yet to come puts each response in the first bucket, where a real hit falls.
report('a kept response', (page) => {
  statistics.reused(page);
  statistics.responded('kept', Infinity);
});
report(`a compiled response of ${READS_A_PAGE} reads`, ({ slots }) => {
  for (let i = 0; i < slots.length; i++) counters[i]('near', slots[i].key);
  statistics.responded('compiled', Infinity);
});
