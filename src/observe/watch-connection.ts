import type { EventEmitter } from 'node:events';
import type { Environment } from '../cache/environment';
import type { Space } from '../cache/ports';

const NOWHERE: Space = { table: '@probe', column: 'key', view: 'rows', shape: '' };

/**
 * Redis is found to be down when a command fails, and a process that answers from its near tier sends none. So a
 * closed connection is followed by one harmless read. Returns the function that stops this.
 */
export function watchConnection(client: EventEmitter | undefined, { shared }: Environment): () => void {
  const probe = (): void => void shared.isLocked(NOWHERE, '');
  client?.on('close', probe);
  return () => void client?.off('close', probe);
}
