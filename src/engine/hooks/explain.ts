// A dry run of the hooks for one prompt. It calls what they call, from the folder that they would run in.
import { existsSync } from "node:fs";
import { protocolOf } from "../../hosts/hooks.ts";
import type { HookEvent } from "../../model/conversation.ts";
import type { ExplainPromptInput, PromptExplanation } from "../../model/hooks.ts";
import { GLOBAL } from "../../model/namespace.ts";
import { loadConfig } from "../../providers/config.ts";
import { withoutMachineText } from "../../text/machine-text.ts";
import { overridden } from "../../util/overridden.ts";
import { cleanSteps } from "../capture/clean.ts";
import { automation, strictestMode } from "../core/automation.ts";
import type { Engine } from "../core/engine.ts";
import { workingIn } from "../core/locate.ts";
import { allNamespaces, target } from "../core/namespaces.ts";
import { covering } from "../core/rules.ts";
import { teamOf } from "../core/team.ts";
import { currentProject, workplaceOf } from "../core/workplace.ts";
import { MOST_MEMORIES, RELEVANCE_FLOOR } from "../search/recall.ts";
import { find } from "../search/search.ts";
import { NOTHING_INJECTED } from "../sessions/injection-state.ts";
import { budgetAfter, forHooks, NO_TEXT, recallForPrompt, withinHostLimit } from "./inject.ts";
import { startBlock } from "./start-block.ts";

/** Global is read along with any project, so its memories say nothing of which one fits. */
async function bestProjectFor(engine: Engine, query: string): Promise<string> {
  const any = (await allNamespaces(engine)).find(({ name, sealed }) => name !== GLOBAL && !sealed);
  if (!any) return GLOBAL;
  const asked = { query, namespace: any.name, allProjects: true, includeGlobal: false, checkFiles: false } as const;
  const { found } = await find(engine, asked, 1);
  return found[0]?.reader.namespace.name ?? any.name;
}

/** A server's engine has no folder and no team, and its settings are those of its start. A hook's has all three. */
async function onThisMachine(engine: Engine): Promise<Engine> {
  if (!engine.remote) return engine;
  const { home, env } = engine.config;
  const { servers, tuning, daemon } = await loadConfig({ home }, env);
  const config = { ...engine.config, servers, tuning, daemon };
  return engine.with({ remote: undefined, store: engine.store.unviewed(), config });
}

const at = (engine: Engine, folder: string, namespace: string | undefined): Engine =>
  workingIn(engine.with({ config: { ...engine.config, namespace } }), folder);

/** The engine in a folder whose hooks use this project. The caller's own comes first, for its branch and its files. */
async function inFolderOf(caller: Engine, name: string, id: string | undefined): Promise<Engine | undefined> {
  const engine = await onThisMachine(caller);
  const checkouts = await engine.store.catalogue.checkouts(engine.principal);
  const paths = checkouts.filter(({ namespaceId, path }) => namespaceId === id && existsSync(path));
  const own = workplaceOf(caller);
  const candidates = paths.map(({ path }) => at(engine, path, undefined));
  for (const candidate of own ? [at(engine, own.folder, own.namespace), ...candidates] : candidates)
    if ((await target(candidate, undefined)).name === name) return candidate;
  return undefined;
}

/** Why the hooks would say nothing at all. */
async function silenceOf(engine: Engine): Promise<PromptExplanation["silence"]> {
  const { config, cwd } = engine;
  const { paused, pausedUntil: until, mode } = await automation(engine);
  const isOff = (await strictestMode(engine, config.namespace, cwd)) === "off";
  const rules = isOff ? (await covering(engine, await config.rules(), cwd)).filter((rule) => rule.mode === mode) : [];
  return paused || isOff ? { pause: paused ? { until } : null, rules } : null;
}

/** A hook has the model only through the daemon, which keeps it loaded. */
async function withHooksModel(engine: Engine): Promise<Engine> {
  const { config, embeddings, remote } = engine;
  if (!remote && !config.daemon) return { ...engine, embeddings: overridden(embeddings, { embedder: undefined }) };
  if (!embeddings.isWarm) await embeddings.embed(["Load the model."]);
  return engine;
}

type Given = Pick<PromptExplanation, "start" | "mode" | "floor" | "text" | "tokens" | "given" | "leftOut">;

const NOTHING: Given = { start: null, mode: null, floor: null, text: "", tokens: 0, given: [], leftOut: [] };

async function givenFor(caller: Engine, { host, prompt, afterStart }: ExplainPromptInput): Promise<Given> {
  const engine = forHooks(await withHooksModel(caller), caller.cwd);
  const event: HookEvent = { type: "start", name: "", host, key: "", cwd: engine.cwd, transcript: null };
  const start = afterStart ? await startBlock(engine, event, NOTHING_INJECTED) : NO_TEXT;
  const isWithPrompt = Boolean(protocolOf(host).contextWithPrompt);
  const injected = { ...NOTHING_INJECTED, memories: isWithPrompt ? [] : start.memories.map(({ id }) => id) };
  const [step] = await cleanSteps(engine, [
    { kind: "message", role: "user", content: withoutMachineText(prompt), at: engine.clock().toISOString() },
  ]);
  const result = await recallForPrompt(engine, event, injected, step, {
    context: isWithPrompt ? start : undefined,
    explain: true,
  });
  const begun = { ...NOTHING, start: start.text ? { text: start.text, tokens: start.tokens, isWithPrompt } : null };
  if (!result) return begun;
  const { mode, text, tokens, hits, leftOut = [] } = result;
  return { ...begun, mode, floor: RELEVANCE_FLOOR[mode], text, tokens, given: hits, leftOut };
}

function withBudget(engine: Engine, promptTokens: number | undefined): Engine {
  if (promptTokens === undefined) return engine;
  const { config } = engine;
  const hooks = { ...config.tuning.hooks, promptTokens, sessionTokens: Infinity };
  return engine.with({ config: { ...config, tuning: { ...config.tuning, hooks } } });
}

export async function explainPrompt(asker: Engine, input: ExplainPromptInput): Promise<PromptExplanation> {
  const caller = asker.with({ readOnly: true, fillsCaches: !asker.readOnly });
  const isGuess = input.allProjects && !input.namespace;
  const named = isGuess ? await bestProjectFor(caller, input.prompt) : input.namespace;
  const { name, namespace } = await target(caller, named ?? (await currentProject(caller)).name ?? undefined);
  const seesMachine = !caller.remote || Boolean(caller.rights.isAtHome);
  const inFolder = seesMachine ? await inFolderOf(caller, name, namespace?.id) : undefined;
  // Only a team's server knows its other projects.
  const server = isGuess || !inFolder ? await teamOf(caller, input.namespace) : undefined;
  if (server) return server.call("explainPrompt", input);

  const machine = inFolder ?? at(seesMachine ? await onThisMachine(caller) : caller, caller.config.home, name);
  const engine = withBudget(machine, input.budget);
  const silence = seesMachine ? await silenceOf(engine) : null;
  const hosts = seesMachine ? await (await engine.localState()).activity.hosts() : undefined;
  return {
    namespace: name,
    folder: inFolder?.cwd ?? null,
    isTeams: (await teamOf(engine)) !== undefined,
    budget: withinHostLimit(input.host, budgetAfter(engine, 0)),
    usualBudget: budgetAfter(machine, 0),
    mostHits: MOST_MEMORIES,
    seesMachine,
    paused: Boolean(silence?.pause),
    silence,
    hasHookRun: hosts?.some(({ host, firedAt }) => host === input.host && firedAt) ?? null,
    ...(silence ? NOTHING : await givenFor(engine, input)),
  };
}
