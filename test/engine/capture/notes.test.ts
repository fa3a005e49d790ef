import { mkdirSync, readdirSync, renameSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test, vi } from "vitest";
import { NoteLedger } from "../../../src/store/local/notes.ts";
import { contentsOf, everythingIn, FAKE_TOKEN, open, repository, temporaryFolder } from "../../support/helpers.ts";

const NOTHING = { added: 0, superseded: 0, archived: 0, restored: 0 };
const [TEA, BOAT, PIANO] = ["Anna drinks green tea", "The boat is moored in Kiel", "Piano lessons are on Fridays"];
const bullets = (...lines: string[]) => lines.map((line) => `- ${line}\n`).join("");

async function notes({ folder = join(temporaryFolder(), "notes"), home = temporaryFolder() } = {}) {
  mkdirSync(folder, { recursive: true });
  const tenax = await open({ home, cwd: folder });
  const write = (files: Record<string, string | Buffer | null>) => {
    for (const [name, text] of Object.entries(files)) {
      mkdirSync(dirname(join(folder, name)), { recursive: true });
      if (text === null) rmSync(join(folder, name));
      else writeFileSync(join(folder, name), text);
    }
  };
  const sync = (files = {}) => {
    write(files);
    return tenax.syncNotes({ path: folder });
  };
  const all = async (status = "all") => (await tenax.list({ status, limit: 1000, sort: "oldest" })).memories;
  const having = async (status = "active") => contentsOf(await all(status)).sort();
  const state = async () => [await all(), await tenax.listChanges({ limit: 1000 })];
  return { tenax, folder, home, write, sync, all, having, state };
}

test("an edit supersedes, a removal archives, and a line put back is restored", async () => {
  const { tenax, sync, all, having } = await notes();
  expect(await sync({ "a.md": bullets(TEA, BOAT, PIANO) })).toMatchObject({ files: 1, added: 3, namespace: "global" });
  const [tea, boat] = await all();
  await tenax.pin({ id: tea.id });
  const edited = `${TEA} after lunch`;
  expect(await sync({ "a.md": bullets(edited, "Invoices go to Omar", PIANO) })).toMatchObject({
    added: 2,
    superseded: 1,
    archived: 1,
  });
  expect((await tenax.history({ id: tea.id })).chain.at(-1)).toMatchObject({ content: edited, pinned: true });
  expect(await having("archived")).toEqual([BOAT]);
  expect(await sync({ "a.md": bullets(TEA, BOAT, PIANO) })).toMatchObject({ restored: 1, superseded: 1 });
  expect(await having()).toEqual([TEA, PIANO, BOAT]);
  expect((await all("active")).map(({ id }) => id)).toContain(boat.id);
});

test("a restart, a new order, a move, a rename and other line ends change nothing", async () => {
  const first = await notes();
  await first.sync({ "a.md": bullets(TEA, BOAT), "b.md": bullets(PIANO) });
  const before = await first.state();
  await first.tenax.close();
  const { sync, state } = await notes(first);
  await sync();
  await sync({ "a.md": `\ufeff* ${BOAT}\r\n* ${TEA}\r\n` });
  await sync({ "a.md": bullets(BOAT), "b.md": bullets(PIANO, TEA) });
  await sync({ "b.md": null, "deep/c.md": bullets(PIANO, TEA) });
  expect(await state()).toEqual(before);
});

test("a renamed heading supersedes its lines, and what the user forgot stays forgotten", async () => {
  const { tenax, sync, all, having } = await notes();
  await sync({ "a.md": `# Home\n${bullets(TEA, BOAT)}` });
  await tenax.forget({ id: (await all())[0].id });
  await sync({ "a.md": `# Home\n${bullets(BOAT)}` });
  expect(await sync({ "a.md": `# Home\n${bullets(BOAT, TEA)}` })).toMatchObject(NOTHING);
  expect(await sync({ "a.md": `# Family\n${bullets(BOAT, TEA)}` })).toMatchObject({ added: 1, superseded: 1 });
  expect(await having()).toEqual([`Family: ${BOAT}`]);
});

test("a memory stays while another file has its line, or someone saved it by hand", async () => {
  const { tenax, sync, having } = await notes();
  await tenax.save({ content: TEA });
  await sync({ "a.md": bullets(TEA, BOAT, PIANO), "b.md": bullets(BOAT) });
  await tenax.save({ content: PIANO });
  expect(await sync({ "a.md": "# Empty" })).toMatchObject(NOTHING);
  expect(await sync({ "b.md": null })).toMatchObject({ archived: 1 });
  expect(await having()).toEqual([TEA, PIANO]);
});

const [OLD, NEW] = ["The API port is 7001", "The API port is 7002"];

test("neighbouring lines both stay, though one reads as a correction", async () => {
  const { tenax, sync, having } = await notes();
  expect(await sync({ "a.md": bullets(OLD, NEW) })).toMatchObject({ added: 2, superseded: 0 });
  expect(await having()).toEqual([OLD, NEW]);
  expect((await tenax.listConflicts()).conflicts).toHaveLength(1);
});

test("a daily file dates its notes, and a later day corrects an earlier one while its line is there", async () => {
  const { sync, all, having } = await notes();
  await sync({ "2024-03-02.md": bullets(NEW), "2024-03-01.md": `# 2024-03-01\n${bullets(OLD)}` });
  expect((await all()).map(({ content, at, status }) => [content, at.slice(0, 10), status])).toEqual([
    [OLD, "2024-03-01", "superseded"],
    [NEW, "2024-03-02", "active"],
  ]);
  await sync({ "2024-03-03.md": bullets(OLD) });
  expect(await having()).toEqual([OLD]);
  await sync({ "2024-03-03.md": "\n" });
  expect(await having()).toEqual([NEW]);
});

test("a save in two steps archives nothing", async () => {
  const { tenax, folder, write, sync, state } = await notes();
  await sync({ "a.md": bullets(TEA, BOAT), "b.md": bullets(PIANO) });
  const before = await state();
  write({ "a.md": "", "b.md": null });
  // The editor finishes once the sync has seen the files half saved.
  const lines = NoteLedger.prototype.lines;
  vi.spyOn(NoteLedger.prototype, "lines").mockImplementation(function (like) {
    if (like.file?.endsWith("b.md")) {
      vi.restoreAllMocks();
      write({ "a.md": bullets(TEA, BOAT), "b.md": bullets(PIANO) });
    }
    return lines.call(this, like);
  });
  await tenax.syncNotes({ path: folder });
  expect(await state()).toEqual(before);
});

test("a folder that vanishes, or leaves an empty one in its place, archives nothing", async () => {
  const { folder, sync, having } = await notes();
  await sync({ "a.md": bullets(TEA) });
  renameSync(folder, `${folder}-away`);
  expect(await sync()).toMatchObject({ state: "missing" });
  mkdirSync(folder);
  expect(await sync()).toMatchObject({ state: "missing" });
  expect(await having()).toEqual([TEA]);
  expect(await sync({ "a.md": bullets(TEA) })).toMatchObject({ state: "synced", ...NOTHING });
});

test("a file that cannot be read is named and keeps its memories, and the rest goes on", async () => {
  const { folder, sync, having } = await notes();
  await sync({ "latin.md": bullets(TEA) });
  symlinkSync(folder, join(folder, "loop"), "junction");
  const { problems } = await sync({
    "latin.md": Buffer.from("- café", "latin1"),
    "huge.md": "x".repeat(1024 * 1024 + 1),
    "wide.md": Buffer.from("- tea", "utf16le"),
    "ok.md": bullets(BOAT),
    ...Object.fromEntries([".git/a.md", "node_modules/x/a.md", "a.txt"].map((name) => [name, PIANO])),
  });
  expect(problems.join("\n")).toMatch(/huge\.md is past the limit of 1 MB.*\n.*latin\.md is not UTF-8.*\n.*wide\.md/);
  expect(await having()).toEqual([`latin: ${TEA}`, `ok: ${BOAT}`]);
});

test("secrets and private spans reach no file, and the local state has no text", async () => {
  const { home, sync, having, tenax } = await notes();
  const text = `- Token ${FAKE_TOKEN}\n- **password:** hunter2swordfish\n\n<private>\n\n# Zanzibar\n- Quokka\n\n</private>\n\n${TEA}`;
  await sync({ "a.md": text });
  expect(await having()).toEqual([TEA, "Token [REDACTED]", "password: [REDACTED]"]);
  await tenax.close();
  expect(everythingIn(home)).not.toMatch(new RegExp(`${FAKE_TOKEN}|hunter2|Zanzibar|Quokka`, "i"));
  rmSync(join(home, "tenax.db"));
  expect(everythingIn(home)).not.toContain("green tea");
});

test("two syncs at once do the work once", async () => {
  const one = await notes();
  const other = await notes(one);
  one.write({ "a.md": bullets(TEA, BOAT) });
  const results = await Promise.all([one.sync(), other.sync()]);
  expect(results.map(({ added }) => added).sort()).toEqual([0, 2]);
  expect((await one.all()).map(({ useCount }) => useCount)).toEqual([0, 0]);
});

test("a sync that dies before the local state is written repeats nothing, and leaves nothing behind", async () => {
  const { sync, state, having } = await notes();
  await sync({ "a.md": bullets(TEA, BOAT) });
  const die = () => vi.spyOn(NoteLedger.prototype, "putFiles").mockRejectedValueOnce(new Error("killed"));
  die();
  await expect(sync({ "a.md": bullets(`${TEA} daily`, OLD, NEW) })).rejects.toThrow("killed");
  const before = await state();
  await sync();
  expect(await state()).toEqual(before);
  die();
  await expect(sync({ "b.md": bullets(PIANO) })).rejects.toThrow("killed");
  await sync({ "b.md": bullets(BOAT) });
  expect(await having()).toEqual([`${TEA} daily`, OLD, NEW, BOAT]);
});

test("lost local state is rebuilt from the store", async () => {
  const first = await notes();
  await first.sync({ "a.md": bullets(TEA, BOAT, PIANO, OLD) });
  await first.tenax.forget({ id: (await first.all())[0].id });
  await first.tenax.close();
  for (const name of readdirSync(first.home)) if (name.startsWith("journal")) rmSync(join(first.home, name));
  const { sync, all } = await notes(first);
  expect(await sync({ "a.md": bullets(TEA, BOAT, NEW) })).toMatchObject({ added: 1, superseded: 1, archived: 1 });
  expect((await all("active")).map(({ content, useCount }) => [content, useCount])).toEqual([
    [BOAT, 0],
    [NEW, 0],
  ]);
});

test("nothing is synced during a pause, and all of it afterwards", async () => {
  const { tenax, sync, having } = await notes();
  await tenax.pause();
  expect(await sync({ "a.md": bullets(TEA) })).toMatchObject({ state: "paused" });
  expect(await having()).toEqual([]);
  await tenax.unpause();
  expect(await sync()).toMatchObject({ added: 1 });
});

test("notes go to the folder's project, within the rules", async () => {
  const [top, home] = [temporaryFolder(), temporaryFolder()];
  const [shop, vault, dark] = ["shop", "vault", "dark"].map((name) => repository(join(top, name)));
  const rules = [
    { path: vault, mode: "sealed" },
    { path: dark, mode: "off" },
  ];
  writeFileSync(join(home, "config.jsonc"), JSON.stringify({ rules }));
  const { tenax, sync, having } = await notes({ folder: top, home });
  const { problems } = await sync({ "shop/a.md": TEA, "vault/a.md": BOAT, "dark/a.md": PIANO });
  expect(problems.join("\n")).toMatch(/off in .*dark.*\n.*vault is sealed/);
  expect(await having()).toEqual([TEA]);
  await expect(tenax.syncNotes({ path: dark })).rejects.toMatchObject({ code: "forbidden" });
  expect(await tenax.syncNotes({ path: join(vault, "a.md") })).toMatchObject({ namespace: "vault", added: 1 });
  for (const namespace of ["global", "shop"])
    await expect(tenax.syncNotes({ path: vault, namespace })).rejects.toThrow(/sealed/);
  expect(await tenax.syncNotes({ path: shop })).toMatchObject({ namespace: "shop" });
  expect(await tenax.syncNotes({ path: shop, namespace: "other" })).toMatchObject({ namespace: "other", added: 1 });
});

test("a watched file is read as an import reads it, and only what holds now is kept", async () => {
  const { sync, having } = await notes();
  const record = (status: string) => `# Queue\n## Status\n${status}\n## Decision\nUse a broker.\n`;
  const { problems } = await sync({
    "Ada.md": "**Dislikes**\n- early meetings",
    "Tom.md": "**Dislikes**\n- early meetings",
    "rules/api.mdc": "## Lint\n```\ngo vet\n```",
    "0001-queue.md": record("Pending"),
    "old.md": "---\narchived: true\n---\n- The fax is upstairs",
    "trip.md": "---\nvalid_until: 2020-01-01\n---\n- Away in Rome",
    "chat.md": "# aider chat started at 2025-06-01 09:00:00\n\n#### hello  \n",
  });
  expect(problems).toEqual([expect.stringContaining("is a chat history")]);
  const rest = ["Ada > Dislikes: early meetings", "Tom > Dislikes: early meetings", "api > Lint: go vet"];
  expect(await having()).toEqual([...rest, "Status: Pending. Queue: Use a broker."].sort());
  await sync({ "0001-queue.md": record("Declined") });
  expect(await having()).toEqual(rest);
});
