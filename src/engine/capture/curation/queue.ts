// Runs the jobs that wait for the LLM.

import { LIMITS } from "../../../model/limits.ts";
import type { LlmSettings } from "../../../model/llm.ts";
import type { Job, JobKey } from "../../../store/local/llm-jobs.ts";
import { isPaused } from "../../core/automation.ts";
import type { Engine } from "../../core/engine.ts";
import { allNamespaces } from "../../core/namespaces.ts";
import type { Setback, Sitting } from "../../llm/ask.ts";
import { isBackingOff, isCapSpent, secondsFromNow } from "../../llm/status.ts";
import { orSkip } from "../skipped.ts";
import type { Step } from "./steps.ts";

const SWEEP = "llm-conflicts";
const SWEEP_SECONDS = 300;
/** A step that fails although the model answered others this often in between is itself the cause. */
const MOST_REVIVALS = 2;

export interface WorkOptions {
  signal?: AbortSignal;
  /** The user asked for it: do not wait out a cooldown or an earlier failure. The cap still holds. */
  ignoreCooldown?: boolean;
}

type Work = Omit<Sitting, "namespace"> & WorkOptions;

async function queueConflicts(engine: Engine, atOnce: boolean): Promise<void> {
  const { activity, spending } = await engine.localState();
  if (!atOnce && ((await activity.lastDone(SWEEP)) ?? "") > secondsFromNow(engine, -SWEEP_SECONDS)) return;
  await activity.noteDone(SWEEP, engine.clock().toISOString());
  for (const { id: namespaceId } of await allNamespaces(engine)) {
    for (const { id, createdAt } of await engine.store.read(namespaceId).conflicts.latest("open", LIMITS.bulkItems))
      await spending.jobs.addOnce({ namespaceId, subject: id, purpose: "conflict" }, createdAt, "waiting");
  }
}

async function stepOf(work: Work, job: Job): Promise<Step> {
  const { logAction, maySee } = await import("../../llm/ask.ts");
  const namespace = await work.engine.store.catalogue.byId(job.namespaceId);
  if (!namespace || !(await maySee(work.engine, work.settings, namespace)))
    return { progress: { position: job.position, finished: true } };
  const sitting = { ...work, namespace };
  const step =
    job.purpose === "curation"
      ? await (await import("./steps.ts")).curateNext(sitting, job)
      : await (await import("./steps.ts")).arbitrate(sitting, job);
  if (step.setback !== "failed" || job.revivals < MOST_REVIVALS) return step;
  const reason = "The model keeps failing on this part alone.";
  await logAction(sitting, job.purpose, { action: "skipped", record: job.subject, reason });
  return { progress: step.progress };
}

/** Takes the job step by step, under its lease. */
async function runJob(work: Work, key: JobKey): Promise<Setback | undefined> {
  const { engine, ignoreCooldown = false } = work;
  const { jobs } = (await engine.localState()).spending;
  while (!work.signal?.aborted) {
    const job = await jobs.ifDue(key, engine.clock().toISOString(), ignoreCooldown);
    if (!job) return undefined;
    const { progress, setback } = await stepOf(work, job).catch(async (error) => {
      await jobs.fail(job);
      throw error;
    });
    if (setback === "failed") await jobs.fail(job);
    if (!setback) await jobs.advance(job, progress);
    if (setback || progress.finished) return setback;
  }
  return "held";
}

async function mayWork(engine: Engine, settings: LlmSettings, ignoreCooldown: boolean): Promise<boolean> {
  if (engine.readOnly || (await isPaused(engine)) || (await isCapSpent(engine, settings))) return false;
  return ignoreCooldown || !(await isBackingOff(engine, settings));
}

/** Does all that is due, and stops at the model's first failure. When idle it only reads the local state. */
export async function runLlmWork(engine: Engine, options: WorkOptions = {}): Promise<Sitting["counts"]> {
  const settings = engine.config.llm;
  const { ignoreCooldown = false } = options;
  const counts = { calls: 0, actions: 0 };
  if (!settings || !(await mayWork(engine, settings, ignoreCooldown))) return counts;
  await queueConflicts(engine, ignoreCooldown);
  const { spending, leases } = await engine.localState();
  for (const key of await spending.jobs.due(engine.clock().toISOString(), ignoreCooldown)) {
    const run = (): Promise<Setback | undefined> => runJob({ ...options, engine, settings, counts }, key);
    const lease = `llm ${key.namespaceId} ${key.subject}`;
    const [setback] = await orSkip(engine, "job", async () => [await leases.tryHolding(lease, run)]);
    if (setback) break;
  }
  return counts;
}
