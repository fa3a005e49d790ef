import type { Check } from "../../model/health.ts";
import { checkSkipped } from "../capture/skipped.ts";
import type { Engine } from "../engine.ts";
import { checkLlm } from "../llm/health.ts";
import { checkStrays } from "../projects/strays.ts";
import { checkHosts } from "../setup/checks.ts";
import { checkOutbox, checkServer } from "../team/checks.ts";
import { automation } from "./pause.ts";

const LONG_WAIT_MS = 5 * 60_000;
export const PAUSED = "Tenax is paused. Run `tenax resume`.";

async function checkPause(engine: Engine): Promise<Check[]> {
  const { paused, mode } = await automation(engine);
  const details = [
    ...(paused ? [PAUSED] : []),
    ...(mode === "off" ? ["a rule has this folder off. See `tenax rules list`."] : []),
  ];
  return details.map((detail) => ({ name: "hooks", status: "reduced", detail }));
}

export async function checkQueue(engine: Engine): Promise<Check[]> {
  const queued = await (await engine.journal()).conversations.queued();
  const overdue = queued.filter(({ dueAt }) => Date.parse(dueAt ?? "") < engine.clock().getTime() - LONG_WAIT_MS);
  const detail = `${overdue.length} waiting since ${overdue[0]?.dueAt}, with no daemon at work. Run \`tenax curate\`.`;
  return overdue.length > 0 ? [{ name: "capture", status: "reduced", detail }] : [];
}

/** What keeps memory from reaching the agents, or coming from them. */
export async function checkAgents(engine: Engine): Promise<Check[]> {
  return (
    await Promise.all(
      [checkPause, checkHosts, checkQueue, checkSkipped, checkLlm, checkServer, checkOutbox, checkStrays].map((check) =>
        check(engine),
      ),
    )
  ).flat();
}
