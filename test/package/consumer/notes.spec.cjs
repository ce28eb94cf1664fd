// A user's own test, for jest with no configuration.
const { graphql } = require('graphql');
const openApp = require('./app.cjs');

test('a note is read again after it is saved', async () => {
  const app = await openApp(require('breakwater'));
  const read = async () => (await graphql({ schema: app.schema, source: '{ note(id: 1) { text } }' })).data;

  for (const text of ['first', 'second']) {
    await app.save(text);
    expect(await read()).toEqual({ note: { text } });
  }
  await app.close();
}, 60_000);
