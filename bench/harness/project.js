// The project's own packages. Whatever runs the library loads through here, or it would get the rivals' graphql.
import { createRequire } from 'node:module';

export const fromProject = createRequire(new URL('../../package.json', import.meta.url));
export const launchers = fromProject('./scripts/servers/index.cjs');
