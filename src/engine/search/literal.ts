// The queries of a search box that the index cannot answer: an id, and words that are all stop words.
import { TenaxError } from "../../model/errors.ts";
import { isIdPrefix, isUlid, isUri, type RecordWithId } from "../../model/ids.ts";
import type { Namespace } from "../../model/namespace.ts";
import type { Word } from "../../store/store.ts";
import { terms, wordsIn } from "../../text/terms.ts";
import { inTurn } from "../../util/async.ts";
import type { Engine } from "../core/engine.ts";
import { findMemory } from "../core/records.ts";

const MOST_IDS = 100;
/** Each costs a pass over a text. */
const MOST_WORDS = 16;
/** An imported memory's former id can be any text. A short one, such as 42, is more likely meant as a word. */
const FORMER_ID = /^\S{20,256}$/;

/** The records whose id is the query or starts with it, in any letter case. */
export async function idsLike(
  { store }: Engine,
  namespaces: readonly Namespace[],
  kind: RecordWithId,
  query: string,
): Promise<string[]> {
  const id = query.trim().toUpperCase();
  if (!isUlid(id) && !isIdPrefix(id)) return [];
  return (await inTurn(namespaces, (each) => store.read(each.id).idsStartingWith(kind, id, MOST_IDS))).flat();
}

/** Like `idsLike`, and also by a memory's URI or the id that it had before an import. */
export async function memoriesNamed(
  engine: Engine,
  namespaces: readonly Namespace[],
  query: string,
): Promise<string[]> {
  const [ids, reference] = [await idsLike(engine, namespaces, "memory", query), query.trim()];
  if (ids.length > 0 || !(isUri(reference) || FORMER_ID.test(reference))) return ids;
  for (const spelling of new Set([reference, reference.toLowerCase()])) {
    try {
      return [(await findMemory(engine, spelling)).memory.id];
    } catch (error) {
      // Half a URI, or a long word, is searched for as text.
      if (!(error instanceof TenaxError && ["not_found", "invalid_input"].includes(error.code))) throw error;
    }
  }
  return [];
}

/** In lower case, since the index keeps a stop word that is written in capitals. */
export const hasNoTerms = (text: string): boolean => terms(text.toLowerCase()).length === 0;

/**
 * The ways to read a query's words, the strictest first: "IT" means the acronym if anything holds that, and else the
 * word in any case.
 */
export function readingsOf(query: string, endsInPrefix = false): Word[][] {
  const written = wordsIn(query).slice(-MOST_WORDS);
  const strict = written.map((letters, place) => ({
    letters,
    isPrefix: endsInPrefix && place === written.length - 1,
    keepsCase: /^[A-Z]{2,}$/.test(letters),
  }));
  const loose = strict.map((word) => ({ ...word, keepsCase: false }));
  return strict.some(({ keepsCase }) => keepsCase) ? [strict, loose] : written.length > 0 ? [loose] : [];
}
