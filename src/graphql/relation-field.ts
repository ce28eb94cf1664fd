import { getNullableType, isListType } from 'graphql';
import type { Model, Relation } from '../cache/catalog';
import { misuse } from '../cache/errors';
import type { CachedField, Site } from './cached-field';
import { connectionField, nodeTypeOf } from './connection';
import { listField } from './list-field';

/** A field that has the name of one of its entity's relations. */
export function relationField(site: Site, model: Model, relation: Relation): CachedField {
  if (site.directive.by)
    throw misuse('`by` is for fields of Query; a relation is joined as the entity says.');
  return { ...unattached(site, relation), parent: { model, from: relation.from } };
}

function unattached(site: Site, relation: Relation): CachedField {
  const { config, policy } = site;
  const isConnection = nodeTypeOf(config.type) !== undefined;
  if (relation.many !== (isConnection || isListType(getNullableType(config.type)))) {
    throw misuse(
      `the relation gives ${relation.many ? 'a list' : 'one row'}, and the field's type must too.`,
    );
  }
  if (isConnection) return connectionField(site, relation);
  const [argument] = Object.keys(config.args ?? {});
  if (argument && !config.resolve) {
    throw misuse(`nothing would use its argument ${argument}. Make it a connection, or give it a resolver.`);
  }
  if (relation.many) return listField(site, relation);
  if (site.directive.order) throw misuse('`order` is for lists.');
  const rows = site.keyspaces.rows(relation.to);
  return {
    gives: 'row',
    model: relation.target,
    policy,
    read: (key, _args, reader) => (key === null ? null : rows.get(key, policy, reader)),
  };
}
