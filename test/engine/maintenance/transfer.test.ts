import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { RECORD_KINDS } from "../../../src/model/records.ts";
import {
  contentsOf,
  everythingIn,
  FAKE_TOKEN,
  hashingEmbedder,
  open,
  sandbox,
  temporaryFolder,
} from "../../support/helpers.ts";
import { exported, live, lives } from "../../support/lives.ts";

const KEY = "0123456789abcdef";

function fileOf(text: string, name = "list.jsonl") {
  const path = join(temporaryFolder(), name);
  writeFileSync(path, text);
  return path;
}
const listOf = (...records: object[]) => fileOf(records.map((record) => JSON.stringify(record)).join("\n"));
const totalOf = ({ counts }, outcome: string) => Object.values(counts).reduce((sum, each) => sum + each[outcome], 0);
const allIn = async (tenax, namespace = "global") =>
  contentsOf((await tenax.list({ namespace, status: "all", includeGlobal: false })).memories).sort();

describe("an export", () => {
  it("comes back identical, and a second import adds nothing", async () => {
    const kinds = new Set();
    await fc.assert(
      fc.asyncProperty(lives, async (history) => {
        // A clock that stands still makes changes that differ in nothing but their number.
        const [first, second] = [await open({ clock: () => new Date("2026-03-01") }), await open()];
        await live(first, history);
        const { path, text, counts } = await exported(first);
        for (const kind of Object.keys(counts)) kinds.add(kind);
        const planned = await second.import({ path, dryRun: true });
        expect(await second.import({ path })).toEqual({ ...planned, dryRun: false });
        const again = await second.import({ path });
        expect(["added", "updated", "skipped"].map((outcome) => totalOf(again, outcome))).toEqual([0, 0, 0]);
        expect((await exported(second)).text).toBe(text);
        expect((await second.doctor()).checks.filter(({ status }) => status === "error")).toEqual([]);
      }),
      { seed: 6, numRuns: 8 },
    );
    expect([...kinds]).toEqual(expect.arrayContaining([...RECORD_KINDS]));
  });

  it("of a restored store comes back identical too", async () => {
    const [first, second] = [await open(), await open()];
    await first.save({ content: "Before the backup" });
    const backup = await first.backup();
    await first.save({ content: "After the backup" });
    await first.restoreBackup({ path: backup.path });
    const { path, text } = await exported(first);
    await second.import({ path });
    expect((await exported(second)).text).toBe(text);
    expect((await second.doctor()).checks.find(({ name }) => name === "records").status).toBe("ok");
  });

  it("joins a project of the same name, with a history that can still be undone", async () => {
    const [laptop, desktop] = [await open({ namespace: "shop" }), await open({ namespace: "shop" })];
    const { id } = await laptop.save({ content: "Deploys go out on Monday" });
    await laptop.grant({ namespace: "shop", principal: "reader" });
    await laptop.update({ id, content: "Deploys go out on Tuesday" });
    await laptop.addProject({ name: "shop", sealed: true });
    const mine = await desktop.save({ content: "Deploys go out on Monday" });
    const report = await desktop.import(await exported(laptop).then(({ path }) => ({ path })));
    expect(report.skipped).toMatchObject([{ kind: "grant" }]);
    expect((await desktop.showProject()).sealed).toBe(true);
    expect((await desktop.get({ id })).uri).not.toBe(mine.uri);
    expect(contentsOf((await desktop.history({ id })).changes)).toEqual([
      "Deploys go out on Monday",
      "Deploys go out on Tuesday",
    ]);
    await desktop.forget({ id: mine.id });
    await desktop.undo({ id });
    expect((await desktop.get({ id })).content).toBe("Deploys go out on Monday");
  });

  it("that is later brings its corrections, and one that is earlier takes none back", async () => {
    let day = 1;
    const clock = () => new Date(Date.UTC(2026, 0, day++));
    const [laptop, desktop] = [await open({ clock }), await open({ clock: () => new Date(Date.UTC(2026, 0, day)) })];
    await laptop.save({ content: "The request timeout is 10 seconds" });
    const { path } = await exported(laptop);
    await desktop.import({ path });
    await laptop.save({ content: "The request timeout is now 45 seconds" });
    expect((await desktop.import({ path: (await exported(laptop)).path })).counts.memory).toMatchObject({
      added: 1,
      updated: 1,
    });
    await desktop.import({ path });
    expect(contentsOf((await desktop.search({ query: "timeout" })).hits)).toEqual([
      "The request timeout is now 45 seconds",
    ]);
  });

  it("is of one moment, though another process writes meanwhile", async () => {
    const { tenax, json, home } = sandbox();
    const lines = Array.from({ length: 1200 }, (_, index) => ({ content: `Fact number ${index}` }));
    await json(["import", listOf(...lines)]);
    const writer = await open({ home });
    let isDone = false;
    const exporting = tenax(["export"]).finally(() => (isDone = true));
    for (let index = 0; !isDone; index++)
      await new Promise(setImmediate).then(() => writer.save({ content: `Meanwhile x${index}` }));
    const records = (await exporting).stdout
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
    const added = records.filter(({ change }) => change?.recordType === "memory" && change.action === "added");
    expect(added.length).toBeGreaterThan(1200);
    expect(records.filter(({ memory }) => memory)).toHaveLength(added.length);
  });

  it("is private, replaces no file unasked, and is not for a sub-agent", async () => {
    const tenax = await open();
    const path = fileOf("mine");
    await expect(tenax.export({ path })).rejects.toThrow(/is there already/);
    await expect(tenax.export({ path: join(tenax.home, "tenax.db"), force: true })).rejects.toThrow(/own files/);
    await expect(tenax.export({ path: join(path, "x") })).rejects.toThrow(/Cannot write/);
    await expect(tenax.as({ agent: "part" }).export({ path, force: true })).rejects.toMatchObject({
      code: "forbidden",
    });
    expect(readFileSync(path, "utf8")).toBe("mine");
    await tenax.export({ path, force: true });
    expect([statSync(path).mode & 0o077, readdirSync(join(path, ".."))]).toEqual([0, ["list.jsonl"]]);
  });

  it.each([
    ["without its last line", (text) => text.replace(/\{"end".*\n/, ""), /cut short/],
    ["cut inside a line", (text) => text.slice(0, -40), /cut short/],
    ["without one line", (text) => text.replace(/\{"change".*\n/, ""), /last line says otherwise/],
    ["joined to another", (text) => text + text, /goes on after its end/],
    ["of a newer version", (text) => text.replace('"version":2', '"version":3'), /Upgrade Tenax/],
  ])("%s is refused, and nothing is imported", async (_, damage, message) => {
    const [first, second] = [await open(), await open()];
    await first.save({ content: "Kept safe" });
    await expect(second.import({ path: fileOf(damage((await exported(first)).text)) })).rejects.toThrow(message);
    expect((await second.listNamespaces()).namespaces).toEqual([]);
  });

  it("that an editor saved is the same, and a record at fault costs only itself", async () => {
    const [first, second] = [await open(), await open()];
    await first.saveMany({ memories: [{ content: "Kept safe" }, { content: "Edited badly", importance: 0.25 }] });
    const text = (await exported(first)).text.replace('"importance":0.25', '"importance":7');
    const { skipped } = await second.import({ path: fileOf(`\ufeff${text.replaceAll("\n", "\r\n\r\n")}`) });
    expect(skipped).toEqual([
      { position: "line 7", kind: "memory", reason: "importance must be a number from 0 to 1." },
      expect.objectContaining({ kind: "change" }),
    ]);
    expect(await allIn(second)).toEqual(["Kept safe"]);
  });
});

describe("another tool's records", () => {
  it("keep their dates and ids, are not reconciled, and are found by meaning at once", async () => {
    const tenax = await open({ embedder: hashingEmbedder("m", 64) });
    const path = listOf(
      { id: KEY, content: "The request timeout is 10 seconds", date: "2021-03-04" },
      { id: `${KEY}2`, content: "The request timeout is now 45 seconds", date: "2022-03-04", project: "shop" },
    );
    await tenax.import({ path, namespace: "shop" });
    expect(await tenax.get({ id: KEY })).toMatchObject({
      namespace: "shop",
      status: "active",
      at: "2021-03-04T00:00:00.000Z",
      origin: "imported",
      importedId: KEY,
    });
    expect(await tenax.status()).toMatchObject({ memories: 2, pendingVectors: 0, openConflicts: 0 });
  });

  it("are found by a short id too, while only one has it", async () => {
    const tenax = await open();
    await tenax.import({ path: listOf({ id: 7, content: "First" }) });
    expect((await tenax.get({ id: "7" })).content).toBe("First");
    await tenax.import({ path: listOf({ id: 7, content: "Second" }) });
    expect(await allIn(tenax)).toEqual(["First", "Second"]);
  });

  it.each(["md", "csv"])("in a %s export add nothing to the store that it came from", async (format) => {
    const tenax = await open();
    await tenax.save({ namespace: "shop", content: "Kept once" });
    const { path } = await tenax.export({ path: join(temporaryFolder(), `all.${format}`), format });
    expect((await tenax.import({ path })).counts.memory).toMatchObject({ added: 0, existing: 1 });
  });

  it("are all kept when two files, or two rows, share an id", async () => {
    const tenax = await open();
    const paths = [
      listOf({ id: KEY, content: "First" }, { id: KEY, content: "Second" }),
      listOf({ id: KEY, content: "Third" }),
    ];
    for (const path of [...paths, ...paths]) await tenax.import({ path });
    expect(await allIn(tenax)).toEqual(["First", "Second", "Third"]);
    await expect(tenax.get({ id: KEY })).rejects.toThrow(/More than one imported memory/);
  });

  it("do not come back after an edit or a forget, nor repeat what was saved", async () => {
    const tenax = await open();
    await tenax.save({ content: "Saved by hand" });
    const path = listOf(
      { content: "Edited" },
      { content: "Forgotten" },
      { content: "Saved by hand" },
      { id: KEY, content: "Keyed" },
    );
    await tenax.import({ path });
    const idOf = async (query: string) => (await tenax.search({ query })).hits[0].id;
    await tenax.update({ id: await idOf("Edited"), content: "Reworded" });
    await tenax.update({ id: KEY, content: "Rekeyed" });
    await tenax.forget({ id: await idOf("Forgotten") });
    expect((await tenax.import({ path })).counts.memory).toEqual({ added: 0, updated: 0, existing: 4, skipped: 0 });
    expect(contentsOf((await tenax.list()).memories).sort()).toEqual(["Rekeyed", "Reworded", "Saved by hand"]);
  });

  it("are skipped one by one, with the reason and the position", async () => {
    const tenax = await open();
    const path = listOf({ content: "Fine" }, { content: "x ".repeat(40_000) }, { content: "<private>all</private>" });
    const { skipped } = await tenax.import({ path });
    expect(skipped).toMatchObject([
      { position: "line 2", reason: expect.stringContaining("64 KB") },
      { position: "line 3", reason: expect.stringContaining("all private") },
    ]);
    expect(await allIn(tenax)).toEqual(["Fine"]);
  });
});

describe("a later import", () => {
  const damage = async (tenax) => (await tenax.doctor()).checks.filter(({ status }) => status === "error");

  it("follows each of the source's edits", async () => {
    const tenax = await open();
    for (const month of [1, 2, 3]) {
      const dates = { created_at: "2020-01-01", updated_at: `2020-0${month}-01` };
      await tenax.import({ path: listOf({ id: KEY, content: `The cache lasts ${month} minutes`, ...dates }) });
    }
    expect(await allIn(tenax)).toEqual(["The cache lasts 3 minutes"]);
  });

  it("adds nothing when the project is named by a flag, or was renamed", async () => {
    const tenax = await open();
    const path = listOf({ id: KEY, content: "Deploys are on Tuesdays", project: "shop" });
    await tenax.import({ path });
    await tenax.import({ path, namespace: "shop" });
    await tenax.renameProject({ namespace: "shop", name: "store" });
    await tenax.import({ path });
    expect(await tenax.status()).toMatchObject({ memories: 1, projects: 1 });
  });

  it("leaves out the changes that lost to one made here, and a project that is here under another name", async () => {
    let day = 1;
    const clock = () => new Date(Date.UTC(2026, 0, day++));
    const [laptop, desktop] = [await open({ clock }), await open({ clock })];
    const { id } = await laptop.save({ content: "The cache lasts 5 minutes" });
    await desktop.import({ path: (await exported(laptop)).path });
    await laptop.update({ id, content: "The cache lasts 10 minutes" });
    await desktop.pin({ id });
    const { path } = await exported(laptop);
    expect((await desktop.import({ path })).skipped).toMatchObject([{ kind: "change" }]);
    expect((await desktop.undo({ id })).undone).toMatchObject([{ action: "pinned" }]);
    expect((await laptop.import({ path, namespace: "copy" })).skipped[0].reason).toContain("in this store already");
    expect((await laptop.status()).projects).toBe(0);
  });

  it("joins a memory to a successor that comes in a later batch, and names none that never comes", async () => {
    const tenax = await open();
    const filler = Array.from({ length: 2000 }, (_, index) => ({ content: `Filler ${index}` }));
    const old = (id: string, by: string) => ({ id: KEY + id, content: `Old ${id}`, superseded_by: KEY + by });
    await tenax.import({ path: listOf(old("a", "c"), old("b", "d"), ...filler, { id: `${KEY}c`, content: "New" }) });
    expect(contentsOf((await tenax.history({ id: `${KEY}a` })).chain)).toEqual(["Old a", "New"]);
    expect(await tenax.get({ id: `${KEY}b` })).toMatchObject({ status: "superseded", supersededBy: null });
    expect(await damage(tenax)).toEqual([]);
  });

  it("reports a turn that another is in the way of, and keeps a current row beside its archived twin", async () => {
    const [first, second] = [await open(), await open()];
    for (const namespace of ["shop", "site"])
      await first.ingest({ namespace, session: "s", turns: [{ ref: 1, content: `Said in ${namespace}` }] });
    const { skipped } = await second.import({ path: (await exported(first)).path, namespace: "all" });
    expect(skipped).toMatchObject([{ kind: "turn" }]);
    await second.import({ path: listOf({ content: "Use tabs", status: "archived" }, { content: "Use tabs" }) });
    expect(contentsOf((await second.list()).memories)).toEqual(["Use tabs"]);
  });

  it("brings back no purged text: not quoted, nor under a heading, nor by a former name", async () => {
    const secret = "The vault hint is zebraquartz lantern";
    const [here, elsewhere] = [await open({ namespace: "shop" }), await open({ namespace: "shop" })];
    await here.save({ content: secret });
    const before = await exported(here);
    await here.renameProject({ namespace: "shop", name: "store" });
    await here.purge({ namespace: "store", everything: true });
    const { id } = await elsewhere.save({ content: secret });
    await elsewhere.update({ id, content: "The hint is gone", metadata: { was: secret } });
    await elsewhere.ingest({ session: "s", turns: [{ content: `Hello there. ${secret}. Thanks.` }] });
    for (const path of [before.path, (await exported(elsewhere)).path, fileOf(`## Vault\n\n- ${secret}\n`, "a.md")])
      await here.import({ path });
    expect(await allIn(here, "shop")).toEqual(["The hint is gone"]);
    expect(everythingIn(here.home)).not.toContain("zebraquartz");
    expect(await damage(here)).toEqual([]);
  });
});

it("no secret enters through an import", async () => {
  const [first, second] = [await open(), await open()];
  const { id } = await first.save({ content: "MARK opens it", tags: ["MARK"], metadata: { MARK: ["MARK"] } });
  await first.update({ id, content: "Now MARK closes it" });
  await first.ingest({ session: "s", turns: [{ content: "Use MARK" }] });
  await first.handoff({ agent: "a", summary: "Used MARK" });
  const text = (await exported(first)).text
    .replaceAll("MARK", FAKE_TOKEN)
    .replaceAll('"mark-', `"${FAKE_TOKEN.slice(4).toLowerCase()}-`);
  await second.import({ path: fileOf(text) });
  await second.import({
    path: listOf({ id: FAKE_TOKEN, content: `${FAKE_TOKEN} is it`, tags: [FAKE_TOKEN], other: FAKE_TOKEN }),
  });
  expect((await second.status()).memories).toBe(2);
  expect(everythingIn(second.home).toLowerCase()).not.toContain(FAKE_TOKEN.slice(4).toLowerCase());
});

it("the CLI exports to its output, and reports an import in words", async () => {
  const [first, second] = [sandbox(), sandbox()];
  await first.json(["save", "Kept safe", "--project", "shop"]);
  const path = fileOf((await first.tenax(["export", "--json"])).stdout, "anything");
  expect((await second.tenax(["import", path, "--dry-run"])).stdout).toMatch(
    /^Tenax export, into shop\n.*memory +1 to add\n.*Nothing was changed/s,
  );
  expect((await second.json(["status"])).projects).toBe(0);
  await second.json(["import", path]);
  await second.json(["export", "notes.md"]);
  expect(readFileSync(join(second.folder, "notes.md"), "utf8")).toMatch(/^# .*Kept safe/s);
  const remote = await second.tenax(["import", path], { env: { TENAX_URL: "http://127.0.0.1:9" } });
  expect([remote.code, remote.stderr]).toEqual([1, expect.stringContaining("on a team's server")]);
});
