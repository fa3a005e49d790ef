// A memory's fields, under the names that people give them in a table, in JSON or in front matter.
import { EMOTIONS, MEMORY_TYPES, type MemoryStatus, TERMS, VISIBILITIES } from "../model/memory.ts";
import { labelsIn } from "../text/readable/csv.ts";
import { type Fields, fieldsOf, parseFields } from "../util/json.ts";
import type { Dates } from "./dates.ts";
import type { Item } from "./source.ts";

/** Undefined for a value that the field cannot take. */
type Reading = (value: unknown) => unknown;

const word = (value: unknown): string => (typeof value === "object" ? "" : String(value).trim().toLowerCase());
const text: Reading = (value) => (typeof value === "object" ? undefined : String(value).replace(/\r\n?/g, "\n"));
const name: Reading = (value) => (typeof value === "object" ? undefined : String(value).trim());
const among =
  (words: readonly string[]): Reading =>
  (value) =>
    words.find((known) => known === word(value));
const meaning =
  (words: Record<string, unknown>): Reading =>
  (value) =>
    Object.hasOwn(words, word(value)) ? words[word(value)] : undefined;
const all = <Value>(words: string, value: Value): Record<string, Value> =>
  Object.fromEntries(words.split(" ").map((each) => [each, value]));

const labels: Reading = (value) => {
  const list = (Array.isArray(value) ? value : typeof value === "object" ? [value] : labelsIn(String(value))).map(name);
  return list.includes(undefined) ? undefined : list.filter(Boolean);
};

/** "#billing" is the tag billing, and "#a #b" is two. "#12" and "C#" stay as they are. */
const withoutHashes = (tags: string[]): string[] =>
  tags
    .flatMap((tag) => (/^#\S+(?:\s+#\S+)+$/.test(tag) ? tag.split(/\s+/) : tag))
    .map((tag) => tag.replace(/^#(?=\d*[\p{L}_])/u, ""));
const OWN_ID = /^[0-9A-Z]{26}$/;

const score: Reading = (value) => {
  const [, digits, percent] = /^\+?([\d.,]{1,30}(?:e[+-]?\d{1,3})?)\s?(%)?$/.exec(word(value).normalize("NFKC")) ?? [];
  const number = Number(digits?.replace(",", ".")) / (percent ? 100 : 1);
  return number <= 1 ? number : undefined;
};

const status = meaning({
  ...all<MemoryStatus>("active current accepted", "active"),
  ...all<MemoryStatus>("superseded superceded replaced outdated", "superseded"),
  ...all<MemoryStatus>("archived deprecated obsolete rejected declined withdrawn retracted", "archived"),
  ...all<MemoryStatus>("inactive paused expired invalid invalidated deleted removed trashed forgotten", "archived"),
});
const flag = meaning({ ...all("true yes y x 1", true), ...all("false no n 0", false) });

/** The fields that retire a record by being true, by being false, or by holding a date. */
const RETIRING = {
  flags: /^(?:is)?(?:deleted|archived|expired|forgotten|removed|trashed|deprecated)$/,
  negated: /^(?:is)?(?:active|current|latest)$/,
  dates: /^(?:deleted|archived|forgotten|removed|trashed)(?:at|on)$/,
};

/** Where a record has several of a field's names, the first of them is taken. */
const FIELDS = {
  content: ["content text memory fact statement observation body note notes", text],
  key: ["id uuid memoryid", name],
  namespace: ["project namespace projectname", name],
  category: ["category kind", name],
  type: ["type memorytype", among(MEMORY_TYPES)],
  tags: ["tags tag labels keywords categories", labels],
  entity: ["entity", name],
  entities: ["entities", labels],
  files: ["files", labels],
  abstract: ["abstract", text],
  overview: ["overview", text],
  importance: ["importance importancescore", score],
  confidence: ["confidence confidencescore", score],
  emotion: ["emotion", among(EMOTIONS)],
  visibility: ["visibility", among(VISIBILITIES)],
  term: ["term", among(TERMS)],
  pinned: ["pinned ispinned", flag],
  status: ["status state", status],
  supersededBy: ["supersededby replacedby", name],
  agent: ["agent", name],
  metadata: ["metadata meta", (value) => (value === fieldsOf(value) ? value : parseFields(value))],
  at: ["date at eventdate eventtime validfrom timestamp datetime when", name],
  createdAt: ["createdat created createdon datecreated createdtime", name],
  updatedAt: ["updatedat updated modified lastmodified", name],
  validUntil: [
    "validuntil until validto invalidat expiredat expiresat expires expirationdate expirydate expiry forgetafter",
    name,
  ],
} satisfies Record<string, [string, Reading]>;

export type Field = keyof typeof FIELDS;
export const TIMES = ["at", "createdAt", "updatedAt", "validUntil"] as const;
/** For messages. */
export const CONTENT_NAMES = '"content", "text" or "memory"';

const NAMES = new Map(
  Object.entries(FIELDS).flatMap(([field, [names]]) =>
    names.split(" ").map((each, rank) => [each, { field: field as Field, rank }] as const),
  ),
);
const NOTHING = /^\s*(?:n\/a|#n\/a|na|nan|null|none|never|-|–|—|\\N)\s*$/i;

const plain = (header: string): string => header.toLowerCase().replace(/[\s_.:\u200b-]/g, "");

function lookUp(header: string): { field: Field; rank: number } | undefined {
  return NAMES.get(header) ?? NAMES.get(plain(header));
}

/** Whose memory it is, in mem0's exports. */
export function userOf(record: Fields): string | undefined {
  const user = Object.entries(record).find(([header]) => plain(header) === "userid")?.[1];
  return user === null || user === undefined ? undefined : (name(user) as string | undefined) || undefined;
}

/** A date of deletion may outlive a restore, so a status overrules it. A flag is never stale. */
function isRetired({ known, rest }: Sorted): boolean {
  return rest.some(([header, value]) => {
    const field = plain(header);
    if (RETIRING.flags.test(field)) return flag(value) === true || (!known.status && /^\d{4}/.test(word(value)));
    if (RETIRING.negated.test(field)) return flag(value) === false;
    return RETIRING.dates.test(field) && !known.status && /[1-9]/.test(word(value)) && !/^0001/.test(word(value));
  });
}

export function fieldNamed(header: string): Field | undefined {
  return lookUp(header)?.field;
}

export interface Sorted {
  known: Partial<Record<Field, unknown>>;
  /** The values that match no field, under their original names. */
  rest: [string, unknown][];
  /** The names of the fields whose values did not fit. Those are in `rest`. */
  unfit: string[];
}

export function sorted(record: Fields): Sorted {
  const result: Sorted = { known: {}, rest: [], unfit: [] };
  const taken: Partial<Record<Field, { rank: number; header: string }>> = {};
  for (const header of Object.keys(record)) {
    const value = record[header];
    if (value === null || value === undefined || (typeof value === "string" && !value.trim())) continue;
    const { field, rank = 0 } = lookUp(header) ?? {};
    const rival = field && taken[field];
    const read = field && !(rival && rival.rank <= rank) ? FIELDS[field][1](value) : undefined;
    const isNumeric = field === "importance" || field === "confidence" || TIMES.some((time) => time === field);
    if ((isNumeric || field === "supersededBy") && typeof value === "string" && NOTHING.test(value)) continue;
    if (field && read !== undefined) {
      if (rival) result.rest.push([rival.header, record[rival.header]]);
      [result.known[field], taken[field]] = [read, { rank, header }];
    } else {
      result.rest.push([header, value]);
      if (field && !rival && field !== "type" && plain(header) !== "state") result.unfit.push(header);
    }
  }
  // "type: decision" is how many write a category.
  const type = result.known.category ? -1 : result.rest.findIndex(([header]) => fieldNamed(header) === "type");
  if (typeof result.rest[type]?.[1] === "string") result.known.category = name(result.rest.splice(type, 1)[0]?.[1]);
  // Tenax's own exports have each tag as it is stored.
  if (result.known.tags && !OWN_ID.test(String(result.known.key)))
    result.known.tags = withoutHashes(result.known.tags as string[]);
  if ((result.known.status ?? "active") === "active" && isRetired(result)) result.known.status = "archived";
  return result;
}

export function memoryItem({ known, rest }: Sorted, position: string, dates: Dates): Item {
  const skipped = (reason: string): Item => ({ position, kind: "memory", skipped: reason });
  if (known.content === undefined) return skipped(`It has no text under a name such as ${CONTENT_NAMES}.`);
  const record = { kind: "memory" as const, ...known };
  for (const field of TIMES) {
    if (known[field] === undefined) continue;
    record[field] = dates.read(known[field], position);
    if (!record[field]) return skipped("It has a date that cannot be read. Write that as YYYY-MM-DD.");
  }
  if (record.createdAt) record.at ??= record.createdAt;
  if (record.supersededBy) record.status ??= "superseded";
  if (rest.length > 0) record.metadata = { ...Object.fromEntries(rest), ...fieldsOf(known.metadata) };
  return { position, record };
}
