// Runs on SQLite, and on PostgreSQL in `npm run check:postgres`.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import pg from "pg";
import { describe, expect, it, onTestFinished } from "vitest";
import { openEngine } from "../../../src/operations/invoke.ts";
import { filesWithCanary, SECRET, WORD } from "../../support/canary.ts";
import { contentsOf, hashingEmbedder, open, temporaryFolder } from "../../support/helpers.ts";
import { freshDatabaseUrl } from "../../support/postgres.ts";
import { listeningServer } from "../../support/server.ts";

const AT = "2026-03-01T10:00:00.000Z";

async function tablesWithCanary(url: string) {
  const client = new pg.Client(url);
  await client.connect();
  onTestFinished(() => client.end());
  const found = [];
  for (const { tablename } of (await client.query("select tablename from pg_tables where schemaname = 'public'")).rows)
    if ((await client.query(`select 1 from ${tablename} as t where t::text ilike '%zibarquok%'`)).rowCount)
      found.push(tablename);
  return found;
}

async function store() {
  const databaseUrl = await freshDatabaseUrl();
  const options = { databaseUrl, home: temporaryFolder(), namespace: "shop", embedder: hashingEmbedder("m", 64) };
  const holders = async () => [
    ...filesWithCanary(options.home),
    ...(databaseUrl ? await tablesWithCanary(databaseUrl) : []),
  ];
  return { tenax: await open(options), options, holders, databaseUrl };
}

const everyMemory = async (tenax) => (await tenax.list({ status: "all", sort: "oldest" })).memories;

const recording = (key: string, content: string, more = {}) => ({
  host: "codex",
  key,
  isOver: true,
  handoff: { intent: content, summary: `Last request: ${content}\nFiles changed: a.ts`, workingState: null },
  turns: [
    { ref: "1", speaker: "user", content, at: AT },
    { ref: "2", speaker: "assistant", content: "The linter passes again", at: AT },
  ],
  finds: [{ content: SECRET, category: "decision", origin: "said", at: AT, ref: "1" }],
  ...more,
});

/** Puts the secret through every way in, among memories that must outlive it. */
async function spread(tenax) {
  const others = [
    "Redis holds the cache",
    "Redis runs on port 6379",
    "Redis is flushed on deploy",
    "Redis has two replicas",
  ];
  const { results } = await tenax.saveMany({ memories: others.map((content) => ({ content })) });
  const { id } = await tenax.save({
    content: `Redis has a key for ${WORD}`,
    abstract: `All about ${WORD} and more`,
    tags: [WORD],
    entities: [WORD, "Redis"],
    metadata: { [WORD]: WORD },
  });
  expect((await tenax.consolidate({ force: true })).summaries[0].content).toContain(WORD);
  await tenax.update({ id, content: SECRET });
  await tenax.save({ content: SECRET.toLowerCase(), agent: "other" });
  const { session } = await tenax.recordConversation(recording("k", `Listen. ${WORD} keeps its code beneath a mat`));
  await tenax.ingest({
    session: "chat",
    turns: [{ content: `As we know: ${SECRET}.` }, { content: "Lunch is at noon" }],
  });
  await tenax.save({ content: `Backups run at night. ${SECRET}. They are kept a week.`, metadata: { why: SECRET } });
  await tenax.handoff({ agent: "a", summary: `Fixed the build. ${SECRET}.`, workingState: "Ship it" });
  await tenax.relate({ source: id, target: results[0].id, reason: `Because of ${WORD}` });
  await tenax.relate({ source: results[1].id, target: results[2].id, reason: `See: ${SECRET}` });
  await tenax.relate({ source: `entity:${WORD}`, target: "entity:Redis" });
  await tenax.addAlias({ entity: WORD, alias: "the island" });
  for (const query of [WORD, WORD, "where is the vault code"]) await tenax.recall({ query });
  await tenax.giveFeedback({ id, kind: "used" });
  await tenax.settle();
  return { id, session, others };
}

describe("purging several memories", () => {
  it("counts in a dry run just what it then takes, across namespaces, and names those it leaves", async () => {
    const { tenax, holders } = await store();
    const { id, others } = await spread(tenax);
    // The same turns, links and handoffs hold the text of this one too.
    const global = await tenax.save({ namespace: "global", content: SECRET });
    const archived = await tenax.save({ namespace: "blog", content: `Ask ${WORD} before publishing` });
    await tenax.forget({ id: archived.id });
    const missing = "01ARZ3NDEKTSV4RRFFQ69G5FAV";
    const ids = [global.id, missing, id, archived.id];

    const preview = await tenax.purge({ ids, dryRun: true });
    expect(preview.refused).toEqual([{ id: missing, reason: expect.stringContaining("There is no memory") }]);
    expect(preview.memories).toContainEqual(expect.objectContaining({ id, earlierTexts: 1, isSummary: false }));
    expect(preview.memories).toContainEqual(expect.objectContaining({ fate: "deleted", isSummary: true }));
    expect(preview.memories.filter(({ fate }) => fate === "kept")).toEqual([]);
    const purged = await tenax.purge({ ids });
    expect([purged.deleted, purged.edited]).toEqual([preview.deleted, preview.edited]);
    expect(await holders()).toEqual([]);
    expect(contentsOf(await everyMemory(tenax))).toEqual(expect.arrayContaining(others));

    await expect(tenax.purge({ ids })).rejects.toMatchObject({ code: "not_found" });
    await expect(tenax.purge({ ids: [] })).rejects.toMatchObject({ code: "invalid_input" });
  });
});

describe("purging a memory", () => {
  it("leaves its text nowhere, while another connection is open, and all else as it was", async () => {
    const { tenax, options, holders, databaseUrl } = await store();
    const { id, others } = await spread(tenax);
    const other = await open(options);
    for (let i = 0; i < 3; i++) expect(JSON.stringify(await other.search({ query: "vault code" }))).toContain(WORD);
    const [before, log] = [await everyMemory(tenax), (await tenax.listChanges({ limit: 1000 })).changes];

    const preview = await tenax.purge({ id, dryRun: true });
    expect(await everyMemory(tenax)).toEqual(before);
    expect(await holders()).not.toEqual([]);
    const purged = await tenax.purge({ id });
    expect(purged).toMatchObject({ deleted: preview.deleted, edited: preview.edited, wiped: !databaseUrl });
    expect(purged.edited).toEqual({ memories: 1, sessions: 2, links: 1 });
    expect(JSON.stringify(purged)).not.toContain(WORD);
    expect(await holders()).toEqual([]);

    expect((await other.cacheStats()).entries).toBe(0);
    expect(JSON.stringify(await other.search({ query: "vault code", status: "all" }))).not.toContain(WORD);
    expect(contentsOf(await everyMemory(other))).toEqual([
      ...others,
      "Backups run at night. [purged]. They are kept a week.",
    ]);
    expect(contentsOf((await other.listTurns()).turns).sort()).toEqual(["Lunch is at noon"]);
    expect((await other.listSessions()).sessions.map(({ summary }) => summary).sort()).toEqual([
      "Files changed: a.ts",
      "Fixed the build. [purged].",
    ]);
    expect((await other.search({ query: "Redis replicas" })).hits[0].content).toBe("Redis has two replicas");
    const { changes } = await tenax.listChanges({ limit: 1000 });
    expect(changes.map(({ number }) => number)).toEqual(changes.map((_, index) => index + 1));
    expect(changes.slice(log.length)).toContainEqual(expect.objectContaining({ recordId: id, reason: "purged" }));
    expect((await tenax.doctor()).checks.filter(({ status }) => status === "error")).toEqual([]);

    for (let isLeft = true; isLeft; )
      isLeft = await tenax.undo().catch((error) => void expect(error.code).toBe("invalid_state"));
    expect(await holders()).toEqual([]);
  });

  it("takes the exchange that it came from, whatever the reply's words, and shows it first", async () => {
    const { tenax, holders } = await store();
    const said = [
      ["user", "Why is the build red?"],
      ["assistant", "A lint rule was renamed"],
      ["user", SECRET],
      ["assistant", `Noted: look beneath the mat to get into ${WORD}`],
      ["assistant", "I will leave that out of the docs"],
      ["user", "Now bump the version"],
      ["assistant", "It is 2.1.0 now"],
    ];
    const turns = said.map(([speaker, content], index) => ({ ref: String(index), speaker, content, at: AT }));
    const finds = [{ content: SECRET, category: "decision", origin: "said", at: AT, ref: "2" }];
    const handoff = { intent: "Fix the build", summary: `Last result: ${said[3][1]}`, workingState: null };
    const whole = recording("k", "", { turns, finds, handoff });
    const [{ id }] = (await tenax.recordConversation(whole)).memories;

    const preview = await tenax.purge({ id, dryRun: true });
    expect(preview.turns.map(({ speaker, abstract }) => [speaker, abstract])).toEqual(said.slice(2, 5));
    await tenax.purge({ id });
    await tenax.recordConversation(whole);
    expect(contentsOf((await tenax.listTurns()).turns).sort()).toEqual(contentsOf(turns.toSpliced(2, 3)).sort());
    expect(await holders()).toEqual([]);
  });

  it("that an agent saved takes the exchange under way, unless that is about something else", async () => {
    const { tenax, holders } = await store();
    const turns = [
      { ref: "1", speaker: "user", content: `Remember where the ${WORD} vault code is: the doormat`, at: AT },
      { ref: "2", speaker: "assistant", content: `Saved, for ${WORD}`, at: AT },
    ];
    const { session } = await tenax.recordConversation(recording("k", "Set up", { turns, finds: [] }));
    const unrelated = await tenax.save({ content: "Backups are made every night", session });
    expect((await tenax.purge({ id: unrelated.id })).deleted.turns).toBe(0);
    await tenax.purge({ id: (await tenax.save({ content: SECRET, session })).id });
    expect(await holders()).toEqual([]);
  });

  it("takes a damaged journal that was set aside", async () => {
    const { tenax, options, holders } = await store();
    const { id } = await tenax.save({ content: SECRET });
    writeFileSync(join(options.home, "journal.db"), SECRET.repeat(100));
    await tenax.doctor();
    expect(await holders()).toContain("journal.db.damaged");
    await tenax.purge({ id });
    expect(await holders()).toEqual([]);
  });

  it("takes it out of a merge, and keeps the other half", async () => {
    const { tenax, holders } = await store();
    const { id } = await tenax.save({
      content: `Use ${WORD} for unit tests`,
      tags: [`${WORD}-tag`],
      metadata: { a: WORD },
    });
    await tenax.save({ content: "Use Vitest for unit tests", tags: ["testing"] });
    await tenax.resolveConflict({ id: (await tenax.listConflicts()).conflicts[0].id, strategy: "merge" });
    expect((await tenax.purge({ id })).deleted).toMatchObject({ memories: 1, conflicts: 1 });
    expect(await holders()).toEqual([]);
    const [merged] = (await tenax.list()).memories;
    expect(merged).toMatchObject({ content: "[purged]. Use Vitest for unit tests.", tags: ["testing"] });
    expect((await tenax.get({ id: merged.uri })).id).toBe(merged.id);
  });

  it("keeps a memory that says the opposite, or is in another project, and names it", async () => {
    const { tenax } = await store();
    const { id } = await tenax.save({ content: "Deploy to production on Fridays" });
    const opposite = await tenax.save({ content: "Never deploy to production on Fridays" });
    const copy = await tenax.save({ namespace: "docs", content: "Deploy to production on Fridays" });
    const { memories } = await tenax.purge({ id });
    expect(memories.filter(({ fate }) => fate === "kept").map((kept) => kept.id)).toEqual([opposite.id, copy.id]);
    expect((await tenax.get({ id: opposite.id })).content).toBe("Never deploy to production on Fridays");
  });

  it("closes the gap in a chain, and makes no outdated fact current", async () => {
    const { tenax } = await store();
    const ids = [];
    for (const size of [10, 20, 30])
      ids.push((await tenax.save({ content: `The pool size is ${size}`, supersedes: ids.at(-1) })).id);
    await tenax.purge({ id: ids[1] });
    expect((await tenax.history({ id: ids[2] })).chain.map(({ id }) => id)).toEqual([ids[0], ids[2]]);
    await tenax.purge({ id: ids[2] });
    expect(await everyMemory(tenax)).toMatchObject([{ id: ids[0], status: "archived", supersededBy: null }]);
    await expect(tenax.undo({ id: ids[1] })).rejects.toMatchObject({ code: "not_found" });
    await tenax.undo({ id: ids[0] });
    expect(await everyMemory(tenax)).toMatchObject([{ status: "active" }]);
  });

  it("that is global also clears the project that it was said in", async () => {
    const { tenax, holders } = await store();
    const finds = [{ content: SECRET, category: "preference", origin: "said", at: AT, ref: "1", personal: true }];
    const said = recording("k", `I always ask ${WORD} first`, { finds });
    const [{ id }] = (await tenax.recordConversation(said)).memories;
    await tenax.relate({ source: (await tenax.save({ content: "Backups are nightly" })).id, target: id, reason: WORD });
    await tenax.purge({ id });
    await tenax.recordConversation(said);
    expect((await tenax.profile()).preferences).toEqual([]);
    expect(await holders()).toEqual([]);
  });

  it("that is a summary keeps it from being written again", async () => {
    const { tenax } = await store();
    await spread(tenax);
    const [summary] = (await tenax.consolidate({ force: true })).summaries;
    expect((await tenax.purge({ id: summary.id })).deleted.memories).toBe(1);
    expect((await tenax.consolidate({ force: true })).summaries).toEqual([]);
  });
});

it("purging a session takes its turns and memories, and what it told other memories", async () => {
  const { tenax, holders } = await store();
  const kept = await tenax.save({ content: "Backups are nightly" });
  const finds = [
    { content: SECRET, category: "decision", origin: "said", at: AT, ref: "1" },
    { content: `I prefer ${WORD} tea`, category: "preference", origin: "said", at: AT, personal: true },
    { content: "Backups are nightly", category: "decision", origin: "said", at: AT },
  ];
  const said = recording("k", `Ask ${WORD} about the vault`, { finds });
  const { session } = await tenax.recordConversation(said);
  const next = { host: "codex", key: "next", isOver: false, turns: [], finds: [] };
  await tenax.recordConversation(next);
  await tenax.recordConversation({ ...next, handoff: { intent: null, summary: "Carried on", workingState: null } });
  await tenax.ingest({ session: "chat", turns: [{ content: "The linter passes again" }] });

  expect((await tenax.purge({ session })).deleted).toMatchObject({ memories: 2, turns: 2, sessions: 1 });
  expect(await holders()).toEqual([]);
  expect(await everyMemory(tenax)).toMatchObject([{ id: kept.id, sources: [] }]);
  expect((await tenax.listSessions()).sessions).toMatchObject([{ summary: "Carried on", parent: null }]);
  expect(await tenax.recordConversation(said)).toMatchObject({ turns: 0, memories: [] });
  expect(await holders()).toEqual([]);
  expect((await tenax.purge({ session: "chat" })).deleted.turns).toBe(1);
  await expect(tenax.purge({ session: "chat" })).rejects.toMatchObject({ code: "not_found" });
});

it("a purge holds after a rename, and after the project is purged and made again, until a person saves the text", async () => {
  const { tenax, holders } = await store();
  const notes = temporaryFolder();
  writeFileSync(join(notes, "MEMORY.md"), `- ${SECRET}\n- Refunds go to the original card\n`);
  const comeBack = async (namespace: string) => {
    await tenax.recordConversation({ ...recording("k", `So ${WORD} hides it by the door`), namespace });
    const turns = [
      { content: `${SECRET.toUpperCase()}.` },
      { content: `Hello. ${SECRET}. Goodbye.` },
      { content: "Yes" },
    ];
    await tenax.ingest({ namespace, session: "s", turns });
    await tenax.syncNotes({ namespace, path: notes });
    expect(await holders()).toEqual([]);
  };
  await tenax.purge({ id: (await tenax.save({ content: SECRET })).id });
  await tenax.renameProject({ name: "store" });
  await comeBack("store");
  expect(contentsOf((await tenax.list({ namespace: "store" })).memories)).toEqual(["Refunds go to the original card"]);
  expect(contentsOf((await tenax.listTurns({ namespace: "store" })).turns)).toContain("Hello. [purged]. Goodbye.");
  await tenax.purge({ namespace: "store", everything: true });
  await comeBack("store");
  expect((await tenax.list({ namespace: "store" })).total).toBe(0);
  expect(contentsOf((await tenax.listTurns({ namespace: "store" })).turns)).toContain("Yes");
  expect((await tenax.save({ namespace: "store", content: SECRET })).outcome).toBe("added");
  expect((await tenax.recordConversation({ ...recording("k", SECRET), namespace: "other" })).memories).toHaveLength(1);
});

it.each(["id", "session", "namespace"])(
  "importing an earlier export brings back nothing that was purged by %s",
  async (by) => {
    const { tenax, holders } = await store();
    const { id, session } = await spread(tenax);
    const path = join(temporaryFolder(), "export.jsonl");
    await tenax.export({ path });
    if (by === "session") await tenax.purge({ session });
    await tenax.purge(by === "namespace" ? { namespace: "shop", everything: true } : { id });
    expect(await holders()).toEqual([]);
    await tenax.import({ path });
    await tenax.export({ path: `${path}.later` });
    const moved = await store();
    await moved.tenax.import({ path: `${path}.later` });
    await moved.tenax.import({ path });
    expect(await moved.holders()).toEqual([]);
    expect(await holders()).toEqual([]);
  },
);

it("purging a namespace leaves nothing of it, not even its name", async () => {
  const { options, holders } = await store();
  const tenax = await open({ ...options, namespace: WORD });
  await spread(tenax);
  await tenax.save({ namespace: "docs", content: "Redis stays documented" });
  await expect(tenax.purge({ everything: true })).rejects.toThrow(/Name the namespace/);
  await expect(tenax.purge({ namespace: WORD })).rejects.toThrow(/Name one thing/);
  const preview = await tenax.purge({ namespace: WORD, everything: true, dryRun: true });
  expect((await tenax.purge({ namespace: WORD, everything: true })).deleted).toEqual(preview.deleted);
  expect(await holders()).toEqual([]);
  expect(contentsOf((await tenax.search({ query: "Redis", allProjects: true })).hits)).toEqual([
    "Redis stays documented",
  ]);
});

it("purging a project takes what capture put in global from its sessions, and nothing else there", async () => {
  const { tenax, holders } = await store();
  const { id: session } = await tenax.startSession({ agent: "a" });
  await tenax.save({ namespace: "global", content: SECRET, origin: "said", session });
  await tenax.save({ namespace: "global", content: "I like tabs", session });
  await tenax.save({ namespace: "global", content: "I answer mail at noon", origin: "said", session: "elsewhere" });
  const preview = await tenax.purge({ namespace: "shop", everything: true, dryRun: true });
  expect(preview.memories).toMatchObject([{ namespace: "global", fate: "deleted" }]);
  await tenax.purge({ namespace: "shop", everything: true });
  expect(await holders()).toEqual([]);
  expect((await tenax.list({ namespace: "global" })).total).toBe(2);
});

it("purging the archive touches no other memory, nor a text that one still has", async () => {
  const { tenax, holders } = await store();
  for (const content of [SECRET, "Backups are made every night"])
    await tenax.forget({ id: (await tenax.save({ content })).id });
  await tenax.save({ content: "Backups are made every night" });
  const live = (await tenax.list()).memories;
  expect((await tenax.purge({ archived: true })).deleted.memories).toBe(2);
  expect(await everyMemory(tenax)).toEqual(live);
  expect(await tenax.findPurged({ texts: [SECRET, live[0].content] })).toEqual({ purged: [true, false] });
  expect(await holders()).toEqual([]);
});

it("on a server one purges only what one sees and wrote or owns, and no kept answer holds the text", async () => {
  const { options, holders } = await store();
  const server = await listeningServer({}, { ...options, namespace: undefined });
  const [owner, writer, reader] = await Promise.all(
    ["owner", "writer", "reader"].map(async (user) => server.connect(await server.token(user), { namespace: "shop" })),
  );
  const theirs = await owner.save({ content: "Backups are made every night" });
  await owner.grant({ namespace: "shop", principal: "writer", permission: "write" });
  await owner.grant({ namespace: "shop", principal: "reader" });
  for (const member of [writer, reader]) await member.joinNamespace({ namespace: "shop" });
  const hidden = await writer.save({ content: SECRET, visibility: "private" });
  await writer.pin({ id: hidden.id });
  const codeOf = (call) => call.catch(({ code }) => code);
  expect(await codeOf(owner.purge({ id: hidden.id }))).toBe("not_found");
  expect(await codeOf(writer.purge({ id: theirs.id, dryRun: true }))).toBe("forbidden");
  expect(await codeOf(writer.purge({ namespace: "shop", everything: true }))).toBe("forbidden");
  expect(await codeOf(writer.as({ roles: ["planner"] }).purge({ id: hidden.id }))).toBe("forbidden");
  expect(await codeOf(reader.findPurged({ texts: [SECRET] }))).toBe("forbidden");

  const twin = await writer.save({ content: "Backups are made every night", visibility: "private" });
  expect((await writer.purge({ id: twin.id })).memories).toContainEqual(
    expect.objectContaining({ id: theirs.id, fate: "kept" }),
  );
  await writer.purge({ id: hidden.id, dryRun: true });
  await writer.purge({ id: hidden.id });
  expect(await holders()).toEqual([]);
  expect(JSON.stringify(await owner.listChanges())).not.toContain(hidden.id);
  expect(JSON.stringify(await writer.listChanges())).toContain(hidden.id);
  expect((await owner.purge({ id: (await writer.save({ content: "Lunch is at noon" })).id })).deleted.memories).toBe(1);
  expect(contentsOf(await everyMemory(owner))).toEqual(["Backups are made every night"]);
});

it("deleting a namespace leaves its text in no file, while another connection is open", async () => {
  const { tenax, options, holders } = await store();
  await spread(tenax);
  await (await open(options)).search({ query: "vault code" });
  await tenax.deleteNamespace({ namespace: "shop", force: true });
  expect(await holders()).toEqual([]);
});

it("forgetting by filter archives what list would show of the project, and one undo takes it back", async () => {
  const { tenax } = await store();
  await tenax.save({ namespace: "global", content: "I like tabs", at: "2020-01-01" });
  await tenax.saveMany({
    memories: [
      { content: "The office moved to Leeds", at: "2020-01-01", tags: ["old"] },
      { content: "Backups are nightly", at: "2021-01-01" },
      { content: "Lunch is at noon", at: "2024-01-01", tags: ["old"] },
    ],
  });
  await expect(tenax.forgetMany({ tags: [] })).rejects.toThrow(/Say what to forget/);
  expect((await tenax.forgetMany({ before: "2022-01-01", tags: ["old"], dryRun: true })).archived).toBe(1);
  expect((await tenax.forgetMany({ before: "2022-01-01" })).archived).toBe(2);
  const withGlobal = () => tenax.list({ includeGlobal: true });
  expect(contentsOf((await withGlobal()).memories)).toEqual(["Lunch is at noon", "I like tabs"]);
  expect((await tenax.forgetMany({ before: "2022-01-01", status: "all" })).archived).toBe(0);
  await tenax.undo();
  expect((await withGlobal()).total).toBe(4);
});

it("compacting gives space back, and misleads no other process's copy of the vectors", async () => {
  const { tenax, options } = await store();
  const turns = Array.from({ length: 300 }, (_, index) => ({ content: `Filler ${index} `.repeat(60) }));
  await tenax.ingest({ namespace: "scratch", session: "s", turns });
  const { id } = await tenax.save({ content: "Redis holds the cache" });
  await tenax.save({ content: "The cache is flushed on deploy" });
  await tenax.settle();
  const other = await openEngine(options);
  onTestFinished(other.close);
  const { index } = other.store.read((await tenax.showNamespace()).id);
  const [vector] = await options.embedder.embed(["cache"]);
  const nearest = () => index.nearest("current", { model: "m", vector }, 10);
  expect(await nearest()).toHaveLength(2);
  await tenax.forget({ id });
  const filler = await tenax.listTurns({ namespace: "scratch", limit: turns.length });
  await tenax.deleteTurns({ ids: filler.turns.map((turn) => turn.id) });
  const before = await everyMemory(tenax);
  const { store: size, warnings } = await tenax.compact();
  expect([size.after < size.before, warnings]).toEqual([true, []]);
  expect(await everyMemory(tenax)).toEqual(before);
  expect(await nearest()).toHaveLength(1);
});
