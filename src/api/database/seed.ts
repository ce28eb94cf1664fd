import type { DataSource, EntityManager } from 'typeorm';
import { advanceIdentity } from './advance-identity';
import { exclusively } from './migrate';

export const DEMO_SHOPS = 1000;
const ROWS_PER_INSERT = 50_000;

const TYPES = 'Restaurant,Cafe,Bakery,Bar,Grocer,Bookshop,Barber,Gym,Cinema,Florist';
const AREAS = 'Harbour,Old Town,Riverside,Hillside,Market,University,Station';
const HOURS = '07:00-15:00,09:00-18:00,10:00-22:00,17:00-02:00';
const VERDICTS = 'Disappointing,Could be better,Fair for the price,Very good,Excellent';
const EPOCH = `timestamptz '2026-01-01 00:00+00'`;

/** SQL that goes round a list as `n` counts up from 1. */
const cycle = (list: string, n: string) =>
  `('{${list}}'::text[])[(${n} - 1) % ${list.split(',').length} + 1]`;

/** Every value is a function of the row's number, `n`. */
function recipes(shops: number) {
  const users = Math.max(10, Math.floor(shops / 5));
  const stars = '(n * n / 7 + n / 5) % 5 + 1';
  const opened = `${EPOCH} + n * interval '1 second'`;
  return {
    shop_types: { count: 10, columns: { name: cycle(TYPES, 'n'), sort: 'n' } },
    users: { count: users, columns: { nickname: `'user' || n`, email: `'user' || n || '@example.com'` } },
    shops: {
      count: shops,
      columns: {
        type_id: '(n - 1) % 10 + 1',
        name: `${cycle(TYPES, 'n')} || ' ' || n`,
        address: `(n * 37 % 200 + 1) || ' Street ' || (n % 97 + 1)`,
        area: cycle(AREAS, 'n'),
        avg_price: '500 + n * 53 % 90 * 50',
        score: '(25 + n * 17 % 26) / 10.0',
        open_hours: cycle(HOURS, 'n'),
        created_at: opened,
        updated_at: opened,
      },
    },
    vouchers: {
      count: shops * 2,
      columns: {
        shop_id: '(n + 1) / 2',
        title: cycle('Pay 40 and get 50,Pay 75 and get 100', 'n'),
        pay_value: '7500 - n % 2 * 3500',
        actual_value: '10000 - n % 2 * 5000',
      },
    },
    reviews: {
      count: shops * 5,
      columns: {
        shop_id: '(n + 4) / 5',
        user_id: `n * 7919 % ${users} + 1`,
        rating: stars,
        content: `${cycle(VERDICTS, stars)} || '. Review ' || n || '.'`,
        created_at: `${opened} + interval '1 day'`,
      },
    },
  };
}

/** Fills the tables if all of them are empty, and says whether it did. */
export function seed(
  dataSource: DataSource,
  shops: number,
  onProgress?: (table: string, done: number, total: number) => void,
): Promise<boolean> {
  const plan = Object.entries(recipes(shops));
  const tables = plan.map(([table]) => table);
  return exclusively(dataSource, async (manager) => {
    if (await hasRows(manager, tables)) return false;
    await manager.query(`LOCK ${tables.join()}`);
    // Somebody may have committed a row while we waited for the tables.
    if (await hasRows(manager, tables)) return false;

    // TRUNCATE tells running caches that these tables are new, so their rows need not be logged one by one.
    await manager.query(`TRUNCATE ${tables.join()} RESTART IDENTITY`);
    for (const [table, { count, columns }] of plan) {
      await withoutRowChecks(manager, table, async () => {
        for (let done = 0; done < count; onProgress?.(table, done, count)) {
          await manager.query(
            `INSERT INTO ${table} (id, ${Object.keys(columns).join()})
             SELECT n, ${Object.values(columns).join()} FROM generate_series($1::bigint, $2::bigint) n`,
            [done + 1, (done = Math.min(done + ROWS_PER_INSERT, count))],
          );
        }
      });
      await advanceIdentity(manager, table);
    }
    await manager.query(`ANALYZE ${tables.join()}`);
    return true;
  });
}

async function hasRows(manager: EntityManager, tables: string[]): Promise<boolean> {
  const probes = tables.map((table) => `(SELECT FROM ${table} LIMIT 1)`);
  return (await manager.query<unknown[]>(probes.join(' UNION ALL '))).length > 0;
}

/** Sets aside the capture triggers and the foreign keys, which are then checked in one join instead of row by row. */
async function withoutRowChecks(manager: EntityManager, table: string, work: () => Promise<unknown>) {
  const checks = await manager.query<{ lift: string; restore: string }[]>(
    `SELECT format('DISABLE TRIGGER %I', tgname) lift, format('ENABLE ALWAYS TRIGGER %I', tgname) restore
     FROM pg_trigger WHERE tgrelid = $1::regclass AND tgenabled = 'A'
     UNION ALL
     SELECT format('DROP CONSTRAINT %I', conname), format('ADD CONSTRAINT %I %s', conname, pg_get_constraintdef(oid))
     FROM pg_constraint WHERE conrelid = $1::regclass AND contype = 'f'`,
    [table],
  );
  for (const { lift } of checks) await manager.query(`ALTER TABLE ${table} ${lift}`);
  await work();
  for (const { restore } of checks) await manager.query(`ALTER TABLE ${table} ${restore}`);
}
