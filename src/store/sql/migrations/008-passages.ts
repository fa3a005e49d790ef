import type { SchemaDialect } from "../dialect.ts";

const COLUMNS = "key, namespace_id, shelf, record, at, length, cues, session, position, speaker, terms";

/** Keys are never reused, so the new table takes over the old one's counter. */
function entriesWithoutUniqueRecord({ serialKey }: SchemaDialect): string[] {
  return [
    `create table new_entries (
      key ${serialKey}, namespace_id text not null references namespaces (id), shelf text not null,
      record text not null, at text not null, length integer not null, cues integer not null, session text,
      position integer, speaker text, terms text not null)`,
    "insert into sqlite_sequence (name, seq) select 'new_entries', seq from sqlite_sequence where name = 'entries'",
    `insert into new_entries (${COLUMNS}) select ${COLUMNS} from entries`,
    "drop table entries",
    "alter table new_entries rename to entries",
    "create index entries_by_key on entries (namespace_id, key)",
  ];
}

/** A turn gets an entry for each of its passages. Long ones that are stored already are marked, and are cut later. */
export function passages(dialect: SchemaDialect): string[] {
  return [
    ...(dialect.dropsConstraints
      ? ["alter table entries drop constraint entries_record_key", "drop index entries_by_position"]
      : entriesWithoutUniqueRecord(dialect)),
    "alter table entries add column piece integer not null default 0",
    "alter table entries add column pieces integer not null default 1",
    "alter table entries add column start integer not null default 0",
    "alter table entries add column stop integer",
    "create unique index entries_by_record on entries (record, piece)",
    "create index entries_by_position on entries (namespace_id, session, position, piece) where session is not null",
    "create index entries_of_requests on entries (namespace_id, session, position) where speaker = 'user' and piece = 0",
    "update entries set pieces = 0 where record in (select id from turns where octet_length(content) > 520)",
    "create index entries_uncut on entries (namespace_id, key) where pieces = 0",
    "create index revisions_by_change on revisions (namespace_id, change)",
  ];
}
