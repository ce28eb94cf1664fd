import {
  getNamedType,
  getNullableType,
  isObjectType,
  type GraphQLObjectType,
  type GraphQLType,
} from 'graphql';
import type { Relation, Row } from '../cache/catalog';
import { CacheError, misuse } from '../cache/errors';
import { andThen } from '../cache/maybe-promise';
import { RowList } from '../loaders/row-list';
import type { CachedField, Site } from './cached-field';

/** For a field that is given no `first` and has no default for it. */
const DEFAULT_FIRST = 100;
const CURSOR_PREFIX = 'after:';
const FILLED = ['nodes', 'edges', 'pageInfo'];

interface Page {
  readonly rows: readonly Row[];
  readonly hasNextPage: boolean;
  readonly hasPreviousPage: boolean;
  cursorOf(row: Row): string;
}

/** A Relay connection. Cursors are made only if they are asked for. */
export class Connection<Node> {
  constructor(
    readonly nodes: readonly Node[],
    readonly page: Page,
  ) {}

  get edges(): { node: Node | undefined; cursor: string }[] {
    return this.page.rows.map((row, index) => ({ node: this.nodes[index], cursor: this.page.cursorOf(row) }));
  }

  get pageInfo(): object {
    const { page } = this;
    const [first, last] = [page.rows[0], page.rows.at(-1)];
    return {
      hasNextPage: page.hasNextPage,
      hasPreviousPage: page.hasPreviousPage,
      startCursor: first ? page.cursorOf(first) : null,
      endCursor: last ? page.cursorOf(last) : null,
    };
  }
}

/** The name of the node type, if `type` is a connection. */
export function nodeTypeOf(type: GraphQLType): string | undefined {
  const fields = objectOf(type)?.getFields();
  if (!fields?.pageInfo) return undefined;
  const edge = fields.edges && objectOf(getNamedType(fields.edges.type));
  const node = fields.nodes ?? edge?.getFields().node;
  return node && getNamedType(node.type).name;
}

function objectOf(type: GraphQLType): GraphQLObjectType | undefined {
  const nullable = getNullableType(type);
  return isObjectType(nullable) ? nullable : undefined;
}

export function connectionField(site: Site, listing: Omit<Relation, 'from' | 'many'>): CachedField {
  const { config, policy, ids } = site;
  const { target } = listing;
  const extra = Object.keys(config.args ?? {}).find((name) => name !== 'first' && name !== 'after');
  if (extra) throw misuse(`a cached connection takes only first and after, and would ignore ${extra}.`);
  const unfilled = Object.values(objectOf(config.type)?.getFields() ?? {}).find(
    (field) => !field.resolve && !FILLED.includes(field.name),
  );
  if (unfilled)
    throw misuse(`@cache fills ${FILLED.join(', ')}; give ${unfilled.name} a resolver, or remove it.`);

  const list = new RowList(site.keyspaces, listing, site.directive.order === 'DESC' ? 'last' : 'first');
  const type = target.primary.identifies ?? target.name;
  const toCursor = (key: string): string =>
    Buffer.from(`${CURSOR_PREFIX}${type}:${ids ? ids.encode(type, key) : key}`).toString('base64url');
  const cursorOf = (row: Row): string => toCursor(target.primary.ofRow(row) ?? '');
  const keyOf = (cursor: unknown): string => {
    const id = Buffer.from(String(cursor), 'base64url').toString().slice(`${CURSOR_PREFIX}${type}:`.length);
    const key = target.primary.parse((ids ? ids.decode(type, id) : id) ?? '');
    if (key !== undefined && toCursor(key) === cursor) return key;
    throw new CacheError('BAD_USER_INPUT', `after is not a cursor of ${site.typeName}.${site.name}`);
  };
  return {
    gives: 'connection',
    model: target,
    policy,
    read(key, args, reader) {
      const first = args.first ?? DEFAULT_FIRST;
      if (typeof first !== 'number' || !Number.isInteger(first) || first < 0) {
        throw new CacheError('BAD_USER_INPUT', 'first must be a whole number, 0 or more');
      }
      const after = args.after === undefined || args.after === null ? undefined : keyOf(args.after);
      return andThen(key === null ? [] : list.page(key, after, first + 1, policy, reader), (found) => {
        const hasNextPage = found.length > first;
        const rows = hasNextPage ? found.slice(0, first) : found;
        return new Connection(rows, { rows, hasNextPage, hasPreviousPage: after !== undefined, cursorOf });
      });
    },
  };
}
