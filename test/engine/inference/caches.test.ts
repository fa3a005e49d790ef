import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { engineFor } from "../../../src/engine/core/callers.ts";
import { tenaxOver } from "../../../src/operations/client.ts";
import { invoke, openEngine } from "../../../src/operations/invoke.ts";
import { contentsOf, hashingEmbedder, open, repository, temporaryFolder } from "../../support/helpers.ts";

const FACT = "Invoices are stored in PostgreSQL";
const query = "where are invoices stored";

async function cached(options = {}) {
  const time = { now: Date.parse("2026-03-01T12:00:00Z") };
  const tenax = await open({ clock: () => new Date(time.now), ...options });
  await tenax.cacheStats();
  const { id } = await tenax.save({ content: FACT });
  const hits = async () => (await tenax.cacheStats()).results.hits;
  return { tenax, id, time, hits };
}

async function team() {
  const home = temporaryFolder();
  const server = await openEngine({ home, cwd: home, embedder: hashingEmbedder("words", 64) });
  onTestFinished(server.close);
  const [ann, bob, admin] = ["ann", "bob", "root"].map((principal) => {
    const identity = { principal, admin: principal === "root", roles: [], readOnly: false };
    const call = (name, input, narrowing) =>
      invoke(engineFor(server, identity, { namespace: "shop", narrowing }), name, input);
    return tenaxOver(call, {});
  });
  await admin.cacheStats();
  await ann.createNamespace({ name: "shop" });
  for (const permission of ["read", "write"]) await ann.grant({ namespace: "shop", principal: "bob", permission });
  await bob.joinNamespace({ namespace: "shop" });
  return { ann, bob, admin, server };
}

const seenBy = async (tenax) => contentsOf((await tenax.search({ query })).hits);

test("the caches start with a process's second query", async () => {
  const home = temporaryFolder();
  const engine = await openEngine({ home, cwd: home, embedder: "none" });
  onTestFinished(engine.close);
  await invoke(engine, "search", { query });
  expect(engine.embeddings.caches.results).toBeUndefined();
  await invoke(engine, "search", { query });
  expect(engine.embeddings.caches.results.counts().entries).toBe(1);
});

test("a repeated query is answered from the cache, with a copy of its own, and a recall is still logged", async () => {
  const { tenax, hits } = await cached();
  for (const ask of [tenax.search, tenax.recall]) {
    const first = await ask({ query });
    const original = structuredClone(first);
    first.hits[0].content = "spoilt";
    (await ask({ query })).hits.length = 0;
    expect(await ask({ query })).toEqual(original);
  }
  expect(await hits()).toBe(4);
  const { queries } = await tenax.exportQueries();
  expect(new Set(queries.map(({ id }) => id)).size).toBe(3);
});

test("a change by another process is seen at once, and so is a use", async () => {
  const { tenax, id, hits } = await cached();
  const other = await open({ home: tenax.home });
  const score = async () => (await tenax.search({ query })).hits[0].score;
  const before = await score();
  await other.save({ content: FACT });
  expect(await score()).toBeGreaterThan(before);
  await other.forget({ id });
  expect(await seenBy(tenax)).toEqual([]);
  await other.ingest({ session: "s", turns: [{ ref: "1", speaker: "user", content: "invoices are late" }] });
  expect(await seenBy(tenax)).toEqual(["invoices are late"]);
  expect(await hits()).toBe(0);
});

test("no result is kept while vectors are still to come", async () => {
  const { tenax: writer } = await cached();
  const embedder = hashingEmbedder("words", 64);
  const reader = await open({ home: writer.home, embedder, readOnly: true });
  await reader.cacheStats();
  const before = await reader.search({ query });
  await (await open({ home: writer.home, embedder })).settle();
  expect((await reader.search({ query })).hits[0].score).toBeGreaterThan(before.hits[0].score);
  await reader.search({ query });
  expect((await reader.cacheStats()).results).toMatchObject({ hits: 1, misses: 2 });
});

test("the loss of a memory's file is told at once", async () => {
  const cwd = repository();
  writeFileSync(join(cwd, "ledger.ts"), "export const ledger = openLedger('old');\n");
  const { tenax } = await cached({ cwd });
  await tenax.save({ content: "The ledger opens lazily", files: ["ledger.ts"] });
  const stale = async () => (await tenax.search({ query: "ledger" })).hits[0].stale;
  expect(await stale()).toBeUndefined();
  rmSync(join(cwd, "ledger.ts"));
  expect(await stale()).toHaveLength(1);
});

test("results expire", async () => {
  const { tenax, time, hits } = await cached();
  await tenax.search({ query });
  expect(await tenax.evictCaches()).toEqual({ dropped: 0 });
  time.now += 30_000;
  await tenax.search({ query });
  expect(await hits()).toBe(0);
  time.now += 30_000;
  expect(await tenax.evictCaches()).toEqual({ dropped: 1 });
  expect(await tenax.cacheStats()).toMatchObject({ entries: 0, bytes: 0, evictions: 1 });
});

test("a text is embedded once, and the cache stays within its bytes", async () => {
  const [{ model, embed }, asked] = [hashingEmbedder("words", 256), []];
  const embedder = { model, embed: (texts) => asked.push(...texts) && embed(texts) };
  const { tenax } = await cached({ embedder, tuning: { cache: { embeddingMegabytes: 0.01 } } });
  expect(await tenax.warmCache({ texts: [query, query] })).toEqual({ warmed: 1 });
  await tenax.search({ query });
  expect(asked).toEqual([FACT, query]);
  await tenax.warmCache({ texts: Array.from({ length: 50 }, (_, n) => `text ${n}`) });
  const { embeddings, entries } = await tenax.cacheStats();
  expect(embeddings).toMatchObject({ hits: 1, entries: 8, evictions: 44 });
  expect(embeddings.bytes).toBeLessThanOrEqual(0.01 * 2 ** 20);
  expect(await tenax.clearCaches()).toEqual({ dropped: entries });
});

test("both can be switched off", async () => {
  const tuning = { cache: { embeddingMegabytes: 0, resultMegabytes: 0 } };
  const { tenax } = await cached({ embedder: hashingEmbedder("words", 64), tuning });
  for (let round = 0; round < 3; round++) expect(await seenBy(tenax)).toEqual([FACT]);
  expect(await tenax.warmCache({ texts: [query] })).toEqual({ warmed: 0 });
  expect(await tenax.cacheStats()).toMatchObject({ hits: 0, misses: 0, entries: 0 });
});

test("nothing is shared between principals, sub-agents or roles", async () => {
  const { ann, bob } = await team();
  const scout = ann.as({ agent: "scout" });
  await scout.save({ content: FACT, visibility: "private" });
  expect([await seenBy(scout), await seenBy(ann.as({ agent: "other" })), await seenBy(bob)]).toEqual([[FACT], [], []]);
  await bob.save({ content: "Old invoices sit on tape", visibility: "system" });
  expect(await seenBy(ann.as({ agent: "a", roles: ["monitor"] }))).toHaveLength(1);
  expect(await seenBy(ann.as({ agent: "a", roles: ["planner"] }))).toEqual([]);
});

test("no result outlives a revoked grant, or its memory's being made private", async () => {
  const { ann, bob } = await team();
  const { id } = await ann.save({ content: FACT });
  await ann.save({ content: "Paper invoices go in the blue box", visibility: "team" });
  await ann.save({ content: "Late invoices cost five percent" });
  expect(await seenBy(bob)).toHaveLength(3);
  await ann.update({ id, visibility: "private" });
  expect(await seenBy(bob)).toHaveLength(2);
  await ann.revoke({ namespace: "shop", principal: "bob", permission: "write" });
  expect(await seenBy(bob)).toEqual(["Late invoices cost five percent"]);
  await ann.revoke({ namespace: "shop", principal: "bob", permission: "read" });
  expect(await seenBy(bob)).toEqual([]);
});

test("only an admin counts or clears another's entries, and a hit tells of nobody else's query", async () => {
  const { ann, bob, admin } = await team();
  await ann.save({ content: FACT });
  await seenBy(ann);
  await seenBy(ann);
  expect(await bob.cacheStats()).toMatchObject({ hits: 0, misses: 0, entries: 0 });
  await seenBy(bob);
  expect(await bob.cacheStats()).toMatchObject({ hits: 0, misses: 2 });
  expect(await bob.clearCaches()).toEqual({ dropped: 2 });
  expect(await admin.cacheStats()).toMatchObject({ hits: 1, entries: 3 });
  expect(await admin.clearCaches()).toEqual({ dropped: 3 });
});

test("fillVectors covers only what the caller sees and may write", async () => {
  const { ann, bob, server } = await team();
  const keywordOnly = await openEngine({ home: server.config.home, embedder: "none" });
  onTestFinished(keywordOnly.close);
  const annWithoutModel = engineFor(keywordOnly, { principal: "ann", admin: false, roles: [], readOnly: false });
  await invoke(annWithoutModel, "save", { namespace: "shop", content: FACT });
  await invoke(annWithoutModel, "save", { namespace: "shop", content: "My pay rose", visibility: "private" });
  await invoke(annWithoutModel, "save", { namespace: "diary", content: "I like rain" });
  expect(await bob.fillVectors()).toEqual({ filled: 1, remaining: 0 });
  expect(await ann.fillVectors()).toEqual({ filled: 2, remaining: 0 });
});
