// Reduces a conversation's steps to its state: the goal, the files, open failures and their fixes.
import type { Failure, SessionState } from "../../model/capture.ts";
import type { Command, Edit, Message, Step } from "../../model/conversation.ts";
import { fingerprint } from "../../model/ids.ts";
import {
  diagnosisIn,
  folderOfCommand,
  isLookup,
  kindOfCommand,
  namesItsCause,
  partsOfCommand,
} from "../../text/commands.ts";
import { confirmsFix } from "../../text/extraction/confirmation.ts";
import { typedProse } from "../../text/extraction/prose.ts";
import { oneLine, sentencesOf, shorten } from "../../text/shorten.ts";
import { isFollowUp, isSmallTalk } from "../../text/small-talk.ts";
import { terms } from "../../text/terms.ts";
import { withLatest } from "../sessions/injection-state.ts";
import { noteAction, noteReply, noteUserMessage } from "./handoff.ts";

const MOST_FAILURES = 5;
/** With more done than this, nobody can tell what the fix was. */
const MOST_REMEDIES = 4;
const ADDED_BYTES = 120;
const MOST_COMMANDS = 60;
const MAX_TASKS = 50;
const MAX_HEARD = 8;
const INSTRUCTION_BYTES = { first: 1000, later: 400, all: 2000 };

// Failing commands, and what fixed them. A fix counts once the command passes, or the user says that it worked.

/** What goes wrong in code while it is being written. */
const SLIP =
  /assert|expect|SyntaxError|ReferenceError|NameError|IndentationError|\bTS\d{4}|error\[E\d+\]|lint|format|unused|is not defined/i;
const MISTYPED =
  /command not found|not recognized as|unknown (?:option|command|flag|argument)|unrecognized|invalid (?:option|choice)|usage:|missing script|no tests? (?:files? )?found/i;

interface Case {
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
function noteRequest({ failures }: SessionState, request: string): void {
  const asked = new Set(terms(request));
  for (const failure of ABOUT_A_FAILURE.test(request) ? [] : failures)
    failure.setAside ||= !terms(`${failure.command} ${failure.error}`).some((term) => asked.has(term));
}

function noteEdit({ failures }: SessionState, { path, added }: Edit): void {
  for (const failure of failures) {
    const others = failure.edits.filter((edit) => edit.path !== path).slice(0, MOST_REMEDIES);
    failure.edits = [...others, { path, added }];
  }
}

function noteCommand(state: SessionState, { command, passed, error: line = "" }: Command): Case[] {
  const error = diagnosisIn(line);
  const parts = partsOfCommand(command).filter((part) => !isLookup(part));
  if (parts.length === 0 || UNTRACEABLE.test(command)) return [];
  const [whole, folder] = [parts.join(" && "), folderOfCommand(command)];
  if (!passed) {
    // The same error again means that what was tried so far has not helped, though it may yet be part of the fix.
    if (state.failures.some((failure) => failure.command === whole && failure.error === error && !failure.setAside))
      return [];
    const others = state.failures.filter((failure) => failure.command !== whole);
    state.failures = [
      ...others,
      { command: whole, folder, error, edits: [], commands: [], earlier: [...state.files] },
    ].slice(-MOST_FAILURES);
    return [];
  }
  const cases: Case[] = [];
  state.failures = state.failures.filter((failure) => {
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
function confirmFix(state: SessionState): Case[] {
  const failure = state.failures.findLast(({ edits, commands }) => edits.length + commands.length > 0);
  state.failures = state.failures.filter((each) => each !== failure);
  return failure ? caseOf(failure, "the user confirmed it") : [];
}

export function emptySessionState(): SessionState {
  return { files: [], failures: [], todos: [], commands: [] };
}

/** Past the limit, a message goes sooner the longer and older it is: people state constraints in few words. */
function noteInstruction(state: SessionState, prose: string): void {
  const { instructions = [] } = state;
  const text = shorten(oneLine(prose), instructions.length === 0 ? INSTRUCTION_BYTES.first : INSTRUCTION_BYTES.later);
  const [first = text, ...later] = instructions;
  const kept = text === first ? later : [...later.filter((each) => each !== text), text];
  while (Buffer.byteLength(kept.join("")) > INSTRUCTION_BYTES.all) {
    const costs = kept.map((each, index) => Buffer.byteLength(each) * Math.sqrt(kept.length - 1 - index));
    kept.splice(costs.indexOf(Math.max(...costs)), 1);
  }
  state.instructions = [first, ...kept];
}

function hear(state: SessionState, content: string): Case[] {
  state.heard = [...(state.heard ?? []), fingerprint(content)].slice(-MAX_HEARD);
  const prose = typedProse(content);
  const confirms = confirmsFix(prose);
  const cases = confirms ? confirmFix(state) : [];
  // Good news often comes with the next request.
  const rest = confirms ? sentencesOf(prose).filter((sentence) => !confirmsFix(sentence)) : [prose];
  if (!rest.every(isSmallTalk)) noteInstruction(state, prose);
  const isRequest = !rest.every(isFollowUp);
  if (isRequest) noteRequest(state, prose);
  noteUserMessage(state, isRequest ? prose : undefined);
  return cases;
}

function noteTask(state: SessionState, { id, subject, isOpen }: Step & { kind: "task" }): void {
  const { tasks = [] } = state;
  const known = tasks.find((task) => task.id === id);
  if (known) Object.assign(known, { subject: subject ?? known.subject, isOpen: isOpen ?? known.isOpen });
  else if (subject) {
    const kept = tasks.length < MAX_TASKS ? tasks : tasks.filter((task) => task.isOpen);
    state.tasks = [...kept, { id, subject, isOpen: isOpen ?? true }].slice(-MAX_TASKS);
  }
}

/** Changes the session state, and returns the cases that this step proves. */
export function follow(state: SessionState, step: Step): Case[] {
  state.startedAt ??= step.at;
  if (step.at > (state.seenAt ?? "")) state.seenAt = step.at;
  if (step.kind === "todos") state.todos = step.open;
  if (step.kind === "task") noteTask(state, step);
  if (step.kind === "message" && step.role === "user") return hear(state, step.content);
  if (step.kind === "message" && step.role === "assistant") noteReply(state, step.content);
  if (step.kind === "edit") {
    noteAction(state);
    noteEdit(state, step);
    state.files = withLatest(state.files, [step.path]);
  }
  if (step.kind !== "command") return [];
  const kinds = partsOfCommand(step.command).flatMap((part) => (isLookup(part) ? [] : kindOfCommand(part)));
  if (kinds.length > 0) noteAction(state);
  for (const kind of step.passed ? kinds : [])
    if (kind !== state.commands.at(-1)) state.commands = [...state.commands, kind].slice(-MOST_COMMANDS);
  return noteCommand(state, step);
}

/** Adds the steps that the hooks saw. They are ahead of a transcript that lags, and include sub-agents' work. */
export function withHookSteps(state: SessionState, steps: readonly Step[]): SessionState {
  const ahead = structuredClone(state);
  const isPrompt = (step: Step): step is Step & Message => step.kind === "message" && step.role === "user";
  const lastHeard = steps.findLastIndex((step) => isPrompt(step) && state.heard?.includes(fingerprint(step.content)));
  for (const [index, step] of steps.entries()) {
    // The transcript has the exchanges up to that prompt, and following them twice would put them out of order.
    if (index > lastHeard || step.kind === "task") follow(ahead, step);
    else if (step.kind === "edit") ahead.files = withLatest(ahead.files, [step.path]);
  }
  // Not every host's hooks report the reply, which the transcript may have.
  const answered = ahead.answered || (state.answered && !steps.slice(lastHeard + 1).some(isPrompt));
  return { ...ahead, answered, commands: state.commands };
}
