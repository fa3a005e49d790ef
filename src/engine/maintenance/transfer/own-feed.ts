// Reads Tenax's own export.
import { open } from "node:fs/promises";
import { jsonLinesOf } from "../../../importers/json-values.ts";
import { quote, TenaxError } from "../../../model/errors.ts";
import type { Namespace } from "../../../model/namespace.ts";
import { parse } from "../../../model/parse.ts";
import { NamespaceRecord, RECORD_KINDS, RECORDS, TombstoneRecord } from "../../../model/records.ts";
import { everyTombstone, type Tombstone } from "../../../store/erasure.ts";
import { forExported } from "./destinations.ts";
import { type Arrival, cleaned, type Feed, FORMAT, type Run, VERSION } from "./run.ts";

const OPENING_BYTES = 256;
const KINDS: readonly string[] = ["namespace", ...RECORD_KINDS, "tombstone"];

interface Line {
  position: string;
  kind: string;
  record: unknown;
}

/** False too for what cannot be read: the other readers say why. */
async function isOwnExport(path: string): Promise<boolean> {
  const file = await open(path).catch(() => undefined);
  const read = await file?.read(Buffer.alloc(OPENING_BYTES), 0, OPENING_BYTES, 0).catch(() => undefined);
  await file?.close();
  return new RegExp(`^\\s*\\{\\s*"format"\\s*:\\s*"${FORMAT}"`).test(read?.buffer.toString() ?? "");
}

function requireVersion(path: string, { version }: { version?: unknown }): void {
  if (typeof version === "number" && version <= VERSION) return;
  const message = `${path} is an export of version ${quote(String(version))}, and this Tenax reads up to ${VERSION}.`;
  throw new TenaxError("store_too_new", `${message} Upgrade Tenax. Nothing was imported.`);
}

async function* linesOf(path: string): AsyncIterable<Line> {
  const damaged = (fault: string): TenaxError =>
    new TenaxError("invalid_input", `${path} ${fault}. Export it again, or copy it again.`);
  let [records, expected] = [-1, undefined as unknown];
  for await (const { line, value } of jsonLinesOf(path)) {
    if (records++ < 0) {
      requireVersion(path, value as object);
      continue;
    }
    if (expected !== undefined) throw damaged(`goes on after its end, at line ${line}`);
    const [kind = "", record] = Object.entries(value ?? {})[0] ?? [];
    if (kind === "end") expected = record?.records ?? null;
    else if (KINDS.includes(kind)) yield { position: `line ${line}`, kind, record };
    else throw damaged(`has no record of a known kind on line ${line}`);
  }
  if (expected === undefined) throw damaged("is cut short: its last line is missing");
  if (expected !== records - 1) throw damaged(`has ${records - 1} records, and its last line says otherwise`);
}

async function addTombstones(run: Run, tombstones: readonly Tombstone[]): Promise<void> {
  const { engine, input } = run;
  const known = new Set<string>();
  if (input.dryRun && tombstones.length > 0)
    for await (const tombstone of everyTombstone(engine.store.tombstones)) known.add(Object.values(tombstone).join());
  const added = input.dryRun
    ? tombstones.filter((tombstone) => !known.has(Object.values(tombstone).join())).length
    : await engine.store.tombstones.add(tombstones);
  for (const index of tombstones.keys()) run.count(index < added ? "added" : "existing", "tombstone");
}

async function* stepsOf(run: Run, path: string, tombstones: Tombstone[]): AsyncIterable<Arrival | undefined> {
  let [exported, namespace]: (Namespace | undefined)[] = [];
  const arrivalOf = async ({ position, kind, record }: Line): Promise<Arrival | undefined> => {
    if (kind === "tombstone") return void tombstones.push(parse(TombstoneRecord, record));
    if (kind === "namespace") {
      namespace = undefined;
      exported = await cleaned(NamespaceRecord, record);
      namespace = await forExported(run, exported);
      return undefined;
    }
    if (!namespace) throw new TenaxError("invalid_input", "Its namespace was skipped.");
    const schema = RECORDS[kind as Arrival["kind"]];
    const arrival = { position, countsAs: kind, kind, namespace, record: await cleaned(schema, record) } as Arrival;
    if (namespace.id === exported?.id) return arrival;
    if (arrival.kind === "change" && arrival.record.recordType === "namespace") arrival.record.recordId = namespace.id;
    if (kind !== "grant") return arrival;
    return void run.skip(arrival, "It would open a namespace that was here already. Use `tenax namespace grant`.");
  };
  for await (const line of linesOf(path))
    yield await arrivalOf(line).catch((error) => run.skipFor(error, { ...line, countsAs: line.kind }));
}

export async function ownFeed(path: string): Promise<Feed | undefined> {
  if (!(await isOwnExport(path))) return undefined;
  const tombstones: Tombstone[] = [];
  return {
    format: "Tenax export",
    items: () => linesOf(path),
    steps: (run) => stepsOf(run, path, tombstones),
    // Last, because a text may have been saved anew after it was purged.
    finish: (run) => addTombstones(run, tombstones),
  };
}
