// Packs Tenax, installs it for Windows, and runs scenes.ts on it with a Windows build of Node under Wine.
// Usage: npm run check:windows -- PATH/node.exe
// It needs Linux, `wine`, and PowerShell (`pwsh`) on the PATH.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { closeSync, mkdirSync, openSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { buildSync } from "esbuild";
import { inLoopbackNamespace } from "../../e2e/support/network.ts";
import { inSandbox, MODEL_DIR, ROOT } from "../sandbox.ts";
import type { ShellLine } from "./scenes.ts";

const [node] = process.argv.slice(2);
assert(node, "Give the path of node.exe.");

/** Wine shows the whole file system as the drive Z. */
const onWindows = (path: string): string => `Z:${resolve(path).replaceAll("/", "\\")}`;

function npm(args: string[], cwd: string): string {
  const flags = ["--loglevel=error", "--ignore-scripts", "--prefer-offline", "--no-audit", "--no-fund"];
  const env = { ...process.env, ONNXRUNTIME_NODE_INSTALL: "skip" };
  return execFileSync("npm", [...args, ...flags], { cwd, env, encoding: "utf8" }).trim();
}

/** Wine has no PowerShell, so the scenes split its lines themselves. This asks the real parser whether they did right. */
function checkWithPowerShell(lines: ShellLine[], env: Record<string, string | undefined>): void {
  const lastHookCommand = `
    ConvertTo-Json -Depth 3 @(foreach ($line in ConvertFrom-Json $env:LINES) {
      $errors = $null
      $tree = [Management.Automation.Language.Parser]::ParseInput($line, [ref]$null, [ref]$errors)
      if ($errors) { throw $errors[0] }
      $runs = $tree.FindAll({ $args[0].CommandElements.Value -contains "hook" }, $true)
      , @($runs.CommandElements.Value)
    })`;
  const LINES = JSON.stringify(lines.map(({ line }) => line));
  const [program, ...args] = inLoopbackNamespace(["pwsh", "-NoProfile", "-Command", lastHookCommand]);
  const parsed = execFileSync(program, args, { env: { ...env, LINES }, encoding: "utf8" });
  assert.deepEqual(
    JSON.parse(parsed),
    lines.map(({ words }) => words),
  );
  console.log(`ok  PowerShell reads the ${lines.length} lines as they were run`);
}

execFileSync(process.execPath, ["scripts/build.mjs", "--if-stale"], { cwd: ROOT, stdio: "inherit" });

await inSandbox(async (folder, sandbox) => {
  const [installed, scenes, log] = ["Program Files", "scenes.cjs", "log"].map((name) => join(folder, name)) as [
    string,
    string,
    string,
  ];
  const tarball = npm(["pack", "--pack-destination", folder], ROOT).split("\n").at(-1) as string;
  mkdirSync(installed);
  writeFileSync(join(installed, "package.json"), "{}");
  npm(["install", "--os=win32", "--cpu=x64", join(folder, tarball)], installed);
  execFileSync("git", ["init", "--quiet", join(folder, "shop")], { env: sandbox });
  const entryPoints = [join(import.meta.dirname, "scenes.ts")];
  buildSync({
    entryPoints,
    outfile: scenes,
    bundle: true,
    platform: "node",
    define: { "import.meta.dirname": "__dirname" },
  });

  const env = {
    HOME: folder,
    PATH: process.env.PATH,
    LANG: "C.UTF-8",
    WINEPREFIX: join(folder, "wine"),
    WINEDEBUG: "-all",
  };
  // In one namespace, since Wine's server outlives each command. It is ended with whatever a failed scene has left.
  const session = 'wine winecfg -v win10 >/dev/null 2>&1; wine "$@"; code=$?; wineserver -k; wineserver -w; exit $code';
  const words = [node, onWindows(scenes), onWindows(folder), onWindows(MODEL_DIR)];
  const [program, ...args] = inLoopbackNamespace(["sh", "-c", session, "sh", ...words]);
  // Node for Windows cannot write to a pipe or a terminal that it inherits from Linux.
  const output = openSync(log, "w");
  const { status } = spawnSync(program, args, { env, stdio: ["ignore", output, output] });
  closeSync(output);
  console.log(readFileSync(log, "utf8").trimEnd());
  checkWithPowerShell(JSON.parse(readFileSync(join(folder, "lines.json"), "utf8")), env);
  process.exitCode = status ?? 1;
});
