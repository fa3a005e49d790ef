import { expect, it } from "vitest";
import { open } from "../../support/helpers.ts";

const RULE = "Never put semicolons in shell scripts";

async function withHabits() {
  const tenax = await open({ namespace: "shop" });
  const at = new Date().toISOString();
  const record = (key: string) =>
    tenax.recordConversation({
      host: "codex",
      key,
      isOver: true,
      commands: ["pnpm lint", "pnpm test", "git commit"],
      turns: [{ ref: "1", speaker: "user", content: key === "a" ? RULE : `Rework page ${key}`, at }],
      finds: key === "a" ? [{ content: RULE, category: "preference", origin: "said", at, ref: "1" }] : [],
    });
  for (const key of ["a", "b", "c"]) await record(key);
  return { tenax, record, before: await tenax.profile() };
}

it("keeps out what was removed, whatever is read or worked out again, and leaves its evidence", async () => {
  const { tenax, record, before } = await withHabits();
  const other = await tenax.save({ content: "The lint step runs `pnpm lint`" });
  const given = async () => [(await tenax.context()).text, (await tenax.recall({ query: RULE })).text].join();
  expect(await given()).toContain("semicolons");
  for (const { id } of [before.preferences[0], before.patterns[0], before.workflows[0]])
    await tenax.removeFromProfile({ id });
  await expect(tenax.removeFromProfile({ id: before.patterns[0].id })).rejects.toThrow(/not in your profile/);
  await expect(tenax.removeFromProfile({ id: other.id })).rejects.toThrow(/not in your profile/);

  for (const key of ["a", "d"]) await record(key);
  await tenax.upkeep();
  const { preferences, patterns, workflows } = await tenax.profile();
  expect([preferences, workflows]).toEqual([[], []]);
  expect(patterns.map(({ id }) => id)).toEqual(before.patterns.slice(1).map(({ id }) => id));
  expect(await given()).not.toMatch(/semicolons|Runs `/);
  expect((await tenax.list()).memories.map(({ id }) => id)).toEqual([other.id]);
  expect((await tenax.listTranscripts()).transcripts).toHaveLength(4);
});

it("keeps none of a removed habit's commands once their project is purged", async () => {
  const { tenax, before } = await withHabits();
  await tenax.removeFromProfile({ id: before.workflows[0].id });
  await tenax.purge({ namespace: "shop", everything: true });
  expect(JSON.stringify(await tenax.list({ namespace: "global", status: "all" }))).not.toContain("pnpm");
});

it("takes a removal back, as often as it is made", async () => {
  const { tenax, before } = await withHabits();
  const idsIn = ({ preferences, patterns, workflows }) =>
    [...preferences, ...patterns, ...workflows].map(({ id }) => id);
  for (const id of [...idsIn(before), ...idsIn(before)]) {
    const { undo } = await tenax.removeFromProfile({ id });
    expect(idsIn(await tenax.profile())).not.toContain(id);
    await tenax.undo(undo);
    expect(idsIn(await tenax.profile())).toEqual(idsIn(before));
  }
  expect((await tenax.list()).memories).toHaveLength(1);
});

it("keeps a habit out when the memory that stands for its removal is purged", async () => {
  const { tenax, before } = await withHabits();
  for (const { id } of [before.patterns[0], before.workflows[0]]) await tenax.removeFromProfile({ id });
  const removed = await tenax.profile();
  const { memories } = await tenax.list({ namespace: "global", status: "archived" });
  expect(memories).toHaveLength(2);
  for (const { id } of memories) await tenax.purge({ id });
  expect(await tenax.profile()).toEqual(removed);
});

it("names the lists that it has cut short", async () => {
  const { tenax, before } = await withHabits();
  expect(before.truncated).toEqual([]);
  const commands = Array.from({ length: 16 }, (_, index) => `make part${index}`);
  for (const key of ["d", "e", "f"])
    await tenax.recordConversation({ host: "codex", key, isOver: true, commands, turns: [], finds: [] });
  await tenax.saveMany({
    memories: Array.from({ length: 50 }, (_, index) => ({ content: `taste${index}x`, category: "preference" })),
  });
  expect((await tenax.profile()).truncated).toEqual(["preferences", "patterns", "workflows", "history"]);
});
