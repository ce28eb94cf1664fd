/**
 * Runs `cleanup` when the current test ends or, from `beforeAll`, when its `describe` or file does.
 * The last one registered runs first. Everything that test/support starts is already registered.
 */
export function onCleanup(cleanup: () => unknown): void {
  Reflect.get(globalThis, 'onCleanup')(cleanup);
}

export function closedAfterwards<T extends { close(): unknown }>(resource: T): T {
  onCleanup(() => resource.close());
  return resource;
}
