// Whatever these start is stopped when the test ends or, from `beforeAll`, when its `describe` or file does.
export { freePort, launch, program, runCli, temporaryFolder, until } from '../../scripts/servers/index.cjs';
export { adminToken, graphqlClient, JWT_SECRET, seededDatabase, startApi, token, userToken } from './api';
export type { Api } from './api';
export { closedAfterwards, onCleanup } from './cleanup';
export { gate } from './gate';
export { createDatabase, type Database, startPostgres } from './postgres';
export { type Proxy, startProxy } from './proxy';
export { connectRedis, sharedRedisUrl, startRedis, startRedisCluster, startRedisSentinel } from './redis';
export { isHousekeeping, isKeyScan, isRowSelect } from './statements';
export { type Fleet, pastWindow, range, shopName, shopNames, startFleet } from './fleet';
export { FLAWLESS, race } from './race';
