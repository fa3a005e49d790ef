// What `tenax watch` takes from a note. It reads a page as an import does, but keeps only what holds now.
import { type Statement, stating } from "../../text/markdown/blocks.ts";
import { historyFormatOf } from "../chats/history.ts";
import { instantOf } from "../predecessors/cells.ts";
import { isTemplate, wordingOf } from "./decision.ts";
import { type Part, pageOf } from "./pages.ts";

export interface Noted {
  statements: (Statement & { category?: string })[];
  /** Why a file with text has no statements. */
  problem?: string;
}

function holds({ shared: { known } }: Part, now: Date): boolean {
  if ((known.status ?? "active") !== "active") return false;
  const until = instantOf(known.validUntil);
  return !until || until > now.toISOString();
}

/** `text` is the file's, redacted. */
export async function notedIn(file: string, text: string, now: Date): Promise<Noted> {
  if (historyFormatOf(file, text))
    return { statements: [], problem: `${file} is a chat history, not notes. Read it with \`tenax import\`.` };
  const { decision, parts } = await pageOf(file, text);
  if (decision) {
    const isCurrent = decision.status === "active" && !isTemplate(file);
    const parts = isCurrent ? [...stating(decision.text, [])] : [];
    return {
      statements: parts.map(({ text }) => ({
        context: [],
        text: wordingOf({ ...decision, text }),
        category: "decision",
      })),
    };
  }
  return { statements: parts.flatMap((part) => (holds(part, now) ? part.statements() : [])) };
}
