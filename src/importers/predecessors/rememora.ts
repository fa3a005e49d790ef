// Rememora's store, and its export, which holds the current rows of `contexts`.
import { TenaxError } from "../../model/errors.ts";
import { LIMITS } from "../../model/limits.ts";
import { LINK_TYPES } from "../../model/link.ts";
import { GLOBAL } from "../../model/namespace.ts";
import { SESSION_STATUSES } from "../../model/session.ts";
import type { ImportSource, Item, RecordShape, Unchecked } from "../source.ts";
import {
  Cells,
  holderOf,
  listOf,
  nameOf,
  namesOf,
  namespaceFor,
  objectOf,
  type Row,
  textOf,
  textWithin,
} from "./cells.ts";
import { type DiskMap, Scratch } from "./scratch.ts";
import type { Snapshot } from "./snapshot.ts";

const PROJECTS = "rememora://projects/";
/** A project's name may hold a slash. */
const AFTER_PROJECT = /\/(?:_meta$|(?:memories|resources|skills)\/)/;

function projectIn(uri: unknown): string | undefined {
  if (typeof uri !== "string" || !uri.startsWith(PROJECTS)) return undefined;
  const path = uri.slice(PROJECTS.length);
  return path.slice(0, AFTER_PROJECT.exec(path)?.index) || undefined;
}

const namespaceOf = (project: string | undefined): string => (project ? namespaceFor(project) : GLOBAL);

/** Rememora fills a name or a summary that nobody gave with the start of the text. */
function unlessCutFrom(whole: string | undefined, part: string | undefined): string | undefined {
  const isCut = part === whole || (part?.endsWith("...") && whole?.startsWith(part.slice(0, -3)));
  return isCut ? undefined : part;
}

function* projectRecords(row: Row): Iterable<Unchecked> {
  const cells = new Cells(row);
  const namespace = namespaceOf(projectIn(row.uri) ?? cells.text("name"));
  const { path, tech_stack, conventions } = objectOf(row.content) ?? {};
  yield {
    kind: "namespace",
    namespace,
    description: cells.prose("abstract"),
    stack: tech_stack ? namesOf(listOf(tech_stack)) : cells.tags("tags"),
    path: textWithin(LIMITS.pathBytes, path),
  };
  if (!textOf(conventions)) return;
  const createdAt = cells.time("created_at");
  const key = cells.name("id");
  yield { kind: "memory", namespace, key, content: textOf(conventions), category: "pattern", at: createdAt, createdAt };
}

function memoryRecord(row: Row): Unchecked {
  const cells = new Cells(row, ["uri", "parent_uri"]);
  const content = cells.text("content") ?? cells.text("overview") ?? cells.text("abstract") ?? cells.text("name");
  const [overview, abstract] = [cells.prose("overview"), cells.prose("abstract")];
  const name = unlessCutFrom(abstract, unlessCutFrom(overview, unlessCutFrom(content, cells.text("name"))));
  const type = cells.name("context_type");
  const otherType = type === "memory" ? undefined : type;
  const [createdAt, updatedAt] = [cells.time("created_at"), cells.time("updated_at")];
  const supersededBy = cells.name("superseded_by");
  const useCount = cells.count("active_count");
  return {
    kind: "memory",
    namespace: namespaceOf(projectIn(row.uri)),
    key: cells.name("id"),
    slug: nameOf(textOf(row.uri)?.split("/").at(-1)),
    content,
    abstract: unlessCutFrom(content, abstract),
    overview: unlessCutFrom(content, overview),
    category: cells.name("category") ?? otherType,
    tags: cells.tags("tags"),
    importance: cells.score("importance"),
    status: supersededBy ? "superseded" : "active",
    supersededBy,
    at: createdAt,
    createdAt,
    updatedAt,
    useCount,
    // A read moves updated_at.
    lastUsedAt: useCount ? updatedAt : undefined,
    agent: cells.name("source_agent"),
    session: cells.name("source_session"),
    metadata: cells.metadata({ name, context_type: otherType }),
  };
}

const isProject = (row: Row): boolean => row.context_type === "project";

function itemsOf(row: Row, position: string): Item[] {
  return (isProject(row) ? [...projectRecords(row)] : [memoryRecord(row)]).map((record) => ({ position, record }));
}

function sessionRecord(row: Row): Unchecked {
  const cells = new Cells(row);
  const endedAt = cells.time("ended_at");
  return {
    kind: "session",
    namespace: namespaceOf(cells.text("project")),
    key: cells.name("id"),
    agent: cells.name("agent") ?? "unknown",
    status: cells.choice("status", SESSION_STATUSES) ?? "ended",
    intent: cells.prose("intent"),
    summary: cells.prose("summary"),
    workingState: cells.prose("working_state"),
    worktree: textWithin(LIMITS.pathBytes, row.cwd),
    parent: cells.name("parent_session"),
    startedAt: cells.time("started_at") ?? endedAt,
    endedAt,
  };
}

/** A project at the end of a relation is the entity of its name. */
function endAt(uri: unknown, keys: DiskMap<string>): { end: object; namespace: string } | undefined {
  const project = projectIn(uri);
  const namespace = namespaceOf(project);
  if ([PROJECTS + project, `${PROJECTS}${project}/_meta`].includes(String(uri)))
    return { end: { entity: namespace }, namespace };
  const key = keys.get(String(uri));
  return key ? { end: { key, namespace }, namespace } : undefined;
}

function linkItem(row: Row, position: string, keys: DiskMap<string>): Item {
  const cells = new Cells(row);
  const [source, target] = [endAt(row.source_uri, keys), endAt(row.target_uri, keys)];
  if (!source || !target)
    return { position, kind: "link", skipped: `Its ${source ? "target" : "source"} is not in the store.` };
  return {
    position,
    record: {
      kind: "link",
      namespace: holderOf(source, target),
      source: source.end,
      target: target.end,
      type: cells.choice("relation_type", LINK_TYPES) ?? "related_to",
      reason: cells.prose("reason"),
      createdAt: cells.time("created_at"),
    },
  };
}

function* storeItems(store: Snapshot): Iterable<Item> {
  const linked = new Scratch();
  try {
    // Only the URIs that a relation names are kept.
    const keys = linked.map<string>();
    for (const [{ source_uri, target_uri }] of store.rows("relations"))
      for (const uri of [source_uri, target_uri]) keys.set(String(uri), "");
    for (const [row, position] of store.rows("contexts")) if (isProject(row)) yield* itemsOf(row, position);
    for (const [row, position] of store.rows("sessions")) yield { position, record: sessionRecord(row) };
    for (const [row, position] of store.rows("contexts")) {
      if (isProject(row)) continue;
      if (keys.get(String(row.uri)) === "") keys.set(String(row.uri), nameOf(row.id) ?? "");
      yield* itemsOf(row, position);
    }
    for (const [row, position] of store.rows("relations")) yield linkItem(row, position, keys);
  } finally {
    linked.close();
  }
}

export function rememoraStore(store: Snapshot): ImportSource | undefined {
  if (!store.has("contexts", "uri", "context_type", "abstract", "content")) return undefined;
  return {
    format: "Rememora store",
    async *items() {
      yield* storeItems(store);
    },
    close: () => store.close(),
  };
}

export function encrypted(path: string): TenaxError {
  return new TenaxError(
    "invalid_input",
    `${path} is encrypted, as Rememora's stores are by default. Run \`rememora decrypt\` and import it again. ` +
      "Or import the output of `rememora export`, which has no sessions, relations or superseded memories.",
  );
}

export const REMEMORA_EXPORT: RecordShape = {
  format: "Rememora export",
  matches: ({ uri, context_type }) => typeof uri === "string" && uri.startsWith("rememora://") && Boolean(context_type),
  reader: () => itemsOf,
};
