import type { SchemaDialect } from "../dialect.ts";

const NAMESPACE = "namespace_id text not null references namespaces (id)";

export function core({ serialKey, clustered, searchIndexes }: SchemaDialect): string[] {
  return [
    `create table namespaces (
      id text primary key, name text not null, owner text not null, description text, stack text not null,
      sealed integer not null, state text not null, created_at text not null, updated_at text not null,
      unique (owner, name))`,
    `create table checkouts (
      ${NAMESPACE}, kind text not null, path text not null, mark text primary key, remote text, root_commit text)`,

    `create table memories (
      ${NAMESPACE}, id text primary key, slug text not null, fingerprint text not null, status text not null,
      category text not null, type text not null, importance double precision not null,
      confidence double precision not null, emotion text, visibility text not null, pinned integer not null,
      superseded_by text, at text not null, valid_until text, created_at text not null, updated_at text not null,
      use_count integer not null, last_used_at text, origin text not null, principal text not null, agent text,
      session text, source_turn text, branch text, "commit" text, files text not null, tags text not null,
      entities text not null, entity text, package text, term text not null, helped integer not null,
      failed integer not null, novelty double precision not null, linked_with text, stated text not null,
      file_marks text not null, sources text not null, metadata text not null, abstract text, overview text, content text not null,
      unique (namespace_id, slug))`,
    "create index memories_by_fingerprint on memories (fingerprint, namespace_id, status)",
    "create index memories_by_id on memories (namespace_id, id)",
    "create index memories_by_time on memories (namespace_id, at, id, status)",
    "create index memories_by_successor on memories (namespace_id, superseded_by) where superseded_by is not null",
    `create table revisions (
      ${NAMESPACE}, memory_id text not null, change integer not null, memory text not null,
      primary key (namespace_id, memory_id, change))`,

    `create table turns (
      ${NAMESPACE}, id text primary key, session text not null, position integer not null, ref text not null,
      speaker text, at text not null, principal text not null, created_at text not null, content text not null,
      unique (namespace_id, session, ref))`,

    `create table sessions (
      ${NAMESPACE}, id text primary key, agent text not null, principal text not null, status text not null,
      worktree text, branch text, parent text, started_at text not null, ended_at text, intent text, summary text,
      working_state text)`,
    "create index sessions_by_status on sessions (namespace_id, status, started_at)",

    `create table links (
      ${NAMESPACE}, id text primary key, source text not null, target text not null, type text not null,
      reason text, weight double precision not null, automatic integer not null, created_at text not null,
      unique (namespace_id, source, target, type))`,
    "create index links_by_id on links (namespace_id, id)",
    "create index links_by_target on links (namespace_id, target)",

    `create table conflicts (
      ${NAMESPACE}, id text primary key, older text not null, newer text not null, ground text not null,
      resolution text, created_at text not null, resolved_at text)`,
    "create index conflicts_by_older on conflicts (namespace_id, older)",
    "create index conflicts_by_newer on conflicts (namespace_id, newer)",
    `create table aliases (
      ${NAMESPACE}, id text not null, alias text not null, entity text not null, primary key (namespace_id, id)) ${clustered}`,

    `create table feedback (
      ${NAMESPACE}, memory_id text not null, kind text not null, occasion text not null, at text not null,
      primary key (namespace_id, memory_id, kind, occasion)) ${clustered}`,
    `create table queries (
      ${NAMESPACE}, id text not null, at text not null, mode text not null, budget integer not null,
      tokens integer not null, query text not null, candidates text not null,
      primary key (namespace_id, id))`,

    `create table changes (
      ${NAMESPACE}, number integer not null, batch integer not null, at text not null, principal text not null,
      agent text, record_type text not null, record_id text not null, action text not null, reason text not null,
      undoes integer, primary key (namespace_id, number)) ${clustered}`,
    "create index changes_by_record on changes (namespace_id, record_id, number)",

    `create table labels (
      ${NAMESPACE}, kind text not null, folded text not null, memory_id text not null, name text not null, type text,
      primary key (namespace_id, kind, folded, memory_id)) ${clustered}`,
    `create table speakers (${NAMESPACE}, name text not null, primary key (namespace_id, name)) ${clustered}`,
    `create table entries (
      key ${serialKey}, ${NAMESPACE}, shelf text not null, record text not null unique, at text not null,
      length integer not null, cues integer not null, session text, position integer, speaker text,
      terms text not null)`,
    "create index entries_by_key on entries (namespace_id, key)",
    "create index entries_by_position on entries (namespace_id, session, position) where session is not null",
    `create table shelves (
      ${NAMESPACE}, shelf text not null, entries integer not null, terms bigint not null,
      primary key (namespace_id, shelf)) ${clustered}`,
    ...searchIndexes,
  ];
}
