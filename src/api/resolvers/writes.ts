import { DatabaseError } from 'pg';
import {
  type DeepPartial,
  type ObjectLiteral,
  type QueryDeepPartialEntity,
  QueryFailedError,
  type Repository,
} from 'typeorm';
import { advanceIdentity } from '../database/advance-identity';
import { badInput, forbidden } from '../errors';
import { namesNo } from './inputs';

export const noSuchUser = () => forbidden('The token names no user that exists.');

function brokenConstraint(error: unknown): string | undefined {
  return error instanceof QueryFailedError && error.driverError instanceof DatabaseError
    ? error.driverError.constraint
    : undefined;
}

/** The foreign keys decide whether a parent exists: a look beforehand could race with its deletion. */
function blameInput(error: unknown): never {
  const constraint = brokenConstraint(error);
  if (constraint?.endsWith('_type_id_fkey')) throw badInput('typeId', namesNo('ShopType'));
  if (constraint?.endsWith('_shop_id_fkey')) throw badInput('shopId', namesNo('Shop'));
  if (constraint?.endsWith('_user_id_fkey')) throw noSuchUser();
  throw error;
}

/** Plain TypeORM writes. None of them tells the cache anything: the database does. */
export function writesTo<Row extends ObjectLiteral & { id: string }>(table: Repository<Row>) {
  const properties = table.metadata.columns.map((column) => column.propertyPath);

  async function insert(values: QueryDeepPartialEntity<Row>): Promise<Row> {
    const { generatedMaps } = await table.insert({ ...values });
    return Object.assign(table.create(), values, ...generatedMaps);
  }

  return {
    create: (values: QueryDeepPartialEntity<Row>): Promise<Row> =>
      insert(values)
        .catch(async (error: unknown) => {
          // An import with explicit ids leaves the sequence behind.
          if (!brokenConstraint(error)?.endsWith('_pkey')) throw error;
          await advanceIdentity(table.manager, table.metadata.tableName);
          return insert(values);
        })
        .catch(blameInput),

    async update(id: string | undefined, patch: QueryDeepPartialEntity<Row>): Promise<Row | null> {
      if (!id) return null;
      if (Object.keys(patch).length === 0) return table.createQueryBuilder().whereInIds(id).getOne();
      const row = table.create({ id } as DeepPartial<Row>);
      const { affected } = await table
        .createQueryBuilder()
        .update()
        .set(patch)
        .whereEntity(row)
        .returning(properties)
        .execute()
        .catch(blameInput);
      return affected === 1 ? row : null;
    },

    async remove(id: string | undefined): Promise<boolean> {
      return id !== undefined && (await table.delete(id)).affected === 1;
    },
  };
}
