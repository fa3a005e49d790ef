// Replays the sample's four months through the real engine, so that everything in the dashboard is really derived.
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { workQueue } from "../../engine/capture/queue.ts";
import type { Engine } from "../../engine/core/engine.ts";
import { answerHook } from "../../engine/hooks/hook.ts";
import type { HookEventType } from "../../model/conversation.ts";
import { GLOBAL } from "../../model/namespace.ts";
import { openEngine } from "../../operations/invoke.ts";
import { type Tenax, tenaxOn } from "../../operations/library.ts";
import { DAY_MS } from "../../text/dates.ts";
import type { Isolated } from "../temporary-home.ts";
import { everywhere } from "./everywhere.ts";
import { storefront } from "./storefront.ts";
import type { Note, SampleProject, Talk } from "./story.ts";
import { telemetry } from "./telemetry.ts";
import { trailhead } from "./trailhead.ts";

const PROJECTS = [everywhere, storefront, telemetry, trailhead];
const AGENTS = ["claude-code", "codex", "claude-code", "gemini", "opencode"];
const UPKEEP_DAYS_AGO = [60, 6.5];
const SET_UP_DAYS_AGO = 122;
const STEP_MS = 40_000;
const HOOK_PATIENCE_MS = 60_000;

type Happening = [daysAgo: number, happen: () => Promise<unknown>];

/** An agent working in one project's folder. */
interface Desk {
  engine: Engine;
  tenax: Tenax;
  /** The ids of the notes that have a key. */
  ids: Map<string, string>;
  passTime(): void;
}

function writeFiles(folder: string, files: Record<string, string | null> = {}): void {
  for (const [name, text] of Object.entries(files)) {
    const path = join(folder, name);
    mkdirSync(dirname(path), { recursive: true });
    if (text === null) rmSync(path);
    else writeFileSync(path, text);
  }
}

function lifeOf({ tenax, ids }: Desk, namespace: string, note: Note, position: number): Happening[] {
  const [daysAgo, category, content, { key = content, links = [], feedback = [], uses = 0, ...details } = {}] = note;
  const idOf = (name: string): string => ids.get(name) as string;
  const save = async (): Promise<void> => {
    const agent = AGENTS[position % AGENTS.length];
    ids.set(key, (await tenax.save({ namespace, category, content, agent, ...details })).id);
    for (const [type, other] of links) await tenax.relate({ source: idOf(key), target: idOf(other), type });
  };
  const later = (index: number, count: number): number => daysAgo * (1 - (index + 1) / (count + 0.4));
  return [
    [daysAgo, save],
    ...Array.from({ length: uses }, (_, use): Happening => [later(use, uses), () => tenax.get({ id: idOf(key) })]),
    ...feedback.map(
      (kind, index): Happening => [
        later(index, feedback.length + 1),
        () => tenax.giveFeedback({ id: idOf(key), kind, session: `occasion-${index}` }),
      ],
    ),
  ];
}

async function converse({ engine, tenax, passTime }: Desk, talk: Talk): Promise<void> {
  const conversation = { host: talk.host, key: `sample-${talk.daysAgo}`, cwd: engine.cwd, transcript: null };
  const fire = async (name: string, type: HookEventType): Promise<void> => {
    passTime();
    const { queued } = await answerHook(engine, { ...conversation, name, ...type }, Date.now() + HOOK_PATIENCE_MS);
    if (queued) await workQueue(engine);
  };
  await fire("SessionStart", { type: "start" });
  for (const { prompt, events = [], reply } of talk.exchanges) {
    await fire("UserPromptSubmit", { type: "prompt", text: prompt });
    await fire("PostToolUse", { type: "tool", events });
    await fire("Stop", { type: "stop", reply });
  }
  if (talk.handsOver) await tenax.endActiveSession({ agent: talk.host, status: "transferred", ...talk.handsOver });
  if (!talk.isRunning) await fire("SessionEnd", { type: "end" });
}

function happeningsOf(desk: Desk, { name, description, stack, files, notes, talks = [] }: SampleProject): Happening[] {
  const { cwd } = desk.engine;
  const found = async (): Promise<void> => {
    // Enough of a repository for Tenax, on a machine that may have no git.
    writeFiles(cwd, { ".git/HEAD": "ref: refs/heads/main\n", ...files });
    await desk.tenax.addProject({ name, description, stack, path: cwd });
  };
  const founding: Happening[] = name === GLOBAL ? [] : [[Math.max(...notes.map(([daysAgo]) => daysAgo)) + 1, found]];
  return [
    ...founding,
    ...notes.flatMap((note, position) => lifeOf(desk, name, note, position)),
    ...talks.map((talk): Happening => [talk.daysAgo, () => converse(desk, talk)]),
  ];
}

async function share(tenax: Tenax): Promise<void> {
  await tenax.grant({ namespace: storefront.name, principal: "review-bot", permission: "read" });
  await tenax.grant({ namespace: telemetry.name, principal: "on-call", permission: "write" });
  await tenax.createToken({ agent: "review-bot", readOnly: true, namespaces: [storefront.name], expires: "90d" });
  await tenax.createToken({ user: "on-call", role: "planner" });
}

/** The agents are set up too, in the temporary HOME. */
export async function fillSample(options: Isolated, stop?: AbortSignal): Promise<void> {
  const end = Date.now();
  let now = end;
  const opened = await openEngine({ ...options, cwd: options.home, clock: () => new Date(now) });
  const folderOf = ({ name }: SampleProject): string => join(options.home, "projects", name);
  const deskAt = (cwd: string): Desk => {
    const engine = opened.with({ cwd });
    const passTime = (): void => {
      now += STEP_MS;
    };
    return { engine, tenax: tenaxOn(engine), ids: new Map(), passTime };
  };
  const { tenax } = deskAt(options.home);
  const hosts = [...new Set(PROJECTS.flatMap(({ talks = [] }) => talks.map(({ host }) => host)))];
  const happenings: Happening[] = [
    [SET_UP_DAYS_AGO, () => tenax.setUp({ hosts })],
    ...PROJECTS.flatMap((project) => happeningsOf(deskAt(project.files ? folderOf(project) : options.home), project)),
    ...UPKEEP_DAYS_AGO.map((daysAgo): Happening => [daysAgo, () => tenax.upkeep()]),
    [20, () => share(tenax)],
    [0, () => tenax.addRemote({ remote: join(options.home, "sync") })],
  ];
  // The model may be downloading, which a save would wait for.
  const giveUp = (): void => void opened.embeddings.close();
  stop?.addEventListener("abort", giveUp);
  try {
    for (const [daysAgo, happen] of happenings.sort(([a], [b]) => b - a)) {
      if (stop?.aborted) return;
      now = Math.round(end - daysAgo * DAY_MS);
      await happen();
    }
    for (const project of PROJECTS) writeFiles(folderOf(project), project.changedSince);
  } finally {
    stop?.removeEventListener("abort", giveUp);
    await opened.close();
  }
}
