// Small stores of the four predecessors, and what their readers make of them.
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { PREDECESSOR_OPENERS, PREDECESSOR_SHAPES } from "../../src/importers/predecessors/open.ts";
import { Incoming } from "../../src/model/incoming.ts";
import { loadBinding } from "../../src/providers/system/sqlite.ts";
import { temporaryFolder } from "./helpers.ts";

export type Rows = Record<string, unknown>[];
export type Tables = Record<string, Rows>;

export const day = (number: number) => `2026-03-${String(number).padStart(2, "0")}T10:00:00.000Z`;
export const ms = (number: number) => Date.parse(day(number));
export const uuid = (number: number) => `${String(number).padStart(8, "0")}-0000-4000-8000-00000000000a`;
const columnsOf = (rows: Rows) => [...new Set(rows.flatMap(Object.keys))];

/** Left open, so that its rows are in the -wal file alone. */
export function liveDatabase(path: string, tables: Tables) {
  mkdirSync(dirname(path), { recursive: true });
  const db = new (loadBinding().DatabaseSync)(path);
  for (const sql of ["pragma page_size = 512", "pragma synchronous = off", "pragma journal_mode = wal", "begin"])
    db.prepare(sql).all();
  for (const [table, rows] of Object.entries(tables)) {
    const columns = columnsOf(rows);
    db.prepare(`create table ${table} (${columns})`).all();
    const insert = db.prepare(`insert into ${table} values (${columns.map(() => "?")})`);
    for (const row of rows) insert.all(...columns.map((column) => row[column] ?? null));
  }
  db.prepare("commit").all();
  return db;
}

export function database(tables: Tables, path = join(temporaryFolder(), "store.db")) {
  const db = liveDatabase(path, tables);
  db.prepare("pragma wal_checkpoint(truncate)").all();
  db.close();
  return path;
}

export function file(content: string | Uint8Array, name = "dump.sql") {
  const path = join(temporaryFolder(), name);
  writeFileSync(path, content);
  return path;
}

export const memwrightRow = (id: string, rest = {}) => ({
  id,
  content: `The kiln's shelf ${id} is cracked`,
  tags: '["kiln"]',
  category: "general",
  created_at: "2026-03-01T10:00:00.000400+00:00",
  event_date: null,
  valid_from: "2026-03-01T10:00:00.001200+00:00",
  valid_until: null,
  superseded_by: null,
  confidence: 1,
  status: "active",
  metadata: "{}",
  ...rest,
});

export const MEMWRIGHT: Tables = {
  memories: [
    memwrightRow("a1", { namespace: "default", status: "superseded", superseded_by: "a2", valid_until: day(2) }),
    memwrightRow("a2", { namespace: "default", entity: "kiln", access_count: 3, last_accessed: day(4) }),
    memwrightRow("a3", {
      namespace: "team:glaze",
      event_date: "May 2025",
      content_hash: "f00d",
      metadata: '{"_visibility": "private", "_agent_id": "scout", "_session_id": "s9"}',
    }),
  ],
};

const pottery = "rememora://projects/pottery";
const context = (id: string, uri: string, content: string, rest = {}) => ({
  id,
  uri,
  context_type: "memory",
  category: "decision",
  name: content,
  abstract: content,
  overview: content,
  content,
  tags: "[]",
  importance: 0.7,
  created_at: "2026-03-01T10:00:00.000999999+00:00",
  updated_at: day(3),
  ...rest,
});
const [GAS, WOOD] = ["gas", "wood"].map((fuel) => `${pottery}/memories/decision/${fuel}`);
const METRIC = "rememora://global/memories/preference/metric";

export const REMEMORA: Tables = {
  contexts: [
    context("r1", GAS, "Fire with gas", { superseded_by: "r2", tags: "kiln, fuel" }),
    context("r2", WOOD, "Fire with wood", {
      abstract: "Wood",
      name: "Fire wi...",
      active_count: 2,
      source_session: "s1",
    }),
    context("r3", METRIC, "Prefers metric units", { category: "preference", source_agent: "codex" }),
    context("p1", `${pottery}/_meta`, '{"path":"/srv/pottery","tech_stack":["rust"],"conventions":"Use tabs"}', {
      context_type: "project",
      abstract: "The shop",
    }),
  ],
  sessions: [
    { id: "s1", agent: "codex", project: "pottery", started_at: day(1), ended_at: day(2), status: "transferred" },
    { id: "s2", agent: "gemini", project: "pottery", started_at: day(2), status: "active", parent_session: "s1" },
  ],
  relations: [
    { source_uri: METRIC, target_uri: WOOD, relation_type: "depends_on", reason: "weights", created_at: day(3) },
    { source_uri: GAS, target_uri: `${pottery}/_meta`, relation_type: "related" },
    { source_uri: GAS, target_uri: `${pottery}/memories/case/gone`, relation_type: "related" },
  ],
};

export const shardRow = (id: string, path: string, rest = {}) => ({
  id,
  content: `Glaze ${id} needs cone 6`,
  vector: new Uint8Array(16),
  container_tag: `opencode_project_${Buffer.from(path).toString("hex")}`,
  created_at: ms(1),
  project_path: path,
  project_name: path.split(/[\\/]/).at(-1),
  ...rest,
});
const SHOP = "/srv/work/shop";
export const SHARD = "projects/project_aa_shard_0.db";

export const OPENCODE: Record<string, Tables> = {
  "metadata.db": { shards: [{ scope_hash: "aa", db_path: `/elsewhere/${SHARD}` }] },
  [SHARD]: {
    memories: [
      shardRow("m1", SHOP, { is_deprecated: 1 }),
      shardRow("m2", SHOP, {
        created_at: ms(2),
        is_pinned: 1,
        store_type: "ltm",
        type: "rule",
        tags: "a,釉",
        strength: 1,
      }),
      shardRow("m3", SHOP, { is_deprecated: 1 }),
      shardRow("m4", SHOP, { is_deprecated: 1, created_at: ms(2) }),
      shardRow("m5", SHOP, { metadata: '{"mergedFrom":["m4","m3"]}', created_at: ms(3) }),
    ],
    memories_archive: [shardRow("m6", SHOP, { archived_at: ms(9), project_path: null, project_name: null })],
    memory_conflicts: [
      { memory_id_1: "m2", memory_id_2: "m1", detected_at: ms(2), resolved: 1, resolution_type: "keep_newer" },
      { memory_id_1: "m4", memory_id_2: "m3", detected_at: ms(2), resolved: 0 },
      { memory_id_1: "m5", memory_id_2: "m2", detected_at: ms(3), resolved: 0 },
      { memory_id_1: "m5", memory_id_2: "deleted", detected_at: ms(3), resolved: 0 },
    ],
  },
  "projects/project_00_shard_0.db": { memories: [shardRow("n1", "C:\\play\\shop", { created_at: ms(5) })] },
  "users/user_bb_shard_0.db": { memories: [shardRow("u1", "", { container_tag: "opencode_user_bb" })] },
  "user-prompts.db": {
    user_prompts: [
      {
        id: "p1",
        session_id: "ses",
        message_id: "msg1",
        project_path: `${SHOP}/src`,
        content: "Which cone?",
        created_at: ms(1),
        linked_memory_id: "m2",
      },
    ],
  },
  "transcripts.db": {
    transcripts: [
      {
        session_id: "ses",
        project_path: SHOP,
        created_at: ms(2),
        messages: JSON.stringify([
          { id: "msg1", role: "user", parts: [{ type: "text", text: "Which cone?" }] },
          { id: "msg2", role: "assistant", parts: [{ type: "tool" }, { type: "text", text: "Cone 6." }] },
        ]),
      },
    ],
  },
  "user-profiles.db": {
    user_profiles: [
      {
        is_active: 1,
        last_analyzed_at: ms(8),
        profile_data: JSON.stringify({
          preferences: [{ category: "style", description: "Likes tables", confidence: 0.8, lastUpdated: ms(7) }],
          patterns: [{ category: "review", description: "Reads the diff first", frequency: 4, lastSeen: ms(6) }],
          workflows: [{ description: "Shipping", steps: ["tag", "push"], frequency: 2 }],
        }),
      },
    ],
  },
};

/** Returns the folder above the data folder. */
export function opencodeHome(files = OPENCODE) {
  const home = temporaryFolder();
  for (const [name, tables] of Object.entries(files)) database(tables, join(home, "data", name));
  return home;
}

export const AWKWARD = "Mix:\n\t1. C:\\new 'clay';\r\n\\.\n-- $$ \\N 釉);\nCOPY x (y) FROM stdin;";
const node = (number: number, rest = {}) => ({
  id: uuid(number),
  type: "semantic",
  content: `Batch ${number} is dry`,
  embedding: "[0.1,0.2]",
  created_at: `2026-03-0${number} 15:30:00+05:30`,
  importance_score: "0.4",
  decay_factor: "1",
  source: "api",
  metadata: "{}",
  ...rest,
});

export const VEX: Tables = {
  'memory_graph."SUPPORTS"': [{ id: "9", start_id: "71", end_id: "72", properties: '{"metadata": "{\\"why\\": 1}"}' }],
  'memory_graph."Memory"': [1, 2].map((number) => ({ id: `7${number}`, properties: `{"id": "${uuid(number)}"}` })),
  "public.entities": [{ id: uuid(30), name: "Kiln", canonical_name: "kiln", aliases: '{oven,"the \\"big\\" one"}' }],
  "public.memory_conflicts": [{ id: "1", memory1_id: uuid(4), memory2_id: uuid(3), resolution_status: "ignored" }],
  "public.memory_nodes": [
    node(1, { metadata: `{"consolidated_into": "${uuid(2)}"}`, content: AWKWARD }),
    node(2, { metadata: '{"is_consolidation_summary": true}', source_file: "notes.md" }),
    node(3, { namespace_id: uuid(20), metadata: '{"emotion": {"dominant_emotion": "pride"}}', event_time: day(9) }),
    node(4, { namespace_id: uuid(20) }),
  ],
  "public.memory_namespaces": [
    {
      namespace_id: uuid(20),
      name: "studio",
      owner_agent: "ann",
      access_policy: '{"read": ["bo", "cy"], "write": ["cy"]}',
    },
  ],
  "public.memory_entity_mentions": [{ memory_id: uuid(3), entity_id: uuid(30) }],
  "public.memory_feedback": [
    { id: "1", memory_id: uuid(3), feedback_type: "used", session_id: "s", created_at: "2026-03-05 10:00:00" },
  ],
  "public.memory_relations": [
    { id: "1", source_id: uuid(3), target_id: uuid(4), relation_type: "causal", weight: "0.5" },
  ],
};

const copied = (value: unknown) =>
  value == null ? "\\N" : String(value).replace(/[\\\n\r\t]/g, (letter) => JSON.stringify(letter).slice(1, -1));
const literal = (value: unknown) => (value == null ? "NULL" : `'${String(value).replaceAll("'", "''")}'`);

export function dump(tables: Tables, style: "copy" | "columns" | "inserts" | "bare inserts" = "copy") {
  const trigger =
    "CREATE FUNCTION f() RETURNS void AS $_$\nINSERT INTO public.memory_nodes (id) VALUES (1);\n-- it's\n$_$;";
  const parts = Object.entries(tables).map(([table, rows]) => {
    const columns = columnsOf(rows);
    const lines = (write, between) => rows.map((row) => columns.map((column) => write(row[column])).join(between));
    const named = `${table} (${columns.join(", ")})`;
    if (style === "copy") return [`COPY ${named} FROM stdin;`, ...lines(copied, "\t"), "\\."].join("\n");
    if (style === "columns")
      return lines(literal, ", ")
        .map((values) => `INSERT INTO ${named} VALUES (${values});`)
        .join("\n");
    const inserts = `INSERT INTO ${table} VALUES\n\t(${lines(literal, ", ").join("),\n\t(")});`;
    const definitions = [...columns.map((column) => `    ${column} text`), "    CONSTRAINT c CHECK ((1 > 0))"];
    return style === "inserts" ? `CREATE TABLE ${table} (\n${definitions.join(",\n")}\n);\n${inserts}` : inserts;
  });
  const mark = (words: string) => `--\n-- PostgreSQL database ${words}\n--\n`;
  return [mark("dump"), "\\restrict k", trigger, ...parts, mark("dump complete")].join("\n\n");
}

/** As the engine takes them: without what is null or undefined, and checked. */
function sorted(items) {
  const result = { records: [], skipped: [] };
  for (const item of items) {
    const given = Object.entries(item.record ?? {}).filter(([, value]) => value != null);
    const { data, error } = Incoming.safeParse(Object.fromEntries(given));
    if (data) result.records.push(data);
    else result.skipped.push(`${item.position}: ${item.skipped ?? error.issues[0].path.join()}`);
  }
  const of = (kind: string) => result.records.filter((record) => record.kind === kind);
  return { ...result, of, memory: (key: string) => of("memory").find((record) => record.key === key) };
}

export async function readStore(path: string) {
  const notes: string[] = [];
  for (const opener of PREDECESSOR_OPENERS) {
    const source = await opener(path, { notify: (note) => notes.push(note) });
    if (!source) continue;
    const passes = [[], []];
    try {
      for (const pass of passes) for await (const item of source.items()) pass.push(item);
    } finally {
      await source.close();
    }
    return { format: source.format, notes, passes, ...sorted(passes[1]) };
  }
  return undefined;
}

export function readList(rows: Rows, shape = PREDECESSOR_SHAPES.find(({ matches }) => matches(rows[0]))) {
  const read = shape.reader();
  return { format: shape.format, ...sorted(rows.flatMap((row, index) => [...read(row, `item ${index + 1}`)])) };
}
