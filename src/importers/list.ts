// A list of memories, whichever kind of file it is in.
import { basename } from "node:path";
import { quote } from "../model/errors.ts";
import { fingerprint } from "../model/ids.ts";
import { fieldsOf } from "../util/json.ts";
import { Dates, isAmbiguous } from "./dates.ts";
import { memoryItem, type Sorted, sorted, TIMES, userOf } from "./fields.ts";
import type { FirstReading, ImportSource, Item, ReadOptions } from "./source.ts";

export interface Entry {
  position: string;
  value?: unknown;
  /** Why it has no value. */
  fault?: string;
}

export type Entries = () => AsyncIterable<Entry>;

const MOST_NOTICES = 20;

/** An id such as 7 or note-7 occurs in other files too, and must not make their memories look like the same one. */
const isLocal = (id: unknown): id is string => typeof id === "string" && !/[\da-f]{12}|[\da-z]{20}/i.test(id);

const sortedValue = (value: unknown): Sorted =>
  sorted(typeof value === "string" ? { content: value } : fieldsOf(value));

/** As the entity, the user also keeps one person's fact from correcting another's. */
function attributed(item: Item, user: string): Item {
  if (!("record" in item) || item.record.kind !== "memory") return item;
  const { content, at, namespace, entity = user } = item.record;
  const formerly = { content, at, namespace } as FirstReading;
  return { ...item, record: { ...item.record, entity, content: `${user}: ${content}` }, formerly };
}

export function listSource(format: string, path: string, entries: Entries, options: ReadOptions): ImportSource {
  const dates = new Dates(options.dateOrder);
  const told = new Set<string>();
  let replacements: Set<unknown> | undefined;
  let hasSeveralUsers: boolean | undefined;

  async function namesSeveralUsers(first: string): Promise<boolean> {
    for await (const { value } of entries()) {
      if ((userOf(fieldsOf(value)) ?? first) === first) continue;
      options.notify("These are the memories of several users, so each starts with its user's name.");
      return true;
    }
    return false;
  }

  /** An extra pass, for facts that depend on other records. Most files need none. */
  async function survey(): Promise<Set<unknown>> {
    const named = new Set<unknown>();
    for await (const { value } of entries()) {
      const { known } = sortedValue(value);
      for (const field of TIMES) if (known[field]) dates.witness(known[field]);
      if (isLocal(known.supersededBy)) named.add(known.supersededBy);
    }
    return named;
  }

  function scopeIds({ known }: Sorted): void {
    const scoped = (id: string): string => fingerprint(`${basename(path)}\n${id}`);
    if (isLocal(known.supersededBy)) known.supersededBy = scoped(known.supersededBy);
    if (!isLocal(known.key)) return;
    Object.assign(known, { knownAs: known.key });
    known.key = replacements?.has(known.key) ? scoped(known.key) : undefined;
  }

  function tell(header: string, position: string): void {
    if (told.has(header) || told.add(header).size > MOST_NOTICES) return;
    options.notify(`${quote(header)} has values that do not fit it, first in ${position}. They are kept as metadata.`);
  }

  async function* items(): AsyncGenerator<Item> {
    for await (const { position, value, fault } of entries()) {
      if (fault) {
        yield { position, kind: "memory", skipped: fault };
        continue;
      }
      const fields = sortedValue(value);
      const { known } = fields;
      if (!replacements && (isLocal(known.key) || TIMES.some((field) => isAmbiguous(known[field]))))
        replacements = await survey();
      scopeIds(fields);
      for (const header of fields.unfit) tell(header, position);
      const [item, user] = [memoryItem(fields, position, dates), userOf(fieldsOf(value))];
      if (user) hasSeveralUsers ??= await namesSeveralUsers(user);
      yield user && hasSeveralUsers ? attributed(item, user) : item;
    }
  }
  return { format, items };
}
