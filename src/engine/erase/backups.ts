import { createReadStream } from "node:fs";
import { open } from "node:fs/promises";
import { createInterface } from "node:readline";
import type { Purged, Traces } from "../../model/erase.ts";
import { messageOf } from "../../model/errors.ts";
import { fingerprint } from "../../model/ids.ts";
import type { Namespace } from "../../model/namespace.ts";
import { copyHolds, type Sought } from "../../store/copy-contents.ts";
import { knownBackups } from "../backup/catalogue.ts";
import type { Engine } from "../engine.ts";

/** A PostgreSQL store is backed up as an export, in JSON Lines. */
export async function isExport(path: string): Promise<boolean> {
  const file = await open(path);
  const { buffer } = await file.read(Buffer.alloc(1)).finally(() => file.close());
  return buffer.toString() === "{";
}

async function exportHolds(path: string, { namespace, ids }: Sought): Promise<boolean> {
  const sought = new Set(namespace ? [namespace.id] : ids);
  const input = createReadStream(path);
  try {
    // The log names a record after it is gone, but as "recordId".
    for await (const line of createInterface({ input }))
      for (const [, id] of line.matchAll(/"id":"([\w-]{26,36})"/g)) if (sought.has(id as string)) return true;
    return false;
  } finally {
    input.destroy();
  }
}

/** Without traces, those that hold any of the namespace. */
export async function backupsHolding(
  engine: Engine,
  namespace: Namespace,
  traces: Traces | undefined,
): Promise<Pick<Purged, "backups" | "warnings">> {
  const sought = traces
    ? { ids: traces.ids, fingerprints: traces.texts.map(fingerprint) }
    : { namespace, ids: [], fingerprints: [] };
  const { backups, warnings }: Pick<Purged, "backups" | "warnings"> = { backups: [], warnings: [] };
  for (const { path, createdAt } of await knownBackups(engine)) {
    try {
      if ((await isExport(path)) ? await exportHolds(path, sought) : copyHolds(path, sought))
        backups.push({ path, createdAt });
    } catch (error) {
      warnings.push(`The backup ${path} cannot be read (${messageOf(error)}), and may hold the text.`);
    }
  }
  return { backups, warnings };
}
