// A dry run of the hooks for one prompt. It calls what they call, from the folder that they would run in.
import { protocolOf } from "../../hosts/hooks.ts";
import type { HookEvent } from "../../model/conversation.ts";
import type { ExplainPromptInput, PromptExplanation } from "../../model/hooks.ts";
import { GLOBAL } from "../../model/namespace.ts";
import { withoutMachineText } from "../../text/machine-text.ts";
import { overridden } from "../../util/overridden.ts";
import { cleanSteps } from "../capture/clean.ts";
import { inFolderOf, inNoFolder, onThisMachine, seesMachine } from "../core/at-home.ts";
import { silenceOf } from "../core/automation.ts";
import type { Engine } from "../core/engine.ts";
import { workingIn } from "../core/locate.ts";
import { allNamespaces, target } from "../core/namespaces.ts";
import { teamOf } from "../core/team.ts";
import { currentProject } from "../core/working-folder.ts";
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
  const ofPage = caller.remote && (await currentProject(caller)).name;
  const { name } = await target(workingIn(caller, caller.cwd), named ?? ofPage ?? undefined);
  const isLocal = seesMachine(caller);
  const inFolder = isLocal ? await inFolderOf(caller, name) : undefined;
  // Only a team's server knows its other projects.
  const server = isGuess || !inFolder ? await teamOf(caller, input.namespace) : undefined;
  if (server) return server.call("explainPrompt", input);

  const machine = inFolder ?? inNoFolder(isLocal ? await onThisMachine(caller) : caller, name);
  const engine = withBudget(machine, input.budget);
  const silence = isLocal ? await silenceOf(engine) : null;
  const hosts = isLocal ? await (await engine.localState()).activity.hosts() : undefined;
  return {
    namespace: name,
    folder: inFolder?.cwd ?? null,
    isTeams: (await teamOf(engine)) !== undefined,
    budget: withinHostLimit(input.host, budgetAfter(engine, 0)),
    usualBudget: budgetAfter(machine, 0),
    mostHits: MOST_MEMORIES,
    seesMachine: isLocal,
    paused: Boolean(silence?.pause),
    silence,
    hasHookRun: hosts?.some(({ host, firedAt }) => host === input.host && firedAt) ?? null,
    ...(silence ? NOTHING : await givenFor(engine, input)),
  };
}
