// Tells whether a text that the agent has already, such as an instruction file, says the same as another.
import { parse } from "node:path";
import type { Memory } from "../../model/memory.ts";
import { isNegated } from "../../text/cues.ts";
import { sentencesOf } from "../../text/shorten.ts";
import { terms } from "../../text/terms.ts";

/** The share of a memory's terms that a statement must hold to say the same. */
const COVERED = 0.8;
const LONGEST_STATEMENT = 1000;
/** How a statement is put, rather than what it says. */
const FRAMING = "always use decided chose prefer project repo make sure";

interface Statement {
  text: string;
  lower: string;
  terms?: ReadonlySet<string>;
}

/** Each sentence, and each short paragraph or list item, whose lines may be wrapped. */
function statementsOf(known: string): Statement[] {
  const blocks = known.split(/\n(?=\s*(?:\n|[-*+#>|]|\d+\.))/).map((block) => block.replace(/\s+/g, " "));
  const texts = blocks.flatMap((block) => [
    ...sentencesOf(block),
    ...(block.length <= LONGEST_STATEMENT ? [block] : []),
  ]);
  return [...new Set(texts)].map((text) => ({ text, lower: text.toLowerCase() }));
}

/** A daemon is shown the same instruction files with every prompt. */
let latest: { known: string; statements: Statement[]; framing: string[]; letters?: string } | undefined;

const lettersOf = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "");

/** A note's line is stored with its headings and its file's name, which no one statement of the file holds. */
function isLineOf(letters: string, content: string, file: string): boolean {
  const parts = content.split(/ > |[:;]\s|\n/).map(lettersOf);
  return parts.every((part) => letters.includes(part) || lettersOf(parse(file).name).endsWith(part));
}

/** Whether the known text says the same as a memory. Another number or a negation is news. */
export function knownTest(known: string | undefined): (content: string, memory?: Pick<Memory, "metadata">) => boolean {
  return (content, memory) => {
    if (!known) return false;
    if (latest?.known !== known) latest = { known, statements: statementsOf(known), framing: terms(FRAMING) };
    const file = memory?.metadata.noteFile;
    if (typeof file === "string") {
      latest.letters ??= lettersOf(known);
      if (isLineOf(latest.letters, content, file)) return true;
    }
    const { statements, framing } = latest;
    const own = [...new Set(terms(content))].filter((term) => !framing.includes(term));
    const starts = own.map((term) => term.slice(0, 3));
    const needed = Math.max(1, Math.ceil(COVERED * own.length));
    return statements.some((statement) => {
      // Analysing every statement would take longer than the search did.
      let mayLack = own.length - needed + 1;
      if (starts.some((start) => !statement.lower.includes(start) && --mayLack < 0)) return false;
      statement.terms ??= new Set(terms(statement.text));
      const missing = own.filter((term) => !statement.terms?.has(term));
      const isCovered = own.length - missing.length >= needed && !missing.some((term) => /\d/.test(term));
      return isCovered && isNegated(statement.text) === isNegated(content);
    });
  };
}
