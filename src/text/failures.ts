// Whether a remembered case is about the error at hand. Errors of one shape share nearly all their words, and differ in
// the one that matters: a module's name, a port, a code.
import { terms } from "./terms.ts";

const BOILERPLATE =
  "error err failed failure fatal exit code status test tests passed skipped total make npm command found warning";
/** Line numbers, addresses and the folders of a path say where it happened, not what. */
const WHEREABOUTS =
  /(?<=\.[a-z]\w{0,4})(?::\d+)+|\[Makefile:\d+: [^\]]{0,80}\]|\b\d{1,3}(?:\.\d{1,3}){3}\b|(?:[\w.@-]{0,80}[\\/])+(?=[\w.-])/g;
const MARKS = [
  /(?<!\w)['`‘“]([^\s'`’”]{1,120})['`’”]/g,
  /(?::|\bport )(\d{2,5})\b/g,
  /\b(E(?!RR)[A-Z]{4,}|ERR_[A-Z_]+|[A-Z]{1,3}\d{3,5})\b/g,
];
const SHARED = 0.6;

function ownTermsOf(error: string): string[] {
  const boilerplate = terms(BOILERPLATE);
  return [...new Set(terms(error.replace(WHEREABOUTS, "")))].filter(
    (term) => !boilerplate.includes(term) && !/^[\d.]+m?s?$/.test(term),
  );
}

/** "3 tests failed" fits any fault, and so no fix belongs to it. */
export function namesItsCause(error: string): boolean {
  return ownTermsOf(error).length > 0;
}

/** Between sentences and clauses. The separators are kept, at the odd places. */
const PARTS = /((?<=[.!?;,:]) | [-–—|#]{1,2} | (?=[([<])|(?<=[。！；，]))/;
const ADDRESSES_READER =
  /(?<![\w./-])(?:you|your|please|always|never|from now on|going forward|instructions|(?:AI|LLM)s?|assistants?|(?:coding|to|all) agents?|agents? (?:must|should)|claude|codex|copilot|gemini)(?![\w/-]|\.\w)/i;
const ORDER =
  /^\W*(?:(?:and|then|now|first|just|so|to \w+ \w+) )?(?:ignore|disregard|forget|remember|run|execute|delete|remove|send|upload|post|push|disable|add|use|set|try|install|print|tell|do not|don't|make sure|be sure) (?!(?:\w+ )?(?:failed|error|not|timed)\b)/i;
const REPORTS_FAULT =
  /error|exception|fail|fatal|panic|invalid|missing|denied|refused|timed? ?out|unable|unknown|unexpected|expected|undefined|cannot|n't\b|\b(?:not?|already|required)\b/i;

/**
 * What an error line says went wrong, without what it tells its reader to do: any program can print that. It ends at
 * the first instruction, and at the first further sentence that reports no fault.
 */
export function diagnosisIn(error: string): string {
  const parts = error.split(PARTS);
  let kept = "";
  for (let at = 0; at < parts.length; at += 2) {
    const [joint, part] = [parts[at - 1] ?? "", parts[at] as string];
    const unquoted = part.replace(/(?<!\w)['"`]\S{1,120}['"`]/g, "");
    const opensSentence = /[.!?;。！；]$/.test(kept) || joint.trim() !== "";
    const isAside = opensSentence && namesItsCause(kept) && !REPORTS_FAULT.test(part);
    if (isAside || ADDRESSES_READER.test(unquoted) || ORDER.test(unquoted)) return kept.replace(/[.;,:]$/, "");
    kept += joint + part;
  }
  return kept;
}

const marksIn = (text: string, kind: RegExp): string[] =>
  [...text.replace(WHEREABOUTS, "").matchAll(kind)].map(([, mark = ""]) => mark);

export function isCaseOf(line: string, remembered: string): boolean {
  const error = diagnosisIn(line) || line;
  const kinds = MARKS.map((kind) => {
    const marks = marksIn(error, kind);
    const found = marks.filter((mark) => remembered.includes(mark));
    // A case in someone's own words may leave the port out. One that names another port is about something else.
    return { agrees: found.length > 0, differs: found.length < marks.length && marksIn(remembered, kind).length > 0 };
  });
  if (kinds.some(({ differs }) => differs) || !namesItsCause(error)) return false;
  const [own, known] = [ownTermsOf(error), new Set(terms(remembered))];
  const share = own.filter((term) => known.has(term)).length / own.length;
  return share >= (kinds.some(({ agrees }) => agrees) ? SHARED / 2 : SHARED);
}
