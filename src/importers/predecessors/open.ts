// Recognises a predecessor's store or export, and opens it.
import { basename, join } from "node:path";
import { TenaxError } from "../../model/errors.ts";
import type { ImportSource, Opener, ReadOptions, RecordShape } from "../source.ts";
import { claudeMemStore } from "./claude-mem.ts";
import { MEMWRIGHT_EXPORT, memwrightStore } from "./memwright.ts";
import { OPENCODE_LIST } from "./opencode/records.ts";
import { isOpencodeFolder, opencodeFile, openOpencodeFolder } from "./opencode/store.ts";
import { encrypted, REMEMORA_EXPORT, rememoraStore } from "./rememora.ts";
import { isFile, isSqlite, Snapshot, statsOf } from "./snapshot.ts";
import { openVexDump, VEX_LIST } from "./vex/records.ts";

const DATABASES = ["rememora.db", "memory.db", "claude-mem.db"];

const BELOW = [
  "data",
  ".rememora",
  ".memwright",
  ".claude-mem",
  join(".opencode-mem0", "data"),
  join(".opencode-mem", "data"),
];
const DATABASE_NAME = /\.(?:db|sqlite3?)$/i;
const SMALLEST_PAGE = 512;

/** A SQLCipher file has no header: it is whole pages of random-looking bytes. */
function refuseEncrypted(path: string): void {
  const size = statsOf(path)?.size ?? 0;
  if (size === 0 || size % SMALLEST_PAGE !== 0) return;
  if (/rememora/i.test(basename(path))) throw encrypted(path);
  const advice = "If it is Rememora's, run `rememora decrypt` and import it again.";
  throw new TenaxError("invalid_input", `${path} is encrypted, or is no SQLite database. ${advice}`);
}

function foreign(store: Snapshot): TenaxError {
  const message = store.has("memories", "namespace_id", "slug")
    ? "is a store of Tenax. Import what `tenax export` makes of it, or put it in place with `tenax restore`."
    : "is a SQLite database, but not of Rememora, Memwright, opencode-mem0 or claude-mem. Export its memories as JSON or CSV, and import that.";
  return new TenaxError("invalid_input", `${store.path} ${message}`);
}

async function openDatabase(path: string, options: ReadOptions, isNamed: boolean): Promise<ImportSource | undefined> {
  if (!isSqlite(path)) refuseEncrypted(path);
  const store = await Snapshot.of(path);
  let source: ImportSource | undefined;
  try {
    source =
      rememoraStore(store) ?? memwrightStore(store) ?? claudeMemStore(store) ?? (await opencodeFile(store, options));
    // A folder of notes may hold another program's memory.db.
    if (!source && isNamed) throw foreign(store);
    return source;
  } finally {
    if (!source) await store.close();
  }
}

function storesIn(folder: string): string[] {
  const files = DATABASES.map((name) => join(folder, name)).filter(isFile);
  return isOpencodeFolder(folder) ? [folder, ...files] : files;
}

const openStore: Opener = async (path, options) => {
  if (isFile(path)) return isSqlite(path) || DATABASE_NAME.test(path) ? openDatabase(path, options, true) : undefined;
  const own = storesIn(path);
  const found = own.length > 0 ? own : BELOW.flatMap((below) => storesIn(join(path, below)));
  if (found.length > 1)
    throw new TenaxError("invalid_input", `${path} holds several stores. Import each of them: ${found.join(", ")}`);
  const [store] = found;
  if (!store) return undefined;
  return isFile(store) ? openDatabase(store, options, false) : openOpencodeFolder(store, options);
};

export const PREDECESSOR_OPENERS: Opener[] = [openStore, openVexDump];

export const PREDECESSOR_SHAPES: RecordShape[] = [REMEMORA_EXPORT, MEMWRIGHT_EXPORT, VEX_LIST, OPENCODE_LIST];
