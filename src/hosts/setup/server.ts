// The entry for Tenax's MCP server.
import { type Editable, isSame, itemsOf, stringsOf } from "../../providers/config-files/draft.ts";
import { type Dialect, JsonFile } from "../../providers/config-files/json.ts";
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

export function jsonSlot(group: string | string[], dialect?: Dialect): Slot {
  const path = [group, SERVER_NAME].flat();
  return {
    get: (file) => new JsonFile(file, dialect).get(path),
    put: (file, entry) => new JsonFile(file, dialect).set(path, entry),
    remove: (file) => new JsonFile(file, dialect).remove(path),
  };
}

/** Hooks bring most of what an agent needs, and each further tool costs tokens in every request. */
export const SERVER_ARGUMENTS = ["mcp", "--tools", "core"];

/** The shape that most hosts share. */
export function serverEntry({ command: [command, ...args] }: Site, env: Record<string, string> = {}): Fields {
  return { command, args: [...args, ...SERVER_ARGUMENTS], ...(Object.keys(env).length > 0 && { env }) };
}

/** The words that start Tenax, and the options after `mcp`. */
function partsOf(entry: unknown): { command: string[]; options: string[] } {
  const words = [...stringsOf(fieldsOf(entry).command), ...stringsOf(fieldsOf(entry).args)];
  const at = words.includes("mcp") ? words.indexOf("mcp") : words.length;
  return { command: words.slice(0, at), options: words.slice(at + 1) };
}

const choosesOnlyTools = (options: string[]): boolean => /^(?:--tools[ =]\w+)?$/.test(options.join(" "));

/** What the user added to the entry stays: an approval, a variable, or their choice of tools. */
function updated(present: Fields, entry: Fields): Fields {
  const next = { ...present, ...entry };
  if (entry.env) {
    // A value of the user's is not replaced by a reference to their environment.
    const isOwn = ([name]: [string, unknown]): boolean => String(fieldsOf(entry.env)[name]).startsWith("$");
    const own = Object.entries(fieldsOf(present.env)).filter(isOwn);
    next.env = { ...fieldsOf(present.env), ...entry.env, ...Object.fromEntries(own) };
  }
  if (entry.env_vars) next.env_vars = [...new Set([...itemsOf(present.env_vars), ...itemsOf(entry.env_vars)])];
  const { options } = partsOf(present);
  const list = entry.args ? "args" : "command";
  if (options.length > 0) next[list] = [...stringsOf(entry[list]).slice(0, 1 - SERVER_ARGUMENTS.length), ...options];
  return next;
}

/** Whether it has nothing but what set-up writes, now or in an earlier release, apart from the choice of tools. */
function isPartOf(present: Fields, entry: Fields): boolean {
  return Object.entries(present).every(([key, value]) => {
    if (key === "env_vars") return itemsOf(value).every((name) => itemsOf(entry.env_vars).includes(name));
    return key === "command" || key === "args" || isSame(value, entry[key]);
  });
}

/** An entry of that name which the user made is neither changed nor removed. */
export function serverPart(path: string, { scope }: Site, entry: Fields, slot = jsonSlot("mcpServers")): Part {
  const isOurs = (present: unknown): boolean => {
    const { command, options } = partsOf(present);
    // People type the same command as a project has, so there the rest of the entry must match too.
    return (
      isWrittenAt(scope, command) &&
      choosesOnlyTools(options) &&
      (scope === "user" || isPartOf(fieldsOf(present), entry))
    );
  };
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
    commands: (file) =>
      [slot.get(file)].filter((present) => present !== undefined).map((present) => partsOf(present).command),
  };
}
