// Reads shell commands and their errors, and matches a failure with a known case. Nothing here runs one.
import { oneLine, shorten } from "./shorten.ts";
import { terms } from "./terms.ts";

const SCANNED_CHARACTERS = 20_000;
const LONGEST_LINE = 400;
const ERROR_BYTES = 240;

/** The most telling first. */
const ERROR_SIGNS = [
  /^(?:[\w.]*(?:Error|Exception)(?: \[\w+\])?|panic|fatal(?: error)?): \S/,
  /\berror(?: [A-Z]+\d+|\[\w+\])?: \S|\bERR_[A-Z_]+|\bE(?:[A-Z]{4,}|NOENT)\b(?<!ERROR|ELIFECYCLE)/,
  /\b(?:cannot|can't|could not|couldn't|unable to|not found|no such|denied|refused|timed out|panicked|undefined reference|segmentation fault)\b/i,
  /\b(?:error|err!|exception|fail(?:ed|ure|ing)?)\b|^[✗✖×]/i,
];
/** Stack frames, quoted source, and lines that only say that something went wrong. */
const NO_CAUSE =
  /^(?:at |File "|throw |raise |Traceback|Exit code|Process Group|npm (?:error|ERR!) (?:A complete log|code \d|command |path )|.*ELIFECYCLE)|\b0 (?:errors?|fail\w*)\b/i;

function linesOf(output: string): string[] {
  const half = SCANNED_CHARACTERS / 2;
  const ends = output.length > SCANNED_CHARACTERS ? `${output.slice(0, half)}\n${output.slice(-half)}` : output;
  return ends
    .split(/[\r\n]/)
    .map((line) => line.trim())
    .filter((line) => /\w/.test(line) && line.length <= LONGEST_LINE && !NO_CAUSE.test(line));
}

/** The line of a failed command's output that best says why. */
export function errorIn(output: string): string {
  const lines = linesOf(output);
  const telling = ERROR_SIGNS.map((sign) => lines.find((line) => sign.test(line))).find(Boolean);
  return shorten(oneLine(telling ?? lines.at(-1) ?? ""), ERROR_BYTES);
}

const FAILED = /\b[1-9]\d* (?:failed|failing|failures?|errors?)\b|\bFAIL(?:ED)?\b|\bexit(?: code| status)?[:= ]+[1-9]/;

/** For a command whose exit code says nothing, or is not known. */
export function reportsError(output: string): boolean {
  return linesOf(output).some((line) => [...ERROR_SIGNS.slice(0, 2), FAILED].some((sign) => sign.test(line)));
}

/** After `|`, `;` or `||` the exit code is another command's. */
export function hidesExitCode(command: string): boolean {
  return /[|;]/.test(command.replace(/"[^"]*"|'[^']*'/g, ""));
}

/** The folder that a line starts by going to. */
export function folderOfCommand(command: string): string | undefined {
  return /^cd (\S+)/.exec(command)?.[1];
}

/** The commands that a line chains, without the `cd`s before them and the filters after. */
export function partsOfCommand(command: string): string[] {
  return oneLine(command.split("\n")[0] ?? "")
    .split(/&&|\|\||;/)
    .map((part) => (part.split("|")[0] ?? "").replace(/ \d?>&?\s?\S+/g, "").trim())
    .filter((part) => part && !/^(?:cd|true|echo|sleep)\b/.test(part));
}

const LOOKUP =
  /^(?:ls|ll|dir|cat|head|tail|less|grep|rg|find|fd|which|where|type|test|\[|diff|cmp|wc|pwd|tree|stat|file|ps|lsof|awk|jq|sed -n|git (?:status|diff|log|show|branch|grep|ls-files|rev-parse|remote))(?: |$)|\s--(?:version|help)$/;

/** It only looks, so it neither breaks nor repairs anything, and its exit code is an answer. */
export function isLookup(part: string): boolean {
  return LOOKUP.test(part);
}

const WITH_SUBCOMMAND =
  /^(?:(?:npm|pnpm|yarn|bun|uv|poetry) run|python3? -m|docker compose|gh \w+|npm|npx|pnpm|yarn|bun|uv|poetry|pip|git|go|cargo|make|just|docker|kubectl|terraform|mvn|dotnet|\S*gradlew?) [a-z][\w:-]*(?= |$)/;

/** "pnpm test" for `CI=1 pnpm test --filter api`. */
export function kindOfCommand(part: string): string {
  const bare = part.replace(/^(?:\w+=\S* |sudo )+/, "");
  return WITH_SUBCOMMAND.exec(bare)?.[0] ?? bare.split(" ")[0] ?? "";
}

// Whether a remembered case is about the error at hand. Errors of one shape share nearly all their words, and differ
// in the one that matters: a module's name, a port, a code.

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
  /(?<![\w./-])(?:you|your|please|from now on|going forward|instructions|(?:AI|LLM)s?|assistants?|(?:coding|to|all) agents?|agents? (?:must|should)|claude|codex|copilot|gemini)(?![\w/-]|\.\w)/i;
/** An imperative takes the bare verb, so "never ends", "never resolved" and "is never read" only describe. */
const STANDING_ORDER =
  /(?<![\w./-]|\b(?:is|are|was|were|has|have|will|can|type) )(?:always|never)(?![\w/-]|\.\w| \w+(?:[^\Wsua]s|[^\We]ed)\b)/i;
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
    const instructs = [ADDRESSES_READER, STANDING_ORDER, ORDER].some((sign) => sign.test(unquoted));
    if (isAside || instructs) return kept.replace(/[.;,:]$/, "");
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
