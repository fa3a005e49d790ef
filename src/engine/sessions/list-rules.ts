// Lists the standing rules, and finds which of them a session is given by composing its start block.
import type { StandingRules, StandingRulesInput } from "../../model/standing-rules.ts";
import { engineAtHome, seesMachine } from "../core/at-home.ts";
import { silenceOf } from "../core/automation.ts";
import type { Engine } from "../core/engine.ts";
import { forReading } from "../core/namespaces.ts";
import { present } from "../core/records.ts";
import { shownUrl, teamOf } from "../core/team.ts";
import { composed, strongest } from "./context.ts";
import { isCaptured, sessionsNeeding } from "./standing.ts";

async function hindrances(caller: Engine, project: string): Promise<Pick<StandingRules, "silence" | "server">> {
  if (!seesMachine(caller)) return { silence: null, server: null };
  const engine = await engineAtHome(caller.with({ readOnly: true }), project);
  const team = await teamOf(engine);
  return { silence: await silenceOf(engine), server: team ? shownUrl(team) : null };
}

export async function listStandingRules(engine: Engine, input: StandingRulesInput): Promise<StandingRules> {
  const reading = await forReading(engine, input);
  const best = await strongest(engine, reading.namespaces);
  const budget = engine.config.tuning.hooks.contextTokens;
  // With a deadline, tokens are counted as a hook counts them.
  const block = budget > 0 ? await composed(engine.with({ hasDeadline: true }), reading, best, { budget }) : undefined;
  const given = new Set(block?.memories.map(({ id }) => id));
  const sessions = await sessionsNeeding(engine, best.standing, best.captured);
  const rules = best.standing.map((held, index) => ({
    ...present(held),
    isCaptured: isCaptured(held.memory),
    sessions: sessions[index] as number,
    isGiven: given.has(held.memory.id),
  }));
  return {
    namespace: reading.name,
    rules,
    tokens: block?.tokens ?? 0,
    budget,
    ...(await hindrances(engine, reading.name)),
  };
}
