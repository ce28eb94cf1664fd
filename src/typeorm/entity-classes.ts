import type { DataSource } from 'typeorm';
import type { Classes } from '../cache/catalog';
import { misuse } from '../cache/errors';
import type { EntityModel } from './entity-model';

interface Kind {
  readonly name: string;
  create(): object;
  readonly omitted: Set<string>;
  guarded: boolean;
}

/** The DataSource's entity classes and embedded classes. An instance keeps its class, and obeys `omit` and `visible`. */
export function entityClasses(dataSource: DataSource, models: readonly EntityModel[]): Classes {
  const byClass = new Map<unknown, Kind>();
  const byName = new Map<string, Kind>();
  const options = { fromDeserializer: true };
  for (const metadata of dataSource.entityMetadatas) {
    const cached = models.filter((model) => model.metadata.tablePath === metadata.tablePath);
    const add = (type: unknown, prefix: string, create: () => object): void => {
      const name = `${metadata.name}.${prefix}`;
      const kind = byClass.get(type) ?? { name, create, omitted: new Set(), guarded: false };
      for (const path of cached.flatMap((model) => [...model.omitted])) {
        if (path.startsWith(prefix)) kind.omitted.add(path.slice(prefix.length));
      }
      kind.guarded ||= prefix === '' && cached.some((model) => model.visible);
      byClass.set(type, kind);
      byName.set(kind.name, kind);
    };
    add(metadata.target, '', () => metadata.create(undefined, options) as object);
    for (const embedded of metadata.allEmbeddeds) {
      add(embedded.type, `${embedded.propertyPath}.`, () => embedded.create(options) as object);
    }
  }
  return {
    takeApart(instance) {
      const kind = byClass.get(instance.constructor);
      if (kind?.guarded) {
        throw misuse(
          `A value that all viewers share cannot hold ${instance.constructor.name}, which has a \`visible\` rule.`,
        );
      }
      return kind && [kind.name, Object.entries(instance).filter(([name]) => !kind.omitted.has(name))];
    },
    putTogether(name, properties) {
      const kind = byName.get(name);
      if (!kind) throw misuse(`A cached value holds an instance of ${name}, which is not an entity here.`);
      return Object.assign(kind.create(), Object.fromEntries(properties));
    },
  };
}
