// Runs before each test file: a temporary home, an allow-listed environment and repeatable randomness.
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { afterAll } from "vitest";
import { sandboxEnv } from "../../scripts/sandbox.ts";

const home = realpathSync(mkdtempSync(join(tmpdir(), "tenax-test-")));
const env = { ...sandboxEnv(home), TMPDIR: home };
for (const name of Object.keys(process.env)) if (!name.startsWith("VITEST")) delete process.env[name];
Object.assign(process.env, env);

fc.configureGlobal({ seed: 20_261_225 });
afterAll(() => rmSync(home, { recursive: true, force: true }));
