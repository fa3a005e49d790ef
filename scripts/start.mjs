// `npm start [-- ARGS]`: installs and builds as needed, then runs the CLI in the caller's folder.
import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";

const args = process.argv.slice(2);

function run(script, scriptArgs = [], cwd = undefined) {
  const path = fileURLToPath(new URL(script, import.meta.url));
  const { status } = spawnSync(process.execPath, [path, ...scriptArgs], { cwd, stdio: "inherit" });
  if (status !== 0) process.exit(status ?? 1);
}

run("ensure-installed.mjs");
run("build.mjs", ["--if-stale"]);
run("../dist/tenax.cjs", args.length > 0 ? args : ["demo"], process.env.INIT_CWD);
