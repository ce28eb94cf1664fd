import type { Key, Model, Row } from '../cache/catalog';
import type { MaybePromise } from '../cache/maybe-promise';
import type { Policy } from '../cache/policy';
import type { Reader } from '../cache/reader';
import type { Keyspaces } from '../loaders/keyspaces';
import type { Connection } from './connection';
import type { DirectiveArguments, FieldConfig } from './directive';
import type { IdCodec } from './id-codec';

export type Arguments = Record<string, unknown>;

/** `key` is the parent's value of `from`, and the empty string at the root. */
type Read<R> = (key: string | null, args: Arguments, reader: Reader) => MaybePromise<R>;

export interface ByIds {
  idsOf(this: void, args: Arguments): readonly unknown[];
  load(this: void, id: unknown, reader: Reader): MaybePromise<Row | null>;
}

/** What `@cache` makes of a field. It deals in shared rows, so the resolver and compiled operations both use it. */
export type CachedField = {
  readonly policy: Policy;
  /** Absent at the root. */
  readonly parent?: { readonly model: Model; readonly from: Key };
} & (
  | { readonly gives: 'row'; readonly model: Model; readonly read: Read<Row | null> }
  /** With `keepsSlots`, an absent or hidden row is null in its place. Otherwise it drops out. */
  | {
      readonly gives: 'rows';
      readonly model: Model;
      readonly keepsSlots: boolean;
      readonly read: Read<readonly (Row | null)[]>;
      /** Present if the rows are those of a list of ids. */
      readonly byIds?: ByIds;
    }
  | { readonly gives: 'connection'; readonly model: Model; readonly read: Read<Connection<Row>> }
  /** `read` gives undefined if the parent is not in the database. */
  | {
      readonly gives: 'value';
      readonly model?: undefined;
      readonly read: Read<unknown>;
      readonly readUncached: (parent: unknown, args: Arguments) => Promise<unknown>;
    }
);

/** A field that has the directive, with all that is needed to make sense of it. */
export interface Site {
  readonly typeName: string;
  readonly name: string;
  readonly config: FieldConfig;
  readonly directive: DirectiveArguments;
  readonly policy: Policy;
  readonly keyspaces: Keyspaces;
  readonly ids: IdCodec | undefined;
  modelOf(typeName: string): Model | undefined;
}

/** A resolver of ours whose result depends on no viewer. Once anything wraps it, it is no longer found here. */
export const pureResolvers = new WeakMap<
  object,
  CachedField | { readonly gives: 'id'; encode(value: unknown): unknown }
>();
