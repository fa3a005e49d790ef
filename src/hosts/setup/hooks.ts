// Command hooks. Most hosts keep them as Claude Code does, in groups; Copilot and Cursor keep them flat.
import type { HostName } from "../../model/conversation.ts";
import { type Editable, itemsOf, stringsOf } from "../../providers/config-files/draft.ts";
import { JsonFile, settingsIn } from "../../providers/config-files/json.ts";
import { type Fields, fieldsOf, stringOf } from "../../util/json.ts";
import type { Part, Site } from "../adapter.ts";
import { isWrittenAt, portableLine, wordsOf } from "./command.ts";

/** A hook gives up by itself well before this. */
export const TIMEOUT_SECONDS = 5;
/** Means the same in a POSIX shell and in PowerShell. */
export const ALWAYS_SUCCEED = "; exit 0";

export interface HookGroup {
  matcher?: string;
  /** Those that earlier releases wrote. Set-up replaces them, and keeps any other as the user's choice. */
  formerMatchers?: string[];
  hooks: [Fields];
}

export type Hooks = Record<string, HookGroup>;

export interface FoundHook {
  event: string;
  groupIndex: number;
  handlerIndex: number;
  group: Fields;
  handler: Fields;
  command: string[];
}

/** How the handler starts Tenax, if it runs `hook HOST`. */
function commandOf(handler: Fields, host: HostName): string[] | undefined {
  const written = stringsOf(handler.command).join(" ");
  const line = written === portableLine(`hook ${host}`) ? `tenax hook ${host}` : written;
  const words = handler.args ? [line, ...stringsOf(handler.args)] : wordsOf(line.replace(ALWAYS_SUCCEED, ""));
  const command = words.slice(0, -2);
  return words.slice(-2).join(" ") === `hook ${host}` && /tenax/i.test(command.join(" ")) ? command : undefined;
}

/** The handlers that run `hook HOST`, whoever wrote them. */
export function hooksIn(json: JsonFile, host: HostName): FoundHook[] {
  return Object.entries(fieldsOf(json.get(["hooks"]))).flatMap(([event, groups]) =>
    itemsOf(groups)
      .map(fieldsOf)
      .flatMap((group, groupIndex) =>
        itemsOf(group.hooks)
          .map(fieldsOf)
          .flatMap((handler, handlerIndex) => {
            const command = commandOf(handler, host);
            return command ? { event, groupIndex, handlerIndex, group, handler, command } : [];
          }),
      ),
  );
}

/** Whether an installed copy of a plugin's hooks.json lacks an event, or has a matcher of an earlier release. */
export function isOutdated(path: string, wanted: Hooks): boolean {
  const { hooks } = settingsIn(path);
  if (!hooks) return false;
  return Object.entries(wanted).some(([event, { matcher }]) =>
    itemsOf(fieldsOf(hooks)[event]).every((group) => fieldsOf(group).matcher !== matcher),
  );
}

export function hooksPart(path: string, host: HostName, { scope }: Site, wanted: Hooks): Part {
  const pathOf = ({ event, groupIndex, handlerIndex }: FoundHook): (string | number)[] => [
    ...["hooks", event, groupIndex],
    ...["hooks", handlerIndex],
  ];
  const isOurs = ({ command }: FoundHook): boolean => isWrittenAt(scope, command);

  const add = (file: Editable): void => {
    const json = new JsonFile(file);
    for (const [event, { formerMatchers = [], ...group }] of Object.entries(wanted)) {
      const installed = (): FoundHook[] => hooksIn(json, host).filter((hook) => hook.event === event);
      const hasFormerMatcher = (hook: FoundHook): boolean =>
        isOurs(hook) && formerMatchers.includes(stringOf(hook.group.matcher));
      for (const hook of installed().filter(hasFormerMatcher).reverse()) {
        // A group that the user has added handlers to keeps its matcher, and Tenax's gets a group of its own.
        if (itemsOf(hook.group.hooks).length > 1) json.remove(pathOf(hook));
        else json.set(["hooks", event, hook.groupIndex, "matcher"], group.matcher);
      }
      const present = installed();
      // Last, because Codex knows a trusted hook by its position.
      if (present.length === 0) json.append(["hooks", event], group);
      // A timeout that the user changed stays.
      for (const hook of present.filter(isOurs)) {
        const { command, commandWindows, args } = group.hooks[0];
        json.set([...pathOf(hook), "command"], command);
        if (commandWindows) json.set([...pathOf(hook), "commandWindows"], commandWindows);
        if (args) json.set([...pathOf(hook), "args"], args);
        else json.remove([...pathOf(hook), "args"]);
      }
    }
  };

  const remove = (file: Editable): void => {
    const json = new JsonFile(file);
    for (const hook of hooksIn(json, host).filter(isOurs).reverse()) {
      const handler = pathOf(hook);
      const isAlone = itemsOf(json.get(handler.slice(0, -1))).length === 1;
      json.remove(isAlone ? handler.slice(0, -2) : handler);
    }
  };

  const commands = (file: Editable): string[][] => hooksIn(new JsonFile(file), host).map(({ command }) => command);
  return { kind: "hooks", path, add, remove, commands };
}

/** Marks a file that had its version before Tenax added to it. */
const HAD_VERSION = "/version";

/** For a file of the shape `{"version": 1, "hooks": {EVENT: [HANDLER]}}`. */
export function flatHooksPart(path: string, host: HostName, { scope }: Site, wanted: Record<string, Fields>): Part {
  const found = (json: JsonFile): { event: string; index: number; command: string[] }[] =>
    Object.entries(fieldsOf(json.get(["hooks"]))).flatMap(([event, handlers]) =>
      itemsOf(handlers).flatMap((handler, index) => {
        const command = commandOf(fieldsOf(handler), host);
        return command ? { event, index, command } : [];
      }),
    );
  const ours = (json: JsonFile): ReturnType<typeof found> =>
    found(json).filter(({ command }) => isWrittenAt(scope, command));

  const add = (file: Editable): void => {
    const json = new JsonFile(file);
    if (json.get(["version"]) === undefined) json.set(["version"], 1);
    else if (ours(json).length === 0) file.vacancies[HAD_VERSION] = "";
    for (const [event, handler] of Object.entries(wanted)) {
      if (!found(json).some((hook) => hook.event === event)) json.append(["hooks", event], handler);
      for (const { index } of ours(json).filter((hook) => hook.event === event))
        json.set(["hooks", event, index, "command"], handler.command);
    }
  };

  const remove = (file: Editable): void => {
    const json = new JsonFile(file);
    const removed = ours(json).reverse();
    for (const { event, index } of removed) json.remove(["hooks", event, index]);
    const isEmpty = Object.keys(fieldsOf(json.get(["hooks"]))).length === 0;
    if (removed.length > 0 && isEmpty && !(HAD_VERSION in file.vacancies)) json.remove(["version"]);
  };

  const commands = (file: Editable): string[][] => found(new JsonFile(file)).map(({ command }) => command);
  return { kind: "hooks", path, add, remove, commands };
}

/** The obstacles among these files of settings. */
export function switchedOffIn(paths: readonly string[]): string[] {
  return [...new Set(paths)]
    .filter((path) => settingsIn(path).disableAllHooks === true)
    .map((path) => `All hooks are switched off. Take "disableAllHooks" out of ${path}.`);
}
