import { createRequire } from "node:module";

const require = createRequire(import.meta.url);

/** The path of a file that the build put into the package. The same from the source, the library and the CLI. */
export function assetPath(name: string): string {
  return require.resolve(`#assets/${name}`);
}

export function requireAsset<Module>(name: string): Module {
  return require(assetPath(name));
}

export function packageVersion(): string {
  return require("#package").version;
}
