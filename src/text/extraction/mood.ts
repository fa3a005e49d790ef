// What a clause does: ask, order, state or tell. Read from its plain form, by word order and a list of common verbs.
import { BASE_FORMS, wordSet } from "../english.ts";
import { anyOf, opensWith } from "./wording.ts";

export type Mood = "question" | "order" | "present" | "past" | "fragment";

const VERBS = wordSet(`
  accept add address adjust allow analyse analyze answer append apply approve ask assume avoid begin belong bill block
  break bring build bump bundle cache call cap carry change charge check choose clean clear clone close come comment
  commit compare compile configure connect contain continue convert copy cost count cover create cut debug default
  define delete depend deploy describe disable do document drop edit emit enable end enforce ensure expect expire explain
  export expose extract fail fetch figure fill find finish fire fix follow force forget format generate get give go grab
  handle happen hardcode help hide hit hold host ignore implement import include indent inject insert install investigate
  keep kill know land launch lead leave limit lint list listen live load lock log look maintain make manage mark match
  mean mention merge migrate mirror mock mount move name need omit open own parse pass paste pay pick pin point post
  prefer prefix prepare print proceed provide publish pull push put raise reach read rebase rebuild redo refactor
  reference regenerate reject release reload rely remember remind remove rename render reply replace report require rerun
  reset resolve respond restart restore retry return revert review rewrite rotate route run save say scale scrap search
  see send serve set share ship show sign simplify sit skip sort speak spell split squash start stay stick stop store
  strip suggest summarise summarize support swap switch sync tag take talk target tell test throw tidy touch track
  translate treat trigger trust try turn tweak type undo update upgrade upload use validate verify wait want watch wipe
  work wrap write
`);
const OFTEN_NOUNS = wordSet(
  "build cache commit config default deploy import lint lock log merge pull release review route test",
);
const AUXILIARIES = wordSet("is are am has have does do must should can may will shall needs goes lives get gets");
const PAST_AUXILIARIES = wordSet("was were had did");
const DETERMINERS = wordSet("the a an this that these those my our your their his her each every some any all no");
const PRONOUNS = wordSet("it them me us him everything anything something what how why if whether sure");
const PREPOSITIONS = wordSet("to of in on at for from with by via through into under over without about as per");

/** "Could you…" asks for nothing but the action. */
const REQUEST = opensWith`
  (?:can|could|would|will) you(?: please)? | i (?:want|need|would like) you to | let us | go ahead and | feel free to
  | we need to | help me | you can`;
const BEFORE_VERB =
  /^(?:(?:please|just|also|now|then|and|so|but|first|only|kindly|always|never|ever|do not|quickly) )+/;
const ASKS = opensWith`
  (?:what|why|how|where|which|who)(?! (?:i|we) ) | when (?:is|are|do|does|did|will|should)
  | any (?:idea|luck|chance|thoughts)
  | (?:is|are|was|were|does|did|should|shall|can|could|would|will|has|am) (?:i|we|you|it|this|that|there|they|the|these|those|our|my)
  | (?:do|have) (?:i|we|you|they|people) | (?:i )?(?:am |was )?(?:wonder|wondering|curious) | is it`;
/** Verbs that are seldom nouns, so that the words before one are its subject even if they look like an order. */
const SURELY_FINITE = anyOf`
  is | are | must | should | has | go | goes | lives? | needs? | stays? | follow | use | uses | runs | takes
  | requires? | belongs? | happens? | comes?`;

function isPresentVerb(word: string): boolean {
  return [word, word.replace(/s$/, ""), word.replace(/es$/, ""), word.replace(/ies$/, "y")].some((form) =>
    VERBS.has(form),
  );
}

function isPastVerb(word: string): boolean {
  return (
    /[a-df-z]ed$/.test(word) ||
    word === "agreed" ||
    (BASE_FORMS.has(word) && !/^(?:goes|people|children|indices)$/.test(word))
  );
}

function isOrder(plain: string): boolean {
  if (REQUEST.test(plain.replace(BEFORE_VERB, "")) || /^(?:please|do not|always|never) /.test(plain)) return true;
  const [verb = "", next = "", ...rest] = plain.replace(BEFORE_VERB, "").split(" ");
  if (!VERBS.has(verb)) return false;
  if (DETERMINERS.has(next) || PRONOUNS.has(next) || PREPOSITIONS.has(next)) return true;
  if (OFTEN_NOUNS.has(verb) && /[^s]s$/.test(next) && rest.length > 1 && !PREPOSITIONS.has(rest[0] ?? "")) return false;
  return !SURELY_FINITE.test([next, ...rest.slice(0, verb === "use" ? 0 : 2)].join(" "));
}

/** The tense of the first word that can be the clause's verb. */
function tenseOf(words: readonly string[]): Mood {
  const auxiliary = words.findIndex((word) => AUXILIARIES.has(word) || PAST_AUXILIARIES.has(word));
  for (const [index, word] of words.entries()) {
    const [before = "", after = ""] = [words[index - 1], words[index + 1]];
    if (PAST_AUXILIARIES.has(word)) return "past";
    if (AUXILIARIES.has(word) && before !== "to")
      return /^ha(?:s|ve)$/.test(word) && (after === "been" || isPastVerb(after)) ? "past" : "present";
    if (DETERMINERS.has(before) && !/^th(?:is|at)$/.test(before)) continue;
    if (PREPOSITIONS.has(before)) continue;
    if (
      isPastVerb(word) &&
      ((auxiliary !== index + 2 && !(index === 0 && auxiliary === 3)) || DETERMINERS.has(after) || PRONOUNS.has(after))
    )
      return "past";
    if (index === 0 || after === "" || isPastVerb(after) || PAST_AUXILIARIES.has(after)) continue;
    if (
      isPresentVerb(word) ||
      /^(?:we|they|i)$/.test(before) ||
      (before === "it" && word.endsWith("s")) ||
      (/[^su]s$/.test(before) &&
        index <= 3 &&
        !PREPOSITIONS.has(word) &&
        (DETERMINERS.has(after) || PREPOSITIONS.has(after)) &&
        !/(?:ing|ly)$|^(?:and|or|not|up|out)$/.test(word)) ||
      (/[^su]s$/.test(word) && DETERMINERS.has(after))
    )
      return "present";
  }
  return "fragment";
}

export function moodOf(plain: string, asked: boolean): Mood {
  if (isOrder(plain) && !(ASKS.test(plain) && /^(?:do|have) /.test(plain)) && (!asked || REQUEST.test(plain)))
    return "order";
  if (asked || ASKS.test(plain)) return "question";
  return tenseOf(plain.split(" "));
}
