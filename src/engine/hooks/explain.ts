// Shows what the hooks injected and why, without logging a query, and lets the user correct a wrong memory.
import { instructionsOf } from "../../hosts/hooks.ts";
import type {
  ExplainPromptInput,
  InjectionList,
  LastInput,
  Omission,
  PromptExplanation,
  WrongInput,
  WrongResult,
} from "../../model/hooks.ts";
import { GLOBAL } from "../../model/namespace.ts";
import type { RecallInput } from "../../model/search.ts";
import { withoutMachineText } from "../../text/machine-text.ts";
import { cleanSteps } from "../capture/clean.ts";
import { isPaused } from "../core/automation.ts";
import type { Engine } from "../core/engine.ts";
import { target } from "../core/namespaces.ts";
import { findMemory, present } from "../core/records.ts";
import { giveFeedback } from "../maintenance/learning/feedback.ts";
import { originalsOf } from "../search/diversify.ts";
import { type Found, hitOf } from "../search/found.ts";
import { choose, packChoice, RELEVANCE_FLOOR } from "../search/recall.ts";
import { find } from "../search/search.ts";
import { worktreeOf } from "../search/stale.ts";
import { NOTHING_INJECTED } from "../sessions/injection-state.ts";
import { forget } from "../write/edit.ts";
import { save } from "../write/save.ts";
import { askedByPrompt, hookSettings, MOST_HITS, queryOfPrompt } from "./inject.ts";

async function bestProjectFor(engine: Engine, query: string | undefined): Promise<string> {
  if (!query) return GLOBAL;
  const asked = { query, allProjects: true, includeGlobal: false, only: "memories", checkFiles: false } as const;
  const { found } = await find(engine, asked, 1);
  return found[0]?.reader.namespace.name ?? GLOBAL;
}

async function explainRecall(
  engine: Engine,
  input: RecallInput,
): Promise<Pick<PromptExplanation, "mode" | "floor" | "text" | "tokens" | "given" | "leftOut">> {
  // Unlike a hook this waits for the model, which a running daemon has loaded. Its tokens are counted as a hook's.
  const choice = await choose(engine, input);
  const { text, tokens, hits } = await packChoice(engine.with({ hasDeadline: true }), choice, input);
  const { ranking, found, relevant, picked } = choice;
  const floor = RELEVANCE_FLOOR[ranking.mode];
  const originals = await originalsOf(engine, ranking, relevant, picked);
  const omissionOf = (each: Found): Omission => {
    if (picked.includes(each)) return "budget";
    if (relevant.includes(each)) return originals.has(each) ? "repeat" : "limit";
    return each.relevance < floor ? "floor" : "known";
  };
  const leftOut = found
    .filter(({ record }) => !hits.some(({ id }) => id === record.id))
    .map((each) => ({ ...hitOf(each, true), because: omissionOf(each), repeats: originals.get(each)?.record.id }));
  return { mode: ranking.mode, floor, text, tokens, given: hits, leftOut };
}

export async function explainPrompt(engine: Engine, input: ExplainPromptInput): Promise<PromptExplanation> {
  const { host } = input;
  const { config, remote, rights } = engine;
  const [step] = await cleanSteps(engine, [
    { kind: "message", role: "user", content: withoutMachineText(input.prompt), at: engine.clock().toISOString() },
  ]);
  const query = queryOfPrompt(step?.kind === "message" ? step.content : "");
  const { name, namespace } = await target(
    engine,
    input.namespace ?? (input.allProjects ? await bestProjectFor(engine, query) : undefined),
  );
  const { promptTokens, sessionTokens } = config.tuning.hooks;
  const usualBudget = Math.min(promptTokens, sessionTokens);
  const settings = hookSettings(host, input.budget ?? usualBudget);
  const seesMachine = !remote || Boolean(rights.isAtHome);
  const facts = {
    namespace: name,
    budget: settings.budget,
    usualBudget,
    mostHits: MOST_HITS.prompt,
    seesMachine,
    paused: seesMachine && (await isPaused(engine)),
  };
  if (!query) return { ...facts, mode: null, floor: null, text: "", tokens: 0, given: [], leftOut: [] };

  const folder = (namespace && (await worktreeOf(engine, namespace))) ?? (remote ? config.home : engine.cwd);
  const known = seesMachine ? instructionsOf(host, config.env, folder, null) : "";
  const asked = { ...settings, ...askedByPrompt(query, NOTHING_INJECTED, known), namespace: name, explain: true };
  return { ...facts, ...(await explainRecall(engine, asked)) };
}

export async function lastInjections(
  engine: Engine,
  { namespace, allProjects, limit }: LastInput,
): Promise<InjectionList> {
  const name = allProjects ? undefined : (await target(engine, namespace)).name;
  return { injections: await (await engine.localState()).activity.injections(name, limit) };
}

export async function wrong(engine: Engine, { id, correction }: WrongInput): Promise<WrongResult> {
  const { namespace, memory } = await findMemory(engine, id);
  const { category, tags, pinned, visibility } = memory;
  const saved = correction
    ? await save(engine, {
        namespace: namespace.id,
        content: correction,
        category,
        tags,
        pinned,
        // A correction that is about its author is not public just because the mistake was.
        visibility: visibility === "public" && !memory.stated.includes("visibility") ? undefined : visibility,
        supersedes: memory.id,
      })
    : await forget(engine, { id });
  await giveFeedback(engine, { id, kind: "corrected" });
  return {
    retired: present(await findMemory(engine, id)),
    replacement: correction ? present(await findMemory(engine, saved.id)) : null,
  };
}
