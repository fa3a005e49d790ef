// What a hook gives the model for a prompt or a failed command, and the budgets of all injections.
import { instructionsOf, protocolOf } from "../../hosts/hooks.ts";
import type { InjectionState } from "../../model/capture.ts";
import type { HookEvent, HostName, TranscriptEvent } from "../../model/conversation.ts";
import type { Injection } from "../../model/hooks.ts";
import { LIMITS } from "../../model/limits.ts";
import type { Hit, RecallInput, RecallResult } from "../../model/search.ts";
import { isCaseOf } from "../../text/commands.ts";
import { isFilePath } from "../../text/entities.ts";
import { oneLine, shorten } from "../../text/shorten.ts";
import { isFollowUp } from "../../text/small-talk.ts";
import { BYTES_PER_TOKEN } from "../../text/tokens.ts";
import type { Engine } from "../core/engine.ts";
import { locatedOnce, workingIn } from "../core/locate.ts";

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

/** A caller on the network learns nothing of this machine's files. */
export function knownTo({ config, cwd, remote }: Engine, { host, transcript }: HookEvent): string {
  return remote ? "" : instructionsOf(host, config.env, cwd, transcript);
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

/** The engine that answers hooks in this folder. */
export function forHooks(engine: Engine, folder: string): Engine {
  return locatedOnce(workingIn(engine.with({ hasDeadline: true }), folder));
}

function briefOf({ id, type, abstract = "", shown = "" }: Hit): Injection["memories"][number] {
  return type === "turn" ? { id, abstract: shorten(oneLine(shown), ABSTRACT_BYTES), type } : { id, abstract };
}

export function injectionOf(result: RecallResult | undefined): InjectedText {
  return result ? { text: result.text, tokens: result.tokens, memories: result.hits.map(briefOf) } : NO_TEXT;
}

/** Undefined when the session has no budget left. */
async function recallFor(
  engine: Engine,
  event: HookEvent,
  injected: InjectionState,
  asked: Asked,
): Promise<RecallResult | undefined> {
  const budget = withinHostLimit(event.host, budgetAfter(engine, injected.tokens));
  return budget === 0 ? undefined : engine.call("recall", { checkFiles: true, budget, ...asked });
}

/** Undefined when there is too little to look up. */
export function queryOfPrompt(prompt: string): string | undefined {
  const query = shorten(prompt.replace(/^\/[\w:-]+(?=\s|$)/, "").trim(), QUERY_BYTES);
  return isFollowUp(query) ? undefined : query;
}

/**
 * What a prompt is given, for the hook and for its dry run alike. `context` is a start block that goes with this
 * prompt. Undefined when nothing is looked up.
 */
export async function recallForPrompt(
  engine: Engine,
  event: HookEvent,
  injected: InjectionState,
  prompt: TranscriptEvent | undefined,
  { context = NO_TEXT, explain }: { context?: InjectedText; explain?: true },
): Promise<RecallResult | undefined> {
  if (prompt?.kind !== "message" || context.text.length >= protocolOf(event.host).maxBytes / 2) return undefined;
  const query = queryOfPrompt(prompt.content);
  if (!query) return undefined;
  const had = [...injected.memories, ...context.memories.map(({ id }) => id), ...injected.fixes];
  return recallFor(engine, event, injected, {
    query,
    exclude: had.slice(-LIMITS.bulkItems),
    // What this session itself settled is still before the model.
    excludeSession: injected.compacted ? undefined : injected.session,
    known: knownTo(engine, event),
    files: [...injected.files, ...query.split(/[\s"'`@(),]+|[.:?!](?!\w)/).filter(isFilePath)].slice(-LIMITS.labels),
    explain,
  });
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
  const exclude = others.map(({ id }) => id);
  const fix = injectionOf(await recallFor(engine, event, injected, { ...asked, limit, exclude }));
  // A wrong fix sends an agent further astray than a stray memory does.
  return fix.memories.every(({ id }) => hits.some((hit) => hit.id === id)) ? fix : NO_TEXT;
}
