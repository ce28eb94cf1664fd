import { signToken } from './guards/tokens';
import type { Services } from './open-cache';

/** What a person needs to make a first request. Only embedded mode gives a token away. */
export async function welcome(url: string, { database, redis, ids }: Services, secret: string | undefined) {
  const id = JSON.stringify(ids?.encode('Shop', '1') ?? '1');
  const query = `{ shop(id: ${id}) { name type { name } rating { count average } } }`;
  const token = database.embedded && secret && (await signToken(secret, { id: '1', role: 'admin' }, '7d'));
  return `
Breakwater is serving ${url} (open it in a browser for GraphiQL)

  Database: ${database.description}
  Redis:    ${redis.description}
  Watch it: ${new URL('/dashboard', url).href}

Try a query:

  curl ${url} -H 'content-type: application/json' -d '${JSON.stringify({ query })}'
${token ? `\nAn admin token for mutations, good for 7 days:\n\n  Authorization: Bearer ${token}\n` : ''}`;
}
