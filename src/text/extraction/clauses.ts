import { sentencesOf } from "../shorten.ts";
import { type Mood, moodOf } from "./mood.ts";
import { withoutBullet } from "./prose.ts";
import { alternatives, MENTION, opensWith, plainForm } from "./wording.ts";

export interface Clause {
  /** As written, without its lead-in. */
  text: string;
  /** What stood between it and the clause before: punctuation, a conjunction, a lead-in. */
  joint: string;
  plain: string;
  mood: Mood;
  /** Clauses of one sentence share this number. */
  sentence: number;
  /** The plain form of the words that were trimmed before it, such as "no" or "for the record". */
  leadIn: string;
}

/** Longer than this, a run of words is no sentence of anybody's. */
const LONGEST_SENTENCE = 1200;

const BOUNDARY = new RegExp(
  `(${alternatives`
    [,;:] (?:(?:so|but|and) )? | \x20[-–—]{1,2}\x20 | — | \.{2,3}\x20? | \x20(?:(?<!\b(?:is|are|was|its|it's|just) )so(?! that| much| many| far)|but|because|bc|cuz|since)\x20
    | \x20and (?=(?:please|from now|always|never|don['’]?t|remember|we|i|btw|then)\b)`})`,
  "i",
);

/** Words that open a turn and say nothing, whatever follows them. */
const INTERJECTIONS = alternatives`
  ok(?:ay)? | oh+ | ah+ | hm+ | um+ | ugh | eh | meh | lol | hey | hi | hello | yeah? | ya | yes | yep | yup | nah
  | nope | btw | fyi | also | and | but | so | actually | anyway | honestly | basically | alright
  | wait(?! (?:for|until|a)\b) | nvm | never mind | sorry | thanks | thank you | thx | by the way | for the record
  | for (?:future )?reference | for context | just so (?:you|u) know | heads[ -]up | as a reminder
  | (?:please )?(?:note|remember|keep in mind|bear in mind|be aware) that | (?:please )?(?:keep|bear) in mind
  | to be clear | tbh | (?:as|like) i said | i (?:already )?told (?:you|u)(?: before| already)?`;
/** These do so only when they stand alone: "no" but not "no floats". */
const ASIDES = alternatives`
  no+ | wait | well | fine | good | great | nice | cool | perfect | right | sure | stop | look | please | pls | again
  | agreed | ty | (?:please )?(?:note|remember)(?: this)? | reminder | important | ps | nb | one more thing
  | (?:quick|small|side) (?:note|thing|one) | (?:looks?|sounds?) (?:good|fine|great) | lgtm
  | good (?:catch|point|question|call) | makes sense | hold on | not quite | almost
  | (?:update|news|note) from [\w ]{1,30} | (?:talked|spoke|checked) (?:to|with) [\w ]{1,30} | correction | update
  | context`;
const LEAD_IN = new RegExp(
  String.raw`^(?:(?:${INTERJECTIONS})(?:[\s!.]+|$)|no (?=we |i |the |use |don|it |that)|(?:${ASIDES})[!.]*$)+`,
  "i",
);
const SUBORDINATE = opensWith`when | whenever | if | before | after | unless | once | every time | any time`;
const FRAMES = opensWith`for | in | on | as | from now on | going forward | next time`;

/** Splits at commas and conjunctions, but not inside code, quotes or brackets. Joints are at the odd places. */
function piecesOf(sentence: string): string[] {
  const blank = (span: string): string => "x".repeat(span.length);
  let at = 0;
  return sentence
    .replace(MENTION, blank)
    .replace(/\([^()]{1,200}\)/g, blank)
    .split(BOUNDARY)
    .map(({ length }) => {
      at += length;
      return sentence.slice(at - length, at);
    });
}

/** The clauses of one line of prose. */
export function clausesOf(line: string): Clause[] {
  const clauses: Clause[] = [];
  let leadIn = "";
  for (const [sentence, written] of sentencesOf(withoutBullet(line)).entries()) {
    if (written.length > LONGEST_SENTENCE) continue;
    const pieces = piecesOf(written);
    const own: Clause[] = [];
    let joint = " ";
    for (const [index, piece] of pieces.entries()) {
      if (index % 2 === 1) {
        if (own.length > 0 && joint === "") joint = piece;
        continue;
      }
      const text = piece.trim().replace(LEAD_IN, "");
      leadIn = `${leadIn} ${plainForm(piece.trim().slice(0, piece.trim().length - text.length))}`.trim().slice(-80);
      if (!/[\p{L}\d]/u.test(text)) continue;
      const plain = plainForm(text).replace(/[.!?:]{1,9}$/, "");
      own.push({ text, joint, plain, mood: moodOf(plain, text.endsWith("?")), sentence, leadIn });
      [joint, leadIn] = ["", ""];
    }
    clauses.push(...withQuestionsWhole(withConditionsJoined(own)));
  }
  return clauses;
}

/** "When you commit, sign it" is one clause, with the mood of its second half. */
function withConditionsJoined(clauses: readonly Clause[]): Clause[] {
  const joined: Clause[] = [];
  let open = false;
  for (const clause of clauses) {
    const last = joined.at(-1);
    if (last && open && /^[,:]/.test(clause.joint)) {
      joined[joined.length - 1] = {
        ...last,
        text: last.text + clause.joint + clause.text,
        plain: `${last.plain}, ${clause.plain}`,
        mood: clause.mood,
      };
      open = false;
    } else {
      joined.push(clause);
      open = SUBORDINATE.test(clause.plain) || (FRAMES.test(clause.plain) && clause.mood === "fragment");
    }
  }
  return joined;
}

/** What follows a question in its sentence is a part of it, if the sentence ends as one. */
function withQuestionsWhole(clauses: readonly Clause[]): Clause[] {
  const last = clauses.at(-1);
  if (last?.mood !== "question") return [...clauses];
  const tagged = /^(?:right|correct|no|yes|yeah|is not it|do not we|or not)$/.test(last.plain);
  const first = tagged ? 0 : clauses.findIndex(({ mood }) => mood === "question");
  return clauses.map((clause, index) => (index < first ? clause : { ...clause, mood: "question" }));
}

/** The clauses as they were written, from the first one's first word. */
export function textOf(clauses: readonly Clause[]): string {
  return clauses
    .map(({ joint, text }, index) => (index === 0 ? text : joint + text))
    .join("")
    .replace(/[:?]$/, "");
}
