// Puts GraphiQL's browser files, with their licences, beside the compiled module that serves them.
import { cpSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

const require = createRequire(import.meta.url);
const target = join(import.meta.dirname, '../dist/src/api/http/graphiql');

const packages = {
  react: { 'react.js': 'umd/react.production.min.js' },
  'react-dom': { 'react-dom.js': 'umd/react-dom.production.min.js' },
  graphiql: { 'graphiql.js': 'dist/index.umd.js', 'graphiql.css': 'dist/style.css' },
};

for (const [name, files] of Object.entries(packages)) {
  const folder = dirname(require.resolve(`${name}/package.json`));
  for (const [to, from] of Object.entries({ ...files, [`${name}.LICENSE`]: 'LICENSE' })) {
    cpSync(join(folder, from), join(target, to));
  }
}
