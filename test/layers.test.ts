import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, it } from "vitest";
import { ROOT } from "../scripts/sandbox.ts";
import { run, temporaryFolder } from "./support/helpers.ts";

function check(files: Record<string, string>): ReturnType<typeof run> {
  const root = temporaryFolder();
  for (const [file, source] of Object.entries(files)) {
    mkdirSync(dirname(join(root, file)), { recursive: true });
    writeFileSync(join(root, file), source);
  }
  return run(process.execPath, [join(ROOT, "scripts", "check-layers.mjs"), root], {});
}

it("the layer check accepts imports that point down", async () => {
  const { code } = await check({
    "engine/write/a.ts": 'import { b } from "../search/b.ts"; import { c } from "../../store/store.ts";',
    "interfaces/cli/program.ts": 'import { a } from "./commands/a.ts";',
    "interfaces/cli/commands/a.ts": 'import { print } from "../terminal.ts";',
  });
  expect(code).toBe(0);
});

it.each([
  ["store/a.ts", 'import type { B } from "../engine/core/b.ts";', "may not import engine/core/b.ts"],
  ["text/a.ts", 'await import("../providers/b.ts");', "may not import providers/b.ts"],
  ["engine/search/a.ts", 'import type { B } from "../write/b.ts";', "may not import engine/write/b.ts"],
  ["store/sql/a.ts", 'export { b } from "../sqlite/b.ts";', "may not import store/sqlite/b.ts"],
  ["engine/core/a.ts", 'import { sql } from "kysely";', "may not import kysely"],
  ["extras/compat/a.ts", 'import { b } from "../../engine/write/b.ts";', "may not import engine/write/b.ts"],
  ["importers/a.ts", 'import { b } from "../store/b.ts";', "may not import store/b.ts"],
  ["engine/extras/a.ts", 'import { b } from "../write/b.ts";', "may not import engine/write/b.ts"],
  ["other/a.ts", "", "is in no layer"],
  ["engine/other/a.ts", "", "is in no layer"],
])("the layer check refuses %s with %s", async (file, source, fault) => {
  expect(await check({ [file]: source })).toMatchObject({ code: 1, stdout: `${file} ${fault}\n` });
});

it.each([
  ["a static import", "interfaces", 'import { d } from "../a/d.ts";'],
  ["a type-only import", "engine/admin", 'import type { D } from "../a/d.ts";'],
  ["a dynamic import", "engine/admin/deep/deeper", 'await import(\n"../a/d.ts"\n);'],
  ["a call of require", "interfaces", 'require("../a/d.ts");'],
])("the layer check refuses a cycle that %s closes in %s", async (_, parent, closing) => {
  const { code, stdout } = await check({
    [`${parent}/a/one.ts`]: 'import { b } from "../b/inner/two.ts";',
    [`${parent}/b/three.ts`]: 'import { c } from "../c/four.ts";',
    [`${parent}/c/five.ts`]: closing,
  });
  expect(code).toBe(1);
  expect(stdout).toContain(`${parent}/a/ is in a cycle`);
  expect(stdout).toContain(`${parent}/c/five.ts imports ${parent}/a/d.ts`);
});

it("the layer check refuses a cycle between a folder and a file beside it", async () => {
  const { code, stdout } = await check({
    "hosts/all.ts": 'import { a } from "./codex/a.ts";',
    "hosts/codex/b.ts": 'import { all } from "../all.ts";',
  });
  expect(code).toBe(1);
  expect(stdout).toContain("hosts/codex/ is in a cycle");
});
