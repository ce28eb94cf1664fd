import { keyName, type Changes, type Space, type Watcher } from '../cache/ports';

/** Routes the names in the log to the keyspaces that they concern. */
export class Watchers {
  private readonly byColumn = new Map<string, Watcher[]>();
  private readonly all: { table: string; watcher: Watcher }[] = [];

  add(space: Space, watcher: Watcher): void {
    const prefix = keyName(space, '');
    this.byColumn.set(prefix, [...(this.byColumn.get(prefix) ?? []), watcher]);
    this.all.push({ table: space.table, watcher });
  }

  notify({ keys, resets }: Changes): void {
    for (const { table, watcher } of this.all) if (resets.includes(table)) watcher.reset();
    for (const name of keys) {
      const split = name.indexOf(':', name.indexOf(':') + 1) + 1;
      for (const watcher of this.byColumn.get(name.slice(0, split)) ?? []) watcher.changed(name.slice(split));
    }
  }

  resetAll(): void {
    for (const { watcher } of this.all) watcher.reset();
  }
}
