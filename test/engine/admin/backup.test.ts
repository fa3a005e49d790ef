import {
  copyFileSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { writeFirstFormat } from "../../../scripts/first-format.ts";
import { BIN } from "../../../scripts/sandbox.ts";
import { MIGRATIONS } from "../../../src/store/sql/migrate.ts";
import { examine, withAttached } from "../../../src/store/sqlite/copies.ts";
import {
  contentsOf,
  everythingIn,
  hashingEmbedder,
  open,
  run,
  sandbox,
  temporaryFolder,
} from "../../support/helpers.ts";

const storeIn = (home: string) => join(home, "tenax.db");
const listed = async (tenax) => contentsOf((await tenax.list({ allProjects: true })).memories).sort();
const execute = (path: string, statements: string) =>
  withAttached({ store: path }, false, (connection) => connection.exec(statements));
const errorsOf = async (tenax) =>
  (await tenax.doctor()).checks.filter(
    ({ name, status }) => status === "error" || (name === "records" && status !== "ok"),
  );

async function backedUp(options = {}) {
  const tenax = await open(options);
  await tenax.save({ content: "Redis holds the cache" });
  const { path } = await tenax.backup({ path: join(temporaryFolder(), "it's monday.db") });
  await tenax.save({ content: "Kafka carries the events" });
  return Object.assign(tenax, { path });
}

const rootPageOfQueries = (path: string) =>
  withAttached(
    { store: path },
    true,
    (connection) =>
      connection.prepare("select rootpage from store.sqlite_schema where name = 'queries'").all()[0].rootpage,
  );
const spoilOnePage = (path: string) => {
  const start = (rootPageOfQueries(path) - 1) * 4096;
  writeFileSync(path, readFileSync(path).fill(7, start, start + 4096));
};

describe("backup", () => {
  it("is a private, plain file that holds what is still in the log, and is listed while it exists", async () => {
    const tenax = await backedUp();
    const own = await tenax.backup();
    expect([examine(tenax.path).memories, examine(own.path).memories]).toEqual([1, 2]);
    expect(readdirSync(join(tenax.path, ".."))).toEqual(["it's monday.db"]);
    if (process.platform !== "win32") expect(statSync(own.path).mode & 0o777).toBe(0o600);
    expect((await tenax.listBackups()).backups.map(({ path }) => path)).toEqual([tenax.path, own.path]);
    rmSync(tenax.path);
    expect((await tenax.listBackups()).backups).toEqual([own]);
  });

  it("replaces a file only when forced, and never the store", async () => {
    const { backup, path, home } = await backedUp();
    await expect(backup({ path })).rejects.toThrow("--force");
    expect(examine((await backup({ path, force: true })).path).memories).toBe(2);
    const link = join(temporaryFolder(), "link");
    symlinkSync(home, link, "junction");
    for (const name of ["tenax.db", "tenax.db-wal", "journal.db"])
      await expect(backup({ path: join(link, name), force: true })).rejects.toThrow("Tenax's own files");
    await expect(backup({ path: join(path, "below.db") })).rejects.toMatchObject({ code: "store_unavailable" });
    expect((await backup({ path: "new/" })).path).toMatch(/new.\d{8}T\d{9}Z-tenax\.db$/);
  });

  it("leaves nothing of one that was killed", async () => {
    const { home, backup, listBackups } = await backedUp();
    writeFileSync(join(home, "backups", ".tenax-2147483646-1.partial"), "half");
    await backup();
    expect((await listBackups()).backups).toHaveLength(2);
    expect(readdirSync(join(home, "backups")).filter((name) => name.includes("partial"))).toEqual([]);
  });
});

describe("restore", () => {
  it("is seen by a process that has the store open, with its caches warm, and can be taken back", async () => {
    const embedder = hashingEmbedder("small", 256);
    const server = await backedUp({ embedder });
    await server.save({ content: "Terraform builds the cluster", namespace: "later" });
    const everything = async () =>
      contentsOf((await server.search({ query: "Redis Kafka Terraform Nginx", allProjects: true })).hits).sort();
    const [before, head] = [await everything(), (await server.listChanges()).changes.at(-1).number];
    expect(await everything()).toHaveLength(3);

    const operator = await open({ home: server.home });
    const { kept, backup, replaced } = await operator.restoreBackup({ path: server.path });
    expect([backup.memories, replaced.memories]).toEqual([1, 3]);
    expect(await everything()).toEqual(["Redis holds the cache"]);
    expect((await server.listChanges({ after: head })).changes).toMatchObject([{ action: "restored" }]);
    await server.save({ content: "Nginx ends the TLS" });
    expect(await everything()).toEqual(["Nginx ends the TLS", "Redis holds the cache"]);

    await operator.restoreBackup({ path: kept });
    expect(await everything()).toEqual(before);
    const [{ explanation }] = (await server.search({ query: "Kafka carries the events", explain: true })).hits;
    expect(explanation.find(({ name }) => name === "meaning").value).toBeCloseTo(1, 1);
    expect([await errorsOf(server), (await server.status()).pendingVectors]).toEqual([[], 0]);
  });

  it("loses no write that is made meanwhile: each is in the store or in the copy that is kept", async () => {
    const tenax = await backedUp();
    let [isOver, saved] = [false, 0];
    const { json } = sandbox({ TENAX_HOME: tenax.home });
    const restoring = json(["restore", tenax.path, "--yes"]).finally(() => (isOver = true));
    for (; !isOver; await new Promise((resolve) => setTimeout(resolve, 10)))
      await tenax.save({ content: `Item-${saved++}` });
    expect(examine((await restoring).kept).memories - 2 + ((await tenax.list()).total - 1)).toBe(saved);
  });

  it("keeps revoked tokens and grants revoked, newer tokens valid, and a seal", async () => {
    const tenax = await open({ namespace: "shop" });
    await tenax.save({ content: "Kept" });
    const leaked = await tenax.createToken({ agent: "a" });
    await tenax.grant({ namespace: "shop", principal: "former" });
    const { path } = await tenax.backup();
    await tenax.revokeToken({ id: leaked.id });
    await tenax.revoke({ namespace: "shop", principal: "former" });
    await tenax.createToken({ agent: "b" });
    await tenax.addProject({ name: "shop", sealed: true });
    const access = async () => [await tenax.listTokens(), await tenax.showNamespace({ namespace: "shop" })];
    const [tokens, { grants }] = await access();
    await tenax.restoreBackup({ path });
    expect(await access()).toMatchObject([tokens, { grants }]);
    expect((await tenax.showProject({ namespace: "shop" })).sealed).toBe(true);
  });

  it.each(["sound", "damaged"])("leaves out what a %s store has purged since", async (state) => {
    const { home, json } = sandbox();
    const tenax = await open({ namespace: "shop" });
    const secret = "The quokka vault opens with the zanzibar phrase";
    const { id } = await tenax.save({ content: secret });
    const habit = await tenax.save({ content: "I always wear the marmalade hat", namespace: "global" });
    const kept = await tenax.save({ content: "Redis holds the cache" });
    await tenax.relate({ source: kept.id, target: habit.id });
    await tenax.ingest({
      session: "s",
      turns: [{ content: `Note this: ${secret}` }, { content: "Good morning to Redis" }],
    });
    const session = await tenax.startSession({ agent: "a", intent: "Find the narwhal in the logs" });
    await tenax.save({ content: "The client is called Xylophone Ltd", namespace: "client" });
    await tenax.save({ content: "Deleted by mistake", namespace: "mistake" });
    const { path } = await tenax.backup();
    await tenax.renameProject({ namespace: "shop", name: "store" });
    await tenax.update({ id, content: `${secret}, twice` });
    for (const input of [
      { id },
      { id: habit.id },
      { session: session.id, namespace: "store" },
      { namespace: "client", everything: true },
    ])
      await tenax.purge(input);
    await tenax.deleteNamespace({ namespace: "mistake", force: true });
    await tenax.backup({ path: storeIn(home) });
    if (state === "damaged") spoilOnePage(storeIn(home));

    expect(await json(["restore", path, "--yes"])).toMatchObject({ purged: 5 });
    expect(everythingIn(home)).not.toMatch(/quokka|zanzibar|marmalade|narwhal|xylophone/i);
    const restored = await open({ home });
    expect([await listed(restored), await errorsOf(restored)]).toEqual([
      ["Deleted by mistake", "Redis holds the cache"],
      [],
    ]);
    expect(await restored.status()).toMatchObject({ projects: 2, turns: 1 });
  });

  it("keeps a purged text that was saved again on purpose, even by way of an earlier backup", async () => {
    const tenax = await backedUp();
    await tenax.purge({ id: (await tenax.save({ content: "Second thoughts" })).id });
    await tenax.save({ content: "Second thoughts" });
    await tenax.restoreBackup({ path: (await tenax.restoreBackup({ path: tenax.path })).kept });
    expect(await listed(tenax)).toContain("Second thoughts");
  });

  it("lets watched notes bring their later lines back", async () => {
    const [tenax, folder] = [await open({ namespace: "shop" }), temporaryFolder()];
    const sync = async (text: string) => {
      if (text) writeFileSync(join(folder, "MEMORY.md"), text);
      await tenax.syncNotes({ path: folder });
    };
    await sync("- Redis holds the cache\n");
    const { path } = await tenax.backup();
    await sync("- Redis holds the cache\n- Kafka carries the events\n");
    await tenax.restoreBackup({ path });
    await sync("");
    expect(await listed(tenax)).toEqual(["Kafka carries the events", "Redis holds the cache"]);
  });

  it("migrates a copy of an older backup, also into a new home", async () => {
    const [{ path }, old] = [await backedUp(), join(temporaryFolder(), "old.db")];
    await writeFirstFormat(path, old);
    const { json, home } = sandbox();
    expect(await json(["restore", old, "--yes"])).toMatchObject({ backup: { format: 1 }, replaced: null, kept: null });
    expect([examine(old).format, examine(storeIn(home)).format]).toEqual([1, MIGRATIONS.length]);
    const tenax = await open({ home });
    expect([(await tenax.search({ query: "redis" })).hits.length, await errorsOf(tenax)]).toEqual([1, []]);
  });

  it.each([
    ["cut short", (path) => writeFileSync(path, readFileSync(path).subarray(0, 40_960)), /cut short/],
    ["short of one byte", (path) => writeFileSync(path, readFileSync(path).subarray(0, -1)), /cut short/],
    ["damaged", (path) => writeFileSync(path, readFileSync(path).fill(7, 8192, 20_480)), /damaged/],
    ["empty", (path) => writeFileSync(path, ""), /it is empty/],
    ["an export", (path) => writeFileSync(path, '{"tenax":1}\n'.repeat(99)), /`tenax import`/],
    ["another program's", (path) => execute(path, "pragma store.application_id = 7"), /another program's/],
    ["newer", (path) => execute(path, "pragma store.user_version = 99"), /format 99, from a newer Tenax/],
    ["not there", (path) => rmSync(path), /There is no file/],
  ])("refuses a file that is %s, and changes nothing", async (_, spoil, message) => {
    const tenax = await backedUp();
    spoil(tenax.path);
    await expect(tenax.restoreBackup({ path: tenax.path })).rejects.toThrow(message);
    expect([(await listed(tenax)).length, readdirSync(join(tenax.home, "backups"))]).toEqual([2, ["elsewhere"]]);
  });

  it("asks first, and still brings back a memory by its id", async () => {
    const { home, path, list, forget } = await backedUp();
    const { tenax, json } = sandbox({ TENAX_HOME: home });
    const refused = await tenax(["restore", path], { stdin: "n\n" });
    expect([refused.code, (await list()).total]).toEqual([1, 2]);
    expect(refused.stderr).toContain("(memories: 1, turns: 0) will replace the whole store (memories: 2, turns: 0)");
    expect((await tenax(["restore", path], { stdin: "y\n" })).stdout).toContain("before-restore.db");
    const { id } = await forget({ id: (await list()).memories[0].id });
    expect(await json(["restore", id])).toMatchObject({ id, status: "active" });
  });
});

describe("a store that cannot be used", () => {
  async function homeWith(spoil: (path: string) => void, settings = {}) {
    const { path } = await backedUp();
    const box = sandbox(settings);
    mkdirSync(box.home);
    copyFileSync(path, storeIn(box.home));
    spoil(storeIn(box.home));
    return { ...box, path };
  }

  it.each([
    ["garbage", (path) => writeFileSync(path, "not a database ".repeat(500))],
    ["damaged in one page", spoilOnePage],
    ["too new", (path) => execute(path, "pragma store.user_version = 99")],
  ])("is set aside and replaced when it is %s", async (_, spoil) => {
    const { json, home, path } = await homeWith(spoil);
    const spoilt = readFileSync(storeIn(home));
    const { kept } = await json(["restore", path, "--yes"]);
    expect(readFileSync(kept).equals(spoilt)).toBe(true);
    const tenax = await open({ home });
    expect([await listed(tenax), await errorsOf(tenax)]).toEqual([["Redis holds the cache"], []]);
  });

  it("has its backups listed, and is not replaced while a program has it open", async () => {
    const { tenax, json, home, path } = await homeWith(spoilOnePage, { TENAX_DAEMON: "on" });
    expect(await json(["backup", "--list"])).toEqual({ backups: [] });
    const holder = await open({ home });
    expect(await errorsOf(holder)).toMatchObject([
      { name: "store", detail: expect.stringContaining("tenax backup --list") },
    ]);
    await expect(holder.backup()).rejects.toMatchObject({ code: "store_corrupt" });
    const { code, stderr } = await tenax(["restore", path, "--yes"]);
    expect([code, stderr]).toEqual([1, expect.stringContaining("is still open. Nothing was changed")]);
    expect(await holder.save({ content: "Still mine" })).toMatchObject({ outcome: "added" });
  });

  it("has its daemon stopped for the restore", async () => {
    const { tenax, json, path } = await homeWith(spoilOnePage, { TENAX_DAEMON: "on" });
    onTestFinished(async () => void (await tenax(["daemon", "stop"])));
    expect(await json(["daemon", "start"])).toMatchObject({ running: true });
    expect(await json(["restore", path, "--yes"])).toMatchObject({ replaced: null });
    expect(await json(["daemon", "status"])).toEqual({ running: false });
  });

  it.runIf(process.platform !== "win32")("takes no write through a process whose file was deleted", async () => {
    const tenax = await backedUp();
    rmSync(storeIn(tenax.home));
    await sandbox({ TENAX_HOME: tenax.home }).json(["restore", tenax.path, "--yes"]);
    await expect(tenax.save({ content: "Into the void" })).rejects.toThrow("was replaced or deleted");
    await tenax.close();
    expect(await listed(await open({ home: tenax.home }))).toEqual(["Redis holds the cache"]);
  });
});

describe("before a migration", () => {
  async function firstFormat(turns: number, settings = {}) {
    const tenax = await backedUp();
    for (let turn = 0; turn < turns; turn++)
      await tenax.ingest({ session: "s", turns: [{ content: turn + " -".repeat(400_000) }] });
    const box = sandbox(settings);
    await writeFirstFormat((await tenax.backup()).path, storeIn(box.home));
    return box;
  }
  const backupsIn = (home: string) => readdirSync(join(home, "backups")).map((name) => join(home, "backups", name));

  it("one backup is made, though 16 processes open the store at once", { timeout: 120_000 }, async () => {
    const { json, home } = await firstFormat(0);
    const statuses = await Promise.all(Array.from({ length: 16 }, () => json(["status"])));
    expect(new Set(statuses.map(({ memories }) => memories))).toEqual(new Set([2]));
    expect(backupsIn(home).map(examine)).toEqual([{ format: 1, memories: 2, turns: 0 }]);
  });

  it.runIf(process.platform !== "win32")("a full disk stops it, and leaves the store as it was", async () => {
    const { env, folder, home } = await firstFormat(1);
    const capped = ["-c", 'ulimit -f 500; exec "$@"', "sh", process.execPath, BIN, "status"];
    const { code, stderr } = await run("/bin/sh", capped, { env, cwd: folder });
    expect([code, stderr]).toEqual([1, expect.stringMatching(/left as it is for want of a backup.*disk has room/)]);
    expect([examine(storeIn(home)).format, backupsIn(home)]).toEqual([1, []]);
  });

  it("a hook leaves a large store to the daemon", async () => {
    const { tenax, folder, home } = await firstFormat(3);
    onTestFinished(async () => void (await tenax(["daemon", "stop"])));
    const stdin = JSON.stringify({
      hook_event_name: "UserPromptSubmit",
      session_id: "s",
      cwd: folder,
      prompt: "Redis?",
    });
    expect(await tenax(["hook", "claude-code"], { stdin })).toMatchObject({ code: 0, stdout: "" });
    expect(examine(storeIn(home)).format).toBe(1);
    await tenax(["hook", "claude-code"], { stdin, env: { TENAX_DAEMON: "on" } });
    await vi.waitFor(() => expect(examine(storeIn(home)).format).toBe(MIGRATIONS.length), {
      timeout: 20_000,
      interval: 200,
    });
    expect(backupsIn(home)).toHaveLength(1);
  });
});
