import { once } from 'node:events';
import { Agent, createServer, request } from 'node:http';
import { text } from 'node:stream/consumers';

const agent = new Agent({ keepAlive: true, timeout: 2000 });

/** node:http rather than fetch, which would take several times the CPU from the machine under test. */
export function send(options, body) {
  return new Promise((resolve, reject) => {
    const req = request({ agent, ...options }, (res) =>
      text(res).then((body) => resolve({ status: res.statusCode, body }), reject),
    );
    // A server may close an idle connection just as it is used again. Every request here is safe to repeat.
    req.on('error', (error) =>
      req.reusedSocket && error.code === 'ECONNRESET' ? resolve(send(options, body)) : reject(error),
    );
    req.end(body);
  });
}

/** The `data` of a GraphQL answer. Anything but a clean 200 throws. */
export async function ask(server, { method, path, headers, body }) {
  const { hostname, port } = new URL(server.url);
  const reply = await send({ hostname, port, method, path, headers }, body);
  const answer = reply.status === 200 && JSON.parse(reply.body);
  if (!answer.data || answer.errors)
    throw new Error(`${server.name} answered ${reply.status}: ${reply.body}`);
  return answer.data;
}

export async function listenOn(handler) {
  const server = createServer(handler).listen(0, '127.0.0.1');
  await once(server, 'listening');
  return `http://127.0.0.1:${server.address().port}`;
}
