// Finds where the indexes disagree with the records. Each pass reads a page at a time, or leaves the counting to the
// database.
import { sql } from "kysely";
import { TenaxError } from "../../../model/errors.ts";
import { FAULT_KINDS, type Fault, type FaultKind } from "../../maintenance.ts";
import { postingOf } from "../../search-index.ts";
import { type Database, type Dialect, MODULUS, type RepairDialect, type Scope } from "../dialect.ts";
import { NAMESPACED_TABLES } from "../tables.ts";
import { derive, entryPages, idPages, labelKey, labelPages, misfiled, RECORD_TABLES } from "./derived.ts";
import * as query from "./queries.ts";

function hashOf(text: string): number {
  let hash = 0x811c9dc5;
  for (let i = 0; i < text.length; i++) hash = Math.imul(hash ^ text.charCodeAt(i), 0x01000193);
  return 1 + ((hash >>> 0) % (MODULUS - 1));
}

/** Compares two collections that come in different orders, in constant memory. One is added and the other taken off. */
class Digest {
  #count = 0;
  #sum = 0;

  /** `weight` is what goes with the text: for several of one text, their sum. */
  add(text: string, weight = 1, count = 1): void {
    this.#count += count;
    this.#sum = (this.#sum + hashOf(text) * (weight % MODULUS)) % MODULUS;
  }

  takeOff(text: string, weight = 1, count = 1): void {
    this.add(text, MODULUS - (weight % MODULUS), -count);
  }

  /** Undefined when they are the same. */
  difference(noun: string): string | undefined {
    if (this.#count !== 0) return `${noun}: ${Math.abs(this.#count)} too ${this.#count > 0 ? "few" : "many"}`;
    return this.#sum === 0 ? undefined : `${noun}: some are wrong`;
  }
}

/**
 * One pass over the entries and one over the index. Looking each posting up would not find those that are left over.
 */
async function keywordFaults(db: Database, repair: RepairDialect): Promise<Fault[]> {
  const digests = new Map<string, Digest>();
  const digestOf = (group: string): Digest =>
    digests.get(group) ?? (digests.set(group, new Digest()).get(group) as Digest);
  for await (const entries of entryPages(db)) {
    for (const entry of entries) {
      const [digest, posting] = [digestOf(repair.groupOf(entry.namespaceId)), postingOf(entry)];
      for (const token of repair.tokensOf(entry.namespaceId, entry)) digest.add(token, posting);
    }
  }
  for await (const checksums of repair.checksums(db))
    for (const { group, token, count, sum } of checksums) digestOf(group).takeOff(token, sum, count);
  return [...digests].flatMap(([group, digest]) => {
    const detail = digest.difference("keyword postings");
    return detail ? { kind: "keywords" as const, namespaceId: group || null, detail } : [];
  });
}

type Finding = [kind: FaultKind, detail: string | undefined];

const counted = (what: string, count: number): string | undefined => (count > 0 ? `${what}: ${count}` : undefined);

async function recordFindings(scope: Scope): Promise<Finding[]> {
  const labels = new Digest();
  const counts = { entries: 0, fingerprints: 0, unreadable: 0 };
  let example: string | undefined;
  for (const table of RECORD_TABLES) {
    for await (const ids of idPages(scope, table)) {
      const derived = await derive(scope, table, ids);
      counts.entries += (await misfiled(scope, derived.entries)).length;
      counts.fingerprints += derived.fingerprints.length;
      counts.unreadable += derived.unreadable.length;
      example ??= derived.unreadable[0];
      for (const key of new Set(derived.labels.map(labelKey))) labels.add(key);
    }
  }
  for await (const page of labelPages(scope)) for (const label of page) labels.takeOff(labelKey(label));
  return [
    ["records", counted(`memories that cannot be read, such as ${example}`, counts.unreadable)],
    ["entries", counted("records whose index entry is missing or wrong", counts.entries)],
    ["fingerprints", counted("wrong fingerprints", counts.fingerprints)],
    ["labels", example ? undefined : labels.difference("tags and entities in the index")],
  ];
}

async function namespaceFindings(scope: Scope, repair: RepairDialect): Promise<Finding[]> {
  const { db, namespaceId: id } = scope;
  let badVectors = 0;
  for await (const page of repair.badVectors(scope)) badVectors += page.length;
  const findings: Finding[] = [
    ...(await recordFindings(scope)),
    ["entries", counted("index entries without a record", await query.countRows(db, query.strayEntries(id)))],
    ["shelves", counted("shelves with wrong totals", await query.countRows(db, query.wrongPartitionSizes(id)))],
    ["tallies", counted("wrong counts of memories", await query.countRows(db, query.wrongFacetCounts(id)))],
    ["speakers", counted("speakers missing from the index", await query.countRows(db, query.missingSpeakers(id)))],
    ["vectors", counted("stray or malformed vectors", badVectors)],
    ["log", counted("gaps in the change log", await query.countRows(db, query.gapsInLog(id)))],
  ];
  for (const table of Object.keys(query.DANGLING) as (keyof typeof query.DANGLING)[]) {
    const count = await query.countRows(db, query.danglingRows(id, table));
    findings.push(["references", counted(`${table} that name a missing memory`, count)]);
  }
  return findings;
}

async function lostNamespaces(db: Database): Promise<Fault[]> {
  const used = [...NAMESPACED_TABLES, "vectors"].map(
    (table) => sql`select distinct namespace_id from ${sql.table(table)}`,
  );
  const { rows } = await sql<{ namespaceId: string }>`${query.SLOW} ${sql.join(used, sql` union `)}
    except select id from namespaces`.execute(db);
  return rows.map(({ namespaceId }) => ({
    kind: "namespaces",
    namespaceId,
    detail: "rows of a namespace that is missing",
  }));
}

async function indexFaults(db: Database, dialect: Dialect, repair: RepairDialect): Promise<Fault[]> {
  const faults = [...(await lostNamespaces(db)), ...(await keywordFaults(db, repair))];
  for (const { id: namespaceId } of await db.selectFrom("namespaces").select("id").orderBy("name").execute()) {
    for (const [kind, detail] of await namespaceFindings({ db, dialect, namespaceId }, repair))
      if (detail) faults.push({ kind, namespaceId, detail });
  }
  return faults.sort((a, b) => FAULT_KINDS.indexOf(a.kind) - FAULT_KINDS.indexOf(b.kind));
}

export async function audit(dialect: Dialect, repair: RepairDialect): Promise<Fault[]> {
  const damage = (detail: string): Fault => ({ kind: "database", namespaceId: null, detail });
  try {
    return await repair.snapshot(async (db) => {
      // The indexes cannot be checked against a damaged database.
      const problems = await repair.verify(db);
      return problems.length > 0 ? problems.map(damage) : indexFaults(db, dialect, repair);
    });
  } catch (error) {
    if (error instanceof TenaxError && error.code === "store_corrupt") return [damage((error.cause as Error).message)];
    throw error;
  }
}
