// Builds dist/: the library (lib/), the bundled CLI, and the files that both load (assets/).
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { chmodSync, cpSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import loadWabt from "wabt";
import { buildEncoders } from "./build-encoders.mjs";
import { buildTui } from "./build-tui.mjs";
import { buildWeb } from "./build-web.mjs";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));

const BIN = "dist/tenax.cjs";
/** Large, and needed by few commands: loaded from node_modules on demand. */
const NOT_BUNDLED = [
  "@huggingface/tokenizers",
  "@modelcontextprotocol/server",
  "@secretlint/secretlint-rule-preset-recommend",
  "@ai-sdk/anthropic",
  "@ai-sdk/openai-compatible",
  "@decimalturn/toml-patch",
  "ai",
  "chokidar",
  "hyparquet",
  "@ai-sdk/amazon-bedrock",
  "@ai-sdk/azure",
  "@ai-sdk/google-vertex",
  "@hono/node-server",
  "chrono-node",
  "cockatiel",
  "csv-parse",
  "csv-stringify",
  "@streamparser/json",
  "hono",
  "lru-cache",
  "pg",
  "prom-client",
  "rate-limiter-flexible",
  "cross-spawn",
  "diff",
  "mdast-util-from-markdown",
  "picomatch",
  "shell-quote",
  "which",
  "write-file-atomic",
  "cli-progress",
  "gpt-tokenizer",
  "jsonc-parser",
];
const ONNX_FILES = ["ort.wasm.bundle.min.mjs", "ort-wasm-simd-threaded.mjs", "ort-wasm-simd-threaded.wasm"];

const modified = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

function isFresh() {
  const sources = ["src", "web"].flatMap((top) => readdirSync(top, { recursive: true }).map((file) => join(top, file)));
  return [...sources, "package-lock.json", "scripts/build.mjs"].every((path) => modified(path) < modified(BIN));
}

async function bundle(entry, outfile, options = {}) {
  const { metafile } = await build({
    entryPoints: [entry],
    outfile,
    bundle: true,
    platform: "node",
    format: "cjs",
    target: "node20.19",
    metafile: true,
    logLevel: "warning",
    ...options,
  });
  return Object.keys(metafile.inputs);
}

async function buildKernel(name) {
  const source = `src/store/sqlite/${name}.wat`;
  const module = (await loadWabt()).parseWat(source, readFileSync(source, "utf8"), { simd: true });
  module.validate();
  writeFileSync(`dist/assets/${name}.wasm`, module.toBinary({}).buffer);
}

/** Copied in, because as dependencies one has an install script and the other is 140 MB. */
function copyRuntimes() {
  const [onnx, sqlite] = ["node_modules/onnxruntime-web", "node_modules/@photostructure/sqlite"];
  for (const file of ONNX_FILES) cpSync(`${onnx}/dist/${file}`, `dist/assets/onnx/${file}`);
  cpSync(`${sqlite}/prebuilds`, "dist/assets/sqlite", { recursive: true });
  return [onnx, sqlite];
}

/** Kysely imports these whether or not they are used, and each brings a family of classes along. */
const UNUSED_IN_KYSELY = {
  "schema.js": "SchemaModule",
  "merge-query-builder.js": "MergeQueryBuilder",
  "with-schema-plugin.js": "WithSchemaPlugin",
  "dynamic.js": "DynamicModule",
};

/** For a bundle with one job: leaves out what the matching files import on demand, and all that only that leads to. */
function without(importers, except) {
  const isLeftOut = ({ kind, importer, path }) =>
    kind === "dynamic-import" && importers.test(importer.replaceAll("\\", "/")) && !except.test(path);
  const setup = (plugin) => {
    plugin.onResolve({ filter: /^\./ }, (request) => (isLeftOut(request) ? { external: true } : undefined));
    plugin.onLoad({ filter: /kysely/ }, ({ path }) => {
      const name = UNUSED_IN_KYSELY[basename(path)];
      return name && { contents: `export class ${name} {}` };
    });
  };
  return [{ name: "without", setup }];
}

/** Only the commands that repair and erase use it. */
const withoutRepair = without(/src\/store\//, /^(?!.*(?:repair|space|eraser))/);

/** A bundle for the launcher to run from the code cache. */
async function buildCached(entry, outfile, external, plugins = []) {
  const inputs = await bundle(entry, outfile, {
    external,
    minify: true,
    plugins,
    // Its main build is one that cannot be bundled.
    ...(!external.includes("jsonc-parser") && { alias: { "jsonc-parser": "jsonc-parser/lib/esm/main.js" } }),
    // Code from V8's cache cannot use import() on Node 20, whereas require() loads both kinds of module.
    supported: { "dynamic-import": false },
    define: { "import.meta.dirname": "__dirname" },
  });
  // V8 holds a source that is all ASCII in half the memory, and reads it without decoding.
  const escaped = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  const source = `(function (require, __dirname, module) {${readFileSync(outfile, "utf8")}})`;
  writeFileSync(outfile, source.replace(/[\u0080-\uffff]/g, escaped));
  return inputs;
}

/** Even code that never runs takes time to load, so the two commands that are waited for most have small bundles. */
async function buildCli() {
  const [cli, hook] = ["src/interfaces/cli/main.ts", "src/interfaces/hooks/alone.ts"];
  // A hook redacts every prompt, and reads the settings and their rules, so it has those libraries in its cache.
  const notInHook = NOT_BUNDLED.filter((name) => !/^(?:@secretlint|jsonc-parser|picomatch)/.test(name));
  const bundles = {
    cli: [cli, NOT_BUNDLED],
    search: [
      cli,
      NOT_BUNDLED,
      [...withoutRepair, ...without(/src\/(?:operations\/|interfaces\/cli\/commands\/)/, /projects|search\/cache/)],
    ],
    hook: [hook, notInHook, withoutRepair],
    prompt: [
      hook,
      notInHook,
      [...withoutRepair, ...without(/src\/(?:engine\/hooks\/hook|interfaces\/hooks)/, /control/)],
    ],
  };
  const [inputs, hash] = [[], createHash("sha256")];
  for (const [name, [entry, ...options]] of Object.entries(bundles)) {
    inputs.push(...(await buildCached(entry, `dist/${name}.cjs`, ...options)));
    hash.update(readFileSync(`dist/${name}.cjs`));
  }
  const define = { BUNDLE_HASH: JSON.stringify(hash.digest("hex").slice(0, 16)), "import.meta.dirname": "__dirname" };
  await bundle("src/interfaces/cli/launcher.ts", BIN, { define, banner: { js: "#!/usr/bin/env node" } });
  chmodSync(BIN, 0o755);
  return inputs;
}

function writeNotices(inputs) {
  const packages = new Set(inputs.flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []));
  const notices = [...packages].sort().map((folder) => {
    const { name, version, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
    const files = readdirSync(folder).filter((file) => /^licen[cs]e/i.test(file));
    return [`${name} ${version} (${license})`, ...files.map((file) => readFileSync(join(folder, file), "utf8"))].join(
      "\n\n",
    );
  });
  writeFileSync("dist/THIRD-PARTY-NOTICES.txt", notices.join(`\n\n${"-".repeat(80)}\n\n`));
}

if (!(process.argv.includes("--if-stale") && isFresh())) {
  rmSync("dist", { recursive: true, force: true });
  mkdirSync("dist/assets", { recursive: true });
  execFileSync(process.execPath, ["node_modules/typescript/bin/tsc"], { stdio: "inherit" });
  for (const kernel of ["scan", "sketch"]) await buildKernel(kernel);
  buildEncoders();
  writeNotices([...copyRuntimes(), ...(await buildWeb()), ...(await buildTui()), ...(await buildCli())]);
}
