import { LRUCache } from 'lru-cache';
import { RecentlySeen } from '../cache/recently-seen';
import type { Arguments } from './cached-field';
import type { KeptJson } from './kept';
import { Operation, type Accepted, type Limit } from './operation';
import type { Field, PureField } from './purity';

const BUDGET_BYTES = 16 * 2 ** 20;
/** A syntax tree, with its tokens and locations, weighs about this much for each character of its source. */
const BYTES_PER_CHARACTER = 100;
const BYTES_PER_FIELD = 1000;

/** A request in the one form that the short cut takes. Whatever is unusual is left for Apollo to judge. */
export interface Call {
  /** The query's text, or the hash that it was persisted under. */
  readonly document: string;
  readonly name: string;
  readonly variables: Arguments;
}

function isRecord(value: unknown): value is Arguments {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function toCall(request: unknown): Call | undefined {
  if (!isRecord(request)) return undefined;
  const { query, operationName } = request;
  const variables = request.variables ?? {};
  const extensions = request.extensions ?? {};
  if (!isRecord(variables) || !isRecord(extensions)) return undefined;
  if (operationName === '' || typeof (operationName ?? '') !== 'string') return undefined;
  const name = (operationName ?? '') as string;
  const persisted = extensions.persistedQuery;
  // No document is only a comment, so a hash behind a `#` cannot be taken for a query, nor a query for a hash.
  if (persisted === undefined) {
    return typeof query === 'string' && !HASH.test(query) ? { document: query, name, variables } : undefined;
  }
  if (query !== undefined || !isRecord(persisted) || persisted.version !== 1) return undefined;
  const document = typeof persisted.sha256Hash === 'string' ? `#${persisted.sha256Hash}` : '';
  return HASH.test(document) ? { document, name, variables } : undefined;
}

const HASH = /^#[\da-f]{64}$/;

/** The operations that keep coming back. A stream of one-off documents takes no room, and compiles nothing. */
export class Operations {
  private readonly seen = new RecentlySeen(2 ** 14);
  private readonly documents = new LRUCache<string, ReadonlyMap<string, Operation>>({
    maxSize: BUDGET_BYTES,
    sizeCalculation(named) {
      let bytes = 1;
      for (const operation of named.values()) {
        bytes += operation.characters * BYTES_PER_CHARACTER + operation.size * BYTES_PER_FIELD;
      }
      return bytes;
    },
  });

  constructor(
    private readonly pure: ReadonlyMap<Field, PureField>,
    readonly newKept: () => KeptJson,
  ) {}

  find({ document, name }: Call): Operation | undefined {
    return this.documents.get(document)?.get(name);
  }

  /** Called when Apollo has answered the call without errors. */
  learn(call: Call, accepted: Accepted, check: ReturnType<Limit> | undefined): Operation | undefined {
    const { document, name } = call;
    const known = this.find(call);
    if (known || !this.seen.note(document)) return known;
    // The cache weighs a value only when it is a new one.
    const store = (): void =>
      void this.documents.set(document, new Map(this.documents.peek(document)).set(name, operation));
    const operation = new Operation(accepted, this.pure, this.newKept, check, store);
    store();
    return operation;
  }
}
