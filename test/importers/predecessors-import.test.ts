// The predecessors' stores all the way into Tenax's.
import { join } from "node:path";
import { expect, test } from "vitest";
import { caller } from "../support/compat.ts";
import { open } from "../support/helpers.ts";
import {
  AWKWARD,
  database,
  dump,
  file,
  MEMWRIGHT,
  memwrightRow,
  OPENCODE,
  opencodeHome,
  REMEMORA,
  SHARD,
  uuid,
  VEX,
} from "../support/predecessors.ts";
import { serverApp } from "../support/server.ts";

const added = ({ counts }) => Object.values(counts).reduce((sum, each) => sum + each.added + each.updated, 0);

test("each store goes in whole, and only once", async () => {
  const tenax = await open();
  const stores = [database(MEMWRIGHT), database(REMEMORA), opencodeHome(), file(dump(VEX))];
  const reports = [];
  for (const path of stores) reports.push(await tenax.import({ path }));
  expect(reports.map(({ counts }) => counts.memory.added)).toEqual([3, 4, 8, 4]);
  expect(reports.flatMap(({ skipped }) => skipped.map(({ kind }) => kind))).toEqual(["link", "conflict"]);
  for (const path of stores) expect(added(await tenax.import({ path }))).toBe(0);
  expect(await tenax.get({ id: "a3" })).toMatchObject({
    namespace: "team:glaze",
    visibility: "private",
    agent: "scout",
  });
});

test("Vex's list and its dump are one store, in either order", async () => {
  const paths = [file(dump(VEX)), file(JSON.stringify(VEX["public.memory_nodes"]), "memories.json")];
  for (const [first, second] of [paths, paths.toReversed()]) {
    const tenax = await open();
    await tenax.import({ path: first });
    expect((await tenax.import({ path: second })).counts.memory).toMatchObject({ added: 0, existing: 4 });
  }
});

test("what the other system has retired since is retired here", async () => {
  const tenax = await open();
  await tenax.import({ path: database({ memories: [memwrightRow("a1")] }) });
  await tenax.import({
    path: opencodeHome({ [SHARD]: { memories: [{ ...OPENCODE[SHARD].memories[0], is_deprecated: 0 }] } }),
  });
  for (const path of [database(MEMWRIGHT), opencodeHome()]) await tenax.import({ path });
  for (const id of ["a1", "m1"]) expect((await tenax.get({ id })).status).toBe("superseded");
});

test("an imported profile shows, until its memory is forgotten", async () => {
  const tenax = await open();
  await tenax.import({ path: join(opencodeHome(), "data", "user-profiles.db") });
  expect(await tenax.profile()).toMatchObject({
    preferences: [{ description: "Likes tables", confidence: 0.8 }],
    patterns: [{ category: "review", description: "Reads the diff first", frequency: 4 }],
    workflows: [{ description: "Shipping: tag, then push", steps: ["tag", "push"], frequency: 2 }],
  });
  await tenax.forget({ id: (await tenax.list({ category: "pattern" })).memories[0].id });
  expect((await tenax.profile()).patterns).toEqual([]);
});

test("Vex's routes find a memory and a namespace by their old UUIDs, for those who may read them", async () => {
  const tenax = await open();
  await tenax.import({ path: file(dump(VEX)) });
  const server = await serverApp({}, { home: tenax.home });
  const [owner, reader] = [await caller(server, { user: "local" }), await caller(server, { user: "bo" })];
  const { body: memory } = await owner("GET", `/memories/${uuid(1).toUpperCase()}`);
  expect(memory).toMatchObject({ content: AWKWARD, source: "api" });
  expect((await owner("GET", `/memories/${memory.id}`)).body.content).toBe(AWKWARD);
  expect((await owner("GET", `/graph/path?from_id=${uuid(1)}&to_id=${uuid(2)}`)).body.length).toBe(1);
  expect((await owner("POST", "/feedback", { memory_id: uuid(4), feedback_type: "used" })).status).toBe(201);
  expect((await reader("GET", `/memories?namespace_id=${uuid(20)}`)).body).toHaveLength(2);
  expect((await reader("GET", `/memories/${uuid(3)}`)).status).toBe(200);
  expect((await reader("GET", `/memories/${uuid(1)}`)).status).toBe(404);
  expect((await reader("DELETE", `/memories/${uuid(3)}`)).status).toBe(403);
});
