import { describe, expect, it } from "vitest";
import { contentsOf, hashingEmbedder, open, temporaryFolder } from "../../support/helpers.ts";

describe.each(["none", "local"] as const)("with embedder %s", (embedder) => {
  it("puts first the memory that holds a query's punctuation or script", async () => {
    const { saveMany, search } = await open({ embedder });
    const holders = {
      "OPS-417": "The outage is tracked in OPS-417 with the rest of the notes from that night",
      "3.2.1": "We pinned the old parser to 3.2.1 after the regression",
      "@acme/ui": "Buttons and other shared widgets come from @acme/ui",
      "a::b": "The linker cannot find a::b in release builds",
      NOT: "The column was made NOT NULL in the spring",
      '"': 'Names with a " break the export',
      "'": "Escape ' in shell arguments",
      "C++": "The codec is written in C++ for speed",
      "100%": "Coverage stays at 100% for the ledger",
      缓存: "部署前先清理redis缓存",
      redis: "部署前先清理redis缓存",
    };
    const decoys = [
      "OPS-418 has 417 comments",
      "3.2.10",
      "1.2.3",
      "@acme/ui-kit",
      "acme ui",
      "b a",
      "Do not note this",
      "C and C#",
      "100 rows",
      "存款",
    ];
    await saveMany({ memories: [...Object.values(holders), ...decoys].map((content) => ({ content })) });
    for (const [query, content] of Object.entries(holders))
      expect((await search({ query })).hits[0]?.content, query).toBe(content);
    for (const query of ["(", "a OR", "NEAR(a b)", "*", "x:y^", "\\", "😀"])
      await expect(search({ query })).resolves.toHaveProperty("hits");
  });

  it("understands a turn through the question before it and its speaker", async () => {
    const { ingest, search, settle } = await open({ embedder });
    const say = (speaker: string, content: string) => ({ speaker, content });
    await ingest({
      session: "a",
      turns: [
        say("Ada", "Hello there, how is work?"),
        say("Ben", "Busy as ever."),
        say("Ada", "Which instrument did you take up?"),
        say("Ben", "I went for the cello, and my teacher is very patient with me."),
      ],
    });
    await ingest({
      session: "b",
      turns: [say("Ben", "The weather is awful."), say("Ada", "I took up running by the river with my sister.")],
    });
    await settle();
    const [first] = (await search({ query: "What instrument does Ben play?" })).hits;
    expect(first).toMatchObject({
      type: "turn",
      session: "a",
      speaker: "Ben",
      content: expect.stringContaining("cello"),
    });
  });

  it("favours what is from a date named in words", async () => {
    const { saveMany, search } = await open({ embedder });
    const days = { payments: "2025-10-02", search: "2026-11-17", login: "2026-11-18" };
    await saveMany({ memories: Object.entries(days).map(([part, at]) => ({ content: `An outage hit ${part}`, at })) });
    const found = async (query: string) => contentsOf((await search({ query, now: "2026-11-19T12:00:00Z" })).hits);
    expect((await found("outage last Tuesday"))[0]).toBe("An outage hit search");
    expect((await found("what happened yesterday"))[0]).toBe("An outage hit login");
    expect((await found("outages since January"))[2]).toBe("An outage hit payments");
  });

  it("explains each score in parts that add up to it", async () => {
    const { save, ingest, search } = await open({ embedder });
    await save({ content: "The cache is Redis" });
    await ingest({ session: "s", turns: [{ content: "Is the cache warm?" }] });
    const { hits, mode } = await search({ query: "cache", explain: true });
    expect(mode).toBe(embedder === "none" ? "keyword" : "hybrid");
    expect(hits.map(({ type }) => type)).toEqual(["memory", "turn"]);
    for (const { score, explanation } of hits)
      expect(explanation.reduce((sum, part) => sum + part.contribution, 0)).toBeCloseTo(score, 9);
  });
});

it.each(["local", "wasm"] as const)(
  "finds a paraphrase with no word in common, on the %s runtime",
  async (embedder) => {
    const { saveMany, search } = await open({ embedder });
    const contents = ["Invoices are sent monthly", "The dog sees the vet on Fridays", "Logs rotate at midnight"];
    await saveMany({ memories: contents.map((content) => ({ content })) });
    expect((await search({ query: "puppy doctor appointment" })).hits[0]).toMatchObject({
      content: contents[1],
      source: "vector",
    });
  },
);

it("lets relevance decide over importance and recency", async () => {
  const { save, search } = await open();
  await save({ content: "Staging deploys need the VPN", importance: 0, confidence: 0.1, at: "2020-01-01" });
  await save({ content: "Deploys are announced in chat", importance: 1, pinned: true });
  expect((await search({ query: "staging deploys" })).hits[0].content).toBe("Staging deploys need the VPN");
});

it("applies a filter before it cuts the candidates down", async () => {
  const { saveMany, search } = await open();
  const crowd = Array.from({ length: 300 }, (_, index) => ({ content: `queue n${index}` }));
  await saveMany({
    memories: [
      { content: "A long note that mentions the queue once among many other words", tags: ["rare"] },
      ...crowd,
    ],
  });
  expect((await search({ query: "queue", tags: ["rare"] })).hits).toHaveLength(1);
});

it("reads a project with global, and all projects but sealed ones on request", async () => {
  const { save, search, addProject } = await open();
  for (const namespace of ["a", "b", "secret", "global"]) await save({ namespace, content: `Note of ${namespace}` });
  await addProject({ name: "secret", sealed: true });
  const found = async (input: object) =>
    (await search({ query: "note", ...input })).hits.map((hit) => hit.namespace).sort();
  expect(await found({ namespace: "a" })).toEqual(["a"]);
  expect(await found({ namespace: "a", includeGlobal: true })).toEqual(["a", "global"]);
  expect(await found({ namespace: "a", allProjects: true })).toEqual(["a", "b", "global"]);
  expect(await found({ namespace: "secret", includeGlobal: true })).toEqual(["global", "secret"]);
  expect(await found({ namespace: "unknown" })).toEqual([]);
});

it("ignores a turn that it has, with a ref or without", async () => {
  const { ingest } = await open();
  const turns = [{ ref: 1, content: "one" }, { content: "yes" }, { content: "yes" }];
  expect(await ingest({ session: "s", turns })).toEqual({ added: 3, ignored: 0 });
  expect(await ingest({ session: "s", turns: [...turns, { content: "more" }] })).toEqual({ added: 1, ignored: 3 });
});

describe("vectors", () => {
  it("are filled in once the model is there; until then search is by keyword and says why once", async () => {
    const without = await open({ embedder: "local", modelDir: temporaryFolder() });
    await without.save({ content: "The dog sees the vet on Fridays" });
    await without.settle();
    expect(await without.search({ query: "dog" })).toMatchObject({ mode: "keyword", hits: [{ source: "keyword" }] });
    expect(without.notices).toEqual([expect.stringMatching(/^Keyword search only: the model is not in/)]);
    expect((await without.status()).pendingVectors).toBe(1);

    const later = await open({ home: without.home, embedder: "local" });
    expect(await later.search({ query: "puppy" })).toMatchObject({ mode: "hybrid", hits: [{ source: "vector" }] });
    expect((await later.status()).pendingVectors).toBe(0);
  });

  it("of different models never mix, and search works across each switch", async () => {
    const home = temporaryFolder();
    for (const [model, dimensions] of [
      ["small", 384],
      ["large", 768],
      ["other", 768],
      ["small", 384],
    ] as const) {
      const { save, search, close } = await open({ home, embedder: hashingEmbedder(model, dimensions) });
      await save({ content: "apples and pears" });
      await save({ content: `saved under ${model}` });
      const [{ content, explanation }] = (await search({ query: "apples and pears", explain: true })).hits;
      expect(content).toBe("apples and pears");
      expect(explanation.find(({ name }) => name === "meaning").value).toBeCloseTo(1, 2);
      await close();
    }
  });

  it("do not hold up a caller that will not wait for the model", async () => {
    let release = () => {};
    const downloaded = new Promise<void>((resolve) => (release = resolve));
    const slow = hashingEmbedder("slow", 32);
    const embedder = { model: slow.model, embed: (texts: string[]) => downloaded.then(() => slow.embed(texts)) };
    const { save, search, settle } = await open({ embedder, modelWaitMs: 10 });
    await save({ content: "apples" });
    expect((await search({ query: "apples" })).mode).toBe("keyword");
    release();
    await settle();
    expect((await search({ query: "apples" })).mode).toBe("hybrid");
  });
});

describe("timeline", () => {
  async function history() {
    const tenax = await open();
    const contents = ["Adopted Redis", "Hired a designer", "Redis ran out of memory", "Moved office", "Opened a shop"];
    const { results } = await tenax.saveMany({
      memories: contents.map((content, month) => ({ content, at: `2026-0${month + 1}-15` })),
    });
    const shown = async (input: object) =>
      (await tenax.timeline(input)).memories.map(({ content }) => contents.indexOf(content));
    return { ...tenax, ids: results.map(({ id }) => id), shown };
  }

  it("goes around an anchor by time, or by hotness", async () => {
    const { ids, shown, get } = await history();
    expect(await shown({ anchor: ids[2], before: 1, after: 5 })).toEqual([1, 2, 3, 4]);
    await get({ id: ids[0] });
    await get({ id: ids[4] });
    expect(await shown({ anchor: ids[2], before: 1, after: 1, by: "hotness" })).toEqual([0, 2, 4]);
  });

  it("follows an entity through what was retired", async () => {
    const { ids, shown, forget } = await history();
    await forget({ id: ids[0] });
    expect(await shown({ entity: "redis" })).toEqual([0, 2]);
  });

  it("covers a date range, both ends included", async () => {
    const { shown } = await history();
    expect(await shown({ from: "2026-02-15", to: "2026-04-15" })).toEqual([1, 2, 3]);
    expect(await shown({ during: "since April", now: "2026-06-01" })).toEqual([3, 4]);
    await expect(shown({ from: "2026-05", to: "2026-01" })).rejects.toThrow(/ends before it starts/);
  });
});
