import type { Environment } from '../cache/environment';
import { misuse } from '../cache/errors';
import type { Requests } from './requests';

/** What the plugin and the handler need of a cache. It is not part of the public API. */
export interface Host {
  readonly environment: Environment;
  readonly requests: Requests;
  flush(): Promise<void>;
}

export const hosts = new WeakMap<object, Host>();

export function hostOf(cache: object): Host {
  const host = hosts.get(cache);
  if (!host) throw misuse('`cache` must be what `await createCache(...)` gave.');
  return host;
}
