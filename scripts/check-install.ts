// Installs the committed package outside the checkout, each way that the README names, and uses it as a new user would.
// Usage: npm run check:install -- [--tarball-only]
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { npm } from "./npm.ts";
import { inSandbox, ROOT, sandboxEnv } from "./sandbox.ts";

type Environment = Record<string, string | undefined>;

const TSC = [join(ROOT, "node_modules/typescript/bin/tsc"), "--strict", "--module", "nodenext", "--target", "es2022"];

const CONSUMER = `
import { type Hit, openMemory } from "tenax";
const memory = await openMemory();
await memory.save({ namespace: "shop", content: "The dog sees the vet on Fridays" });
const { mode, hits } = await memory.search({ namespace: "shop", query: "puppy doctor" });
const first: Hit | undefined = hits[0];
// @ts-expect-error The types know that content is required.
await memory.save({}).catch(() => {});
await memory.close();
console.log(mode, first?.content);
`;

const PEERS = ["@langchain", "@llamaindex"];
const ADAPTERS = `
import type { LanguageModelMiddleware, ToolSet } from "ai";
import { openMemory } from "tenax";
import { memoryMiddleware, memoryTools } from "tenax/ai-sdk";
import { TenaxRetriever as ForLangChain } from "tenax/langchain";
import { TenaxStore } from "tenax/langgraph";
import { TenaxRetriever as ForLlamaIndex } from "tenax/llamaindex";
const [memory, scope] = [await openMemory({ embedder: "none" }), { namespace: "adapters" }];
const store = new TenaxStore(memory, scope);
await store.put(["pets"], "dog", { vet: "Fridays" });
const [document] = await new ForLangChain(memory, scope).invoke("vet");
const [found] = await new ForLlamaIndex(memory, scope).retrieve("vet");
const [middleware, tools]: [LanguageModelMiddleware, ToolSet] = [memoryMiddleware(memory, scope), memoryTools(memory, scope)];
// @ts-expect-error The types know which tools there are.
memoryTools(memory, scope).memory_purge;
console.log(document?.pageContent, found?.node.id_ === document?.id, typeof middleware.wrapStream, typeof tools.memory_add);
await memory.close();
`;

function output(program: string, args: string[], cwd: string, env: Environment): string {
  return execFileSync(program, args, { cwd, env, encoding: "utf8", stdio: ["ignore", "pipe", "inherit"] }).trim();
}

function folderIn(parent: string, name: string): string {
  mkdirSync(join(parent, name));
  return join(parent, name);
}

/** One agent hands off from the CLI, and another picks it up through MCP. */
async function handOver(bin: string, home: string, expectedRuntime: RegExp): Promise<void> {
  const [env, cwd] = [sandboxEnv(home), folderIn(home, "shop")];
  const tenax = (...args: string[]): string => output(bin, args, cwd, env);
  output("git", ["init", "--quiet"], cwd, env);
  const session = tenax("session", "start", "--agent", "first", "--intent", "Retry webhooks");
  tenax("save", "Webhook deliveries hung because the HTTP client had no timeout");
  tenax("session", "end", session, "--status", "transferred", "--working-state", "Back-off is untested");
  assert.match(tenax("doctor"), expectedRuntime);

  const client = new Client({ name: "second", version: "1" });
  await client.connect(new StdioClientTransport({ command: bin, args: ["mcp"], env, cwd }));
  try {
    const call = async (name: string, args = {}): Promise<string> =>
      JSON.stringify(await client.callTool({ name, arguments: args }));
    assert.match(await call("memory_context"), /Back-off is untested/);
    assert.match(await call("memory_recall", { query: "why do outgoing callbacks hang?" }), /had no timeout/);
  } finally {
    await client.close();
  }
}

/** The frameworks and the back ends' clients are optional peers, which only their users should have to download. */
function assertNoPeers(modules: string): void {
  const { dependencies, peerDependencies } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
  const installedOf = (ranges: object): string[] =>
    Object.keys(ranges).filter((name) => existsSync(join(modules, name)));
  assert.deepEqual(installedOf(dependencies), Object.keys(dependencies));
  assert.deepEqual(installedOf(peerDependencies), [], "Optional peers were installed unasked");
}

/** Without `--skipLibCheck`, so the package's declarations must need no types that it does not bring. */
function useLibrary(project: string, env: Environment): void {
  writeFileSync(join(project, "use.mts"), CONSUMER);
  output(process.execPath, [...TSC, "use.mts"], project, env);
  assert.equal(output(process.execPath, ["use.mjs"], project, env), "hybrid The dog sees the vet on Fridays");
}

/**
 * The package must load without its peers. They are then linked from this checkout, which is quicker than an install.
 */
function useAdapters(project: string, env: Environment): void {
  const modules = join(project, "node_modules");
  assertNoPeers(modules);
  output(process.execPath, ["--input-type=module", "--eval", 'import "tenax"; import "tenax/ai-sdk";'], project, env);
  for (const scope of PEERS) symlinkSync(join(ROOT, "node_modules", scope), join(modules, scope), "junction");
  writeFileSync(join(project, "adapters.mts"), ADAPTERS);
  output(process.execPath, [...TSC, "--skipLibCheck", "adapters.mts"], project, env);
  assert.equal(output(process.execPath, ["adapters.mjs"], project, env), "vet: Fridays true function object");
}

await inSandbox(async (folder, env) => {
  const gitUrl = `git+${pathToFileURL(ROOT).href}`;

  console.log("A fresh clone: npm start");
  const clone = join(folder, "clone");
  output("git", ["clone", "--quiet", ROOT, clone], folder, env);
  assert.match(npm(["start", "--", "--version"], clone), /^\d+\.\d+\.\d+$/m);
  assert.match(output(process.execPath, ["scripts/start.mjs"], clone, env), /## Working State/);

  console.log("The README's route: the clone, installed globally");
  const prefix = folderIn(folder, "global");
  npm(["install", "--global", "--install-links", "--prefix", prefix, "."], clone);
  npm(["pack", "--ignore-scripts", "--pack-destination", folder], clone);
  const tarball = join(folder, readdirSync(folder).find((name) => name.endsWith(".tgz")) as string);
  // The install must be a copy, and not a link.
  rmSync(clone, { recursive: true });
  assertNoPeers(join(prefix, "lib", "node_modules", "tenax", "node_modules"));
  await handOver(join(prefix, "bin", "tenax"), folderIn(folder, "Zoë 林 (dev)"), /ok +model .* native runtime/);

  console.log("The tarball, without install scripts or optional packages");
  const bare = folderIn(folder, "bare");
  writeFileSync(join(bare, "package.json"), "{}");
  npm(["install", "--ignore-scripts", "--omit=optional", tarball], bare);
  await handOver(
    join(bare, "node_modules", ".bin", "tenax"),
    folderIn(folder, "bare-home"),
    /reduced +model .* WASM runtime/,
  );
  useLibrary(bare, sandboxEnv(folderIn(folder, "library-home")));
  useAdapters(bare, env);
  if (process.argv.includes("--tarball-only")) return;

  console.log("A git URL, packed and installed globally");
  const direct = folderIn(folder, "direct");
  // Given the URL itself, npm passes `--global` on to the install that prepares it, and the two race for one folder.
  const packed = npm(["pack", gitUrl], direct).split("\n").at(-1) as string;
  npm(["install", "--global", "--prefix", direct, join(direct, packed)], folder);
  await handOver(join(direct, "bin", "tenax"), folderIn(folder, "direct-home"), /ok +model .* native runtime/);

  console.log("A git URL, as a dependency with types");
  const project = folderIn(folder, "project");
  writeFileSync(join(project, "package.json"), '{ "type": "module" }');
  npm(["install", gitUrl], project);
  useLibrary(project, env);
  await handOver(join(project, "node_modules", ".bin", "tenax"), folderIn(folder, "git-home"), /ok +store/);
  console.log("Every install works.");
});
