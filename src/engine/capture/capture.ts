// Captures one conversation from where the last run stopped.

import { existsSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { setImmediate } from "node:timers/promises";
import type { Curation, Occasion, Progress, Visit } from "../../model/capture.ts";
import type { Step } from "../../model/conversation.ts";
import { LIMITS } from "../../model/limits.ts";
import type { Recording } from "../../model/recording.ts";
import { foldersUpFrom } from "../../providers/folders.ts";
import { findRepository, repositoryAround } from "../../providers/git.ts";
import type { Transcript } from "../../providers/hosts/transcript.ts";
import { READERS } from "../../providers/hosts/transcripts.ts";
import type { Conversation } from "../../store/journal/conversations.ts";
import { Redactor } from "../../text/redact.ts";
import { target } from "../access/namespaces.ts";
import type { Engine } from "../engine.ts";
import { unpurgedSteps } from "../erase/keep-out.ts";
import { afterCompaction, withRedacted } from "../loop/given.ts";
import { pauseAt } from "../loop/pause.ts";
import { projectFolderOf, type Route, strictestMode } from "../loop/scope.ts";
import { survivingFolder, workingIn } from "../projects/locate.ts";
import { deliver } from "../team/deliver.ts";
import { cleanSteps } from "./clean.ts";
import { type Harvest, harvest } from "./harvest.ts";
import { standingIn, toppedUp, underEarlierRefs } from "./spooled.ts";
import { emptyTrail, handoffOf } from "./trail.ts";

export type Captured = Pick<Curation, "turns" | "added" | "memories">;

export interface CaptureOptions {
  occasion: Occasion;
  /** What the transcript says of itself, where that has been read. */
  header?: Pick<Transcript, "cwd" | "branch">;
  dryRun?: boolean;
  /** Called after each batch. Capture stops if it throws. */
  onBatch?(): Promise<void>;
}

/** By the last request for its capture. A transcript that no hook announced has had none. */
const ENDED_BY: Partial<Record<Occasion, Recording["ending"]>> = { end: "host", silence: "silence" };

export function addUp(total: Captured, { turns, added, memories }: Captured): void {
  total.turns += turns;
  total.added += added;
  total.memories.push(...memories.slice(0, LIMITS.results - total.memories.length));
}

async function preview(engine: Engine, namespace: string | undefined, { turns, finds }: Harvest): Promise<Captured> {
  const { name } = await target(engine, namespace);
  const memories = finds.map(({ category, content }) => ({ id: null, namespace: name, category, content }));
  return { turns: turns.length, added: memories.length, memories };
}

/** Steps in a row that belong to one project, and a folder of that. */
interface Run {
  folder: string;
  steps: Step[];
}

/** Leaves out what a rule keeps out. `folderOf` says where a step was taken. */
async function runsOf(
  engine: Engine,
  route: Route,
  steps: readonly Step[],
  folderOf: (step: Step) => string,
): Promise<Run[]> {
  const runs: Run[] = [];
  const routed = new Map<string, string | undefined>();
  for (const step of steps) {
    const current = runs.at(-1)?.folder ?? route.current;
    const byPerson = step.kind === "message" && step.role === "user";
    const key = JSON.stringify([current, folderOf(step), byPerson]);
    if (!routed.has(key)) {
      const visited = [...new Set([...route.visited, ...runs.map(({ folder }) => folder)])];
      routed.set(key, await projectFolderOf(engine, { ...route, current, visited }, folderOf(step), byPerson));
    }
    const folder = routed.get(key);
    if (folder === undefined) continue;
    if (folder !== runs.at(-1)?.folder) runs.push({ folder, steps: [] });
    runs.at(-1)?.steps.push(step);
  }
  return runs;
}

/** The one repository below a plain folder that the edits are all in. */
function repositoryEdited(folder: string, edits: string[]): string | undefined {
  if (edits.length === 0 || !existsSync(folder) || repositoryAround(folder)) return undefined;
  const [only, ...others] = new Set(edits.map((path) => findRepository(dirname(path))?.worktree));
  return only && others.length === 0 && [...foldersUpFrom(only)].includes(folder) ? only : undefined;
}

/**
 * Gives each step its folder. A request that was made in a parent folder and carried out in one repository counts as
 * made there, since not every agent changes folder to work.
 */
function located(steps: readonly Step[], agentFolder: string, current: string): Step[] {
  const exchanges: Step[][] = [];
  let here = current;
  for (const step of steps) {
    const isRequest = step.kind === "message" && step.role === "user";
    if (isRequest || exchanges.length === 0) exchanges.push([]);
    here = step.folder ?? (isRequest ? agentFolder : here);
    exchanges.at(-1)?.push({ ...step, folder: here });
  }
  return exchanges.flatMap((exchange) => {
    const absolute = exchange.map((step) =>
      step.kind === "edit" ? { ...step, path: resolve(step.folder as string, step.path) } : step,
    );
    const edits = absolute.flatMap((step) => (step.kind === "edit" ? step.path : []));
    const asked = exchange[0]?.folder as string;
    const repository = repositoryEdited(asked, edits);
    return repository
      ? absolute.map((step) => (step.folder === asked ? { ...step, folder: repository } : step))
      : exchange;
  });
}

/** Sets the work so far aside, and takes up that of the folder's project. */
function moveTo(progress: Progress, folder: string | undefined): void {
  const { folder: from, project, trail, recent, left = [] } = progress;
  if (folder === from) return;
  const next = left.find((visit) => visit.folder === folder) ?? { trail: emptyTrail(), recent: [] };
  progress.left = [...left.filter((visit) => visit !== next), { folder: from, project, trail, recent }];
  Object.assign(progress, { project: undefined, ...next, folder });
}

export async function capture(caller: Engine, conversation: Conversation, options: CaptureOptions): Promise<Captured> {
  const { id, host, key, given, transcript: path } = conversation;
  const { occasion, header, dryRun } = options;
  const start = survivingFolder(conversation);
  const { conversations, activity } = await caller.journal();
  const total: Captured = { turns: 0, added: 0, memories: [] };
  const agentFolder = header?.cwd || conversation.cwd;
  const namespace = conversation.namespace ?? undefined;
  const firstMode = await strictestMode(workingIn(caller, start), namespace, agentFolder);
  if (firstMode === "off") return total;

  const [pauses, spooled] = [await activity.pauses(), await conversations.spooled(id)];
  const progress: Progress = conversation.progress ?? { trail: emptyTrail(), recent: [] };
  const visits = (): Visit[] => [progress, ...(progress.left ?? [])];
  const folderOf = ({ folder }: Pick<Visit, "folder">): string => folder ?? start;
  // The folders in another machine's transcript mean nothing here.
  const isFixed = Boolean(namespace) || (agentFolder !== conversation.cwd && !existsSync(agentFolder));
  const route = (): Route => ({ start, current: folderOf(progress), visited: visits().map(folderOf), isFixed });
  const enter = (folder: string): Engine => {
    moveTo(progress, folder === start ? undefined : folder);
    return workingIn(caller, folder);
  };
  /** The hooks have noted each step under its project's folder, which is not where a command ran. */
  const spooledRuns = async (): Promise<Run[]> =>
    (await runsOf(caller, route(), spooled.steps, folderOf)).map((run) => ({
      ...run,
      steps: run.steps.map(({ folder, ...step }) => step),
    }));
  const stepsIn = (runs: Run[], visit: Visit): Step[] =>
    runs.flatMap(({ folder, steps }) => (folder === folderOf(visit) ? steps : []));

  const store = async (visit: Visit, found: Harvest, trail = visit.trail): Promise<void> => {
    const engine = workingIn(caller, folderOf(visit));
    if (dryRun) return addUp(total, await preview(engine, namespace, found));
    const mode = visit.folder ? await strictestMode(engine, namespace, visit.folder) : firstMode;
    // Some of a host's subcommands end a session that never began.
    if (mode === "off" || !(trail.startedAt || given?.session)) return;
    const { startedAt, seenAt, commands } = trail;
    const news = {
      isOver: !conversation.live,
      ending: conversation.live ? undefined : ENDED_BY[conversation.occasion ?? "look"],
      loaded: folderOf(given ?? {}) === engine.cwd ? given?.loaded : undefined,
      startedAt,
      seenAt,
      commands,
      branch: visit.folder ? undefined : header?.branch,
      handoff: handoffOf(trail),
    };
    const recorded = await deliver(engine, { host, key, namespace, sealed: mode === "sealed", ...found, ...news });
    visit.project ??= (await target(engine, namespace)).name;
    addUp(total, { ...recorded, added: recorded.memories.length });
  };
  const saveProgress = async (): Promise<void> => (dryRun ? undefined : conversations.putProgress(id, progress));

  const redactor = new Redactor(conversation.given?.redacted);
  const batches = path && existsSync(path) ? READERS[host].read({ host, key, path }, progress.watermark) : [];
  for await (const { steps, watermark, isFirst } of batches) {
    if (isFirst && progress.watermark) {
      enter(start);
      for (const visit of visits()) Object.assign(visit, { trail: emptyTrail(), recent: [] });
    }
    const unpaused = located(steps, agentFolder, progress.folder ?? agentFolder).filter(
      ({ at }) => !pauseAt(pauses, at),
    );
    const takenIn = ({ folder = agentFolder }: Step): string => (folder === agentFolder ? start : folder);
    for (const run of await runsOf(caller, route(), unpaused, takenIn)) {
      const engine = enter(run.folder);
      const clean = underEarlierRefs(
        progress,
        await cleanSteps(engine, run.steps, progress.folder ?? agentFolder, redactor),
      );
      const found = harvest(progress, await unpurgedSteps(engine, namespace, clean));
      await store(progress, found, toppedUp(progress.trail, stepsIn(await spooledRuns(), progress)));
    }
    if (redactor.hasLearned && !dryRun)
      await conversations.changeGiven(id, (given) => withRedacted(given, redactor.hashes));
    progress.watermark = watermark;
    progress.hasTranscript ||= steps.length > 0;
    await saveProgress();
    if (conversation.live && steps.some(({ kind }) => kind === "compaction"))
      await conversations.changeGiven(id, afterCompaction);
    await options.onBatch?.();
    await setImmediate();
  }

  const isSettled = occasion !== "look" && !dryRun;
  const standsIn = isSettled && !progress.hasTranscript;
  const [ahead, last] = [await spooledRuns(), folderOf(progress)];
  for (const { folder, steps } of ahead) {
    enter(folder);
    if (standsIn) await store(progress, harvest(progress, standingIn(progress, steps)));
  }
  if (!standsIn) enter(last);
  for (const visit of visits()) {
    const trail = toppedUp(visit.trail, standsIn ? [] : stepsIn(ahead, visit));
    if (isSettled) visit.trail = { ...trail, failures: visit.trail.failures };
    if (isSettled && occasion === "end") visit.recent = [];
    await store(visit, { turns: [], finds: [] }, trail);
  }
  await saveProgress();
  if (isSettled) await conversations.unspool(id, spooled.through);
  return total;
}
