// The plugins in integrations/, for hosts that run code of their own rather than command hooks.
import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { type Editable, stringsOf, unfit } from "../../providers/config-files/draft.ts";
import { packagePath } from "../../providers/system/assets.ts";
import type { Part, Site } from "../adapter.ts";

const COMMAND_LINE = /^const TENAX = (\[.*\]);(?=\r?$)/m;
const HOST_LINE = /^const HOST = .*;/m;
const SHARED_IMPORT = /^import .* from "\.\.\/shared\/client\.js";/m;

const shipped = (...path: string[]): string => readFileSync(packagePath("integrations", ...path), "utf8");

/** As one file, since hosts load every file in their folder as a plugin, and OpenCode every export. */
export function pluginSource(folder: string, command: readonly string[], host = folder): string {
  const client = shipped("shared", "client.js")
    .replace(/^export /gm, "")
    .replace(COMMAND_LINE, () => `const TENAX = ${JSON.stringify(command)};`);
  return shipped(folder, "tenax.js")
    .replace(HOST_LINE, `const HOST = "${host}";`)
    .replace(SHARED_IMPORT, () => client.trimEnd());
}

/** A file that is Tenax's as a whole, and is known by its `mark`. */
function wholeFile(path: string, mark: RegExp, source: () => string): Part {
  return {
    kind: "plugin",
    path,
    add(file) {
      if (file.text.trim() && !mark.test(file.text))
        throw unfit(path, "is in the place of Tenax's plugin, and is another");
      file.text = source();
    },
    remove(file) {
      if (mark.test(file.text)) file.text = "";
    },
  };
}

/** `folder` is the plugin's, in integrations/. `host` is given for one that runs another's plugin. */
export function pluginPart(path: string, folder: string, { command }: Site, host = folder): Part {
  const commands = ({ text }: Editable): string[][] => {
    const written = COMMAND_LINE.exec(text)?.[1];
    return written ? [stringsOf(JSON.parse(written))] : [];
  };
  return { ...wholeFile(path, COMMAND_LINE, () => pluginSource(folder, command, host)), commands };
}

export function manifestPart(path: string, folder: string): Part {
  return wholeFile(path, /"description": "Tenax\b/, () => shipped(folder, basename(path)));
}
