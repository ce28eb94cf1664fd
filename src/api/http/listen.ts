import { once } from 'node:events';
import { createServer, type RequestListener, type Server } from 'node:http';
import { type AddressInfo, isIPv6 } from 'node:net';
import { messageOf } from '../errors';
import type { Resources } from '../resources';
import type { Settings } from '../settings';

const DRAIN_DEADLINE_MS = 10_000;

/** Opens the port, and returns its origin. */
export async function listen(listener: RequestListener, { HOST, PORT }: Settings, resources: Resources) {
  // Longer than a load balancer's usual minute, so that it is never we who close a connection that it is reusing.
  const server = createServer({ keepAliveTimeout: 65_000 }, listener);
  await once(server.listen(PORT, HOST), 'listening').catch((cause: unknown) => {
    throw new Error(`Cannot listen on HOST ${HOST} and PORT ${PORT}: ${messageOf(cause)}`, { cause });
  });
  resources.add(() => drain(server));
  return `http://${isIPv6(HOST) ? `[${HOST}]` : HOST}:${(server.address() as AddressInfo).port}`;
}

/** Takes no new connections, and closes each open one when its request has been answered. */
async function drain(server: Server): Promise<void> {
  server.prependListener('request', (_req, res) => res.setHeader('connection', 'close'));
  const sweep = setInterval(() => server.closeIdleConnections(), 20);
  const deadline = setTimeout(() => server.closeAllConnections(), DRAIN_DEADLINE_MS);
  await once(server.close(), 'close');
  clearInterval(sweep);
  clearTimeout(deadline);
}
