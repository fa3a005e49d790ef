// Builds the terminal browser. Ink uses top-level await, so it cannot be one of the CLI's CommonJS chunks.
import { rmSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

/** Ink draws nothing where CI is set, even in a terminal, and loads React's developer tools where DEV is. */
const withoutDetours = {
  name: "without-detours",
  setup(plugin) {
    plugin.onLoad({ filter: /[\\/]is-in-ci[\\/]/ }, () => ({ contents: "export default false" }));
    plugin.onLoad({ filter: /[\\/]ink[\\/]build[\\/]devtools\.js$/ }, () => ({ contents: "" }));
  },
};

/** Returns the files that went into it. */
export async function buildTui() {
  const { metafile } = await build({
    entryPoints: ["src/interfaces/tui/main.tsx"],
    outfile: "dist/assets/tui.mjs",
    bundle: true,
    minify: true,
    platform: "node",
    format: "esm",
    target: "node20.19",
    define: { "process.env.NODE_ENV": '"production"' },
    banner: { js: 'import { createRequire } from "node:module"; const require = createRequire(import.meta.url);' },
    plugins: [withoutDetours],
    metafile: true,
    logLevel: "warning",
  });
  // The CLI runs from V8's cache, where Node 20 has no import().
  writeFileSync("dist/assets/load-tui.cjs", 'module.exports = () => import("./tui.mjs");\n');
  // The compiler's copy would need Ink, which is not installed with the package.
  rmSync("dist/lib/interfaces/tui", { recursive: true, force: true });
  return Object.keys(metafile.inputs);
}
