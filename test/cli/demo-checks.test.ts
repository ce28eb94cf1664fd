import { once } from 'node:events';
import { createServer } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { OutsideWriter, WINDOW_MS } from '../../src/api/demo/outside-writer';
import { sendTraffic } from '../../src/api/demo/traffic';
import { createDatabase, onCleanup } from '../support';

describe("the demo's checks", () => {
  it('count a different answer, an error and a broken response as wrong', async () => {
    const bodies = ['{"data":1}', '{"data":2}', '{"data":1,"errors":[{}]}', 'not JSON'];
    const server = createServer((_req, res) => res.end(bodies.pop()));
    await once(server.listen(0, '127.0.0.1'), 'listening');
    onCleanup(() => server.close());

    const question = { query: '', variables: {}, isRight: (data) => data === 1 };
    const url = `http://127.0.0.1:${server.address().port}`;
    const traffic = await sendTraffic(url, () => question, new AbortController().signal, 4);
    expect(traffic).toMatchObject({ requests: 4, wrong: 3 });
  });

  it('refuse a name that was replaced over W ago, and one that was never written', async () => {
    const database = await createDatabase();
    await database.query(`CREATE TABLE shops AS SELECT 2 id, '' AS name`);
    const current = async () => ({ shop: { ...(await database.query('SELECT name FROM shops'))[0] } });
    const writer = new OutsideWriter(database.pool);
    await writer.write();
    const old = await current();
    const askedBefore = writer.ask();
    await writer.write();
    await sleep(2 * WINDOW_MS);

    expect(askedBefore.isRight(old)).toBe(true);
    expect(writer.ask().isRight(old)).toBe(false);
    expect(writer.ask().isRight(await current())).toBe(true);
    expect(writer.ask().isRight({ shop: { name: 'Renamed 2' } })).toBe(false);
  });
});
