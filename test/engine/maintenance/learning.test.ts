import { describe, expect, it } from "vitest";
import { RECIPES } from "../../../src/model/search.ts";
import { contentsOf, everythingIn, open } from "../../support/helpers.ts";

it("feedback adjusts importance once for an occasion", async () => {
  const { save, giveFeedback, recall, upkeep, get, feedbackStats } = await open();
  const [good, bad] = [await save({ content: "Otters hold hands" }), await save({ content: "Foxes fly south" })];
  await recall({ query: "otters" });
  expect(await giveFeedback({ id: good.id, kind: "used" })).toMatchObject({ applied: true, importance: 0.55 });
  expect(await giveFeedback({ id: good.id, kind: "used" })).toMatchObject({ applied: false, importance: 0.55 });
  await recall({ query: "otters" });
  expect((await giveFeedback({ id: good.id, kind: "used" })).importance).toBe(0.6);
  for (const kind of ["ignored", "corrected"]) await giveFeedback({ id: bad.id, kind, session: "s" });
  await upkeep();
  expect([(await get({ id: good.id })).importance, (await get({ id: bad.id })).importance]).toEqual([0.6, 0.32]);
  expect(await feedbackStats()).toMatchObject({
    total: 4,
    byKind: { used: 2, ignored: 1, corrected: 1 },
    usefulness: 0.5,
    mostUseful: [{ id: good.id }],
    leastUseful: [{ id: bad.id }],
  });
});

describe("recipes", () => {
  const [exact, important, recent] = [
    "Cache keys",
    "The cache is what the whole shop stands on, with its keys",
    "Someone mentioned the cache and its keys in passing today",
  ];
  async function threeWays() {
    const tenax = await open({ namespace: "shop" });
    await tenax.addProject({ name: "shop" });
    await tenax.save({ content: exact, at: "2020-01-01", importance: 0.3, category: "pattern" });
    await tenax.save({ content: important, at: "2020-01-01", importance: 1, namespace: "global" });
    await tenax.save({ content: recent, importance: 0.3, category: "event" });
    return {
      ...tenax,
      first: async (input: object) => (await tenax.search({ query: "cache keys", ...input })).hits[0].content,
    };
  }

  it("favour what they are named for", async () => {
    const { first } = await threeWays();
    const firsts = await Promise.all(
      ["default", "rank_fusion", "importance_focused", "recency_focused"].map((recipe) => first({ recipe })),
    );
    expect(firsts).toEqual([exact, exact, important, recent]);
    expect(await first({ typePriorities: { episodic: 5 } })).toBe(recent);
    expect(await first({ recipe: "balanced", namespacePriorities: { shop: 0.1 } })).toBe(important);
  });

  it.each(RECIPES)("%s explains its scores", async (recipe) => {
    const { hits } = await (await threeWays()).search({ query: "cache keys", recipe, explain: true });
    expect(hits).toHaveLength(3);
    for (const { score, explanation } of hits)
      expect(explanation.reduce((sum, part) => sum + part.value * part.weight, 0)).toBeCloseTo(score, 9);
  });
});

describe("a namespace's own weights", () => {
  /** For each topic, one memory repeats a word of the query and a longer one has both of them. */
  async function taught(prefer: "first" | "second") {
    const tenax = await open({ namespace: "shop" });
    const topics = Array.from({ length: 36 }, (_, index) => [`k${index}x`, `k${index}y`]);
    const filler = (index: number) => Array.from({ length: 60 }, (_, word) => `w${index}n${word}`).join(" ");
    await tenax.saveMany({
      memories: topics.flatMap(([a, b], index) => [
        { content: `${a} ${a} ${a}` },
        { content: `${b} ${filler(index)} ${a}` },
        { content: `${b} ${filler(index + 99)}` },
      ]),
    });
    const ranked = async ([a, b]: string[], namespace = "shop") =>
      (await tenax.search({ namespace, query: `${a} ${b}`, propagateDepth: 0 })).hits;
    for (const topic of topics) {
      const [first, second] = await ranked(topic);
      await tenax.recall({ query: topic.join(" ") });
      await tenax.giveFeedback({ id: { first, second }[prefer].id, kind: "used" });
    }
    return { ...tenax, top: async () => contentsOf(await ranked(topics[0]))[0] };
  }

  it("are adopted when they beat the defaults on held-back queries", async () => {
    const { top, learn, upkeep } = await taught("second");
    const before = await top();
    expect((await learn()).fits[1]).toMatchObject({
      mode: "keyword",
      adopted: true,
      queries: 36,
      defaultScore: 0.5,
      fittedScore: 1,
    });
    expect(await top()).not.toBe(before);
    expect((await upkeep()).weightsAdopted).toBe(0);
    await learn({ reset: true });
    expect(await top()).toBe(before);
  });

  it("are not when the defaults do as well", async () => {
    expect((await (await taught("first")).learn()).fits).toMatchObject([
      { adopted: false, queries: 0 },
      { adopted: false, defaultScore: 1 },
    ]);
  });
});

describe("the query log", () => {
  async function asked(queryLog: object) {
    let now = "2026-01-01";
    const tenax = await open({ tuning: { queryLog }, clock: () => new Date(now) });
    await tenax.save({ content: "Otters hold hands" });
    await tenax.recall({ query: "otters zanzibar" });
    now = "2026-03-01";
    await tenax.recall({ query: "otters" });
    return { ...tenax, logged: async () => (await tenax.exportQueries()).queries };
  }

  it("can be exported, ages out, and can be deleted", async () => {
    const { logged, upkeep, deleteQueries } = await asked({ retentionDays: 30 });
    expect(await logged()).toMatchObject([
      { query: "otters", candidates: [{ given: true }] },
      { query: "otters zanzibar" },
    ]);
    expect((await upkeep()).queriesPruned).toBe(1);
    expect([await deleteQueries(), await logged()]).toEqual([{ deleted: 1 }, []]);
  });

  it.each([
    ["hashed", 2],
    ["off", 0],
  ])("holds no query's text when it is %s", async (mode, count) => {
    const { logged, home } = await asked({ mode });
    expect(await logged()).toHaveLength(count);
    expect(everythingIn(home)).not.toContain("zanzibar");
  });
});
