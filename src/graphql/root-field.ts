import { getNamedType, getNullableType, isListType, isNonNullType } from 'graphql';
import type { Model } from '../cache/catalog';
import { afterWindow } from '../cache/environment';
import { misuse } from '../cache/errors';
import { andThen, mapAll } from '../cache/maybe-promise';
import { withoutNulls } from '../loaders/entities';
import type { ByIds, CachedField, Site } from './cached-field';
import { connectionField, nodeTypeOf } from './connection';
import { listField } from './list-field';

/** A field of Query: a row by a unique column, rows by a list of values, or a whole table. */
export function rootField(site: Site): CachedField {
  const { config, directive, policy, keyspaces, ids } = site;
  const nodeType = nodeTypeOf(config.type);
  const typeName = nodeType ?? getNamedType(config.type).name;
  const model = site.modelOf(typeName);
  if (!model) {
    throw misuse(
      `${typeName} is not a cached entity. Add it to \`entities\`, as { entity, type: '${typeName}' } if its class has ` +
        'another name, or give the field a computed() resolver.',
    );
  }
  const type = getNullableType(config.type);
  const [argument, ...others] = Object.entries(config.args ?? {});
  if (nodeType || (isListType(type) && !argument)) {
    if (directive.by)
      throw misuse('`by` needs an argument to match; without one the field lists the whole table.');
    return (nodeType ? connectionField : listField)(site, { to: model.whole, target: model });
  }
  if (!argument || others.length > 0) {
    throw misuse('it needs exactly one argument, the key. For any other lookup, use a computed() resolver.');
  }
  if (directive.order)
    throw misuse('`order` is for lists of a table or a relation; ids are answered in the order asked.');
  const [name, { type: argumentType }] = argument;
  const key = model.key(directive.by ?? columnNamed(name, model, typeName));
  const rows = keyspaces.rows(key);
  if (isListType(type) !== isListType(getNullableType(argumentType))) {
    throw misuse(
      `${key.id} finds one row for each value, so ${name} and the result must both be lists, or neither.`,
    );
  }
  const idType = getNamedType(argumentType).name === 'ID' ? key.identifies : undefined;
  const load: ByIds['load'] = (id, reader) =>
    rows.load(ids && idType && typeof id === 'string' ? ids.decode(idType, id) : id, policy, reader);
  if (!isListType(type))
    return { gives: 'row', model, policy, read: (_, args, reader) => load(args[name], reader) };
  const keepsSlots = !isNonNullType(type.ofType);
  const idsOf: ByIds['idsOf'] = (args) => (args[name] ?? []) as unknown[];
  return {
    gives: 'rows',
    model,
    keepsSlots,
    policy,
    byIds: { idsOf, load },
    read(_, args, reader) {
      const found = afterWindow(keyspaces.environment, reader, () =>
        mapAll(idsOf(args), (id) => load(id, reader)),
      );
      return keepsSlots ? found : andThen(found, withoutNulls);
    },
  };
}

/** The column that an argument's name stands for. Anything less than obvious must be spelled out with `by`. */
function columnNamed(argument: string, model: Model, typeName: string): string {
  const names = [argument, argument.replace(/s$/, '')];
  const column = names.find((name) => model.hasColumn(name) || model.keys.has(name));
  if (column) return column;
  const primary = [...model.keys].find(([, key]) => key === model.primary)?.[0];
  const meansId = names.some((name) => ['id', `${typeName}id`.toLowerCase()].includes(name.toLowerCase()));
  if (primary && meansId) return primary;
  throw misuse(`${model.name} has no column ${argument}. Name the one to match: @cache(by: "${primary}").`);
}
