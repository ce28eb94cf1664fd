import { compileFunction } from 'node:vm';
import type { EntityMetadata, ObjectLiteral } from 'typeorm';
import { BroadcasterResult } from 'typeorm/subscriber/BroadcasterResult';
import type { Row } from '../cache/catalog';
import type { MaybePromise } from '../cache/maybe-promise';
import type { RowLayout } from './row-layout';

type Builder = (row: Row) => ObjectLiteral;

/** Gives the value of `property`, or sets something deeper by itself. */
interface Step {
  readonly property?: string;
  readonly run: (row: Row, entity: ObjectLiteral) => unknown;
}

const FROM_DESERIALIZER = { fromDeserializer: true };

/** Builds from a row the entity that `findOne` would, without eager relations. */
export class Hydrator {
  private readonly builders = new Map<unknown, Builder>();
  private readonly build: Builder;
  private readonly discriminator: number;

  constructor(private readonly layout: RowLayout) {
    const { metadata } = layout;
    this.build = this.builderOf(metadata);
    for (const child of metadata.childEntityMetadatas) {
      this.builders.set(String(child.discriminatorValue), this.builderOf(child));
    }
    this.discriminator = metadata.discriminatorColumn ? layout.indexOf(metadata.discriminatorColumn) : -1;
  }

  /** Whether the app's own code runs on each loaded entity. NestJS adds subscribers late, so it is asked each time. */
  get hasHooks(): boolean {
    const { afterLoadListeners, dataSource, target } = this.layout.metadata;
    if (afterLoadListeners.length > 0) return true;
    for (const subscriber of dataSource.subscribers) {
      if (!subscriber.afterLoad) continue;
      const listensTo = subscriber.listenTo?.();
      if (!listensTo || listensTo === Object || listensTo === target) return true;
      if (Object.prototype.isPrototypeOf.call(listensTo, target)) return true;
    }
    return false;
  }

  hydrate(row: Row): MaybePromise<object> {
    const child = this.discriminator < 0 ? undefined : this.builders.get(row[this.discriminator]);
    const entity = (child ?? this.build)(row);
    return this.hasHooks ? this.runHooks(entity) : entity;
  }

  /** The runner takes a connection only if a hook queries through it. */
  private async runHooks(entity: ObjectLiteral): Promise<object> {
    const { metadata } = this.layout;
    const runner = metadata.dataSource.createQueryRunner();
    try {
      const result = new BroadcasterResult();
      runner.broadcaster.broadcastLoadEvent(result, metadata, [entity]);
      await result.wait();
      return entity;
    } finally {
      await runner.release();
    }
  }

  private builderOf(metadata: EntityMetadata): Builder {
    const { layout } = this;
    const steps: Step[] = [];
    for (const column of layout.columns) {
      // A table that holds several subclasses has the columns of them all.
      const foreign = metadata.childEntityMetadatas.some((child) => child.target === column.target);
      if (column.isVirtual || foreign || !metadata.findColumnWithPropertyPath(column.propertyPath)) continue;
      const read = layout.reader(column);
      steps.push(
        column.embeddedMetadata
          ? { run: (row, entity) => column.setEntityValue(entity, read(row)) }
          : { property: column.propertyName, run: read },
      );
    }
    for (const { relation, propertyName } of layout.metadata.relationIds) {
      const [column] = relation.joinColumns;
      if (!column || layout.omit.has(propertyName) || layout.indexOf(column) < 0) continue;
      steps.push({ property: propertyName, run: layout.reader(column, column.referencedColumn) });
    }
    return unroll(() => metadata.create(undefined, FROM_DESERIALIZER) as ObjectLiteral, steps);
  }
}

/**
 * Writes the steps out as a function of their own. One loop that assigns to `entity[name]` for every table is several
 * times slower, since V8 cannot learn any entity's shape from it. Only property names, quoted, enter the text.
 */
function unroll(create: () => ObjectLiteral, steps: readonly Step[]): Builder {
  const lines = steps.map(({ property }, index) => {
    const call = `step${index}(row, entity);`;
    return property === undefined ? call : `entity[${JSON.stringify(property)}] = ${call}`;
  });
  const parameters = ['create', ...steps.map((_, index) => `step${index}`)];
  const body = `'use strict'; return (row) => { const entity = create(); ${lines.join(' ')} return entity; };`;
  return compileFunction(body, parameters)(create, ...steps.map((step) => step.run)) as Builder;
}
