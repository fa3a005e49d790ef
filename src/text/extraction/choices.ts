// Decisions that only the exchange makes whole: an option picked, a proposal accepted, a command turned down for another.
import { toolNamed } from "../entities.ts";
import { terms } from "../terms.ts";
import { type Clause, textOf } from "./clauses.ts";
import { PRETENCE, REASON, STANDING, TEMPORARY, UNSURE } from "./markers.ts";
import { companyAfter } from "./said.ts";
import type { Statement, Turn } from "./turn.ts";
import { anyOf, LONGEST_STATEMENT, namesIn, opensWith, plainForm, wordCount } from "./wording.ts";

export interface Choice {
  statement: Statement;
  /** The clauses that it was made from. */
  clauses: Clause[];
}

const PICKS =
  /^(?:(?:let['’]?s|we['’]?ll|we will|i['’]?d|i['’]?ll|we['’]?re|please|just|definitely) )*(?:(?:go(?:ing)?(?: with| for)?|do|use|take|pick|stick(?:ing)? (?:with|to)|keep|it['’]?s|it is) )?(?:the )?(.+?)(?: (?:then|please|pls|it is|for sure|one|option|approach|is fine))*[.!]*$/i;
const ORDINALS = [
  "(?:option )?(?:1|a)|first|former",
  "(?:option )?(?:2|b)|second|latter",
  "(?:option )?(?:3|c)|third",
].map((words) => new RegExp(`^(?:${words})$`, "i"));
const LISTED = /^(?:#{1,4} )?(?:Option [1-9A-D][:.)]|[1-9A-D][.)]|\([a-d1-4]\)) ?(.{2,200})/;
const OFFERS = anyOf`
  options? | could | can | either | alternatives? | which | prefer | should | shall | want | approaches | ways
  | recommend`;
const RECOMMENDS =
  /^(?:I(?: would|['’]d)? (?:recommend|suggest|propose|go with)|I(?: would|['’]d)(?= use| switch| move| keep| store)|My recommendation is(?: to)?|I think we should) (?:that )?(?:we )?(.{10,})/;
const AGREES = opensWith`
  yes | yeah | yep | ok | okay | sure | agreed | sounds good | makes sense | go ahead | do it | do that
  | let us do (?:it|that) | go for it | approved | good call`;
const OBJECTS = anyOf`but | no | not | wait | instead | later | first`;
const MOST_PICKED_WORDS = 4;

const shortName = (option: string): string =>
  option.split(/ [-–—(]|[:,.?](?: |$)| (?:which|because|for|so) /)[0]?.trim() ?? "";

/** The alternatives that the agent put forward, in its order. */
function optionsIn({ lines, sentences }: Turn): string[] {
  if (!sentences.some((sentence) => sentence.endsWith("?") || OFFERS.test(plainForm(sentence)))) return [];
  const listed = lines.flatMap((line) => LISTED.exec(line)?.[1] ?? []);
  if (listed.length > 1) return listed.map(shortName);
  const [first, ...others] = sentences.findLast((sentence) => sentence.includes(" or "))?.split(/,? or /) ?? [];
  if (first === undefined) return [];
  const opening = /^.*(?::|\b(?:could|can|should|shall|either|prefer|want|like)(?: (?:I|we|me to|to))?) /i;
  const verb = /^(?:(?:should|shall|can|could) (?:I|we) )?(?:use|go (?:to|with|for)|switch to|with) /i;
  return [first.replace(opening, ""), ...others].map((option) => shortName(option.replace(verb, "")));
}

/** "Two options for live updates: …" is about live updates. */
function topicOf({ sentences }: Turn): string {
  const topics = sentences.map(
    (sentence) => /\b[Ff]or ((?!now|you|this|that|it\b|example)[\w -]{3,50})[:,?]/.exec(sentence)?.[1],
  );
  const topic = topics.find(Boolean);
  return topic ? ` for ${topic}` : "";
}

function picked(answer: Clause, options: readonly string[], offer: Turn): string | undefined {
  const words = PICKS.exec(answer.text)?.[1] ?? "";
  if (
    wordCount(words) > MOST_PICKED_WORDS ||
    answer.mood === "question" ||
    /\b(?:not|no|neither|both)\b/.test(answer.plain)
  )
    return undefined;
  const place = ORDINALS.findIndex((ordinal) => ordinal.test(words));
  if (place >= 0) return options[place];
  const wanted = terms(words.replace(/(?<=\w{4})ly\b/, ""));
  const offered = new Set(terms(offer.sentences.join(" ")));
  if (!wanted.every((term) => offered.has(term))) return undefined;
  const holders = wanted.map((term) => options.filter((option) => terms(option).includes(term)));
  return holders.find(({ length }) => length === 1)?.[0];
}

const isTool = (text: string): boolean =>
  text.split(/[\s`]+/).some((word) => word.toLowerCase() !== "go" && toolNamed(word) !== undefined);

function optionPicked(clauses: readonly Clause[], offer: Turn): [string, Clause[]] | undefined {
  const options = optionsIn(offer);
  for (const [index, answer] of clauses.slice(0, 3).entries()) {
    const option = picked(answer, options, offer);
    if (!option) continue;
    const reason = companyAfter(clauses, index, () => false);
    const why = textOf(reason);
    // Which step comes first is a choice too, but of no use tomorrow.
    if (/\b(?:first|next|now|start with|name it|call it)\b/.test(plainForm(offer.sentences.at(-1) ?? "")))
      return undefined;
    if (!isTool(option) && terms(why).length < 3) return undefined;
    const chosen = /^(?:by|with|in|on|to|per) /.test(option) ? answer.text.replace(/[.!]$/, "") : option;
    const others = options.filter(
      (other) => other !== option && namesIn(`or ${other}`).length > 0 && wordCount(other) <= 2,
    );
    const over = options.length === 2 && others.length === 1 ? ` over ${others[0]}` : "";
    const topic = topicOf(offer) || (why || over ? "" : " for this project");
    return [`Chose ${chosen}${over}${topic}${why && `: ${why}`}`, [answer, ...reason]];
  }
  return undefined;
}

/** "Use pnpm", said to a proposed `npm install`. */
function commandReplaced(clauses: readonly Clause[], offer: Turn): [string, Clause[]] | undefined {
  const program = /^Proposed: `(?:cd \S+ && )?(?:sudo )?([a-z][\w.-]*)/.exec(offer.lines[0] ?? "")?.[1];
  const [answer] = clauses;
  const other =
    answer &&
    /^(?:(?:please|pls|just|we|i) )*(?:use|with) `?([a-z][\w.-]*\w)`?(?: (?:instead|here|please|pls))*[.!]?$/i.exec(
      answer.text,
    )?.[1];
  if (!program || !answer || !other || other === program || /^(?:it|that|this|sudo|force|mine|main)$/i.test(other))
    return undefined;
  const reason = companyAfter(clauses, 0, () => false).filter(({ plain }) => plain !== `not ${program}`);
  return [`Use ${other}, not ${program}${reason.length > 0 ? `: ${textOf(reason)}` : ""}`, [answer, ...reason]];
}

/** The agent's recommendation of a named thing, with its reason, once the person has said yes and no more. */
function proposalAccepted({ lines }: Turn, offer: Turn): string | undefined {
  const reply = plainForm(lines.join(" ").slice(0, 200));
  if (wordCount(reply) > 10 || !AGREES.test(reply) || OBJECTS.test(reply) || reply.includes("?")) return undefined;
  const proposal = offer.sentences.map((sentence) => RECOMMENDS.exec(sentence)?.[1]).findLast(Boolean);
  if (!proposal || namesIn(`on ${proposal}`).length === 0) return undefined;
  const plain = plainForm(proposal);
  return (REASON.test(plain) || /, as |\b(?:over|instead of|in place of|rather than)\b/.test(plain)) &&
    !TEMPORARY.test(plain)
    ? `Agreed: ${proposal}`
    : undefined;
}

export function choiceIn(turn: Turn, offer: Turn | undefined): Choice | undefined {
  const clauses = turn.clauses[0] ?? [];
  const unsettled = ({ plain }: Clause): boolean =>
    !STANDING.test(plain) && [TEMPORARY, UNSURE, PRETENCE].some((cue) => cue.test(plain));
  if (offer?.role !== "assistant" || clauses.slice(0, 4).some(unsettled)) return undefined;
  const [content, used] = commandReplaced(clauses, offer) ??
    optionPicked(clauses, offer) ?? [proposalAccepted(turn, offer), []];
  if (content === undefined || content.length > LONGEST_STATEMENT) return undefined;
  const said = used.length > 0;
  return {
    statement: {
      content,
      category: "decision",
      origin: said ? "said" : "inferred",
      source: said ? turn.index : offer.index,
      personal: false,
    },
    clauses: used,
  };
}
