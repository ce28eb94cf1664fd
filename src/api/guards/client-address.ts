import type { IncomingMessage } from 'node:http';
import type { Socket } from 'node:net';
import ipaddr from 'ipaddr.js';
import proxyAddr from 'proxy-addr';

/** X-Forwarded-For is read from the right, and only as far as the hops are trusted proxies. */
export function addressReader(trustedProxies: string[]): (req: IncomingMessage) => string {
  const trust = proxyAddr.compile(trustedProxies);
  const read = (req: IncomingMessage): string => {
    // Some proxies add the client's port, which would make each connection a new client.
    const text = (proxyAddr(req, trust) ?? '').replace(/^\[(.+)\](?::\d+)?$|^([\d.]+):\d+$/, '$1$2');
    if (!text.includes(':') || !ipaddr.isValid(text)) return text.slice(0, 64);
    const address = ipaddr.process(text);
    // One subscriber holds a whole IPv6 /64.
    return address instanceof ipaddr.IPv6
      ? `${ipaddr.IPv6.networkAddressFromCIDR(`${text}/64`).toString()}/64`
      : address.toString();
  };
  const direct = new WeakMap<Socket, string>();
  return (req) => {
    if (req.headers['x-forwarded-for'] !== undefined) return read(req);
    let address = direct.get(req.socket);
    if (address === undefined) direct.set(req.socket, (address = read(req)));
    return address;
  };
}
