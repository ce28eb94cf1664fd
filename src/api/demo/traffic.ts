import { Agent, type IncomingMessage, request } from 'node:http';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';

export const REQUESTS = 800;
export const PER_SECOND = 400;
const CONNECTIONS = 64;

export interface Question {
  query: string;
  variables: object;
  isRight(data: unknown): boolean;
}

export interface Traffic {
  requests: number;
  /** Answers that failed, or that differ from the database. */
  wrong: number;
  p50: number;
  p99: number;
}

/**
 * Sends requests at a fixed pace, whether or not earlier ones were answered. Each is timed from when it was due, so
 * a stall counts against every request that it held up.
 */
export async function sendTraffic(
  url: string,
  ask: (index: number) => Question,
  stopping: AbortSignal,
  count = REQUESTS,
): Promise<Traffic> {
  const agent = new Agent({ keepAlive: true, maxSockets: CONNECTIONS });
  const answers: Promise<{ right: boolean; ms: number }>[] = [];
  const startedAt = performance.now();
  for (let index = 0; index < count && !stopping.aborted; index++) {
    const dueAt = startedAt + (index * 1000) / PER_SECOND;
    while (performance.now() < dueAt) await sleep(1);
    const right = check(url, agent, ask(index)).catch(() => false);
    answers.push(right.then((right) => ({ right, ms: performance.now() - dueAt })));
  }
  const results = await Promise.all(answers);
  agent.destroy();
  stopping.throwIfAborted();

  const times = results.map(({ ms }) => ms).sort((a, b) => a - b);
  const percentile = (share: number) => times[Math.ceil(share * times.length) - 1] ?? NaN;
  const wrong = results.filter(({ right }) => !right).length;
  return { requests: results.length, wrong, p50: percentile(0.5), p99: percentile(0.99) };
}

async function check(url: string, agent: Agent, question: Question): Promise<boolean> {
  const { query, variables } = question;
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    request(url, { agent, method: 'POST', headers: { 'content-type': 'application/json' } }, resolve)
      .on('error', reject)
      .end(JSON.stringify({ query, variables }));
  });
  const { data, errors } = (await json(response)) as { data?: unknown; errors?: unknown };
  return !errors && question.isRight(data);
}
