import type { Namespace } from "../../model/namespace.ts";
import type { Embedding } from "../../store/search-index.ts";
import { type Language, languageOf, sharesOfWords, withoutFunctionWords } from "../../text/content-words.ts";
import { asksAssistant, asksHowMany, asksWhen } from "../../text/cues.ts";
import { findDate, type Period } from "../../text/dates.ts";
import { redact } from "../../text/redact.ts";
import { fold, terms } from "../../text/terms.ts";
import { embedIn } from "../core/embed.ts";
import type { Engine } from "../core/engine.ts";

/** "Friday" may name the day of an event or be a word of the memory, so it still counts for something. */
const DATE_TERM_WEIGHT = 0.4;
/** Roles rather than names: "user login" does not ask what the user said. */
const ROLES = new Set(["user", "assistant", "system", "tool", "human", "ai", "agent", "model", "developer"]);

export interface QueryTerm {
  text: string;
  emphasis: number;
  /** Part of a speaker's name. It says whose turns to favour, and is no keyword for them. */
  namesSpeaker: boolean;
}

export interface Query {
  text: string;
  /** What the model reads: the text without its date. */
  gist: string;
  /** The gist as the speaker that it names would say it. People use each other's names, and not their own. */
  spokenGist: string;
  terms: QueryTerm[];
  /** The terms' texts. */
  asked: ReadonlySet<string>;
  /** Pairs of terms that stand next to each other, spaced as in an entry. A lone term is its own phrase. */
  phrases: string[];
  period: Period | undefined;
  /** The speakers that it names, in the order of their mention. */
  speakers: string[];
  language: Language;
  asksWhen: boolean;
  asksHowMany: boolean;
  asksAssistant: boolean;
}

function inFirstPerson(text: string, names: ReadonlySet<string>): string {
  const replaced = (whole: string, word: string, possessive?: string): string =>
    terms(word).some((term) => names.has(term)) ? (possessive ? "my" : "I") : whole;
  // A name of several words leaves as many pronouns.
  return text.replace(/([^\s.,;:!?"“”()'’]+)(['’]s\b)?/g, replaced).replace(/\bI (?=(?:I|my)\b)/g, "");
}

/** Two pieces of one word always stand together, and so are no sign of a phrase. */
function phrasesOf(written: readonly string[], shares: ReadonlyMap<string, number>): string[] {
  const words = written.reduce((sum, term) => sum + (shares.get(term) ?? 1), 0);
  if (Math.round(words) <= 1) return written.length > 0 ? [` ${written.join(" ")} `] : [];
  const pairs = written.slice(1).map((term, index) => [written[index] as string, term]);
  return [...new Set(pairs.filter((pair) => !pair.every((term) => shares.has(term))).map(([a, b]) => ` ${a} ${b} `))];
}

export async function analyseQuery(text: string, knownSpeakers: readonly string[], now: Date): Promise<Query> {
  const date = await findDate(text, now);
  const content = withoutFunctionWords(text);
  const [written, shares] = [terms(content), sharesOfWords(content)];
  const asked = new Set(written);
  const undated = date ? new Set(terms(date.rest)) : asked;
  const mentions = [...new Set(knownSpeakers)]
    .filter((speaker) => !ROLES.has(fold(speaker)))
    .map((speaker) => ({ speaker, terms: terms(speaker) }))
    .map((name) => ({ ...name, position: written.findIndex((term) => name.terms.includes(term)) }))
    .filter(({ position }) => position >= 0)
    .sort((a, b) => a.position - b.position);
  const names = new Set(mentions.flatMap((name) => name.terms));
  // A query that is only a name also looks for the turns that mention it.
  const hasSubject = written.some((term) => !names.has(term));
  const gist = date && undated.size > 0 ? date.rest : text;
  return {
    text: text.trim(),
    gist,
    spokenGist: hasSubject && names.size > 0 ? inFirstPerson(gist, names) : gist,
    asked,
    terms: [...asked].map((term) => ({
      text: term,
      emphasis: (shares.get(term) ?? 1) * (undated.has(term) ? 1 : DATE_TERM_WEIGHT),
      namesSpeaker: hasSubject && names.has(term),
    })),
    phrases: phrasesOf(written, shares),
    period: date?.period,
    speakers: mentions.map(({ speaker }) => speaker),
    language: languageOf(text),
    asksWhen: asksWhen(text),
    asksHowMany: asksHowMany(text),
    asksAssistant: asksAssistant(text),
  };
}

export async function embedQuery(
  engine: Engine,
  own: Namespace | undefined,
  { text, gist }: Pick<Query, "text" | "gist">,
): Promise<Embedding | undefined> {
  const { embedder, isWarm } = engine.embeddings;
  if (!embedder || (engine.hasDeadline && !isWarm)) return undefined;
  // The whole text, since taking a date out of it may have cut a secret in two.
  const clean = embedder.remote ? await redact(text) : text;
  return (await embedIn(engine, own, [clean === text ? gist : clean]))[0];
}
