import type { EntityOf } from '../loaders/types';

export interface EntityOptions<T = object> {
  entity: EntityOf<T>;
  /** The GraphQL type or types that show this entity. Default: the entity's name. */
  type?: string | readonly string[];
  /** Properties that stay out of memory, Redis, key names and the change log. Loaded entities lack them. */
  omit?: readonly string[];
  /** More columns to name in the log, for `dependOn`. Primary, unique and foreign keys are there already. */
  keys?: readonly string[];
  /** Runs on every read, with the viewer's context. A row that it refuses is absent for that viewer. */
  visible?(this: void, row: T, context: unknown): boolean | PromiseLike<boolean>;
}
