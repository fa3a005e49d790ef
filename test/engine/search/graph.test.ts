import { describe, expect, it } from "vitest";
import { contentsOf, open } from "../../support/helpers.ts";

async function holding(contents: string[], options = {}) {
  const tenax = await open(options);
  const { results } = await tenax.saveMany({ memories: contents.map((content) => ({ content })) });
  return {
    ...tenax,
    ids: results.map(({ id }) => id),
    found: async (input: object) => contentsOf((await tenax.search(input)).hits),
  };
}

describe("retrieval through the graph", () => {
  const backend = "Our backend is built with FastAPI";

  it.each(["none", "local"])(
    "joins Python to FastAPI through a memory that names both, with embedder %s",
    async (embedder) => {
      const { search } = await holding(["Flask and FastAPI are Python frameworks", backend, "Lunch is at noon"], {
        embedder,
      });
      expect((await search({ query: "Python", explain: true })).hits[1]).toMatchObject({
        content: backend,
        explanation: expect.arrayContaining([expect.objectContaining({ name: "graph" })]),
      });
    },
  );

  it("joins them through a link between the two entities, within the filter", async () => {
    const { found, relate } = await holding([backend]);
    expect(await found({ query: "python" })).toEqual([]);
    await relate({ source: "entity:FastAPI", target: "entity:Python", type: "part_of" });
    expect(await found({ query: "python" })).toEqual([backend]);
    expect(await found({ query: "python", category: "event" })).toEqual([]);
  });

  it("goes one hop, or more on request", async () => {
    const contents = ["Checkout is slow", "The index was missing", "A migration dropped it", "Nobody reviewed that"];
    const { found, relate, ids } = await holding(contents);
    for (const index of [0, 1, 2]) await relate({ source: ids[index], target: ids[index + 1], type: "caused_by" });
    expect(await found({ query: "checkout" })).toEqual(contents.slice(0, 2));
    expect(await found({ query: "checkout", propagate: true })).toEqual(contents.slice(0, 3));
    expect(await found({ query: "checkout", propagateDepth: 3, recipe: "graph_blend" })).toEqual(contents);
  });

  it("is not flooded by a hub", async () => {
    const spokes = Array.from({ length: 40 }, (_, index) => `Redis note n${index}`);
    const { found, relate, ids } = await holding(["Sessions live in Redis", ...spokes]);
    expect(await found({ query: "sessions", limit: 50 })).toHaveLength(1);
    for (const target of ids.slice(1)) await relate({ source: ids[0], target });
    expect((await found({ query: "sessions", limit: 50 })).length).toBeLessThanOrEqual(6);
  });
});

it("links a new memory to those like it", async () => {
  const { get, ids } = await holding(
    ["Invoices are emailed to customers monthly", "Customers can download their monthly invoices", "The cat is asleep"],
    { embedder: "local" },
  );
  expect((await get({ id: ids[1] })).links).toMatchObject([{ target: ids[0], type: "related_to", automatic: true }]);
  expect((await get({ id: ids[2] })).links).toEqual([]);
});

it("traverses, finds the shortest path, and ranks by centrality", async () => {
  const { relate, ids, traverse, shortestPath, subgraph, pageRank, forget } = await holding([
    "Kafka carries orders",
    "Lag hurts Kafka",
    "Alerts page us",
    "Unrelated",
  ]);
  await relate({ source: ids[2], target: ids[1], type: "depends_on" });
  const idsOf = ({ nodes }: { nodes: { id: string }[] }) => nodes.map(({ id }) => id);
  expect(idsOf(await traverse({ id: ids[2], depth: 2 }))).toEqual([ids[2], ids[1], "entity:kafka"]);
  expect(idsOf(await traverse({ id: ids[2], depth: 5, types: ["depends_on"] }))).toEqual([ids[2], ids[1]]);
  expect(await traverse({ id: ids[2], depth: 5, limit: 2 })).toMatchObject({ truncated: true, nodes: { length: 2 } });

  const path = await shortestPath({ source: ids[0], target: ids[2] });
  expect([idsOf(path), path.edges.map(({ type }) => type)]).toEqual([
    [ids[0], "entity:kafka", ids[1], ids[2]],
    ["mentions", "mentions", "depends_on"],
  ]);
  const lengthOf = async (options: object): Promise<number> =>
    (await shortestPath({ source: ids[0], target: ids[2], ...options })).nodes.length;
  expect([await lengthOf({ depth: 3 }), await lengthOf({ depth: 2 })]).toEqual([4, 0]);
  expect([await lengthOf({ types: ["mentions"] }), await lengthOf({ target: ids[0] })]).toEqual([0, 1]);
  expect((await shortestPath({ source: ids[0], target: ids[3] })).nodes).toEqual([]);

  const { nodes } = await pageRank();
  expect(nodes.reduce((sum, { rank }) => sum + rank, 0)).toBeCloseTo(1, 9);
  expect([idsOf({ nodes }).slice(0, 2).sort(), nodes.at(-1).id]).toEqual([[ids[1], "entity:kafka"], ids[3]]);

  await forget({ id: ids[0] });
  expect(await subgraph({ entity: "kafka" })).toMatchObject({
    nodes: [{ label: "Kafka", kind: "entity" }, { id: ids[1] }, { id: ids[2] }],
  });
  await expect(traverse({ id: ids[1], depth: 11 })).rejects.toThrow("from 1 to 10");
});

it("refuses an invalid link, and changes nothing", async () => {
  const { relate, unrelate, ids, status } = await holding(["Apples", "Bricks", "Clouds"]);
  const first = await relate({ source: ids[0], target: ids[1], type: "supersedes" });
  await relate({ source: ids[1], target: ids[2], type: "supersedes" });
  await expect(relate({ source: ids[2], target: ids[0], type: "supersedes" })).rejects.toThrow(/cycle/);
  await expect(relate({ source: ids[0], target: ids[0] })).rejects.toThrow(/itself/);
  await expect(relate({ source: ids[0], target: "nope" })).rejects.toMatchObject({ code: "not_found" });
  await expect(relate({ source: ids[0], target: ids[1], type: "likes" })).rejects.toThrow(/must be one of/);
  expect((await status()).links).toBe(2);
  await unrelate({ id: first.id });
  expect((await status()).links).toBe(1);
});

it("files an entity's aliases under one name, past and future", async () => {
  const { addAlias, save, list, listEntities, undo } = await holding([
    "Orders are in postgres",
    "The biller is down",
    "Ask Ines about the billing service",
  ]);
  await addAlias({ entity: "Redis", alias: "postgres" });
  await undo();
  expect((await list({ entity: "redis" })).total).toBe(0);
  expect(await addAlias({ entity: "billing service", alias: "biller" })).toMatchObject({ updated: 1 });
  await save({ content: "Restarted biller" });
  expect([(await list({ entity: "Biller" })).total, (await list({ entity: "psql" })).total]).toEqual([3, 1]);
  expect((await listEntities({ limit: 1 })).entities).toEqual([
    { name: "billing service", type: "service", aliases: ["biller"], mentions: 3 },
  ]);
  expect((await listEntities({ type: "person" })).entities).toMatchObject([{ name: "Ines" }]);
});

it("undo after a link was removed takes back no earlier write", async () => {
  const { relate, unrelate, save, undo, get, ids } = await holding(["Apples", "Bricks"]);
  const link = await relate({ source: ids[0], target: ids[1] });
  const { id } = await save({ content: "Clouds" });
  await unrelate({ id: link.id });
  await expect(undo()).rejects.toThrow(/removed a link/);
  expect((await get({ id })).status).toBe("active");
});

it("counts each of a node's neighbours once, however few are listed", async () => {
  const tenax = await open();
  const memories = Array.from({ length: 12 }, (_, index) => ({ content: `ticket${index}x`, entity: "Redis" }));
  const ids = (await tenax.saveMany({ memories })).results.map(({ id }) => id);
  await tenax.save({ namespace: "global", content: "Redis is fast" });
  await tenax.forget({ id: ids[0] });
  for (const source of [ids[1], "entity:Valkey"]) await tenax.relate({ source, target: "entity:Redis" });

  const few = await tenax.listNeighbours({ id: "entity:REDIS", limit: 5 });
  expect(few).toMatchObject({ total: 13, truncated: true, nodes: { length: 6 } });
  const all = await tenax.listNeighbours({ id: "entity:redis", limit: 13 });
  expect(all).toMatchObject({ total: 13, truncated: false, nodes: { length: 14 } });
  const ofMemory = await tenax.listNeighbours({ id: ids[1] });
  expect(ofMemory.total).toBe(ofMemory.nodes.length - 1);
});
