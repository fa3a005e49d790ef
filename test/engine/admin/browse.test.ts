import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { LIMITS } from "../../../src/model/limits.ts";
import { contentsOf, open, repository } from "../../support/helpers.ts";
import { freshDatabaseUrl } from "../../support/postgres.ts";

const DAY = 86_400_000;
const START = Date.parse("2026-03-01T10:00:00.000Z");

async function shop() {
  const time = { now: START };
  const databaseUrl = await freshDatabaseUrl();
  const tenax = await open({ namespace: "shop", databaseUrl, clock: () => new Date(time.now) });
  const save = async (content, more = {}) => (await tenax.save({ content, ...more })).id;
  const shown = async (input) => (await tenax.browse(input)).memories.map(({ abstract }) => abstract);
  return { tenax, time, save, shown };
}

describe("browse", () => {
  it("finds a memory at every letter of its words", async () => {
    const { save, shown } = await shop();
    const texts = [
      "Deployment policies require organizational approval",
      "Caching happens in refreshTokenIfStale",
      "The Zürich office writes src/engine/queue.ts",
      "Running migrations nightly is risky",
    ];
    for (const text of texts) await save(text);
    for (const text of texts) {
      for (const typed of [text, ...text.split(" ")])
        for (let length = 1; length <= typed.length; length++)
          expect(await shown({ query: typed.slice(0, length) }), typed.slice(0, length)).toContain(text);
    }
    expect(await shown({ query: "tok" })).toEqual([texts[1]]);
    expect(await shown({ query: "deployment poli" })).toEqual([texts[0]]);
    expect(await shown({ query: "xylophone" })).toEqual([]);
  });

  it("puts a whole word before the words that it begins, and keeps to the filter", async () => {
    const { tenax, save, shown } = await shop();
    await save("Every blog post gets a review");
    const id = await save("Postgres holds the orders");
    expect(await shown({ query: "post" })).toEqual(["Every blog post gets a review", "Postgres holds the orders"]);
    expect(await shown({ query: "post " })).toEqual(["Every blog post gets a review"]);
    await tenax.forget({ id });
    expect(await shown({ query: "postg" })).toEqual([]);
    expect(await shown({ query: "postg", status: "archived" })).toEqual(["Postgres holds the orders"]);
  });

  it("finds the memories that hold a stop word, and no others", async () => {
    const { tenax, save, shown } = await shop();
    const texts = [
      "Ask IT for a laptop",
      "Restart it with care",
      "The status is unknown",
      "Onça ships to the US",
      "Nothing iterates",
    ];
    for (const text of texts) await save(text);
    await save("Malaria guidance changed", { tags: ["WHO"] });
    const found = async (query) => (await shown({ query, sort: "oldest" })).map((text) => texts.indexOf(text));
    const expected = {
      IT: [0],
      it: [0, 1],
      US: [3],
      us: [3],
      the: [2, 3],
      "THE ": [2, 3],
      "to the": [3],
      WHO: [-1],
      "the u": [2, 3],
      th: [2, 3],
      "on ": [],
      WE: [],
      wh: [-1],
      CAN: [],
      z: [],
    };
    for (const [query, places] of Object.entries(expected)) expect(await found(query), query).toEqual(places);
    expect((await tenax.browse({ query: "it", limit: 1 })).total).toBe(2);
    expect(await shown({ query: "the", status: "archived" })).toEqual([]);
  });

  it("finds a memory by its id, the start of that or its URI, in any status", async () => {
    const { tenax, save, shown } = await shop();
    const { id, uri } = await tenax.save({ content: "Ada joined" });
    await save("Dial 0800 for help");
    await tenax.forget({ id });
    for (const query of [id, ` ${id.toLowerCase()} `, id.slice(0, 13).toLowerCase(), uri, uri.toUpperCase()])
      expect(await shown({ query }), query).toEqual(["Ada joined"]);
    expect(await shown({ query: "0800" })).toEqual(["Dial 0800 for help"]);
    expect(await shown({ query: "tenax://proj" })).toEqual([]);
    expect(await shown({ query: id, namespace: "global" })).toEqual([]);
  });

  it("pages as list does, across projects", async () => {
    const { tenax, save } = await shop();
    for (const [index, name] of ["Ada", "Grace", "Alan", "Edsger", "Barbara"].entries())
      await save(`${name} joined`, {
        namespace: index % 2 ? "shop" : "blog",
        importance: index / 10,
        pinned: index > 1,
      });
    await tenax.forget({ id: await save("An old note") });
    for (const filter of [{}, { pinned: true }, { status: "all" }, { status: "archived" }, { sort: "importance" }])
      for (const offset of [0, 2, 4]) {
        const input = { ...filter, allProjects: true, offset, limit: 2 };
        const pages = [await tenax.browse(input), await tenax.list(input)];
        const [ours, theirs] = pages.map((page) => [page.memories.map(({ id }) => id), page.total, page.nextOffset]);
        expect(ours).toEqual(theirs);
      }
  });
});

describe("browseTurns", () => {
  it("finds turns by a word, a stop word or an id, and no others", async () => {
    const { tenax } = await shop();
    const texts = ["Ask IT for a laptop", "Restart it with care", "Either status will do"];
    await tenax.ingest({ session: "s", turns: texts.map((content) => ({ speaker: "user", content })) });
    const found = async (query) => contentsOf((await tenax.browseTurns({ query })).turns).sort();
    expect([await found("IT"), await found("it"), await found("us")]).toEqual([[texts[0]], texts.slice(0, 2), []]);
    const { turns } = await tenax.browseTurns({ query: "laptops" });
    expect(turns[0]).toMatchObject({ namespace: "shop", session: "s", speaker: "user", content: texts[0] });
    expect(await found(turns[0].id.toLowerCase())).toEqual([texts[0]]);
  });
});

describe("listMatching", () => {
  it("gives all that browse would, or those of them that are named, and refuses past its limit", async () => {
    const { tenax, save } = await shop();
    const ids = [await save("Ada joined", { pinned: true }), await save("Grace left"), await save("Alan joined")];
    await save("Linus joined", { namespace: "blog" });
    const matching = async (input) => (await tenax.listMatching(input)).memories.map(({ id }) => id).sort();
    expect(await matching({})).toEqual(ids);
    expect(await matching({ query: "joine" })).toEqual([ids[0], ids[2]]);
    expect(await matching({ query: "joine", among: ids.slice(1) })).toEqual([ids[2]]);
    await tenax.forget({ id: ids[1] });
    expect((await tenax.listMatching({ among: [ids[0], ids[1], "gone"] })).memories).toEqual([
      { id: ids[0], namespace: "shop", status: "active", pinned: true, principal: "local" },
    ]);

    const { selected } = LIMITS;
    onTestFinished(() => void Object.assign(LIMITS, { selected }));
    Object.assign(LIMITS, { selected: 2 });
    expect(await matching({})).toHaveLength(2);
    await expect(matching({ allProjects: true })).rejects.toThrow(/^More than 2 memories match/);
  });
});

describe("inspectMemory", () => {
  it("gives the source, chain, edits, links and conflicts, and does not count as a use", async () => {
    const { tenax, save } = await shop();
    const said = `${"Some talk. ".repeat(200)}Staging uses port 7002 now. ${"More talk. ".repeat(200)}`;
    await tenax.ingest({ session: "s", turns: [{ speaker: "user", content: said }] });
    const [turn] = (await tenax.readTranscript({ session: "s" })).turns;
    const older = await save("Staging uses port 7001");
    const id = await save("Staging uses port 7002", { sourceTurn: turn.id, supersedes: older });
    const owner = await save("Dana owns the firewall", { namespace: "global" });
    await tenax.relate({ source: id, target: owner, type: "depends_on" });
    expect((await tenax.inspectMemory({ id })).turns[0].excerpt).toMatch(/^….{200}Staging uses port 7002.{600,700}…$/);
    await tenax.update({ id, content: "Staging uses port 7003" });
    const rival = await save("Staging uses port 7004", { origin: "inferred" });

    const seen = await tenax.inspectMemory({ id });
    expect(seen).toMatchObject({
      memory: { useCount: 0 },
      chain: [{ id: older, status: "superseded" }, { id }],
      changes: [{ action: "updated", earlierText: "Staging uses port 7002" }, { action: "added" }],
      conflicts: [{ other: { id: rival } }],
      decay: { safeguard: "vouched", fadesAt: null },
    });
    expect(seen.links[0]).toMatchObject({ type: "depends_on", other: { id: owner } });
    expect((await tenax.inspectMemory({ id: owner })).links[0].other.id).toBe(id);
    expect(await tenax.inspectMemory({ id })).toEqual(seen);
  });

  it("marks a file that is gone", async () => {
    const cwd = repository();
    writeFileSync(join(cwd, "cart.ts"), "export const total = 0;\n");
    const tenax = await open({ cwd });
    const { id } = await tenax.save({ content: "Totals are summed in cart.ts" });
    expect((await tenax.inspectMemory({ id })).stale).toEqual([]);
    rmSync(join(cwd, "cart.ts"));
    expect((await tenax.inspectMemory({ id })).stale).toEqual([{ path: "cart.ts", change: "deleted" }]);
  });

  it("names the day on which upkeep archives it", async () => {
    const { tenax, time, save } = await shop();
    const id = await save("The build printed a warning", { origin: "observed", importance: 0.4, confidence: 0.5 });
    const { curve, strength, fadesAt } = (await tenax.inspectMemory({ id })).decay;
    expect(curve[0].strength).toBe(strength);
    const statusAt = async (now) => {
      time.now = now;
      await tenax.upkeep({});
      return (await tenax.inspectMemory({ id })).memory.status;
    };
    expect(await statusAt(Date.parse(fadesAt) - DAY)).toBe("active");
    expect(await statusAt(Date.parse(fadesAt))).toBe("archived");
  });
});

describe("changeMany", () => {
  it("is undone exactly, whatever was so before or written since", async () => {
    const { tenax, save, shown } = await shop();
    const ids = [
      await save("Ada joined", { pinned: true }),
      await save("Grace left"),
      await save("Alan codes", { namespace: "blog" }),
    ];
    const { changed, writes } = await tenax.changeMany({ ids, action: "pin" });
    expect(changed).toEqual(ids.slice(1));
    await save("Backups are nightly", { pinned: true });
    await tenax.changeMany({ ids, action: "tag", tag: "people" });
    for (const write of writes) await tenax.undo(write);
    expect(await shown({ allProjects: true, pinned: true })).toEqual(["Backups are nightly", "Ada joined"]);
    expect(await shown({ allProjects: true, tags: ["people"] })).toHaveLength(3);
    await expect(tenax.undo(writes[0])).rejects.toThrow(/undone already/);
    expect((await tenax.changeMany({ ids, action: "untag", tag: "PEOPLE" })).changed).toEqual(ids);
    await expect(tenax.changeMany({ ids, action: "tag" })).rejects.toThrow(/needs a tag/);
  });

  it("counts a summary that is archived along with its source, once, as forgetMany and undo do", async () => {
    const { tenax, save } = await shop();
    const source = await save("Kafka keeps messages for seven days", { tags: ["old"] });
    await save("Kafka runs on three brokers");
    await save("Topics in Kafka have twelve partitions");
    const [{ id: summary }] = (await tenax.consolidate({ force: true })).summaries;
    const expectUndone = async () =>
      expect((await tenax.undo({})).undone.map(({ recordId }) => recordId)).toEqual([summary, source]);
    for (const ids of [[source], [source, summary]]) {
      const summaries = ids.includes(summary) ? [] : [summary];
      expect(await tenax.changeMany({ ids, action: "archive" })).toMatchObject({
        changed: [source, summary],
        summaries,
      });
      await expectUndone();
    }
    const counted = { archived: 2, memories: [{ id: source }, { id: summary }] };
    for (const dryRun of [true, false])
      expect(await tenax.forgetMany({ tags: ["old"], dryRun })).toMatchObject(counted);
    await expectUndone();
    expect((await tenax.forgetMany({ after: "2020-01-01" })).archived).toBe(4);
  });

  it("restores what it can, and says why not the rest", async () => {
    const { tenax, save } = await shop();
    const ids = [await save("Ada joined"), await save("Grace left")];
    await tenax.changeMany({ ids, action: "archive" });
    await save("Ada joined");
    expect(await tenax.changeMany({ ids, action: "restore" })).toMatchObject({
      changed: [ids[1]],
      refused: [{ id: ids[0], reason: expect.stringContaining("has this text already") }],
    });
  });
});
