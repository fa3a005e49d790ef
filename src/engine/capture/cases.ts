// Failing commands, and what fixed them. A fix counts once the command passes, or the user says that it worked.
import type { Failure, Trail } from "../../model/capture.ts";
import type { Command, Edit } from "../../model/conversation.ts";
import { folderOfCommand, isLookup, kindOfCommand, partsOfCommand } from "../../text/commands.ts";
import { diagnosisIn, namesItsCause } from "../../text/failures.ts";
import { shorten } from "../../text/shorten.ts";
import { terms } from "../../text/terms.ts";

const MOST_FAILURES = 5;
/** With more done than this, nobody can tell what the fix was. */
const MOST_REMEDIES = 4;
const ADDED_BYTES = 120;
/** What goes wrong in code while it is being written. */
const SLIP =
  /assert|expect|SyntaxError|ReferenceError|NameError|IndentationError|\bTS\d{4}|error\[E\d+\]|lint|format|unused|is not defined/i;
const MISTYPED =
  /command not found|not recognized as|unknown (?:option|command|flag|argument)|unrecognized|invalid (?:option|choice)|usage:|missing script|no tests? (?:files? )?found/i;

export interface Case {
  content: string;
  files: string[];
}

const list = (items: string[]): string => new Intl.ListFormat("en").format(items);

function caseOf(
  { command, error, edits, commands, earlier, setAside }: Failure,
  proof: string,
  variant?: string,
): Case[] {
  const remedies = edits.length + commands.length + Number(variant !== undefined);
  const isOwnSlip = SLIP.test(error) && commands.length === 0 && edits.every(({ path }) => earlier.includes(path));
  // With nothing done in between, the command is only flaky.
  if (setAside || !namesItsCause(error) || remedies === 0 || remedies > MOST_REMEDIES || (isOwnSlip && !variant))
    return [];
  const changed = edits.map(({ path, added }) => (added ? `${path} (\`${shorten(added, ADDED_BYTES)}\`)` : path));
  const fix = [
    ...(changed.length > 0 ? [`changing ${list(changed)}`] : []),
    ...(commands.length > 0 ? [`running ${list(commands.map((each) => `\`${each}\``))}`] : []),
    ...(variant ? [`running it as \`${variant}\``] : []),
  ];
  const content = `\`${command}\` failed with "${error}". Fixed by ${fix.join(" and ")}; ${proof}.`;
  return [{ content, files: edits.map(({ path }) => path) }];
}

/** The same command, with more flags or variables. */
function isVariantOf(passing: string, failed: string): boolean {
  const [words, needed] = [passing.split(" "), failed.split(" ")];
  const extra = words.filter((word) => !needed.includes(word));
  return (
    needed.every((word) => words.includes(word)) && extra.every((word) => /^--|^\w+=/.test(word) && !EVASION.test(word))
  );
}

/** Flags and variables that make a command pass by running less of it, or by switching a safeguard off. */
const EVASION =
  /^--(?:filter|grep|only|skip|exclude|ignore|deselect|test|no-verify|dry-run|passWithNoTests|force|insecure|no-check)|^(?:HUSKY|SKIP\w*|\w*(?:TLS|SSL|VERIFY)\w*)=/;
/** A script is known only by its first line, and a stash runs other code than the fix is in. */
const UNTRACEABLE = /<<-?\s?['"]?\w|\bgit stash\b/;
const BOOKKEEPING = /^git (?:add|commit|push)\b/;
const ABOUT_A_FAILURE = /\b(?:fix|fail|error|broke|work|install|try|again|instead|pass)/i;

/** When the user turns to something else, what is done next says nothing of how a failure is fixed. */
export function noteRequest({ failures }: Trail, request: string): void {
  const asked = new Set(terms(request));
  for (const failure of ABOUT_A_FAILURE.test(request) ? [] : failures)
    failure.setAside ||= !terms(`${failure.command} ${failure.error}`).some((term) => asked.has(term));
}

export function noteEdit({ failures }: Trail, { path, added }: Edit): void {
  for (const failure of failures) {
    const others = failure.edits.filter((edit) => edit.path !== path).slice(0, MOST_REMEDIES);
    failure.edits = [...others, { path, added }];
  }
}

export function noteCommand(trail: Trail, { command, passed, error: line = "" }: Command): Case[] {
  const error = diagnosisIn(line);
  const parts = partsOfCommand(command).filter((part) => !isLookup(part));
  if (parts.length === 0 || UNTRACEABLE.test(command)) return [];
  const [whole, folder] = [parts.join(" && "), folderOfCommand(command)];
  if (!passed) {
    // The same error again means that what was tried so far has not helped, though it may yet be part of the fix.
    if (trail.failures.some((failure) => failure.command === whole && failure.error === error && !failure.setAside))
      return [];
    const others = trail.failures.filter((failure) => failure.command !== whole);
    trail.failures = [
      ...others,
      { command: whole, folder, error, edits: [], commands: [], earlier: [...trail.files] },
    ].slice(-MOST_FAILURES);
    return [];
  }
  const cases: Case[] = [];
  trail.failures = trail.failures.filter((failure) => {
    if (folder && failure.folder && folder !== failure.folder) return true;
    const own = failure.command.split(" && ");
    const passes = own.every((part) => parts.includes(part));
    const done = parts.filter((part) => !own.includes(part) && !BOOKKEEPING.test(part));
    if (!passes && isVariantOf(whole, failure.command) && !MISTYPED.test(failure.error)) {
      cases.push(...caseOf(failure, "then it passed", whole));
      return false;
    }
    // It was got round, not fixed.
    if (
      !passes &&
      own.length === 1 &&
      whole.includes(failure.command) &&
      whole.split(" ").some((word) => EVASION.test(word))
    )
      return true;
    const before = passes ? done.filter((part) => parts.indexOf(part) < parts.indexOf(own[0] as string)) : done;
    failure.commands = [...new Set([...failure.commands, ...before])].slice(0, MOST_REMEDIES + 1);
    if (passes) cases.push(...caseOf(failure, "then it passed"));
    // The agent has found how to spell it.
    const respelt = MISTYPED.test(failure.error) && parts.some((part) => sameProgram(part, failure.command));
    return !passes && !respelt;
  });
  return cases;
}

function sameProgram(a: string, b: string): boolean {
  return kindOfCommand(a).split(" ")[0] === kindOfCommand(b).split(" ")[0];
}

/** The user says that it works: that is about the latest failure which something was done about. */
export function confirmFix(trail: Trail): Case[] {
  const failure = trail.failures.findLast(({ edits, commands }) => edits.length + commands.length > 0);
  trail.failures = trail.failures.filter((each) => each !== failure);
  return failure ? caseOf(failure, "the user confirmed it") : [];
}
