// Builds the `tenax` program: the launcher, and the chunks that it runs from V8's code cache.
import { createHash } from "node:crypto";
import { chmodSync, readFileSync, writeFileSync } from "node:fs";
import * as esbuild from "esbuild";
import * as rolldown from "rolldown";

export const BIN = "dist/tenax.cjs";
const ENTRY_POINTS = { cli: "src/interfaces/cli/main.ts", hook: "src/interfaces/hooks/alone.ts" };
/** Large, and needed by few commands: loaded from node_modules on demand. */
export const NOT_BUNDLED = [
  ...Object.keys(JSON.parse(readFileSync("package.json", "utf8")).peerDependencies),
  "@huggingface/tokenizers",
  "@modelcontextprotocol/server",
  "@ai-sdk/anthropic",
  "@ai-sdk/openai-compatible",
  "@decimalturn/toml-patch",
  "ai",
  "chokidar",
  "hyparquet",
  "age-encryption",
  "@hono/node-server",
  "chrono-node",
  "city-timezones",
  "cockatiel",
  "csv-parse",
  "csv-stringify",
  "@streamparser/json",
  "hono",
  "lru-cache",
  "onnxruntime-node",
  "pg",
  "prom-client",
  "rate-limiter-flexible",
  "cross-spawn",
  "diff",
  "mdast-util-from-markdown",
  "shell-quote",
  "which",
  "write-file-atomic",
  "cli-progress",
  "gpt-tokenizer",
  "undici",
];
const DEFINE = { "import.meta.dirname": "__dirname" };

/** Splits an entry point's code at each `import()`, so that a command reads and compiles only what it runs. */
async function chunksOf(name, entry) {
  // esbuild splits only ES modules, which cannot be run from a code cache.
  const { output } = await rolldown.build({
    input: { [name]: entry },
    // Otherwise what the entry point shares with its chunks is split into dozens more.
    preserveEntrySignatures: "allow-extension",
    platform: "node",
    external: (id) => NOT_BUNDLED.some((name) => id === name || id.startsWith(`${name}/`)),
    // Its main build cannot be bundled.
    resolve: { alias: { "jsonc-parser": "jsonc-parser/lib/esm/main.js" } },
    transform: { target: "node20.19", define: DEFINE },
    checks: { ineffectiveDynamicImport: false, pluginTimings: false },
    write: false,
    output: {
      format: "cjs",
      minify: true,
      comments: false,
      entryFileNames: "[name]",
      chunkFileNames: `${name}.[name]`,
      // From the launcher, and not with "./", which names a chunk.
      paths: { "gpt-tokenizer/encoding/o200k_base": "../dist/assets/o200k.cjs" },
      // Code from V8's cache cannot use import() on Node 20, whereas require() loads both kinds of module.
      dynamicImportInCjs: false,
    },
  });
  return output;
}

/** Writes the chunks one after another, each as a function. `code-cache.ts` reads them by the returned index. */
function writeChunks(chunks) {
  // V8 holds a source that is all ASCII in half the memory, and reads it without decoding.
  const escaped = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  const index = {};
  let text = "";
  for (const { fileName, code } of chunks) {
    const start = text.length;
    text += `(function (require, exports, __dirname) {${code.replace(/[\u0080-\uffff]/g, escaped)}\n});\n`;
    index[fileName] = [start, text.length];
  }
  writeFileSync("dist/chunks.js", text);
  return { index, hash: createHash("sha256").update(text).digest("hex").slice(0, 16) };
}

/** Returns the files that went into it. */
export async function buildCli() {
  const chunks = (await Promise.all(Object.entries(ENTRY_POINTS).map((entry) => chunksOf(...entry)))).flat();
  const { index, hash } = writeChunks(chunks);
  const { metafile } = await esbuild.build({
    entryPoints: ["src/interfaces/cli/launcher.ts"],
    outfile: BIN,
    bundle: true,
    platform: "node",
    format: "cjs",
    target: "node20.19",
    define: { ...DEFINE, BUNDLE_HASH: JSON.stringify(hash), CHUNK_INDEX: JSON.stringify(JSON.stringify(index)) },
    // esbuild copies an imported module's properties. Reading `process.title` aborts Node 22 on Windows when the
    // console has no title (nodejs/node#58695), as may be so for the hidden one that a plugin starts Tenax in.
    alias: { "node:process": "data:text/javascript,export default process" },
    banner: { js: "#!/usr/bin/env node" },
    metafile: true,
    logLevel: "warning",
  });
  chmodSync(BIN, 0o755);
  return [...chunks.flatMap(({ moduleIds }) => moduleIds), ...Object.keys(metafile.inputs)];
}
