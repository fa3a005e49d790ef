// Two statements that are the same but for one stretch of words. Is that stretch a value, or what they are about?
import {
  areOpposites,
  happensOnce,
  holdsManyValues,
  holdsOneValue,
  isAttribute,
  isAuxiliary,
  isCopula,
  isDeterminer,
  isHeading,
  isPreposition,
  isSetting,
  opensCondition,
  takesNumber,
} from "./lexicon.ts";
import { isFunctionWord, isPastForm, predicateAt, type Statement, substanceOf, type Word } from "./statement.ts";
import { correction, UNRELATED, type Verdict } from "./verdict.ts";

const LONGEST_VALUE = 12;

export interface Difference {
  lead: Word[];
  was: Word[];
  is: Word[];
  tail: Word[];
}

const alike = (a: Word | undefined, b: Word | undefined): boolean =>
  a !== undefined &&
  b !== undefined &&
  (a.stem === b.stem || (isDeterminer(a.stem) && isDeterminer(b.stem)) || (isPresentCopula(a) && isPresentCopula(b)));
const isPresentCopula = (word: Word): boolean => isCopula(word.stem) && !isPastForm(word);
const isArticle = ({ stem }: Word): boolean => /^(?:the|our|my)$/.test(stem);

export function differenceOf(earlier: readonly Word[], later: readonly Word[]): Difference {
  // "The pool size is" and "Pool size is" open alike.
  const [a = [], b = []] = [earlier, later].map((words) =>
    words[0] && isArticle(words[0]) ? words.slice(1) : [...words],
  );
  let start = 0;
  while (alike(a[start], b[start])) start++;
  let end = 0;
  while (start + end < Math.min(a.length, b.length) && alike(a.at(-1 - end), b.at(-1 - end))) end++;
  return {
    lead: b.slice(0, start),
    was: a.slice(start, a.length - end),
    is: b.slice(start, b.length - end),
    tail: b.slice(b.length - end),
  };
}

/** "Dmitri is the tech lead" as "the tech lead is Dmitri": a role that one holds is the subject. */
export function withRoleFirst(words: readonly Word[]): readonly Word[] {
  const at = words.findIndex(isPresentCopula);
  const [holder, role] = [words.slice(0, at), words.slice(at + 1)];
  const isNamed = at > 0 && at <= 3 && /^\p{Lu}/u.test(holder[0]?.text ?? "") && !holder.some(isFunctionWord);
  const definite = role[0] && isArticle(role[0]) && !role.some(({ kind }) => kind === "number");
  if (!isNamed || !definite || holder.some(({ stem }) => isAttribute(stem) || stem === "user")) return words;
  return [
    ...role.filter(({ stem }) => stem !== "new"),
    words[at] as Word,
    ...holder.map((word): Word => ({ ...word, kind: "name" })),
  ];
}

interface Predicate {
  subject: Word[];
  /** Its main word, and that with its preposition: "work", "work at". Empty for a bare copula. */
  head: string;
  phrase: string;
  auxiliary: string;
  past: boolean;
  passive: boolean;
  /** What stands between it and the words that differ. */
  between: Word[];
}

function predicateOf({ lead, is, tail }: Difference): Predicate | undefined {
  const at = predicateAt([...lead, ...is, ...tail]);
  if (at < 0 || at >= lead.length) return undefined;
  // In "the school where she was taught is", the last copula is the main one.
  const relative = lead.slice(0, at).some(({ stem }) => /^(?:that|where|which|who)$/.test(stem));
  const start = relative
    ? Math.max(
        at,
        lead.findLastIndex(({ stem }) => isCopula(stem)),
      )
    : at;
  const rest = lead.slice(start);
  const helpers = rest.findIndex(({ stem }) => !isCopula(stem) && !isAuxiliary(stem));
  const leading = helpers < 0 ? rest : rest.slice(0, helpers);
  const copular = leading.some(({ stem }) => isCopula(stem));
  const following = rest.slice(leading.length);
  // After a copula, a word is part of the predicate only when it leads on: "is owned by", "is a citizen of".
  const skipped = copular && /^an?$/.test(following[0]?.stem ?? "") ? 1 : 0;
  const [main, next] = following.slice(skipped);
  const leadsOn =
    main?.kind === "word" && !isFunctionWord(main) && (!copular || isPastForm(main) || isPreposition(next?.stem ?? ""));
  const preposition = leadsOn && next && isPreposition(next.stem) ? next : undefined;
  const head = leadsOn ? main.stem : "";
  return {
    subject: lead.slice(0, start),
    head,
    phrase: preposition ? `${head} ${preposition.stem}` : head,
    auxiliary: copular ? "" : (leading[0]?.stem ?? ""),
    past: isPastForm(rest[0] as Word),
    passive: copular && head !== "",
    between: following.slice(leadsOn ? skipped + (preposition ? 2 : 1) : 0),
  };
}

const has = (words: readonly Word[], kind: Word["kind"]): boolean => words.some((word) => word.kind === kind);
const isDay = ({ text }: Word): boolean =>
  /^(?:(?:mon|tues|wednes|thurs|fri|satur|sun)days?|daily|(?:hour|week|night|month|year|quarter)(?:ly)?)$/i.test(text);
const isTime = (word: Word): boolean => isDay(word) || word.kind === "number" || /^(?:at|am|pm)$/i.test(word.text);

/** Whether the words that differ are a quantity, a version or a time, rather than the number of a thing. */
function isMeasure({ lead, was, is, tail }: Difference): boolean {
  if ([was, is].every((words) => words.some(isDay) && words.every(isTime))) return true;
  if (!has(was, "number") || !has(is, "number")) return false;
  const before = lead.at(-1) as Word;
  const numbered =
    was[0]?.kind === "number" &&
    before.kind === "word" &&
    !isFunctionWord(before) &&
    predicateAt(lead) !== lead.length - 1;
  const hasUnit = [...is.slice(1), ...tail.slice(0, 1)].some((word) => word.kind !== "number" && !isFunctionWord(word));
  return (
    !numbered ||
    takesNumber(before.stem) ||
    (hasUnit && !isAttribute(before.stem) && /^(?:everi|last|up|onli)$|s$/.test(before.text))
  );
}

/** "of" inside a name or after "the city" does not start a new phrase. */
function opensPhrase(between: readonly Word[]): Word | undefined {
  const firstContent = between.findIndex((word) => !isFunctionWord(word));
  if (firstContent < 0) return undefined;
  return between
    .slice(firstContent)
    .findLast(
      ({ stem }) => stem !== "of" && (isPreposition(stem) || opensCondition(stem) || /^(?:and|but|or)$/.test(stem)),
    );
}

function cardinalityOf(predicate: Predicate, difference: Difference): "one" | "many" | "unknown" {
  const { subject, head, phrase, auxiliary, past, passive, between } = predicate;
  const { was, is } = difference;
  if (happensOnce(phrase) && past) return "one";
  if (past) return passive && phrase.endsWith(" by") ? "unknown" : "many";
  const measure = isMeasure(difference);
  if (!measure && has(was, "number") && has(is, "number")) return "many";
  // "plays the position of": the article says that there is one.
  const definite = between[0]?.stem === "the" && between[2]?.stem === "of";
  const phraseOpener = opensPhrase(between);
  if (passive && /^(?:call|name)$/.test(head)) return "one";
  if (holdsOneValue(phrase) && !phraseOpener && !holdsManyValues(auxiliary)) return "one";
  if (holdsManyValues(phrase) || holdsManyValues(head) || holdsManyValues(auxiliary)) {
    // "has 4 threads" and "has 16 threads" count the same thing.
    const counts =
      measure &&
      between.length === 0 &&
      was.length + is.length === 2 &&
      difference.tail.length > 0 &&
      was[0]?.kind === "number";
    return counts ? "one" : definite ? "unknown" : "many";
  }
  if (phraseOpener) {
    if (measure && !has(between, "number")) return was.some(isDay) ? "unknown" : "one";
    return head === "" ||
      has(between, "number") ||
      opensCondition(phraseOpener.stem) ||
      !isPreposition(phraseOpener.stem)
      ? "many"
      : "unknown";
  }
  if (was.some(({ stem }) => isSetting(stem)) && is.some(({ stem }) => isSetting(stem)) && head !== "") return "many";
  if (measure) return was.some(isDay) && head !== "" ? "unknown" : "one";
  const named = has(was, "name") && has(is, "name");
  // One uses many things, but as a rule one for each purpose.
  const forPurpose =
    difference.tail.some(({ stem }) => isPreposition(stem)) || subject.some(({ stem }) => stem === "for");
  if (head === "use") return forPurpose ? "unknown" : "many";
  if (head !== "") return named || definite || forPurpose || phrase !== head ? "unknown" : "many";

  // A bare copula. "Dana is a runner" and "the API is fast" say one of many things; "the capital is Rome" does not.
  const attribute =
    subject.some(({ stem }) => isAttribute(stem) || stem === "of") || /^[:=]$/.test(difference.lead.at(-1)?.stem ?? "");
  const indefinite = [between[0] ?? was[0], between[0] ?? is[0]].some((word) => /^an?$/.test(word?.stem ?? ""));
  if (subject.length === 1 && isHeading(subject[0]?.stem ?? "")) return "many";
  if (indefinite) return named ? "unknown" : "many";
  if (
    attribute &&
    (named || Math.max(was.length, is.length) <= 3) &&
    (named || subject.some(({ stem }) => isAttribute(stem)))
  )
    return "one";
  return named || attribute ? "unknown" : "many";
}

/** Undefined when the two differ in more than one place, so that this rule has nothing to say. */
export function bySubstitution(earlier: Statement, later: Statement): Verdict | undefined {
  const difference = differenceOf(withRoleFirst(earlier.words), withRoleFirst(later.words));
  const { lead, was, is, tail } = difference;
  if (Math.min(was.length, is.length) === 0 || Math.max(was.length, is.length) > LONGEST_VALUE) return undefined;
  const [gone, come] = [substanceOf(was), substanceOf(is)];
  const opposite = was.length === 1 && is.length === 1 && areOpposites(was[0]?.stem ?? "", is[0]?.stem ?? "");
  const predicate = predicateOf(difference);
  const isThePredicate = predicateAt([...lead, ...is, ...tail]) === lead.length;
  // "Run the tests before a deploy" and "after a deploy" can both be orders.
  const surely = !isPreposition(is[0]?.stem ?? "") || tail.length === 0;
  if (opposite && (isThePredicate || (predicate && !predicate.past && !opensPhrase(predicate.between))))
    return correction(surely, "reversed");
  if (gone.size === 0 || come.size === 0) return undefined;
  if (!predicate) return was.length + is.length <= 4 && !isThePredicate ? UNRELATED : undefined;

  const shared = [...gone].filter((stem) => come.has(stem));
  if (
    shared.length > 0 &&
    !(
      has(was, "name") &&
      has(is, "name") &&
      ![...was, ...is].some((word) => isFunctionWord(word) && word.stem !== "of")
    )
  )
    return undefined;
  // "5 s in staging" and "2 minutes in production" hold two changes in one stretch.
  const conditioned = [was, is].map(
    (words) =>
      !words.every(isTime) && opensPhrase(words) !== undefined && words.slice(1).some(({ kind }) => kind === "word"),
  );
  if (later.additive || earlier.negated) return UNRELATED;
  if (conditioned.includes(true))
    return has(was, "number") || has(is, "number") || cardinalityOf(predicate, difference) === "many"
      ? undefined
      : correction(false, "value-changed");

  const cardinality = cardinalityOf(predicate, difference);
  if (cardinality === "many") return later.changed && !predicate.past ? correction(false, "value-changed") : UNRELATED;
  // "is Max" and "is 7 years old" answer different questions.
  const shapes = [was, is].map((words) => words[0]?.kind === "number");
  if (shapes[0] !== shapes[1] && !(has(was, "name") && has(is, "name")))
    return later.changed ? correction(false, "value-changed") : UNRELATED;
  return correction(cardinality === "one" || later.changed, "value-changed");
}
