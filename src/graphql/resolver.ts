import type { GraphQLFieldResolver } from 'graphql';
import { misuse } from '../cache/errors';
import { andThen, mapAll, type MaybePromise } from '../cache/maybe-promise';
import type { Reader } from '../cache/reader';
import { toEntity, withoutNulls } from '../loaders/entities';
import { pureResolvers, type Arguments, type CachedField, type Site } from './cached-field';
import { computeOf } from './computed';
import { Connection } from './connection';
import type { Requests } from './requests';

type Resolver = GraphQLFieldResolver<unknown, unknown, Arguments>;

/** The resolver of a cached field. What it returns goes on to the app's code, so every row is a fresh entity. */
export function resolverOf(field: CachedField, site: Site, requests: Requests): Resolver {
  const keyOf = keyReader(field, site);
  const read = entityReader(field);
  const resolve: Resolver = (parent, args, context) => {
    const reader = requests.readerOf(context);
    const key = keyOf(parent, reader);
    return key instanceof Promise
      ? key.then((k) => read(k, args, reader, parent))
      : read(key, args, reader, parent);
  };
  const own = computeOf(site.config.resolve) ? undefined : site.config.resolve;
  if (own) {
    // Frameworks keep guards and middleware inside the resolver, so it still runs, and finds the value loaded.
    return (parent, args, context, info) =>
      andThen(resolve(parent, args, context, info), (value) =>
        own(withProperty(parent, site.name, value), args, context, info),
      );
  }
  if (!field.model?.visible) pureResolvers.set(resolve, field);
  return resolve;
}

function keyReader(
  { parent, policy }: CachedField,
  site: Site,
): (source: unknown, reader: Reader) => MaybePromise<string | null> {
  const where = `${site.typeName}.${site.name}`;
  if (!parent) {
    return (root) => {
      if ((root as Arguments | undefined)?.[site.name] === undefined) return '';
      throw misuse(`${where} is also in the rootValue, which @cache would skip. Remove one of them.`);
    };
  }
  const { model, from } = parent;
  return (source, reader) => {
    const key = from.ofEntity(source as object);
    if (key !== undefined) return key;
    const id = model.primary.ofEntity(source as object);
    if (typeof id !== 'string')
      throw misuse(`${where} needs ${model.primary.id} on its parent. Select that column.`);
    return andThen(
      site.keyspaces.rows(model.primary).get(id, policy, reader),
      (row) => row && from.ofRow(row),
    );
  };
}

function entityReader(
  field: CachedField,
): (key: string | null, args: Arguments, reader: Reader, parent: unknown) => unknown {
  switch (field.gives) {
    case 'row':
      return (key, args, reader) =>
        andThen(field.read(key, args, reader), (row) => toEntity(field.model, row, reader));
    case 'rows':
      return (key, args, reader) =>
        andThen(field.read(key, args, reader), (rows) => {
          const entities = mapAll(rows, (row) => toEntity(field.model, row, reader));
          return field.keepsSlots || !field.model.visible ? entities : andThen(entities, withoutNulls);
        });
    case 'connection':
      return (key, args, reader) =>
        andThen(field.read(key, args, reader), ({ nodes, page }) =>
          andThen(
            mapAll(nodes, (row) => field.model.hydrate(row)),
            (entities) => new Connection(entities, page),
          ),
        );
    case 'value':
      return (key, args, reader, parent) =>
        andThen(field.read(key, args, reader), (value) =>
          value === undefined ? field.readUncached(parent, args) : value,
        );
  }
}

/** A copy, since the parent may be shared between viewers, and what one may see of the relation another may not. */
function withProperty(parent: unknown, name: string, value: unknown): unknown {
  return Object.create(Object.getPrototypeOf(parent) as object | null, {
    ...Object.getOwnPropertyDescriptors(parent),
    [name]: { value, enumerable: true, writable: true, configurable: true },
  });
}
