// The entry for Tenax's MCP server.
import { type Editable, isSame, stringsOf } from "../../providers/config-files/draft.ts";
import { JsonFile } from "../../providers/config-files/json.ts";
import { type Fields, fieldsOf } from "../../util/json.ts";
import type { Part, Site } from "../adapter.ts";
import { isWrittenAt } from "./command.ts";

export const SERVER_NAME = "tenax";

/** Where a file keeps the entry. */
export interface Slot {
  get(file: Editable): unknown;
  put(file: Editable, entry: Fields): void;
  remove(file: Editable): void;
}

export function jsonSlot(...group: string[]): Slot {
  const path = [...group, SERVER_NAME];
  return {
    get: (file) => new JsonFile(file).get(path),
    put: (file, entry) => new JsonFile(file).set(path, entry),
    remove: (file) => new JsonFile(file).remove(path),
  };
}

/** The shape that most hosts share. */
export function serverEntry({ command: [command, ...args] }: Site, env: Record<string, string> = {}): Fields {
  return { command, args: [...args, "mcp"], ...(Object.keys(env).length > 0 && { env }) };
}

function commandOf(entry: unknown): string[] {
  const { command, args } = fieldsOf(entry);
  return [...stringsOf(command), ...stringsOf(args)].slice(0, -1);
}

/** What the user added to the entry, such as an approval, stays. */
function updated(present: Fields, entry: Fields): Fields {
  const env = { ...fieldsOf(present.env), ...fieldsOf(entry.env) };
  return { ...present, ...entry, ...(entry.env !== undefined && { env }) };
}

/** An entry of that name which the user made is neither changed nor removed. */
export function serverPart(path: string, { scope }: Site, entry: Fields, slot = jsonSlot("mcpServers")): Part {
  // People type the same command as a project has, so there the whole entry must match.
  const isOurs = (present: unknown): boolean =>
    scope === "project" ? isSame(present, entry) : isWrittenAt(scope, commandOf(present));
  return {
    kind: "MCP server",
    path,
    add(file) {
      const present = slot.get(file);
      if (present === undefined || isOurs(present)) slot.put(file, updated(fieldsOf(present), entry));
    },
    remove(file) {
      if (isOurs(slot.get(file))) slot.remove(file);
    },
    commands: (file) => [slot.get(file)].filter((present) => present !== undefined).map(commandOf),
  };
}
