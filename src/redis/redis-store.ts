import { Command, type Cluster, type Redis } from 'ioredis';
import { keyName, type Fill, type Position, type Space, type Stored } from '../cache/ports';
import {
  NO_CURSOR,
  type Batch,
  type ClaimReply,
  type ClaimRequest,
  type Locks,
  type Store,
} from '../changes/ports';
import { CLUSTER_TAGS, KeyNames } from './key-names';
import { APPLY, CLAIM, FILL, RENEW, RESTART, type Script } from './scripts';

export type RedisClient = Redis | Cluster;

export function redisStores(client: RedisClient, prefix: string): RedisStore[] {
  const fullPrefix = (client.options.keyPrefix ?? '') + prefix;
  return (client.isCluster ? CLUSTER_TAGS : ['0']).map((tag) => new RedisStore(client, fullPrefix, tag));
}

/** A value is `<stamp>|<shape>|<version>|<body>`. */
export class RedisStore implements Store {
  constructor(
    private readonly client: RedisClient,
    private readonly prefix: string,
    private readonly tag: string,
  ) {}

  async mget(log: string, space: Space, keys: readonly string[]): ReturnType<Store['mget']> {
    const names = this.names(log);
    const entries = keys.map((key) => names.entry(space.view, keyName(space, key)));
    const [text, ...values] = await this.send<(string | null)[]>('mget', [names.meta, ...entries]);
    const { cursor, stamp } = readMeta(text, space.table);
    const head = headOf(stamp, space);
    return { cursor, found: values.map((value) => readValue(value, head)) };
  }

  async peekLock(log: string, space: Space, key: string): ReturnType<Store['peekLock']> {
    const names = this.names(log);
    const lock = names.lock(space.view, keyName(space, key));
    const [text, token] = await this.send<(string | null)[]>('mget', [names.meta, lock]);
    return { cursor: readMeta(text, space.table).cursor, locked: token !== null };
  }

  async claim(at: Position, { space, wants, token, lockMs }: ClaimRequest): Promise<ClaimReply> {
    const names = this.names(at.log);
    const keys = [names.meta];
    const args = [at.cursor, space.table, space.shape, token, lockMs];
    for (const { key, rejected } of wants) {
      const name = keyName(space, key);
      keys.push(names.entry(space.view, name), names.lock(space.view, name));
      args.push(rejected ?? '');
    }
    const [cursor, stamp, ...replies] = await this.run<[number, string, ...(string | number)[]]>(
      CLAIM,
      keys,
      args,
    );
    const head = headOf(stamp, space);
    const claims = replies.map((reply) => {
      if (reply === 1) return 'won';
      return (typeof reply === 'string' && readValue(reply, head)) || 'busy';
    });
    return { cursor, stamp, claims };
  }

  async renew(log: string, { space, keys, token }: Locks, lockMs: number): Promise<void> {
    const names = this.names(log);
    const locks = keys.map((key) => names.lock(space.view, keyName(space, key)));
    await this.run(RENEW, locks, [token, lockMs]);
  }

  async fill(log: string, locks: Locks, stamp: string, fills: readonly (Fill | undefined)[]): Promise<void> {
    const { space } = locks;
    const names = this.names(log);
    const head = headOf(stamp, space);
    const keys: string[] = [];
    const args: (string | number)[] = [locks.token];
    locks.keys.forEach((key, index) => {
      const name = keyName(space, key);
      const fill = fills[index];
      keys.push(names.entry(space.view, name), names.lock(space.view, name));
      args.push(fill ? `${head}${fill.version}|${fill.body}` : '', fill?.keepMs ?? 0);
    });
    await this.run(FILL, keys, args);
  }

  apply(log: string, batches: readonly Batch[]): Promise<number> {
    const names = this.names(log);
    const doomed = batches.map((batch) => batch.keys.flatMap((name) => names.all(name)));
    const outline = batches.map((batch, index) => [batch.n, doomed[index]?.length, batch.resets]);
    return this.run(APPLY, [names.meta].concat(doomed.flat()), [JSON.stringify(outline)]);
  }

  restart(at: Position, stamp: string): Promise<number> {
    return this.run(RESTART, [this.names(at.log).meta], [at.cursor, stamp]);
  }

  private names(log: string): KeyNames {
    return new KeyNames(this.prefix, log, this.tag);
  }

  private run<R>(script: Script, keys: string[], args: (string | number)[]): Promise<R> {
    const call = (command: string, body: string): Promise<R> =>
      this.send<R>(command, [body, keys.length].concat(keys, args));
    return call('evalsha', script.sha).catch((error: unknown) => {
      if (error instanceof Error && error.message.startsWith('NOSCRIPT')) return call('eval', script.lua);
      throw error;
    });
  }

  /** Past the client's auto-pipelining, which would reorder our commands and send a script to the wrong node. */
  private async send<R>(name: string, args: (string | number)[]): Promise<R> {
    return (await this.client.sendCommand(new Command(name, args, { replyEncoding: 'utf8' }))) as R;
  }
}

function headOf(stamp: string, space: Space): string {
  return `${stamp}|${space.shape}|`;
}

function readValue(value: string | null, head: string): Stored | undefined {
  if (!value?.startsWith(head)) return undefined;
  const end = value.indexOf('|', head.length);
  const version = end > head.length ? Number(value.slice(head.length, end)) : NaN;
  return Number.isInteger(version) ? { version, body: value.slice(end + 1) } : undefined;
}

function readMeta(text: string | null | undefined, table: string): { cursor: number; stamp: string } {
  try {
    const { cursor, stamp, resets } = JSON.parse(text ?? '') as {
      cursor: unknown;
      stamp: unknown;
      resets: Record<string, string>;
    };
    if (typeof cursor === 'number' && typeof stamp === 'string') {
      return { cursor, stamp: `${stamp}.${Object.hasOwn(resets, table) ? resets[table] : '0'}` };
    }
  } catch {
    // Missing or unreadable: the relay starts the store anew.
  }
  return { cursor: NO_CURSOR, stamp: '' };
}
