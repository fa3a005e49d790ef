import type { FeedbackInput, FeedbackResult, FeedbackStats } from "../../../model/learning.ts";
import type { Selection } from "../../../model/namespace.ts";
import { toHundredths } from "../../../text/appraise.ts";
import { localDay } from "../../../text/dates.ts";
import { tiersOf } from "../../../text/shorten.ts";
import { inTurn } from "../../../util/async.ts";
import type { Engine } from "../../core/engine.ts";
import { forReading } from "../../core/namespaces.ts";
import { findMemory } from "../../core/records.ts";
import { edit } from "../../write/edit.ts";
import { noteUse, revise } from "../../write/revise.ts";

const RECENT_QUERIES = 50;
const RATED = 5;

export async function giveFeedback(engine: Engine, { id, kind, session }: FeedbackInput): Promise<FeedbackResult> {
  await engine.queries.flush();
  const now = engine.clock();
  let applied = false;
  const after = await edit(engine, await findMemory(engine, id), async (memory, writer) => {
    const recalls = session ? [] : await writer.usage.queries(RECENT_QUERIES);
    const recall = recalls.find(({ candidates }) => candidates.some((candidate) => candidate.id === memory.id));
    const occasion = session ?? recall?.id ?? localDay(now.toISOString());
    applied = await writer.usage.addFeedback({ memoryId: memory.id, kind, occasion, at: now.toISOString() });
    if (!applied) return memory;

    const helps = kind === "used";
    const importance = toHundredths(memory.importance + (helps ? 1 : -1) * engine.config.tuning.feedback[kind]);
    const stated = [...new Set([...memory.stated, "importance"])];
    // A retired memory is left as it is, so that `undo` after `wrong` brings it back.
    const revised =
      memory.status === "active"
        ? await revise(writer, memory, { importance, stated }, { action: "updated", reason: "feedback" })
        : memory;
    await writer.memories.note(memory.id, helps ? { helped: memory.helped + 1 } : { failed: memory.failed + 1 });
    if (helps) await noteUse(writer, memory, now);
    return revised;
  });
  return { id: after.id, applied, importance: after.importance };
}

export async function feedbackStats(engine: Engine, selection: Selection): Promise<FeedbackStats> {
  const byKind = { used: 0, ignored: 0, corrected: 0 };
  const lists = await inTurn((await forReading(engine, selection)).namespaces, async ({ id }) => {
    const { usage, memories } = engine.store.read(id);
    const feedback = await usage.feedback();
    for (const { kind } of feedback) byKind[kind]++;
    return memories.byIds([...new Set(feedback.map(({ memoryId }) => memoryId))]);
  });
  const rated = lists
    .flat()
    .map((memory) => ({
      id: memory.id,
      abstract: tiersOf(memory).abstract,
      usefulness: memory.helped / (memory.helped + memory.failed || 1),
    }))
    .sort((a, b) => b.usefulness - a.usefulness);
  return {
    total: byKind.used + byKind.ignored + byKind.corrected,
    memories: rated.length,
    byKind,
    usefulness: rated.length > 0 ? rated.reduce((sum, { usefulness }) => sum + usefulness, 0) / rated.length : null,
    mostUseful: rated.filter(({ usefulness }) => usefulness >= 0.5).slice(0, RATED),
    leastUseful: rated
      .filter(({ usefulness }) => usefulness < 0.5)
      .reverse()
      .slice(0, RATED),
  };
}
