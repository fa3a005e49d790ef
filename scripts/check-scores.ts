// Holds the built library to its bounds on the development sets.
// Usage: npm run check:scores -- [--sessions] [path of score.mjs]
import { execFileSync, spawnSync } from "node:child_process";
import { dirname, join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { BIN, inSandbox, ROOT } from "./sandbox.ts";

const RUNS = [
  "locomo --keyword --min recall@10=0.79",
  "locomo-recall --min recall@10=0.855 --min recalled=0.75",
  "coding --min recall@5=0.85 --min injected=0.82 --min silent=0.90 --max injected-count=3.5 --max wrongly-retired=0",
  "all-pairs --max true-fact-lost=0 --max correction-lost=0 --min stale-retired=0.55 --min stale-caught=0.90 --max false-alarm=0.15 --min same-folded=0.92",
  "updates --min new-first=0.90 --max old-alone=0 --max true-fact-lost=0",
  "facts --min current@1=0.95",
  "secrets --keyword --max leaked=0.06 --max damaged=0.10",
  "capture --min kept=0.85 --max junk=0.05 --max copied=0.70",
];
/** Run by itself, since a hook that misses its deadline on a busy machine gives nothing. */
const SESSIONS =
  "sessions --min answered=0.70 --min silent=0.85 --max outdated=0.16 --max given-bytes=7000 --max prompt-bytes=4000 --max capture-failed=0";

const { values, positionals } = parseArgs({ options: { sessions: { type: "boolean" } }, allowPositionals: true });
const scorer = resolve(positionals[0] ?? "../shared/eval/score.mjs");

/** `tenax bench` must give each of the scorer's figures, over as many questions. */
function benchAgrees(env: Record<string, string>): boolean {
  const linesOf = (...args: string[]): string[] =>
    execFileSync(process.execPath, [...args, "--keyword", "--limit", "1"], { cwd: ROOT, env, encoding: "utf8" })
      .split("\n")
      .map((line) => line.replace(/\tn=|=| +/g, " "));
  const theirs = linesOf(scorer, "locomo").filter((line) => /^\S+ [\d.]+ \d+$/.test(line));
  const ours = linesOf(BIN, "bench", "locomo", join(dirname(scorer), "data", "locomo.json"));
  const lacking = theirs.filter((line) => !ours.includes(line));
  console.log(`\ntenax bench gives ${theirs.length - lacking.length} of the scorer's ${theirs.length} figures`);
  for (const line of lacking) console.log(`only the scorer: ${line}`);
  return theirs.length > 0 && lacking.length === 0;
}

await inSandbox(async (_, env) => {
  for (const run of values.sessions ? [SESSIONS] : RUNS) {
    console.log(`\nscore.mjs ${run}`);
    const { status } = spawnSync(process.execPath, [scorer, ...run.split(" ")], { cwd: ROOT, env, stdio: "inherit" });
    if (status !== 0) process.exitCode = 1;
  }
  if (!values.sessions && !benchAgrees(env)) process.exitCode = 1;
});
