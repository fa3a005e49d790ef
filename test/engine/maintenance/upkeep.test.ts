import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { consolidate } from "../../../src/engine/maintenance/upkeep/consolidate.ts";
import { memoryFrom } from "../../../src/engine/write/enrich.ts";
import { openEngine } from "../../../src/operations/invoke.ts";
import { fileOf } from "../../importers/files.ts";
import { contentsOf, open } from "../../support/helpers.ts";

const NOTHING = {
  enriched: 0,
  linked: 0,
  promoted: 0,
  archived: 0,
  merged: 0,
  retired: 0,
  disputed: 0,
  restored: 0,
  dismissed: 0,
  summarised: 0,
  weightsAdopted: 0,
  queriesPruned: 0,
  turnsExpired: 0,
};
const KAFKA = ["Kafka carries the orders", "Lag in Kafka pages the team", "Topics in Kafka have twelve partitions"];

async function withClock(options = {}) {
  let elapsed = 0;
  const clock = () => new Date(Date.parse("2026-01-01") + elapsed * 86_400_000);
  const tenax = await open({ clock, ...options });
  const saveAll = async (contents: string[], fields = {}) =>
    (await tenax.saveMany({ memories: contents.map((content) => ({ content, ...fields })) })).results.map(
      ({ id }) => id,
    );
  return { ...tenax, clock, saveAll, wait: (more: number) => (elapsed += more) };
}

describe("strength", () => {
  it("shows its seven factors, falls with time, and falls more slowly with use", async () => {
    const { saveAll, search, get, wait, recall } = await withClock();
    const [used] = await saveAll(["Otters hold hands", "Badgers dig setts"], { at: "2001-01-01" });
    const factors = async (query: string) => {
      const { explanation } = (await search({ query, explain: true })).hits[0];
      return Object.fromEntries(
        explanation.filter(({ name }) => name.startsWith("strength.")).map(({ name, value }) => [name.slice(9), value]),
      );
    };
    expect(await factors("otters")).toEqual({
      recency: 1,
      frequency: 0,
      importance: 0.5,
      utility: 0.5,
      novelty: 1,
      confidence: 0.9,
      interference: 0,
    });
    await get({ id: used });
    await recall({ query: "badgers" });
    wait(14);
    expect((await factors("badgers")).recency).toBeCloseTo(1 / Math.E, 3);
    expect((await factors("otters")).recency).toBeCloseTo(Math.exp(-1 / (1 + Math.LN2)), 3);
  });
});

describe("the lifecycle", () => {
  it("promotes what is strong and used three times", async () => {
    const { saveAll, get, upkeep, list } = await withClock();
    const [thrice, twice] = await saveAll(["Otters hold hands", "Badgers dig setts"]);
    for (const id of [thrice, thrice, thrice, twice, twice]) await get({ id });
    expect(await upkeep()).toEqual({ ...NOTHING, promoted: 1 });
    expect((await list({ term: "long" })).memories).toMatchObject([{ id: thrice }]);
  });

  it("archives an imported memory when it expires, and not again after an undo", async () => {
    const tenax = await withClock();
    await tenax.saveAll(["Otters hold hands"]);
    const [{ at }] = (await tenax.list({})).memories;
    const until = new Date(Date.parse(at) + 5 * 86_400_000);
    await tenax.import({ path: fileOf("a.json", JSON.stringify([{ text: "The gate is shut", expires_at: until }])) });
    expect(await tenax.upkeep()).toMatchObject({ archived: 0 });
    tenax.wait(6);
    expect(await tenax.upkeep()).toMatchObject({ archived: 1 });
    await tenax.undo();
    expect(await tenax.upkeep()).toMatchObject({ archived: 0 });
    expect((await tenax.list({})).memories).toHaveLength(2);
  });

  it("archives what faded, but nothing of a person's for age alone, and nothing pinned", async () => {
    const { saveAll, upkeep, wait, list, search, giveFeedback, undo } = await withClock({
      tuning: { consolidation: { afterMemories: 99 } },
    });
    await saveAll(["Otters hold hands"], { origin: "inferred", at: "2001-01-01" });
    await saveAll(["Badgers dig setts"], { origin: "inferred", pinned: true });
    await saveAll(["Herons stand still"], { importance: 0, confidence: 0.3 });
    const [wrong, rule] = await saveAll(["Foxes fly south", "Never feed the foxes"]);
    for (const id of [wrong, rule]) await giveFeedback({ id, kind: "corrected" });
    wait(29);
    expect(await upkeep()).toEqual(NOTHING);
    wait(300);
    expect(await upkeep()).toEqual({ ...NOTHING, archived: 2 });
    expect(await upkeep()).toEqual(NOTHING);
    expect(contentsOf((await list({ status: "archived", sort: "oldest" })).memories)).toEqual([
      "Otters hold hands",
      "Foxes fly south",
    ]);
    expect((await search({ query: "otters", status: "archived" })).hits).toHaveLength(1);
    await undo();
    expect(await upkeep()).toEqual(NOTHING);
  });

  it("keeps what agents are still given, until they no longer are", async () => {
    const { saveAll, upkeep, wait, recall } = await withClock();
    await saveAll(["Otters hold hands"], { origin: "inferred" });
    wait(300);
    expect((await recall({ query: "do otters hold hands?" })).hits).toHaveLength(1);
    wait(7);
    expect((await upkeep()).archived).toBe(0);
    wait(30);
    expect((await upkeep()).archived).toBe(1);
  });

  it("follows the user's numbers", async () => {
    const { saveAll, upkeep } = await withClock({
      tuning: { lifecycle: { archiveAfterDays: 0, archiveStrength: 0.9 } },
    });
    await saveAll(["Otters hold hands"], { origin: "observed" });
    expect((await upkeep()).archived).toBe(1);
    await expect(open({ tuning: { lifecycle: { archiveStrength: 2 } } })).rejects.toThrow(
      "tuning.lifecycle.archiveStrength must be",
    );
  });
});

describe("consolidation", () => {
  it("is due after 24 hours and five new memories", async () => {
    const { saveAll, consolidate, wait } = await withClock();
    const due = async () => (await consolidate({ checkOnly: true })).due;
    await saveAll(["a1", "a2", "a3", "a4"]);
    expect(await consolidate()).toMatchObject({ due: false, ran: false, newMemories: 4 });
    await saveAll(["a5"]);
    wait(0.01);
    expect((await consolidate()).ran).toBe(true);
    await saveAll(["b1", "b2", "b3", "b4", "b5"]);
    expect(await due()).toBe(false);
    wait(1);
    expect(await due()).toBe(true);
  });

  it("sums a cluster up once, in its own words, and lets the summary go when a source changes", async () => {
    const { saveAll, consolidate, get, update, list, search } = await withClock();
    const ids = await saveAll([...KAFKA, "Lunch is at noon"]);
    const expected = { content: `About Kafka:\n- ${KAFKA.join("\n- ")}`, sources: ids.slice(0, 3) };
    expect((await consolidate({ dryRun: true })).summaries).toEqual([{ id: null, ...expected }]);
    expect((await list()).total).toBe(4);
    const [{ id }] = (await consolidate({ force: true })).summaries;
    expect((await get({ id })).links.map(({ type, target }) => [type, target])).toEqual(
      expected.sources.map((source) => ["derived_from", source]),
    );
    expect((await consolidate({ force: true })).summaries).toEqual([]);
    expect((await search({ query: "Kafka partitions" })).hits[0].id).toBe(ids[2]);
    await update({ id: ids[2], content: "Topics in Kafka have six partitions" });
    expect((await search({ query: "twelve" })).hits).toEqual([]);
  });

  it("clusters by similarity, and merges the duplicates that edits made", async () => {
    const { saveAll, consolidate, update, get, restore } = await withClock({ embedder: "local" });
    await saveAll([
      "Invoices are emailed to customers monthly",
      "Customers can download their monthly invoices",
      "Late monthly invoices cost customers a fee",
    ]);
    const [kept, folded] = await saveAll(["The office plants are watered on Mondays", "Unrelated for now"], {
      tags: ["x"],
    });
    await update({ id: folded, content: "the office plants are watered on mondays!", tags: ["y"] });
    expect(await consolidate({ force: true })).toMatchObject({
      merged: [{ kept, folded }],
      summaries: [{ content: expect.stringMatching(/^Related notes:/), sources: { length: 3 } }],
    });
    expect(await get({ id: kept })).toMatchObject({ tags: ["x", "y"], sources: { length: 1 } });
    await restore({ id: folded });
    expect((await consolidate({ force: true })).merged).toEqual([]);
  });

  it("keeps an edit that is made while it runs, and quotes nothing outdated", async () => {
    const { saveAll, home, update, list } = await withClock();
    const [id] = await saveAll(KAFKA);
    const engine = await openEngine({ home, cwd: home, embedder: "none" });
    const write = engine.store.write.bind(engine.store);
    engine.store.write = async (...args) => {
      await update({ id, content: "Kafka carries the refunds" });
      return write(...args);
    };
    await consolidate(engine, { force: true });
    await engine.close();
    expect(contentsOf((await list({ sort: "oldest" })).memories)).toEqual([
      "Kafka carries the refunds",
      ...KAFKA.slice(1),
    ]);
  });
});

it("backfills what nobody stated, and each can be filtered on", async () => {
  const { home, save, backfill, list, clock } = await withClock();
  await save({ content: "Worried that Redis might leak", importance: 0.1, emotion: "curiosity" });
  const engine = await openEngine({ home, embedder: "none" });
  const [{ id }] = await engine.store.catalogue.all();
  const bare = await memoryFrom({ content: "Proud that Dana verified the Kafka fix" }, "local", clock());
  await engine.store.write(id, { at: bare.at, principal: "local", agent: null }, ({ memories }) => memories.add(bare));
  await engine.close();

  expect([await backfill(), await backfill()]).toEqual([{ enriched: 1 }, { enriched: 0 }]);
  for (const filter of [{ emotion: "pride" }, { certainty: "verified" }, { entity: "kafka" }, { minImportance: 0.5 }]) {
    expect((await list(filter)).memories).toMatchObject([{ id: bare.id }]);
  }
  expect((await list({ certainty: "uncertain" })).memories).toMatchObject([{ emotion: "curiosity", importance: 0.1 }]);
});

it("no sequence of saves, merges, upkeep and undo loses content or leaves a chain without a current end", {
  timeout: 120_000,
}, async () => {
  const tenax = await withClock({ tuning: { consolidation: { afterHours: 0, afterMemories: 0 } } });
  const texts = [
    ...[1, 2, 3].flatMap((seconds) => [
      `The Kafka timeout is ${seconds} seconds`,
      `the Kafka timeout is ${seconds} seconds!`,
    ]),
    ...["Jest", "Vitest", "Mocha"].map((tool) => `Use ${tool} for Kafka tests`),
    ...["Use tabs", "We use tabs", "Never use tabs", ...KAFKA],
  ];
  const step = fc.oneof(
    {
      weight: 5,
      arbitrary: fc.record({
        content: fc.constantFrom(...texts),
        origin: fc.constantFrom("saved", "inferred"),
        at: fc.constantFrom(undefined, "2025-01-01", "2025-06-01"),
      }),
    },
    {
      weight: 2,
      arbitrary: fc.record({ strategy: fc.constantFrom("merge", "keep_newer", "keep_older", "keep_both") }),
    },
    { weight: 1, arbitrary: fc.record({ days: fc.constantFrom(0, 400) }) },
    { weight: 3, arbitrary: fc.record({ undo: fc.option(fc.nat(20)) }) },
  );
  let round = 0;
  const seen = new Set<string>();
  await fc.assert(
    fc.asyncProperty(fc.array(step, { minLength: 8, maxLength: 25 }), async (steps) => {
      const namespace = `n${round++}`;
      const all = async () => (await tenax.list({ namespace, status: "all", limit: 1000 })).memories;
      const saved: [string, string][] = [[(await tenax.save({ namespace, content: "Start" })).id, "Start"]];
      for (const each of steps) {
        const before = await all();
        tenax.wait(each.days ?? 0);
        try {
          const [conflict] = (await tenax.listConflicts({ namespace })).conflicts;
          if (each.content) saved.push([(await tenax.save({ namespace, ...each })).id, each.content]);
          else if (each.strategy && conflict) await tenax.resolveConflict({ id: conflict.id, strategy: each.strategy });
          else if ("days" in each) await tenax.upkeep({ namespace });
          else if ("undo" in each)
            await tenax.undo({ namespace, id: each.undo === null ? undefined : before[each.undo % before.length].id });
        } catch (error) {
          expect(error.code, error.message).toBe("invalid_state");
          expect(await all()).toEqual(before);
        }
        const byId = new Map((await all()).map((memory) => [memory.id, memory]));
        for (const memory of byId.values()) {
          let end = memory;
          for (let hops = 0; end.supersededBy && hops <= byId.size; hops++) end = byId.get(end.supersededBy);
          if (memory.status === "superseded") expect(end.status).toBe("active");
        }
      }
      for (const [id, content] of saved) {
        const { changes } = await tenax.history({ id });
        expect([...contentsOf(changes), ...changes.flatMap(({ sources }) => sources)]).toContain(content);
      }
      for (const { reason } of (await tenax.listChanges({ namespace, limit: 1000 })).changes) seen.add(reason);
    }),
    { numRuns: 60 },
  );
  expect([...seen]).toEqual(
    expect.arrayContaining(["restated", "value-changed", "negated", "resolution", "undo", "faded", "consolidated"]),
  );
});
