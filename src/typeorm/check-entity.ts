import type { EntityMetadata } from 'typeorm';
import { misuse } from '../cache/errors';
import type { EntityOptions } from './entity-options';
import { isOmitted } from './row-layout';

const OPTIONS = ['entity', 'type', 'omit', 'keys', 'visible'];

const isNames = (value: unknown): boolean =>
  Array.isArray(value) && value.every((name) => typeof name === 'string');

/** A misspelt `omit` or `visible` would cache what must not be cached, so nothing is ignored. */
export function checkOptions(options: EntityOptions<never>): void {
  const unknown = Object.keys(options).find((name) => !OPTIONS.includes(name));
  if (unknown) throw misuse(`there is no option ${unknown}; an entity takes ${OPTIONS.join(', ')}.`);
  if (!isNames([options.type ?? []].flat())) throw misuse('`type` must be a name, or a list of names.');
  for (const name of ['omit', 'keys'] as const) {
    if (!isNames(options[name] ?? [])) throw misuse(`\`${name}\` must be a list of property names.`);
  }
  if (options.visible !== undefined && typeof options.visible !== 'function') {
    throw misuse('`visible` must be a function of a row and the context.');
  }
}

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
