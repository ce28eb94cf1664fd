import { STRATEGIES, type Policy } from '../../src/cache/policy';
import { keyName, WHOLE_TABLE } from '../../src/cache/ports';
import { select, TABLES, type Edit, type Table } from './database';
import type { Process } from './process';
import { Request, type Want } from './request';
import type { World } from './world';

/** More than a new filter has room for. */
const GROWTH_ROWS = 1050;

const anyId = (world: World) => String(world.random.upTo(world.plan.ids));

const REVIEW = (key: string): Want => ({ table: 'reviews', column: 'id', view: 'row', key });
const WANTS: ((key: string) => Want)[] = [
  (key) => ({ table: 'shops', column: 'id', view: 'row', key }),
  (key) => ({ table: 'shops', column: 'id', view: 'row', key }),
  (key) => ({ table: 'shops', column: 'slug', view: 'row', key }),
  REVIEW,
  (key) => ({ table: 'reviews', column: 'shop', view: 'rows', key }),
  (key) => ({ table: 'reviews', column: 'shop', view: 'last', key }),
  () => ({ table: 'shops', column: WHOLE_TABLE, view: 'first', key: '' }),
  (key) => key,
];

/** Runs `work` inside the process, as soon as that is not paused. */
export function submit(process: Process, work: () => Promise<unknown>, delay = 0): void {
  const { world } = process;
  process.requests++;
  const run = () => world.watch(work().then(() => process.requests--));
  world.scheduler.at(world.scheduler.now + delay, run, process.host);
}

export function commit(world: World, edits: readonly Edit[], resets?: readonly Table[]): number {
  const place = world.database.commit(edits, resets);
  world.note?.(`commit ${place}: ${JSON.stringify(edits.slice(0, 5))}, resetting [${resets ?? ''}]`);
  return place;
}

/** The reads and writes of one run. It keeps to a few keyspaces, so that they meet often. */
export class Workload {
  private readonly wants: ((key: string) => Want)[];
  private newIds = 0;

  constructor(private readonly world: World) {
    this.wants = Array.from({ length: world.random.upTo(3) }, () => world.random.pick(WANTS));
    if (world.plan.growth) this.wants.push(REVIEW);
  }

  /** Every key of the run's keyspaces. */
  everything(): Want[] {
    const ids = Array.from({ length: this.world.plan.ids }, (_, index) => String(index + 1));
    return this.wants.flatMap((want) => ids.map(want));
  }

  step(process: Process): void {
    const { world } = this;
    const { random } = world;
    const draw = random.next();
    if (draw < 0.6) submit(process, () => this.read(process));
    else if (draw < 0.66) submit(process, () => this.request(process).respond(anyId(world)));
    else if (draw < 0.83) commit(world, this.edits());
    else if (draw < 0.87) this.commitLate();
    else if (draw < 0.98) submit(process, () => this.mutate(process));
    else submit(process, () => this.invalidate(process));
  }

  /** One transaction's inserts, updates, moves and deletes. */
  edits(count = this.world.random.upTo(2)): Edit[] {
    const { world } = this;
    const { random, database } = world;
    const slugs = new Set<string>();
    return Array.from({ length: count }, (): Edit => {
      const table = random.pick(TABLES);
      // Only an id that the table has never had tests the filter, which forgets nothing.
      const id = random.chance(0.15) ? String(world.plan.ids + ++this.newIds) : anyId(world);
      if (random.chance(0.15)) return { table, id };
      const other = anyId(world);
      const taken =
        slugs.has(other) || select(database.state, 'shops', 'slug', other).some((row) => row[0] !== id);
      if (table === 'shops') slugs.add(other);
      return { table, id, other: table === 'shops' && taken ? `of ${id}` : other };
    });
  }

  grow(): void {
    const isServing = ({ keyspaces }: Process) =>
      keyspaces.all().some(({ source, filter }) => source.space.table === 'reviews' && filter?.serving);
    if (this.world.processes.some(isServing)) this.world.count('filter outgrown');
    const row = (_: unknown, n: number): Edit => ({ table: 'reviews', id: String(1000 + n), other: 'none' });
    commit(this.world, Array.from({ length: GROWTH_ROWS }, row));
  }

  private request(process: Process): Request {
    const { random, plan } = this.world;
    const ttl = random.chance(0.5) ? plan.shortTtl : 600_000;
    const policy: Policy = { strategy: random.pick(STRATEGIES), ttl, nullTtl: ttl, maxStale: 600_000 };
    return new Request(process, policy);
  }

  /** Some keys at once, and now and then more after those, as nested fields are. */
  private async read(process: Process, request = this.request(process)): Promise<void> {
    const { random } = this.world;
    const audited = random.chance(0.02);
    do {
      const want = random.pick(this.wants);
      const wants = Array.from({ length: random.upTo(3) }, () => want(this.idToRead()));
      await Promise.all(wants.map((one) => request.read(one, (reader) => (reader.audited = audited))));
    } while (random.chance(0.2));
  }

  private idToRead(): string {
    const { random, plan } = this.world;
    if (plan.growth && random.chance(0.4)) return String(1000 + random.upTo(GROWTH_ROWS));
    return random.chance(0.15) ? String(plan.ids + this.newIds) : anyId(this.world);
  }

  /** A transaction that stays open while later ones commit and are sequenced. */
  private commitLate(): void {
    const { world } = this;
    world.scheduler.at(world.lasts(world.random.span(5, 300)), () => commit(world, this.edits()));
  }

  /** A write through the process, which then reads it back, waits out the window for others, or dies. */
  private async mutate(process: Process): Promise<void> {
    const { world } = this;
    const request = this.request(process);
    const place = await process.database.query(() => commit(world, this.edits())).catch(() => undefined);
    if (place === undefined) return;
    if (world.random.chance(0.04)) return world.kill(process);
    process.ownCommit = Math.max(process.ownCommit, place);
    process.log.wrote();
    if (world.random.chance(0.5)) return this.read(process, request);
    await process.engine.gate.flush();
    world.flushed = Math.max(world.flushed, place);
    const other = world.random.pick(world.processes);
    submit(other, () => this.read(other));
  }

  private async invalidate(process: Process): Promise<void> {
    const table = this.world.random.pick(TABLES);
    const keys = [keyName({ table, column: 'id' }, anyId(this.world))];
    await process.engine.gate.announce({ keys, resets: [] }).catch(() => {});
  }
}
