import type { ServerResponse } from 'node:http';

/**
 * Ends the response once every request that has arrived in this turn of the event loop has been read. Writes that
 * follow one another cost far less than writes among other work, and a lone request has nothing to wait for.
 */
export function endResponse(res: ServerResponse, text: string, isAscii = false): void {
  // ASCII is the same in both, and Latin-1 is only a copy.
  setImmediate(end, res, text, isAscii ? 'latin1' : 'utf8');
}

function end(res: ServerResponse, text: string, encoding: BufferEncoding): void {
  try {
    res.end(text, encoding);
  } catch {
    // Middleware may have wrapped `end`, and there is no caller left to hear of its failure.
    res.destroy();
  }
}
