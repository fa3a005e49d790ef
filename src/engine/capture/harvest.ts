// From clean steps to turns and memories. It touches neither the store nor the journal.
import type { Progress } from "../../model/capture.ts";
import type { Step } from "../../model/conversation.ts";
import { fingerprint } from "../../model/ids.ts";
import type { Origin } from "../../model/memory.ts";
import { statementsIn } from "../../text/extraction/statements.ts";
import { isWhollyRedacted } from "../../text/redact.ts";
import { shorten } from "../../text/shorten.ts";
import { follow } from "./trail.ts";

const RECENT = { messages: 6, bytes: 4096 };

export interface Find {
  content: string;
  category: string;
  origin: Origin;
  at: string;
  /** The turn that it came from. */
  ref: string | undefined;
  files?: string[];
  /** The person said that it holds in every project. */
  personal?: boolean;
}

export interface Harvest {
  turns: { ref: string; speaker: string; content: string; at: string }[];
  finds: Find[];
}

/** Moves the progress on past the steps. */
export function harvest(progress: Progress, steps: readonly Step[]): Harvest {
  const messages = [...progress.recent];
  const { turns, finds }: Harvest = { turns: [], finds: [] };
  for (const step of steps) {
    const { at } = step;
    if (step.kind === "message") {
      const { role, content } = step;
      const ref = step.ref || fingerprint(`${at} ${role} ${content}`);
      messages.push({ role, content, ref });
      turns.push({ ref, speaker: role, content, at });
    }
    for (const found of follow(progress.trail, step))
      finds.push({ ...found, category: "case", origin: "observed", at, ref: messages.at(-1)?.ref });
  }
  const known = progress.recent.length;
  for (const { source, ...statement } of turns.length > 0 ? statementsIn(messages, known) : []) {
    const { at } = turns[Math.max(0, source - known)] as Harvest["turns"][number];
    if (!isWhollyRedacted(statement.content)) finds.push({ ...statement, at, ref: messages[source]?.ref });
  }
  progress.recent = messages
    .slice(-RECENT.messages)
    .map((message) => ({ ...message, content: shorten(message.content, RECENT.bytes) }));
  return { turns, finds };
}
