import type { EntityMetadata } from 'typeorm';
import { misuse } from '../cache/errors';
import { isOmitted } from './row-layout';

/** Throws if the entity has a value that a change to its own row would not announce. */
export function checkEntity(metadata: EntityMetadata, omit: ReadonlySet<string>): void {
  if (metadata.primaryColumns.length !== 1) {
    throw misuse('it has a composite primary key, or none; a cached entity needs a key of one column.');
  }
  for (const name of omit) {
    const only = new Set([name]);
    const known =
      metadata.columns.some((column) => isOmitted(column, only)) ||
      metadata.relationIds.some((id) => id.propertyName === name);
    if (!known) throw misuse(`\`omit\` names ${name}, which is not one of its columns.`);
  }
  const queried = metadata.columns.filter(
    (column) => column.query && column.isSelect && !isOmitted(column, omit),
  );
  const joined = metadata.relationIds.filter(
    ({ relation, propertyName, queryBuilderFactory }) =>
      !omit.has(propertyName) &&
      (!relation.isWithJoinColumn || relation.joinColumns.length > 1 || queryBuilderFactory),
  );
  const names = [...queried.map((column) => column.propertyPath), ...joined.map((id) => id.propertyName)];
  if (names.length > 0) {
    throw misuse(
      `${names.join(', ')} can read other tables, so a write there would leave the cached row stale. ` +
        'Put it in `omit`, and serve it with computed() or a relation.',
    );
  }
}
