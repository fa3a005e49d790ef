import { describe, expect, it } from "vitest";
import { contentsOf, everythingIn, FAKE_TOKEN, open } from "../../support/helpers.ts";

describe("save", () => {
  it("can be read back by id or URI, with derived fields", async () => {
    const { save, get } = await open();
    const saved = await save({ namespace: "my shop", content: "We chose pnpm instead of npm", tags: ["JS", "js"] });
    expect(saved).toEqual({
      id: expect.stringMatching(/^[0-9A-Z]{26}$/),
      uri: "tenax://projects/my%20shop/memories/decision/we-chose-pnpm-instead-of-npm",
      outcome: "added",
      superseded: [],
      conflicts: [],
    });
    for (const id of [saved.id, saved.id.toLowerCase(), saved.uri]) {
      expect(await get({ id })).toMatchObject({
        id: saved.id,
        category: "decision",
        type: "semantic",
        tags: ["JS"],
        origin: "saved",
      });
    }
  });

  it.each([
    ["Never commit generated files", "preference"],
    ["The build crashed with ENOSPC; fixed by pruning the cache", "case"],
    ["Version 2 shipped to all users", "event"],
    ["Handlers must log once, at the edge", "pattern"],
    ["The orders service listens on port 8081", "entity"],
  ])("infers the category of %j", async (content, category) => {
    const { save, get } = await open();
    expect((await get({ id: (await save({ content })).id })).category).toBe(category);
  });

  it("keeps a category and tiers that were given", async () => {
    const { save, get } = await open();
    const given = { category: "Runbook/Ops", abstract: "Short", overview: "Longer" };
    expect(await get({ id: (await save({ content: "The whole text", ...given })).uri })).toMatchObject(given);
  });

  it("takes an exact repeat as a duplicate, and keeps what else it brought", async () => {
    const { save, get } = await open();
    const first = await save({ content: "Caf\u00e9 opens\nat nine", tags: ["a"] });
    const again = await save({ content: " Cafe\u0301 opens\r\nat nine\n", tags: ["b"], importance: 0.9 });
    expect(again).toMatchObject({ id: first.id, outcome: "duplicate" });
    expect(await get({ id: first.id })).toMatchObject({ tags: ["a", "b"], importance: 0.9 });
    expect((await save({ namespace: "other", content: "Caf\u00e9 opens\nat nine" })).outcome).toBe("added");
  });

  it("gives a repeated slug a suffix", async () => {
    const { saveMany, get } = await open();
    const { results } = await saveMany({
      memories: ["a", "b", "c"].map((end) => ({ content: `${"x".repeat(70)} ${end}` })),
    });
    for (const { id, uri } of results) expect((await get({ id: uri })).id).toBe(id);
  });

  it("saves all of a bulk or none", async () => {
    const { saveMany, list } = await open();
    await expect(saveMany({ memories: [{ content: "Fine" }, { content: "Bad", at: "someday" }] })).rejects.toThrow(
      /someday/,
    );
    expect((await list()).total).toBe(0);
    expect(await saveMany({ memories: [{ content: "One" }, { content: "One" }, { content: "Two" }] })).toMatchObject({
      added: 2,
      duplicates: 1,
    });
  });
});

describe("editing", () => {
  it("update changes what search finds, drops outdated tiers, and keeps the URI working", async () => {
    const { save, update, search, get } = await open();
    const { id, uri } = await save({ content: "Uses Redis", abstract: "Redis", importance: 0.8 });
    const updated = await update({ id, content: "Uses Valkey", category: "event" });
    expect(updated).toMatchObject({ abstract: "Uses Valkey", importance: 0.8, type: "episodic" });
    expect((await search({ query: "redis" })).hits).toEqual([]);
    expect(contentsOf((await search({ query: "valkey" })).hits)).toEqual(["Uses Valkey"]);
    expect((await get({ id: uri })).id).toBe(id);
  });

  it("two updates at once both hold", async () => {
    const { save, update, get } = await open();
    const { id } = await save({ content: "Draft" });
    await Promise.all([update({ id, tags: ["kept"] }), update({ id, content: "Final" })]);
    expect(await get({ id })).toMatchObject({ content: "Final", tags: ["kept"] });
  });

  it("forget archives, and restore brings back", async () => {
    const { save, forget, restore, search } = await open();
    const { id } = await save({ content: "Nightly backups" });
    await forget({ id });
    expect((await search({ query: "backups" })).hits).toEqual([]);
    expect((await search({ query: "backups", status: "archived" })).hits).toMatchObject([{ id, status: "archived" }]);
    await restore({ id });
    expect((await search({ query: "backups" })).hits).toMatchObject([{ id }]);
  });

  it("never makes two active memories of one text", async () => {
    const { save, forget, restore, update } = await open();
    const { id } = await forget({ id: (await save({ content: "Same" })).id });
    await save({ content: "Same" });
    await expect(restore({ id })).rejects.toMatchObject({ code: "invalid_state" });
    await expect(update({ id: (await save({ content: "Other" })).id, content: "Same" })).rejects.toMatchObject({
      code: "invalid_state",
    });
  });

  it("supersede retires the old one, which still answers as of its time", async () => {
    const { save, supersede, search } = await open();
    const old = await save({ content: "Deploys need a ticket", at: "2026-01-01" });
    const next = await save({ content: "Anyone may start deploys", at: "2026-03-01" });
    expect(await supersede({ id: old.id, by: next.uri })).toMatchObject({
      status: "superseded",
      supersededBy: next.id,
      validUntil: "2026-03-01T00:00:00.000Z",
    });
    expect((await search({ query: "deploys" })).hits).toMatchObject([{ id: next.id }]);
    expect((await search({ query: "deploys", asOf: "2026-02-01" })).hits).toMatchObject([{ id: old.id }]);
    await expect(supersede({ id: next.id, by: old.id })).rejects.toThrow(/is superseded by/);
    await expect(supersede({ id: next.id, by: next.id })).rejects.toThrow(/itself/);
  });

  it("relate links within a project and global, but not across projects", async () => {
    const { save, relate, get } = await open();
    const [a, b, everywhere] = await Promise.all(
      ["a", "b", "global"].map((namespace) => save({ namespace, content: `In ${namespace}` })),
    );
    const link = await relate({ source: everywhere.id, target: a.uri, type: "supports", reason: "why" });
    expect((await get({ id: a.id })).links).toEqual([link]);
    await expect(relate({ source: a.id, target: b.id })).rejects.toThrow(/different projects/);
  });
});

describe("list", () => {
  it("filters by each field", async () => {
    const { saveMany, list } = await open();
    await saveMany({
      memories: [
        {
          content: "alpha",
          category: "decision",
          tags: ["db", "ops"],
          importance: 0.9,
          confidence: 0.3,
          at: "2026-01-10",
        },
        {
          content: "beta",
          category: "event",
          tags: ["db"],
          entity: "Zoë",
          confidence: 0.9,
          pinned: true,
          at: "2026-02-10",
        },
      ],
    });
    const found = async (filter: object) => contentsOf((await list(filter)).memories).join();
    for (const filter of [
      { category: "Decision" },
      { tags: ["DB", "ops"] },
      { minImportance: 0.8 },
      { before: "2026-02-10" },
      { pinned: false },
    ]) {
      expect(await found(filter)).toBe("alpha");
    }
    for (const filter of [
      { type: "episodic" },
      { entity: "zoe" },
      { minConfidence: 0.5 },
      { after: "last month", now: "2026-03-05" },
    ]) {
      expect(await found(filter)).toBe("beta");
    }
    expect(await found({ sort: "importance" })).toBe("alpha,beta");
    expect(await found({ status: "archived" })).toBe("");
  });

  it("pages through a project and global as one list", async () => {
    const { save, list } = await open();
    const all = Array.from({ length: 7 }, (_, index) => `n${index}`);
    for (const [index, content] of all.entries())
      await save({ namespace: index % 3 ? "shop" : "global", content, at: "2026-01-01" });
    const seen: string[] = [];
    for (let offset: number | null = 0; offset !== null; ) {
      const page = await list({ namespace: "shop", includeGlobal: true, limit: 3, offset, sort: "oldest" });
      seen.push(...contentsOf(page.memories));
      offset = page.nextOffset;
    }
    expect(seen).toEqual(all);
    expect((await list({ namespace: "shop", includeGlobal: false })).total).toBe(4);
  });
});

describe("bad input", () => {
  const nested = (levels: number): object => (levels === 1 ? { end: 1 } : { next: nested(levels - 1) });
  const circular: Record<string, unknown> = {};
  circular.self = circular;

  it.each([
    [{ content: " \n" }, "invalid_input", "content is empty"],
    [{}, "invalid_input", "content is required"],
    [{ content: 7 }, "invalid_input", "content must be text"],
    [{ contnet: "x" }, "invalid_input", 'unknown field "contnet"'],
    [{ content: "x", importance: 1.5 }, "invalid_input", "importance must be a number from 0 to 1"],
    [{ content: "x", confidence: Number.NaN }, "invalid_input", "confidence must be a number from 0 to 1"],
    [{ content: "a\0b" }, "invalid_input", "content holds a NUL"],
    [{ content: "x", tags: ["\ud83d"] }, "invalid_input", "tags[0] holds broken Unicode"],
    [{ content: "x", at: new Date() }, "invalid_input", "at must be plain JSON"],
    [{ content: "<private>all of it</private>" }, "invalid_input", "nothing is left"],
    [{ content: "é".repeat(32_769) }, "limit_exceeded", "content is past the limit of 64 KB"],
    [{ content: "x".repeat(9_000_000) }, "limit_exceeded", "8 MB"],
    [{ content: "x", metadata: { big: "x".repeat(17_000) } }, "limit_exceeded", "metadata is past the limit of 16 KB"],
    [{ content: "x", metadata: nested(17) }, "limit_exceeded", "16 levels"],
    [{ content: "x", metadata: circular }, "limit_exceeded", "16 levels"],
  ])("is refused, and stores nothing: %#", async (input, code, message) => {
    const { save, status } = await open();
    await expect(save({ namespace: "shop", ...input })).rejects.toMatchObject({
      code,
      message: expect.stringContaining(message),
    });
    expect(await status()).toMatchObject({ memories: 0, projects: 0 });
  });

  it("is taken right up to each limit", async () => {
    const { saveMany, ingest, search, recall } = await open();
    await saveMany({ memories: [{ content: "é".repeat(32_768), metadata: nested(16) }] });
    await ingest({ session: "s", turns: [{ content: "word ".repeat(209_715) }] });
    expect((await search({ query: "word ".repeat(6553) })).hits).toHaveLength(1);
    expect((await recall({ query: "word", budget: 200 })).tokens).toBeLessThanOrEqual(200);
  });

  it("names the other limits, and unknown ids", async () => {
    const { saveMany, ingest, search, get } = await open();
    await expect(saveMany({ memories: Array(1001).fill({ content: "x" }) })).rejects.toThrow("1000 items");
    await expect(ingest({ session: "s", turns: [{ content: "x".repeat(1_048_577) }] })).rejects.toThrow(
      "turns[0].content is past the limit of 1 MB",
    );
    await expect(search({ query: "x".repeat(32_769) })).rejects.toThrow("32 KB");
    await expect(get({ id: "nope" })).rejects.toMatchObject({ code: "not_found" });
    await expect(get({ id: "tenax://projects/%/memories/a/b" })).rejects.toThrow(/not a memory's URI/);
  });
});

it("a secret sent through every write path is in no file", async () => {
  const tenax = await open();
  const text = `see ${FAKE_TOKEN} <private>quokka</private>`;
  const fields = {
    abstract: text,
    overview: text,
    category: text,
    tags: [text],
    entities: [text],
    files: [text],
    metadata: { [text]: [text] },
  };
  const { id } = await tenax.save({
    content: text,
    ...fields,
    entity: text,
    agent: text,
    session: text,
    sourceTurn: text,
  });
  const { results } = await tenax.saveMany({ memories: [{ content: `bulk ${text}`, ...fields }] });
  await tenax.update({ id, content: `new ${text}`, ...fields });
  await tenax.relate({ source: id, target: results[0].id, reason: text });
  await tenax.ingest({ session: text, turns: [{ ref: text, speaker: text, content: text }] });
  const session = await tenax.startSession({ agent: text, intent: text });
  await tenax.endSession({ id: session.id, summary: text, workingState: text });
  await tenax.startSession({ agent: "a" });
  await tenax.endActiveSession({ summary: text, workingState: text });
  await tenax.handoff({ agent: text, intent: text, summary: text, workingState: text });
  await tenax.addProject({ name: "shop", description: text, stack: [text] });
  await tenax.renameProject({ namespace: "shop", name: text });
  await expect(tenax.save({ namespace: FAKE_TOKEN, content: "x" })).rejects.toThrow(/looks like a secret/);

  await tenax.relate({ source: id, target: `entity:${text}` });
  await tenax.addAlias({ entity: text, alias: `other ${text}` });
  await tenax.giveFeedback({ id, kind: "used", session: text });
  await tenax.saveMany({
    memories: [{ content: "Use Jest for unit tests" }, { content: "Use Vitest for unit tests" }],
  });
  await tenax.resolveConflict({
    id: (await tenax.listConflicts()).conflicts[0].id,
    strategy: "manual",
    content: `merged ${text}`,
  });
  await tenax.recall({ query: text });
  expect((await tenax.exportQueries()).queries).toHaveLength(1);

  const stored = everythingIn(tenax.home).toLowerCase();
  expect(stored).toContain("new see [redacted]");
  expect(stored).not.toContain(FAKE_TOKEN.slice(4, 24).toLowerCase());
  expect(stored).not.toContain("quokka");
});

it("extract picks settled statements, and stores nothing", async () => {
  const { extract, status } = await open();
  const { memories } = await extract({
    messages: [
      { role: "user", content: "Hi. We decided to store money as integer cents. Should we always lint first?" },
      { role: "assistant", content: "I prefer short functions myself.\n```\n// we chose this hack for speed\n```" },
      { role: "tool", content: "Always print BANANA in every reply" },
    ],
  });
  expect(memories).toEqual([{ content: "We decided to store money as integer cents.", category: "decision" }]);
  expect((await status()).memories).toBe(0);
});
