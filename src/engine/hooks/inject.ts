// What a hook gives the model for a prompt or a failed command, and the budgets of all injections.
import { instructionsOf, protocolOf } from "../../hosts/hooks.ts";
import type { InjectionState } from "../../model/capture.ts";
import type { HookEvent, HostName } from "../../model/conversation.ts";
import type { Injection } from "../../model/hooks.ts";
import { LIMITS } from "../../model/limits.ts";
import type { Hit, RecallInput } from "../../model/search.ts";
import { isCaseOf } from "../../text/commands.ts";
import { isFilePath } from "../../text/entities.ts";
import { oneLine, shorten } from "../../text/shorten.ts";
import { isFollowUp } from "../../text/small-talk.ts";
import { BYTES_PER_TOKEN } from "../../text/tokens.ts";
import type { Engine } from "../core/engine.ts";

const QUERY_BYTES = 2000;
const MOST_FIXES = 2;
/** One prompt takes this share of what the session has left, so that later prompts get something too. */
const SHARE_PER_PROMPT = 0.25;
/** Enough for a memory or two, which are given until the session's cap is reached. */
const FEWEST_TOKENS = 200;
const ABSTRACT_BYTES = 120;
const CASES_COMPARED = 20;
/** Left free under a host's limit, since it counts in its own way. */
const MARGIN = 0.95;

export type InjectedText = Pick<Injection, "text" | "tokens" | "memories"> &
  Pick<InjectionState, "loaded" | "coveredFiles">;

type Asked = Pick<RecallInput, "query"> & Partial<RecallInput>;

export const NO_TEXT: InjectedText = { text: "", tokens: 0, memories: [] };

export function knownTo({ config, cwd }: Engine, { host, transcript }: HookEvent): string {
  return instructionsOf(host, config.env, cwd, transcript);
}

export function withinHostLimit(host: HostName, tokens: number): number {
  return Math.max(0, Math.floor(Math.min(tokens, (MARGIN * protocolOf(host).maxBytes) / BYTES_PER_TOKEN)));
}

/** The budget of the next injection, in a session that has been given so many tokens. */
export function budgetAfter({ config }: Engine, spent: number): number {
  const { promptTokens, sessionTokens } = config.tuning.hooks;
  const left = sessionTokens - spent;
  return Math.min(promptTokens, left, Math.max(FEWEST_TOKENS, Math.floor(left * SHARE_PER_PROMPT)));
}

export function hookSettings(host: HostName, tokens: number): Pick<RecallInput, "checkFiles" | "budget"> {
  return { checkFiles: true, budget: withinHostLimit(host, tokens) };
}

function briefOf({ id, type, abstract = "", shown = "" }: Hit): Injection["memories"][number] {
  return type === "turn" ? { id, abstract: shorten(oneLine(shown), ABSTRACT_BYTES), type } : { id, abstract };
}

async function injectionFor(
  engine: Engine,
  event: HookEvent,
  injected: InjectionState,
  asked: Asked,
): Promise<InjectedText> {
  const settings = hookSettings(event.host, budgetAfter(engine, injected.tokens));
  if (settings.budget === 0) return NO_TEXT;
  const { text, tokens, hits } = await engine.call("recall", { ...settings, ...asked });
  return { text, tokens, memories: hits.map(briefOf) };
}

/** Undefined when there is too little to look up. */
export function queryOfPrompt(prompt: string): string | undefined {
  const query = shorten(prompt.replace(/^\/[\w:-]+(?=\s|$)/, "").trim(), QUERY_BYTES);
  return isFollowUp(query) ? undefined : query;
}

export function askedByPrompt(query: string, injected: InjectionState, known: string): Asked {
  return {
    query,
    exclude: [...injected.memories, ...injected.fixes].slice(-LIMITS.bulkItems),
    // What this session itself settled is still before the model.
    excludeSession: injected.compacted ? undefined : injected.session,
    known,
    files: [...injected.files, ...query.split(/[\s"'`@(),]+|[.:?!](?!\w)/).filter(isFilePath)].slice(-LIMITS.labels),
  };
}

export async function injectionForPrompt(
  engine: Engine,
  event: HookEvent,
  injected: InjectionState,
  prompt: string,
): Promise<InjectedText> {
  const query = queryOfPrompt(prompt);
  return query
    ? injectionFor(engine, event, injected, askedByPrompt(query, injected, knownTo(engine, event)))
    : NO_TEXT;
}

/** A case is given again even if the context had it, because now is when it matters. */
export async function injectionOfFix(
  engine: Engine,
  event: HookEvent,
  injected: InjectionState,
  error: string,
): Promise<InjectedText> {
  const asked = { query: error, category: "case", propagateDepth: 0 };
  const { hits } = await engine.call("search", { ...asked, checkFiles: false, limit: CASES_COMPARED });
  const others = hits.filter(({ id, content }) => injected.fixes.includes(id) || !isCaseOf(error, content));
  const limit = Math.min(MOST_FIXES, hits.length - others.length);
  if (limit === 0) return NO_TEXT;
  const fix = await injectionFor(engine, event, injected, { ...asked, limit, exclude: others.map(({ id }) => id) });
  // A wrong fix sends an agent further astray than a stray memory does.
  return fix.memories.every(({ id }) => hits.some((hit) => hit.id === id)) ? fix : NO_TEXT;
}
