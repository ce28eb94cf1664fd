import { andThen, type MaybePromise } from '../cache/maybe-promise';
import type { Route } from '../cache/observer';
import type { Reader } from '../cache/reader';
import { endResponse } from './end-response';
import type { Exchange } from './exchange';
import type { Host } from './host';
import type { Kept, KeptJson } from './kept';
import type { Operation } from './operation';
import type { Operations } from './operations';

type Render = NonNullable<ReturnType<Operation['prepare']>>;

/** Answers pure operations without Apollo: from a kept response, or else by their compiled plan. */
export class ShortCut {
  private readonly keptPosts: KeptJson;
  private readonly keptGets: KeptJson;

  constructor(
    private readonly host: Host,
    private readonly operations: Operations,
  ) {
    this.keptPosts = operations.newKept();
    this.keptGets = operations.newKept();
  }

  /** Whether it sent the response. If it gives false or throws, nothing was sent, and the request is Apollo's. */
  attempt(exchange: Exchange): MaybePromise<boolean> {
    const { environment, requests } = this.host;
    if (!exchange.kind.responseHeaders || environment.mode !== 'on') return false;
    const kept = this.keptFor(exchange).find(exchange.text);
    const render = kept ? undefined : this.prepare(exchange);
    if (!kept && !render) return false;
    return andThen(exchange.context(), (context) => {
      const { startedAt } = exchange;
      if (requests.wantsTrace(context)) return false;
      const reader = requests.newReader(context, startedAt);
      if (environment.gate.isOpen(startedAt)) return this.answer(exchange, reader, kept, render);
      return environment.gate
        .wait(startedAt, true)
        .then((open) => open && this.answer(exchange, reader, kept, render));
    });
  }

  private keptFor(exchange: Exchange): KeptJson {
    return exchange.req.method === 'POST' ? this.keptPosts : this.keptGets;
  }

  private prepare(exchange: Exchange): Render | undefined {
    const call = exchange.call();
    const operation = call && this.operations.find(call);
    return operation && !operation.impure ? operation.prepare(call.variables) : undefined;
  }

  private answer(exchange: Exchange, reader: Reader, kept?: Kept, prepared?: Render): MaybePromise<boolean> {
    const store = this.keptFor(exchange);
    if (kept && store.serves(kept, reader)) return this.send(exchange, kept.json, kept.length, 'kept');
    const render = prepared ?? this.prepare(exchange);
    if (!render) return false;
    const basis = (reader.basis = store.basisFor(exchange.text, kept));
    reader.pastGate = true;
    reader.failures = exchange.failures = new Map();
    return andThen(render(reader), (data) => {
      const json = `{"data":${data}}\n`;
      const length = Buffer.byteLength(json);
      if (basis) store.keep(exchange.text, { json, length, basis }, reader);
      return this.send(exchange, json, length, 'compiled');
    });
  }

  private send({ res, kind, startedAt }: Exchange, json: string, length: number, route: Route): true {
    res.writeHead(200, [...(kind.responseHeaders ?? []), 'content-length', `${length}`]);
    endResponse(res, json, length === json.length);
    this.host.environment.observer.responded(route, startedAt);
    return true;
  }
}
