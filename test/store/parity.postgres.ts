import { expect, it } from "vitest";
import { open } from "../support/helpers.ts";
import { freshDatabaseUrl } from "../support/postgres.ts";

const clock = () => new Date("2026-03-01T12:00:00Z");

/** Ids differ between runs, so each becomes its place in order of first sight. Sums may differ in their last digits. */
function comparable(answer: unknown, ids: string[]) {
  const placeOf = (id: string) => `#${ids.includes(id) ? ids.indexOf(id) : ids.push(id) - 1}`;
  const text = JSON.stringify(answer, (key, value) =>
    key === "tokens" ? undefined : typeof value === "number" ? Number(value.toFixed(6)) : value,
  );
  return JSON.parse(text.replace(/\b[0-9A-Z]{26}\b|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}/g, placeOf));
}

async function answersOf(databaseUrl: string | undefined) {
  const tenax = await open({ databaseUrl, namespace: "shop", clock });
  const [answers, ids] = [[], []];
  const ask = async (name: string, input?: object) => {
    const answer = await tenax[name](input);
    answers.push([name, comparable(answer, ids)]);
    return answer;
  };
  const contents = [
    "Redis holds the session cache",
    "The Kafka timeout is 1 s",
    "The Kafka timeout is now 2 s",
    "Use Jest for unit tests",
    "Use Vitest for unit tests",
    "Zoë keeps Redis and Kafka on the staging cluster",
    "Redis holds the session cache",
  ];
  const { results } = await ask("saveMany", { memories: contents.map((content) => ({ content, tags: ["Ops", "b"] })) });
  const [{ id }, , { id: other }] = results;
  const turns = ["Is the cache warm?", "Yes, Redis is warm", "And Kafka?", "Slow :-("];
  await ask("ingest", {
    session: "s",
    turns: turns.map((content, index) => ({ content, speaker: index % 2 ? "bo" : "Zed" })),
  });
  const link = await ask("relate", { source: id, target: other });
  await ask("update", { id, content: "Redis holds the page cache" });
  await ask("addAlias", { entity: "Redis", alias: "the cache" });
  await ask("giveFeedback", { id, kind: "used" });
  await ask("startSession", { agent: "a", intent: "Tune" });
  await ask("handoff", { agent: "a", summary: "Tuned" });
  const [conflict] = (await ask("listConflicts")).conflicts;
  await ask("resolveConflict", { id: conflict.id, strategy: "merge" });
  for (const name of ["pin", "get", "history", "traverse", "forget", "restore"]) await ask(name, { id });

  // A token makes the store a shared one, whose every query carries the viewer's conditions.
  for (const _ of ["alone", "shared"]) {
    for (const query of ["Kafka timeout", "what did Zed say of the cache today", ":-(", "zoe"]) {
      await ask("search", { query, explain: true });
      await ask("recall", { query });
    }
    await ask("shortestPath", { source: id, target: "entity:kafka" });
    await ask("subgraph", { entity: "Redis" });
    await ask("readTranscript", { session: "s" });
    for (const name of READS) await ask(name);
    await tenax.createToken({ agent: "b" });
  }
  await ask("unrelate", { id: link.id });
  await ask("save", { content: "The office moved to Leeds" });
  for (const name of ["undo", "consolidate", "backfill", "upkeep", "list"]) await ask(name);
  await ask("deleteNamespace", { namespace: "shop", force: true });
  expect((await tenax.doctor()).checks.filter(({ name, status }) => /store/i.test(name) && status !== "ok")).toEqual(
    [],
  );
  return answers;
}

const READS = [
  "list",
  "timeline",
  "context",
  "listEntities",
  "pageRank",
  "listChanges",
  "listSessions",
  "listProjects",
  "listTranscripts",
  "listNamespaces",
];

it("the engine gives the same answers on both stores", async () => {
  expect(await answersOf(await freshDatabaseUrl())).toEqual(await answersOf(undefined));
});
