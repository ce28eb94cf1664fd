/** A record with one new value for each name. */
export function recordOf<K extends string, V>(names: readonly K[], make: (name: K) => V): Record<K, V> {
  return Object.fromEntries(names.map((name) => [name, make(name)])) as Record<K, V>;
}

export function zeros<K extends string>(names: readonly K[]): Record<K, number> {
  return recordOf(names, () => 0);
}
