// Two statements that are the same but for one stretch of words. Is that stretch a value, or what they are about?
import { areOpposites, isAttribute, isCopula, isDeterminer, isPreposition } from "./lexicon.ts";
import { cardinalityOf, type Difference, has, isTime, opensPhrase, predicateOf } from "./predicate.ts";
import { isFunctionWord, isPastForm, predicateAt, type Statement, substanceOf, type Word } from "./statement.ts";
import { correction, UNRELATED, type Verdict } from "./verdict.ts";

const LONGEST_VALUE = 12;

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
function withRoleFirst(words: readonly Word[]): readonly Word[] {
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

  // Two names may share a word, as two universities do. Anything else that is shared parts two differences.
  const areNames = has(was, "name") && has(is, "name");
  const isOneName = areNames && ![...was, ...is].some((word) => isFunctionWord(word) && word.stem !== "of");
  if ([...gone].some((stem) => come.has(stem)) && !isOneName) return undefined;
  // "5 s in staging" and "2 minutes in production" hold two changes in one stretch.
  const conditioned = [was, is].map(
    (words) =>
      !words.every(isTime) && opensPhrase(words) !== undefined && words.slice(1).some(({ kind }) => kind === "word"),
  );
  if (later.additive || earlier.negated) return UNRELATED;
  const cardinality = cardinalityOf(predicate, difference);
  if (conditioned.includes(true)) {
    return has([...was, ...is], "number") || cardinality === "many" ? undefined : correction(false, "value-changed");
  }
  if (cardinality === "many") return later.changed && !predicate.past ? correction(false, "value-changed") : UNRELATED;
  // "is Max" and "is 7 years old" answer different questions.
  const shapes = [was, is].map((words) => words[0]?.kind === "number");
  if (shapes[0] !== shapes[1] && !areNames) return later.changed ? correction(false, "value-changed") : UNRELATED;
  return correction(cardinality === "one" || later.changed, "value-changed");
}
