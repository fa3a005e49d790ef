// From clean steps to turns and memories. It touches neither the store nor the local state.

import type { Progress } from "../../model/capture.ts";
import type { Message, Step } from "../../model/conversation.ts";
import { fingerprint } from "../../model/ids.ts";
import type { Origin } from "../../model/memory.ts";
import {
  type Embed,
  EXTRACTION_MODEL,
  readingsOf,
  type Statement,
  statementsIn,
} from "../../text/extraction/statements.ts";
import { isWhollyRedacted } from "../../text/redact.ts";
import { shorten } from "../../text/shorten.ts";
import type { Engine } from "../core/engine.ts";
import { follow } from "./session-state.ts";
import { isItemFault, type Skip } from "./skipped.ts";

const RECENT = { messages: 6, bytes: 4096 };

export interface MemoryCandidate {
  content: string;
  category: string;
  origin: Origin;
  at: string;
  /** The turn that it came from. */
  ref: string | undefined;
  files?: string[];
  /** The person said that it holds in every project. */
  personal?: boolean;
  confidence?: number;
  /** To be kept only if the person has also said it in another session, or if it corrects a memory. */
  tentative?: boolean;
  onlyAsCorrection?: boolean;
}

export interface ExtractionResult {
  turns: { ref: string; speaker: string; content: string; at: string }[];
  finds: MemoryCandidate[];
  skipped?: Skip[];
  /** Some text was classified without its vector. */
  lackedModel?: boolean;
}

/** The work's result, or undefined if its item is at fault. */
function attempt<Result>(skipped: Skip[], item: Skip["item"], work: () => Result): Result | undefined {
  try {
    return work();
  } catch (error) {
    if (!isItemFault(error)) throw error;
    skipped.push({ item, error });
    return undefined;
  }
}

/** For a batch that failed. A message at fault is blanked, or it would fail again as the context of the next ones. */
function withoutFaulty(messages: Message[], skipped: Skip[]): Message[] {
  for (const [index, message] of messages.entries())
    if (!attempt(skipped, "message", () => readingsOf(messages.slice(0, index + 1), index))) message.content = "";
  return messages;
}

/** Undefined unless the embedder is the one that the classifier was fitted on, which runs on this machine. */
export function embedderOf(engine: Engine): Embed | undefined {
  const { embeddings } = engine;
  if (embeddings.embedder?.model !== EXTRACTION_MODEL || embeddings.embedder.remote) return undefined;
  return async (texts) => {
    const embedded = engine.hasDeadline && !embeddings.isWarm ? undefined : await embeddings.embed(texts, engine);
    return texts.map((_, index) => embedded?.[index]?.vector);
  };
}

/** Moves the progress on past the steps. */
export async function extractFrom(
  engine: Engine,
  progress: Progress,
  steps: readonly Step[],
): Promise<ExtractionResult> {
  const messages = [...progress.recent];
  const { turns, finds }: ExtractionResult = { turns: [], finds: [] };
  const skipped: Skip[] = [];
  for (const step of steps) {
    const { at } = step;
    if (step.kind === "message") {
      const { role, content } = step;
      const ref = step.ref || fingerprint(`${at} ${role} ${content}`);
      messages.push({ role, content, ref });
      turns.push({ ref, speaker: role, content, at });
    }
    for (const found of attempt(skipped, "step", () => follow(progress.trail, step)) ?? [])
      finds.push({ ...found, category: "case", origin: "observed", at, ref: messages.at(-1)?.ref });
  }
  const known = progress.recent.length;
  const embedder = embedderOf(engine);
  let lackedModel = false;
  const embed: Embed = async (texts) => {
    const vectors = (await embedder?.(texts)) ?? [];
    lackedModel ||= texts.some((_, index) => !vectors[index]);
    return vectors;
  };
  const extract = (all: Message[]): Promise<Statement[]> => statementsIn(all, { from: known, embed, withClaims: true });
  const statements = await extract(messages).catch((error) =>
    isItemFault(error) ? extract(withoutFaulty(messages, skipped)) : Promise.reject(error),
  );
  for (const { source, ...statement } of statements) {
    const { at } = turns[Math.max(0, source - known)] as ExtractionResult["turns"][number];
    if (!isWhollyRedacted(statement.content)) finds.push({ ...statement, at, ref: messages[source]?.ref });
  }
  progress.recent = messages
    .slice(-RECENT.messages)
    .map((message) => ({ ...message, content: shorten(message.content, RECENT.bytes) }));
  return { turns, finds, skipped, lackedModel };
}
