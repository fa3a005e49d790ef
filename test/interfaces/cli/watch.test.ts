import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { BIN } from "../../../scripts/sandbox.ts";
import { contentsOf, open, sandbox } from "../../support/helpers.ts";

test("watch follows saves and a folder that comes back, and ends cleanly", async () => {
  const { folder, env, home } = sandbox();
  const notes = join(folder, "notes");
  mkdirSync(notes);
  writeFileSync(join(notes, "a.md"), "- The boat is in Kiel\n");
  const child = spawn(process.execPath, [BIN, "watch", "notes"], { cwd: folder, env });
  onTestFinished(() => void child.kill("SIGKILL"));
  let output = "";
  child.stdout.on("data", (text) => (output += text));
  const tenax = await open({ home });
  const current = () => expect.poll(async () => contentsOf((await tenax.list()).memories), { timeout: 20_000 });
  await current().toEqual(["The boat is in Kiel"]);

  writeFileSync(join(notes, ".a.tmp"), "- The boat is in Oslo\n");
  renameSync(join(notes, ".a.tmp"), join(notes, "a.md"));
  await current().toEqual(["The boat is in Oslo"]);

  renameSync(notes, `${notes}-away`);
  await expect.poll(() => output, { timeout: 20_000 }).toContain("gone or unmounted");
  await current().toEqual(["The boat is in Oslo"]);
  writeFileSync(join(`${notes}-away`, "a.md"), "- The boat is in Riga\n");
  renameSync(`${notes}-away`, notes);
  await current().toEqual(["The boat is in Riga"]);

  child.kill("SIGTERM");
  expect(await once(child, "exit")).toEqual(process.platform === "win32" ? [null, "SIGTERM"] : [0, null]);
}, 60_000);

test("watch --once reports what it did and what it could not do", async () => {
  const { folder, tenax, json } = sandbox();
  writeFileSync(join(folder, "MEMORY.md"), "# Memory\n- The boat is in Kiel\n");
  expect(await json(["watch", "MEMORY.md", "--once", "-p", "sea"])).toMatchObject({ namespace: "sea", added: 1 });
  writeFileSync(join(folder, "bad.md"), Buffer.from([0xff]));
  expect(await tenax(["watch", ".", "--once", "-p", "sea"])).toMatchObject({
    code: 1,
    stdout: "Synced 2 files into sea: no change.\n",
    stderr: expect.stringContaining("bad.md is not UTF-8"),
  });
  expect(await tenax(["watch", "nowhere"])).toMatchObject({ code: 1, stderr: expect.stringContaining("nowhere") });
});
