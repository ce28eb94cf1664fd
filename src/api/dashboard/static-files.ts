import { readdirSync, readFileSync } from 'node:fs';
import type { ServerResponse } from 'node:http';
import { extname, join } from 'node:path';
import { type Pages, send } from '../http/router';

const FOLDER = join(__dirname, 'public');
const TYPES: Record<string, string> = {
  '.js': 'text/javascript',
  '.css': 'text/css',
  '.svg': 'image/svg+xml',
};

/** Trusted Types makes the browser refuse any attempt to turn text into markup. */
const POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "img-src 'self'",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  "require-trusted-types-for 'script'",
].join('; ');

/** The page's own files. They hold no data, so anyone may have them. */
export function staticFiles() {
  const html = readFileSync(join(FOLDER, 'index.html'));
  const assets: Pages = {};
  for (const name of readdirSync(FOLDER)) {
    const type = TYPES[extname(name)];
    if (!type) continue;
    const body = readFileSync(join(FOLDER, name));
    assets[`/dashboard/${name}`] = (_req, res) =>
      send(res.setHeader('cache-control', 'no-cache'), 200, type, body);
  }
  const sendShell = (res: ServerResponse, status: number) =>
    send(res.setHeader('content-security-policy', POLICY), status, 'text/html', html);
  return { assets, sendShell };
}
