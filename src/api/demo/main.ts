import { formatCount } from '../commands/progress';
import { messageOf } from '../errors';
import { type Resources, withResources } from '../resources';
import { stopSignal } from '../stop-signal';
import { type Scene, SCENES } from './scenes';
import { openServer, openStage, type Stage } from './stage';
import { HEADINGS, type Pass, row, styled } from './table';
import { PER_SECOND, REQUESTS, sendTraffic } from './traffic';

const REHEARSAL_REQUESTS = 100;
const MODES = ['off', 'on'] as const;

const LEGEND = `
  loads  SQL statements that read rows, counted at the driver
  keys   ids in those statements: with the cache off, reads are still batched
  polls  SQL statements that follow the change log: the price of staying fresh
  wrong  answers that failed, or that the database does not bear out`;

const stopping = stopSignal();

/** Plays a scene on a new server. Its cache starts with no rows, and with its filters built. */
async function play(stage: Stage, scene: Scene, mode: 'off' | 'on', requests = REQUESTS) {
  let result!: { pass: Pass; moral: string; hasRedis: boolean };
  await withResources(async (resources) => {
    const server = await openServer(stage, resources);
    const { cache } = server;
    cache.setMode(mode);
    const script = await scene.script(stage, server);
    await cache.idle();

    const events: Promise<unknown>[] = [];
    const ask = (index: number) => {
      const event = Promise.resolve(script.meanwhile?.(index));
      // Its failure is reported below, once the traffic has ended.
      event.catch(() => {});
      events.push(event);
      return script.ask(index);
    };
    stage.meter.take();
    const traffic = await sendTraffic(server.url, ask, stopping, requests);
    await Promise.all(events);
    const pass = { ...traffic, ...stage.meter.take() };
    result = { pass, moral: script.moral(cache.stats()), hasRedis: server.redis.client !== undefined };
  });
  return result;
}

async function demo(resources: Resources): Promise<void> {
  console.log(
    `${styled('bold', 'Breakwater demo')}: the shop API on embedded PGlite, in a throw-away folder.`,
  );
  console.log(
    `Each scene sends ${formatCount(REQUESTS)} HTTP requests, ${PER_SECOND} a second, to a new server whose cache`,
  );
  console.log('holds no rows yet. Its Bloom filters are built before the count begins.');
  console.log(LEGEND);
  const stage = await openStage(resources);

  // Unmeasured, or the first pass, which has the cache off, would also pay for warming up V8.
  let hasRedis = false;
  for (const mode of MODES) ({ hasRedis } = await play(stage, SCENES[0], mode, REHEARSAL_REQUESTS));

  const passes: Pass[] = [];
  for (const [index, scene] of SCENES.entries()) {
    const title = styled('bold', `${index + 1}. ${scene.title}`);
    if (scene.needsRedis && !hasRedis) {
      console.log(`\n${title}: left out, as no redis-server or valkey-server is on PATH.`);
      console.log('   The scenes above ran without Redis.');
      continue;
    }
    console.log(`\n${title}: ${scene.plot}\n${HEADINGS}`);
    for (const mode of MODES) {
      const { pass, moral } = await play(stage, scene, mode);
      passes.push(pass);
      console.log(row(mode, pass));
      if (mode === 'on') console.log(`   ${moral}`);
    }
  }

  const total = (figure: keyof Pass) => passes.reduce((sum, pass) => sum + pass[figure], 0);
  const verdict = `${formatCount(total('requests'))} answers checked, ${formatCount(total('wrong'))} wrong.`;
  console.log(`\n${styled('bold', verdict)} Client, API and database shared one thread,`);
  console.log('so compare the latencies only with each other. `npm start` serves the API.');
  if (total('wrong') > 0) process.exitCode = 1;
}

withResources(demo).catch((error: unknown) => {
  console.error(stopping.aborted ? '\nStopped.' : `The demo failed: ${messageOf(error)}`);
  process.exit(1);
});
