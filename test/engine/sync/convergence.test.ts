// Faults of merging in their smallest form. `npm run check:sync` looks for more.
import { setTimeout } from "node:timers/promises";
import { describe, expect, it } from "vitest";
import { contentsOf, everythingIn } from "../../support/helpers.ts";
import { CACHE, DEPLOYS, LINTER, pair, replica } from "./exchange/support.ts";

const namespace = "shop";
const ITEM = { path: ["settings"], key: "theme" };
const put = ({ tenax }, text: string) => tenax.putItems({ namespace, items: [{ ...ITEM, value: { text } }] });
const itemOf = async ({ tenax }) => (await tenax.getItem({ namespace, ...ITEM })).item;
/** So that the next change has a later stamp. */
const tick = () => setTimeout(3);

async function inTurn(...replicas) {
  for (const each of replicas) await each.sync();
}

/** Two replicas that have one memory. */
async function sharing() {
  const { remote, a, b } = await pair();
  const id = await a.save("Invoices are sent on Mondays");
  await inTurn(a, b);
  return { remote, a, b, id };
}

it("does not bring back a text that its writer had replaced before the pull", async () => {
  const { a, b, id } = await sharing();
  for (const content of [CACHE, DEPLOYS]) {
    await a.tenax.update({ id, content });
    await a.sync();
  }
  await tick();
  await b.tenax.update({ id, content: LINTER });
  await b.sync();
  expect(await b.contents()).toEqual([DEPLOYS, LINTER]);
});

it("does not decide between two items by a copy that is out of date", async () => {
  const { a, b } = await sharing();
  await put(a, "light");
  await a.sync();
  await tick();
  await put(b, "dark");
  await tick();
  await put(a, "sepia");
  await inTurn(a, b, a);
  for (const each of [a, b]) expect((await itemOf(each))?.value).toEqual({ text: "sepia" });
});

it("refuses to give an item back the key that another has taken", async () => {
  const { a, b } = await sharing();
  await put(a, "light");
  const { id } = await itemOf(a);
  await tick();
  await put(b, "dark");
  await inTurn(b, a);
  await expect(a.tenax.undo({ id })).rejects.toMatchObject({
    code: "invalid_state",
    message: expect.stringContaining("key or URI"),
  });
  expect((await itemOf(a))?.value).toEqual({ text: "dark" });
});

it("gives a new machine the first text of a memory that a merge made", async () => {
  const { remote, a, b, id } = await sharing();
  await a.tenax.update({ id, content: CACHE });
  await tick();
  await b.tenax.update({ id, content: DEPLOYS });
  await inTurn(a, b);
  const copy = (await b.tenax.list({ namespace })).memories.find(({ content }) => content === CACHE);
  await b.tenax.update({ id: copy.id, content: LINTER });
  remote.files.clear();
  const fresh = await replica(remote);
  await inTurn(b, fresh);
  expect(contentsOf((await fresh.tenax.history({ id: copy.id })).changes)).toEqual([CACHE, LINTER]);
});

it("carries the second purge of a text that was saved again before the first had travelled", async () => {
  const { a, b } = await sharing();
  await b.save(CACHE);
  await a.tenax.purge({ id: await a.save(CACHE) });
  const id = await a.save(CACHE);
  await a.sync();
  await a.tenax.purge({ id });
  await inTurn(a, b, a);
  for (const each of [a, b]) expect(await each.contents()).not.toContain(CACHE);
});

it("keeps two edits of one millisecond in the history", async () => {
  const { a, b, id } = await sharing();
  const now = new Date();
  for (const { engine } of [a, b]) engine.clock = () => now;
  await a.tenax.update({ id, content: CACHE });
  await b.tenax.update({ id, content: DEPLOYS });
  await inTurn(a, b, a);
  for (const { tenax } of [a, b])
    expect(contentsOf((await tenax.history({ id })).changes)).toEqual(expect.arrayContaining([CACHE, DEPLOYS]));
});

describe("a purge reaches the copy that another replica has kept", () => {
  const SECRET = "the quokka's vault";
  const say = ({ tenax }, content: string) =>
    tenax.ingest({ namespace, session: "talk", turns: [{ ref: "1", content }] });

  async function expectErased({ remote, a, b }) {
    await inTurn(a, b, a);
    for (const text of [remote.text, everythingIn(a.home), everythingIn(b.home)]) expect(text).not.toContain(SECRET);
  }

  async function endedOnBoth() {
    const { remote, a, b } = await sharing();
    const { id } = await a.tenax.startSession({ namespace, agent: "codex" });
    await inTurn(a, b);
    await a.tenax.endSession({ id, summary: SECRET });
    await tick();
    await b.tenax.endSession({ id, summary: DEPLOYS });
    await inTurn(a, b);
    return { remote, a, b, id };
  }

  it("of an item", async () => {
    const { remote, a, b } = await sharing();
    await put(a, "light");
    await inTurn(a, b);
    await put(a, SECRET);
    await tick();
    await put(b, "dark");
    await inTurn(a, b);
    await a.tenax.purge({ id: (await itemOf(a)).id });
    await expectErased({ remote, a, b });
  });

  it("of a handoff", async () => {
    const { remote, a, b, id } = await endedOnBoth();
    await a.tenax.purge({ namespace, session: id });
    await expectErased({ remote, a, b });
  });

  it("of a handoff, when only that copy is purged", async () => {
    const { remote, a, b, id } = await endedOnBoth();
    await a.sync();
    const { sessions } = await b.tenax.listSessions({ namespace });
    await b.tenax.purge({ namespace, session: sessions.find(({ summary }) => summary === SECRET).id });
    await expectErased({ remote, a: b, b: a });
    const fresh = await replica(remote);
    await fresh.sync();
    expect((await fresh.tenax.listSessions({ namespace })).sessions).toMatchObject([{ id, summary: DEPLOYS }]);
  });

  it("of a turn, also when it is purged where the copy is", async () => {
    const { remote, a, b } = await sharing();
    await say(a, SECRET);
    await say(b, "zebras have stripes");
    await inTurn(a, b, a);
    await b.tenax.purge({ namespace, session: "talk" });
    await expectErased({ remote, a: b, b: a });
  });

  it("of a turn", async () => {
    const { remote, a, b } = await sharing();
    await say(a, SECRET);
    // Neither has a stamp, so the greater text wins.
    await say(b, "zebras have stripes");
    await inTurn(a, b);
    await a.tenax.purge({ namespace, session: "talk" });
    await expectErased({ remote, a, b });
  });
});
