// Prints the files that the library loads, and the timers and sockets that outlive an app which used it.
const { createHook } = require('node:async_hooks');
const { setTimeout: sleep } = require('node:timers/promises');

// A hook, since the process's own list of resources leaves out the ones that were unref'd.
const open = new Map();
createHook({
  init(id, type) {
    if (['Timeout', 'Immediate', 'TCPWRAP'].includes(type)) open.set(id, type);
  },
  destroy: (id) => open.delete(id),
}).enable();

const library = require('breakwater');
const loaded = Object.keys(require.cache);

async function main() {
  const app = await require('./app.cjs')(library);
  await app.save('hello');
  const note = await app.cache.loaders().entity('Note').load(1);
  const whileOpen = [...open.values()];
  await app.close();
  // Sockets close, and `destroy` hooks run, a few turns later. The shortest timer of the cache is far longer.
  for (let turn = 0; turn < 10; turn++) await sleep(5);
  await new Promise(setImmediate);
  const left = [...open.values()].filter((type) => type !== 'Immediate');
  console.log(JSON.stringify({ names: Object.keys(library), loaded, note, whileOpen, left }));
}

void main();
