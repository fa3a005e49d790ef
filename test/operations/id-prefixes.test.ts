import { expect, it } from "vitest";
import { newId } from "../../src/model/ids.ts";
import { open } from "../support/helpers.ts";

const start = (id: string) => id.slice(0, 13);

it("makes ids that sort in order and differ in their first 13 characters, even within one millisecond", () => {
  const ids = Array.from({ length: 5000 }, newId);
  expect(ids).toEqual(ids.toSorted());
  expect(new Set(ids.map(start)).size).toBe(ids.length);
  for (const id of ids) expect(id).toMatch(/^[0-9A-HJKMNP-TV-Z]{26}$/);
});

it("takes a prefix for each kind of id, in either case", async () => {
  const tenax = await open();
  const namespace = "shop";
  const { results } = await tenax.saveMany({
    namespace,
    memories: [{ content: "Use Jest for Kafka tests" }, { content: "Otters hold hands" }],
  });
  const [jest, otters] = results.map(({ id }) => id);
  expect((await tenax.get({ id: start(otters).toLowerCase() })).id).toBe(otters);

  const link = await tenax.relate({ source: start(jest), target: start(otters) });
  expect(link).toMatchObject({ source: jest, target: otters });
  expect((await tenax.unrelate({ id: start(link.id) })).id).toBe(link.id);

  await tenax.save({ namespace, content: "Use Vitest for Kafka tests" });
  const [conflict] = (await tenax.listConflicts({ namespace })).conflicts;
  expect((await tenax.resolveConflict({ id: start(conflict.id), strategy: "keep_both" })).id).toBe(conflict.id);

  const session = await tenax.startSession({ namespace, agent: "one" });
  const draft = { content: "Beavers build dams", session: start(session.id), supersedes: [start(otters)] };
  const [saved] = (await tenax.saveMany({ namespace, memories: [draft] })).results;
  expect(saved.superseded).toEqual([otters]);
  expect((await tenax.get({ id: saved.id })).session).toBe(session.id);
  expect((await tenax.endSession({ id: start(session.id) })).id).toBe(session.id);

  await tenax.ingest({ namespace, session: "chat", turns: [{ content: "Where is the runbook?" }] });
  const [turn] = (await tenax.listTurns({ namespace })).turns;
  expect((await tenax.inspect({ id: start(turn.id) })).rows.turns).toHaveLength(1);
  expect(await tenax.readTurn({ id: start(turn.id) })).toEqual(await tenax.readTurn({ id: turn.id }));
  expect((await tenax.deleteTurns({ ids: [start(turn.id)] })).deleted).toBe(1);

  const tokens = [await tenax.createToken({ user: "ada" }), await tenax.createToken({ user: "bo" })];
  await expect(tenax.revokeToken({ id: tokens[0].id.slice(0, 4) })).rejects.toThrow(/ada[\s\S]*bo|bo[\s\S]*ada/);
  expect((await tenax.revokeToken({ id: start(tokens[1].id) })).id).toBe(tokens[1].id);
});

it("lists the candidates of an ambiguous prefix, and changes nothing", async () => {
  const tenax = await open();
  const memories = Array.from({ length: 7 }, (_, index) => ({ content: `Animal${index} lives in zone${index}` }));
  const { results } = await tenax.saveMany({ namespace: "zoo", memories });
  const error = await tenax.forget({ id: results[0].id.slice(0, 4) }).catch((thrown) => thrown);
  expect(error.code).toBe("invalid_input");
  expect(error.message.split("\n").slice(1)).toEqual([
    ...results.slice(0, 5).map(({ id }, index) => `  ${id}  zoo: ${memories[index].content}`),
    "  and more",
  ]);
  expect((await tenax.list({ namespace: "zoo" })).total).toBe(7);
  for (const id of ["0ZZZ", results[0].id.slice(0, 3)])
    await expect(tenax.get({ id })).rejects.toMatchObject({ code: "not_found" });
});

it("matches neither what the caller may not read nor a sealed project's records", async () => {
  const tenax = await open();
  const seen = await tenax.save({ namespace: "shop", content: "Otters hold hands" });
  const hidden = [
    await tenax.save({ namespace: "shop", content: "Badgers dig", agent: "other", visibility: "private" }),
    await tenax.save({ namespace: "elsewhere", content: "Beavers build dams" }),
  ];
  await tenax.addProject({ name: "elsewhere", sealed: true });
  const agent = tenax.as({ agent: "one" });
  expect((await agent.get({ id: seen.id.slice(0, 4) })).id).toBe(seen.id);
  for (const { id } of hidden) await expect(agent.get({ id: start(id) })).rejects.toMatchObject({ code: "not_found" });
  await expect(tenax.get({ id: start(hidden[1].id) })).rejects.toMatchObject({ code: "not_found" });
  expect((await tenax.timeline({ namespace: "elsewhere", anchor: start(hidden[1].id) })).anchor).toBe(hidden[1].id);
});

it("prefers a conversation of that very name to a session whose id starts with it", async () => {
  const tenax = await open({ namespace: "shop" });
  const name = (await tenax.startSession({ agent: "one" })).id.slice(0, 6);
  await tenax.ingest({ session: name, turns: [{ content: "Where is the runbook?" }] });
  expect((await tenax.purge({ session: name, dryRun: true })).deleted).toMatchObject({ turns: 1, sessions: 0 });
});
