import * as orm from 'typeorm';
import { Column, Entity, PrimaryColumn } from 'typeorm';
import { createDatabase } from '../support';
import { ids, openApp, writeOutside } from './app';

class SnakeCase extends orm.DefaultNamingStrategy {
  override columnName = (property, custom) =>
    custom ?? property.replace(/[A-Z]/g, (c) => `_${c.toLowerCase()}`);
  override joinColumnName = (relation, referenced) => `${relation}_${referenced}`;
}

@Entity('Staff 100%')
class PersonRow {
  @PrimaryColumn('uuid') id;
  @Column('text', { unique: true }) loginName;
  @orm.ManyToOne(() => PersonRow, (person) => person.reports) boss;
  @orm.OneToMany(() => PersonRow, (person) => person.boss) reports;
  @orm.OneToOne(() => Desk, (desk) => desk.owner) desk;
  @orm.ManyToMany(() => Skill, (skill) => skill.people)
  @orm.JoinTable({ name: 'knows', joinColumn: { name: 'personRowId' } })
  skills;
}

@Entity({ schema: 'Other Schema' })
@orm.Index(['tag'], { unique: true, where: 'deleted_at IS NULL' })
class Desk {
  @PrimaryColumn('smallint') deskNumber;
  @Column('text', { nullable: true }) tag;
  @orm.DeleteDateColumn() deletedAt;
  @orm.OneToOne(() => PersonRow, (person) => person.desk)
  @orm.JoinColumn({ name: 'login', referencedColumnName: 'loginName' })
  owner;
}

@Entity()
class Skill {
  @PrimaryColumn('varchar') id;
  @orm.DeleteDateColumn() deletedAt;
  @orm.ManyToMany(() => PersonRow, (person) => person.skills) people;
  @orm.ManyToMany(() => Skill) @orm.JoinTable({ name: 'needs' }) needs;
}

const typeDefs = /* GraphQL */ `
  type Query {
    person(personId: ID!): Person @cache
    login(name: String!): Person @cache(by: "loginName")
    desk(id: Int!): Desk @cache
    tagged(tag: String!): Desk @cache
    skills(ids: [ID!]!): [Skill]! @cache
    allSkills: [Skill!]! @cache(order: DESC)
    partial(id: ID!): Person
  }
  type Person {
    loginName: String!
    boss: Person @cache
    reports: [Person!]! @cache
    desk: Desk @cache
    skills(first: Int, after: String): Skills! @cache
  }
  type Desk {
    deskNumber: Int!
    owner: Person @cache
  }
  type Skill {
    id: ID!
    people: [Person!]! @cache
    needs: [Skill!]! @cache
  }
  type Skills {
    nodes: [Skill!]!
    pageInfo: PageInfo!
  }
  type PageInfo {
    hasNextPage: Boolean!
    endCursor: String
  }
`;
const uuid = (n) => `abcdef00-0000-0000-0000-${String(n).padStart(12, '0')}`;
const PEOPLE = `hr."app_Staff 100%"`;
const DESKS = '"Other Schema".app_desk';
const logins = (people) => people.map((person) => person.loginName);

let database, app, query;
const write = (sql) => writeOutside(database, app, sql);
const user = async (n, fields) => (await query(`{ login(name: "user${n}") { ${fields} } }`)).login;

beforeAll(async () => {
  database = await createDatabase();
  await database.query('CREATE SCHEMA hr; CREATE SCHEMA "Other Schema"');
  app = await openApp(database, [PersonRow, Desk, Skill], {
    orm: { schema: 'hr', entityPrefix: 'app_', namingStrategy: new SnakeCase(), synchronize: true },
    cached: [{ entity: PersonRow, type: 'Person' }, Desk, Skill],
  });
  query = app.serve(typeDefs, { Query: { partial: (_, { id }) => ({ id }) } });
});
beforeEach(() =>
  write(`TRUNCATE ${PEOPLE}, hr.app_skill CASCADE;
    INSERT INTO ${PEOPLE} VALUES ('${uuid(1)}', 'user1', NULL), ('${uuid(3)}', 'user3', '${uuid(1)}'),
      ('${uuid(2)}', 'user2', '${uuid(1)}');
    INSERT INTO ${DESKS} VALUES (1, 'window', NULL, 'user1');
    INSERT INTO hr.app_skill VALUES ('a'), ('b'), ('c');
    INSERT INTO hr.app_knows VALUES ('${uuid(1)}', 'b'), ('${uuid(1)}', 'a'), ('${uuid(2)}', 'a')`),
);

test('a unique column is followed when its value moves to another row', async () => {
  expect([await user(2, 'loginName'), await user(9, 'loginName')]).toEqual([{ loginName: 'user2' }, null]);
  await write(`UPDATE ${PEOPLE} SET login_name = 'user9' WHERE login_name = 'user2'`);
  expect([await user(2, 'loginName'), await user(9, 'loginName')]).toEqual([null, { loginName: 'user9' }]);
});

test('every spelling of a uuid is one key, which a write refreshes', async () => {
  const spellings = [uuid(3).toUpperCase(), uuid(3).replaceAll('-', ''), `{${uuid(3)}}`, 'nonsense'];
  const read = () => app.load.entity(PersonRow).loadMany(spellings);
  await app.load.entity(PersonRow).load(uuid(3));
  app.selects();
  expect(ids(await read())).toEqual([uuid(3), uuid(3), uuid(3), null]);
  expect(app.selects()).toEqual([]);
  await write(`DELETE FROM ${PEOPLE} WHERE id = '${uuid(3)}'`);
  expect(await read()).toEqual([null, null, null, null]);
});

test('text keys stay text, whatever they hold', async () => {
  const keys = [
    '',
    ' ',
    'a:b',
    "'; --",
    '{x}',
    'NULL',
    '"',
    '\\',
    'A',
    '😀\n',
    '__proto__',
    'x'.repeat(2000),
  ];
  const read = async () => ids(await app.load.entity(Skill).loadMany([...keys, '\0', '\ud800']));
  const absent = [...keys, 0, 0].map(() => null);
  expect(await read()).toEqual(absent);
  await database.query('INSERT INTO hr.app_skill SELECT unnest($1::text[])', [keys]);
  await app.cache.flush();
  expect(await read()).toEqual([...keys, null, null]);
  await write('UPDATE hr.app_skill SET deleted_at = now()');
  expect(await read()).toEqual(absent);
});

test('a self-referencing relation is followed both ways, though the entity has no foreign-key property', async () => {
  expect(logins((await user(1, 'boss { loginName } reports { loginName }')).reports)).toEqual([
    'user2',
    'user3',
  ]);
  expect(await user(3, 'boss { loginName }')).toEqual({ boss: { loginName: 'user1' } });
  await write(`UPDATE ${PEOPLE} SET boss_id = '${uuid(2)}' WHERE login_name = 'user3'`);
  expect(await user(3, 'boss { loginName reports { loginName } boss { reports { loginName } } }')).toEqual({
    boss: {
      loginName: 'user2',
      reports: [{ loginName: 'user3' }],
      boss: { reports: [{ loginName: 'user2' }] },
    },
  });
});

test("a parent that lacks the relation's column is completed from the cache", async () => {
  expect(await query(`{ partial(id: "${uuid(2)}") { boss { loginName } } }`)).toEqual({
    partial: { boss: { loginName: 'user1' } },
  });
  expect(await query(`{ partial(id: "${uuid(1)}") { desk { deskNumber } } }`)).toEqual({
    partial: { desk: { deskNumber: 1 } },
  });
});

test('a one-to-one on a unique column is followed from both sides', async () => {
  const read = () =>
    query(`{ desk(id: 1) { owner { loginName } } person(personId: "${uuid(2)}") { desk { deskNumber } } }`);
  expect(await read()).toEqual({ desk: { owner: { loginName: 'user1' } }, person: { desk: null } });
  await write(`UPDATE ${DESKS} SET login = 'user2'`);
  expect(await read()).toEqual({
    desk: { owner: { loginName: 'user2' } },
    person: { desk: { deskNumber: 1 } },
  });
});

test('a column that is unique among live rows is a key', async () => {
  const read = () => query('{ tagged(tag: "window") { deskNumber } }');
  expect(await read()).toEqual({ tagged: { deskNumber: 1 } });
  await write(`UPDATE ${DESKS} SET deleted_at = now(); INSERT INTO ${DESKS} VALUES (2, 'window')`);
  expect(await read()).toEqual({ tagged: { deskNumber: 2 } });
});

test('a many-to-many follows its links and its rows, from both sides', async () => {
  const read = async () => [
    ids(await app.load.relation(PersonRow, 'skills').load(uuid(1))),
    logins((await query('{ skills(ids: ["a"]) { people { loginName } } }')).skills[0].people),
    ids(await app.load.relation(Skill, 'needs').load('a')),
  ];
  expect(await read()).toEqual([['a', 'b'], ['user1', 'user2'], []]);
  await write(`UPDATE hr.app_knows SET "personRowId" = '${uuid(3)}' WHERE "personRowId" = '${uuid(2)}';
    INSERT INTO hr.app_needs VALUES ('a', 'c'); UPDATE hr.app_skill SET deleted_at = now() WHERE id = 'b'`);
  expect(await read()).toEqual([['a'], ['user1', 'user3'], ['c']]);
  await app.dataSource.createQueryBuilder().relation(PersonRow, 'skills').of(uuid(1)).add('c');
  app.selects();
  expect((await read())[0]).toEqual(['a', 'c']);
  app.selects();
  await read();
  expect(app.selects()).toEqual([]);
});

test('lists longer than the cap are whole, in order and fresh', async () => {
  await write(`INSERT INTO hr.app_skill SELECT 's' || n FROM generate_series(1, 1100) n;
    INSERT INTO hr.app_knows SELECT '${uuid(3)}', id FROM hr.app_skill`);
  for (const change of ['SELECT', "UPDATE hr.app_skill SET deleted_at = now() WHERE id LIKE 's9%'"]) {
    await write(change);
    const expected = ids(
      await database.query('SELECT id FROM hr.app_skill WHERE deleted_at IS NULL ORDER BY id'),
    );
    expect(ids((await query('{ allSkills { id } }')).allSkills)).toEqual(expected.toReversed());
    expect(ids(await app.load.relation(PersonRow, 'skills').load(uuid(3)))).toEqual(expected);
    const paged: string[] = [];
    for (let info = { hasNextPage: true, endCursor: null }; info.hasNextPage;) {
      const page = `first: 90, after: ${JSON.stringify(info.endCursor)}`;
      const { skills } = await user(3, `skills(${page}) { nodes { id } pageInfo { hasNextPage endCursor } }`);
      paged.push(...ids(skills.nodes));
      info = skills.pageInfo;
    }
    expect(paged).toEqual(expected);
  }
});
