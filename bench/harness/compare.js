// Runs one HTTP workload on several servers: warm, check the answers, then time in alternating rounds.
import assert from 'node:assert/strict';
import { ask } from './http.js';
import { number, progress } from './report.js';
import { alternate, profile } from './rounds.js';
import { steadily } from './steadily.js';
import { fill, range, updateShop, zipf } from './traffic.js';
import { load } from './wrk.js';

const WARM_SECONDS = 0.6;
const LONGEST_PASS_SECONDS = 120;

// Every run has its own seed, so no server is ever sent the same "fresh" requests twice.
let runs = 0;

async function checkAnswers(workload, servers, ids) {
  const withoutIds = (data) => JSON.stringify(data, (key, value) => (key === 'id' ? undefined : value));
  const text = servers.some((server) => server.encodeId) ? withoutIds : JSON.stringify;
  for (const n of range(20)) {
    const answers = await Promise.all(
      servers.map(async (server) => {
        const read = () => ask(server, fill(workload.request, server, ids, n));
        if (!workload.writes) return read();
        await read();
        const written = await ask(server, fill(updateShop, server, ids, n));
        const answer = await read();
        assert.equal(answer.shop.avgPrice, written.updateShop.avgPrice, `${server.name} does not invalidate`);
        return answer;
      }),
    );
    for (const [i, answer] of answers.entries()) {
      const who = `${workload.name}: ${servers[i].name}`;
      assert.equal(
        Object.values(answer)[0] === null,
        Boolean(workload.absent),
        `${who} answered ${text(answer)}`,
      );
      assert.equal(text(answer), text(answers[0]), `${who} and ${servers[0].name} disagree`);
    }
  }
}

export async function compare(lab, workload, servers, flags) {
  const { request, register, cold, writes, connections, pause } = workload;
  const everyShop = range(flags.shops);
  const ids = workload.ids ?? (cold || workload.uniform ? everyShop : zipf(flags.shops));
  const send = (server, plan) => load(lab, server, { request, ids, connections, seed: ++runs, ...plan });

  async function run(server, seconds) {
    if (cold) return send(server, { inOrder: true, seconds });
    const reads = () => send(server, { seconds, pause });
    const first = 1000 * runs;
    const write = (n) => ask(server, fill(updateShop, server, ids, first + n));
    return writes ? steadily(writes, write, reads) : reads();
  }

  async function warm(server) {
    if (register) await ask(server, fill(register, server, ids, 0));
    // One pass over every shop leaves no first miss for the timed rounds.
    const filler = workload.fillWith;
    if (filler && !server.holds.has(filler.body)) {
      await send(server, {
        request: filler,
        ids: everyShop,
        inOrder: true,
        connections: 64,
        seconds: LONGEST_PASS_SECONDS,
      });
      server.holds.add(filler.body);
    }
    if (cold) await server.empty();
    await (pause
      ? send(server, { seconds: WARM_SECONDS })
      : run(server, cold ? 2 * WARM_SECONDS : WARM_SECONDS));
  }

  const length = cold ? LONGEST_PASS_SECONDS : flags.seconds;
  async function measure(server) {
    if (cold) await server.empty();
    const counters = () => Promise.all([server.call('usage'), lab.statements(server.database)]);
    const [usageBefore, sqlBefore] = await counters();
    const { requests, ...timing } = await run(server, length);
    const [usage, sql] = await counters();
    // A shop has 2 vouchers and 5 reviews, so a process that began empty has read 8 rows for each.
    if (cold)
      assert(sql.rows - sqlBefore.rows >= 8 * flags.shops, `${server.name} did not start from empty caches`);
    return {
      ...timing,
      cpu: (usage.cpu - usageBefore.cpu) / requests,
      memory: usage.rss / 2 ** 20,
      sql: (1000 * (sql.calls - sqlBefore.calls)) / requests,
    };
  }

  for (const server of servers) await warm(server);
  await checkAnswers(
    workload,
    servers.filter(({ role }) => role !== 'limit'),
    ids,
  );
  // A few hundred writes would leave their code unoptimised. This waits for the check, since it makes the data differ.
  for (const server of writes ? servers : []) {
    await send(server, { request: updateShop, ids: everyShop, seconds: 2 * WARM_SECONDS });
    await send(server, { ids: everyShop, inOrder: true, seconds: LONGEST_PASS_SECONDS });
  }
  const results = await alternate(servers, flags.rounds, measure);
  progress(
    `${workload.name}: ${results.map(({ name, rps }) => `${name} ${number(rps.median)}/s`).join(', ')}`,
  );

  const ours = servers.find(({ role }) => role === 'ours');
  if (flags.profile && ours) {
    if (cold) await ours.empty();
    await profile(ours, workload.name, () => run(ours, Math.max(length, 2)));
  }
  return { name: workload.name, target: workload.target, measure: workload.measure, servers: results };
}
