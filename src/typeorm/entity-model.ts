import type { EntityMetadata } from 'typeorm';
import type { ColumnMetadata } from 'typeorm/metadata/ColumnMetadata';
import type { Model, Relation, Row, Visible } from '../cache/catalog';
import { misuse } from '../cache/errors';
import type { MaybePromise } from '../cache/maybe-promise';
import type { EntityOptions } from './entity-options';
import { Hydrator } from './hydrator';
import { keyTypeOf } from './table-facts';
import { TableKey } from './table-key';
import type { TableQueries } from './table-queries';

/** What a model needs to know of the others. */
export interface Neighbours {
  typeNameOf(metadata: EntityMetadata): string;
  relation(model: EntityModel, property: string): Relation | undefined;
}

export class EntityModel implements Model {
  readonly name: string;
  readonly typeNames: readonly string[];
  readonly metadata: EntityMetadata;
  readonly primary: TableKey;
  readonly whole: TableKey;
  readonly keys = new Map<string, TableKey>();
  readonly omitted: ReadonlySet<string>;
  readonly visible: Visible | undefined;
  private readonly hydrator: Hydrator;
  /** Why a unique or foreign-key column is not a key. */
  private readonly unusable = new Map<string, string>();

  constructor(
    readonly queries: TableQueries,
    options: EntityOptions<never>,
    private readonly neighbours: Neighbours,
  ) {
    const { metadata, columns } = queries.layout;
    this.metadata = metadata;
    this.name = metadata.name;
    this.typeNames = [options.type ?? metadata.name].flat();
    this.omitted = new Set(options.omit);
    this.visible = options.visible;
    this.hydrator = new Hydrator(queries.layout);
    this.whole = new TableKey(queries, { id: `${this.name}.*`, order: () => this.primary });
    for (const { isSelect, propertyPath } of metadata.columns) {
      if (!isSelect) this.unusable.set(propertyPath, 'it has `select: false`, so cached rows lack it');
    }
    const extra = options.keys ?? [];
    for (const column of columns)
      this.addKey(column, column.isPrimary || extra.includes(column.propertyPath));
    const primary = metadata.primaryColumns[0] && this.keyOn(metadata.primaryColumns[0]);
    if (!primary?.row) throw misuse('its primary key must be cached, and unique in the database.');
    this.primary = primary;
    const unknown = extra.find((property) => !this.keys.has(property));
    if (unknown) throw misuse(`\`keys\` names ${unknown}, which is not one of its cached columns.`);
  }

  keyOn(column: ColumnMetadata): TableKey | undefined {
    return [...this.keys.values()].find((key) => key.space.column === column.databaseName);
  }

  key(property: string): TableKey {
    const key = this.keys.get(property);
    if (key) return key;
    const reason =
      this.unusable.get(property) ??
      (this.omitted.has(property)
        ? 'it is in `omit`'
        : this.hasColumn(property)
          ? "it is not a primary, unique or foreign key, nor in the entity's `keys`"
          : 'there is no such column');
    throw misuse(`${this.name}.${property} cannot be a key: ${reason}.`);
  }

  hasColumn(property: string): boolean {
    return this.metadata.columns.some((column) => column.propertyPath === property);
  }

  isEager(property: string): boolean {
    const relation = this.metadata.findRelationWithPropertyPath(property);
    return relation !== undefined && relation.isEager && !relation.isLazy;
  }

  plainColumn(property: string): ((row: Row) => unknown) | undefined {
    const { target, childEntityMetadatas } = this.metadata;
    const { layout } = this.queries;
    const column = layout.columns.find(
      (candidate) => !candidate.isVirtual && candidate.propertyPath === property,
    );
    const hasAccessor = typeof target === 'function' && property in target.prototype;
    if (!column || hasAccessor || this.hydrator.hasHooks || childEntityMetadatas.length > 0) return undefined;
    return layout.reader(column);
  }

  relation(property: string): Relation | undefined {
    return this.neighbours.relation(this, property);
  }

  hydrate(row: Row): MaybePromise<object> {
    return this.hydrator.hydrate(row);
  }

  private addKey(column: ColumnMetadata, required: boolean): void {
    const facts = this.queries.facts.columns[column.databaseName];
    if (!facts) return;
    const relation = column.relationMetadata;
    // Soft-deleted rows are absent, so an index that leaves them out is as good as a whole one.
    const amongLive = `(${this.metadata.deleteDateColumn?.databaseName} IS NULL)`;
    const unique = facts.uniqueWhere.some(
      (where) => where === null || where.replaceAll('"', '') === amongLive,
    );
    if (!required && !unique && !relation) return;
    const type = keyTypeOf(facts);
    if (typeof type === 'string') {
      if (required) throw misuse(`${column.propertyPath} cannot be a key: ${type}.`);
      this.unusable.set(column.propertyPath, type);
      return;
    }
    const property = column.isVirtual && relation ? relation.propertyPath : column.propertyPath;
    const referenced =
      relation && column.referencedColumn?.isPrimary ? relation.inverseEntityMetadata : undefined;
    const identified = column.isPrimary ? this.metadata : referenced;
    const key = new TableKey(this.queries, {
      id: `${this.name}.${property}`,
      by: { column, type },
      unique,
      identifies: identified && this.neighbours.typeNameOf(identified),
      order: () => this.primary,
    });
    this.keys.set(property, key);
    if (relation) this.keys.set(relation.propertyPath, key);
  }
}
