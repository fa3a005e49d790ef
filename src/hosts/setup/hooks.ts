// Command hooks, which Claude Code, Codex and Gemini CLI keep in one shape.
import type { HostName } from "../../model/conversation.ts";
import { type Editable, itemsOf, stringsOf } from "../../providers/config-files/draft.ts";
import { JsonFile, settingsIn } from "../../providers/config-files/json.ts";
import { type Fields, fieldsOf, stringOf } from "../../util/json.ts";
import type { Part, Site } from "../adapter.ts";
import { isWrittenAt, wordsOf } from "./command.ts";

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

/** The handlers that run `hook HOST`, whoever wrote them. */
export function hooksIn(json: JsonFile, host: HostName): FoundHook[] {
  return Object.entries(fieldsOf(json.get(["hooks"]))).flatMap(([event, groups]) =>
    itemsOf(groups)
      .map(fieldsOf)
      .flatMap((group, groupIndex) =>
        itemsOf(group.hooks)
          .map(fieldsOf)
          .flatMap((handler, handlerIndex) => {
            const line = stringsOf(handler.command).join(" ");
            const words = handler.args ? [line, ...stringsOf(handler.args)] : wordsOf(line.replace(ALWAYS_SUCCEED, ""));
            const command = words.slice(0, -2);
            const isTenax = words.slice(-2).join(" ") === `hook ${host}` && /tenax/i.test(command.join(" "));
            return isTenax ? { event, groupIndex, handlerIndex, group, handler, command } : [];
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
        const { command, args } = group.hooks[0];
        json.set([...pathOf(hook), "command"], command);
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
