// Opens a dump of Vex, and converts its rows to Tenax's records.
import { join } from "node:path";
import { TenaxError } from "../../../model/errors.ts";
import { FEEDBACK_KINDS } from "../../../model/learning.ts";
import { LIMITS } from "../../../model/limits.ts";
import { LINK_TYPES, type LinkType } from "../../../model/link.ts";
import { EMOTIONS, MEMORY_TYPES, SUMMARY } from "../../../model/memory.ts";
import { GLOBAL } from "../../../model/namespace.ts";
import type { Item, Opener, RecordShape, Unchecked } from "../../source.ts";
import {
  Cells,
  choiceOf,
  type End,
  holderOf,
  instantOf,
  listOf,
  nameOf,
  namesOf,
  namespaceFor,
  objectOf,
  type Row,
  scoreOf,
  textOf,
  textWithin,
} from "../cells.ts";
import { type DiskMap, Scratch } from "../scratch.ts";
import { headOf, isFile } from "../snapshot.ts";
import { arrayItems, type Staged, stagedTables, type Tables } from "./dump.ts";

const DERIVED = ["embedding", "decay_factor", "namespace_id", "parent_memory_id"];
const UUID = /^[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i;
const ABSENT = "It refers to a memory that is not in the dump.";
const PLAIN = /^(?:\xef\xbb\xbf)?\s*(?:--\r?\n)?-- PostgreSQL database (?:cluster )?dump\r?\n/;
/** The custom format, a directory's table of contents, or a tar file that begins with one. */
const ARCHIVE = /^(?:PGDMP|toc\.dat\0)/;

const uuidOf = (value: unknown): string | undefined => UUID.exec(textOf(value) ?? "")?.[0].toLowerCase();

/** For a namespace that is known only by its id. */
const unnamed = (id: string): string => namespaceFor(`vex-${uuidOf(id)?.slice(0, 8) ?? id}`);

function memoryRecord(row: Row, namespace: string, entities?: string[]): Unchecked {
  const cells = new Cells(row, DERIVED);
  const own = cells.object("metadata");
  const createdAt = cells.time("created_at");
  const useCount = cells.count("access_count");
  const lastUsedAt = cells.time("last_accessed");
  const olderConfidence = cells.score("confidence");
  return {
    kind: "memory",
    namespace,
    key: cells.name("id"),
    content: cells.text("content"),
    type: cells.choice("type", MEMORY_TYPES),
    category: own.is_consolidation_summary === true ? SUMMARY : undefined,
    entities,
    importance: cells.score("importance_score"),
    confidence: cells.score("confidence_score") ?? olderConfidence,
    emotion: choiceOf(EMOTIONS, objectOf(own.emotion)?.dominant_emotion),
    at: cells.time("event_time") ?? createdAt,
    createdAt,
    updatedAt: cells.time("updated_at"),
    useCount,
    lastUsedAt: useCount ? lastUsedAt : undefined,
    session: nameOf(row.conversation_id),
    // The compatibility routes show `_source` as the source.
    metadata: cells.metadata({ _source: cells.text("source"), ...own }),
  };
}

const summaryKeyOf = (row: Row): string | undefined => nameOf(objectOf(row.metadata)?.consolidated_into);

/** Vex went on finding what it had summarised, as Tenax does, so the sources stay current. */
function consolidation(summary: End, source: End): Unchecked {
  return { kind: "link", namespace: holderOf(summary, source), source: summary, target: source, type: "derived_from" };
}

function listReader(): (row: Row, position: string) => Iterable<Item> {
  const announced = new Set<string>();
  const summaries = new Map<string, End>();
  const waiting = new Map<string, End[]>();
  return function* (row, position) {
    const id = textOf(row.namespace_id);
    const namespace = id ? unnamed(id) : GLOBAL;
    if (id && !announced.has(id)) {
      announced.add(id);
      yield { position, record: { kind: "namespace", namespace, id: uuidOf(id) } };
    }
    yield { position, record: memoryRecord(row, namespace) };

    // A link comes after both of its ends, and the list is in order of importance.
    const key = nameOf(row.id);
    if (!key) return;
    const end = { key, namespace };
    if (objectOf(row.metadata)?.is_consolidation_summary === true) {
      summaries.set(key, end);
      for (const source of waiting.get(key) ?? []) yield { position, record: consolidation(end, source) };
      waiting.delete(key);
    }
    const summaryKey = summaryKeyOf(row);
    if (!summaryKey) return;
    const summary = summaries.get(summaryKey);
    if (summary) yield { position, record: consolidation(summary, end) };
    else if (waiting.has(summaryKey)) waiting.get(summaryKey)?.push(end);
    else waiting.set(summaryKey, [end]);
  };
}

export const VEX_LIST: RecordShape = {
  format: "Vex Memory list",
  matches: (record) => ["content", "importance_score", "decay_factor"].every((name) => name in record),
  reader: listReader,
};

function namespaceOf(tables: Tables, id: unknown): string {
  const given = textOf(id);
  // Without a namespace it was open to every agent, in every project.
  if (!given) return GLOBAL;
  const name = textOf(tables.memory_namespaces.get(given)?.row.name);
  return name ? namespaceFor(name) : unnamed(given);
}

function memoryAt(tables: Tables, id: unknown): { end: End; createdAt: string } | undefined {
  const key = nameOf(id);
  const row = key && tables.memory_nodes.get(key)?.row;
  if (!key || !row) return undefined;
  return { end: { key, namespace: namespaceOf(tables, row.namespace_id) }, createdAt: instantOf(row.created_at) ?? "" };
}

function namespaceRecord(tables: Tables, row: Row): Unchecked {
  const { read, write } = objectOf(row.access_policy) ?? {};
  const writers = namesOf([row.owner_agent, ...listOf(write)]);
  return {
    kind: "namespace",
    namespace: namespaceOf(tables, row.namespace_id),
    id: uuidOf(row.namespace_id),
    readers: namesOf(listOf(read)).filter((reader) => !writers.includes(reader)),
    writers,
  };
}

interface LinkFields {
  type: LinkType;
  reason?: string;
  weight?: number;
  createdAt?: string;
}

function link(tables: Tables, position: string, [from, to]: unknown[], fields: LinkFields): Item {
  const [source, target] = [memoryAt(tables, from)?.end, memoryAt(tables, to)?.end];
  if (!source || !target) return { position, kind: "link", skipped: ABSENT };
  return { position, record: { kind: "link", namespace: holderOf(source, target), source, target, ...fields } };
}

function relation(tables: Tables, { row, position }: Staged): Item {
  const ends = [row.source_id, row.target_id];
  // "A caused B" is our "B caused_by A".
  const isCausal = row.relation_type === "causal";
  const type = isCausal ? "caused_by" : choiceOf(LINK_TYPES, row.relation_type);
  const reason = [type ? undefined : row.relation_type, row.description].filter(Boolean).join(": ");
  return link(tables, position, isCausal ? ends.reverse() : ends, {
    type: type ?? "related_to",
    reason: textWithin(LIMITS.memoryBytes, reason),
    weight: scoreOf(row.weight),
    createdAt: instantOf(row.created_at),
  });
}

function edge(tables: Tables, { row, position, label }: Staged & { label: string }): Item {
  const ends = [row.start_id, row.end_id].map((vertex) => tables.vertices.get(String(vertex)));
  const metadata = objectOf(row.properties)?.metadata;
  const { auto, similarity } = objectOf(metadata) ?? {};
  return link(tables, position, ends, {
    type: choiceOf(LINK_TYPES, label) ?? "related_to",
    reason: auto === true || metadata === "{}" ? undefined : textWithin(LIMITS.memoryBytes, metadata),
    weight: scoreOf(similarity),
  });
}

function* linksFrom(tables: Tables, { row, position }: Staged): Iterable<Item> {
  const summaryKey = summaryKeyOf(row);
  const [summary, source] = summaryKey ? [memoryAt(tables, summaryKey), memoryAt(tables, row.id)] : [];
  if (summary && source) yield { position, record: consolidation(summary.end, source.end) };
  if (row.parent_memory_id)
    yield link(tables, position, [row.id, row.parent_memory_id], { type: "related_to", reason: "elaborates" });
}

function conflict(tables: Tables, { row, position }: Staged): Item {
  const [first, second] = [memoryAt(tables, row.memory1_id), memoryAt(tables, row.memory2_id)];
  if (!first || !second) return { position, kind: "conflict", skipped: ABSENT };
  if (first.end.namespace !== second.end.namespace)
    return { position, kind: "conflict", skipped: "Its memories are in two namespaces." };
  const [older, newer] = first.createdAt <= second.createdAt ? [first, second] : [second, first];
  const status = choiceOf(["resolved", "ignored"], row.resolution_status);
  return {
    position,
    record: {
      kind: "conflict",
      namespace: first.end.namespace,
      older: older.end.key,
      newer: newer.end.key,
      resolution: status && (status === "ignored" ? "keep_both" : "manual"),
      createdAt: instantOf(row.detected_at),
      resolvedAt: status && instantOf(row.resolved_at ?? row.detected_at),
    },
  };
}

function feedback(tables: Tables, { row, position }: Staged): Item {
  const cells = new Cells(row);
  const memory = memoryAt(tables, row.memory_id)?.end;
  if (!memory) return { position, kind: "feedback", skipped: ABSENT };
  return {
    position,
    record: {
      kind: "feedback",
      namespace: memory.namespace,
      memory: memory.key,
      verdict: cells.choice("feedback_type", FEEDBACK_KINDS),
      // Vex counted each row, even several in one session.
      occasion: nameOf(`${cells.name("session_id") ?? "vex"}#${row.id}`) ?? `vex#${row.id}`,
      at: cells.time("created_at"),
    },
  };
}

/** Entities belong to a namespace here, so an alias goes to each one that mentions its entity. */
function* aliases({ row, position }: Staged, namespaces: string[]): Iterable<Item> {
  const entity = nameOf(row.name);
  for (const alias of namesOf([row.canonical_name, ...arrayItems(row.aliases)])) {
    if (alias.toLowerCase() === entity?.toLowerCase()) continue;
    for (const namespace of namespaces) yield { position, record: { kind: "alias", namespace, alias, entity } };
  }
}

function* itemsIn(tables: Tables, mentioners: DiskMap<string[]>): Iterable<Item> {
  for (const { row, position } of tables.memory_namespaces.values())
    yield { position, record: namespaceRecord(tables, row) };
  for (const { row, position } of tables.memory_nodes.values()) {
    const namespace = namespaceOf(tables, row.namespace_id);
    const mentioned = tables.mentions.get(String(row.id));
    for (const id of mentioned ?? []) mentioners.set(id, [...new Set([...(mentioners.get(id) ?? []), namespace])]);
    const entities = mentioned && namesOf(mentioned.map((id) => tables.entities.get(id)?.row.name));
    yield { position, record: memoryRecord(row, namespace, entities) };
  }
  for (const staged of tables.entities.values())
    yield* aliases(staged, mentioners.get(String(staged.row.id)) ?? [GLOBAL]);
  for (const staged of tables.memory_nodes.values()) yield* linksFrom(tables, staged);
  for (const staged of tables.memory_relations.values()) yield relation(tables, staged);
  for (const staged of tables.edges.values()) yield edge(tables, staged);
  for (const staged of tables.memory_conflicts.values()) yield conflict(tables, staged);
  for (const staged of tables.memory_feedback.values()) yield feedback(tables, staged);
}

export const openVexDump: Opener = async (path) => {
  const file = [path, join(path, "toc.dat")].find(isFile);
  const head = file ? headOf(file) : "";
  if (ARCHIVE.test(head)) {
    throw new TenaxError(
      "invalid_input",
      `${path} is an archive of pg_dump. Run \`pg_restore -f dump.sql\` on it, and import dump.sql.`,
    );
  }
  if (file !== path || !PLAIN.test(head)) return undefined;
  const scratch = new Scratch();
  try {
    const tables = await stagedTables(path, scratch);
    return {
      format: "Vex Memory dump",
      async *items() {
        yield* itemsIn(tables, scratch.map());
      },
      close: () => scratch.close(),
    };
  } catch (error) {
    await scratch.close();
    throw error;
  }
};
