// What a person states in their own words: each clause that lasts, with the clauses that it needs beside it.
import type { Category } from "../../model/memory.ts";
import { terms } from "../terms.ts";
import { atLeast, type Classifier, openingFeatures, type Passage, textFeatures } from "./classifier.ts";
import { type Clause, textOf } from "./clauses.ts";
import { type Cue, cuesOf, isOutright } from "./cues.ts";
import { CHANGES_IT, ENDORSES, PRETENCE, TROUBLE } from "./markers.ts";
import { dangles, standingAlone } from "./referents.ts";
import { isCircumstantial, isDeferral, isGeneral, isPassing } from "./scope.ts";
import type { Statement, Turn } from "./turn.ts";
import { anyOf, LONGEST_STATEMENT, opensWith, wordCount } from "./wording.ts";

const MOST_COMPANY = 5;
const FEWEST_TERMS = 2;
const COMMISSIONS = anyOf`
  add | create | build | implement | write | make | generate | design | refactor | change | rewrite | update | convert`;
const WANTS_BUILT = opensWith`
  (?:i|we) (?:need|want|would like) (?:an?|to (?:add|build|create|make))
  | (?:requirements|acceptance criteria|spec|task|todo|goal|expected(?: behaviou?r)?)$`;
const CARRIES_ON = opensWith`
  it | they | that | those | otherwise | because | if | the reason | reason | not | no | never | only | so | too`;
const OBJECTS = opensWith`
  no+ | nah | nope | not | actually | wait | stop | ya | yeah | yes | do not | can not | leave | careful | there is no`;
const TAKES_BACK = opensWith`
  scratch that | forget (?:it|that|i said) | ignore that | just kidding | on second thoughts?`;

/** The clauses after the one at `at` that complete it: the rest of its sentence, and a sentence that gives its reason. */
export function companyAfter(
  clauses: readonly Clause[],
  at: number,
  standsAlone: (index: number) => boolean,
): Clause[] {
  const head = clauses[at] as Clause;
  const company: Clause[] = [];
  for (const [offset, clause] of clauses.slice(at + 1, at + 1 + MOST_COMPANY).entries()) {
    if (isPassing(clause) || textOf([head, ...company, clause]).length > LONGEST_STATEMENT) break;
    if (clause.sentence !== (company.at(-1) ?? head).sentence) {
      const changesSubject = /also|btw|anyway|by the way|one more|\band\b/.test(clause.leadIn);
      const leans =
        CARRIES_ON.test(clause.plain) ||
        ENDORSES.test(clause.plain) ||
        /\b(?:otherwise|them)\b/.test(clause.plain) ||
        sharesTerm(head, clause);
      if (
        changesSubject ||
        (!leans &&
          (clause.sentence > head.sentence + 1 || (wordCount(clause.plain) > 2 && standsAlone(at + 1 + offset))))
      )
        break;
    }
    company.push(clause);
  }
  return company;
}

function sharesTerm(first: Clause, second: Clause): boolean {
  const known = new Set(terms(first.text));
  return terms(second.text).some((term) => known.has(term));
}

/** The clauses of the same sentence that lead up to the one at `at`. */
function companyBefore(clauses: readonly Clause[], at: number, floor: number): Clause[] {
  const head = clauses[at] as Clause;
  const company: Clause[] = [];
  for (const clause of clauses.slice(Math.max(floor, at - MOST_COMPANY), at).reverse()) {
    const next = company[0] ?? head;
    const explained = /because|since|bc|cuz/.test(next.joint);
    if (clause.sentence !== head.sentence || (isPassing(clause) && !explained) || /anyway|btw|also/.test(next.leadIn))
      break;
    if (TROUBLE.test(clause.plain) && !explained && !/\bso\b/.test(next.joint)) break;
    if (dangles(clause.plain) && !explained) break;
    company.unshift(clause);
  }
  return company;
}

function categoryOf(cues: ReadonlySet<Cue>, { mood, plain }: Clause): Category {
  const has = (...wanted: Cue[]): boolean => wanted.some((cue) => cues.has(cue));
  if (has("decided", "proposed")) return "decision";
  if (has("happened", "released", "scheduled")) return "event";
  if (has("taste") || (/^i /.test(plain) && has("absolute"))) return "preference";
  if (has("ownSetup")) return "entity";
  if (has("answers")) return "preference";
  if (mood === "order" || has("forbids")) return has("wholeProject") ? "pattern" : "preference";
  if (has("standing", "absolute", "habit", "obliged", "mandated", "endorsed")) return "pattern";
  return has("kindSubject") ? "pattern" : "entity";
}

interface Cued extends Clause {
  cues: ReadonlySet<Cue>;
}

const cuesIn = (span: readonly Cued[]): Set<Cue> => new Set(span.flatMap(({ cues }) => [...cues]));

function passageOf(span: readonly Cued[], head: Cued, setting: readonly string[]): Passage {
  const text = textOf(span);
  const cues = cuesIn(span);
  const features = [
    ...setting,
    ...textFeatures(text),
    ...openingFeatures("opens", head.plain),
    ...[...head.cues, head.mood, ...(isPassing(head) ? ["passing"] : [])].map((sign) => `head:${sign}`),
    ...[...cues, ...(span.some(isPassing) ? ["passing"] : [])].map((sign) => `cue:${sign}`),
    ...span.map(({ mood }) => `mood:${mood}`),
    ...(isOutright(cues)
      ? ["outright", cues.has("named") ? "outright:named" : "outright:unnamed"]
      : atLeast("unmarked", wordCount(text), [14, 17, 20, 24])),
  ];
  return { speaker: "person", text, features: new Set(features) };
}

interface Setting {
  turn: Turn;
  before: readonly Turn[];
  /** Clauses that are already part of a statement. */
  taken: ReadonlySet<Clause>;
  specifies: boolean;
  classify: Classifier;
}

function statementsInLine(clauses: readonly Clause[], setting: Setting): Statement[] {
  const { turn, before, taken } = setting;
  const found: Statement[] = [];
  const answering = before.at(-1)?.role === "assistant";
  const asked = answering && Boolean(before.at(-1)?.sentences.at(-1)?.endsWith("?"));
  const opening = `${clauses[0]?.leadIn} ${clauses[0]?.plain}`.trim();
  const replies = asked || (answering && (OBJECTS.test(clauses[0]?.leadIn ?? "") || OBJECTS.test(opening)));
  /** The clauses from `from` up to `to`, each with its cues. */
  const read = (from: number, to: number): Cued[] =>
    clauses.slice(from, to).map((clause, offset, span) => {
      const company = span.filter((other) => other !== clause);
      const grounds = [clauses[from + offset - 1], clauses[to]].some((near) => near?.mood === "order");
      const doomed = clauses.slice(from + offset + 1, from + offset + 3).some(({ plain }) => CHANGES_IT.test(plain));
      return { ...clause, cues: cuesOf({ clause, company, doomed, grounds, replies, specifies: setting.specifies }) };
    });
  const lasts = (span: readonly Cued[], head: number): boolean =>
    setting.classify(passageOf(span, span[head] as Cued, answering ? [asked ? "asked" : "answering"] : []));
  const retracted = clauses.findLastIndex(({ plain }) => TAKES_BACK.test(plain));
  let floor = 0;
  for (const [index, clause] of clauses.entries()) {
    if (PRETENCE.test(clause.plain)) break;
    if (index < floor || index <= retracted || taken.has(clause) || clause.mood === "question") continue;
    const after = companyAfter(clauses, index, (at) => lasts(read(at, at + 1), 0));
    const leading = companyBefore(clauses, index, floor);
    const span = read(index - leading.length, index + after.length + 1);
    // What is put off in the next breath is the task at hand.
    const next = clauses[index + after.length + 1];
    if (isDeferral(clause) || (next && isDeferral(next) && !isOutright(cuesIn(span)))) continue;
    if (wordCount(textOf(span)) < 3 || !lasts(span, leading.length)) {
      setting.specifies ||=
        WANTS_BUILT.test(clause.plain) ||
        (clause.mood === "order" &&
          COMMISSIONS.test(clause.plain) &&
          !/^(?:please )?(?:do not|never)/.test(clause.plain));
      continue;
    }
    const nearby = clauses.slice(Math.max(0, index - MOST_COMPANY), index + MOST_COMPANY);
    const category = categoryOf(cuesIn(span), clause);
    const isOwnRequest = category === "preference" || span.some((each) => isCircumstantial([each]));
    if (isOwnRequest && isCircumstantial(nearby)) continue;
    const content = standingAlone(
      span,
      clauses.slice(Math.max(0, index - leading.length - 3), index - leading.length),
      before,
    );
    if (content === undefined || content.length > LONGEST_STATEMENT || terms(content).length < FEWEST_TERMS) continue;
    floor = index + after.length + 1;
    const sentence = nearby.filter((each) => span.some(({ sentence }) => sentence === each.sentence));
    const personal = isGeneral(sentence.map(({ plain }) => plain).join(", "));
    found.push({ content, category, origin: "said", source: turn.index, personal });
  }
  return found;
}

export function saidIn(
  turn: Turn,
  before: readonly Turn[],
  taken: ReadonlySet<Clause>,
  classify: Classifier,
): Statement[] {
  const setting: Setting = { turn, before, taken, specifies: false, classify };
  return turn.clauses.flatMap((clauses) => statementsInLine(clauses, setting));
}
