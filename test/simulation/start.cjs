// Runs main.ts and the sources that it imports, with no build and none of Jest's overhead.
const { transformFileSync } = require('@swc/core');

require.extensions['.ts'] = (module, file) => module._compile(transformFileSync(file).code, file);
require('./main.ts');
