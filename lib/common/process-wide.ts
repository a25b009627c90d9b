/**
 * Next's bundles and the server each load their own copy of a module. Whatever must exist once in a
 * process (a pool, a queue, a counter) is kept here. Classes differ between copies, so `instanceof`
 * cannot be trusted on what a shared object returns or throws.
 */
export function processWide<Value>(name: string, create: () => Value): Value {
  const shared = globalThis as unknown as Record<symbol, Value | undefined>;
  const key = Symbol.for(`landfall.${name}`);
  shared[key] ??= create();
  return shared[key];
}
