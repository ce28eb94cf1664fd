import { Basis } from '../cache/entry';
import { andThen, type MaybePromise } from '../cache/maybe-promise';
import type { NearMap } from '../cache/near-tier';
import type { Reader } from '../cache/reader';
import { RecentlySeen } from '../cache/recently-seen';
import type { Exchange } from './exchange';
import type { Host } from './host';
import type { Operation } from './operation';
import type { Operations } from './operations';

interface Kept {
  readonly body: string;
  readonly length: number;
  readonly basis: Basis;
}

type Render = NonNullable<ReturnType<Operation['prepare']>>;

/** Answers pure operations without Apollo: from a kept response, or else by their compiled plan. */
export class ShortCut {
  private readonly keptPosts: NearMap<Kept>;
  private readonly keptGets: NearMap<Kept>;
  private readonly asked = new RecentlySeen(2 ** 16);

  constructor(
    private readonly host: Host,
    private readonly operations: Operations,
  ) {
    this.keptPosts = host.environment.near.map();
    this.keptGets = host.environment.near.map();
  }

  /** Whether it sent the response. If it gives false or throws, nothing was sent, and the request is Apollo's. */
  attempt(exchange: Exchange): MaybePromise<boolean> {
    const { environment, requests } = this.host;
    if (!exchange.kind.responseHeaders || environment.mode !== 'on') return false;
    const kept = this.keptFor(exchange).get(exchange.text);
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

  private keptFor(exchange: Exchange): NearMap<Kept> {
    return exchange.req.method === 'POST' ? this.keptPosts : this.keptGets;
  }

  private prepare(exchange: Exchange): Render | undefined {
    const call = exchange.call();
    const operation = call && this.operations.find(call);
    return operation && !operation.impure ? operation.prepare(call.variables) : undefined;
  }

  private answer(exchange: Exchange, reader: Reader, kept?: Kept, prepared?: Render): MaybePromise<boolean> {
    if (kept && !reader.audited && exchange.startedAt < kept.basis.until && kept.basis.isLive()) {
      kept.basis.touch();
      return this.send(exchange, kept.body, kept.length, kept.basis);
    }
    const render = prepared ?? this.prepare(exchange);
    if (!render) return false;
    const { text } = exchange;
    const basis = kept || this.asked.note(text) ? new Basis() : undefined;
    reader.basis = basis;
    reader.pastGate = true;
    reader.failures = exchange.failures = new Map();
    return andThen(render(reader), (data) => {
      const body = `{"data":${data}}\n`;
      const length = Buffer.byteLength(body);
      if (basis?.isLive() && exchange.startedAt < basis.until) {
        this.keptFor(exchange).set(text, { body, length, basis }, 100 + 2 * body.length + basis.bytes);
      }
      return this.send(exchange, body, length);
    });
  }

  private send({ res, kind, startedAt }: Exchange, body: string, length: number, kept?: Basis): true {
    res.writeHead(200, [...(kind.responseHeaders ?? []), 'content-length', `${length}`]).end(body);
    this.host.environment.observer.responded(kept ? 'kept' : 'compiled', startedAt, kept);
    return true;
  }
}
