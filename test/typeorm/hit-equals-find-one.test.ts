import { runInThisContext } from 'node:vm';
import * as orm from 'typeorm';
import { Column, Entity, PrimaryColumn } from 'typeorm';
import { onCleanup, until } from '../support';
import { databaseOf, openApp, table } from './app';

const cents = { to: (value) => value && Math.round(value * 100), from: (value) => value && value / 100 };
const tagged = { to: (id) => id && Number(String(id).replace('T', '')), from: (id) => id && `T${id}` };
const nullable = true;

@Entity()
class Sample {
  @PrimaryColumn('int') id;
  @Column('timestamptz', { nullable }) instant;
  @Column('timestamp', { nullable }) local;
  @Column('date', { nullable }) day;
  @Column('time', { nullable }) time;
  @Column('interval', { nullable }) span;
  @Column('numeric', { nullable }) exact;
  @Column('float8', { nullable }) float;
  @Column('bigint', { nullable }) big;
  @Column('boolean', { nullable }) flag;
  @Column('bytea', { nullable }) bytes;
  @Column('json', { nullable }) json;
  @Column('jsonb', { nullable }) jsonb;
  @Column('enum', { enum: ['a', 'b c'], nullable }) kind;
  @Column('enum', { enum: ['a', 'b c'], array: true, nullable }) kinds;
  @Column('text', { array: true, nullable }) words;
  @Column('timestamptz', { array: true, nullable }) instants;
  @Column('simple-array', { nullable }) csv;
  @Column('point', { nullable }) point;
  @Column('int', { nullable, transformer: cents }) price;
  @Column('text', { nullable, select: false }) secret;
}

class Position {
  @Column('float8', { nullable }) north;
}
class Address {
  @Column('text', { nullable }) city;
  @Column(() => Position) position;
  shout;
  @orm.AfterLoad() derive() {
    this.shout = this.city?.toUpperCase();
  }
}

@Entity()
class Keeper {
  @PrimaryColumn('int', { transformer: tagged }) id;
  @Column(() => Address) address;
  @orm.DeleteDateColumn() deletedAt;
  @orm.OneToMany(() => Animal, (animal) => animal.keeper, { lazy: true }) animals;
  greeting = 'from the constructor';
  @orm.AfterLoad() async greet() {
    await new Promise(setImmediate);
    this.greeting += `, then ${this.id}`;
  }
}

@Entity()
@orm.TableInheritance({ column: { type: 'text', name: 'species' } })
class Animal {
  @PrimaryColumn('int') id;
  @orm.ManyToOne(() => Keeper, (keeper) => keeper.animals, { eager: true }) keeper;
  @orm.RelationId((animal: Animal) => animal.keeper) keeperRef;
  kind;
  @orm.AfterLoad() classify() {
    this.kind = this.constructor.name;
  }
}
@orm.ChildEntity()
class Cat extends Animal {
  @Column('int', { nullable }) lives;
}
@orm.ChildEntity()
class Lion extends Cat {
  @Column('text', { nullable }) mane;
}
@orm.ChildEntity()
class Dog extends Animal {
  @Column('text', { nullable }) trick;
}

const Note = table('note', { at: { type: 'timestamptz', default: () => 'now()' } });
const entities = [Sample, Keeper, Animal, Cat, Lion, Dog, Note];
const ROWS = String.raw`
  DO $$ BEGIN EXECUTE format('ALTER DATABASE %I SET timezone = ''Asia/Kathmandu''', current_database()); END $$;
  INSERT INTO sample VALUES (1, '2021-03-14 02:30:00.123456+00', '2021-11-07 01:30', '2021-01-01', '23:59:59',
    '1 mon 2 days 3 sec', 12345678901234567890.10, 'NaN', 9007199254740993, false, '\x00ff', '{"b": 1, "a": [null]}',
    '"text"', 'b c', '{a,"b c"}', '{"x,y",NULL,"é\"😀"}', '{2020-01-01 00:00+00}', 'p,q', '(1,2.5)', 1999, 'hidden');
  INSERT INTO sample (id, instant, local, json) VALUES (2, NULL, NULL, NULL), (3, 'infinity', '0044-03-15 BC', 'null');
  INSERT INTO keeper (id, "addressCity", "addressPositionNorth", "deletedAt")
    VALUES (1, 'north town', 1.5, NULL), (2, NULL, NULL, NULL), (3, 'gone', 0, now());
  INSERT INTO animal (id, species, "keeperId", lives, mane, trick) VALUES (1, 'Cat', 1, 9, NULL, NULL),
    (2, 'Dog', NULL, NULL, NULL, 'sit'), (3, 'Lion', 2, 1, 'long', NULL), (4, 'Animal', 1, NULL, NULL, NULL);
  INSERT INTO note (id, name) VALUES (1, 'first')`;

let database, first, second;
beforeAll(async () => {
  // Jest gives each test file a copy of `process`; only the real one sets the zone.
  const { env } = runInThisContext('process');
  const zone = env.TZ;
  env.TZ = 'America/St_Johns';
  onCleanup(() => (zone === undefined ? delete env.TZ : (env.TZ = zone)));
  database = await databaseOf(entities, ROWS);
  first = await openApp(database, entities);
  second = await openApp(database, entities);
});

const findOne = ({ dataSource }, entity, id) =>
  dataSource.manager.findOne(entity, { where: { id }, loadEagerRelations: false });

test.each([
  ['columns of every type', Sample, [1, 2, 3]],
  ['embedded columns, async listeners, a transformed key and a soft delete', Keeper, ['T1', 'T2', 'T3']],
  ['the subclasses of one table, with a relation id', Animal, [1, 2, 3, 4]],
  ['one subclass, and not its siblings', Cat, [1, 2, 3, 4]],
  ['an EntitySchema', Note, [1]],
])('the database, Redis and memory each give what findOne does for %s', async (_, entity, keys) => {
  expect(new Date(0).getTimezoneOffset()).toBe(210);
  const expected = await Promise.all(keys.map((id) => findOne(first, entity, id)));
  expect(expected[0]).not.toBeNull();
  const read = async (app, selects) => {
    app.selects();
    expect(await app.load.entity(entity).loadMany(keys)).toStrictEqual(expected);
    expect(app.selects()).toHaveLength(selects);
    await app.cache.idle();
  };
  await read(first, 1);
  await read(second, 0);
  await read(first, 0);
});

test('a lazy relation of a cached entity loads when it is awaited', async () => {
  const keeper = await first.load.entity(Keeper).load('T1');
  expect(await keeper.animals).toStrictEqual(await (await findOne(first, Keeper, 'T1')).animals);
});

test('a relation is followed from a related object whose key has a transformer', async () => {
  const query = first.serve(
    'type Query { own: Animal } type Animal { keeper: Keeper @cache } type Keeper { id: ID }',
    { Query: { own: () => ({ id: 99, keeper: { id: 'T2' } }) } },
  );
  expect(await query('{ own { keeper { id } } }')).toEqual({ own: { keeper: { id: 'T2' } } });
});

test('editing a loaded row, or anything inside it, does not reach the next reader', async () => {
  const row = await first.load.entity(Sample).load(1);
  row.instant.setFullYear(1999);
  row.words.push('more');
  row.json.a.push(1);
  row.bytes.fill(7);
  row.price = 0;
  expect(await first.load.entity(Sample).load(1)).toStrictEqual(await findOne(first, Sample, 1));
});

test.each([
  ['its own entity', Sample, () => Sample],
  ['every entity', Note, undefined],
  ['Object', Note, () => Object],
])('a subscriber to %s runs on each read, even if it is added late', async (_, entity, listenTo) => {
  const afterLoad = async (row, { manager }) => ([row.extra] = await manager.query('SELECT 1 AS one'));
  second.dataSource.subscribers.push({ listenTo, afterLoad });
  onCleanup(() => second.dataSource.subscribers.pop());
  const expected = await findOne(second, entity, 1);
  expect(expected.extra).toEqual({ one: 1 });
  expect(await second.load.entity(entity).load(1)).toStrictEqual(expected);
});

test("the DataSource's parseInt8 and entitySkipConstructor apply", async () => {
  const app = await openApp(database, entities, { orm: { parseInt8: true, entitySkipConstructor: true } });
  for (const [entity, id] of [
    [Sample, 1],
    [Keeper, 'T1'],
  ])
    expect(await app.load.entity(entity).load(id)).toStrictEqual(await findOne(app, entity, id));
});

test('a column whose type is altered under a running process is read as its new type', async () => {
  const Item = table('item', { price: { type: 'int' } });
  const items = await databaseOf([Item], 'INSERT INTO item (id, price) VALUES (1, 150)');
  const [a, b] = [await openApp(items, [Item]), await openApp(items, [Item])];
  await a.load.entity(Item).load(1);
  await items.query('ALTER TABLE item ALTER price TYPE float8 USING price / 100.0');
  await until(async () => (await a.load.entity(Item).load(1)).price !== 150);
  for (const app of [a, b]) expect(await app.load.entity(Item).load(1)).toMatchObject({ price: 1.5 });
});
