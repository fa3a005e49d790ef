import type { Clause } from "./clauses.ts";
import {
  ABSOLUTE,
  CIRCUMSTANCE,
  DEFERS,
  EACH_TIME,
  ENDORSES,
  HERE,
  LASTING_ORDERS,
  OWN_SETUP,
  POINTING,
  STANDING,
  UNSURE,
  WHOLE_PROJECT,
} from "./markers.ts";
import { anyOf, plainForm } from "./wording.ts";

const REMARK = anyOf`
  ^(?:i|we) (?:\w+ )?forget | ^(?:you(?! (?:can|must|have to|need|only|will))|lol|haha|thanks)
  | you (?:just|wrote|added|made|did|used)
  | ^(?:that|this|it) (?:will not work|is out|is up|is running|(?:is|looks) (?:\w+ )?(?:good|fine|ok|wrong|great|right))$`;
const IN_EVERY_PROJECT = anyOf`
  (?:in|for|on|across|to) (?:all|any|every|each) (?:of )?(?:my |our )?(?:other |future )?(?:projects?|repos?|repositor(?:y|ies)|codebases?)(?! (?:in|of|under|that|with) )
  | across (?:my )?(?:projects|repos) | (?:whatever|whichever|regardless of|no matter) (?:the |which |what )?(?:project|repo)
  | not (?:just|only) (?:in |for )?this (?:project|repo) | ^globally | global (?:rule|preference) | remember (?:this |that )?globally
  | (?:everywhere|wherever) i (?:work|code)`;
const RECURS = anyOf`when(?:ever)? (?:i|we) | often | usually | a lot | (?:am|are) always | every (?:day|week)`;
const LIMITS_IT = anyOf`not (?:in|for|on|across|to) (?:all|every) | (?:does|do) not (?:apply|hold) | except | (?<!not )(?:only|just) (?:in|for) this`;

/** "Do not start until I say so" ends with its task. "Never merge until I say so" does not. */
export function isDeferral({ plain, mood }: Clause): boolean {
  if (mood !== "order" || !DEFERS.test(plain)) return false;
  const rest = plain.replace(DEFERS, "");
  return ![STANDING, ABSOLUTE, EACH_TIME, WHOLE_PROJECT].some((marker) => marker.test(rest));
}

/** The clause is about the task in hand or is small talk, so that it adds nothing to a statement beside it. */
export function isPassing(clause: Clause): boolean {
  const { plain, mood } = clause;
  if (mood === "question" || UNSURE.test(plain) || REMARK.test(plain) || isDeferral(clause)) return true;
  if (mood !== "order" || STANDING.test(plain) || ENDORSES.test(plain)) return false;
  return POINTING.test(plain) || !LASTING_ORDERS.some((marker) => marker.test(plain));
}

/** The person says that it holds in all their projects. */
export function isGeneral(plain: string): boolean {
  return IN_EVERY_PROJECT.test(plain) && !LIMITS_IT.test(plain);
}

/** A rule or a fact of the person's own that could hold in any project, as it is not tied to this one. */
export function isPortable({ content, category }: { content: string; category: string }): boolean {
  const plain = plainForm(content);
  if (WHOLE_PROJECT.test(plain) || HERE.test(plain)) return false;
  return category === "preference" || (category === "entity" && OWN_SETUP.test(plain));
}

/** "I'm on a train, never download anything" ends with the journey, unless it is said to hold each time. */
export function isCircumstantial(clauses: readonly Clause[]): boolean {
  const holdsAgain = ({ plain }: Clause): boolean => STANDING.test(plain) || RECURS.test(plain);
  return clauses.some(({ plain }) => CIRCUMSTANCE.test(plain)) && !clauses.some(holdsAgain);
}
