import { getNamedType } from 'graphql';
import type { Model } from '../cache/catalog';
import { misuse } from '../cache/errors';
import { andThen } from '../cache/maybe-promise';
import { ComputedSource, type Compute } from '../loaders/computed-source';
import { EntityLoaders } from '../loaders/entity-loaders';
import type { CachedField, Site } from './cached-field';

/** Each call runs the app's own queries, so few share a turn: this many times the cap run at once. */
const CALLS_PER_TURN = 4;

const functions = new WeakMap<object, Compute<never, never, unknown>>();

/** `computed()` resolvers by type and field, for a schema whose framework writes the resolvers itself. */
export type ComputedFields = Record<string, Record<string, (parent: never, args: never) => unknown>>;

/**
 * A resolver for a costly `@cache` field. Its result is shared by all viewers, which is why `compute` gets no context
 * and no info, and it is dropped when anything that `compute` read through `load` changes.
 */
export function computed<Parent, Args, Result>(
  compute: Compute<Parent, Args, Result>,
): (parent: Parent, args: Args) => Promise<Result> {
  const resolver = (): never => {
    throw misuse(
      'A computed() resolver runs only on a @cache field of a schema that went through cache.applyTo.',
    );
  };
  functions.set(resolver, compute);
  // makeExecutableSchema binds each resolver, and a bound copy could not be told from a guard's wrapper.
  return Object.assign(resolver, { bind: () => resolver });
}

export function computeOf(resolver: object | undefined): Compute<never, never, unknown> | undefined {
  return resolver && functions.get(resolver);
}

export function computedField(
  site: Site,
  parent: Model | undefined,
  compute: Compute<never, never, unknown>,
): CachedField {
  const { config, directive, policy, keyspaces } = site;
  if (directive.by || directive.order)
    throw misuse('`by` and `order` mean nothing to a computed() resolver.');
  const result = getNamedType(config.type).name;
  if (site.modelOf(result)?.visible) {
    throw misuse(
      `its result is shared by all viewers, so it cannot be ${result}, which has a \`visible\` rule.`,
    );
  }
  const hasArguments = Object.keys(config.args ?? {}).length > 0;
  const id = `${site.typeName}.${site.name}`;
  const field = { id, compute, parent, hasArguments, policy, hasOwnTtl: typeof directive.ttl === 'number' };
  const source = new ComputedSource(field, keyspaces, new EntityLoaders(keyspaces));
  const results = keyspaces.of(source, keyspaces.environment.newLanes(CALLS_PER_TURN));
  if (results.source.space.shape !== source.space.shape) {
    throw misuse(
      'this cache already serves a field of that name with another function. Give each schema its own cache.',
    );
  }
  return {
    gives: 'value',
    policy,
    parent: parent && { model: parent, from: parent.primary },
    read: (key, args, reader) =>
      key === null
        ? undefined
        : andThen(results.get(source.keyOf(key, args), policy, reader), (value) =>
            value?.[0] ? source.open(value[0], reader) : undefined,
          ),
    readUncached: (row, args) => source.computeUncached(row, args),
  };
}
