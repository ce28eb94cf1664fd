import { Refusal, type Exchange } from './exchange';

/** Sets `exchange.text` and calls `done`. Callbacks, since a promise here would be a good part of a hit's cost. */
export function readBody(
  exchange: Exchange,
  maxBytes: number,
  done: (exchange: Exchange, refusal?: Refusal) => void,
): void {
  const { req, kind } = exchange;
  if (req.method !== 'POST') {
    exchange.text = exchange.search;
    return done(exchange);
  }
  // A body parser, such as express.json(), may have come first. It has then inflated the body too.
  const alreadyRead = req.readableEnded;
  if (
    kind.unknownCharset ||
    (!alreadyRead && (req.headers['content-encoding'] ?? 'identity') !== 'identity')
  ) {
    return done(
      exchange,
      new Refusal(415, 'BAD_REQUEST', 'The charset or content-encoding is not supported; send plain UTF-8'),
    );
  }
  const { decoder } = kind;
  if (!decoder) return done(exchange);

  const chunks: Buffer[] = [];
  let bytes = 0;
  const collect = (chunk: Buffer): void => {
    chunks.push(chunk);
    if ((bytes += chunk.length) <= maxBytes) return;
    // The stream keeps flowing, to nobody, so that a client which is still sending gets to read the refusal.
    req.off('data', collect).off('end', finish);
    done(
      exchange,
      new Refusal(413, 'PAYLOAD_TOO_LARGE', `The request body is over the limit of ${maxBytes} bytes`),
    );
  };
  const finish = (): void => {
    try {
      exchange.text = decoder.decode(chunks.length === 1 ? chunks[0] : Buffer.concat(chunks));
    } catch {
      return done(
        exchange,
        new Refusal(400, 'BAD_REQUEST', `The request body is not valid ${decoder.encoding}`),
      );
    }
    done(exchange);
  };
  if (!alreadyRead) return void req.on('data', collect).on('end', finish);
  const { body } = req as { body?: unknown };
  if (Buffer.isBuffer(body)) {
    chunks.push(body);
    return finish();
  }
  exchange.text = typeof body === 'string' ? body : (JSON.stringify(body) ?? '');
  done(exchange);
}
