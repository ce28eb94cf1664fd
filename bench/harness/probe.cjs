// Preloaded into each process under test. It answers the harness on a socket of its own, away from the measured path.
const { Session } = require('node:inspector/promises');
const { createServer } = require('node:http');
const { json } = require('node:stream/consumers');

let session;

const commands = {
  usage() {
    const { user, system } = process.cpuUsage();
    return {
      cpu: user + system,
      rss: process.memoryUsage.rss(),
      peakRss: process.resourceUsage().maxRSS * 1024,
    };
  },
  graphqlCopies: () => Object.keys(require.cache).filter((file) => file.endsWith('/graphql/version.js')),
  async startProfile() {
    session = new Session();
    session.connect();
    await session.post('Profiler.enable');
    await session.post('Profiler.setSamplingInterval', { interval: 250 });
    await session.post('Profiler.start');
  },
  async stopProfile() {
    const { profile } = await session.post('Profiler.stop');
    session.disconnect();
    return profile;
  },
};

// A process adds its own commands here.
globalThis.benchCommands = commands;

createServer(async (req, res) => {
  try {
    const { name, argument } = await json(req);
    res.end(JSON.stringify({ value: await commands[name](argument) }));
  } catch (error) {
    res.end(JSON.stringify({ error: error.stack }));
  }
}).listen(process.env.BENCH_PROBE);
