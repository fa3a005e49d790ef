// The health of this machine: its hooks, its capture queue and its LLM usage.

import { HOSTS } from "../../model/conversation.ts";
import type { Silence } from "../../model/hooks.ts";
import { type LlmUsage, type LlmUsageInput, modelLabel, USAGE_GROUPS } from "../../model/llm.ts";
import type { MachineHealth, MachineHealthInput } from "../../model/overview.ts";
import type { Check } from "../../model/repair.ts";
import { DAY_MS, readPeriod, toIso } from "../../text/dates.ts";
import { checkSkipped } from "../capture/skipped.ts";
import { engineAtHome, onThisMachine, seesMachine } from "../core/at-home.ts";
import { silenceOf } from "../core/automation.ts";
import type { Engine } from "../core/engine.ts";
import { checkStrays } from "../core/strays.ts";
import { workingFolderOf } from "../core/working-folder.ts";
import { checkLlm, llmTrouble, today } from "../llm/status.ts";
import { checkRemote, checkSync, keptHealth } from "../sync/status.ts";
import { checkServer, replicasHealth } from "../sync/team/status.ts";
import { checkModelCheaply } from "./model-check.ts";
import { checkHosts, type Examined, examineHosts } from "./setup/checks.ts";

const LONG_WAIT_MS = 5 * 60_000;
const PAUSED = "Tenax is paused. Run `tenax resume`.";
const USUAL_DAYS = 30;

function checksOf(silence: Silence | null): Check[] {
  const details = [
    ...(silence?.pause ? [PAUSED] : []),
    ...(silence?.rules.length ? ["A rule has this folder off. See `tenax rules list`."] : []),
  ];
  return details.map((detail) => ({ name: "hooks", status: "reduced", detail }));
}

const checkPause = async (engine: Engine): Promise<Check[]> => checksOf(await silenceOf(engine));

async function checkQueue(engine: Engine): Promise<Check[]> {
  const queued = await (await engine.localState()).conversations.queued();
  const overdue = queued.filter(({ dueAt }) => Date.parse(dueAt ?? "") < engine.clock().getTime() - LONG_WAIT_MS);
  const detail = `${overdue.length} waiting since ${overdue[0]?.dueAt}, with no daemon at work. Run \`tenax curate\`.`;
  return overdue.length > 0 ? [{ name: "capture", status: "reduced", detail }] : [];
}

/** The problems that stop injection or capture. */
export async function checkAgents(engine: Engine): Promise<Check[]> {
  return (
    await Promise.all(
      [checkPause, checkHosts, checkQueue, checkSkipped, checkLlm, checkServer, checkStrays, checkSync].map((check) =>
        check(engine),
      ),
    )
  ).flat();
}

export async function llmUsage(engine: Engine, { since, by, limit }: LlmUsageInput): Promise<LlmUsage> {
  const now = engine.clock();
  const from = toIso(since ? (await readPeriod(since, now)).start : now.getTime() - USUAL_DAYS * DAY_MS);
  const settings = engine.config.llm;
  const { spending } = await engine.localState();
  return {
    model: settings ? modelLabel(settings) : null,
    today: { tokens: await spending.spentOn(today(engine)), cap: settings?.dailyTokens ?? null },
    waiting: await spending.jobs.waiting(),
    trouble: (await llmTrouble(engine)) ?? null,
    totals: await spending.totals(from, by ? [by] : USAGE_GROUPS),
    failures: await spending.failures(from, limit),
    actions: await spending.actions(from, limit),
  };
}

type Machine = NonNullable<MachineHealth["machine"]>;

function hostHealth({ host, status, findings, activity }: Examined): Machine["hosts"][number] {
  return {
    host,
    status,
    hasHooks: HOSTS.some((hooked) => hooked === host),
    firedAt: activity?.firedAt ?? null,
    event: activity?.event ?? null,
    lastCapture: activity?.capturedAt
      ? { at: activity.capturedAt, turns: activity.turns ?? 0, memories: activity.memories ?? 0 }
      : null,
    problems: [...new Set(findings.filter((finding) => finding.status !== "ok").map(({ detail }) => detail))],
  };
}

function verdictOf(silence: Silence | null, hosts: Examined[], others: Pick<Check, "status">[]): Machine["verdict"] {
  const statuses = [...hosts, ...others].map(({ status }) => status);
  const setUp = hosts.filter(({ isSetUp }) => isSetUp).map(hostHealth);
  if (silence) return silence.pause ? "paused" : "off";
  if (statuses.includes("error")) return "broken";
  if (setUp.length === 0) return "not-set-up";
  if (setUp.every(({ hasHooks, firedAt }) => hasHooks && !firedAt)) return "waiting";
  return statuses.includes("reduced") ? "reduced" : "working";
}

/** As `doctor` finds it in the project's folder, without the slow checks, since a page keeps asking. */
export async function machineHealth(caller: Engine, { namespace }: MachineHealthInput): Promise<MachineHealth> {
  if (!seesMachine(caller)) return { machine: null };
  const cwd = namespace ? undefined : workingFolderOf(caller)?.path;
  const engine = cwd ? (await onThisMachine(caller)).with({ cwd }) : await engineAtHome(caller, namespace);
  const checkouts = namespace ? [] : await engine.store.catalogue.checkouts(engine.principal);
  const hosts = await examineHosts(
    engine,
    checkouts.map(({ path }) => path),
  );
  const silence = await silenceOf(engine);
  const queue = (await checkQueue(engine)).map((check) => ({ ...check, detail: `Capture has ${check.detail}` }));
  const problems = [...checksOf(silence), ...queue, ...(await checkSkipped(engine))];
  const sync = [...(await keptHealth(engine)), ...(await replicasHealth(engine))].map((remote) => {
    const { status, detail } = checkRemote(remote);
    return { status, detail, address: remote.address, syncedAt: remote.syncedAt };
  });
  const [model, llm] = [await checkModelCheaply(engine), await checkLlm(engine)];
  const { failures, actions, ...usage } = await llmUsage(engine, { by: "day", limit: 0 });
  return {
    machine: {
      verdict: verdictOf(silence, hosts, [...problems, model, ...sync, ...llm]),
      hosts: hosts.map(hostHealth),
      problems: problems.map(({ detail }) => detail),
      model,
      sync,
      llm: { ...usage, trouble: llm.find(({ status }) => status !== "ok")?.detail ?? null },
    },
  };
}
