import { adminToken, type Api } from './api';
import { pastWindow, range } from './fleet';
import type { Database } from './postgres';

/** One thing that has a version. It has a single writer, so the version only rises. */
export interface Cell {
  name: string;
  /** The version that every read must show from now on. */
  due: number;
  query(due: number): [text: string, variables: object];
  versionIn(data): number;
  write(api: Api, version: number): Promise<unknown>;
}

// One sequence for all races, so that a later race on the same rows starts above an earlier one.
let lastVersion = 1_000_000;
export const nextVersion = () => ++lastVersion;

const directly = (database: Database, sql: string) => async (_: Api, version: number) => {
  await database.query(sql, [version]);
  await pastWindow();
};

/** A row under LOGICAL. Odd shops are written by mutation, even ones by SQL. */
function rowCell(database: Database, id: number): Cell {
  const query = 'query ($id: ID!) { shop(id: $id) { avgPrice } }';
  const mutation = 'mutation ($id: ID!, $to: Int) { updateShop(id: $id, input: { avgPrice: $to }) { id } }';
  return {
    name: `shop ${id}`,
    due: 0,
    query: () => [query, { id }],
    versionIn: ({ shop }) => shop.avgPrice ?? 0,
    write:
      id % 2
        ? (api, to) => api.data(mutation, { id, to }, adminToken)
        : directly(database, `UPDATE shops SET avg_price = $1 WHERE id = ${id}`),
  };
}

/** A list. */
function listCell(database: Database, id: number): Cell {
  const query = 'query ($id: ID!) { shop(id: $id) { vouchers { actualValue } } }';
  return {
    name: `vouchers of shop ${id}`,
    due: 0,
    query: () => [query, { id }],
    versionIn: ({ shop }) => shop.vouchers[0].actualValue,
    write: directly(database, `UPDATE vouchers SET actual_value = $1 WHERE shop_id = ${id}`),
  };
}

/** A row under MUTEX. */
function mutexCell(database: Database, id: number): Cell {
  return {
    name: `user ${id}`,
    due: 0,
    query: () => ['query ($id: ID!) { user(id: $id) { nickname } }', { id }],
    versionIn: ({ user }) => Number(user.nickname) || 0,
    write: directly(database, `UPDATE users SET nickname = $1 WHERE id = ${id}`),
  };
}

/** New rows, whose ids are the versions. Readers also ask for ids to come, to have them cached as absent. */
function insertCell(database: Database): Cell {
  const query = 'query ($ids: [ID!]!) { shops(ids: $ids) { id } }';
  return {
    name: 'the newest shop',
    due: 0,
    query: (due) => [query, { ids: [due, ...range(lastVersion + 1, 4)] }],
    versionIn: ({ shops }) => Number(shops[0]?.id ?? 0),
    write: directly(database, "INSERT INTO shops (id, type_id, name, address) VALUES ($1, 1, 'new', 'here')"),
  };
}

export const cellsIn = (database: Database): Cell[] => [
  ...range(1, 4).flatMap((id) => [rowCell, listCell, mutexCell].map((cell) => cell(database, id))),
  insertCell(database),
];
