// Compares two statements: whether the newer repeats, replaces or conflicts with the older. Similarity of meaning alone
// retires nothing but a rewording: "staging uses port 7001" and "prod uses port 7002" are closer than most corrections
// are.
import { sentencesOf } from "../shorten.ts";
import { fold, terms } from "../terms.ts";
import { isAttribute, isCopula, isPreposition, isVagueNoun, isVerb, joinsEquals } from "./lexicon.ts";
import {
  isFunctionWord,
  isPastForm,
  predicateAt,
  readStatement,
  type Statement,
  substanceOf,
  type Word,
} from "./statement.ts";
import {
  bySubstitution,
  bySwitch,
  correction,
  differenceOf,
  namesAnother,
  UNRELATED,
  type Verdict,
} from "./substitution.ts";

/** A longer text is a document rather than a claim, and only an exact repeat folds into it. */
const LONGEST_CLAIM = 600;
const MOST_SENTENCES = 4;

/** Cosines of the default model. */
const SIMILAR = { withOtherVerbs: 0.87, reworded: 0.83, suspicious: 0.75, changed: 0.25 };

// "Infra: staging uses port 7001". Before a clause, a label says what the clause is about, and is not its subject.

interface Labelled {
  label: string;
  clause: string;
}

const FEWEST_WORDS = 3;

/** Undefined for "Request timeout: 10 seconds", in which the label has a value. */
function labelledClause(text: string): Labelled | undefined {
  const [, label, body = ""] = /^([^:.!?\n]{1,120}): (\D.*)$/s.exec(text) ?? [];
  const topic = label?.split(" > ").at(-1) ?? "";
  if (!label || isAttribute(terms(topic).at(-1) ?? "")) return undefined;
  // "Anna: prefers tea"
  if (/^[a-z]+s \S/.test(body)) return { label: fold(label), clause: `${topic} ${body}` };
  return body.split(" ").length >= FEWEST_WORDS ? { label: fold(label), clause: body } : undefined;
}

const ARRIVAL =
  /\b(?:added|adopted|bought|got|gained|hired|introduced|launched|opened|passed|shipped|started|went live)\b/i;

const stemsOf = (words: readonly Word[]): string => words.map(({ stem }) => stem).join(" ");
const without = (these: Set<string>, those: Set<string>): string[] => [...these].filter((stem) => !those.has(stem));
const isPast = ({ words }: Statement): boolean => words.slice(predicateAt(words)).slice(0, 1).some(isPastForm);

const numbersOf = ({ words }: Statement): Word[] => words.filter(({ stem }) => /\d/.test(stem));

/** Numbers may move with their phrases, but not past each other: "worker 3, item 5" is not "worker 5, item 3". */
function haveSameNumbers(earlier: Statement, later: Statement): boolean {
  const [a = [], b = []] = [earlier, later].map((statement) => numbersOf(statement).map(({ stem }) => stem));
  if (a.toSorted().join(" ") !== b.toSorted().join(" ")) return false;
  const skeletonOf = ({ words }: Statement): string => stemsOf(words.filter(({ stem }) => !/\d/.test(stem)));
  return a.join(" ") === b.join(" ") || skeletonOf(earlier) !== skeletonOf(later);
}

/** The words that two things changed places around: "tea [to] coffee", "coffee [to] tea". Empty for a moved phrase. */
function hingeOf(earlier: Statement, later: Statement): Word[] | undefined {
  const [a = [], b = []] = [earlier, later].map(({ words }) =>
    words.filter(({ stem }) => !/^(?:the|an?|our)$/.test(stem)),
  );
  const { was, is } = differenceOf(a, b);
  if (was.length !== is.length) return undefined;
  for (let hinge = 0; hinge <= was.length - 2; hinge++) {
    for (let first = 1; first + hinge < was.length; first++) {
      const between = was.slice(first, first + hinge);
      if (stemsOf([...was.slice(first + hinge), ...between, ...was.slice(0, first)]) === stemsOf(is)) return between;
    }
  }
  return undefined;
}

/** For two statements with the same substance. */
function byOrder(earlier: Statement, later: Statement): Verdict {
  const inOrder = ({ words }: Statement): string => [...substanceOf(words)].join(" ");
  const { was, is } = differenceOf(earlier.words, later.words);
  const oneSwapped = was.length === 1 && is.length === 1;
  // "to Oslo" and "from Oslo": one small word can be the whole point.
  if (oneSwapped && [...was, ...is].every(({ stem }) => isPreposition(stem)))
    return bySubstitution(earlier, later) ?? UNRELATED;
  const [from, to] = [was[0], is[0]] as [Word, Word];
  const synonyms = /^(?:keep|store|live|locat) (?:keep|store|live|locat)$/.test(`${from?.stem} ${to?.stem}`);
  if (oneSwapped && (isPast(earlier) !== isPast(later) || (isVerb(from.stem) && isVerb(to.stem) && !synonyms)))
    return UNRELATED;
  if (stemsOf(earlier.words) === stemsOf(later.words) || was.length + is.length === 0)
    return { outcome: "repeats", reason: "restated" };

  const hinge = inOrder(earlier) === inOrder(later) ? undefined : hingeOf(earlier, later);
  // The richer wording stays. When the order differs too, the later one does, in case it meant something by that.
  if (!hinge)
    return {
      outcome:
        inOrder(earlier) === inOrder(later) && later.words.length <= earlier.words.length ? "repeats" : "replaces",
      reason: "restated",
    };
  if (hinge.every(({ stem }) => isCopula(stem) || joinsEquals(stem))) return { outcome: "repeats", reason: "restated" };
  if (isPast(later)) return UNRELATED;
  // "A calls B" and "B calls A" can both hold. A ranking, an order or a pair of roles cannot.
  const ranks =
    /\b(?:than|over|before|after|instead|then|first|prefer\w*|overrides?|beats?|wins?|precedence|reports? to|not)\b/i.test(
      later.text,
    );
  return correction(
    ranks || later.changed || hinge.some(({ stem }) => /^(?:and|but|while)$/.test(stem)) || /[,;]/.test(later.text),
    "reversed",
  );
}

/** For a statement and its denial. */
function byNegation(earlier: Statement, later: Statement): Verdict | undefined {
  const [before, after] = [substanceOf(earlier.words), substanceOf(later.words)];
  const [dropped, added] = [without(before, after), without(after, before)].map((stems) =>
    stems.filter((stem) => !/^(?:can|allow|requir|need|fine|ok|okay|longer|ani|more)$/.test(stem)),
  ) as [string[], string[]];
  const shared = after.size - without(after, before).length;
  if (shared === 0) return undefined;
  if (dropped.length + added.length === 0)
    return correction(!(isPast(earlier) && isPast(later) && !later.ceased), "negated");
  if (namesAnother(earlier.words, later.words)) return UNRELATED;
  if (added.length === 0) {
    // "Never use tabs" may leave "use tabs in Makefiles" standing; "we stopped using tabs" does not.
    const narrower = later.words.some(
      ({ stem, nominal }) => nominal && !earlier.words.some((word) => word.stem === stem),
    );
    const sure = later.ceased && dropped.length <= 3 && !isPast(earlier) && !narrower;
    return dropped.length <= shared + 3 ? correction(sure, "negated") : undefined;
  }
  // Without a word of change, a narrower statement is an exception to the rule.
  if (dropped.length === 0) return later.changed && added.length <= 4 ? correction(false, "negated") : undefined;
  return undefined;
}

const particularsOf = ({ words }: Statement): Set<string> => substanceOf(words.filter(({ kind }) => kind !== "word"));

/**
 * Close in meaning, with the same names and numbers, and built differently. Two facts that differ in one detail are
 * close too, but they keep their frame, or they differ in just their verbs.
 */
function byRewording(earlier: Statement, later: Statement, similarity: number): Verdict | undefined {
  const comparable =
    earlier.negated === later.negated && earlier.changed === later.changed && isPast(earlier) === isPast(later);
  if (similarity < SIMILAR.reworded || !comparable || !haveSameNumbers(earlier, later)) return undefined;
  const [before, after] = [earlier, later].map(({ words }) =>
    substanceOf(words.filter((word) => !isFunctionWord(word))),
  ) as [Set<string>, Set<string>];
  if (without(particularsOf(earlier), after).length + without(particularsOf(later), before).length > 0)
    return undefined;
  const [dropped, added] = [without(before, after), without(after, before)];
  if (Math.abs(dropped.length - added.length) > (dropped.length > 0 && added.length > 0 ? 2 : 1)) return undefined;

  const acts = ({ words }: Statement, own: string[]): boolean =>
    words.some(
      (word, index) =>
        own.includes(word.stem) && (isVerb(word.stem) || isPastForm(word) || index === predicateAt(words)),
    );
  if (dropped.length > 0 && added.length > 0 && (acts(earlier, dropped) || acts(later, added))) return undefined;
  const { lead, tail } = differenceOf(earlier.words, later.words);
  if (lead.length + tail.length >= Math.min(earlier.words.length, later.words.length) * 0.6) return undefined;
  if (substanceOf(lead).size > 0 && substanceOf(tail).size > 0 && lead.length <= predicateAt(later.words))
    return undefined;
  const isPoorer = dropped.length > added.length && similarity >= SIMILAR.withOtherVerbs;
  return { outcome: isPoorer ? "repeats" : "replaces", reason: "restated" };
}

/** When structure has nothing to say: a rewording, or a change told in other words. */
function byMeaning(earlier: Statement, later: Statement, similarity: number): Verdict {
  const rewording = byRewording(earlier, later, similarity);
  if (rewording) return rewording;
  if (later.additive || namesAnother(earlier.words, later.words) || isPast(earlier)) return UNRELATED;
  // A lack or a restriction ends when something arrives, with no word of change.
  const lifted =
    /\b(?:no|only|not|never|cannot|\w+n't)\b/i.test(earlier.text) && !later.negated && ARRIVAL.test(later.text);
  const denied = earlier.negated !== later.negated && similarity >= SIMILAR.suspicious;
  return denied || ((later.changed || lifted) && similarity >= SIMILAR.changed)
    ? correction(false, "reworded")
    : UNRELATED;
}

function compareStatements(earlier: Statement, later: Statement, similarity: number): Verdict {
  const [before, after] = [substanceOf(earlier.words), substanceOf(later.words)];
  if (before.size === 0 || after.size === 0) return UNRELATED;
  // General as they are, "the app" and "the repo" are two things.
  const [these, those] = [earlier, later].map(
    ({ words }) => new Set(words.map(({ stem }) => stem).filter(isVagueNoun)),
  ) as [Set<string>, Set<string>];
  if (without(these, those).length > 0 && without(those, these).length > 0)
    return byMeaning(earlier, later, Math.min(similarity, SIMILAR.changed));
  const samePolarity = earlier.negated === later.negated;
  const sameSubstance =
    before.size === after.size && without(before, after).length === 0 && haveSameNumbers(earlier, later);
  if (sameSubstance && samePolarity && earlier.stance === later.stance) return byOrder(earlier, later);
  // A plan, a question or a memory of the past neither corrects a claim nor is corrected by one.
  if (earlier.stance !== "claim" || later.stance !== "claim") return UNRELATED;
  return (
    bySwitch(earlier, later) ??
    (samePolarity ? bySubstitution(earlier, later) : byNegation(earlier, later)) ??
    byMeaning(earlier, later, similarity)
  );
}

/** A symbol or an inner capital that is new may be the correction, so then the later wording is the one to keep. */
function hasNewSpelling(earlier: Statement, later: Statement): boolean {
  const tokens = later.text.split(/\s+/).map((token) => token.replace(/^["'(]+|["'),;:!?.]+$/g, ""));
  return tokens.some((token) => !/^(?:[A-Z]?[a-z']*|[-–—])$/.test(token) && !earlier.text.includes(token));
}

export interface Claims {
  whole: Statement;
  /** Its sentences without their reasons, where that differs from the whole. */
  parts: Statement[];
  /** What it says under a label, such as a note's heading. */
  labelled?: Labelled;
}

export function readClaims(text: string): Claims | undefined {
  if (text.length > LONGEST_CLAIM) return undefined;
  const sentences = sentencesOf(text).map((sentence) => sentence.replace(/,? (?:because|so that|due to) .*/i, ""));
  const isOne = sentences.length === 1 && sentences[0] === text.trim();
  return {
    whole: readStatement(text),
    labelled: labelledClause(text),
    parts: isOne || sentences.length > MOST_SENTENCES ? [] : sentences.map(readStatement),
  };
}

/** `similarity` is the cosine of the two texts, or 0 without a model. */
export function compareClaims(earlier: Claims, later: Claims, similarity: number): Verdict {
  const { label } = earlier.labelled ?? later.labelled ?? {};
  if (label !== undefined && [earlier, later].every(({ whole }) => fold(whole.text).startsWith(`${label}: `))) {
    const [before, after] = [earlier, later].map(({ labelled }) => labelled && readClaims(labelled.clause));
    // Without the similarity, which the label that they share has raised.
    return before && after ? compareClaims(before, after, 0) : UNRELATED;
  }
  const [befores, afters] = [earlier, later].map(({ whole, parts }) => (parts.length > 0 ? parts : [whole])) as [
    Statement[],
    Statement[],
  ];
  const verdict = compareStatements(earlier.whole, later.whole, similarity);
  if (verdict.outcome === "repeats" && hasNewSpelling(earlier.whole, later.whole))
    return { ...verdict, outcome: "replaces" };
  // Retiring a memory of several sentences for one of them would lose the others.
  const losesMore = befores.length > 1 && (verdict.reason === "switched" || verdict.reason === "negated");
  if (verdict.outcome === "repeats" || verdict.outcome === "replaces")
    return losesMore ? { ...verdict, outcome: "conflicts" } : verdict;
  if (earlier.parts.length + later.parts.length === 0) return verdict;

  for (const before of befores) {
    for (const after of afters) {
      const { outcome, reason } = compareStatements(before, after, 0);
      if (!reason || reason === "restated") continue;
      return correction(
        outcome === "replaces" && befores.length === 1 && (afters.length === 1 || after.changed),
        reason,
      );
    }
  }
  return verdict;
}
