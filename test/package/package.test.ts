import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import * as library from '../../src';
import { createDatabase, graphqlClient, launch, onCleanup } from '../support';
import { gitUrl, install, ROOT, run, tarball } from './install';

const INSTALL_TIMEOUT = 480_000;
const tool = (name) => join(ROOT, 'node_modules/.bin', name);
const API_ONLY =
  /\/dist\/(src\/api|migrations)\/|\/node_modules\/(@electric-sql|commander|cors|jose|pino|prom-client|proxy-addr|rate-limiter-flexible|zod)\//;

describe.each([
  ['npm pack', tarball],
  ['a git URL', gitUrl],
])('the package, installed from %s', (_, source) => {
  let project;
  beforeAll(async () => (project = await install(await source())), INSTALL_TIMEOUT);
  const withDatabase = async (...command) =>
    run(project, command, { DATABASE_URL: (await createDatabase()).url });

  it('holds the build, the schema and the licence, and no sources, tests or examples', () => {
    const files = readdirSync(join(project, 'node_modules/breakwater'));

    expect(files.filter((name) => !['README.md', 'node_modules'].includes(name)).sort()).toEqual([
      'LICENSE',
      'dist',
      'package.json',
      'schema',
    ]);
  });

  it('answers a query under import, beside the ES build of Apollo, with no warning', async () => {
    const { stdout, stderr } = await withDatabase(process.execPath, 'import.mjs');

    expect(JSON.parse(stdout)).toEqual({
      names: expect.arrayContaining(Object.keys(library)),
      data: { note: { text: 'hello' } },
    });
    expect(stderr).toBe('');
  });

  it('loads nothing of the API under require, and once closed leaves no timer or socket', async () => {
    const { stdout } = await withDatabase(process.execPath, 'require.cjs');
    const { names, loaded, note, whileOpen, left } = JSON.parse(stdout);

    expect(names.sort()).toEqual(Object.keys(library).sort());
    expect(loaded).toContainEqual(expect.stringContaining('/breakwater/dist/src/create-cache.js'));
    expect(loaded.filter((file) => API_ONLY.test(file))).toEqual([]);
    expect(note).toEqual({ id: 1, text: 'hello' });
    expect(whileOpen).toEqual(expect.arrayContaining(['Timeout', 'TCPWRAP']));
    expect(left).toEqual([]);
  });

  it('has types that infer, and refuse wrong names, under import and require', async () => {
    expect((await run(project, [tool('tsc')])).stdout).toBe('');
  });

  it("passes a user's own test, in jest with no configuration and no Redis", async () => {
    const { stderr } = await withDatabase(tool('jest'), '--detectOpenHandles', '--no-color');

    expect(stderr).toMatch(/Tests: +1 passed, 1 total/);
    expect(stderr).not.toMatch(/open handle|torn down/);
  });

  it('serves the API and its IDE on the embedded database, by npx', async () => {
    const { PATH, HOME, TMPDIR } = process.env;
    const api = await launch('npx', ['--no', 'breakwater', 'serve'], {
      cwd: project,
      endSignal: 'SIGTERM',
      env: { PATH, HOME, TMPDIR, PORT: '0' },
      ready: /^(\{.*"msg":"listening".*\})\n/m,
    });
    const { url, pid } = JSON.parse(api.match[1]);
    // The server is a grandchild of npx, and not every shell between them passes a signal on.
    onCleanup(() => process.kill(pid) && api.exited);
    const { origin } = new URL(url);

    const { shop } = await graphqlClient(origin).data('{ shop(id: 1) { id name } }');

    expect(shop).toEqual({ id: '1', name: expect.stringMatching(/\w/) });
    expect((await fetch(`${origin}/graphiql/graphiql.js`, { method: 'HEAD' })).status).toBe(200);
  }, 120_000);
});
