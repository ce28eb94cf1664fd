// The tables of the direct calls. Every fact about them that both sides need is here.
export const HOT_ROWS = 20_000;
export const WIDE_ROWS = 1000;
export const WIDE_COLUMNS = Array.from({ length: 60 }, (_, i) => `text${i}`);
export const SHELVES = 40;
export const LIST_LENGTHS = { short: 10, long: 1000 };

const listTable = ([name, length]) => `
  CREATE TABLE ${name}_items (id bigint PRIMARY KEY, shelf bigint NOT NULL REFERENCES shelves, name text NOT NULL);
  INSERT INTO ${name}_items SELECT i, 1 + i % ${SHELVES}, 'item' || i FROM generate_series(1, ${SHELVES * length}) i;
  CREATE INDEX ON ${name}_items (shelf, id);`;

export const createTables = (items) => `
  CREATE TABLE items (id bigint PRIMARY KEY, name text NOT NULL, value int NOT NULL);
  INSERT INTO items SELECT i, 'item' || i, i % 1000 FROM generate_series(1, ${items}) i;
  CREATE TABLE wide_items (id bigint PRIMARY KEY, ${WIDE_COLUMNS.map((name) => `${name} text NOT NULL`)});
  INSERT INTO wide_items SELECT i, ${WIDE_COLUMNS.map((name) => `md5('${name}' || i)`)} FROM generate_series(1, ${WIDE_ROWS}) i;
  CREATE TABLE shelves (id bigint PRIMARY KEY);
  INSERT INTO shelves SELECT generate_series(1, ${SHELVES});
  ${Object.entries(LIST_LENGTHS).map(listTable).join('')}
  ANALYZE`;
