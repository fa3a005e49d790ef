// Compares every index with the rows. Each pass reads a page at a time, or leaves the counting to the database.
import { sql } from "kysely";
import { TenaxError } from "../../../model/errors.ts";
import { FAULT_KINDS, type Fault, type FaultKind } from "../../maintenance.ts";
import type { Database, Dialect, Scope } from "../dialect.ts";
import { NAMESPACED_TABLES } from "../tables.ts";
import { derive, idPages, labelKey, labelPages, misfiled, RECORD_TABLES } from "./derived.ts";
import type { RepairDialect } from "./dialect.ts";
import { Digest } from "./digest.ts";
import { keywordFaults } from "./keywords.ts";
import * as query from "./queries.ts";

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
    ["shelves", counted("shelves with wrong totals", await query.countRows(db, query.wrongShelves(id)))],
    ["tallies", counted("wrong counts of memories", await query.countRows(db, query.wrongTallies(id)))],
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
      // What a damaged database answers says nothing about the indexes.
      const problems = await repair.verify(db);
      return problems.length > 0 ? problems.map(damage) : indexFaults(db, dialect, repair);
    });
  } catch (error) {
    if (error instanceof TenaxError && error.code === "store_corrupt") return [damage((error.cause as Error).message)];
    throw error;
  }
}
