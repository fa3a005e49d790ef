// The English that comparing two statements leans on. Words are compared by their stems.
import { wordSet } from "../english.ts";
import { stemOf } from "../terms.ts";

/** A set of words or phrases, stemmed at first use. */
function lexicon(entries: string): (phrase: string) => boolean {
  let stems: ReadonlySet<string> | undefined;
  return (phrase) => {
    stems ??= new Set(entries.split(/[,\n]/).map((entry) => entry.trim().split(" ").map(stemOf).join(" ")));
    return phrase !== "" && stems.has(phrase);
  };
}

const words = (list: string): ((stem: string) => boolean) => lexicon(list.trim().replace(/\s+/g, ","));

export const isCopula = words("is are was were be been = :");
export const isAuxiliary = words("has have had do does did must should shall can may will would gets");
export const isDeterminer = words("the a an our my your their its his her this that these those");
export const isPreposition = words(`
  in on at to for from with by of under over into onto via through within without per as about after before during
  until across between behind against than around
`);
export const joinsEquals = words("and or with plus");

/** They mark a change or add emphasis, and are left out when two statements are lined up. */
export const ASIDES = wordSet(`
  now currently nowadays actually instead anymore again still please fyi btw just really definitely always henceforth
  also too
`);

/** Frequent in other languages that are written in Latin letters, and rare in English. */
export const FOREIGN_WORDS = wordSet(`
  der das den dem und ist sind nicht mit auf ein eine wird wir el la los las es del que por con una le les est et une
  sont pour pas dans du de il di che sono um uma em het een van niet voor jest nie na och ett yang dan bir ve
`);

/** Nouns so general that one wording of a fact may have them and another not. */
export const isVagueNoun = words(`
  user format style language tool name value algorithm library framework project app repo codebase code team
`);

const isFiller = words(`
  the a an is are be been being has have do does we i you our my your their its it they us of for to in on at with by as
  via that this which and all every each any there must should use throughout everywhere across whole entire
`);

/** Words that two wordings of one fact may differ in. */
export function isLight(stem: string): boolean {
  return isFiller(stem) || isVagueNoun(stem);
}

/** Verbs that start a predicate. Any word ending in -ed, or after an auxiliary, is taken for one too. */
export const isVerb = words(`
  accept add allow arrive avoid begin belong bill block build bundle call cap charge check close come commit compile
  connect contain cost cover default depart depend deploy drink drive earn eat emit end enjoy expect expire export
  favor favour fire follow format generate get give go handle hate hold host import include indent install keep know
  land last lead learn leave like limit lint listen live log love maintain make manage matter measure meet merge need
  offer open own pay pin play point prefer provide publish put read receive refresh release report require reside
  retain retry return review ride rotate run schedule sell send serve set ship sit sleep speak start stay store study
  support take talk target teach test time track train travel trigger use visit wait wake want watch wear weigh work
  write
`);

/** Relations that hold one value at a time. */
export const holdsOneValue = lexicon(`
  live in, reside in, based in, located in, headquartered in, born in, born on, died in, died on, work at, employed by,
  married to, engaged to, report to, owned by, led by, assigned to, licensed under, named, called, weigh, cost, set to,
  default to, pinned to, pinned at, capped at, limited to, point to, scheduled for, scheduled at, due on, start at,
  start on, begin at, end at, end on, open at, close at, expire on, expire at
`);

/** Relations that hold one value of each kind: a service is written in one language, and in one style. */
export const holdsOneOfAKind = lexicon(`
  written in, built with, based on, hosted on, hosted at, hosted in, stored in, kept in, live in, live at, managed with, run on,
  listen on, target, formatted with
`);

/** Relations that take any number of values. */
export const holdsManyValues = lexicon(`
  like, love, enjoy, hate, dislike, know, speak, own, want, need, avoid, play, read, watch, eat, learn, collect, visit,
  support, accept, allow, block, include, contain, offer, provide, expose, export, import, emit, send, call, handle,
  cover, track, review, maintain, depend, fire, trigger, integrate, talk, connect, sell, teach, add, install, check,
  test, allergic, interested, available, compatible, responsible, good, afraid, work on, work with, has, have
`);

/** Attributes that are all value: a "level" is "debug", whereas a "database" may be "Postgres" and "slow" at once. */
export const isAttribute = words(`
  name title owner lead manager boss ceo address url host port path version size limit timeout threshold level mode
  colour color theme font region zone timezone currency licence license status deadline date day time birthday email
  employer city country capital prefix default
`);

/** Attributes whose values are plain words that exclude each other. A "theme" may be "dark" and "minimal" at once. */
export const isScale = words("level priority severity colour color");

/** Nouns for what one can have several of: "Dana's friend is Sam". */
export const isOneOfMany = words(`
  friend son daughter child kid brother sister sibling cousin uncle aunt niece nephew grandchild parent colleague
  coworker teammate neighbour neighbor student client customer user member pet dog cat hobby interest skill goal allergy
  dependency feature contributor reviewer tag example option part benefit cause symptom alias
`);

/** Nouns for what came of one occasion. "The error is 404" and "the error is 500" may tell of two. */
export const isOutcome = words("error exception failure result response output code");

/** Nouns after which a number is a value. After any other it tells two things apart: "sprint 14", "shard 3". */
export const takesNumber = words(
  "port version v size level limit timeout depth width priority age floor room about around least most",
);

/** Words that head a note rather than name an attribute: "Tip: …". */
export const isHeading = words(`
  todo note tip bug rule fact reminder lesson warning decision item memory convention pattern preference fix gotcha goal
  problem issue idea task
`);

const OPPOSITES = `
  enabled disabled, on off, true false, public private, open closed, allowed forbidden banned prohibited denied,
  required mandatory optional, sync async, synchronous asynchronous, manual automatic, manually automatically,
  light dark, single double, tabs spaces, active inactive paused, up down, remote onsite, married divorced, free paid,
  mutable immutable, oldest newest, ascending descending, before after, uppercase lowercase, strict loose,
  like love enjoy|hate dislike, allow permit|forbid deny ban block, include|exclude, enable|disable
`;
let sides: Map<string, { group: number; side: number }> | undefined;

/** Whether two words exclude each other. Within a group, "|" parts the sides; without one each word is its own. */
export function areOpposites(first: string, second: string): boolean {
  sides ??= new Map(
    OPPOSITES.split(",").flatMap((entry, group) =>
      entry
        .trim()
        .split(entry.includes("|") ? "|" : " ")
        .flatMap((same, side) => same.split(" ").map((word) => [stemOf(word), { group, side }] as const)),
    ),
  );
  const [a, b] = [sides.get(first), sides.get(second)];
  return a !== undefined && a.group === b?.group && a.side !== b.side;
}
