// Which memory each line of each watched note became. It holds fingerprints and ids, and none of the notes' text.
import type { Kysely } from "kysely";
import type { NoteLine } from "../../model/notes.ts";

export const NOTES_SCHEMA = [
  `create table note_roots (
    namespace text not null, path text not null, identity text not null, unfinished_since text,
    primary key (namespace, path))`,
  "create table note_files (namespace text not null, file text not null, stamp text not null, primary key (namespace, file))",
  `create table note_lines (
    id integer primary key, namespace text not null, file text not null,
    mark text not null, bare_mark text not null, memory text not null)`,
  "create index note_lines_by_file on note_lines (namespace, file)",
  "create index note_lines_by_mark on note_lines (namespace, mark)",
  "create index note_lines_by_memory on note_lines (namespace, memory)",
  `create table note_removals (
    namespace text not null, mark text not null, memory text not null, archived integer not null,
    primary key (namespace, mark))`,
];

export interface NoteRoot {
  /** Tells the folder from an empty mount point in its place. */
  identity: string;
  /** Set while the store may be ahead of the local state. */
  unfinishedSince: string | null;
}

export interface NoteFile {
  file: string;
  /** Undefined for a file that is gone. */
  stamp: string | undefined;
  lines: NoteLine[];
}

/** A line that was taken out, and whether the sync archived its memory for that. */
export interface Removal {
  mark: string;
  memory: string;
  archived: 0 | 1;
}

type Scoped<Row> = Row & { namespace: string };

interface Tables {
  noteRoots: Scoped<NoteRoot & { path: string }>;
  noteFiles: Scoped<{ file: string; stamp: string }>;
  noteLines: Scoped<NoteLine & { id?: number }>;
  noteRemovals: Scoped<Removal>;
}

export class Notes {
  readonly #db: Kysely<Tables>;

  constructor(db: Kysely<Tables>) {
    this.#db = db;
  }

  of(namespace: string): NoteLedger {
    return new NoteLedger(this.#db, namespace);
  }

  /** The next sync works it all out again from the store. */
  reset(): Promise<void> {
    return this.#db.transaction().execute(async (db) => {
      for (const table of ["noteRoots", "noteFiles", "noteLines", "noteRemovals"] as const)
        await db.deleteFrom(table).execute();
    });
  }
}

/** The rows of one namespace, by its id. */
export class NoteLedger {
  readonly #db: Kysely<Tables>;
  readonly #scope: { namespace: string };

  constructor(db: Kysely<Tables>, namespace: string) {
    this.#db = db;
    this.#scope = { namespace };
  }

  root(path: string): Promise<NoteRoot | undefined> {
    const roots = this.#db.selectFrom("noteRoots").select(["identity", "unfinishedSince"]);
    return roots.where((row) => row.and({ ...this.#scope, path })).executeTakeFirst();
  }

  async putRoot(path: string, root: NoteRoot): Promise<void> {
    const row = { ...this.#scope, path, ...root };
    await this.#db.replaceInto("noteRoots").values(row).execute();
  }

  async stamps(): Promise<Map<string, string>> {
    const files = this.#db.selectFrom("noteFiles").select(["file", "stamp"]);
    const rows = await files.where((row) => row.and(this.#scope)).execute();
    return new Map(rows.map(({ file, stamp }) => [file, stamp]));
  }

  /** A file's lines come in their order. */
  lines(like: Partial<NoteLine>): Promise<NoteLine[]> {
    const lines = this.#db.selectFrom("noteLines").select(["file", "mark", "bareMark", "memory"]).orderBy("id");
    return lines.where((row) => row.and({ ...this.#scope, ...like })).execute();
  }

  /** All or none, so that a line on its way between two files is never in neither. */
  putFiles(files: readonly NoteFile[]): Promise<void> {
    return this.#db.transaction().execute(async (db) => {
      for (const { file, stamp, lines } of files) {
        const key = { ...this.#scope, file };
        for (const table of ["noteFiles", "noteLines"] as const) {
          const rows = db.deleteFrom(table);
          await rows.where((row) => row.and(key)).execute();
        }
        if (stamp === undefined) continue;
        const stamped = { ...key, stamp };
        await db.insertInto("noteFiles").values(stamped).execute();
        for (const { mark, bareMark, memory } of lines) {
          const line = { ...key, mark, bareMark, memory };
          await db.insertInto("noteLines").values(line).execute();
        }
      }
    });
  }

  removal(mark: string): Promise<Removal | undefined> {
    const removals = this.#db.selectFrom("noteRemovals").select(["mark", "memory", "archived"]);
    return removals.where((row) => row.and({ ...this.#scope, mark })).executeTakeFirst();
  }

  async putRemoval(removal: Removal): Promise<void> {
    const row = { ...this.#scope, ...removal };
    await this.#db.replaceInto("noteRemovals").values(row).execute();
  }
}
