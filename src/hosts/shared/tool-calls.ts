// Turns messages and tool calls into transcript events. Hosts' tools differ in little but their names.
import type { Edit, Message, TranscriptEvent } from "../../model/conversation.ts";
import { errorIn, hidesExitCode, reportsError } from "../../text/commands.ts";
import { withoutMachineText } from "../../text/machine-text.ts";
import { type Fields, fieldsOf, recordsOf, stringOf, textsOf } from "../../util/json.ts";

/** "edit" replaces text in one file, or writes it. "patch" takes the format that starts with `*** Begin Patch`. */
export type ToolKind = "shell" | "edit" | "patch" | "todos";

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

function editByReplacing(input: Fields): TranscriptEvent[] {
  const path = stringOf(input.file_path ?? input.filePath ?? input.notebook_path);
  const before = new Set(stringOf(input.old_string ?? input.oldString).split("\n"));
  const after = stringOf(input.new_string ?? input.newString).split("\n");
  const added = after.filter((line) => !before.has(line));
  return path ? [edit(path, added)] : [];
}

function openTodos({ todos, plan }: Fields): TranscriptEvent {
  const open = recordsOf(todos ?? plan).filter(({ status }) => status === "pending" || status === "in_progress");
  return {
    kind: "todos",
    open: open.map(({ content, step, description }) => stringOf(content ?? step ?? description)),
  };
}

/** Only the shell's failures are events. Another tool fails because the call was malformed. */
export function eventsOf({ kind, input }: ToolCall, { failed, output }: ToolResult): TranscriptEvent[] {
  if (kind === "shell") {
    const command = commandOf(input);
    const passed = !failed && !(hidesExitCode(command) && reportsError(output));
    return command ? [{ kind: "command", command, passed, ...(!passed && { error: errorIn(output) }) }] : [];
  }
  if (failed) return [];
  if (kind === "edit") return editByReplacing(input);
  if (kind === "patch") return editsByPatch(stringOf(input.command ?? input.patchText ?? input.input));
  return kind === "todos" ? [openTodos(input)] : [];
}

/** A call that the user refused. Their reason is kept as their message, after a line that says what they refused. */
export function rejected({ name, kind, input }: ToolCall, reason: string, ref: string): TranscriptEvent[] {
  const what = kind === "shell" ? `\`${commandOf(input).split("\n", 1)[0]}\`` : name;
  const answer = messageEvents("user", reason, ref);
  return answer.length > 0 ? [...messageEvents("assistant", `Proposed: ${what}`, `${ref}:proposal`), ...answer] : [];
}
