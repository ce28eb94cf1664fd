import type { EntityOf } from '../loaders/types';

/** A property, or a path into an embedded one. Any name fits an entity whose type says nothing of its properties. */
type Path<T> = [keyof T] extends [never] ? string : (keyof T & string) | `${keyof T & string}.${string}`;

export interface EntityOptions<T = object> {
  entity: EntityOf<T>;
  /** The GraphQL type or types that show this entity. Default: the entity's name. */
  type?: string | readonly string[];
  /** Properties that stay out of memory, Redis, key names and the change log. Loaded entities lack them. */
  omit?: readonly Path<NoInfer<T>>[];
  /** More columns to name in the log, for `dependOn`. Primary, unique and foreign keys are there already. */
  keys?: readonly Path<NoInfer<T>>[];
  /** Runs on every read, with the viewer's context. A row that it refuses is absent for that viewer. */
  visible?(this: void, row: NoInfer<T>, context: unknown): boolean | PromiseLike<boolean>;
}
