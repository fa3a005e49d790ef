// Fetches what the end-to-end tests need, then runs them where nothing but loopback can be reached.
import { spawnSync } from "node:child_process";
import { join, resolve } from "node:path";
import { inSandbox, MODEL_DIR, ROOT } from "../scripts/sandbox.ts";
import { installClients } from "./support/install.ts";
import { inLoopbackNamespace } from "./support/network.ts";

const vitest = [join(ROOT, "node_modules", "vitest", "vitest.mjs"), "run", "--config", "e2e/vitest.config.ts"];
const [more, words] = [process.argv[2] === "--more", process.argv.slice(2)];
const [program, ...args] = inLoopbackNamespace([process.execPath, ...vitest, ...words.slice(Number(more))]);
if (more && process.versions.node.localeCompare("24.16", "en", { numeric: true }) < 0)
  throw new Error("These clients need Node 24.16 or later.");

const built = spawnSync(process.execPath, ["scripts/build.mjs", "--if-stale"], { cwd: ROOT, stdio: "inherit" });
if (built.status !== 0) throw new Error("The build failed.");

await inSandbox(async (folder, env) => {
  const clients = resolve(process.env.E2E_CLIENTS || join(folder, "clients"));
  installClients(clients, env, more);
  const { status } = spawnSync(program, args, {
    cwd: ROOT,
    stdio: "inherit",
    // Only the tests see this PATH. They give each client one of their own.
    env: {
      ...env,
      PATH: process.env.PATH,
      TENAX_MODEL_DIR: resolve(MODEL_DIR),
      E2E_CLIENTS: clients,
      E2E_HOSTS: more ? "more" : "",
    },
  });
  process.exitCode = status ?? 1;
});
