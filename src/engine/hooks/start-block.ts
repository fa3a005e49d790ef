// What a context window starts with: a session's, the same session's after a compaction, or a sub-agent's.
import type { InjectionState, SessionState } from "../../model/capture.ts";
import type { HookEvent } from "../../model/conversation.ts";
import { LIMITS } from "../../model/limits.ts";
import { FILES_CHANGED } from "../../model/session.ts";
import { shorten } from "../../text/shorten.ts";
import { estimateTokens } from "../../text/tokens.ts";
import { lastResultOf, openWorkOf } from "../capture/handoff.ts";
import { emptySessionState, withHookSteps } from "../capture/session-state.ts";
import type { Engine } from "../core/engine.ts";
import { Envelope, quoted } from "../search/envelope.ts";
import { handoffIn } from "../sessions/resume.ts";
import { type InjectedText, knownTo, NO_TEXT, withinHostLimit } from "./inject.ts";

/** The most of the budget that the session's own state takes after a compaction. The standing rules need the rest. */
const OWN_SHARE = 0.6;
/** The most of that which the goal, the open work and the last result may each take. */
const PART_SHARE = 0.25;

/** The session's work in the current project. It includes what the hooks have seen since the last capture. */
async function ownState(engine: Engine, { host, key }: HookEvent, { folder }: InjectionState): Promise<SessionState> {
  const { conversations } = await engine.localState();
  const conversation = await conversations.byKey(host, key);
  if (!conversation) return emptySessionState();
  const { progress, id, cwd } = conversation;
  const isHere = (each: { folder?: string }): boolean => (each.folder ?? cwd) === (folder ?? cwd);
  const visit = progress ? [progress, ...(progress.left ?? [])].find(isHere) : undefined;
  const { steps } = await conversations.spooled(id);
  return withHookSteps(visit?.trail ?? emptySessionState(), steps.filter(isHere));
}

/**
 * A host's summary paraphrases, and is apt to drop a constraint. So the user's messages come back in their own words,
 * whatever the language.
 */
function ownBlock(state: SessionState, budget: number): { text: string; tokens: number } {
  const [goal = state.goal, ...later] = state.instructions ?? [];
  const open = openWorkOf(state);
  if (!goal && open.length === 0) return NO_TEXT;
  const envelope = new Envelope(estimateTokens, budget);
  envelope.add("## This Session, Before It Was Compacted");
  if (goal) envelope.addCut("Goal: ", goal, PART_SHARE * budget);
  const floor = envelope.remaining - PART_SHARE * budget;
  for (const line of open) envelope.add(quoted(line), envelope.remaining - floor);
  const result = lastResultOf(state);
  if (result) envelope.addCut("Last result: ", result, PART_SHARE * budget);

  const heading = "The user then said, oldest first:";
  const lines = later.map((text) => `- ${quoted(text)}`);
  let room = envelope.remaining - estimateTokens(`${heading}\n`);
  // The latest is the current request. Of the others the short ones go first, since those are the constraints.
  const byPriority = [...lines.slice(-1), ...lines.slice(0, -1).sort((a, b) => a.length - b.length)];
  const chosen = byPriority.filter((line) => {
    const fits = estimateTokens(`${line}\n`) <= room;
    if (fits) room -= estimateTokens(`${line}\n`);
    return fits;
  });
  if (chosen.length > 0) envelope.add(heading);
  for (const line of lines) if (chosen.includes(line)) envelope.add(line);
  if (state.files.length > 0) envelope.addCut(FILES_CHANGED, state.files.join(", "));
  return envelope.seal();
}

/** With `forSubagent` it holds only the standing rules: a sub-agent has a task of its own, and takes over no work. */
export async function startBlock(
  engine: Engine,
  event: HookEvent,
  injected: InjectionState,
  forSubagent = false,
): Promise<InjectedText> {
  const total = withinHostLimit(event.host, engine.config.tuning.hooks.contextTokens);
  if (total === 0) return NO_TEXT;
  const own = injected.ownStateDue ? ownBlock(await ownState(engine, event, injected), OWN_SHARE * total) : NO_TEXT;
  const asked = {
    budget: Math.max(1, total - own.tokens),
    session: injected.session,
    exclude: injected.memories.slice(-LIMITS.bulkItems),
    known: shorten(`${own.text}\n\n${knownTo(engine, event)}`, LIMITS.knownBytes).trim(),
  };
  const full = await engine.call("context", { ...asked, ...(forSubagent && { rulesOnly: true }) });
  const handoff = handoffIn(full);
  // A session that is resumed still has the handoff that it began with.
  const isRepeat = handoff !== null && handoff === injected.loaded?.handoff && !injected.ownStateDue;
  const result = isRepeat ? await engine.call("context", { ...asked, rulesOnly: true }) : full;
  return {
    text: [own.text, result.text].filter(Boolean).join("\n"),
    tokens: own.tokens + result.tokens,
    memories: result.memories.map(({ id, abstract, isRule }) => ({ id, abstract, ...(isRule && { type: "rule" }) })),
    loaded: { at: engine.clock().toISOString(), handoff },
  };
}
