// Installs the development dependencies when they are missing or out of date, so that a fresh clone needs only Node.
import { spawnSync } from "node:child_process";
import { existsSync, statSync } from "node:fs";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("..", import.meta.url));
const modified = (file) => statSync(new URL(`../${file}`, import.meta.url), { throwIfNoEntry: false })?.mtimeMs ?? 0;

const hasTools = existsSync(new URL("../node_modules/esbuild", import.meta.url));
if (!hasTools || modified("node_modules/.package-lock.json") < modified("package-lock.json")) {
  // The flags undo what an outer `npm install --global` or `--omit` passes down. No dependency needs its script.
  const flags = [
    "--global=false",
    "--prefix",
    root,
    "--include=dev",
    "--ignore-scripts",
    "--no-audit",
    "--no-fund",
    "--dry-run=false",
  ];
  const { status } = spawnSync(process.execPath, [process.env.npm_execpath, "ci", ...flags], {
    cwd: root,
    stdio: ["ignore", 2, 2],
  });
  process.exitCode = status ?? 1;
}
