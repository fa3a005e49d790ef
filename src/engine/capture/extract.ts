import type { Category } from "../../model/memory.ts";
import type { ExtractInput, ExtractResult } from "../../model/remember.ts";
import { inferCategory } from "../../text/category.ts";
import { isWhollyRedacted, redact } from "../../text/redact.ts";
import { sentencesOf } from "../../text/sentences.ts";
import { terms } from "../../text/terms.ts";

const LONGEST_STATEMENT = 400;
const FEWEST_TERMS = 3;

/** Only a person has preferences, and tool output settles nothing. */
const WORTH_KEEPING = new Map<string, readonly Category[]>([
  ["user", ["preference", "decision", "case"]],
  ["assistant", ["decision", "case"]],
]);

const CODE_BLOCK = /```.*?(?:```|$)/gs;
const UNSETTLED = /\?$|\b(?:maybe|perhaps|might|could|what if|for now|this time|just this once)\b/i;

/** Picks the sentences that state a decision, a preference or a fix. */
export async function extract({ messages }: ExtractInput): Promise<ExtractResult> {
  const found = new Map<string, Category>();
  for (const { role, content } of messages) {
    const wanted = WORTH_KEEPING.get(role.toLowerCase());
    if (!wanted) continue;
    for (const sentence of sentencesOf((await redact(content)).replace(CODE_BLOCK, "\n"))) {
      if (sentence.length > LONGEST_STATEMENT || UNSETTLED.test(sentence) || isWhollyRedacted(sentence)) continue;
      const category = inferCategory(sentence);
      if (wanted.includes(category) && terms(sentence).length >= FEWEST_TERMS) found.set(sentence, category);
    }
  }
  return { memories: [...found].map(([content, category]) => ({ content, category })) };
}
