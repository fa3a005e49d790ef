// Keyed items: JSON values that are stored as memories, and found by key, filter or search. The key alone says what a
// value replaces, so nothing is reconciled.
import { isDeepStrictEqual } from "node:util";
import * as z from "zod/mini";
import { quote, TenaxError } from "../../model/errors.ts";
import * as field from "../../model/fields.ts";
import { derivedId } from "../../model/ids.ts";
import type {
  GetItemInput,
  GetItemResult,
  Item,
  ItemAddress,
  ItemList,
  ItemPaths,
  ItemPathsInput,
  Json,
  PutItemsInput,
  PutItemsResult,
  SearchItemsInput,
} from "../../model/item.ts";
import { LIMITS } from "../../model/limits.ts";
import { ITEM_SLUG, type StoredMemory } from "../../model/memory.ts";
import { parse } from "../../model/parse.ts";
import { type Embedding, textToEmbed } from "../../store/search-index.ts";
import type { NamespaceWriter } from "../../store/store.ts";
import { REDACTED, redact } from "../../text/redact.ts";
import { oneLine, shorten } from "../../text/shorten.ts";
import { inTurn } from "../../util/async.ts";
import { lazy } from "../../util/lazy.ts";
import { embedIn } from "../core/embed.ts";
import { agentOf, authorOf, type Engine } from "../core/engine.ts";
import { forWriting, target } from "../core/namespaces.ts";
import { pagesOf } from "../core/pages.ts";
import { mayEdit } from "../core/records.ts";
import { scoreOf } from "../search/found.ts";
import { find } from "../search/search.ts";
import { archiving } from "./edit.ts";
import { appraised, memoryFrom } from "./enrich.ts";
import { CURRENT, revise } from "./revise.ts";

type Comparison = (held: unknown, given: unknown) => boolean;

const equals: Comparison = (held, given) => held === given || isDeepStrictEqual(held, given);
const isAmong: Comparison = (held, given) => Array.isArray(given) && given.some((each) => equals(held, each));
const numberOf = (value: unknown): number => (typeof value === "object" && value ? Number.NaN : Number(value));

const COMPARISONS = new Map<string, Comparison>([
  ["$eq", equals],
  ["$ne", (held, given) => !equals(held, given)],
  ["$gt", (held, given) => numberOf(held) > numberOf(given)],
  ["$gte", (held, given) => numberOf(held) >= numberOf(given)],
  ["$lt", (held, given) => numberOf(held) < numberOf(given)],
  ["$lte", (held, given) => numberOf(held) <= numberOf(given)],
  ["$in", isAmong],
  ["$nin", (held, given) => !isAmong(held, given)],
]);

function conditionsIn(wanted: unknown): [Comparison, unknown][] {
  const isObject = typeof wanted === "object" && wanted !== null && !Array.isArray(wanted);
  if (!isObject || !Object.keys(wanted).every((name) => name.startsWith("$"))) return [[equals, wanted]];
  return Object.entries(wanted).map(([name, given]) => {
    const comparison = COMPARISONS.get(name);
    if (comparison) return [comparison, given];
    const known = [...COMPARISONS.keys()].join(", ");
    throw new TenaxError("invalid_input", `filter has the unknown operator ${quote(name)}. Use one of: ${known}.`);
  });
}

export function filterTest(filter: Json = {}): (value: Json) => boolean {
  const fields = Object.entries(filter).map(([field, wanted]) => ({ field, conditions: conditionsIn(wanted) }));
  return (value) =>
    fields.every(({ field, conditions }) => {
      const held = Object.hasOwn(value, field) ? value[field] : undefined;
      return conditions.every(([holds, given]) => holds(held, given));
    });
}

/** The store keeps slugs unique in a namespace, and so keys too. */
function slugFor({ path, key }: ItemAddress): string {
  return ITEM_SLUG + derivedId(...path, key).toLowerCase();
}

/** One for each prefix. Tags ignore case and may be cut short, so they only give candidates. */
function tagsFor(path: readonly string[]): string[] {
  return path.map((_, end) => shorten(oneLine(`/${path.slice(0, end + 1).join("/")}`), LIMITS.nameBytes));
}

/** Undefined for a deleted item, any other memory, and one whose metadata someone has replaced. */
function itemIn({ id, slug, status, metadata, at, updatedAt }: StoredMemory): Item | undefined {
  const { path, key, value } = metadata as Partial<ItemAddress & { value: Json }>;
  if (status !== "active" || !Array.isArray(path) || typeof key !== "string" || !value) return undefined;
  return slug === slugFor({ path, key }) ? { id, path, key, value, createdAt: at, updatedAt } : undefined;
}

// Reads items. Unlike memories, they are never joined by those of `global`.

function itemUnder(prefix: readonly string[], memory: StoredMemory): Item | undefined {
  const item = itemIn(memory);
  return prefix.every((label, depth) => item?.path[depth] === label) ? item : undefined;
}

async function* oldestFirst(engine: Engine, { namespace: name, prefix }: ItemPathsInput): AsyncGenerator<Item> {
  const { namespace } = await target(engine, name);
  if (!namespace) return;
  for await (const page of pagesOf(engine.store.read(namespace.id), { tags: tagsFor(prefix).slice(-1) }))
    yield* page.flatMap((memory) => itemUnder(prefix, memory) ?? []);
}

/** A query orders the items, and leaves none out. */
async function* bestFirst(engine: Engine, input: SearchItemsInput, query: string): AsyncGenerator<Item> {
  const { namespace, prefix } = input;
  const among = { namespace, includeGlobal: false, only: "memories", tags: tagsFor(prefix).slice(-1) } as const;
  // As many for each page, since a score depends on the other candidates.
  const { found } = await find(engine, { ...among, query, propagateDepth: 0, checkFiles: false }, LIMITS.results);
  const ranked = new Set<string>();
  for (const each of found) {
    const item = each.memory && !each.memory.metadata.unranked && itemUnder(prefix, each.memory);
    if (!item) continue;
    ranked.add(item.id);
    yield { ...item, score: scoreOf(each) };
  }
  for await (const item of oldestFirst(engine, input)) if (!ranked.has(item.id)) yield item;
}

export async function getItem(engine: Engine, { namespace: name, ...address }: GetItemInput): Promise<GetItemResult> {
  const { namespace } = await target(engine, name);
  const memory = namespace && (await engine.store.read(namespace.id).memories.bySlug(slugFor(address)));
  return { item: (memory && itemIn(memory)) ?? null };
}

export async function searchItems(engine: Engine, input: SearchItemsInput): Promise<ItemList> {
  const { query, limit, offset } = input;
  const passes = filterTest(input.filter);
  const items: Item[] = [];
  let skipped = 0;
  if (limit === 0) return { items };
  for await (const item of query ? bestFirst(engine, input, query) : oldestFirst(engine, input)) {
    if (passes(item.value) && skipped++ >= offset) items.push(item);
    if (items.length === limit) break;
  }
  return { items };
}

export async function listItemPaths(engine: Engine, input: ItemPathsInput): Promise<ItemPaths> {
  const paths = new Map<string, string[]>();
  for await (const { path } of oldestFirst(engine, input)) paths.set(JSON.stringify(path), path);
  return { paths: [...paths.values()] };
}

interface Leaf {
  /** From the top of the value, each step with the names that pick it. */
  steps: string[][];
  line: string;
}

function leavesOf(value: unknown, name = "", steps: string[][] = []): Leaf[] {
  if (value === null || value === undefined || value === "") return [];
  if (Array.isArray(value))
    return value.flatMap((child, at) => leavesOf(child, name, [...steps, [`${at}`, `${at - value.length}`]]));
  if (typeof value !== "object") return [{ steps, line: `${name}: ${value}` }];
  return Object.entries(value).flatMap(([field, child]) => leavesOf(child, field, [...steps, [field]]));
}

/** A selector is written like `title`, `notes[*].text`, `notes[-1]` or `{title,body}`. `$` is the whole value. */
function isSelected({ steps }: Leaf, selector: string): boolean {
  const wanted = selector.replace(/^\$(?=$|[.[])/, "").match(/[^.[\]]+/g) ?? [];
  return wanted.every((step, depth) => {
    const choices = /^\{(.*)\}$/.exec(step)?.[1]?.split(",") ?? [step];
    return steps[depth]?.some((name) => step === "*" || choices.some((choice) => choice.trim() === name));
  });
}

/** The words that an item is found by. */
function textOf(value: Json, selectors: readonly string[] = ["$"]): string {
  const leaves = leavesOf(value).filter((leaf) => selectors.some((selector) => isSelected(leaf, selector)));
  return leaves.map(({ line }) => line).join("\n");
}

type ItemInput = PutItemsInput["items"][number];

/** An item is its memory's metadata, and has those limits. */
const Sized = lazy(() => z.object({ items: z.array(field.metadata()) }));

function metadataOf({ path, key, value, index }: ItemInput): StoredMemory["metadata"] {
  return { path, key, value, ...(index?.length === 0 && { unranked: true }) };
}

/** Redacted, two such keys would become one item. */
function refuseSecret({ path, key }: ItemAddress): void {
  if (![...path, key].some((part) => part.includes(REDACTED))) return;
  throw new TenaxError("invalid_input", "An item's path or key looks like a secret, and cannot be stored. Hash it.");
}

async function holderFor(engine: Engine, given: ItemInput): Promise<StoredMemory | undefined> {
  if (!given.value) return undefined;
  const text = textOf(given.value, given.index) || `Item ${[...given.path, given.key].join("/")}`;
  const draft = {
    // A field's name and its value may be a secret only side by side.
    content: shorten(await redact(text), LIMITS.memoryBytes),
    category: "item",
    tags: tagsFor(given.path),
    metadata: metadataOf(given),
    agent: agentOf(engine, undefined) ?? undefined,
  };
  return { ...appraised(await memoryFrom(draft, engine.principal, engine.clock()), new Map()), slug: slugFor(given) };
}

/** Undefined for a new key. */
async function editableHolder(
  engine: Engine,
  { memories }: NamespaceWriter,
  address: ItemAddress,
): Promise<StoredMemory | undefined> {
  const slug = slugFor(address);
  const held = await memories.bySlug(slug);
  if (held ? mayEdit(engine, held) : !(await memories.isSlugTaken(slug))) return held;
  throw new TenaxError("forbidden", `This caller may not change the item ${quote(address.key)}. Use another key.`);
}

async function replace(
  writer: NamespaceWriter,
  held: StoredMemory,
  { content, category, tags, entities, metadata, at }: StoredMemory,
  embedding: Embedding | undefined,
): Promise<void> {
  const changes = { content, category, tags, entities, metadata, abstract: null, overview: null };
  // One that was deleted starts its life again.
  const revival = held.status === "active" ? {} : { ...CURRENT, at };
  await revise(writer, held, { ...changes, ...revival }, { action: "updated", reason: "requested", embedding });
}

export async function putItems(engine: Engine, { namespace: name, items }: PutItemsInput): Promise<PutItemsResult> {
  const result = { stored: 0, deleted: 0 };
  if (items.length === 0) return result;
  items.forEach(refuseSecret);
  parse(Sized, { items: items.map(metadataOf) });
  const holders = await inTurn(items, (given) => holderFor(engine, given));
  const namespace = await forWriting(engine, name);
  const stored = holders.flatMap((holder) => holder ?? []);
  // Before the transaction, so that the model never holds the lock.
  const embeddings = await embedIn(engine, namespace, stored.map(textToEmbed));

  await engine.store.write(namespace.id, authorOf(engine), async (writer) => {
    for (const [index, address] of items.entries()) {
      const [held, holder] = [await editableHolder(engine, writer, address), holders[index]];
      if (holder) {
        const embedding = embeddings[stored.indexOf(holder)];
        await (held ? replace(writer, held, holder, embedding) : writer.memories.add(holder, embedding));
        result.stored++;
      } else if (held?.status === "active") {
        await archiving(held, writer);
        result.deleted++;
      }
    }
  });
  return result;
}
