// A problem, its cause and its fix, kept once somebody has seen the fix work.
import { terms } from "../terms.ts";
import type { Classifier } from "./classifier.ts";
import { type Clause, textOf } from "./clauses.ts";
import { confirmsFix } from "./confirmation.ts";
import { DIAGNOSES, FIXES, problemIn, type Sentence, SLIP, sentencesIn } from "./diagnosis.ts";
import { findingsIn } from "./findings.ts";
import { PRETENCE, TROUBLE, UNSURE } from "./markers.ts";
import type { Statement, Turn } from "./turn.ts";
import { alternatives, anyOf, inSentences, LONGEST_STATEMENT, plainForm } from "./wording.ts";

/** What a repaired thing is seen to do. */
const RUNS = alternatives`
  (?:build|start|load|connect|run|render|compile|boot|install|deploy|resolve|work|import|link|converge|succeed|arrive|validate)s?
  | (?:finish|match|pass)(?:es)? | verif(?:y|ies) | (?:goes|go|went) through | (?:comes|came) up | shows? up
  | takes \d\S* | returns 20\d`;
const PASSED = anyOf`
  (?:tests?|suite|specs?|checks?|ci|builds?|pipeline|job|runs?|all|everything|\d+|it|they|now) (?:\w+ ){0,2}(?:pass(?:es|ed|ing)?|green|completes?|completed|stable)(?! (?:a|an|the|it|_code_))
  | (?:and|now) (?:it|they|everything|the \w+) (?:now )?(?:${RUNS}) | now (?:${RUNS})
  | (?:${RUNS}) (?:now|fine|correctly|again|ok) | succeed(?:s|ed) | (?:is|are|now) working
  | (?:it|now|everything) works | works (?:now|again) | (?:is|are) gone | ha(?:s|ve) completed | green
  | \w+s (?:cleanly|successfully)(?! \() | (?:fixes|fixed|solved|resolved) (?:it|that|this)
  | without (?:an? |any )?(?:errors?|failures?|crash\w*|timeouts?) | ^i \w+ .{1,200}, and (?:the \w+|it|they) (?:now )?(?!failed|crashed|errored)\w+ed | verified | confirmed
  | no (?:more |further )?\w+ (?:\w+ ){0,4}since | no more | no longer (?:fail|crash|hang|leak|time)\w*
  | (?:${RUNS}) in \d\S* | (?:dropped|down|went) (?:from|to) \d\S*`;
const UNPROVEN = anyOf`
  should | would | will | might | may | if | whether | once | let me | let us | hopefully | still
  | not(?= (?:\w+ )?(?:pass|work|succe|verif|confirm|test|run|green|complet|gone))
  | to (?:verify|confirm|check|see|pass|work) | make sure | untested`;
const UNDERSTOOD = anyOf`that explains | good to know | (?:did not|never) kn[oe]w | had no idea | no wonder | makes sense now`;
const ANNOUNCES =
  /^(?:finally|(?:i |that |this )?(?:finally )?(?:figured it out|(?:found|fixed|solved|got) it)|(?:it )?works now|solved|fixed)$/;
const SOLVED = anyOf`
  ^(?:solved|fixed|solution|fix)$ | fixed (?:it )?(?:by|with) | the fix (?:is|was) | solved (?:it )?by
  | (?:fixed|solved) it | turn(?:s|ed) out | the (?:cause|culprit|trick|problem|issue) was | workaround is
  | root cause | figured it out | found it`;
const reportsPass = ({ plain }: Sentence): boolean =>
  !plain.endsWith("?") &&
  !UNPROVEN.test(plain) &&
  PASSED.test(plain) &&
  !/\b(?:successfully|completed) (?:\w+ed|the)\b/.test(plain);

export function verifies(turn: Turn): boolean {
  if (turn.role === "user")
    return confirmsFix(turn.lines.join("\n")) || Boolean(turn.clauses[0]?.some(({ plain }) => UNDERSTOOD.test(plain)));
  // A result that is reported before the diagnosis is part of the symptom.
  const sentences = sentencesIn(turn);
  const diagnosis = sentences.findLastIndex(({ plain }) => DIAGNOSES.test(plain));
  return sentences.slice(Math.max(0, diagnosis)).some(reportsPass);
}

/** The lesson of an earlier turn that the last one vouches for. One that was kept before, or objected to, is passed over. */
export function caseVerifiedBy(last: Turn, before: readonly Turn[], classify: Classifier): Statement[] {
  if (!verifies(last)) return [];
  for (const [at, turn] of [...before.entries()].reverse()) {
    const earlier = before.slice(0, at);
    if (turn.role !== "assistant" || verifies(turn) || findingsIn(turn, earlier, "none", classify).length > 0) break;
    const found = findingsIn(turn, earlier, last.role === "user" ? "confirmed" : "reported", classify);
    if (found.length > 0) return found;
  }
  return [];
}

/** "Turned out to be the proxy; unsetting HTTP_PROXY fixed it": the person found the fix, and so has seen it work. */
export function caseToldIn(
  turn: Turn,
  before: readonly Turn[],
): { statement: Statement; clauses: Clause[] } | undefined {
  const line =
    turn.clauses.find((clauses) => clauses.some(({ plain, mood }) => mood !== "question" && SOLVED.test(plain))) ?? [];
  if (
    line.some(
      ({ plain }) =>
        [SLIP, UNSURE, PRETENCE].some((cue) => cue.test(plain)) || /\bstill\b|\bnot (?:fix|solve|help)/.test(plain),
    )
  )
    return undefined;
  const clauses = line.filter((clause) => clause.mood !== "question" && !ANNOUNCES.test(clause.plain));
  const told = textOf(clauses);
  if (terms(told).length < 5 || !clauses.some(({ plain }) => FIXES.test(plain) || /\b(?:had to|works)\b/.test(plain)))
    return undefined;
  const problem = clauses.some(({ plain }) => TROUBLE.test(plain)) ? undefined : problemIn(before);
  const content = problem && TROUBLE.test(plainForm(problem)) ? inSentences([problem, told]) : told;
  if (content.length > LONGEST_STATEMENT) return undefined;
  return { statement: { content, category: "case", origin: "said", source: turn.index, personal: false }, clauses };
}
