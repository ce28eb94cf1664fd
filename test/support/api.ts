import * as servers from '../../scripts/servers/index.cjs';
import { onCleanup } from './cleanup';
import { createDatabase } from './postgres';
import { sharedRedisUrl } from './redis';

export const JWT_SECRET = 'a secret that is long enough, and only for tests';

export const token = (claims: object): string => servers.signToken(JWT_SECRET, claims);
export const adminToken = token({ sub: '1', role: 'admin' });
export const userToken = (id: number | string) => token({ sub: String(id), role: 'user' });

/** A new database with the API's tables and generated rows. */
export async function seededDatabase({ shops = 200, server }: { shops?: number; server?: string } = {}) {
  const database = await createDatabase({ server });
  await servers.runCli(['seed', '--shops', String(shops)], { DATABASE_URL: database.url });
  return database;
}

export function graphqlClient(origin: string) {
  /** Resolves to the response's `status` and `headers`, beside its `data`, `errors` and `extensions`. */
  async function request(query: string, variables?: object, bearer?: string) {
    const response = await fetch(`${origin}/graphql`, {
      method: 'POST',
      headers: { 'content-type': 'application/json', ...(bearer && { authorization: `Bearer ${bearer}` }) },
      body: JSON.stringify({ query, variables }),
    });
    return { status: response.status, headers: response.headers, ...(await response.json()) };
  }

  /** Resolves to `data`, and rejects if the response has errors. */
  async function data(query: string, variables?: object, bearer?: string) {
    const response = await request(query, variables, bearer);
    if (response.errors) throw new Error(JSON.stringify(response.errors));
    return response.data;
  }

  return { request, data };
}

/**
 * The built API in a process of its own, on the shared Redis and with no rate limit unless `settings` differ.
 * A setting given as undefined is left unset. Also has `url`, `pid`, `output()`, `stop(signal)` and `exited`.
 */
export async function startApi(settings: Record<string, string | undefined>, options = {}) {
  const defaults = { REDIS_URL: sharedRedisUrl, RATE_LIMIT: 'off', JWT_SECRET };
  const child = await servers.startApi({ ...defaults, ...settings }, options);
  onCleanup(() => child.stop());
  return { ...child, ...graphqlClient(child.url) };
}

export type Api = Awaited<ReturnType<typeof startApi>>;
