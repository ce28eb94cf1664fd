import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import {
  createDatabase,
  graphqlClient,
  launch,
  onCleanup,
  sharedRedisUrl,
  startProxy,
  until,
} from '../support';

const root = join(__dirname, '../..');
const run = promisify(execFile);

beforeAll(() => run('npm', ['run', 'build:examples'], { cwd: root }), 120_000);

describe.each([
  ['schema-first/server.mjs', {}],
  ['nestjs/main.js', { REDIS_URL: sharedRedisUrl }],
])('the example %s', (file, settings) => {
  const main = join(root, 'examples/dist', file);

  it('answers from the cache, and shows a write made in psql', async () => {
    const database = await createDatabase();
    const proxy = await startProxy(database.url);
    const app = await launch(process.execPath, [main], {
      env: { DATABASE_URL: proxy.url, PORT: '0', ...settings },
      ready: /Ready at (\S+)\/graphql/,
    });
    onCleanup(() => app.stop());
    const ask = () =>
      graphqlClient(app.match[1]).data('{ author(id: 1) { pages books { title author { name } } } }');
    const answer = (pages, ...titles) => ({
      author: { pages, books: titles.map((title) => ({ title, author: { name: 'author1' } })) },
    });

    expect(await ask()).toEqual(answer(300, 'book1', 'book2'));
    const selects = proxy.rowSelects().length;
    expect(await ask()).toEqual(answer(300, 'book1', 'book2'));
    expect(proxy.rowSelects()).toHaveLength(selects);

    await database.psql("UPDATE example_books SET title = 'renamed', pages = 1 WHERE id = 1");
    await until(async () => (await ask()).author.pages !== 300);
    expect(await ask()).toEqual(answer(201, 'renamed', 'book2'));
    await until(() => app.output().match(/Summing the pages of author 1/g)?.length === 2);
    expect(await app.stop('SIGTERM')).toBe('SIGTERM');
  });
});
