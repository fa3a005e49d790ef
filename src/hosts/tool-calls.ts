// Messages and tool calls as transcript events. The four hosts' tools differ in little but their names.
import type { Edit, Message, TranscriptEvent } from "../model/conversation.ts";
import { errorIn, hidesExitCode, reportsError } from "../text/commands.ts";
import { withoutMachineText } from "../text/machine-text.ts";
import { type Fields, recordsOf, stringOf, textsOf } from "../util/json.ts";

export interface ToolCall {
  name: string;
  input: Fields;
}

export interface ToolResult {
  failed: boolean;
  output: string;
}

const SHELLS = ["bash", "powershell", "shell", "exec_command", "shell_command", "run_shell_command"];
const EDITORS = ["edit", "multiedit", "write", "notebookedit", "replace", "write_file"];
const PATCHERS = ["apply_patch", "patch"];
const PLANNERS = ["todowrite", "update_plan", "write_todos"];
const FEW_LINES = 3;

export function isShell(name: string): boolean {
  return SHELLS.includes(name.toLowerCase());
}

export function said(role: Message["role"], content: unknown, ref?: string): TranscriptEvent[] {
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

/** A call of another tool than the shell that failed was only mistyped, and is no event. */
export function eventsOf({ name, input }: ToolCall, { failed, output }: ToolResult): TranscriptEvent[] {
  const tool = name.toLowerCase();
  if (isShell(tool)) {
    const command = commandOf(input);
    const passed = !failed && !(hidesExitCode(command) && reportsError(output));
    return command ? [{ kind: "command", command, passed, ...(!passed && { error: errorIn(output) }) }] : [];
  }
  if (failed) return [];
  if (EDITORS.includes(tool)) return editByReplacing(input);
  if (PATCHERS.includes(tool)) return editsByPatch(stringOf(input.command ?? input.patchText ?? input.input));
  return PLANNERS.includes(tool) ? [openTodos(input)] : [];
}

/** The reason is the user's own word, and makes sense only beside what they turned down. */
export function rejected({ name, input }: ToolCall, reason: string, ref: string): TranscriptEvent[] {
  const what = isShell(name) ? `\`${commandOf(input).split("\n", 1)[0]}\`` : name;
  const answer = said("user", reason, ref);
  return answer.length > 0 ? [...said("assistant", `Proposed: ${what}`, `${ref}:proposal`), ...answer] : [];
}
