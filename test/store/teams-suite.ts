// The part of the store suite that is about several people and several servers.
import { describe, expect, it } from "vitest";
import { newId } from "../../src/model/ids.ts";
import { keyOf } from "../../src/store/search-index.ts";
import type { Store } from "../../src/store/store.ts";
import { author, embedding, linkOf, memoryOf, namespaceNamed, sessionOf, turnOf } from "./records.ts";

const VISIBILITIES = ["public", "team", "private", "system"];
const LATER = "2026-04-01T00:00:00.000Z";

export const viewerOf = (principal: string, fields = {}) => ({ principal, admin: false, seesSystem: true, ...fields });

/** Gives "reader" and "Writer" their grants, and saves a memory of "Author" for each visibility, with that as its id. */
export function fillShared(store: Store, id: string) {
  return store.write(id, author, async ({ namespace, memories }) => {
    await namespace.grant("reader", "read");
    for (const principal of ["Writer", "Author"]) await namespace.grant(principal, "write");
    for (const visibility of VISIBILITIES) {
      const fields = { id: visibility, visibility, principal: "Author", agent: "main", entities: ["Redis"] };
      await memories.add(await memoryOf(`cache ${visibility}`, fields), embedding([1, 0]));
    }
  });
}

export function describeTeams(current: () => { store: Store; id: string; connect: () => Promise<Store> }) {
  describe("shared", () => {
    it("pages through a viewer's personal memories alone", async () => {
      const { store, id } = current();
      await fillShared(store, id);
      await store.write(id, author, async ({ memories }) => {
        for (const principal of ["Author", "Writer"])
          await memories.add(await memoryOf(`own ${principal}`, { id: principal, visibility: "personal", principal }));
      });
      const { memories } = store.seenBy(viewerOf("Author")).read(id);
      const personal = await memories.page({ isPersonal: true, exceptCategory: "other" }, "", 10);
      expect(personal.map((memory) => memory.id)).toEqual(["Author"]);
      expect(await memories.page({ isPersonal: true, exceptCategory: personal[0].category }, "", 10)).toEqual([]);
    });

    it("shows each viewer their memories, in every read, count and search", async () => {
      const { store, id } = current();
      await fillShared(store, id);
      const views = [
        [viewerOf("reader"), ["public"]],
        [viewerOf("Writer"), ["public", "team"]],
        [viewerOf("owner"), ["public", "system", "team"]],
        [viewerOf("owner", { seesSystem: false }), ["public", "team"]],
        [viewerOf("root", { admin: true }), ["public", "system", "team"]],
        [viewerOf("Author"), ["private", "public", "system", "team"]],
        [viewerOf("Author", { agent: "main/child" }), ["public", "team"]],
      ] as const;
      for (const [viewer, seen] of views) {
        const { memories, index, entities, changes } = store.seenBy(viewer).read(id);
        const logged = (await changes.after(0, 100)).filter(({ recordType }) => recordType === "memory");
        const keys = (await store.read(id).index.entriesOf(seen)).map(({ key }) => key).sort();
        expect((await memories.page({}, "", 10)).map((memory) => memory.id)).toEqual(seen);
        expect(logged.map(({ recordId }) => recordId).sort()).toEqual(seen);
        expect((await index.postings("current", ["cach"]))[0].map(keyOf).sort()).toEqual(keys);
        expect((await index.nearest("current", embedding([1, 0]), 10)).map(({ key }) => key).sort()).toEqual(keys);
        expect(await index.sizes()).toMatchObject([{ entries: seen.length }]);
        expect(await entities.top(undefined, 5)).toMatchObject([{ mentions: seen.length }]);
      }
    });

    it("follows no link through a hidden memory", async () => {
      const { store, id } = current();
      await fillShared(store, id);
      await store.write(id, author, async ({ links }) => {
        const path = ["entity:a", "public", "private", "team"];
        for (const step of [0, 1, 2]) await links.add(linkOf(path[step], path[step + 1]));
      });
      const from = (principal: string) =>
        store.seenBy(viewerOf(principal)).read(id).links.reachable(["entity:a"], 5, 10);
      expect([await from("Writer"), await from("Author")]).toEqual([["public"], ["public", "private", "team"]]);
    });

    it("keeps turns and drafted handoffs to their author, whatever the names' order, until shared", async () => {
      const { store, id } = current();
      await store.write(id, author, async ({ turns, sessions }) => {
        await turns.append("chat", [turnOf("a1")]);
        await sessions.add(sessionOf({ trace: { drafted: true } }));
      });
      const seenBy = async (principal: string) => {
        const { turns, index, sessions } = store.seenBy(viewerOf(principal)).read(id);
        return [await turns.count(), (await index.postings("turns", ["a1"]))[0].length, await sessions.count()];
      };
      for (const other of ["Owner", "own-er", "zed"]) expect(await seenBy(other)).toEqual([0, 0, 0]);
      expect(await seenBy("owner")).toEqual([1, 1, 1]);
      expect(await store.write(id, { ...author, principal: "zed" }, ({ turns }) => turns.share("chat", true))).toBe(0);
      expect(await store.write(id, author, ({ turns }) => turns.share("chat", true))).toBe(1);
      expect(await store.write(id, author, ({ turns }) => turns.authorOf("chat"))).toBe("owner");
      expect(await seenBy("zed")).toEqual([1, 1, 0]);
    });

    it("admits a write only with a grant, and takes writing away with reading", async () => {
      const { store, id } = current();
      await fillShared(store, id);
      const { catalogue } = store;
      const accessOf = async (principal: string) => (await catalogue.reachable(principal, false))[0]?.access;
      const writeAs = (principal: string) => store.seenBy(viewerOf(principal)).write(id, author, async () => "done");
      expect(await Promise.all(["owner", "Writer", "reader", "writer"].map(accessOf))).toEqual([
        "own",
        "write",
        "read",
        undefined,
      ]);
      expect(await writeAs("Writer")).toBe("done");
      for (const principal of ["Writer", "writer"]) await catalogue.revoke(id, principal, "write", author);
      expect([await accessOf("Writer"), await accessOf("writer")]).toEqual(["read", undefined]);
      await catalogue.revoke(id, "Writer", "read", author);
      for (const principal of ["Writer", "reader"])
        await expect(writeAs(principal)).rejects.toMatchObject({ code: "forbidden" });
      expect((await catalogue.grants(id)).map(({ principal }) => principal)).toEqual(["Author", "reader"]);
    });

    it("removes a namespace whole, and no other", async () => {
      const { store, id } = current();
      const kept = await store.catalogue.create(namespaceNamed("kept"), author);
      await fillShared(store, id);
      for (const each of [id, kept.id])
        await store.write(each, author, ({ turns }) => turns.append("chat", [turnOf("a1")]));
      await store.write(id, author, ({ namespace }) => namespace.remove());
      const { index } = store.read(id);
      expect(await store.catalogue.all()).toEqual([kept]);
      expect(await index.postings("current", ["cach"])).toEqual([[]]);
      expect(await index.nearest("current", embedding([1, 0]), 5)).toEqual([]);
      expect([await store.catalogue.grants(id), await store.verify()]).toEqual([[], []]);
      expect((await store.read(kept.id).index.postings("turns", ["a1"]))[0]).toHaveLength(1);
    });

    it("keeps a token under its hash, and the time of its first revocation", async () => {
      const { tokens } = current().store.accounts;
      const token = {
        ...{ id: newId(), principal: "ada", agent: null, role: "planner", readOnly: true, admin: false },
        ...{ namespaces: ["shop"], createdAt: author.at, expiresAt: null, revokedAt: null },
      };
      await tokens.add(token, "hash");
      expect([await tokens.byHash("hash"), await tokens.byHash("HASH")]).toEqual([token, undefined]);
      for (const at of [author.at, LATER]) await tokens.revoke(token.id, at);
      expect([await tokens.all("ada"), await tokens.all("bo")]).toEqual([[{ ...token, revokedAt: author.at }], []]);
    });

    it("gives a receipt to one of those who claim it, and keeps it once a write is committed", async () => {
      const { store, id, connect } = current();
      const { receipts } = store.accounts;
      const both = [receipts, (await connect()).accounts.receipts];
      const stalled = { principal: "owner", key: "k", request: "r", attempt: "1", claimedAt: author.at };
      const receipt = { ...stalled, attempt: "2" };
      const held = { ...stalled, applied: false, result: null };
      expect((await Promise.all(both.map((each) => each.claim(stalled)))).filter(Boolean)).toEqual([held]);
      expect((await Promise.all(both.map((each) => each.takeOver(held, receipt)))).sort()).toEqual([false, true]);
      const resumed = store.seenBy(viewerOf("owner", { receipt: stalled }));
      await expect(resumed.write(id, author, async () => {})).rejects.toThrow("taken this request over");

      const viewed = store.seenBy(viewerOf("owner", { receipt }));
      await expect(viewed.write(id, author, () => Promise.reject(new Error("stop")))).rejects.toThrow("stop");
      await receipts.release(receipt);
      expect(await receipts.claim(receipt)).toBeUndefined();
      await viewed.write(id, author, async () => {});
      expect(await receipts.takeOver({ ...held, ...receipt }, stalled)).toBe(false);
      await receipts.release(receipt);
      await receipts.complete(receipt, "{}");
      expect(await receipts.claim(receipt)).toEqual({ ...receipt, applied: true, result: "{}" });
      await receipts.prune(LATER);
      expect(await receipts.claim(receipt)).toBeUndefined();
    });

    it("gives a job to one server each time it is due", async () => {
      const { store, connect } = current();
      const servers = [store, await connect(), await connect()];
      const winners = async (now: string, next: string) =>
        (await Promise.all(servers.map(({ accounts }) => accounts.claimJob("upkeep", now, next)))).filter(Boolean)
          .length;
      expect([await winners("1", "3"), await winners("2", "4"), await winners("3", "5")]).toEqual([1, 0, 1]);
    });
  });
}
