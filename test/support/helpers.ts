import { execFileSync, spawn } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { onTestFinished } from "vitest";
import { BIN, ROOT, sandboxEnv } from "../../scripts/sandbox.ts";
import { type Embedder, type OpenOptions, openMemory } from "../../src/index.ts";
import { terms } from "../../src/text/terms.ts";

export const BUILT_LIBRARY = pathToFileURL(join(ROOT, "dist", "lib", "index.js")).href;

/** Inside the test file's temporary home, which is removed with it. */
export const temporaryFolder = () => mkdtempSync(join(tmpdir(), "t-"));

/** Keyword only, outside any repository, and closed when the test ends. */
export async function open(options: OpenOptions = {}) {
  const home = options.home ?? temporaryFolder();
  const notices: string[] = [];
  const tenax = await openMemory({
    home,
    cwd: home,
    embedder: "none",
    onNotice: (line) => notices.push(line),
    ...options,
  });
  onTestFinished(tenax.close);
  return Object.assign(tenax, { home, notices });
}

export const contentsOf = (items: { content: string }[]) => items.map(({ content }) => content);

/** A bag of words in a given number of dimensions, for tests about vectors' bookkeeping. */
export function hashingEmbedder(model: string, dimensions: number): Embedder {
  const slotOf = (term: string) =>
    [...model, ...term].reduce((hash, letter) => (hash * 31 + letter.charCodeAt(0)) % dimensions, 0);
  const embedOne = (text: string) => {
    const vector = new Float32Array(dimensions);
    for (const term of terms(text)) vector[slotOf(term)] += 1;
    return vector;
  };
  return { model, embed: async (texts) => texts.map(embedOne) };
}

export function git(folder: string, ...args: string[]) {
  const identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"];
  return execFileSync("git", ["-C", folder, ...identity, ...args], { encoding: "utf8", stdio: "pipe" }).trim();
}

export function repository(path = join(temporaryFolder(), "shop"), remote?: string) {
  mkdirSync(path, { recursive: true });
  git(path, "init", "-b", "main");
  git(path, "commit", "--allow-empty", "-m", `start ${path}`);
  if (remote) git(path, "remote", "add", "origin", remote);
  return path;
}

export interface RunOptions {
  cwd?: string;
  env?: Record<string, string>;
  stdin?: string | Buffer;
}

export function run(program: string, args: string[], { cwd, env, stdin = "" }: RunOptions) {
  const child = spawn(program, args, { cwd, env });
  const output = { stdout: "", stderr: "" };
  for (const stream of ["stdout", "stderr"] as const)
    child[stream].setEncoding("utf8").on("data", (text) => (output[stream] += text));
  // A program that refuses its input stops reading it.
  child.stdin.on("error", () => {}).end(stdin);
  return new Promise<typeof output & { code: number | null }>((resolve) =>
    child.on("close", (code) => resolve({ code, ...output })),
  );
}

/** The built program, in a home of its own. */
export function sandbox(settings: Record<string, string> = {}, folder = temporaryFolder()) {
  const env = { ...sandboxEnv(folder), TENAX_EMBEDDER: "none", ...settings };
  const tenax = (args: string[], options: RunOptions = {}) =>
    run(process.execPath, [BIN, ...args], { cwd: folder, ...options, env: { ...env, ...options.env } });
  const json = async (args: string[], options?: RunOptions) => {
    const { code, stdout, stderr } = await tenax([...args, "--json"], options);
    if (code !== 0) throw new Error(`tenax ${args.join(" ")} exited with ${code}: ${stderr}`);
    return JSON.parse(stdout);
  };
  return { folder, env, home: env.TENAX_HOME as string, tenax, json };
}

export function everythingIn(folder: string) {
  const paths = readdirSync(folder, { recursive: true, encoding: "utf8" }).map((name) => join(folder, name));
  return paths
    .filter((path) => statSync(path).isFile())
    .map((path) => readFileSync(path, "latin1"))
    .join("\n");
}

/** Built here, so that no scanner finds a token in the repository. */
export const FAKE_TOKEN = ["ghp", "Zx9Qw7Er5Ty3Ui1Op0As8Df6Gh4Jk2Lm9Nb7"].join("_");

/** For `engineFor`. With `isAtHome` it is a page that `tenax ui` signed in. */
export const ADMIN = { principal: "local", admin: true, readOnly: false, roles: [] };
