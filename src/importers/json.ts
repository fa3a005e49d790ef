// Opens a JSON source, and recognises which tool wrote it.
import { isDocument } from "../hosts/shared/transcript-files.ts";
import { transcriptsIn } from "../hosts/transcripts.ts";
import { quote, TenaxError } from "../model/errors.ts";
import { LINK_TYPES } from "../model/link.ts";
import { type Fields, fieldsOf, stringOf } from "../util/json.ts";
import { CHAT_SHAPES } from "./chats/web-exports.ts";
import { CONTENT_NAMES, sorted } from "./fields.ts";
import { BLANK_OR_COMMENT, jsonLinesOf, jsonValuesOf, opensOneDocument, valueOfLine } from "./json-values.ts";
import { type Entries, type Entry, listSource } from "./list.ts";
import { instantOf } from "./predecessors/cells.ts";
import { PREDECESSOR_SHAPES } from "./predecessors/open.ts";
import type { ImportSource, Item, ReadOptions, RecordShape } from "./source.ts";
import { textLinesOf } from "./text.ts";

const isEntity = (record: Fields): boolean =>
  "entityType" in record && ("observations" in record || ("name" in record && !isMemory(record)));
const isRelation = (record: Fields): boolean => "relationType" in record && "from" in record;

/** The server's own prompt has names written as John_Smith. */
const spaced = (name: string): string => name.replaceAll("_", " ");

function* observationsOf(record: Fields, position: string): Generator<Item> {
  const { name, entityType } = record;
  const observations = record.observations ?? [];
  const [entity, type] = [stringOf(name).trim(), stringOf(entityType).trim()];
  if (!entity || !Array.isArray(observations))
    return yield { position, kind: "memory", skipped: "An entity needs a name and a list of observations." };
  const about = { kind: "memory" as const, entity, ...(type && { metadata: { entityType: type } }) };
  if (observations.length === 0)
    yield { position, record: { ...about, content: type ? `${entity}: ${type}` : entity } };
  for (const [index, observation] of observations.entries()) {
    // Some forks of the server keep a date with each.
    const { known } = sorted(fieldsOf(observation));
    const [place, text] = [`${position}, observation ${index + 1}`, stringOf(known.content ?? observation).trim()];
    const state = {
      at: instantOf(known.at ?? known.createdAt),
      status: known.status,
      validUntil: instantOf(known.validUntil),
    };
    const isNamed = spaced(text).startsWith(`${spaced(entity)} `);
    if (text)
      yield {
        position: place,
        record: { ...about, ...(known.content ? state : {}), content: isNamed ? text : `${entity}: ${text}` },
      };
    else yield { position: place, kind: "memory", skipped: "It has no text." };
  }
}

function* relationOf({ from, to, relationType }: Fields, position: string): Generator<Item> {
  const [source, target, verb] = [stringOf(from).trim(), stringOf(to).trim(), spaced(stringOf(relationType)).trim()];
  if (!source || !target || !verb)
    return yield { position, kind: "link", skipped: "A relation needs its two ends and a type." };
  const type = LINK_TYPES.find((known) => spaced(known) === verb.toLowerCase().replace(/^is /, ""));
  // "Anna works at Acme" is a fact, and a link of Tenax's types cannot say it.
  if (!type)
    yield { position, record: { kind: "memory", content: `${source} ${verb} ${target}`, entities: [source, target] } };
  const ends = { source: { entity: source }, target: { entity: target } };
  yield { position, record: { kind: "link", ...ends, type: type ?? "related_to", reason: verb } };
}

/** The knowledge graph of the official MCP memory server: entities with observations, and relations between them. */
const MCP_MEMORY: RecordShape = {
  format: "MCP memory server's graph",
  matches: (record) => isEntity(record) || isRelation(record),
  reader: () => (record, position) =>
    record.type === "relation" || isRelation(record) ? relationOf(record, position) : observationsOf(record, position),
};

const SHAPES = [...PREDECESSOR_SHAPES, ...CHAT_SHAPES, MCP_MEMORY];
/** A list under any other key must show by its first record that it is one of memories. */
const LISTS = /^(?:memories|memory|facts|notes|items|records|entries|results|rows|data)$/i;
const SAMPLED = 20;

const isMemory = (value: unknown): boolean => sorted(fieldsOf(value)).known.content !== undefined;
const shapeOf = (value: unknown): RecordShape | undefined => SHAPES.find(({ matches }) => matches(fieldsOf(value)));
const isRecord = (value: unknown): boolean => Boolean(shapeOf(value)) || isMemory(value);

function holdsMemories(list: string, first: unknown): boolean {
  // The file is then one conversation, and is read whole.
  if (list === "chat_messages") return false;
  if (LISTS.test(list) || shapeOf(first)) return true;
  return Object.keys(fieldsOf(first)).some((key) => /^(?:content|text|memory)$/i.test(key));
}

function wrapsList(record: Fields): boolean {
  if (shapeOf(record)) return false;
  if (!isMemory(record)) return Object.values(record).some((value) => typeof value === "object" && value !== null);
  return Object.entries(record).some(
    ([key, value]) => Array.isArray(value) && (/^memories$/i.test(key) || (LISTS.test(key) && isRecord(value[0]))),
  );
}

async function* inLines(path: string): AsyncGenerator<Entry> {
  for await (const { line, value, fault } of jsonLinesOf(path, { lenient: true }))
    yield { position: `line ${line}`, value, fault: fault && `It ${fault}.` };
}

async function* inDocument(path: string, depth: 0 | 1 | 2, passOver: (list: string) => void): AsyncGenerator<Entry> {
  let current = { list: undefined as string | undefined, isTaken: true, items: 0 };
  for await (const { value, list } of jsonValuesOf(path, depth)) {
    if (list !== current.list) current = { list, isTaken: holdsMemories(list ?? "", value), items: 0 };
    const position = `${list && /^[a-z_]{1,20}$/i.test(list) ? `${list}, ` : ""}item ${++current.items}`;
    if (current.isTaken) yield { position, value };
    else passOver(list ?? "");
  }
}

/** Whether the file starts with records, each on a line of its own. One of the lines may be damaged, or a header. */
async function isLines(path: string): Promise<boolean> {
  let first: string | undefined;
  for await (const { text } of textLinesOf(path)) {
    if (text === undefined || /^\s*(?:\[|\{\s*$)|[[{]\s*$/.test(text)) return false;
    if (BLANK_OR_COMMENT.test(text)) continue;
    const record = valueOfLine(text);
    const isRecordLine = record === fieldsOf(record);
    if (first !== undefined) return isRecordLine && !opensOneDocument(`${first}\n${text}`);
    if (isRecordLine && !wrapsList(fieldsOf(record))) return true;
    first = text;
  }
  return false;
}

async function sampleOf(entries: Entries): Promise<unknown[]> {
  const values: unknown[] = [];
  for await (const { value, fault } of entries()) if (!fault && values.push(value) >= SAMPLED) break;
  return values;
}

function shapedSource({ format, reader }: RecordShape, entries: Entries): ImportSource {
  async function* items(): AsyncGenerator<Item> {
    const read = reader();
    for await (const { position, value, fault } of entries()) {
      if (value === fieldsOf(value)) yield* read(fieldsOf(value), position);
      else yield { position, kind: "memory", skipped: fault ?? "It is not a JSON object." };
    }
  }
  return { format, items };
}

async function refuseConversation(path: string, first: unknown): Promise<void> {
  const { role, content } = fieldsOf(first);
  const refusal = (remedy: string): TenaxError =>
    new TenaxError("invalid_input", `${path} is a conversation, not a list of memories. Read it with ${remedy}.`);
  if (content && ["user", "assistant", "system"].some((speaker) => speaker === role)) throw refusal("`tenax ingest`");
  if (!isDocument(path) && !/\.db$/i.test(path) && (await transcriptsIn(path)).length > 0)
    throw refusal("`tenax curate --file`");
}

/** `opening` is the first character of its JSON. */
export async function openJson(path: string, opening: string, options: ReadOptions): Promise<ImportSource> {
  const hasLines = opening !== "[" && (opening === '"' || (await isLines(path)));
  const depths = opening === "[" ? ([1] as const) : ([2, 0] as const);
  let told: Set<string> | undefined;
  const passOver = (list: string): void => {
    if (told && told.size < SAMPLED && told.size < told.add(list).size)
      options.notify(`The list ${quote(list)} is not one of memories, and is left out.`);
  };
  const ways: Entries[] = hasLines
    ? [() => inLines(path)]
    : depths.map((depth) => () => inDocument(path, depth, passOver));
  for (const entries of ways) {
    told = undefined;
    const sample = await sampleOf(entries);
    told = new Set();
    const shape = shapeOf(sample[0]);
    if (shape) return shapedSource(shape, entries);
    if (sample.length > 0) await refuseConversation(path, sample[0]);
    if (sample.some(isMemory) || (sample.length > 0 && sample.every((value) => typeof value === "string")))
      return listSource(hasLines ? "JSON Lines" : "JSON", path, entries, options);
  }
  const wanted = `Tenax reads a list of records that have their text under a name such as ${CONTENT_NAMES}.`;
  throw new TenaxError("invalid_input", `${path} is JSON, but holds no memories. ${wanted}`);
}
