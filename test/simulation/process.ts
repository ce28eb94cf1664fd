import type { Basis } from '../../src/cache/entry';
import type { CacheLoader } from '../../src/cache/loader';
import type { Observer } from '../../src/cache/observer';
import { DEFAULT_POLICY } from '../../src/cache/policy';
import { Engine } from '../../src/changes/engine';
import { ComputedSource, type ComputedValue } from '../../src/loaders/computed-source';
import { EntityLoaders } from '../../src/loaders/entity-loaders';
import { Keyspaces } from '../../src/loaders/keyspaces';
import { catalogOf, valueOf, type Tables, type Target } from './catalog';
import type { State } from './database';
import { DatabaseLink } from './database-link';
import { SimulatedLog } from './log';
import { RedisLink } from './redis-link';
import { Host } from './scheduler';
import { SimulatedStore } from './store';
import type { World } from './world';

export const SUMMARY = 'Shop.summary';

/** What a shop's computed summary is made of: its parent, a query of its own and a load. */
export const partsOfSummary = (key: string): Target[] => [
  { table: 'shops', column: 'id', view: 'row', key },
  { table: 'reviews', column: 'shop', view: 'rows', key },
  { table: 'reviews', column: 'id', view: 'row', key },
];

/** One process of the fleet: the real engine and loaders, wired to the simulated world. */
export class Process implements Tables {
  readonly host: Host;
  readonly database: DatabaseLink;
  readonly redis: RedisLink[];
  readonly log: SimulatedLog;
  readonly engine: Engine;
  keyspaces!: Keyspaces;
  summaries!: CacheLoader<ComputedValue>;
  /** Kept responses, by the id that they are about. */
  readonly kept = new Map<string, { values: unknown[]; basis: Basis }>();
  /** The last commit that this process made and has heard back from. */
  ownCommit = 0;
  requests = 0;
  private loading = 0;

  constructor(
    readonly world: World,
    readonly name: string,
    readonly shape: string,
  ) {
    const { plan } = world;
    this.host = new Host(name, world.scheduler, world.random);
    this.database = new DatabaseLink(world, this.host);
    this.redis = world.nodes.map((node) => new RedisLink(world, this.host, node));
    this.log = new SimulatedLog(world.database.log, (...query) => this.database.query(...query));
    const stores = Array.from({ length: plan.stores }, (_, tag) => {
      const link = this.redis[tag % plan.nodes]!;
      return new SimulatedStore(tag, (script) => link.send(script));
    });
    this.engine = new Engine(this.log, stores, plan, this.host, this.observer());
  }

  async start(): Promise<void> {
    await this.engine.start();
    const catalog = catalogOf(this);
    const keyspaces = (this.keyspaces = new Keyspaces(catalog, this.engine, DEFAULT_POLICY));
    const compute = async (shop, _args, load) => {
      const [, reviews, review] = partsOfSummary(shop[0]);
      await load.dependOn('reviews', 'shop', shop[0]);
      const queried = await this.query(SUMMARY, [shop[0]], (state) => valueOf(state, reviews!, this.shape));
      return [shop, queried, await load.entity('reviews').load(review!.key)];
    };
    const field = { id: SUMMARY, compute, parent: catalog.model('shops'), policy: DEFAULT_POLICY };
    const source = new ComputedSource(
      { ...field, hasArguments: false, hasOwnTtl: false },
      keyspaces,
      new EntityLoaders(keyspaces),
    );
    this.summaries = keyspaces.of(source, this.engine.newLanes(4));
  }

  async load<T>(keyspace: string, keys: readonly string[], read: (state: State) => T): Promise<T> {
    const { rebuild, refresh } = this.engine.lanes;
    if (++this.loading > rebuild.concurrency + refresh.concurrency) {
      this.world.fail(`P5: ${this.name} runs ${this.loading} loads at once, which is over its cap`);
    }
    if (keys.length > 1) this.world.count('load of several keys');
    try {
      return await this.query(keyspace, keys, read);
    } finally {
      this.loading--;
    }
  }

  scan<T>(read: (state: State) => T): Promise<T> {
    return this.database.query(() => read(this.world.database.state));
  }

  private query<T>(keyspace: string, keys: readonly string[], read: (state: State) => T): Promise<T> {
    const { world } = this;
    for (const key of keys)
      world.loads.set(`${keyspace} ${key}`, (world.loads.get(`${keyspace} ${key}`) ?? 0) + 1);
    const slowMs = world.nextLoadMs + world.plan.longestLoad * world.random.next() ** 2;
    if (world.nextLoadMs > 0) world.slowUntil(world.scheduler.now + slowMs);
    world.nextLoadMs = 0;
    world.note?.(`${this.name} loads ${keyspace} [${keys}], which takes ${slowMs.toFixed(1)} ms`);
    return this.database.query(() => read(world.database.state), undefined, slowMs);
  }

  private observer(): Observer {
    const { world, name } = this;
    const ignore = () => {};
    return {
      reads: () => ignore,
      work(work, keyspace, _keys, run) {
        if (work === 'scan')
          world.loads.set(`scan ${keyspace}`, (world.loads.get(`scan ${keyspace}`) ?? 0) + 1);
        return run();
      },
      audited: () => world.count('audit'),
      reused: ignore,
      responded: ignore,
      polled: ignore,
      event({ type, message }) {
        world.count(type);
        world.note?.(`${name}: ${message}`);
        if (type === 'mismatch') world.fail(`P6: in ${name}, ${message}`);
      },
    };
  }
}
