/** A value that is built at the first call. For what slows start-up, such as a pattern with Unicode classes. */
export function once<Value>(build: () => Value): () => Value {
  let built: Value | undefined;
  return () => (built ??= build());
}

/**
 * A schema that is built when it is first used. There are over a hundred, and a short command needs two;
 * even zod's own lazy wrappers add up to a twentieth of its time.
 */
export function lazy<Schema extends object>(build: () => Schema): Schema {
  const schema = once(build);
  return new Proxy({} as Schema, {
    get: (_, key) => Reflect.get(schema(), key),
    has: (_, key) => key in schema(),
  });
}
