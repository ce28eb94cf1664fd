import { MapperKind, mapSchema } from '@graphql-tools/utils';
import {
  defaultFieldResolver,
  getNullableType,
  isObjectType,
  isScalarType,
  type GraphQLSchema,
} from 'graphql';
import type { Model } from '../cache/catalog';
import { misuse, Problems } from '../cache/errors';
import { andThen } from '../cache/maybe-promise';
import { resolvePolicy } from '../cache/policy';
import type { Keyspaces } from '../loaders/keyspaces';
import { pureResolvers, type CachedField, type Site } from './cached-field';
import { computedField, computeOf, type ComputedFields } from './computed';
import { readDirective, type FieldConfig } from './directive';
import type { IdCodec } from './id-codec';
import { relationField } from './relation-field';
import type { Requests } from './requests';
import { resolverOf } from './resolver';
import { rootField } from './root-field';

const HAND_WRITTEN =
  '@cache would skip its resolver, or share one viewer’s result with all. Remove the resolver; or write it as ' +
  'computed(async (parent, args, load) => ...), with any guard applied after cache.applyTo (code-first: ' +
  'cache.applyTo(schema, { Type: { field: computed(...) } })); or drop @cache and call cache.loaders(context) inside it.';

/** A copy of the schema in which each `@cache` field has its resolver. Throws with every misuse at once. */
export function applyCache(
  schema: GraphQLSchema,
  keyspaces: Keyspaces,
  requests: Requests,
  ids: IdCodec | undefined,
  computedFields: ComputedFields = {},
): GraphQLSchema {
  const problems = new Problems();
  const unclaimed = new Map(
    Object.entries(computedFields).flatMap(([type, fields]) =>
      Object.entries(fields).map(([name, resolver]) => [`${type}.${name}`, resolver]),
    ),
  );
  const models = new Map(
    keyspaces.catalog.models.flatMap((model) => model.typeNames.map((name) => [name, model])),
  );
  const modelOf = (typeName: string): Model | undefined => models.get(typeName);

  const transform = (config: FieldConfig, name: string, typeName: string): FieldConfig => {
    const directive = readDirective(config);
    if (!directive) return plainField(config, name, modelOf(typeName), ids);
    if (!isObjectType(schema.getType(typeName))) {
      throw misuse('an interface has no resolvers. Put @cache on the field of each type that implements it.');
    }
    const policy = resolvePolicy(directive, keyspaces.defaults);
    const site = { typeName, name, config, directive, policy, keyspaces, ids, modelOf };
    const supplied = unclaimed.get(`${typeName}.${name}`);
    unclaimed.delete(`${typeName}.${name}`);
    const field = classify(site, typeName === schema.getQueryType()?.name, supplied);
    return { ...config, resolve: resolverOf(field, site, requests) };
  };
  const applied = mapSchema(schema, {
    [MapperKind.COMPOSITE_FIELD]: (config, name, typeName) =>
      problems.attempt(`${typeName}.${name}`, () => transform(config, name, typeName)) ?? config,
  });
  for (const where of unclaimed.keys()) {
    problems.add(where, 'applyTo was given a computed() for it, but the schema has no such @cache field.');
  }
  problems.throwIfAny('These fields cannot be cached as they are written:');
  return applied;
}

function classify(site: Site, isRoot: boolean, supplied: object | undefined): CachedField {
  const { typeName, name, config } = site;
  const model = site.modelOf(typeName);
  if (!model && !isRoot) {
    throw misuse(
      `@cache works on fields of Query and of cached entities. If ${typeName} shows an entity, list it in ` +
        `\`entities\` as { entity, type: '${typeName}' }.`,
    );
  }
  const compute = computeOf(supplied ?? config.resolve);
  if (supplied && !compute)
    throw misuse('applyTo was given a plain function for it. Wrap that in computed().');
  if (supplied && computeOf(config.resolve)) throw misuse('it has two computed() resolvers. Remove one.');
  // A resolver finds the cached value on its parent, and a field of Query has none.
  if (supplied && isRoot && config.resolve)
    throw misuse('its resolver would be skipped. Drop @cache, and call a cache.define loader inside it.');
  if (compute) return computedField(site, model, compute);
  const relation = model?.relation(name);
  if (model && relation) return relationField(site, model, relation);
  if (model?.hasColumn(name))
    throw misuse('a column is cached with its row, and needs no @cache of its own.');
  if (config.resolve) throw misuse(HAND_WRITTEN);
  if (model)
    throw misuse(`${model.name} has no relation named ${name}. Use its name, or a computed() resolver.`);
  return rootField(site);
}

/** A field without the directive is left alone, unless it holds a key that the id codec must encode. */
function plainField(
  config: FieldConfig,
  name: string,
  model: Model | undefined,
  ids: IdCodec | undefined,
): FieldConfig {
  if (computeOf(config.resolve)) throw misuse('its resolver is computed(), so it needs @cache.');
  if (model?.omitted.has(name) && !config.resolve) {
    throw misuse(`${name} is in \`omit\`, so cached rows lack it. Give the field a resolver that loads it.`);
  }
  if (model?.isEager(name) && !config.resolve) {
    throw misuse(
      `${name} is an eager relation, which cached rows lack. Give the field @cache, or a resolver.`,
    );
  }
  const type = getNullableType(config.type);
  const idType = isScalarType(type) && type.name === 'ID' ? model?.keys.get(name)?.identifies : undefined;
  if (!ids || !idType) return config;
  const encode = (id: unknown): unknown =>
    id === null || id === undefined ? id : ids.encode(idType, (id as string | number).toString());
  const own = config.resolve ?? defaultFieldResolver;
  const resolve: FieldConfig['resolve'] = (parent, args, context, info) =>
    andThen(own(parent, args, context, info), encode);
  if (!config.resolve) pureResolvers.set(resolve, { gives: 'id', encode });
  return { ...config, resolve };
}
