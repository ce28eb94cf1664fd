import { hash } from 'node:crypto';

/** 96 bits of SHA-256: enough to tell shapes and contents apart. */
export function digest(content: string | Uint8Array): string {
  return hash('sha256', content, 'base64url').slice(0, 16);
}
