// Turns messages and tool calls into transcript events. Hosts' tools differ in little but their names.
import { isAbsolute, join } from "node:path";
import type { Edit, HookEventType, Message, TranscriptEvent } from "../../model/conversation.ts";
import { errorIn, hidesExitCode, reportsError } from "../../text/commands.ts";
import { withoutMachineText } from "../../text/machine-text.ts";
import { type Fields, fieldsOf, recordsOf, stringOf, textsOf } from "../../util/json.ts";

/** "edit" replaces text in one file, or writes it. "patch" takes the format that starts with `*** Begin Patch`. */
export type ToolKind = "shell" | "read" | "edit" | "patch" | "todos";

export interface ToolCall {
  name: string;
  /** Undefined for a tool that Tenax does not follow. */
  kind: ToolKind | undefined;
  input: Fields;
}

export interface ToolResult {
  failed: boolean;
  output: string;
}

const FEW_LINES = 3;
/** Some hosts store a hook's answer as the end of the result. It may quote another error. */
const INJECTED = /^(?:<|&lt;)tenax-memory\b/m;

/** Takes a host's tools by their names in lower case, and returns a function that decodes a call of one. */
export function toolCalls(kinds: Record<string, ToolKind>): (name: unknown, input: unknown) => ToolCall {
  const known = new Map(Object.entries(kinds));
  return (name, input) => ({
    name: stringOf(name),
    kind: known.get(stringOf(name).toLowerCase()),
    input: fieldsOf(input),
  });
}

export function messageEvents(role: Message["role"], content: unknown, ref?: string): TranscriptEvent[] {
  const text = textsOf(content).map(withoutMachineText).filter(Boolean).join("\n\n");
  return text ? [{ kind: "message", role, content: text, ref }] : [];
}

/** `["bash", "-lc", "make"]` is the command `make`. */
function commandOf({ command, cmd }: Fields): string {
  if (!Array.isArray(command)) return stringOf(command ?? cmd);
  return /^-(?:l?c|Command)$/.test(stringOf(command.at(-2)))
    ? stringOf(command.at(-1))
    : command.map(stringOf).join(" ");
}

function edit(path: string, lines: string[]): TranscriptEvent & Edit {
  const added = lines.map((line) => line.trim()).filter(Boolean);
  return { kind: "edit", path, ...(added.length > 0 && added.length <= FEW_LINES && { added: added.join(" ") }) };
}

export function editByDiff(path: string, diff: string): TranscriptEvent {
  const added = diff.split("\n").filter((line) => line.startsWith("+") && !line.startsWith("+++"));
  return edit(
    path,
    added.map((line) => line.slice(1)),
  );
}

function editsByPatch(patch: string): TranscriptEvent[] {
  const files = patch.split(/^\*\*\* (?:Add|Update|Delete) File: /m).slice(1);
  return files.map((file) => editByDiff(file.split("\n", 1)[0]?.trim() ?? "", file));
}

const pathIn = (input: Fields): string =>
  stringOf(input.file_path ?? input.filePath ?? input.notebook_path ?? input.path);

function editByReplacing(input: Fields): TranscriptEvent[] {
  const path = pathIn(input);
  const added = [input, ...recordsOf(input.edits)].flatMap((change) => {
    const before = new Set(
      stringOf(change.old_string ?? change.oldString ?? change.old_str ?? change.oldText).split("\n"),
    );
    const after = stringOf(change.new_string ?? change.newString ?? change.new_str ?? change.newText).split("\n");
    return after.filter((line) => !before.has(line));
  });
  return path ? [edit(path, added)] : [];
}

function openTodos({ todos, plan }: Fields): TranscriptEvent {
  const open = recordsOf(todos ?? plan).filter(({ status }) => status === "pending" || status === "in_progress");
  return {
    kind: "todos",
    open: open.map(({ content, step, description }) => stringOf(content ?? step ?? description)),
  };
}

/**
 * A call that has not finished has no result. Only the shell's failures are events: another tool fails because the call
 * was malformed.
 */
export function eventsOf({ kind, input }: ToolCall, result: ToolResult | undefined): TranscriptEvent[] {
  if (!result) return [];
  const { failed } = result;
  if (kind === "shell") {
    const [command, [output = ""]] = [commandOf(input), result.output.split(INJECTED, 1)];
    const passed = !failed && !(hidesExitCode(command) && reportsError(output));
    return command ? [{ kind: "command", command, passed, ...(!passed && { error: errorIn(output) }) }] : [];
  }
  if (failed) return [];
  if (kind === "edit") return editByReplacing(input);
  if (kind === "patch") return editsByPatch(stringOf(input.command ?? input.patchText ?? input.input));
  return kind === "todos" ? [openTodos(input)] : [];
}

/** Programs that show the files which they are given, or edit them in place. */
const SHOWS_FILES = /^(?:cat|bat|nl|head|tail|less|more|sed|awk|perl|grep|rg|jq|type|gc|get-content|select-string)$/i;
const SHELL_TOKEN = /(?:"[^"]*"|'[^']*'|\\ |[^\s"'|&;<>()])+|[|&;\n()]/g;
const SCANNED_CHARACTERS = 4000;

/** The arguments of such programs. Flags' values and patterns are among them, and are dropped later as no files. */
function shownByCommand(command: string): string[] {
  const simple: string[][] = [[]];
  // What follows the start of a here-document is data.
  for (const token of command.slice(0, SCANNED_CHARACTERS).split("<<", 1)[0]?.match(SHELL_TOKEN) ?? []) {
    if (/^[|&;\n()]$/.test(token)) simple.push([]);
    else simple.at(-1)?.push(token.replace(/"([^"]*)"|'([^']*)'|\\( )/g, "$1$2$3"));
  }
  let folder = "";
  const located = (path: string): string => (isAbsolute(path) ? path : join(folder, path));
  return simple.flatMap(([program = "", ...words]) => {
    if (program === "cd") folder = located(words[0] ?? "");
    return SHOWS_FILES.test(program) ? words.filter((word) => !word.startsWith("-")).map(located) : [];
  });
}

/** What may be files that the call showed. */
export function readsOf({ kind, input }: ToolCall): string[] {
  if (kind !== "shell") return kind === "read" ? [pathIn(input)] : [];
  const folder = stringOf(input.workdir ?? input.dir_path ?? input.directory ?? input.working_directory);
  return shownByCommand(commandOf(input)).map((path) => (isAbsolute(path) ? path : join(folder, path)));
}

/** A finished call, as a hook reports it. */
export function toolEvent(call: ToolCall, result: ToolResult | undefined): HookEventType {
  return { type: "tool", events: eventsOf(call, result), reads: readsOf(call) };
}

/** A call that the user refused. Their reason is kept as their message, after a line that says what they refused. */
export function rejected({ name, kind, input }: ToolCall, reason: string, ref: string): TranscriptEvent[] {
  const what = kind === "shell" ? `\`${commandOf(input).split("\n", 1)[0]}\`` : name;
  const answer = messageEvents("user", reason, ref);
  return answer.length > 0 ? [...messageEvents("assistant", `Proposed: ${what}`, `${ref}:proposal`), ...answer] : [];
}
