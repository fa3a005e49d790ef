// An approved plan is mostly steps. Its decisions are the lines that choose one tool or approach over another.
import { toolNamed } from "../entities.ts";
import { overlap, terms } from "../terms.ts";
import { REASON, TEMPORARY, UNSURE } from "./markers.ts";
import { withoutBullet } from "./prose.ts";
import type { Statement, Turn } from "./turn.ts";
import { anyOf, LONGEST_STATEMENT, namesIn, plainForm, wordCount } from "./wording.ts";

const MOST_DECISIONS = 5;
const DECISIONS_HEADING = /\b(?:decisions?|approach|constraints?|principles?|trade-?offs?|choices?)\b/i;
const CHOOSES = anyOf`use | using | adopt | choose | chose | store | keep | go with | stay on | stick with`;
const OVER_ANOTHER = anyOf`instead of | rather than | in favou?r of | , not`;
const SWITCHES = anyOf`(?:switch|migrate) (?:from \S+ )?to(?! the\b) | standardi[sz]e on`;
const LIMITS = /^(?:no|never|keep the same|do not (?:add|use|introduce))\b/;

function decides(sentence: string, underDecisions: boolean): boolean {
  const plain = plainForm(sentence);
  if (
    wordCount(plain) < 4 ||
    /[?:]$/.test(plain) ||
    /^(?:this|it|that) /.test(plain) ||
    UNSURE.test(plain) ||
    TEMPORARY.test(plain)
  )
    return false;
  if (/^decision\b/.test(plain)) return true;
  const names = namesIn(sentence);
  if (underDecisions && (LIMITS.test(plain) || (CHOOSES.test(plain) && names.length > 0))) return true;
  if (SWITCHES.test(plain)) return names.length > 0;
  if (!CHOOSES.test(plain)) return false;
  const properNames = names.filter((name) => !name.startsWith("`"));
  return OVER_ANOTHER.test(plain) || REASON.test(plain)
    ? properNames.length > 0
    : /^use /.test(plain) && properNames.some(toolNamed) && / (?:for|as) /.test(plain);
}

export function decisionsInPlan({ lines, index }: Turn): Statement[] {
  const found: Statement[] = [];
  let underDecisions = false;
  for (const line of lines) {
    if (line.startsWith("#")) underDecisions = DECISIONS_HEADING.test(line);
    else if (line.length <= LONGEST_STATEMENT && found.length < MOST_DECISIONS) {
      const content = withoutBullet(line).replace(/^(?:I|We)(?:['’]ll| will) (\w)|:$/g, (_, first = "") =>
        first.toUpperCase(),
      );
      const repeats = found.some((other) => overlap(new Set(terms(other.content)), new Set(terms(content))) > 0.5);
      if (!repeats && decides(content, underDecisions))
        found.push({ content, category: "decision", origin: "inferred", source: index, personal: false });
    }
  }
  return found;
}
