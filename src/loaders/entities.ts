import type { Model, Row } from '../cache/catalog';
import { andThen, mapAll, type MaybePromise } from '../cache/maybe-promise';
import type { Reader } from '../cache/reader';

/** The viewer's own copy of a row, or null if the row is absent or not theirs to see. */
export function toEntity(model: Model, row: Row | null, reader: Reader): MaybePromise<object | null> {
  if (row === null) return null;
  const { visible } = model;
  if (!visible) return model.hydrate(row);
  return andThen(model.hydrate(row), (entity) => {
    const verdict = visible(entity as never, reader.context as never);
    if (verdict && typeof verdict === 'object') {
      return Promise.resolve(verdict).then((allowed) => (allowed ? entity : null));
    }
    return verdict ? entity : null;
  });
}

/** The same for a list, from which hidden rows drop out. */
export function toEntities(model: Model, rows: readonly Row[], reader: Reader): MaybePromise<object[]> {
  return andThen(
    mapAll(rows, (row) => toEntity(model, row, reader)),
    withoutNulls,
  );
}

export function visibleRows(
  model: Model,
  rows: readonly Row[],
  reader: Reader,
): MaybePromise<readonly Row[]> {
  if (!model.visible) return rows;
  return andThen(
    mapAll(rows, (row) => toEntity(model, row, reader)),
    (entities) => rows.filter((_, index) => entities[index]),
  );
}

export function withoutNulls<T>(items: readonly (T | null)[]): T[] {
  return items.filter((item) => item !== null);
}
