import type { Category } from "../model/memory.ts";

/** In order of precedence: a fix that was decided on is a case, and a preference that was decided on is a decision. */
const SIGNS: readonly (readonly [Category, RegExp])[] = [
  [
    "case",
    /\b(?:fixed (?:it )?(?:by|with)|the fix (?:is|was)|fix:|solved by|resolved by|root cause|workaround|caused by|(?:fail|crash|broke|hang|hung)\w* (?:with|because|when)|turned out)/i,
  ],
  [
    "decision",
    /\b(?:decided|decision|we chose|chosen|chose|settled on|agreed (?:to|on|that)|going with|go with|went with|opted|switch(?:ed|ing) (?:to|from)|instead of|we(?:'ll| will) use)\b/i,
  ],
  [
    "preference",
    /\b(?:prefer\w*|(?:dis)?likes|loves|hates|i (?:like|love|hate|dislike)|favou?rite|would rather|from now on)\b|^(?:please )?(?:always|never|don['’]t|do not|avoid)\b/i,
  ],
  [
    "pattern",
    /\b(?:convention|by default|whenever|every time|as a rule|must|should|always|never)\b|^(?:to \w+ [^,.]{1,60},|before \w+ing|after \w+ing)/i,
  ],
  [
    "event",
    /\b(?:yesterday|today|last (?:night|week|month)|shipped|released|launched|deployed|migrated|upgraded|went (?:live|down)|outage|incident|happened)\b/i,
  ],
];

/** The category that a statement's wording suggests. A plain fact describes an entity. */
export function inferCategory(text: string): Category {
  return SIGNS.find(([, sign]) => sign.test(text))?.[0] ?? "entity";
}
