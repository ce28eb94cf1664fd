export { createCache, type Cache } from './create-cache';
export type { CacheOptions } from './options';

export { typeormSource, type TypeormSourceOptions } from './typeorm/typeorm-source';
export type { EntityOptions } from './typeorm/entity-options';
export { captureSql, type CaptureSpec } from './typeorm/capture-sql';

export { cacheDirective, cacheTypeDefs } from './graphql/directive';
export { computed, type ComputedFields } from './graphql/computed';
export { createHandler, type Handler, type HandlerOptions } from './graphql/handler';
export { skippable } from './graphql/skippable';
export type { CachePlugin, Trace } from './graphql/apollo-plugin';
export type { IdCodec } from './graphql/id-codec';
export { globalIds } from './graphql/global-ids';
export { signedIds } from './graphql/signed-ids';
export type { Limit } from './graphql/operation';

export type { BatchFunction, ComputedLoaders, DefinedLoader, Loader, Loaders } from './loaders/types';
export type { Inspection, WarmOptions } from './loaders/maintenance';

export { CacheError, type CacheErrorCode } from './cache/errors';
export type { Mode } from './cache/environment';
export type { CacheEvent, Origin } from './cache/observer';
export type { PolicyOptions, Strategy } from './cache/policy';
export type { Cost } from './cache/reader';
export type { Durations } from './observe/histogram';
export type { HotKey } from './observe/hot-keys';
export type { CacheStats, KeyspaceStats } from './observe/snapshot';
