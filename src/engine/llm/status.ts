// Whether the LLM can be used: its daily budget, the back-off after failures, and what `doctor` says of them. The
// session-start hook reads this, so it loads little.
import { isHost, type LlmSettings, modelLabel } from "../../model/llm.ts";
import type { Check } from "../../model/repair.ts";
import type { Ending } from "../../store/local/spending.ts";
import { localDay } from "../../text/dates.ts";
import type { Engine } from "../core/engine.ts";

/** After so many failures in a row, one try in this many minutes. */
const BACKOFF_MINUTES = [1, 5, 15, 60, 60, 360];
/** A single failure is usually transient. */
const FAILURES_WORTH_TELLING = 2;

/** Named after the cap, so that a higher one takes effect at once. */
const capChore = ({ dailyTokens }: LlmSettings): string => `llm-cap-${dailyTokens}`;

export const today = (engine: Engine): string => localDay(engine.clock().toISOString());

export function secondsFromNow(engine: Engine, seconds: number): string {
  return new Date(engine.clock().getTime() + seconds * 1000).toISOString();
}

export async function noteCapSpent(engine: Engine, settings: LlmSettings): Promise<void> {
  await (await engine.localState()).activity.noteDone(capChore(settings), engine.clock().toISOString());
}

export async function isCapSpent(engine: Engine, settings: LlmSettings): Promise<boolean> {
  const spentAt = await (await engine.localState()).activity.lastDone(capChore(settings));
  return spentAt !== undefined && localDay(spentAt) === today(engine);
}

async function failureStreak(engine: Engine, settings: LlmSettings): Promise<Ending[]> {
  return (await engine.localState()).spending.failureStreak(modelLabel(settings), BACKOFF_MINUTES.length);
}

export async function isBackingOff(engine: Engine, settings: LlmSettings): Promise<boolean> {
  const streak = await failureStreak(engine, settings);
  const minutes = BACKOFF_MINUTES[streak.length - 1] ?? 0;
  return streak[0] !== undefined && secondsFromNow(engine, -60 * minutes) < streak[0].endedAt;
}

async function troubleOf(engine: Engine, settings: LlmSettings, failures: number): Promise<string | undefined> {
  const streak = await failureStreak(engine, settings);
  if (streak.length >= failures)
    return `The LLM (${modelLabel(settings)}) is failing: ${streak[0]?.error}. Its work is kept. Fix that, then run \`tenax curate\`.`;
  if (!(await isCapSpent(engine, settings))) return undefined;
  return `The LLM has reached its cap of ${settings.dailyTokens} tokens for today. Its work waits for tomorrow, or for a higher llm.dailyTokens.`;
}

/** One line for the user, when the LLM keeps failing or its cap is spent. */
export async function llmTrouble(engine: Engine): Promise<string | undefined> {
  return engine.config.llm && troubleOf(engine, engine.config.llm, FAILURES_WORTH_TELLING);
}

async function lackOf({ config: { env, home } }: Engine, settings: LlmSettings): Promise<string | undefined> {
  const { provider, apiKeyEnv } = settings;
  if (!isHost(provider))
    return apiKeyEnv && !env[apiKeyEnv]?.trim() ? `${apiKeyEnv} is not set. Put your key in it.` : undefined;
  const program = (await import("../../hosts/headless.ts")).programOf(provider, settings, home);
  const found = (await import("../../providers/system/on-path.ts")).isOnPath(program, env);
  return found ? undefined : `${program} was not found. Install it, or give its path as llm.command.`;
}

/** Calls no model, and so costs nothing. */
export async function checkLlm(engine: Engine): Promise<Check[]> {
  const settings = engine.config.llm;
  if (!settings) return [{ name: "llm", status: "ok", detail: "off" }];
  const trouble = (await lackOf(engine, settings)) ?? (await troubleOf(engine, settings, 1));
  if (trouble) return [{ name: "llm", status: "reduced", detail: trouble }];
  const { spending } = await engine.localState();
  const [spent, waiting] = [await spending.spentOn(today(engine)), await spending.jobs.waiting()];
  const detail = `${modelLabel(settings)}: ${spent} of ${settings.dailyTokens} tokens today, ${waiting} waiting`;
  return [{ name: "llm", status: "ok", detail }];
}
