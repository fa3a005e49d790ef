// store.jsonl is the export of a store into which 0.1.0 imported each entry of input/, with `--project shop`.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { open } from "../support/helpers.ts";

const FIXTURE = join(import.meta.dirname, "../fixtures/first-import");
const namespace = "shop";

async function importAll(tenax, dryRun = false) {
  const totals = { added: 0, updated: 0 };
  for (const name of readdirSync(join(FIXTURE, "input")).sort()) {
    const { counts } = await tenax.import({ path: join(FIXTURE, "input", name), namespace, dryRun });
    totals.added += counts.memory.added;
    totals.updated += counts.memory.updated;
  }
  return totals;
}

const stored = async (tenax, status = "active") => (await tenax.list({ namespace, status, limit: 100 })).memories;
const current = async (tenax) => (await stored(tenax)).map(({ content, tags }) => [content, ...tags].join(" #")).sort();

async function upgraded() {
  const tenax = await open();
  await tenax.import({ path: join(FIXTURE, "store.jsonl") });
  const idOf = async (text: string) => (await stored(tenax)).find(({ content }) => content.endsWith(text)).id;
  return { tenax, idOf };
}

const EXPECTED = [
  "Ada: Sits in the Oslo office",
  "Always store dates in UTC.",
  "Backups go to tape #cheap, slow #storage",
  "Cron: We schedule with cron.\nRuled out: A queue",
  "Prices include tax. #tax",
  "Receipts are sent by mail. #mail",
  "Reviews > Checks: make check",
  "Reviews > Do: Approve small changes",
  "Reviews > Never: Approve small changes to billing alone",
  "Reviews > Never: Edit the lock file by hand",
  "Reviews > Never: Merge on Fridays",
  "Standup is at ten",
  "Status: On hold. Supersedes ADR 1. Timers: We schedule with timers.",
  "Tom: Sits in the Oslo office",
  "ada: Cycles to work",
  "tom: Cycles to work",
];

test("a first import keeps the meaning of each record", async () => {
  const tenax = await open();
  await importAll(tenax);
  expect(await current(tenax)).toEqual(EXPECTED);
  expect(await importAll(tenax)).toEqual({ added: 0, updated: 0 });
  expect(await current(tenax)).toEqual(EXPECTED);
});

test("importing again corrects what 0.1.0 misread, under the same ids", async () => {
  const { tenax, idOf } = await upgraded();
  const [before, id] = [await current(tenax), await idOf("Fridays")];
  expect(before).toContain("Reviews: Merge on Fridays");
  const planned = await importAll(tenax, true);
  expect(await current(tenax)).toEqual(before);
  expect(await importAll(tenax)).toEqual(planned);
  expect(await current(tenax)).toEqual(EXPECTED);
  expect(await idOf("Never: Merge on Fridays")).toBe(id);
  expect(await tenax.get({ id: await idOf("by mail.") })).toMatchObject({ at: "2025-05-05T10:00:00.000Z" });
  expect(await importAll(tenax)).toEqual({ added: 0, updated: 0 });
  expect(await current(tenax)).toEqual(EXPECTED);
});

test("what a person did to a misread memory stays", async () => {
  const { tenax, idOf } = await upgraded();
  await tenax.forget({ id: await idOf("Fridays") });
  await tenax.update({ id: await idOf("by hand"), content: "Let npm write the lock file" });
  for (const _ of [1, 2]) await importAll(tenax);
  const others = EXPECTED.filter((text) => !/Fridays|by hand/.test(text));
  expect(await current(tenax)).toEqual([...others, "Let npm write the lock file"].sort());
});
