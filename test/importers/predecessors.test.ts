import { chmodSync, cpSync, readdirSync, readFileSync, rmSync, symlinkSync, truncateSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { instantOf, namespaceFor } from "../../src/importers/predecessors/cells.ts";
import { PREDECESSOR_SHAPES } from "../../src/importers/predecessors/open.ts";
import { TenaxError } from "../../src/model/errors.ts";
import { temporaryFolder } from "../support/helpers.ts";
import {
  AWKWARD,
  database,
  day,
  dump,
  file,
  liveDatabase,
  MEMWRIGHT,
  memwrightRow,
  OPENCODE,
  opencodeHome,
  REMEMORA,
  readList,
  readStore,
  SHARD,
  uuid,
  VEX,
} from "../support/predecessors.ts";

const contentsIn = (folder: string) => readdirSync(folder).map((name) => [name, readFileSync(join(folder, name))]);
const oneMemwright = async (rest: object) =>
  (await readStore(database({ memories: [memwrightRow("a", rest)] }))).records[0];

describe("a SQLite store", () => {
  test("is read with the rows in its -wal file, twice alike, and stays as it was", async () => {
    const folder = temporaryFolder();
    const live = temporaryFolder();
    const writer = liveDatabase(join(live, "memory.db"), MEMWRIGHT);
    for (const name of ["memory.db", "memory.db-wal"]) cpSync(join(live, name), join(folder, name));
    const before = contentsIn(folder);
    for (const [name] of before) chmodSync(join(folder, name), 0o400);
    chmodSync(folder, 0o500);
    const { passes, records } = await readStore(folder);
    chmodSync(folder, 0o700);
    expect(records).toHaveLength(3);
    expect(passes[0]).toEqual(passes[1]);
    expect(contentsIn(folder)).toEqual(before);

    symlinkSync(join(live, "memory.db"), join(folder, "link"));
    expect((await readStore(join(folder, "link"))).records).toEqual(records);
    writer.close();
    expect(readdirSync(tmpdir()).filter((name) => name.startsWith("tenax-import-"))).toEqual([]);
  });

  test("is read past its first page of rows", async () => {
    const memories = Array.from({ length: 450 }, (_, index) => memwrightRow(`k${index}`));
    const { records } = await readStore(database({ memories }));
    expect(records.map(({ key }) => key)).toEqual(memories.map(({ id }) => id));
  });

  test("is found below a home folder, unless there are several", async () => {
    const home = temporaryFolder();
    expect(await readStore(home)).toBeUndefined();
    database(MEMWRIGHT, join(home, ".memwright", "memory.db"));
    expect((await readStore(home)).format).toBe("Memwright store");
    database(REMEMORA, join(home, ".rememora", "rememora.db"));
    await expect(readStore(home)).rejects.toThrow(/several stores.*\.rememora.*\.memwright/);
  });

  test("of another program is refused by name, and passed over in a folder", async () => {
    const path = database({ memories: [{ text: "x" }] }, join(temporaryFolder(), "memory.db"));
    await expect(readStore(path)).rejects.toThrow("is a SQLite database, but not of");
    expect(await readStore(dirname(path))).toBeUndefined();
    await expect(readStore(database({ memories: [{ namespace_id: 1, slug: 1 }] }))).rejects.toThrow("tenax restore");
  });

  test.each([0, 10, 100, 1024, 1500])("that is cut to %i bytes is refused", async (size) => {
    const path = database(REMEMORA);
    truncateSync(path, size);
    await expect(readStore(path)).rejects.toThrow("is damaged or cut short");
  });

  test("that is encrypted says what to run", async () => {
    const path = file(Buffer.alloc(8192, "noise"), "rememora.db");
    for (const named of [path, dirname(path), file(readFileSync(path), "copy.db")])
      await expect(readStore(named)).rejects.toThrow("`rememora decrypt`");
  });
});

describe("Memwright", () => {
  test("keeps history, use and who may see a memory", async () => {
    const { memory } = await readStore(database(MEMWRIGHT));
    expect(memory("a1")).toMatchObject({
      namespace: "global",
      status: "superseded",
      supersededBy: "a2",
      at: day(1),
      validUntil: day(2),
    });
    expect(memory("a2")).toMatchObject({ entity: "kiln", tags: ["kiln"], useCount: 3, lastUsedAt: day(4) });
    expect(memory("a2").metadata).toBeUndefined();
    expect(memory("a3")).toMatchObject({
      namespace: "team:glaze",
      visibility: "private",
      agent: "scout",
      session: "s9",
      at: "2025-05-01T00:00:00.000Z",
      metadata: { event_date: "May 2025" },
    });
  });

  test("puts a store from before namespaces in global", async () => {
    expect(await oneMemwright({})).toMatchObject({ namespace: "global", key: "a" });
  });

  test("reads its export as it reads its store", async () => {
    const rows = MEMWRIGHT.memories.map((row) => ({
      ...row,
      tags: JSON.parse(row.tags),
      metadata: JSON.parse(row.metadata),
    }));
    expect(readList(rows).records).toEqual((await readStore(database(MEMWRIGHT))).records);
  });

  test("keeps what it cannot read, or does not know, in the metadata", async () => {
    const odd = {
      event_date: "after the thaw",
      confidence: 7,
      status: "paused",
      entity: "a\nb",
      metadata: "{oops",
      mood: "calm",
    };
    const record = await oneMemwright({ ...odd, tags: '["kiln", "gl', access_count: 2n ** 62n });
    expect(record).toMatchObject({ at: day(1), status: "active", tags: ["kiln", "gl"], useCount: 2 ** 31 - 1 });
    expect(record.metadata).toEqual(odd);
  });

  test("reads a text past a NUL, and one that was stored as bytes", async () => {
    const record = await oneMemwright({ content: "Cone 6", entity: Buffer.from("釉") });
    expect(record.entity).toBe("釉");
    const path = join(temporaryFolder(), "memory.db");
    liveDatabase(path, MEMWRIGHT).prepare("update memories set content = 'a' || char(0) || 'b'").all();
    expect((await readStore(path)).records[0].content).toBe("a\0b");
  });

  test("names the metadata that is past our limits, and keeps the rest", async () => {
    const deep = `${"[".repeat(20_000)}${"]".repeat(20_000)}`;
    const metadata = `{"big": "${"x".repeat(20_000)}", "deep": ${deep}, "_visibility": "private"}`;
    expect((await oneMemwright({ metadata })).metadata).toEqual({ _visibility: "private", _leftOut: "big, deep" });
  });
});

describe("Rememora", () => {
  test("keeps projects, tiers, slugs, sessions and relations", async () => {
    const { of, memory, skipped } = await readStore(database(REMEMORA));
    expect(of("namespace")).toEqual([
      { kind: "namespace", namespace: "pottery", description: "The shop", stack: ["rust"], path: "/srv/pottery" },
    ]);
    expect(memory("p1")).toMatchObject({ content: "Use tabs", namespace: "pottery" });
    expect(memory("r1")).toMatchObject({
      slug: "gas",
      status: "superseded",
      supersededBy: "r2",
      tags: ["kiln", "fuel"],
      createdAt: day(1),
    });
    expect(memory("r2")).toMatchObject({ abstract: "Wood", useCount: 2, lastUsedAt: day(3), session: "s1" });
    expect([memory("r1").abstract, memory("r2").overview, memory("r2").metadata]).toEqual([
      undefined,
      undefined,
      undefined,
    ]);
    expect(memory("r3")).toMatchObject({ namespace: "global", agent: "codex", category: "preference" });
    expect(of("session")).toMatchObject([
      { key: "s1", status: "transferred", endedAt: day(2) },
      { parent: "s1", status: "active" },
    ]);
    expect(of("link")).toMatchObject([
      {
        namespace: "pottery",
        source: { key: "r3", namespace: "global" },
        target: { key: "r2" },
        type: "depends_on",
        reason: "weights",
      },
      { target: { entity: "pottery" }, type: "related_to" },
    ]);
    expect(skipped).toEqual(["relations, row 3: Its target is not in the store."]);
  });

  test("reads its export as it reads its store", async () => {
    const { memory } = await readStore(database(REMEMORA));
    expect(readList(REMEMORA.contexts).of("memory")).toEqual(["r1", "r2", "r3", "p1"].map(memory));
  });
});

describe("opencode-mem0", () => {
  const home = opencodeHome();

  test("works out what replaced a deprecated memory", async () => {
    const { of, memory, skipped } = await readStore(home);
    expect(["m1", "m3", "m4"].map((key) => memory(key).supersededBy)).toEqual(["m2", "m5", "m5"]);
    expect(memory("m2")).toMatchObject({
      status: "active",
      pinned: true,
      term: "long",
      category: "rule",
      tags: ["a", "釉"],
      at: day(2),
    });
    expect(memory("m2").metadata).toEqual({ projectPath: "/srv/work/shop", projectName: "shop" });
    expect(memory("m6")).toMatchObject({ namespace: "shop", status: "archived", updatedAt: day(9) });
    expect(of("conflict").map(({ older, newer, resolution }) => [older, newer, resolution])).toEqual([
      ["m1", "m2", "keep_newer"],
      ["m3", "m4", "merge"],
      ["m2", "m5", undefined],
    ]);
    expect(skipped).toEqual([expect.stringMatching(/memory_conflicts, row 4: .*no longer/)]);
  });

  test("keeps two projects of one name apart, and says so, even from one file", async () => {
    for (const path of [
      home,
      join(home, "data", "metadata.db"),
      join(home, "data", "projects", "project_00_shard_0.db"),
    ]) {
      const { memory, notes } = await readStore(path);
      expect(memory("n1").namespace).toBe("play-shop");
      expect(notes).toEqual([expect.stringContaining('becomes "play-shop"')]);
    }
    expect((await readStore(join(home, "data"))).memory("u1").namespace).toBe("global");
  });

  test("makes one conversation of prompts and transcripts", async () => {
    const { of, memory } = await readStore(home);
    expect(of("session")).toMatchObject([{ namespace: "shop", key: "ses", startedAt: day(1), endedAt: day(2) }]);
    expect(of("turn")).toMatchObject([
      { ref: "p1", speaker: "user" },
      { speaker: "assistant", content: "Cone 6." },
    ]);
    expect(memory("m2")).toMatchObject({ session: "ses", sourceTurn: "p1" });
    expect((await readStore(join(home, "data", "user-prompts.db"))).of("turn")[0].namespace).toBe("shop");
  });

  test("keeps each entry of a profile", async () => {
    expect((await readStore(home)).of("profile")).toMatchObject([
      { namespace: "global", category: "preference", content: "Likes tables", confidence: 0.8, at: day(7) },
      { category: "pattern", at: day(6), metadata: { frequency: 4 } },
      { category: "workflow", content: "Shipping: tag, then push", metadata: { steps: ["tag", "push"] } },
    ]);
  });

  test("tells of a shard that is missing, and refuses one that is damaged", async () => {
    const broken = opencodeHome();
    const shard = join(broken, "data", SHARD);
    truncateSync(shard, 700);
    await expect(readStore(broken)).rejects.toThrow("project_aa_shard_0.db is damaged");
    expect((await readStore(join(dirname(shard), "project_00_shard_0.db"))).of("memory")).toHaveLength(1);
    rmSync(shard);
    expect((await readStore(broken)).notes[0]).toContain('"project_aa_shard_0.db", which is not there');
  });

  test("reads the answer of GET /api/memories", () => {
    const origin = { createdAt: day(1), projectPath: "/srv/shop" };
    const items = [
      { type: "memory", id: "m1", content: "Cone 6", memoryType: "rule", isPinned: true, tags: ["a"], ...origin },
      { type: "prompt", id: "p1", sessionId: "ses", content: "Which?", linkedMemoryId: "m1", ...origin },
    ];
    const { records } = readList([{ success: true, data: { items } }]);
    expect(records).toMatchObject([
      { namespace: "shop", path: "/srv/shop" },
      { key: "m1", category: "rule", pinned: true, at: day(1) },
      { kind: "turn", namespace: "shop" },
    ]);
    expect(readList(items).records).toEqual(records);
  });
});

describe("Vex Memory", () => {
  test("joins the tables of a dump, in whatever order they come", async () => {
    const { of, memory, skipped } = await readStore(file(dump(VEX)));
    expect(skipped).toEqual([]);
    expect(of("namespace")).toMatchObject([
      { namespace: "studio", id: uuid(20), readers: ["bo"], writers: ["ann", "cy"] },
    ]);
    expect(memory(uuid(1))).toMatchObject({
      namespace: "global",
      content: AWKWARD,
      createdAt: day(1),
      importance: 0.4,
    });
    expect(memory(uuid(2)).metadata).toEqual({
      _source: "api",
      source_file: "notes.md",
      is_consolidation_summary: true,
    });
    expect(memory(uuid(3))).toMatchObject({ namespace: "studio", emotion: "pride", entities: ["Kiln"], at: day(9) });
    expect(of("alias")).toMatchObject([
      { namespace: "studio", alias: "oven", entity: "Kiln" },
      { alias: 'the "big" one' },
    ]);
    expect(of("link").map(({ source, type, target, reason }) => [source.key, type, target.key, reason])).toEqual([
      [uuid(2), "derived_from", uuid(1), undefined],
      [uuid(4), "caused_by", uuid(3), undefined],
      [uuid(1), "supports", uuid(2), '{"why": 1}'],
    ]);
    expect(of("conflict")).toMatchObject([{ older: uuid(3), newer: uuid(4), resolution: "keep_both" }]);
    expect(of("feedback")).toMatchObject([{ namespace: "studio", memory: uuid(3), verdict: "used", at: day(5) }]);
  });

  test("reads INSERTs, a BOM and CRLF as it reads COPY", async () => {
    const { records } = await readStore(file(dump(VEX)));
    for (const text of [dump(VEX), dump(VEX, "columns"), dump(VEX, "inserts")])
      for (const saved of [text, `\ufeff${text.replaceAll("\n", "\r\n")}`])
        expect((await readStore(file(saved))).records).toEqual(records);
  });

  test.each([
    ["cut between two rows", dump(VEX).split("\\.\n\n")[0], "cut short"],
    ["cut in a statement", dump(VEX, "columns").slice(0, -200), "cut short"],
    ["with a row of too many values", dump(VEX).replace("Batch 2", "Batch\t2"), /line \d+ does not have \d+ values/],
    ["without column names", dump(VEX, "bare inserts"), "--inserts with --data-only"],
    ["of another database", dump({ "public.orders": [{ id: 1 }] }), "without Vex Memory's table"],
    ["in the custom format", "PGDMP\x01\x10", "pg_restore -f dump.sql"],
    ["in another encoding", Buffer.from(dump(VEX).replace("Batch", "Bätch"), "latin1"), "not UTF-8"],
  ])("refuses a dump %s", async (_, content, message) => {
    await expect(readStore(file(content))).rejects.toThrow(message);
  });

  test("reads the list of GET /memories, filtered or not", () => {
    const rows = VEX["public.memory_nodes"];
    for (const ordered of [rows, rows.toReversed()]) {
      const { of, memory } = readList(ordered);
      expect(of("namespace")).toMatchObject([{ namespace: "vex-00000020", id: uuid(20) }]);
      expect(memory(uuid(3)).namespace).toBe("vex-00000020");
      expect(of("link")).toMatchObject([{ source: { key: uuid(2) }, target: { key: uuid(1) } }]);
    }
    const bare = {
      id: uuid(1),
      content: "Dry",
      importance_score: 0.2,
      decay_factor: 1,
      created_at: null,
      metadata: null,
    };
    expect(readList([bare]).records).toEqual([
      { kind: "memory", namespace: "global", key: uuid(1), content: "Dry", importance: 0.2 },
    ]);
  });
});

test.each([
  ["2026-03-01 10:00:00+00", day(1)],
  ["2026-03-01T12:00:00+0200", day(1)],
  ["2026-03-01T10:00", day(1)],
  ["2026-03", "2026-03-01T00:00:00.000Z"],
  ["Sept 4, 2025", "2025-09-04T00:00:00.000Z"],
  ["4 September 2025", "2025-09-04T00:00:00.000Z"],
  ["2026-02-30", undefined],
  ["01/02/2026", undefined],
  ["Spring 2026", undefined],
  ["infinity", undefined],
  [1e18, undefined],
])("the time %s is %s", (given, expected) => {
  expect(instantOf(given)).toBe(expected);
});

test("a project's name that Tenax cannot take as it is stays its own", () => {
  const names = ["global", "a\nb", "a\tb", "a-b", " a-b", "x".repeat(300), "x".repeat(301), "~ann/x", uuid(1)];
  const namespaces = names.map((namespace) => readList([memwrightRow("a", { namespace })]).records[0].namespace);
  expect(new Set(namespaces).size).toBe(names.length);
  expect([namespaceFor("global"), namespaceFor("a-b")]).toEqual(["project-global", "a-b"]);
});

describe("fuzzing", () => {
  const numRuns = Number(process.env.VITEST_FUZZ_RUNS ?? 25);
  const timeout = 60_000 + numRuns * 500;
  const STORES = [MEMWRIGHT, REMEMORA, ...Object.values(OPENCODE)];
  const odd = fc.oneof(
    fc.constantFrom(
      null,
      "",
      " ",
      "\0",
      "[]",
      "{}",
      "null",
      '[{"toString":1}]',
      '{"toString":1}',
      "x".repeat(70_000),
      -1,
      1e300,
    ),
    fc.string({ unit: "binary" }),
    fc.json(),
    fc.double(),
  );
  const changes = (values) => fc.array(fc.tuple(fc.nat(), values), { minLength: 1, maxLength: 12 });

  function withCells(tables, edits) {
    const copy = structuredClone(tables);
    const cells = Object.values(copy)
      .flat()
      .flatMap((row) => Object.keys(row).map((column) => [row, column]));
    for (const [place, value] of edits) {
      const [row, column] = cells[place % cells.length];
      row[column] = value;
    }
    return copy;
  }

  async function readsOrRefuses(path: string) {
    const outcome = await readStore(path).catch((error) => error);
    rmSync(dirname(path), { recursive: true });
    if (outcome instanceof Error) expect(outcome).toBeInstanceOf(TenaxError);
    else expect(outcome?.passes[0]).toEqual(outcome?.passes[1]);
  }

  test("damaged bytes give records or a TenaxError", { timeout }, async () => {
    const samples = [
      ...STORES.map((tables) => readFileSync(database(tables))),
      ...(["copy", "columns", "inserts"] as const).map((style) => Buffer.from(dump(VEX, style))),
    ];
    const byte = fc.oneof(fc.nat(255), fc.constantFrom(...Buffer.from("\t\n\\'\"$();")));
    const damage = fc.asyncProperty(
      fc.constantFrom(...samples),
      changes(byte),
      fc.option(fc.nat(), { freq: 2 }),
      (sample, edits, cut) => {
        const bytes = Buffer.from(sample);
        for (const [place, value] of edits) bytes[place % bytes.length] = value;
        return readsOrRefuses(file(cut === null ? bytes : bytes.subarray(0, cut % bytes.length), "sample"));
      },
    );
    await fc.assert(damage, { numRuns: numRuns * 4 });
  });

  test("a value of the wrong type spoils no more than its record", { timeout }, async () => {
    const cell = fc.oneof(odd, fc.uint8Array(), fc.bigInt({ min: -(2n ** 63n), max: 2n ** 63n - 1n }));
    const inStore = fc.asyncProperty(fc.constantFrom(...STORES), changes(cell), async (tables, edits) => {
      const path = database(withCells(tables, edits));
      const { skipped } = await readStore(path);
      rmSync(dirname(path), { recursive: true });
      for (const reason of skipped) expect(reason).toMatch(/: (?:content|key|ref|startedAt|(?:\S+ )+\S+)$/);
    });
    await fc.assert(inStore, { numRuns: numRuns * 2 });
    const inDump = fc.asyncProperty(changes(odd), fc.constantFrom("copy", "columns"), async (edits, style) => {
      const path = file(dump(withCells(VEX, edits), style));
      expect((await readStore(path)).passes[1].length).toBeGreaterThanOrEqual(10);
      rmSync(dirname(path), { recursive: true });
    });
    await fc.assert(inDump, { numRuns });
  });

  test("so does any JSON in a field of an export", { timeout }, () => {
    const listed = {
      type: "memory",
      id: "m",
      content: "c",
      isPinned: true,
      createdAt: day(1),
      projectPath: "/a",
      projectName: "a",
      metadata: {},
    };
    const lists = [REMEMORA.contexts, MEMWRIGHT.memories, VEX["public.memory_nodes"], [listed]];
    const value = fc.oneof(odd, fc.jsonValue(), fc.constantFrom({ toString: 1 }, [{ toString: 1 }]));
    const property = fc.property(fc.nat(3), changes(value), (index, edits) => {
      const { rows } = withCells({ rows: lists[index] }, edits);
      const { records, skipped } = readList(rows, PREDECESSOR_SHAPES[index]);
      expect(records.length + skipped.length).toBeGreaterThanOrEqual(rows.length);
      for (const reason of skipped) expect(reason).toMatch(/: content$/);
    });
    fc.assert(property, { numRuns: numRuns * 8 });
  });
});
