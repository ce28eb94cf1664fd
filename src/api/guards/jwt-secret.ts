import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Settings } from '../settings';

/** Embedded mode makes a secret and keeps it beside the data, so that tokens outlive a restart. */
export function jwtSecret({ JWT_SECRET, DATABASE_URL, DATA_DIR }: Settings): string | undefined {
  if (JWT_SECRET || DATABASE_URL) return JWT_SECRET;
  const file = join(DATA_DIR, 'jwt-secret');
  const kept = existsSync(file) && readFileSync(file, 'utf8').trim();
  if (kept) return kept;

  const secret = randomBytes(32).toString('hex');
  mkdirSync(DATA_DIR, { recursive: true, mode: 0o700 });
  writeFileSync(file, secret, { mode: 0o600 });
  return secret;
}
