import { describe, expect, it } from "vitest";
import { open } from "../../support/helpers.ts";
import { freshDatabaseUrl } from "../../support/postgres.ts";

const shop = async () => open({ namespace: "shop", embedder: "none", databaseUrl: await freshDatabaseUrl() });
const labelsOf = ({ nodes }) => nodes.map(({ label }) => label);

describe("a way into the graph", () => {
  it("starts from the most mentioned entities, and the memories that join them", async () => {
    const tenax = await shop();
    const joining = await tenax.save({ content: "Kafka feeds Redis" });
    const memories = ["carts", "prices", "locks", "quotas"].map((what) => ({ content: `Redis holds the ${what}` }));
    await tenax.saveMany({ memories: [...memories, { content: "Kafka keeps a week of orders" }] });
    await tenax.forget({ id: (await tenax.save({ content: "Redis and Kafka share a host" })).id });
    const graph = await tenax.recentGraph({ limit: 5 });
    expect(labelsOf(graph).slice(0, 3)).toEqual(["Redis", "Kafka", "Kafka feeds Redis"]);
    expect(labelsOf(graph)).toContain("Kafka keeps a week of orders");
    expect(graph.edges.filter(({ source }) => source === joining.id)).toHaveLength(2);
    expect([graph.nodes.length, graph.truncated, (await tenax.recentGraph({})).truncated]).toEqual([5, true, false]);
  });

  it("finds entities by the start of their names, and walks all projects when asked", async () => {
    const tenax = await shop();
    await tenax.save({ content: "Redis holds the carts" });
    await tenax.save({ content: "Redis is read by React" });
    await tenax.save({ namespace: "blog", content: "Kafka feeds Redis" });
    await tenax.forget({ id: (await tenax.save({ content: "Gone", entity: "Relic" })).id });
    const names = async (input) => (await tenax.findEntities(input)).entities.map(({ name }) => name);
    expect(await names({ prefix: "RE", allProjects: true })).toEqual(["React", "Redis"]);
    expect(await names({ prefix: "redis" })).toEqual(["Redis"]);
    expect([await names({ prefix: "k" }), await names({ prefix: "%" })]).toEqual([[], []]);
    const ends = { source: "entity:React", target: "entity:Kafka" };
    expect((await tenax.shortestPath(ends)).nodes).toEqual([]);
    expect((await tenax.shortestPath({ ...ends, allProjects: true })).nodes).toHaveLength(5);
    const cutShort = await tenax.shortestPath({ ...ends, allProjects: true, limit: 2 });
    expect(cutShort).toEqual({ nodes: [], edges: [], truncated: true });
    expect(labelsOf(await tenax.traverse({ id: "entity:Redis", allProjects: true }))).toContain("Kafka");
  });
});

describe("sessions and transcripts", () => {
  it("gives a session between its neighbours, and pages them", async () => {
    const tenax = await shop();
    const first = await tenax.handoff({ agent: "a", summary: "One" });
    const second = await tenax.handoff({ agent: "b", summary: "Two", parent: first.id });
    const third = await tenax.handoff({ agent: "c", summary: "Three", parent: second.id });
    const chain = { namespace: "shop", session: second, hasTranscript: false, before: [first], after: [third] };
    expect(await tenax.sessionChain({ namespace: "blog", session: second.id })).toEqual(chain);
    expect((await tenax.sessionChain({ session: third.id })).before).toEqual([first, second]);
    expect((await tenax.sessionChain({ session: "unknown" })).namespace).toBeNull();
    expect((await tenax.listSessions({ offset: 1, limit: 1 })).sessions).toEqual([second]);
  });

  it("lists transcripts behind a long one, and opens one at a turn", async () => {
    const tenax = await shop();
    const turns = (count, day) =>
      Array.from({ length: count }, (_, ref) => ({ ref, content: `Turn ${ref}`, at: `2026-03-0${day}T10:00:00Z` }));
    await tenax.ingest({ session: "old", turns: turns(2, 1) });
    await tenax.ingest({ session: "tied", turns: turns(3, 2) });
    await tenax.ingest({ session: "very long", turns: turns(520, 2) });
    const { transcripts } = await tenax.listTranscripts({ offset: 1 });
    expect(transcripts.map(({ session, turns }) => `${session} ${turns}`)).toEqual(["tied 3", "old 2"]);

    const read = (input) => tenax.readTranscript({ session: "very long", limit: 10, ...input });
    const [{ id }] = (await read({ offset: 400 })).turns;
    const page = await read({ around: id });
    expect([page.turns[5].id, page.nextOffset, page.firstOffset]).toEqual([id, 405, 0]);
    expect((await read({ around: id, limit: 1 })).turns[0].id).toBe(id);
    expect((await read({ session: "old", around: id })).turns).toHaveLength(2);
  });
});
