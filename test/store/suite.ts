// What every Store must do. It knows nothing of the database behind the interface.
import { setTimeout } from "node:timers/promises";
import fc from "fast-check";
import { beforeEach, describe, expect, it, onTestFinished } from "vitest";
import { newId } from "../../src/model/ids.ts";
import { dot } from "../../src/providers/models/embedding/embedder.ts";
import { keyOf } from "../../src/store/search-index.ts";
import type { NamespaceWriter, Store } from "../../src/store/store.ts";
import { author, edit, embedding, linkOf, memoryOf, namespaceNamed, sessionOf, turnOf } from "./records.ts";
import { describeTeams } from "./teams-suite.ts";

/** `database` makes an empty database, and returns a way to connect to it any number of times. */
export function describeStore(name: string, database: () => Promise<() => Promise<Store>>) {
  describe(name, () => {
    let connect: () => Promise<Store>;
    let store: Store;
    let id: string;
    const write = <T>(work: (writer: NamespaceWriter) => Promise<T>) => store.write(id, author, work);
    const add = async (content: string, fields = {}, vector?: ReturnType<typeof embedding>) => {
      const memory = await memoryOf(content, fields);
      await write(({ memories }) => memories.add(memory, vector));
      return memory;
    };
    const recordsOf = async (keys: number[], from = store) => {
      const entries = await from.read(id).index.entries(keys);
      return keys.map((key) => entries.find((entry) => entry.key === key)?.record);
    };
    const holding = async (term: string, partition: "current" | "retired" | "turns" = "current") =>
      recordsOf((await store.read(id).index.postings(partition, [term]))[0].map(keyOf));
    const nearest = async (query: ReturnType<typeof embedding>, from = store) =>
      recordsOf(
        (await from.read(id).index.nearest("current", query, 10)).map(({ key }) => key),
        from,
      );

    beforeEach(async () => {
      const connectAnew = await database();
      connect = async () => {
        const opened = await connectAnew();
        onTestFinished(() => opened.close());
        return opened;
      };
      store = await connect();
      ({ id } = await store.catalogue.create(namespaceNamed("shop"), author));
    });

    it("keeps one namespace for each owner and name", async () => {
      expect((await store.catalogue.create(namespaceNamed("shop"), author)).id).toBe(id);
      expect((await store.catalogue.create(namespaceNamed("shop", "other"), author)).id).not.toBe(id);
      await write(({ namespace }) => namespace.update({ name: "store", stack: ["go"], sealed: true }));
      expect(await store.catalogue.reachable("owner", false)).toMatchObject([
        { id, name: "store", stack: ["go"], sealed: true },
      ]);
    });

    it("adds records in bulk exactly as they were given", async () => {
      const fields = { importance: 0.1 + 0.2, pinned: true, metadata: { path: "C:\\u0000", nothing: null } };
      const texts = ["null", '{"a": [1]}', 'a "quote", a \\ and a\nline', "\\u0000 😀"];
      const given = await Promise.all(texts.map((text, index) => memoryOf(text, { ...fields, slug: `m${index}` })));
      await write(({ bulk }) => bulk.add("memory", given));
      expect(
        await store.read(id).bulk.byIds(
          "memory",
          given.map((each) => each.id),
        ),
      ).toEqual(expect.arrayContaining(given));
    });

    it("tells which records a stored one is in the way of, by whole keys", async () => {
      const [first, second] = [
        sessionOf({ hostSession: "1", agent: "a" }),
        sessionOf({ hostSession: "2", agent: "b" }),
      ];
      await write(({ bulk }) => bulk.add("session", [first, second, sessionOf()]));
      const free = [sessionOf({ hostSession: "1", agent: "b" }), ...Array.from({ length: 60 }, () => sessionOf())];
      const taken = [sessionOf({ id: first.id }), sessionOf({ hostSession: "2", agent: "b" })];
      const crossed = sessionOf({ hostSession: "2", agent: "a" });
      expect([...(await store.read(id).bulk.taken("session", [...free, ...taken, crossed]))]).toEqual(taken);
    });

    it("gives a memory back exactly as it was written", async () => {
      const text = fc.string({ unit: "binary", minLength: 1 }).filter((each) => !each.includes("\0"));
      await fc.assert(
        fc.asyncProperty(
          text,
          fc.array(text, { maxLength: 3 }),
          fc.nat(1000).map((each) => each / 1000),
          async (content, tags, importance) => {
            const fields = {
              content,
              tags,
              importance,
              slug: newId(),
              pinned: true,
              metadata: { snake_case: { camelCase: tags } },
            };
            const memory = await add("placeholder", fields);
            expect(await store.read(id).memories.byId(memory.id)).toEqual(memory);
          },
        ),
        { numRuns: 25 },
      );
      expect(await store.verify()).toEqual([]);
    });

    it("shows nothing of one namespace through another", async () => {
      const memory = await add("redis cache", { tags: ["db"] }, embedding([1, 0]));
      const [key] = await store.read(id).index.memoryKeys({});
      const other = store.read((await store.catalogue.create(namespaceNamed("other"), author)).id);
      expect(await other.memories.byId(memory.id)).toBeUndefined();
      expect(await other.memories.repeatsOf("redis cache")).toEqual([]);
      expect(await other.memories.count({ tags: ["db"] })).toBe(0);
      expect(await other.index.postings("current", ["cach"])).toEqual([[]]);
      expect(await other.index.entries([key])).toEqual([]);
      expect(await other.index.nearest("current", embedding([1, 0]), 5)).toEqual([]);
      expect((await other.index.vectors("m", [key])).size).toBe(0);
      expect((await store.catalogue.holderOfMemory(memory.id))?.id).toBe(id);
    });

    it("finds the memories that were told in a session, at first or again", async () => {
      const first = await add("apples", { session: 'a"%' });
      const { content, at, origin } = first;
      const repeat = { content, at, origin, agent: null, sourceTurn: null };
      await add("pears", { session: "b", sources: [{ ...repeat, session: 'a"%' }] });
      const counts = ['a"%', "b", "a", 'A"%'].map((toldIn) => store.read(id).memories.count({ toldIn }));
      expect(await Promise.all(counts)).toEqual([2, 1, 0, 0]);
    });

    it("leaves nothing of a transaction that fails", async () => {
      const memory = await memoryOf("half done");
      const failing = write(async ({ memories }) => {
        await memories.add(memory, embedding([1, 0]));
        throw new Error("stop");
      });
      await expect(failing).rejects.toThrow("stop");
      expect(await store.read(id).memories.count({})).toBe(0);
      expect(await holding("half")).toEqual([]);
      expect(await nearest(embedding([1, 0]))).toEqual([]);
      expect((await store.read(id).changes.last())?.number).toBe(1);
    });

    it("numbers changes without gaps across connections, and logs no text", async () => {
      const second = await connect();
      const saves = Array.from({ length: 20 }, async (_, index) => {
        const memory = await memoryOf(`zebra ${index}`);
        await (index % 2 ? store : second).write(id, author, ({ memories }) => memories.add(memory));
      });
      await Promise.all(saves);
      const changes = await store.read(id).changes.after(1, 100);
      expect(changes.map(({ number }) => number)).toEqual(Array.from({ length: 20 }, (_, index) => index + 2));
      expect(changes[0]).toMatchObject({ ...author, recordType: "memory", action: "added" });
      expect(JSON.stringify(changes)).not.toContain("zebra");
    });

    it("keeps the earlier wording as a revision, and reindexes the new", async () => {
      const before = await add("apples", { tags: ["Fruit"] }, embedding([1, 0]));
      await write(({ memories }) => memories.revise(before, { content: "carrots", tags: ["root"] }, edit));
      const { memories, index } = store.read(id);
      expect(await memories.revisions(before.id)).toEqual([{ change: 3, memory: before }]);
      expect([await holding("appl"), await holding("carrot")]).toEqual([[], [before.id]]);
      expect([await memories.count({ tags: ["fruit"] }), await memories.count({ tags: ["ROOT"] })]).toEqual([0, 1]);
      expect(await nearest(embedding([1, 0]))).toEqual([]);
      expect((await index.unembedded("m", 0, 10)).pending).toMatchObject([{ text: "carrots" }]);
      expect(await index.sizes()).toEqual([{ shelf: "current", entries: 1, terms: 2 }]);
    });

    it("moves a retired memory to its own partition, vector and all, for every connection", async () => {
      const second = await connect();
      const [old, kept] = [await add("apples", {}, embedding([1, 0])), await add("pears", {}, embedding([1, 1]))];
      expect(await nearest(embedding([1, 0]), second)).toEqual([old.id, kept.id]);
      await write(({ memories }) => memories.revise(old, { status: "archived" }, edit));
      expect(await nearest(embedding([1, 0]), second)).toEqual([kept.id]);
      expect([await holding("appl"), await holding("appl", "retired")]).toEqual([[], [old.id]]);
      expect(await second.read(id).index.nearest("retired", embedding([1, 0]), 5)).toHaveLength(1);
    });

    it("gives current postings and filtered keys, whatever another connection wrote since the last read", async () => {
      const [reader, held] = [await connect(), []];
      const step = fc.tuple(fc.constantFrom("add", "add", "pin", "reword", "archive"), fc.boolean(), fc.nat());
      const changes = { pin: { pinned: true }, reword: { content: "pears" }, archive: { status: "archived" } };
      for (const steps of fc.sample(fc.array(step, { minLength: 1, maxLength: 3 }), { numRuns: 25, seed: 1 })) {
        for (const [action, pinned, choice] of steps) {
          const at = choice % held.length;
          if (action === "add" || held.length === 0) held.push(await add(`apples ${held.length}`, { pinned }));
          else held[at] = await write(({ memories }) => memories.revise(held[at], changes[action], edit));
        }
        const { index } = reader.read(id);
        const active = held.filter(({ status }) => status === "active");
        const [[postings], keys] = await Promise.all([
          index.postings("current", ["appl"]),
          index.memoryKeys({ statuses: ["active"], pinned: true }),
        ]);
        const idsOf = (test) => active.flatMap((memory) => (test(memory) ? memory.id : [])).sort();
        expect((await recordsOf(postings.map(keyOf))).sort()).toEqual(idsOf(({ content }) => content !== "pears"));
        expect((await recordsOf([...keys])).sort()).toEqual(idsOf(({ pinned }) => pinned));
      }
    });

    it("finds the same neighbours as brute force", async () => {
      const vectors = fc
        .sample(fc.array(fc.integer({ min: -100, max: 100 }), { minLength: 50, maxLength: 50 }), 205)
        .map((values) => embedding(values));
      const queries = vectors.splice(200);
      await write(async ({ memories }) => {
        for (const [index, vector] of vectors.entries()) await memories.add(await memoryOf(`v${index}`), vector);
      });
      const { index } = store.read(id);
      const keys = await index.memoryKeys({});
      for (const query of queries) {
        const exact = vectors.map(({ vector }) => dot(vector, query.vector));
        const tenth = exact.toSorted((a, b) => b - a)[9];
        const found = await index.nearest("current", query, 10);
        expect(found).toHaveLength(10);
        for (const { key, similarity } of found) {
          expect(similarity).toBeCloseTo(exact[keys.indexOf(key)], 2);
          expect(similarity).toBeGreaterThan(tenth - 0.01);
        }
        const among = await index.nearest("current", query, 10, keys.slice(0, 3));
        expect(among.map(({ key }) => key).sort()).toEqual(keys.slice(0, 3).sort());
      }
    });

    it("keeps each model's vectors apart", async () => {
      const memory = await add("apples", {}, embedding([1, 0]));
      const other = embedding([0, 0, 1], "other");
      expect(await nearest(other)).toEqual([]);
      const { pending } = await store.read(id).index.unembedded("other", 0, 10);
      await write(({ index }) =>
        index.addVectors([
          { ...other, key: pending[0].key },
          { ...other, key: 999 },
        ]),
      );
      expect([await nearest(other), await nearest(embedding([1, 0]))]).toEqual([[memory.id], [memory.id]]);
      expect(await store.read(id).index.countUnembedded("other")).toBe(0);
    });

    it("filters and orders memories", async () => {
      const january = await add("Redis holds the cache", {
        at: "2026-01-01T00:00:00.000Z",
        importance: 0.9,
        entities: ["Redis"],
      });
      const february = await add("We left Redis", {
        at: "2026-02-01T00:00:00.000Z",
        validUntil: "2026-02-15T00:00:00.000Z",
        entities: [],
      });
      const { memories, index } = store.read(id);
      const ids = async (filter: object, order: "newest" | "importance" = "newest") =>
        (await memories.first(filter, order, 10)).map((each) => each.id);
      expect(await ids({})).toEqual([february.id, january.id]);
      expect(await ids({}, "importance")).toEqual([january.id, february.id]);
      expect(await ids({ entity: "redis" })).toEqual([january.id]);
      expect(await ids({ mentions: "redis" })).toEqual([february.id, january.id]);
      expect(await ids({ asOf: "2026-02-20T00:00:00.000Z" })).toEqual([january.id]);
      expect(await ids({ ids: [january.id, "gone"] })).toEqual([january.id]);
      const holding = (letters: string, more = {}) =>
        ids({ words: [{ letters, isPrefix: false, keepsCase: false, ...more }] });
      expect(await holding("WE")).toContain(february.id);
      expect(await holding("w", { isPrefix: true })).toContain(february.id);
      expect([await holding("w"), await holding("WE", { keepsCase: true })]).toEqual([[], []]);
      expect(await ids({ follows: january })).toEqual([february.id]);
      expect(await recordsOf(await index.containing("current", "WE L", 5))).toEqual([february.id]);
      expect(await index.containing("current", "%", 5)).toEqual([]);
      expect(await store.read(id).entities.top("tool", 5)).toEqual([{ name: "Redis", type: "tool", mentions: 1 }]);
      expect(await store.read(id).entities.mentioning("REDIS", 5)).toEqual([january.id]);
      expect(await recordsOf((await index.postings("current", ["redi"], 1))[0].map(keyOf))).toEqual([february.id]);
    });

    it("appends turns in order, once each, and finds their neighbours", async () => {
      const turns = ["a1", "b2", "c3", "d4", "e5"].map((ref) => turnOf(ref));
      expect(await write((writer) => writer.turns.append("chat", turns.slice(0, 3)))).toBe(3);
      expect(await write((writer) => writer.turns.append("other", [turnOf("a1", "elsewhere")]))).toBe(1);
      expect(await write((writer) => writer.turns.append("chat", [turnOf("c3"), ...turns.slice(3)]))).toBe(2);
      const { index, turns: stored } = store.read(id);
      const around = await index.around((await index.postings("turns", ["d4"]))[0].map(keyOf), 1);
      expect((await recordsOf(around)).sort()).toEqual(turns.slice(2).map((turn) => turn.id));
      expect(await stored.byIds([turns[4].id])).toEqual([{ ...turns[4], session: "chat", position: 4 }]);
      expect(await stored.speakers()).toEqual(["Ada"]);
    });

    it("picks a handoff by branch, then worktree, then time", async () => {
      const places = [
        ["/a", "x"],
        ["/b", "x"],
        ["/a", "y"],
        ["/c", null],
      ];
      const sessions = places.map(([worktree, branch], index) =>
        sessionOf({ worktree, branch, endedAt: `2026-03-0${index + 1}T00:00:00.000Z` }),
      );
      for (const session of sessions) await write((writer) => writer.sessions.add(session));
      const picked = (worktree: string | null, branch: string | null) =>
        store.read(id).sessions.handoffFor({ worktree, branch });
      expect([
        await picked("/a", "x"),
        await picked("/z", "x"),
        await picked("/a", "z"),
        await picked(null, null),
      ]).toEqual(sessions);
    });

    it("gives the sessions' spans in the order that they started", async () => {
      const states = [
        { status: "transferred" },
        { status: "ended", summary: "Done" },
        { status: "ended", workingState: "Test it", handoffState: "open" },
        { status: "active", summary: "So far" },
      ] as const;
      for (const [index, state] of states.entries())
        await write((writer) => writer.sessions.add(sessionOf({ ...state, startedAt: `2026-03-0${9 - index}` })));
      expect((await store.read(id).sessions.spans()).reverse()).toMatchObject([
        { hasContent: true, isHandedOver: true },
        { hasContent: true, isHandedOver: false },
        { hasContent: true, isHandedOver: true },
        { hasContent: false, isHandedOver: false },
      ]);
    });

    it("derives a conflict's status from its memories", async () => {
      const [older, newer] = [await add("one"), await add("two")];
      const conflict = {
        id: newId(),
        older: older.id,
        newer: newer.id,
        ground: "negated",
        resolution: null,
        createdAt: author.at,
        resolvedAt: null,
      } as const;
      const { conflicts } = store.read(id);
      await write((writer) => writer.conflicts.add(conflict));
      expect(await conflicts.involving([newer.id], "open")).toEqual([{ ...conflict, status: "open" }]);
      await write(({ memories }) => memories.revise(older, { status: "archived" }, edit));
      expect(await conflicts.latest("lapsed", 5)).toHaveLength(1);
      await write((writer) => writer.conflicts.resolve(conflict.id, "manual"));
      expect(await conflicts.counts()).toEqual([{ status: "resolved", resolution: "manual", count: 1 }]);
    });

    it("keeps aliases, feedback and logged queries", async () => {
      const feedback = { memoryId: "m", kind: "used", occasion: "q", at: author.at } as const;
      const query = {
        id: newId(),
        at: author.at,
        query: "q",
        mode: "keyword",
        budget: 9,
        tokens: 1,
        candidates: [],
      } as const;
      await write(async ({ entities, usage, namespace }) => {
        await entities.alias("Biller", "Billing");
        await entities.alias("billing", "Invoicing");
        expect([await usage.addFeedback(feedback), await usage.addFeedback(feedback)]).toEqual([true, false]);
        await usage.logQuery(query, "owner");
        await namespace.remember({ consolidatedAt: author.at });
      });
      const { entities, usage } = store.read(id);
      expect(Object.fromEntries(await entities.aliases())).toEqual({ biller: "Invoicing", billing: "Invoicing" });
      expect([await usage.feedback(), await usage.queries(5)]).toEqual([[feedback], [query]]);
      expect((await store.catalogue.byId(id))?.state).toEqual({ consolidatedAt: author.at });
      expect(await write((writer) => writer.usage.deleteQueries())).toBe(1);
    });

    it("keeps one link of a type between two memories", async () => {
      const link = linkOf("a", "b");
      await write(({ links }) => links.add(link));
      expect(await write(({ links }) => links.add({ ...link, id: newId() }))).toEqual(link);
      expect(await store.read(id).links.touching(["a", "b"])).toEqual([link]);
    });

    it("follows links both ways, round a cycle, as far as it is asked to", async () => {
      await write(async ({ links }) => {
        for (const [source, target] of ["ab", "cb", "cd", "de", "eb", "ef", "xy"])
          await links.add(linkOf(source, target));
      });
      const { links } = store.read(id);
      const reached = async (depth: number, limit = 100) =>
        (await links.reachable(["a"], depth, limit)).sort().join("");
      expect([await reached(1), await reached(2), await reached(10), await reached(10, 3)]).toEqual([
        "b",
        "bce",
        "bcdef",
        "bce",
      ]);
    });

    it("orders text by its bytes, and ignores the case of ASCII letters alone", async () => {
      const ids = ["-z", "B", "Z", "_a", "a", "a b", "ab", "é"];
      for (const each of ids.toReversed()) await add(`École ${each}`, { id: each, slug: newId() });
      const { memories, index } = store.read(id);
      expect((await memories.page({}, "B", 10)).map((memory) => memory.id)).toEqual(ids.slice(2));
      expect(await index.containing("current", "ÉCOLE", 10)).toHaveLength(ids.length);
    });

    it("takes empty lists, and numbers past 32 bits", async () => {
      const memory = await add("counted", { useCount: 2 ** 40, importance: 0.1 + 0.2 });
      const { memories, changes, turns, index } = store.read(id);
      expect(await memories.byId(memory.id)).toEqual(memory);
      expect([await changes.after(2 ** 40, 5), await turns.from("s", 2 ** 40, 5)]).toEqual([[], []]);
      expect(await changes.before(2 ** 40, 2 ** 32)).toHaveLength(2);
      expect([await store.catalogue.named("owner", []), await memories.page({ statuses: [] }, "", 5)]).toEqual([
        [],
        [],
      ]);
      expect([await index.entriesOf([]), await index.nearest("current", embedding([1]), 5, [])]).toEqual([[], []]);
    });

    it.each([3, 2001, 4096])("keeps and finds vectors of %i dimensions", async (length) => {
      const along = (axis: number) => embedding(Array.from({ length }, (_, index) => Number(index === axis)));
      const [first, last] = [await add("first", {}, along(0)), await add("last", {}, along(length - 1))];
      expect(await nearest(along(length - 1))).toEqual([last.id, first.id]);
      const { index } = store.read(id);
      const [{ key }] = await index.entriesOf([last.id]);
      expect((await index.vectors("m", [key])).get(key)).toEqual(along(length - 1).vector);
      await expect(nearest(embedding(Array(40).fill(1)), await connect())).rejects.toThrow(/another size/);
    });

    it("never shows an entry below a key that it has reported as examined", async () => {
      const writers = [store, await connect(), await connect()];
      const saves = Array.from({ length: 12 }, async (_, index) => {
        const memory = await memoryOf(`racing ${index}`);
        await writers[index % 3].write(id, author, async ({ memories }) => {
          await memories.add(memory);
          await setTimeout(index % 3 === 0 ? 10 : 0);
        });
      });
      let [isDone, after, seen] = [false, 0, 0];
      const saving = Promise.all(saves).finally(() => (isDone = true));
      for (let wasDone = false; !wasDone; await setTimeout(2)) {
        wasDone = isDone;
        const { pending, through } = await store.read(id).index.unembedded("m", after, 100);
        [after, seen] = [through, seen + pending.length];
      }
      await saving;
      expect(seen).toBe(12);
    });

    it("reads, sums up and expires a session's turns", async () => {
      const [early, late] = [{ ...turnOf("a1"), at: "2026-01-01T00:00:00.000Z" }, turnOf("b2")];
      await write(({ turns }) => turns.append("chat", [early, late]));
      const memory = await add("drawn from a turn", { sourceTurn: late.id });
      const { turns, memories } = store.read(id);
      expect(await turns.byRefs("chat", ["b2", "none"])).toMatchObject([late]);
      expect(await turns.from("chat", 1, 5)).toMatchObject([late]);
      expect(await turns.spans(5)).toEqual([{ session: "chat", turns: 2, firstAt: early.at, lastAt: late.at }]);
      expect(await memories.fromTurns([early.id, late.id])).toEqual([memory]);
      expect(await write((writer) => writer.turns.expire(late.at, 10))).toBe(1);
      expect([await turns.count(), await holding("a1", "turns"), await store.verify()]).toEqual([1, [], []]);
    });

    it("finds a session by its host's id, and updates it", async () => {
      const session = sessionOf({ hostSession: "h", status: "active", endedAt: null, trace: { drafted: false } });
      await write(({ sessions }) => sessions.add(session));
      const { sessions } = store.read(id);
      expect([await sessions.ofHost("test", "h"), await sessions.ofHost("other", "h")]).toEqual([session, undefined]);
      await write((writer) => writer.sessions.update({ ...session, status: "ended" }, "updated"));
      expect([await sessions.count("active"), (await sessions.latest("ended", 5)).length]).toEqual([0, 1]);
    });

    describeTeams(() => ({ store, id, connect }));
  });
}
