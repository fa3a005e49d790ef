import { createServer } from "node:http";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { memoryFrom } from "../../../src/engine/write/enrich.ts";
import { openConflict } from "../../../src/engine/write/reconcile.ts";
import { retire } from "../../../src/engine/write/revise.ts";
import { openEngine } from "../../../src/operations/invoke.ts";
import { contentsOf, hashingEmbedder, open, temporaryFolder } from "../../support/helpers.ts";

const embedder = hashingEmbedder("words", 256);
const limit = (count: number) => `The rate limit is ${count} requests`;
const current = async ({ list }) => contentsOf((await list()).memories).sort();

describe("an import", () => {
  async function exported(contents: string[], at: string) {
    const [tenax, path] = [await open(), join(temporaryFolder(), "export.jsonl")];
    await tenax.saveMany({ memories: contents.map((content) => ({ content, at })) });
    await tenax.export({ path });
    return path;
  }

  it("is reconciled with what is here, and undo parts the two again", async () => {
    const path = await exported([limit(500), "Otters hold hands"], "2026-02-01");
    const here = await open();
    const { id } = await here.save({ content: limit(100), at: "2026-01-01" });
    await here.save({ content: "Otters hold hands" });
    await here.import({ path });
    expect(await current(here)).toEqual(["Otters hold hands", limit(500)]);
    await here.undo();
    await here.upkeep();
    expect((await here.get({ id })).status).toBe("active");
    expect((await here.list()).total).toBe(4);
  });

  it("that is too large for that is reconciled by upkeep, though its ids are older than the last run", async () => {
    const filler = Array.from({ length: 500 }, (_, index) => `w${index}`);
    const path = await exported([limit(500), ...filler], "2026-02-01");
    const here = await open();
    await here.save({ content: limit(100), at: "2026-02-01" });
    await here.upkeep();
    await here.import({ path });
    expect(await here.upkeep()).toMatchObject({ disputed: 1, retired: 0 });
    expect(await here.upkeep()).toMatchObject({ disputed: 0 });
  });
});

it("what the rules alone only marked or missed is judged again when the model is there", async () => {
  const without = await open();
  const written = ["The app is written in Ruby", "The app is written in Elixir"];
  const allergy = ["User is allergic to peanuts", "The user has a peanut allergy"];
  for (const [index, content] of [...written, ...allergy].entries())
    await without.save({ content, at: `2026-01-0${index + 1}` });
  expect(await without.upkeep()).toMatchObject({ retired: 0, merged: 0 });
  expect((await without.conflictStats()).open).toBe(1);

  const tenax = await open({ home: without.home, embedder });
  expect(await tenax.upkeep()).toMatchObject({ retired: 1, merged: 1 });
  expect(await current(tenax)).toEqual([written[1], expect.stringContaining("peanut")]);
});

it("no save waits for the model's download, and one with no close neighbour does not start it", async () => {
  const asked: string[] = [];
  const hub = createServer((request) => void asked.push(request.url));
  await new Promise<void>((listening) => hub.listen(0, "127.0.0.1", listening));
  onTestFinished(() => void hub.close().closeAllConnections());
  const env = { HF_ENDPOINT: `http://127.0.0.1:${hub.address().port}` };
  const { save, settle } = await open({ embedder, env, modelDir: temporaryFolder() });
  const { id } = await save({ content: "The app is written in Ruby" });
  await save({ content: "Otters hold hands" });
  await settle();
  expect(asked).toEqual([]);
  expect(await save({ content: "The app is written in Elixir" })).toMatchObject({ superseded: [], conflicts: [id] });
  await expect.poll(() => asked).toEqual([expect.stringContaining("nli-deberta")]);
});

it("brings back what earlier rules retired wrongly, unless a person agreed, and only once", async () => {
  const home = temporaryFolder();
  const engine = await openEngine({ home, cwd: home, embedder: "none" });
  onTestFinished(engine.close);
  const tenax = await open({ home, embedder });
  await tenax.save({ content: "Otters hold hands" });
  const [namespace] = await engine.store.catalogue.all();
  const [now, { principal }] = [new Date(), engine];
  const asBefore = (first: string, second: string, act = "retire") =>
    engine.store.write(namespace.id, { at: now.toISOString(), principal, agent: null }, async (writer) => {
      const [older, newer] = await Promise.all(
        [first, second].map((content) => memoryFrom({ content }, principal, now)),
      );
      for (const memory of [older, newer]) await writer.memories.add(memory);
      const cause = { reason: "value-changed" } as const;
      if (act === "retire") await retire(writer, older, newer, cause, now);
      else await openConflict(writer, newer, { other: older, ...cause }, now);
      return older.id;
    });
  const wrong = await asBefore("The database is Postgres", "The database is slow");
  const doubtful = await asBefore("The queue is Kafka", "The queue is Beanstalk");
  const right = await asBefore(limit(100), limit(500));
  const accepted = await asBefore("Staging uses Postgres 15", "Staging uses Redis 7");
  await asBefore("I prefer semicolons in Java files", "I prefer short names in Java files", "dispute");
  await tenax.settleReview({ ids: [accepted], verdict: "accept" });
  const statuses = async () =>
    Promise.all([wrong, doubtful, right, accepted].map(async (id) => (await tenax.get({ id })).status));

  expect(await tenax.upkeep()).toMatchObject({ restored: 2, dismissed: 1 });
  expect(await statuses()).toEqual(["active", "active", "superseded", "superseded"]);
  expect((await tenax.listConflicts()).conflicts).toMatchObject([{ older: { id: doubtful } }]);
  await tenax.undo({ id: wrong });
  expect(await tenax.upkeep()).toMatchObject({ restored: 0, dismissed: 0 });
  expect((await statuses())[0]).toBe("superseded");
});
