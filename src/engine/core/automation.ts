// Whether hooks and capture may run here: the pause, the mode of a folder, and where its content may flow.
import { existsSync } from "node:fs";
import type { Automation, Pause, PauseInput, Silence } from "../../model/hooks.ts";
import { GLOBAL, type ProjectMode } from "../../model/namespace.ts";
import { absolute, foldersUpFrom } from "../../providers/system/folders.ts";
import type { Engine } from "./engine.ts";
import { type Location, workingIn } from "./locate.ts";
import { target } from "./namespaces.ts";
import { covering, isSealed, modeOf } from "./rules.ts";

export function pauseAt(pauses: readonly Pause[], at: string): Pause | undefined {
  return pauses.find(({ since, until }) => since <= at && (until === null || at < until));
}

async function currentPause(engine: Engine): Promise<Pause | undefined> {
  return pauseAt(await (await engine.localState()).activity.pauses(), engine.clock().toISOString());
}

/** During a pause Tenax runs only explicit commands: no hooks, capture or upkeep. */
export async function isPaused(engine: Engine): Promise<boolean> {
  return (await currentPause(engine)) !== undefined;
}

export async function automation(engine: Engine): Promise<Automation> {
  const current = await currentPause(engine);
  return { paused: current !== undefined, pausedUntil: current?.until ?? null, mode: await modeOf(engine, engine.cwd) };
}

export async function pause(engine: Engine, { minutes }: PauseInput): Promise<Automation> {
  const now = engine.clock();
  const since = (await currentPause(engine))?.since ?? now.toISOString();
  const until = minutes ? new Date(now.getTime() + minutes * 60_000).toISOString() : null;
  await (await engine.localState()).activity.putPause({ since, until });
  return automation(engine);
}

export async function unpause(engine: Engine): Promise<Automation> {
  const current = await currentPause(engine);
  if (current) await (await engine.localState()).activity.putPause({ ...current, until: engine.clock().toISOString() });
  return automation(engine);
}

/** What the rules allow for work in the engine's folder and in another. Sealed work is never captured into `global`. */
export async function strictestMode(
  engine: Engine,
  namespace: string | undefined,
  folder: string,
): Promise<ProjectMode> {
  const modes = await Promise.all([...new Set([engine.cwd, folder])].map((each) => modeOf(engine, each)));
  if (modes.includes("off")) return "off";
  if (!modes.includes("sealed")) return "on";
  return (namespace ?? engine.config.namespace) === GLOBAL ? "off" : "sealed";
}

/** Why the hooks would say nothing at all. */
export async function silenceOf(engine: Engine): Promise<Silence | null> {
  const { config, cwd } = engine;
  const { paused, pausedUntil: until, mode } = await automation(engine);
  // The home stands in for a project that has no folder here, and a rule that covers the home is not about it.
  const isOff = cwd !== config.home && (await strictestMode(engine, config.namespace, cwd)) === "off";
  // A path in the settings is relative to the home, and one on the command line is not.
  const rules = (isOff ? await covering(engine, await config.rules(), cwd) : [])
    .filter((rule) => rule.mode === mode)
    .map((rule) => (rule.path ? { ...rule, path: absolute(rule.path, config.home) } : rule));
  return paused || isOff ? { pause: paused ? { until } : null, rules } : null;
}

/** The projects that a conversation has been in, each as one of its folders. */
export interface Route {
  start: string;
  current: string;
  visited: readonly string[];
  /** The user chose its project, so it stays there wherever the agent goes. */
  isFixed: boolean;
}

function identityOf({ namespace, checkout, name }: Location): string {
  return namespace?.id ?? checkout?.mark ?? name;
}

/**
 * The folder whose project gets a step that was taken in `folder`. Undefined when a rule keeps the step out.
 * `byPerson` is false for the agent's own steps, which make no project of a scratch folder that it passes through.
 */
export async function projectFolderOf(
  engine: Engine,
  { start, current, visited, isFixed }: Route,
  folder: string,
  byPerson: boolean,
): Promise<string | undefined> {
  if (folder === start) return start;
  const mode = await modeOf(engine, folder);
  if (mode === "off") return undefined;
  const locate = (cwd: string): Promise<Location> => target(workingIn(engine, cwd), undefined);
  const [first, here] = [await locate(start), await locate(folder)];
  const isSealedByRule = (await modeOf(engine, start)) === "sealed";
  if (identityOf(here) === identityOf(first)) return mode === "on" || isSealedByRule ? start : undefined;

  const isNew = !here.namespace && here.checkout?.kind === "workspace";
  const enclosing = isNew ? [...foldersUpFrom(folder)].find((above) => [start, ...visited].includes(above)) : undefined;
  if (enclosing && (await modeOf(engine, enclosing)) === mode) return enclosing;
  // The agent carries a sealed project's context wherever it goes, so nothing that it says may be filed elsewhere.
  const staysInFirst = isFixed || isSealedByRule || (first.namespace && (await isSealed(engine, first.namespace)));
  if (staysInFirst) return mode === "on" ? start : undefined;
  if (isNew && mode === "on" && !(byPerson && existsSync(folder))) return current;
  for (const earlier of visited) if (identityOf(await locate(earlier)) === identityOf(here)) return earlier;
  return folder;
}
