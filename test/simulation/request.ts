import { Basis } from '../../src/cache/entry';
import { CacheError } from '../../src/cache/errors';
import type { Origin } from '../../src/cache/observer';
import type { Policy } from '../../src/cache/policy';
import { Reader } from '../../src/cache/reader';
import { decodeValue } from '../../src/loaders/value-codec';
import { keyspaceOf, valueOf, type Target } from './catalog';
import { partsOfSummary, type Process } from './process';

/** The longest that trouble with Redis alone may hold up a row or a list, on top of the work itself. */
const SLOWEST_MS = 1000;

/** A key, or the id of a shop whose computed summary is wanted. */
export type Want = Target | string;

const label = (want: Want) =>
  typeof want === 'string' ? `summary ${want}` : `${keyspaceOf(want)} ${want.key}`;

/** One request to one process. It holds every answer to the promises. */
export class Request {
  private readonly startedAt: number;
  private readonly clock: number;
  /** The places in the database's history that P1 and P2 say it must see. */
  private readonly byWindow: number;
  private readonly byWrite: number;

  constructor(
    private readonly process: Process,
    private readonly policy: Policy,
  ) {
    const { world } = process;
    this.startedAt = world.scheduler.now;
    this.clock = process.host.now();
    this.byWindow = world.database.placeAt(this.startedAt - world.plan.window);
    this.byWrite = world.flushed;
  }

  /** Gives undefined after a failure that the promises allow. */
  async read(want: Want, prepare?: (reader: Reader) => void): Promise<unknown> {
    const { process, policy } = this;
    const { world, ownCommit } = process;
    const askedAt = world.scheduler.now;
    const reader = new Reader(undefined, this.clock);
    let origin: Origin | undefined;
    reader.trace = (_, from) => (origin = from);
    prepare?.(reader);
    world.note?.(`${process.name} is asked for ${label(want)}, ${policy.strategy}`);
    let value: unknown;
    try {
      const loader =
        typeof want === 'string' ? process.summaries : process.keyspaces.named(keyspaceOf(want))!;
      value = await loader.load(typeof want === 'string' ? want : want.key, policy, reader);
    } catch (error) {
      return this.checkFailure(want, error);
    }
    world.count(`answer: ${origin}`);
    world.note?.(`${process.name} answers ${label(want)} from ${origin}: ${JSON.stringify(value)}`);
    if (reader.unverified && (policy.strategy !== 'LOGICAL' || !this.hasExcuse())) {
      world.fail(`P1: ${process.name} left ${label(want)} unverified for no reason`);
    }
    const floor = reader.unverified ? undefined : reader.pastGate ? 0 : ownCommit;
    if (typeof want === 'string') this.checkSummary(want, value as [string], origin, floor);
    else {
      this.checkValue(want, value, origin, floor);
      this.checkSpeed(want, askedAt);
    }
    return value;
  }

  /** Answers as the handler's short cut does: from a kept response while its basis lives, or else anew. */
  async respond(id: string): Promise<void> {
    const { process, clock } = this;
    const { gate } = process.engine;
    const { ownCommit } = process;
    const parts = partsOfSummary(id);
    if (!gate.isOpen(clock) && !(await gate.wait(clock, true).catch(() => false))) return;
    const kept = process.kept.get(id);
    if (kept && clock < kept.basis.until && kept.basis.isLive()) {
      process.world.count('answer: kept');
      return parts.forEach((part, index) => this.checkValue(part, kept.values[index], 'kept', ownCommit));
    }
    const basis = new Basis();
    const prepare = (reader: Reader) => Object.assign(reader, { basis, pastGate: true });
    const values = await Promise.all(parts.map((part) => this.read(part, prepare)));
    if (!values.includes(undefined)) process.kept.set(id, { values, basis });
  }

  /** A response is not a snapshot, so each part is checked by itself. */
  private checkSummary(id: string, [text]: [string], origin: string | undefined, ownCommit?: number): void {
    const parts = partsOfSummary(id);
    const values = text ? (decodeValue(text) as unknown[]) : [null];
    values.forEach((value, index) =>
      this.checkValue(parts[index]!, value, `a summary (${origin})`, ownCommit),
    );
  }

  /** With no `ownCommit` the answer is unverified: it may be of any age, but must once have been right. */
  private checkValue(target: Target, value: unknown, origin: string | undefined, ownCommit?: number): void {
    const { world, shape, name } = this.process;
    const text = JSON.stringify(value);
    const place = world.database.history.findLastIndex(
      ({ state }) => JSON.stringify(valueOf(state, target, shape)) === text,
    );
    const floor = ownCommit === undefined ? 0 : Math.max(this.byWindow, this.byWrite, ownCommit);
    if (place >= floor) return;
    const stale = origin === 'filter' ? 'P3' : place < this.byWindow ? 'P1' : 'P2';
    const verdict =
      place < 0 ? 'was never its value' : `ended with commit ${place + 1}; it must see commit ${floor}`;
    world.fail(
      `${place < 0 ? 'P6' : stale}: ${name} answered ${label(target)} from ${origin} with ${text}, which ${verdict}`,
    );
  }

  private checkSpeed(want: Want, askedAt: number): void {
    const { world, name } = this.process;
    const { longestLoad, longestHop } = world.plan;
    const ms = world.scheduler.now - askedAt;
    // With slow loads the queue for the database can be of any length.
    if (longestLoad > 2 || longestHop > 3 || askedAt <= world.sluggishUntil) return;
    if (ms > SLOWEST_MS) world.fail(`P5: ${name} took ${Math.round(ms)} ms over ${label(want)}`);
  }

  private checkFailure(want: Want, error: unknown): undefined {
    const { world, name } = this.process;
    const code = error instanceof CacheError ? error.code : undefined;
    // Computed values land a batch at a time, so one that failed can be joined until the slowest of its batch ends.
    const lingersMs = typeof want === 'string' ? world.plan.loadTimeout : 0;
    const allowed =
      code === 'CACHE_OVERLOADED'
        ? world.plan.maxQueued < 100
        : code === 'SOURCE_UNAVAILABLE' && this.hasExcuse(lingersMs);
    world.count(`failure: ${code}`);
    world.note?.(`${name} fails ${label(want)}: ${error}`);
    if (!allowed) world.fail(`P5: ${name} could reach the database, yet failed ${label(want)}: ${error}`);
  }

  private hasExcuse(lingersMs = 0): boolean {
    return this.startedAt <= this.process.database.troubledUntil + lingersMs;
  }
}
