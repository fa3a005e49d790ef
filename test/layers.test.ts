import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, it } from "vitest";
import { ROOT } from "../scripts/sandbox.ts";
import { run, temporaryFolder } from "./support/helpers.ts";

it.each([
  ["engine/a.ts", 'import { b } from "../store/store.ts";', 0],
  ["store/a.ts", 'import type { B } from "../engine/b.ts";', 1],
  ["text/a.ts", 'await import("../providers/b.ts");', 1],
  ["store/sql/a.ts", 'export { b } from "../sqlite/b.ts";', 1],
  ["engine/a.ts", 'import { sql } from "kysely";', 1],
])("the layer check judges %s with %s", async (file, source, code) => {
  const root = temporaryFolder();
  mkdirSync(dirname(join(root, file)), { recursive: true });
  writeFileSync(join(root, file), source);
  expect((await run(process.execPath, [join(ROOT, "scripts", "check-layers.mjs"), root], {})).code).toBe(code);
});
