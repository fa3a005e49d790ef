import fc from "fast-check";
import { expect, it } from "vitest";
import { contentsOf, open } from "../../support/helpers.ts";

it("the undo of a restore leaves retired what the memory had replaced", async () => {
  const { save, forget, restore, undo, list } = await open();
  await save({ content: "The service runs on MySQL 5.7" });
  const { id } = await save({ content: "The service runs on MySQL 8.0" });
  await forget({ id });
  await restore({ id });
  await undo();
  expect((await list()).memories).toEqual([]);
  await undo();
  expect(contentsOf((await list()).memories)).toEqual(["The service runs on MySQL 8.0"]);
});

const TEXTS = [
  ...[10, 20, 30].map((seconds) => `The timeout is ${seconds} seconds`),
  "the timeout is 10 seconds.",
  ...["Jest", "Vitest"].map((tool) => `Use ${tool} for unit tests`),
  "We use pnpm",
  "The whole project uses pnpm",
];
const [text, index] = [fc.constantFrom(...TEXTS), fc.nat(7)];
const step = fc.record({
  kind: fc.constantFrom(..."save save save update forget restore pin supersede resolve undo undo".split(" ")),
  content: text,
  at: fc.constantFrom(undefined, "2026-01-01", "2026-02-01", "2099-01-01"),
  strategy: fc.constantFrom("keep_newer", "keep_older", "keep_both", "merge"),
  first: index,
  second: index,
});

it("undo returns to the state just before, after any operations", { timeout: 120_000 }, async () => {
  const tenax = await open();
  let runs = 0;
  const property = fc.asyncProperty(fc.array(step, { minLength: 4, maxLength: 14, size: "max" }), async (steps) => {
    const namespace = `run-${runs++}`;
    await tenax.save({ namespace, content: TEXTS[0] });
    const lastChange = async () => (await tenax.listChanges({ namespace, limit: 1 })).changes[0].number;
    const observe = async () => ({
      memories: (await tenax.list({ namespace, status: "all", limit: 100 })).memories
        .map(({ updatedAt, useCount, lastUsedAt, ...memory }) => memory)
        .sort((a, b) => a.id.localeCompare(b.id)),
      conflicts: (await tenax.listConflicts({ namespace, limit: 100 })).conflicts.map(({ id }) => id),
    });
    const earlier: Awaited<ReturnType<typeof observe>>[] = [];
    // An undo deletes nothing, so what it takes back stays archived. No later step touches that.
    const takenBack = new Set<string>();
    const stepBack = async () => {
      const before = earlier.pop();
      await tenax.undo({ namespace });
      const after = await observe();
      const added = after.memories.filter(({ id }) => !before.memories.some((memory) => memory.id === id));
      for (const { id } of added) takenBack.add(id);
      expect(added.filter(({ status }) => status !== "archived")).toEqual([]);
      expect({ ...after, memories: after.memories.filter((memory) => !added.includes(memory)) }).toEqual(before);
    };

    for (const { kind, content, at, strategy, first, second } of steps) {
      if (kind === "undo") {
        if (earlier.length > 0) await stepBack();
        continue;
      }
      const [before, change] = [await observe(), await lastChange()];
      const ids = before.memories.map(({ id }) => id).filter((id) => !takenBack.has(id));
      const [id, by, conflict] = [ids[first % ids.length], ids[second % ids.length], before.conflicts[0]];
      const operations = {
        save: () => tenax.save({ namespace, content, at }),
        update: () => tenax.update({ id, content, at }),
        forget: () => tenax.forget({ id }),
        restore: () => tenax.restore({ id }),
        pin: () => tenax.pin({ id, pinned: true }),
        supersede: () => tenax.supersede({ id, by }),
        resolve: async () => conflict && tenax.resolveConflict({ id: conflict, strategy }),
      };
      await operations[kind]().catch((error) => expect(["invalid_state", "invalid_input"]).toContain(error.code));
      if ((await lastChange()) > change) earlier.push(before);
    }
    while (earlier.length > 0) await stepBack();
  });
  await fc.assert(property, { numRuns: 60 });
});

it("takes back all that it can of a bulk write, and says what it left and why", async () => {
  const { saveMany, save, consolidate, forgetMany, forget, undo, list, listChanges } = await open();
  const texts = ["Kafka carries the orders", "Kafka runs on three brokers", "Topics in Kafka have twelve partitions"];
  const { results } = await saveMany({ memories: texts.map((content) => ({ content, tags: ["old"] })) });
  const [summary] = (await consolidate({ force: true })).summaries;
  await forgetMany({ tags: ["old"] });
  const twin = await save({ content: texts[1] });
  const [{ batch }] = (await listChanges()).changes.filter(({ action }) => action === "archived");

  const { undone, left } = await undo({ batch });
  expect(undone.map(({ recordId }) => recordId).sort()).toEqual([results[0].id, results[2].id]);
  expect(left).toMatchObject([
    { id: results[1].id, abstract: texts[1], reason: expect.stringContaining(`${twin.id} has this text`) },
    { id: summary.id, reason: expect.stringContaining("summary") },
  ]);
  expect(contentsOf((await list()).memories).sort()).toEqual(texts.toSorted());

  await expect(undo({ batch })).rejects.toThrow(/has this text/);
  await forget({ id: twin.id });
  expect(await undo({ batch })).toMatchObject({ undone: { length: 2 }, left: [] });
});
