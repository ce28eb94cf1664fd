export interface RedisNode {
  host: string;
  port: number | undefined;
  /** What a client needs besides the address. */
  access: { username?: string; password?: string; db?: number; tls?: object };
}

/** Reads `redis[s]://[[user]:password@]host[:port][/db]`, or a bare `host:port`. */
export function parseRedisNode(text: string): RedisNode {
  const url = new URL(text.includes('://') ? text : `redis://${text}`);
  const db = Number(url.pathname.slice(1));
  if (!/^rediss?:$/.test(url.protocol) || !url.hostname || url.search || !Number.isInteger(db)) {
    throw new TypeError('Not a Redis URL');
  }
  return {
    host: url.hostname.replace(/^\[|\]$/g, ''),
    port: url.port ? Number(url.port) : undefined,
    access: {
      db,
      username: decodeURIComponent(url.username) || undefined,
      password: decodeURIComponent(url.password) || undefined,
      tls: url.protocol === 'rediss:' ? {} : undefined,
    },
  };
}
