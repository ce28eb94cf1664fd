import type { DataSource, EntityMetadata, EntityTarget, ObjectLiteral } from 'typeorm';
import type { ColumnMetadata } from 'typeorm/metadata/ColumnMetadata';
import type { RelationMetadata } from 'typeorm/metadata/RelationMetadata';
import type { Catalog, Classes, Relation } from '../cache/catalog';
import { misuse, Problems } from '../cache/errors';
import { checkEntity, checkOptions } from './check-entity';
import type { Need } from './ensure-capture';
import { entityClasses } from './entity-classes';
import { EntityModel, type Neighbours } from './entity-model';
import type { EntityOptions } from './entity-options';
import { primaryPool, type Postgres } from './postgres';
import { isOmitted, RowLayout, type Parsers } from './row-layout';
import { checkTable, keyTypeOf, pathOf, readFacts, type TableFacts } from './table-facts';
import { TableKey } from './table-key';
import { TableQueries } from './table-queries';

/** The cached entities and the relations between them, from TypeORM's metadata and the database's own catalog. */
export class TypeormCatalog implements Catalog, Neighbours {
  readonly models: EntityModel[] = [];
  readonly keys: TableKey[] = [];
  classes: Classes | undefined;
  private readonly listed = new Map<EntityMetadata, EntityOptions<never>>();
  private readonly byTarget = new Map<unknown, EntityModel>();
  private readonly linkKeys = new Map<ColumnMetadata, TableKey>();
  private readonly tables: TableQueries[] = [];

  constructor(
    private readonly dataSource: DataSource,
    private readonly postgres: Postgres,
  ) {}

  async load(entities: readonly EntityOptions<never>[]): Promise<void> {
    const { dataSource, listed } = this;
    const problems = new Problems();
    for (const options of entities) {
      const target = options.entity as EntityTarget<ObjectLiteral>;
      if (!target)
        problems.add(String(target), 'an entity is missing from the list, as after a circular import.');
      else if (!dataSource.hasMetadata(target))
        problems.add(nameOf(target), "it is not one of the DataSource's entities.");
      else if (listed.has(dataSource.getMetadata(target)))
        problems.add(nameOf(target), 'it is listed twice.');
      else listed.set(dataSource.getMetadata(target), options);
    }
    const parsers = await typeParsers(dataSource);
    for (const [metadata, options] of listed) {
      const facts = await readFacts(this.postgres, metadata);
      problems.attempt(metadata.name, () => {
        checkOptions(options);
        const omit = new Set(options.omit);
        checkTable(metadata, facts);
        checkEntity(metadata, omit);
        this.addModel(new EntityModel(this.addTable(metadata, facts, omit, parsers), options, this), options);
      });
    }
    const links = [...listed.keys()].flatMap(({ manyToManyRelations }) =>
      manyToManyRelations.filter((relation) => listed.has(relation.inverseEntityMetadata)),
    );
    for (const junction of new Set(links.flatMap((relation) => relation.junctionEntityMetadata ?? []))) {
      const facts = await readFacts(this.postgres, junction);
      problems.attempt(junction.name, () =>
        this.addLinks(this.addTable(junction, facts, new Set(), parsers)),
      );
    }
    problems.throwIfAny('These entities cannot be cached:');
    this.classes = entityClasses(dataSource, this.models);
  }

  /** What the triggers must capture. Subclasses share a table, and so a need. */
  needs(): Need[] {
    const tables = new Map(this.tables.map((table) => [table.facts.name, table]));
    return [...tables].map(([name, { facts, layout }]) => {
      const keys = this.keys.filter((key) => key.by && key.space.table === name);
      const columns = [...new Set(keys.map((key) => key.space.column))];
      const omitted = this.models
        .filter((model) => model.queries.facts.name === name)
        .flatMap((model) => model.metadata.columns.filter((column) => isOmitted(column, model.omitted)))
        .map((column) => column.databaseName);
      const allowed = Object.keys(facts.columns).filter((c) => columns.includes(c) || !omitted.includes(c));
      return { path: pathOf(layout.metadata), name, columns, allowed };
    });
  }

  model(target: unknown): EntityModel {
    const model = this.byTarget.get(target);
    if (!model) throw misuse(`${nameOf(target)} is not cached. Add it to the \`entities\` of typeormSource.`);
    return model;
  }

  typeNameOf(metadata: EntityMetadata): string {
    return [this.listed.get(metadata)?.type ?? []].flat()[0] ?? metadata.name;
  }

  relation(parent: EntityModel, property: string): Relation | undefined {
    const relation = parent.metadata.findRelationWithPropertyPath(property);
    if (!relation) return undefined;
    const target = this.model(relation.inverseEntityMetadata.target);
    const keyOn = (model: EntityModel, column: ColumnMetadata | undefined): TableKey =>
      (column && model.keyOn(column)) ?? model.key(column?.propertyPath ?? property);
    if (relation.isManyToMany) {
      const owner = relation.isOwning ? relation : (relation.inverseRelation ?? relation);
      const sides = [sole(owner.joinColumns), sole(owner.inverseJoinColumns)];
      const [near, far] = relation.isOwning ? sides : sides.reverse();
      const [to, via] = [near && this.linkKeys.get(near), far && this.linkKeys.get(far)];
      if (!to || !via || !far?.referencedColumn?.isPrimary)
        throw misuse('its link table must join two primary keys.');
      return { many: true, from: keyOn(parent, near?.referencedColumn), to, via, target };
    }
    const owns = relation.isWithJoinColumn;
    const foreign = sole(owningSide(relation).joinColumns);
    const [from, to] = owns ? [foreign, foreign.referencedColumn] : [foreign.referencedColumn, foreign];
    const link = { many: relation.isOneToMany, from: keyOn(parent, from), to: keyOn(target, to), target };
    if (!link.many && !link.to.row) throw misuse(`${link.to.id} needs a unique index, to lead to one row.`);
    return link;
  }

  private addTable(
    metadata: EntityMetadata,
    found: TableFacts | null,
    omit: Set<string>,
    parsers: Parsers,
  ): TableQueries {
    const facts = checkTable(metadata, found);
    const queries = new TableQueries(new RowLayout(metadata, facts, omit, parsers), facts, this.postgres);
    this.tables.push(queries);
    return queries;
  }

  private addModel(model: EntityModel, options: EntityOptions<never>): void {
    if (this.byTarget.has(model.name)) throw misuse('another cached entity has the same name.');
    for (const type of model.typeNames) {
      const other = this.models.find(({ typeNames }) => typeNames.includes(type));
      if (other) throw misuse(`the type ${type} already shows ${other.name}, and a type shows one entity.`);
    }
    this.models.push(model);
    this.keys.push(model.whole, ...new Set(model.keys.values()));
    for (const target of [options.entity, model.metadata.target, model.name])
      this.byTarget.set(target, model);
  }

  /** Each side of a link table is a key, whose lists are ordered by the other side. */
  private addLinks(queries: TableQueries): void {
    const { columns, metadata } = queries.layout;
    if (columns.length !== 2) return;
    columns.forEach((column, side) => {
      const facts = queries.facts.columns[column.databaseName];
      const type = facts && keyTypeOf(facts);
      if (typeof type !== 'object') throw misuse(`${column.databaseName} cannot be a key: ${type}.`);
      const key = new TableKey(queries, {
        id: `${metadata.name}.${column.databaseName}`,
        by: { column, type },
        order: () => this.linkKeys.get(columns[1 - side] as ColumnMetadata) as TableKey,
      });
      this.linkKeys.set(column, key);
      this.keys.push(key);
    });
  }
}

function owningSide(relation: RelationMetadata): RelationMetadata {
  return relation.isWithJoinColumn ? relation : (relation.inverseRelation ?? relation);
}

function sole(columns: readonly ColumnMetadata[]): ColumnMetadata {
  const [column] = columns;
  if (!column || columns.length > 1) throw misuse('the relation must join on exactly one column.');
  return column;
}

function nameOf(target: unknown): string {
  const named = target as { name?: string; options?: { name?: string } } | undefined;
  return named?.options?.name ?? named?.name ?? String(target);
}

/** The app's own parsers, so that `parseInt8` and custom types apply to cached rows too. */
async function typeParsers(dataSource: DataSource): Promise<Parsers> {
  const client = await primaryPool(dataSource).connect();
  client.release();
  return (oid) => client.getTypeParser(oid, 'text') as (text: string) => unknown;
}
