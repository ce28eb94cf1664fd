import { resolve } from 'node:path';
import { Client } from 'pg';
import proxyAddr from 'proxy-addr';
import { z } from 'zod';
import { parseRedisNode } from './redis/parse-redis-node';

const SWITCH = { truthy: ['on', 'true', 'yes', '1'], falsy: ['off', 'false', 'no', '0'] };

/** A setting that `parse` reads, or refuses by throwing or by returning undefined. */
function parsed<T>(allowed: string, parse: (text: string) => T | undefined) {
  return z.string().transform((text, context) => {
    try {
      const value = parse(text);
      if (value !== undefined) return value;
    } catch {
      // The parser's own message may quote a password.
    }
    context.addIssue(`must be ${allowed}`);
    return z.NEVER;
  });
}

const numberFrom = (pattern: RegExp, kind: string) => (min: number, max: number) =>
  parsed(`${kind} from ${min} to ${max}`, (text) =>
    pattern.test(text) && Number(text) >= min && Number(text) <= max ? Number(text) : undefined,
  );
export const wholeNumber = numberFrom(/^\d+$/, 'a whole number');
const seconds = numberFrom(/^\d*\.?\d+$/, 'a number of seconds');
const share = numberFrom(/^\d*\.?\d+$/, 'a share');
const budget = (points: number) => wholeNumber(1, 1e9).default(points);

const oneOf = <const T extends string>(...choices: T[]) =>
  parsed(`one of ${choices.join(', ')}`, (text) => choices.find((choice) => choice === text.toLowerCase()));

const listOf = <T>(allowed: string, parse: (item: string) => T) =>
  parsed(`${allowed}, separated by commas`, (text) => {
    const items = text.split(',').map((item) => item.trim());
    return items.some(Boolean) ? items.filter(Boolean).map(parse) : undefined;
  });

/** `pg` reads forms that URL refuses, such as a user with a socket folder and no host. This connects to nothing. */
function placeOf(connectionString: string): string {
  const { host, port, database } = new Client({ connectionString });
  return `${host}:${port}/${database}`;
}

function parseOrigin(text: string): string {
  if (text === '*') return text;
  const { origin, href } = new URL(text);
  if (href !== `${origin}/`) throw new TypeError('Not an origin');
  return origin;
}

function parseProxy(text: string): string {
  proxyAddr.compile(text.toLowerCase());
  return text.toLowerCase();
}

const fields = z.object({
  PORT: wholeNumber(0, 65_535).default(4000),
  HOST: z.string().default('127.0.0.1'),
  LOG_LEVEL: oneOf('debug', 'info', 'warn', 'error', 'silent').default('info'),

  DATABASE_URL: parsed('a URL such as postgres://user:password@localhost:5432/shop', (text) =>
    /^postgres(ql)?:\/\//i.test(text) ? { href: text, place: placeOf(text) } : undefined,
  ).optional(),
  DATABASE_POOL_SIZE: wholeNumber(2, 1000).default(10),
  DATA_DIR: z
    .string()
    .default('.data')
    .transform((folder) => resolve(folder)),

  REDIS_URL: listOf('one or more URLs such as redis://localhost:6379', parseRedisNode).optional(),
  REDIS_SOCKET: z.string().optional(),
  REDIS_MODE: oneOf('standalone', 'cluster', 'sentinel', 'off').default('standalone'),
  REDIS_SENTINEL_MASTER: z.string().default('mymaster'),
  REDIS_SENTINEL_PASSWORD: z.string().optional(),

  CACHE_TTL: seconds(0.001, 1e9).optional(),
  CACHE_MODE: oneOf('on', 'shadow', 'off').default('on'),
  CACHE_SAMPLE: share(0, 1).default(0),
  CACHE_WINDOW_MS: wholeNumber(0, 60_000).default(20),
  CACHE_MEMORY_MB: wholeNumber(1, 65_536).default(64),

  JWT_SECRET: z.string().optional(),
  ID_SECRET: z.string().min(16, 'must be at least 16 characters long').optional(),
  CORS_ORIGINS: listOf('* or origins such as https://app.example.com', parseOrigin).default([]),
  TRUSTED_PROXIES: listOf('addresses, ranges such as 10.0.0.0/8, or loopback', parseProxy).default([]),

  RATE_LIMIT: z.stringbool({ ...SWITCH, error: 'must be on or off' }).default(true),
  RATE_LIMIT_WINDOW: wholeNumber(1, 86_400).default(60),
  RATE_LIMIT_ABSENT: budget(25_000),
  RATE_LIMIT_LOADS: budget(1_000_000),
  RATE_LIMIT_MUTATIONS: budget(20_000),
  RATE_LIMIT_KEY_LOADS: budget(100_000),
  RATE_LIMIT_SHOP_REVIEWS: budget(600),
});

export type Settings = z.infer<typeof fields>;

function* conflicts({ DATABASE_URL, JWT_SECRET, REDIS_MODE, REDIS_URL }: Settings) {
  if (DATABASE_URL && JWT_SECRET && Buffer.byteLength(JWT_SECRET) < 32) {
    yield 'JWT_SECRET must be at least 32 bytes long; `openssl rand -hex 32` makes one';
  }
  if (!REDIS_URL && (REDIS_MODE === 'cluster' || REDIS_MODE === 'sentinel')) {
    yield `REDIS_URL must list the seed nodes when REDIS_MODE is ${REDIS_MODE}`;
  }
  if (REDIS_URL && REDIS_URL.length > 1 && REDIS_MODE === 'standalone') {
    yield 'REDIS_MODE must be cluster or sentinel when REDIS_URL lists several nodes';
  }
}

/** Space around a value is dropped, and an empty value counts as unset. Reports every bad setting at once. */
export function readSettings(environment: NodeJS.ProcessEnv = process.env): Settings {
  const given = Object.entries(environment).map(([name, value]) => [name, value?.trim() || undefined]);
  const { data, error } = fields.safeParse(Object.fromEntries(given));
  const problems = error
    ? error.issues.map(({ path, message }) => `${path.join()} ${message}`)
    : [...conflicts(data)];
  if (error || problems.length > 0) throw new Error(problems.join('\n'));
  return data;
}
