// Converts the OpenCode plugin's memories and projects to Tenax's records.
import { quote } from "../../../model/errors.ts";
import { LIMITS } from "../../../model/limits.ts";
import type { MemoryStatus } from "../../../model/memory.ts";
import { GLOBAL } from "../../../model/namespace.ts";
import type { Item, RecordShape, Unchecked } from "../../source.ts";
import { Cells, instantOf, listOf, nameOf, namespaceFor, objectOf, type Row, textOf, textWithin } from "../cells.ts";

export const AGENT = "opencode";

/** What a row says of its project. */
export interface Origin {
  tag?: unknown;
  name?: unknown;
  path?: unknown;
}

const USER_CONTAINER = /(?:^|_)user_[^_]*$/;
/** The store may come from another kind of system. */
const foldersOf = (path: string | undefined): string[] => path?.split(/[\\/]/).filter(Boolean) ?? [];

function* namesFor(name: string, parent: string | undefined): Generator<string, never> {
  yield name;
  const qualified = parent ? `${parent}-${name}` : name;
  yield qualified;
  for (let number = 2; ; number++) yield `${qualified}-${number}`;
}

/** opencode-mem0 tells projects apart by a hash, and names each after its folder. Two folders can have one name. */
export class Projects {
  readonly #byTag = new Map<string, string>();
  readonly #byPath = new Map<string, string>();
  /** By namespace. */
  readonly #known = new Map<string, { path?: string; renamed?: string }>();

  #add(name: string, path: string | undefined): string {
    const names = namesFor(name, foldersOf(path).at(-2));
    let namespace: string;
    do namespace = namespaceFor(names.next().value);
    while (this.#known.has(namespace));
    this.#known.set(namespace, { path, renamed: namespace === name ? undefined : name });
    return namespace;
  }

  /** A prompt has no tag, and may have been typed in a folder below the project's. */
  #enclosing(folders: string[]): string | undefined {
    const paths = folders.map((_, above) => folders.slice(0, folders.length - above).join("/"));
    return paths.map((path) => this.#byPath.get(path)).find(Boolean);
  }

  /** The first project to ask for a name gets it. */
  namespaceOf(origin: Origin): string {
    const tag = textOf(origin.tag);
    if (tag && USER_CONTAINER.test(tag)) return GLOBAL;
    const path = textWithin(LIMITS.pathBytes, origin.path);
    const folders = foldersOf(path);
    const place = folders.join("/");
    const name = textOf(origin.name) ?? folders.at(-1) ?? tag;
    const found = tag ? (this.#byTag.get(tag) ?? this.#byPath.get(place)) : this.#byPath.get(place);
    const byName = !tag && !path && name && this.#known.has(namespaceFor(name)) ? namespaceFor(name) : undefined;
    const around = tag || origin.name || found ? undefined : this.#enclosing(folders);
    const namespace = found ?? byName ?? around ?? (name ? this.#add(name, path) : GLOBAL);
    if (tag) this.#byTag.set(tag, namespace);
    if (place && !this.#byPath.has(place)) this.#byPath.set(place, namespace);
    return namespace;
  }

  /** For one pass: puts each project's own record before the first item of it. */
  announcer(notify?: (message: string) => void): (item: Item) => Item[] {
    const announced = new Set<unknown>([GLOBAL]);
    return (item) => {
      if (!("record" in item) || announced.has(item.record.namespace)) return [item];
      const namespace = String(item.record.namespace);
      announced.add(namespace);
      const { path, renamed } = this.#known.get(namespace) ?? {};
      if (renamed)
        notify?.(`The name ${quote(renamed)} is taken, so ${quote(path ?? renamed)} becomes ${quote(namespace)}.`);
      return [{ position: item.position, record: { kind: "namespace", namespace, path } }, item];
    };
  }
}

/** What Tenax works out again, or the caller has read. */
const DERIVED = [
  "container_tag",
  "is_deprecated",
  "recency_score",
  "frequency_score",
  "utility_score",
  "novelty_score",
  "interference_penalty",
  "strength",
  "decay_rate",
];
/** The compatibility routes show these from the metadata. */
const LABELS = ["displayName", "userName", "userEmail", "projectPath", "projectName", "gitRepoUrl"];

const columnFor = (name: string): string => name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);

export interface Placement {
  namespace: string;
  status: MemoryStatus;
  supersededBy?: string;
  validUntil?: string;
  /** The prompt that led to it. */
  prompt?: { session?: string; ref?: string };
}

export function memoryRecord(row: Row, { prompt, ...placement }: Placement): Unchecked {
  const cells = new Cells(row, DERIVED);
  const own = cells.object("metadata");
  const labels = Object.fromEntries(LABELS.map((label) => [label, cells.text(columnFor(label))]));
  const createdAt = cells.time("created_at");
  const term = cells.choice("store_type", ["stm", "ltm"]);
  return {
    kind: "memory",
    ...placement,
    key: cells.name("id"),
    content: cells.text("content"),
    category: cells.name("type"),
    tags: cells.tags("tags"),
    importance: cells.score("importance_score"),
    confidence: cells.score("confidence_score"),
    pinned: cells.flag("is_pinned"),
    term: term && (term === "stm" ? "short" : "long"),
    at: createdAt,
    createdAt,
    // Deprecating a row leaves its updated_at.
    updatedAt: [cells.time("updated_at"), cells.time("archived_at"), placement.validUntil]
      .filter(Boolean)
      .sort()
      .at(-1),
    useCount: cells.count("access_count"),
    lastUsedAt: cells.time("last_accessed"),
    agent: AGENT,
    session: prompt?.session ?? nameOf(own.sessionID),
    sourceTurn: prompt?.ref ?? nameOf(own.promptId),
    metadata: cells.metadata({ ...labels, ...own }),
  };
}

function listed(item: Row, projects: Projects): Unchecked {
  const namespace = projects.namespaceOf({ name: item.projectName, path: item.projectPath });
  if (item.type === "prompt") {
    const [session, ref, at] = [nameOf(item.sessionId), nameOf(item.id), instantOf(item.createdAt)];
    return { kind: "turn", namespace, session, ref, speaker: "user", content: textOf(item.content), at };
  }
  const { memoryType, linkedPromptId, similarity, ...rest } = item;
  const row = Object.fromEntries(Object.entries(rest).map(([name, value]) => [columnFor(name), value]));
  const prompt = { ref: nameOf(linkedPromptId) };
  return memoryRecord({ ...row, type: memoryType }, { namespace, status: "active", prompt });
}

function isListed(item: Row | undefined): boolean {
  if (item?.type === "prompt") return "sessionId" in item && "linkedMemoryId" in item;
  return item?.type === "memory" && "isPinned" in item && "createdAt" in item;
}

/** The items of a whole answer, or the one that was given. */
function itemsOf(record: Row): (Row | undefined)[] {
  const page = objectOf(record.data) ?? record;
  return "items" in page ? listOf(page.items).map(objectOf) : [record];
}

export const OPENCODE_LIST: RecordShape = {
  format: "opencode-mem0 list",
  matches: (record) => isListed(itemsOf(record)[0]),
  reader() {
    const projects = new Projects();
    const announced = projects.announcer();
    return (record, where) =>
      itemsOf(record).flatMap((item, index): Item[] => {
        const position = item === record ? where : `${where}, item ${index + 1}`;
        return announced(
          item
            ? { position, record: listed(item, projects) }
            : { position, kind: "memory", skipped: "It is not a JSON object." },
        );
      });
  },
};
