// Reads back the Markdown that `tenax export` writes, a line at a time.
import { TenaxError } from "../model/errors.ts";
import { formatBytes, LIMITS } from "../model/limits.ts";
import { BETWEEN_DETAILS, ENDING, TITLE, unescaped } from "../text/readable/markdown.ts";
import type { Fields } from "../util/json.ts";
import type { Dates } from "./dates.ts";
import { memoryItem, sorted } from "./fields.ts";
import type { Item } from "./source.ts";
import { cutShort, textLinesOf } from "./text.ts";

const FLAGS: Record<string, Fields> = {
  superseded: { status: "superseded" },
  archived: { status: "archived" },
  pinned: { pinned: true },
  private: { visibility: "private" },
};

const DETAILS = /^ {2}- [^·\n]{1,1500} · \d{4}-\d\d-\d\d.{0,2000} · id: \w{26}\s*$/m;

/** Also once its title is changed: read as notes, its retired memories would become current. */
export const isReadableExport = (head: string): boolean =>
  head.trimStart().startsWith(TITLE) || (head.trimStart().startsWith("#") && DETAILS.test(head));

function detailsIn(line: string): Fields {
  const [category = "", date, ...others] = line.split(BETWEEN_DETAILS);
  const details = others.flatMap((detail): [string, unknown][] => {
    const [, name, value = ""] = /^([a-z ]{1,20}): (.*)$/s.exec(detail) ?? [];
    if (name) return [[name, name === "tags" ? value.split(", ").map(unescaped) : unescaped(value)]];
    return Object.entries((Object.hasOwn(FLAGS, detail) && FLAGS[detail]) || {});
  });
  return { category: unescaped(category), date, ...Object.fromEntries(details) };
}

/** A bullet that someone added by hand is a memory too. */
export async function* readableItems(path: string, dates: Dates, where = ""): AsyncGenerator<Item> {
  let open: { position: string; lines: string[]; size: number; details?: Fields } | undefined;
  let [project, isWhole] = [undefined as string | undefined, false];
  function* close(): Generator<Item> {
    if (!open) return;
    const { lines, details, position } = open;
    const content = lines.join("\n").trim().split("\n").map(unescaped).join("\n");
    open = undefined;
    yield memoryItem(sorted({ ...details, project, content }), position, dates);
  }
  for await (const { text, line } of textLinesOf(path)) {
    const [bare = "", position] = [text?.trim(), `${where}line ${line}`];
    const [, indent, bullet] = /^(\s*)[-*+]\s(.*)$/s.exec(text?.trimEnd() ?? "") ?? [];
    if (open) open.size += (text?.length ?? 0) + 1;
    if (text === undefined || (open && open.size > LIMITS.turnBytes))
      throw new TenaxError(
        "limit_exceeded",
        `${path}, line ${line}, is past the limit of ${formatBytes(LIMITS.turnBytes)}.`,
      );
    if (open && indent && !open.details && bullet?.includes(BETWEEN_DETAILS)) open.details = detailsIn(bullet.trim());
    else if (open && (!bare || /^\s/.test(text))) open.lines.push(bare);
    else {
      yield* close();
      if (bullet !== undefined) open = { position, lines: [bullet], size: bullet.length };
      else if (/^##\s/.test(bare)) project = unescaped(bare.slice(3).trim());
      else if (bare === ENDING || bare.startsWith("# ")) isWhole = bare === ENDING;
      else if (bare) yield { position, kind: "memory", skipped: 'It is not a bullet. Start it with "- ".' };
    }
  }
  if (!isWhole) throw cutShort(path, `before the line "${ENDING}"`);
  yield* close();
}
