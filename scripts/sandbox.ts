// What tests, checks and benchmarks run the product in, so that it never touches the developer's own home.
import { existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { DEFAULT_MODEL, MINI_LM } from "../src/providers/models/embedding/default-model.ts";
import { ensureModel } from "../src/providers/models/embedding/model-files.ts";
import { DEFAULT_ENTAILMENT } from "../src/providers/models/entailment/default-entailment.ts";
import { DEFAULT_RERANKER } from "../src/providers/models/reranking/default-reranker.ts";

export const ROOT = fileURLToPath(new URL("..", import.meta.url));
export const BIN = join(ROOT, "dist", "tenax.cjs");
export const MODEL_DIR = process.env.TENAX_MODEL_DIR || join(ROOT, "node_modules", ".cache", "tenax-models");

export async function downloadModel(): Promise<void> {
  const source = { modelDir: MODEL_DIR, modelHub: process.env.HF_ENDPOINT || "https://huggingface.co" };
  for (const model of [DEFAULT_MODEL, MINI_LM, DEFAULT_RERANKER, DEFAULT_ENTAILMENT])
    await ensureModel({ ...source, model }, new AbortController().signal);
}

function onPath(program: string): string {
  const candidates = (process.env.PATH ?? "")
    .split(delimiter)
    .flatMap((folder) => [program, `${program}.exe`].map((name) => join(folder, name)));
  const found = candidates.find((path) => existsSync(path));
  if (!found) throw new Error(`${program} is not on the PATH`);
  return found;
}

/** An allow-listed environment whose home is the folder, with a PATH that holds only Node and git. */
export function sandboxEnv(folder: string): Record<string, string> {
  const bin = join(folder, "bin");
  const programs = { node: process.execPath, git: onPath("git") };
  const onWindows = process.platform === "win32";
  if (!onWindows && !existsSync(bin)) {
    mkdirSync(bin, { recursive: true });
    for (const [name, path] of Object.entries(programs)) symlinkSync(path, join(bin, name));
  }
  return {
    HOME: folder,
    USERPROFILE: folder,
    TENAX_HOME: join(folder, "tenax"),
    TENAX_MODEL_DIR: MODEL_DIR,
    TENAX_DAEMON: "off",
    HF_HUB_OFFLINE: "1",
    PATH: onWindows ? Object.values(programs).map(dirname).join(delimiter) : bin,
    TZ: "UTC",
    GIT_CONFIG_NOSYSTEM: "1",
    ...(onWindows && { SystemRoot: process.env.SystemRoot ?? "", TEMP: folder }),
  };
}

/** Runs the work with a temporary folder and its environment, and removes the folder. */
export async function inSandbox(work: (folder: string, env: Record<string, string>) => Promise<void>): Promise<void> {
  await downloadModel();
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "tenax-sandbox-")));
  try {
    await work(folder, sandboxEnv(folder));
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
