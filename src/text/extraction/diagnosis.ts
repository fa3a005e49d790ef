// Reading a complaint, and the wordings of a cause and a fix in the answer to it.
import { isSmallTalk } from "../small-talk.ts";
import { terms } from "../terms.ts";
import { textOf } from "./clauses.ts";
import { TROUBLE } from "./markers.ts";
import type { Turn } from "./turn.ts";
import { anyOf, opensWith, plainForm } from "./wording.ts";

export const DIAGNOSES = anyOf`
  root cause | (?:the|real|actual) (?:cause|culprit|issue|problem|reason|catch|bug) (?:is|was|here) | caused by
  | turn(?:s|ed) out | ^cause | i see the (?:issue|problem) | found (?:it|the (?:cause|issue|problem|culprit))
  | (?:fail|crash|hang|hung|happen|broke|break|occur|tim|flak)\w* (?:\w+ ){0,4}because | (?:is|was) (?:because|due to)
  | comes from`;
export const EXPLAINS = anyOf`
  because | due to | , so | so the | so it | which (?:\w+s|made|caused) | by default | silently
  | (?:does|do|did|can|will|is|are|was) not | never | no longer | only | while | but | whereas | requires? | expects?
  | defaults? to | ignores? | needs? | causes? | caused | causing | ha(?:s|ve) no | lacks? | ships?`;
export const FIXES = anyOf`
  fix(?:es|ed)? | solution | workaround | solve[sd] | resolve[sd] | (?:ha(?:s|ve)|needs?) to | must | instead
  | (?:set|add|pass|pin|us|switch|mov|rais|increas|lower|disabl|enabl|replac|remov|wrap|install|upgrad|downgrad|bump|chang|clear|delet|export|mount|call|forc|runn?|sett|pinn|wrapp|exclud|renam|configur|unsett?|restart|rebuild|regenerat)(?:e|ed|ing)?
  | try | put | i (?:have )?(?:\w+ed|rewrote|made|split) | ^(?:with|after) _code_`;
/** A slip teaches nothing: the next session won't make the same one. */
export const SLIP = anyOf`
  typos? | misspel\w+ | my (?:mistake|bad|error|fault|edit|change|last|previous|earlier)
  | i (?:forgot|missed|accidentally|mistakenly|introduced|left|broke|wrote|had)
  | (?:missing|stray|extra|unused|unclosed) (?:an? )?(?:\w+ )?(?:import|comma|semicolon|bracket|brace|paren\w*|quote|variable|return)
  | not imported | syntax error | off[ -]by[ -]one | wrong (?:file|directory|variable|path)`;
export const RECALLS = anyOf`
  from memory | i (?:recall|remember) | (?:my|your|the|saved|recalled) memor(?:y|ies) (?:says?|notes?|shows?)
  | (?:earlier|previous|last) session | last time | as (?:noted|recorded)`;
export const NARRATES = opensWith`
  (?:now,? |next,? |first,? )?(?:let me|let us|i will|i am going to|want me|shall i|should i) | here is
  | you are (?:\w+ )?right | (?:perfect|great|excellent|done|sorry|good \w+)\W*$`;
const OPENER =
  /^(?:(?:Ah|Aha|Okay|OK|Perfect|Great|Exactly|Right|Found it|Got it|I (?:see|found) the (?:issue|problem)(?: now)?)[!,.:]?\s+(?:[-–—] )?)+/;
export const OWN_CODE = opensWith`
  it | this | that | these | they | your | our | i | we | you | there
  | the (?:\S+ )?(?:function|method|tests?|code|loop|variable|component|handler|file|issue|problem|rule|mock)`;
const PUZZLED = anyOf`why | still | but | errors? | not | what is (?:going on|up with) | what happened`;
const LONGEST_PROBLEM = 120;

export interface Sentence {
  text: string;
  plain: string;
}

export function sentencesIn({ sentences }: Turn): Sentence[] {
  return sentences.map((text) => ({ text: text.replace(OPENER, ""), plain: plainForm(text) }));
}

/** The person's own account of the symptom, which is what a later search will hold. */
export function problemIn(turns: readonly Turn[]): string | undefined {
  const clauses = turns.findLast(({ role }) => role === "user")?.clauses[0] ?? [];
  const first = clauses.findIndex(
    ({ mood, plain }) => mood !== "order" && mood !== "question" && !/\bstill\b/.test(plain) && terms(plain).length > 1,
  );
  const account = clauses
    .slice(first, first + 3)
    .filter(({ sentence, mood }) => sentence === clauses[first]?.sentence && mood !== "order" && mood !== "question");
  const text = textOf(account);
  return first >= 0 && text.length <= LONGEST_PROBLEM ? text : undefined;
}

/** Whether the person's last message reports trouble: by its words, or by being a paste or a bare account. */
export function complaintBefore(turns: readonly Turn[]): boolean {
  const asked = turns.findLast(({ role }) => role === "user");
  if (!asked) return false;
  const clauses = asked.clauses.slice(0, 3).flat().slice(0, 8);
  if (clauses.some(({ plain, mood }) => TROUBLE.test(plain) || (mood !== "order" && PUZZLED.test(plain)))) return true;
  return (
    clauses.every(({ mood }) => mood !== "order" && mood !== "question") &&
    (asked.lines.length === 0 || !isSmallTalk(textOf(clauses)))
  );
}
