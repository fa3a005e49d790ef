import { join } from "node:path";
import { Annotation, InMemoryStore, START, StateGraph } from "@langchain/langgraph";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { TenaxStore } from "../../../src/interfaces/frameworks/langgraph.ts";
import { everythingIn, FAKE_TOKEN, hashingEmbedder, open, temporaryFolder } from "../../support/helpers.ts";
import { MEMORIES } from "./memories.ts";

const namespace = "app";
const keysOf = (items) => items.map(({ key }) => key);

// Few, and alike but for what a name or a tag would ignore.
const label = fc.constantFrom("a", "A", "a ", "a/a", "é");
const path = fc.array(label, { minLength: 1, maxLength: 2 });
const key = fc.constantFrom("k", "K", "");
const scalar = fc.constantFrom(0, 1, 2.5, "1", "x", true, null);
const value = fc.record(
  {
    text: fc.constantFrom("The port is 7001", "The port is now 7002", "The port is not 7001"),
    n: scalar,
    more: fc.jsonValue({ maxDepth: 2 }).map((json) => JSON.parse(JSON.stringify(json))),
  },
  { requiredKeys: [], noNullPrototype: true },
);
const condition = fc.oneof(
  scalar,
  fc.dictionary(fc.constantFrom("$eq", "$ne", "$gt", "$gte", "$lt", "$lte"), scalar, { maxKeys: 2 }),
  fc.dictionary(fc.constantFrom("$in", "$nin"), fc.array(scalar, { maxLength: 3 })),
);
const paging = { limit: fc.nat(4), offset: fc.nat(2) };
const matchCondition = fc.record({
  matchType: fc.constantFrom("prefix", "suffix"),
  path: fc.array(fc.oneof(label, fc.constant("*")), { maxLength: 2 }),
});
const operation = fc.oneof(
  { weight: 4, arbitrary: fc.record({ namespace: path, key, value: fc.option(value, { freq: 4 }) }) },
  fc.record({ namespace: path, key }),
  fc.record({
    namespacePrefix: fc.array(label, { maxLength: 1 }),
    filter: fc.option(fc.record({ n: condition }), { nil: undefined }),
    query: fc.constantFrom(undefined, "port"),
    ...paging,
  }),
  fc.record({
    matchConditions: fc.array(matchCondition, { maxLength: 2 }),
    maxDepth: fc.constantFrom(undefined, 1, 2),
    ...paging,
  }),
);

const plain = (item) => item && structuredClone({ namespace: item.namespace, key: item.key, value: item.value });
const sorted = (items) => items.map((item) => JSON.stringify(plain(item))).sort();
const unpaged = (search) => ({ ...search, limit: 1000, offset: 0 });

/** InMemoryStore goes on listing a namespace whose last item was deleted. */
async function withoutEmptied(reference) {
  const copy = new InMemoryStore();
  await copy.batch((await reference.search([], { limit: 1000 })).map(plain));
  return copy;
}

describe.each(MEMORIES)("TenaxStore over $way", ({ way, memoryFor }) => {
  it("answers any sequence of batches as InMemoryStore does", async () => {
    const memory = await memoryFor();
    let run = 0;
    const batches = fc.array(fc.array(operation, { maxLength: 8 }), { minLength: 3, maxLength: 8 });
    const property = fc.asyncProperty(batches, async (sequence) => {
      const [store, reference] = [new TenaxStore(memory, { namespace: `run-${run++}` }), new InMemoryStore()];
      for (const batch of sequence) {
        const [before, expected] = [await withoutEmptied(reference), []];
        for (const each of batch) {
          if ("value" in each) expected.push(null);
          else if ("namespacePrefix" in each) {
            // The interface promises no order, so a page is held to the store's own whole list.
            const [[all], [wanted]] = [await store.batch([unpaged(each)]), await before.batch([unpaged(each)])];
            expect(sorted(all)).toEqual(sorted(wanted));
            expected.push(all.slice(each.offset, each.offset + each.limit).map(plain));
          } else {
            const [answer] = await before.batch([each]);
            expected.push("key" in each ? plain(answer) : answer);
          }
        }
        const answers = (await store.batch(batch)).map((answer, at) =>
          "namespacePrefix" in batch[at] ? answer.map(plain) : "key" in batch[at] ? plain(answer) : answer,
        );
        expect(answers).toEqual(expected);
        await reference.batch(batch);
      }
      expect(sorted(await store.search([], { limit: 1000 }))).toEqual(
        sorted(await reference.search([], { limit: 1000 })),
      );
    });
    await fc.assert(property, { numRuns: way === "connect" ? 4 : 16 });
  });

  it("carries what one run of a compiled graph learned to the next, for that user alone", async () => {
    const State = Annotation.Root({ user: Annotation(), said: Annotation(), known: Annotation() });
    const graph = new StateGraph(State)
      .addNode("recall", async ({ user, said }, { store }) => ({
        known: (await store.search(["users", user], { query: said, limit: 1 })).map(({ value }) => value.text),
      }))
      .addNode("remember", async ({ user, said }, { store }) => {
        await store.put(["users", user], said, { text: said });
        return {};
      })
      .addEdge(START, "recall")
      .addEdge("recall", "remember")
      .compile({ store: new TenaxStore(await memoryFor(), { namespace }) });
    await graph.invoke({ user: "ada", said: "I live in Lisbon" });
    await graph.invoke({ user: "ada", said: "I am allergic to peanuts" });
    const said = "Can I eat peanuts?";
    expect((await graph.invoke({ user: "ada", said })).known).toEqual(["I am allergic to peanuts"]);
    expect((await graph.invoke({ user: "Ada", said })).known).toEqual([]);
  });

  it("refuses what it could not give back as it was put, and keeps the old value", async () => {
    const store = new TenaxStore(await memoryFor(), { namespace });
    const odd = JSON.parse('{"__proto__": {"a": 1}, "": [null, " x\\r\\n", "e\\u0301"]}');
    await store.put(["a"], "k", odd);
    for (const bad of [new Date(), Number.NaN, [undefined], new (class Point {})(), "\0"])
      await expect(store.put(["a"], "k", { bad })).rejects.toMatchObject({ code: "invalid_input" });
    await expect(store.put(["a"], "k", { big: "x".repeat(17_000) })).rejects.toThrow(/limit of 16 KB/);
    await expect(store.put(["a"], FAKE_TOKEN, {})).rejects.toThrow(/looks like a secret/);
    await expect(store.search([], { filter: { user: undefined } })).rejects.toThrow(/holds undefined/);
    await expect(store.search([], { filter: { n: { $regex: "x" } } })).rejects.toThrow(/unknown operator/);
    expect(JSON.stringify((await store.get(["a"], "k")).value)).toBe(JSON.stringify(odd));
  });
});

describe("items", () => {
  it("are found by meaning, in the fields that are indexed, and the others follow without a score", async () => {
    const store = new TenaxStore(await open({ embedder: "local" }), { namespace, index: ["notes[*].text"] });
    await store.put(["a"], "hidden", { notes: [{ text: "The puppy sees the doctor" }] }, false);
    await store.put(["a"], "tax", { title: "puppy doctor", notes: [{ text: "Taxes are due in April" }] });
    await store.put(["a"], "vet", { notes: [{ text: "The dog sees the vet on Fridays" }] });
    const found = await store.search(["a"], { query: "puppy doctor" });
    expect(found[0]).toMatchObject({ key: "vet", score: expect.any(Number) });
    expect(keysOf(found).sort()).toEqual(["hidden", "tax", "vet"]);
    expect(found.find(({ key }) => key === "hidden").score).toBeUndefined();
  });

  it("outlast saves that repeat or correct them, upkeep, and a move to another store", async () => {
    let now = new Date("2026-01-01");
    const memory = await open({ embedder: hashingEmbedder("m", 64), clock: () => now });
    const store = new TenaxStore(memory, { namespace });
    const ports = [7001, 7001, 7001, 7002, 7003, 7004];
    for (const [at, port] of ports.entries()) await store.put(["a"], `${at}`, { text: `Redis uses port ${port}` });
    now = new Date("2026-01-02");
    await store.put(["a"], "0", { text: "Redis uses port 7001" });
    const before = await store.search([]);
    expect(before[0]).toMatchObject({ createdAt: new Date("2026-01-01"), updatedAt: now });
    const saved = await memory.save({ namespace, content: "text: Redis uses port 7001" });
    expect(saved).toMatchObject({ outcome: "added", superseded: [], conflicts: [] });
    const correction = await memory.save({ namespace, content: "text: Redis now uses port 8000" });
    expect([...correction.superseded, ...correction.conflicts]).toEqual([saved.id]);
    now = new Date("2028-01-01");
    await memory.upkeep({ namespace });
    expect((await memory.list({ namespace, category: "summary" })).total).toBe(0);
    expect(await store.search([])).toEqual(before);

    const [file, other] = [join(temporaryFolder(), "all.jsonl"), await open()];
    await memory.export({ path: file });
    // An import is more wary of slugs where something was purged.
    await other.purge({ id: (await other.save({ namespace, content: "A scrap of paper" })).id });
    await other.import({ path: file });
    expect(await new TenaxStore(other, { namespace }).search([])).toEqual(before);
  });

  it("lose their secrets, one writer of many wins whole, and roles hold", async () => {
    const memory = await open();
    const store = new TenaxStore(memory, { namespace });
    await store.put(["a"], "login", { user: "ada", password: "hunter2hunter2", note: `use ${FAKE_TOKEN}` });
    expect((await store.get(["a"], "login")).value).toEqual({
      user: "ada",
      password: "[REDACTED]",
      note: "use [REDACTED]",
    });
    expect(everythingIn(memory.home)).not.toMatch(new RegExp(`hunter2|${FAKE_TOKEN}`));

    const second = new TenaxStore(await open({ home: memory.home }), { namespace });
    await Promise.all([store, second, store, second].map((each, n) => each.put(["b"], "k", { n })));
    expect(keysOf(await store.search(["b"]))).toEqual(["k"]);

    const scout = new TenaxStore(memory.as({ agent: "scout", roles: ["executor"] }), { namespace });
    await scout.put(["b"], "own", { n: 1 });
    await scout.put(["b"], "own", { n: 2 });
    await expect(scout.delete(["b"], "k")).rejects.toMatchObject({ code: "forbidden" });
  });

  it("are purged one key at a time, and keep the rest of their value when a memory that they quote is", async () => {
    const memory = await open();
    const store = new TenaxStore(memory, { namespace });
    const [path, text] = [["users", "ada"], "The spare key is under the blue flower pot"];
    for (const key of ["gone", "twin"]) await store.put(path, key, { text, drink: "tea" });
    await memory.purge({ id: (await memory.getItem({ namespace, path, key: "gone" })).item.id });
    expect(await store.search(path)).toMatchObject([{ key: "twin", value: { text, drink: "tea" } }]);
    await memory.purge({ id: (await memory.save({ namespace, content: text })).id });
    expect(await store.search(path)).toMatchObject([{ key: "twin", value: { text: "[purged]", drink: "tea" } }]);
    expect(everythingIn(memory.home)).not.toContain("flower pot");
  });

  it("come in batches and pages larger than one call takes", async () => {
    const store = new TenaxStore(await open(), { namespace });
    const keys = Array.from({ length: 1003 }, (_, n) => `${n}`);
    await store.batch(keys.map((key) => ({ namespace: ["a"], key, value: {} })));
    expect(keysOf(await store.search(["a"], { limit: 2000, offset: 1 }))).toEqual(keys.slice(1));
  });
});
