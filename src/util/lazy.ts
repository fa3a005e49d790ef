/**
 * A schema that is built when it is first used. There are over a hundred, and a short command needs two;
 * even zod's own lazy wrappers add up to a twentieth of its time.
 */
export function lazy<Schema extends object>(build: () => Schema): Schema {
  let built: Schema | undefined;
  const schema = (): Schema => {
    built ??= build();
    return built;
  };
  return new Proxy({} as Schema, {
    get: (_, key) => Reflect.get(schema(), key),
    has: (_, key) => key in schema(),
  });
}
