// Finds what is worth keeping in a conversation: candidates are cut out, embedded in one batch, and classified.
import type { Message } from "../../model/conversation.ts";
import type { Category } from "../../model/memory.ts";
import { terms } from "../terms.ts";
import {
  type Candidate,
  candidatesOfPerson,
  decisionsInPlan,
  lessonIn,
  reportsIn,
  type Turn,
  turnOf,
  verifies,
} from "./candidates.ts";
import { choiceIn } from "./choices.ts";
import { categoryOf, isUnmarked, probability, type Weights } from "./classifier.ts";
import { PROMISES } from "./cues.ts";
import { isGeneral } from "./scope.ts";
import fitted from "./weights.json" with { type: "json" };
import { inSentences, LONGEST_STATEMENT, plainForm } from "./wording.ts";

/** A message is read with this many before it. Given as many for context, any batching gives the same statements. */
export const CONTEXT_MESSAGES = 4;

/** The embedding model that the classifier can read. */
export const EXTRACTION_MODEL: string = fitted.model;

/** The probabilities from which a text is embedded, is joined to the statement before it, is kept if it recurs, and is kept. */
const THRESHOLD = { embedded: 0.04, reason: 0.15, tentative: 0.5, person: 0.6, agent: 0.6 };
/** Amid work far fewer sentences are worth keeping than among the examples, so it takes more to be sure of one. */
const AMID_WORK = { marked: 0.65, unmarked: 0.8 };

function thresholdOf(candidate: Candidate): number {
  if (candidate.isPromised) return THRESHOLD.tentative;
  return candidate.isAmidWork ? AMID_WORK[isUnmarked(candidate) ? "unmarked" : "marked"] : THRESHOLD[candidate.speaker];
}

const EVERYDAY = ["cue:verbFirst", "cue:passing", "cue:request"];
/** A sentence with one of these is an order, a guess, a complaint, or part of a brief or of output. */
const NO_PLAIN_CLAIM = [
  ...EVERYDAY,
  "cue:task",
  "cue:unsure",
  "cue:trouble",
  "sentences>=4",
  "beforeOutput",
  "amidOutput",
];
const RULES: readonly Category[] = ["preference", "pattern"];

export interface Statement {
  content: string;
  category: Category;
  origin: "said" | "inferred";
  /** The index of the message that it came from. */
  source: number;
  /** The person said that it holds in every project. */
  personal: boolean;
  /** The classifier's probability, where it decided. */
  confidence?: number;
  /** Worth keeping only if the person has also said it in another session, or if it corrects a memory. */
  tentative?: true;
  /** It is tentative, and saying it again is not enough. */
  onlyAsCorrection?: true;
}

/** Gives vectors of `EXTRACTION_MODEL`. A text without one is classified by its words alone. */
export type Embed = (texts: readonly string[]) => Promise<readonly (Float32Array | undefined)[]>;

export interface ExtractionOptions {
  /** The index of the first new message. Those before it are context. */
  from?: number;
  embed?: Embed;
  weights?: Weights;
  /** Also gives the person's other plain claims, for a caller that can tell whether they correct a memory. */
  withClaims?: boolean;
}

/** What one message brings. */
export interface Reading {
  candidates: Candidate[];
  /** Those of an earlier message that this one vouches for, each as it stood then and as it stands now. */
  vouched: { before: Candidate | undefined; now: Candidate }[];
  /** What the structure settles without the classifier. */
  settled: Statement[];
  /** The person's message that an agent's answers. */
  answers?: Candidate[];
}

function decision(content: string, { role, index }: Turn): Statement {
  return {
    content,
    category: "decision",
    origin: role === "user" ? "said" : "inferred",
    source: index,
    personal: false,
  };
}

/** The agent's latest lesson, if the turn says that it worked. */
function verifiedBy(turn: Turn, before: readonly Turn[]): Reading["vouched"] {
  if (!verifies(turn)) return [];
  for (const [at, earlier] of [...before.entries()].reverse()) {
    if (earlier.role !== "assistant") break;
    const context = before.slice(0, at);
    const hasProof = verifies(earlier);
    const now = lessonIn(earlier, context, turn.role === "user" ? "confirmed" : "reported");
    if (now) return [{ before: lessonIn(earlier, context, hasProof ? "reported" : "none"), now }];
    if (hasProof) break;
  }
  return [];
}

function read(turn: Turn, before: readonly Turn[]): Reading {
  const previous = before.at(-1);
  if (turn.role === "plan")
    return { candidates: [], vouched: [], settled: decisionsInPlan(turn).map((text) => decision(text, turn)) };
  const vouched = verifiedBy(turn, before);
  if (turn.role === "user") {
    const choice = choiceIn(turn, previous);
    if (choice) return { candidates: [], vouched, settled: [decision(choice.content, choice.from)] };
    return { candidates: candidatesOfPerson(turn, previous), vouched, settled: [] };
  }
  const reports = reportsIn(turn, before);
  const lesson = reports.length > 0 ? undefined : lessonIn(turn, before, verifies(turn) ? "reported" : "none");
  const answers = previous?.role === "user" ? candidatesOfPerson(previous, before.at(-2)) : [];
  if (PROMISES.test(plainForm(turn.lines.slice(0, 2).join(" "))))
    vouched.push(...answers.map((each) => ({ before: each, now: { ...each, isPromised: true } })));
  return { candidates: lesson ? [lesson] : reports, vouched: lesson ? [] : vouched, settled: [], answers };
}

export function readingsOf(messages: readonly Message[], from = 0): Reading[] {
  const first = Math.max(0, from - CONTEXT_MESSAGES);
  let recent: Turn[] = [];
  return messages.slice(first).flatMap((message, offset) => {
    const turn = turnOf(message, first + offset);
    if (!turn) return [];
    const before = recent.filter(({ index }) => index >= turn.index - CONTEXT_MESSAGES);
    recent = [...before, turn];
    return turn.index < from ? [] : read(turn, before);
  });
}

/** Whether the agent only says back what the person said. */
function echoes(answer: string, said: string): boolean {
  const [own, others] = [new Set(terms(said)), new Set(terms(answer))];
  return [...own].filter((term) => others.has(term)).length >= own.size / 2;
}

/** What the messages state or complete, in order. */
export async function statementsIn(
  messages: readonly Message[],
  { from, embed, weights = fitted, withClaims }: ExtractionOptions = {},
): Promise<Statement[]> {
  const readings = readingsOf(messages, from);
  const all = readings.flatMap(({ candidates, vouched }) => [...candidates, ...vouched.map(({ now }) => now)]);
  const hopeful = all.filter((each) => each.isRequested || probability(weights, each) >= THRESHOLD.embedded);
  const texts = [...new Set(hopeful.map(({ text }) => text))];
  const embedded = texts.length > 0 ? await embed?.(texts) : undefined;
  const vectors = new Map(texts.map((text, index) => [text, embedded?.[index]]));

  const chanceOf = (each: Candidate): number =>
    each.isRequested ? 1 : probability(weights, each, vectors.get(each.text));
  const isKept = (each: Candidate | undefined): boolean => each !== undefined && chanceOf(each) >= thresholdOf(each);
  /** People repeat their everyday orders too, such as "commit changes". */
  const isBorderline = (each: Candidate): boolean =>
    chanceOf(each) >= THRESHOLD.tentative && !EVERYDAY.some((feature) => each.features.has(feature));
  const statementOf = (candidate: Candidate): Statement => {
    const { speaker, text, source, symptom } = candidate;
    const whole = symptom ? inSentences([symptom, text]) : text;
    return {
      content: whole.length <= LONGEST_STATEMENT ? whole : text,
      category: candidate.category ?? categoryOf(weights, candidate, vectors.get(text)),
      origin: speaker === "person" ? "said" : "inferred",
      source,
      personal: speaker === "person" && isGeneral(text),
      confidence: Math.round(100 * chanceOf(candidate)) / 100,
      ...(!isKept(candidate) && { tentative: true }),
    };
  };
  /** In a short message, the sentence after a statement gives its reason, unless it is one itself or is of no use. */
  const explains = (next: Candidate, { place, text }: Candidate): boolean =>
    place !== undefined &&
    next.place?.line === place.line &&
    next.place.at === place.at + 1 &&
    text.length + next.text.length < LONGEST_STATEMENT - 2 &&
    !next.isAmidWork &&
    chanceOf(next) >= THRESHOLD.reason &&
    (!isKept(next) || (isUnmarked(next) && terms(next.text).some((term) => terms(text).includes(term))));
  return readings.flatMap(({ candidates, vouched, settled, answers = [] }) => {
    const isEcho = ({ text }: Candidate): boolean =>
      answers.some((said) => probability(weights, said) >= THRESHOLD.person && echoes(text, said.text));
    const completed = vouched.flatMap(({ before, now }) => (isKept(now) && !isKept(before) ? now : []));
    const own: Statement[] = [];
    for (const [index, each] of candidates.entries()) {
      const [last, previous] = [own.at(-1), candidates[index - 1]];
      if (last && previous && last.content === previous.text && !last.tentative && explains(each, previous))
        last.content = inSentences([last.content, each.text]);
      else if (each.speaker === "person" ? isKept(each) || isBorderline(each) : isKept(each) && !isEcho(each))
        own.push(statementOf(each));
    }
    // A complaint or a piece of news may recur too, and is no rule for that.
    const stated = own.filter(({ tentative, category }) => !tentative || RULES.includes(category));
    const isLeftOver = (each: Candidate): boolean =>
      each.speaker === "person" &&
      chanceOf(each) >= THRESHOLD.embedded &&
      !NO_PLAIN_CLAIM.some((feature) => each.features.has(feature)) &&
      !stated.some(({ content }) => content.includes(each.text));
    const claims = (withClaims ? candidates.filter(isLeftOver) : []).map(
      (each): Statement => ({ ...statementOf(each), tentative: true, onlyAsCorrection: true }),
    );
    return [...completed.map(statementOf), ...settled, ...stated, ...claims];
  });
}
