// Finds what the agent discovered or reported, in its own messages.
import { toolNamed } from "../entities.ts";
import { atLeast, type Classifier, markersIn, openingFeatures, type Passage, textFeatures } from "./classifier.ts";
import {
  complaintBefore,
  DIAGNOSES,
  EXPLAINS,
  FIXES,
  NARRATES,
  OWN_CODE,
  problemIn,
  RECALLS,
  type Sentence,
  SLIP,
  sentencesIn,
} from "./diagnosis.ts";
import {
  OBLIGED,
  POINTING,
  PRETENCE,
  REASON,
  RELEASED,
  SURROUNDINGS,
  TEMPORARY,
  TROUBLE,
  UNSURE,
  WHOLE_PROJECT,
} from "./markers.ts";
import { moodOf } from "./mood.ts";
import type { Statement, Turn } from "./turn.ts";
import { anyOf, inSentences, LONGEST_STATEMENT, namesIn, wordCount } from "./wording.ts";

/** Who has seen the agent's fix work: nobody, the agent, or the person. */
export type Proof = "none" | "reported" | "confirmed";

/** Behaviour that nobody would expect, or a limit that must be lived with. */
const TRAP = anyOf`
  by design | even (?:on|when|if|though|for|with) | silently | by default | only | must | requires | (?:does|do|can|will) not
  | never | no longer | ignores | caps | truncates | rejects | drops | strips | at most | limit(?:s|ed)?
  | case-sensitive | instead of | rather than | unless`;
const ACTED = anyOf`
  (?:i|i have) (?:also |now )?(?:\w+ed|set|put|made|rewrote|split) | (?:it|we|they|client|code) now \w+ | ^\w+ed`;
const FLAGS = anyOf`
  turns out | ^note that | heads[ -]up | for future reference | worth (?:knowing|noting|remembering)
  | (?:one )?gotcha | i (?:found|discovered|learned) that`;
const HEDGES = anyOf`would | could | may | likely | usually | often | typically | try | guess | if`;
const OF_A_FAULT = { ACTED, DIAGNOSES, EXPLAINS, FLAGS, HEDGES, FIXES, OWN_CODE, TRAP };
const MARKERS = { ...OF_A_FAULT, OBLIGED, POINTING, REASON, SURROUNDINGS, TEMPORARY, UNSURE, WHOLE_PROJECT };
/** In an answer of more sentences than this, a finding must say that it is one. */
const SHORT_ANSWER = 4;
const MOST_SENTENCES = 3;
const MOST_FINDINGS = 3;

const holds = (sentences: readonly Sentence[], ...markers: RegExp[]): boolean =>
  sentences.some(({ plain }) => markers.some((marker) => marker.test(plain)));

/** A lesson runs on to its fix. */
function lessonFrom(sentences: readonly Sentence[]): Sentence[] {
  const [first, ...rest] = sentences;
  if (!first) return [];
  const fix = rest.findLastIndex(
    ({ plain, text }) => (FIXES.test(plain) || text.includes("`")) && !/^(?:all|the tests?) /.test(plain),
  );
  const passage = [first, ...rest.slice(0, Math.max(fix + 1, 1))];
  const fits = (some: readonly Sentence[]): boolean => textIn(some).length <= LONGEST_STATEMENT;
  return [passage, [first, ...passage.slice(1).slice(-1)], [first]].find(fits) ?? [];
}

function textIn(sentences: readonly Sentence[]): string {
  return inSentences(sentences.map(({ text }) => text));
}

/** What the person last asked for. */
function requestFeatures(before: readonly Turn[]): string[] {
  const asked = before.findLast(({ role }) => role === "user");
  const clauses = asked?.clauses.slice(0, 3).flat().slice(0, 4) ?? [];
  return [
    asked ? (complaintBefore(before) ? "complaint" : "request") : "unasked",
    ...clauses.flatMap(({ mood, plain }) => [`askedMood:${mood}`, ...openingFeatures("asked", plain).slice(0, 2)]),
    ...markersIn(
      "askedCue",
      { PRETENCE, SURROUNDINGS, TROUBLE },
      clauses.map(({ plain }) => plain),
    ),
  ];
}

function passageOf(sentences: readonly Sentence[], setting: readonly string[]): Passage {
  const plains = sentences.map(({ plain }) => plain);
  const [first = ""] = plains;
  const text = textIn(sentences);
  const features = [
    ...setting,
    ...textFeatures(text),
    ...markersIn("cue", MARKERS, plains),
    ...markersIn("head", MARKERS, [first]),
    `head:${moodOf(first, false)}`,
    ...openingFeatures("opens", first),
    ...plains.slice(1).flatMap((plain) => openingFeatures("then", plain)),
    ...atLeast("subjectNames", namesIn(text.split(" ", 4).join(" ")).length, [1]),
    ...atLeast("properNames", namesIn(text).filter((name) => !name.startsWith("`")).length, [1, 2, 3]),
  ];
  return { speaker: "agent", text, features: new Set(features) };
}

export function findingsIn(turn: Turn, before: readonly Turn[], proof: Proof, classify: Classifier): Statement[] {
  const all = sentencesIn(turn);
  if (holds(all, SLIP, RECALLS)) return [];
  // How a thing behaves is true whatever comes of the fix. What caused this fault is a guess until the fix has worked.
  if (proof === "none" && holds(all, DIAGNOSES) && !holds(all, FLAGS)) return [];
  const told = all.filter(
    ({ text, plain }) => (wordCount(text) > 2 || text.includes("`")) && !NARRATES.test(plain) && !/[?:]$/.test(plain),
  );
  const headed = turn.lines.some((line) => /^(?:#+ )?(?:root )?cause\b/i.test(line));
  const setting = [`proof:${proof}`, ...requestFeatures(before), ...(holds(all, NARRATES) ? ["narrates"] : [])];
  const answers = proof === "confirmed" || complaintBefore(before);
  const found: Statement[] = [];
  for (let at = 0; at < told.length && found.length < MOST_FINDINGS; at++) {
    const opens = at === 0 && (headed || (answers && told.length <= SHORT_ANSWER));
    if (!opens && !holds(told.slice(at, at + 1), DIAGNOSES, FLAGS)) continue;
    const passage = lessonFrom(told.slice(at, at + MOST_SENTENCES));
    if (passage.length === 0 || !classify(passageOf(passage, setting))) continue;
    const category = proof === "none" ? "entity" : "case";
    const lesson = textIn(passage);
    const problem = category === "case" && complaintBefore(before) ? problemIn(before) : undefined;
    const whole = problem ? inSentences([problem, lesson]) : lesson;
    const content = whole.length <= LONGEST_STATEMENT ? whole : lesson;
    found.push({ content, category, origin: "inferred", source: turn.index, personal: false });
    at += passage.length - 1;
  }
  return found;
}

const ASKS_FOR_RECAP = anyOf`
  summar\w+ | recap | (?:write|note) (?:it |that |this )?(?:up|down) | wrap up | where (?:did )?we (?:land|end|are)\w*
  | notes | adr | hand-?off | tl;dr`;
const ASKS_FOR_FICTION = anyOf`example | sample | invent | make up | fake | fictional | template | interview | quiz`;
const WE_CHOSE = anyOf`
  we (?:have )?(?:chose|chosen|decided|picked|settled on|agreed|went with|are going with|are staying|opted|ruled out)
  | ^(?:\w+ )?decision(?=:) | (?:was|were) (?:chosen|picked|ruled out|rejected)`;
const I_CHOSE = anyOf`(?:i (?:have )?|^)(?:chose|chosen|picked|went with|opted for|settled on)`;
const OVER_ANOTHER = anyOf`over | instead of | rather than`;
const UNREAL = anyOf`would | likely | usually | often | typically`;
const NOT_YET = anyOf`will | not | if | once | when | after | before`;
const MOST_REPORTS = 3;

function categoryOf({ text, plain }: Sentence, recap: boolean): Statement["category"] | undefined {
  if (UNSURE.test(plain) || UNREAL.test(plain) || /[?:]$/.test(plain)) return undefined;
  if (RELEASED.test(plain) && !NOT_YET.test(plain.split(" because ")[0] ?? "")) return "event";
  if (TEMPORARY.test(plain)) return undefined;
  const names = namesIn(text);
  const argued = REASON.test(plain) && names.some((name) => toolNamed(name) || /^[A-Z]/.test(name));
  if (I_CHOSE.test(plain) && OVER_ANOTHER.test(plain) && argued) return "decision";
  const outlined = recap && (names.length > 0 || REASON.test(plain));
  return WE_CHOSE.test(plain) && (outlined || argued) ? "decision" : undefined;
}

/** What the agent reports as settled: a release, a decision in a recap, its own choice of one tool over another. */
export function reportsIn(turn: Turn, before: readonly Turn[]): Statement[] {
  const sentences = sentencesIn(turn);
  const asked = before.findLast(({ role }) => role === "user")?.clauses.slice(0, 3) ?? [];
  const asks = (marker: RegExp): boolean => asked.flat().some(({ plain }) => marker.test(plain));
  if (asks(PRETENCE) || asks(ASKS_FOR_FICTION)) return [];
  if (sentences.some(({ plain }) => RECALLS.test(plain) || SLIP.test(plain))) return [];
  const recap = asks(ASKS_FOR_RECAP);
  return sentences
    .flatMap((sentence): Statement[] => {
      const category = categoryOf(sentence, recap);
      if (!category || sentence.text.length > LONGEST_STATEMENT) return [];
      return [{ content: sentence.text, category, origin: "inferred", source: turn.index, personal: false }];
    })
    .slice(0, MOST_REPORTS);
}
