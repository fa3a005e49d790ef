// What Tenax does at each moment of an agent's work.
import { protocolOf } from "../../hosts/hooks.ts";
import type { InjectionState } from "../../model/capture.ts";
import type { HookEvent, TranscriptEvent } from "../../model/conversation.ts";
import type { Conversation } from "../../store/local/conversations.ts";
import type { LocalState } from "../../store/local/local-state.ts";
import { isLookup, partsOfCommand } from "../../text/commands.ts";
import { withoutMachineText } from "../../text/machine-text.ts";
import { Redactor } from "../../text/redact.ts";
import { cleanSteps } from "../capture/clean.ts";
import { isPaused, projectFolderOf, strictestMode } from "../core/automation.ts";
import type { Engine } from "../core/engine.ts";
import { repositoryOf, survivingFolder, workingIn } from "../core/locate.ts";
import { target } from "../core/namespaces.ts";
import { destinationOf } from "../core/team.ts";
import { afterCompaction, afterMove, NOTHING_INJECTED, withLatest, withRedacted } from "../sessions/injection-state.ts";
import { type InjectedText, injectionForPrompt, injectionOfContext, injectionOfFix, NO_TEXT } from "./inject.ts";

/** Kept back for the context, when a session's start waits for the capture of the one before. */
const CONTEXT_MS = 450;

export interface HookAnswer {
  /** For the model. */
  text: string;
  /** For the user. */
  notice?: string;
  /** Capture is waiting. */
  queued?: boolean;
}

const SILENCE: HookAnswer = { text: "" };

class Hook {
  readonly #engine: Engine;
  readonly #localState: LocalState;
  readonly #event: HookEvent;
  readonly #id: number;
  readonly #deadline: number;
  readonly #wasGivenUp: boolean;
  readonly #firstFolder: string;
  #injected: InjectionState;

  constructor(engine: Engine, localState: LocalState, event: HookEvent, conversation: Conversation, deadline: number) {
    const { id, given: injected, occasion } = conversation;
    this.#firstFolder = survivingFolder(conversation);
    this.#engine = engine;
    this.#localState = localState;
    this.#event = event;
    this.#id = id;
    this.#deadline = deadline;
    this.#wasGivenUp = occasion === "silence";
    this.#injected = injected ?? NOTHING_INJECTED;
  }

  async answer(): Promise<HookAnswer> {
    const event = this.#event;
    switch (event.type) {
      case "start":
        return this.#start();
      case "compacted":
        await this.#change(afterCompaction);
        await this.#queue("look");
        return { ...(await this.#contextUnlessDeferred()), queued: true };
      case "prompt":
        // Its session opens again now, or what the agent saves in this turn would belong to none.
        return { ...(this.#wasGivenUp && (await this.#queue("look"))), ...(await this.#prompt(event.text)) };
      case "tool":
        return this.#tool(event.events);
      case "stop":
        await this.#note([{ kind: "message", role: "assistant", content: withoutMachineText(event.reply) }]);
        return this.#queue("stop");
      default:
        return this.#queue(event.type === "end" ? "end" : "look");
    }
  }

  async #start(): Promise<HookAnswer> {
    const withoutDeadline = this.#engine.with({ hasDeadline: undefined });
    const [{ catchUp, queueSilent }, { llmTrouble }] = await Promise.all([
      import("../capture/queue.ts"),
      import("../llm/status.ts"),
    ]);
    // The session before may have ended a moment ago, or died without a word.
    await queueSilent(withoutDeadline, ({ id }) => id !== this.#id);
    await catchUp(withoutDeadline, this.#deadline - CONTEXT_MS);
    // First, so that the context comes with a later prompt if it cannot be had now.
    await this.#change((injected) => ({ ...injected, contextDue: true }));
    await this.#openSession();
    return { ...(await this.#contextUnlessDeferred()), notice: await llmTrouble(this.#engine) };
  }

  get #hasMoved(): boolean {
    return this.#engine.cwd !== (this.#injected.folder ?? this.#firstFolder);
  }

  /** A conversation has one session in each project that it works in. */
  async #openSession(): Promise<void> {
    const { host, key } = this.#event;
    const { session } = await this.#engine.call("recordConversation", {
      host,
      key,
      isOver: false,
      turns: [],
      finds: [],
    });
    await this.#change((injected) => ({
      ...(this.#hasMoved ? afterMove(injected, this.#firstFolder, this.#engine.cwd) : injected),
      session,
    }));
  }

  async #contextUnlessDeferred(): Promise<HookAnswer> {
    if (protocolOf(this.#event.host).contextWithPrompt) return SILENCE;
    return this.#inject(await injectionOfContext(this.#engine, this.#event, this.#injected), NO_TEXT);
  }

  async #prompt(text: string): Promise<HookAnswer> {
    const [step] = await this.#note([{ kind: "message", role: "user", content: text }]);
    if (this.#hasMoved) await this.#openSession();
    const context = this.#injected.contextDue
      ? await injectionOfContext(this.#engine, this.#event, this.#injected)
      : undefined;
    const injected = { ...this.#injected, memories: [...this.#injected.memories, ...idsOf(context)] };
    const fits = (context?.text.length ?? 0) < protocolOf(this.#event.host).maxBytes / 2;
    const prompt = step?.kind === "message" && fits ? step.content : "";
    return this.#inject(context, await injectionForPrompt(this.#engine, this.#event, injected, prompt));
  }

  async #tool(events: TranscriptEvent[]): Promise<HookAnswer> {
    const steps = await this.#note(events);
    const paths = steps.flatMap((step) => (step.kind === "edit" ? step.path : []));
    if (paths.length > 0) await this.#change((injected) => ({ ...injected, files: withLatest(injected.files, paths) }));
    const [error] = steps.flatMap(
      (step) => (step.kind === "command" && !partsOfCommand(step.command).every(isLookup) && step.error) || [],
    );
    return error
      ? this.#inject(undefined, await injectionOfFix(this.#engine, this.#event, this.#injected, error))
      : SILENCE;
  }

  async #note(events: TranscriptEvent[]): Promise<TranscriptEvent[]> {
    const at = this.#engine.clock().toISOString();
    const redactor = new Redactor(this.#injected.redacted);
    const steps = await cleanSteps(
      this.#engine,
      events.map((each) => ({ ...each, at })),
      this.#engine.cwd,
      redactor,
    );
    if (redactor.hasLearned) await this.#change((injected) => withRedacted(injected, redactor.hashes));
    const { cwd: folder } = this.#engine;
    const placed = folder === this.#firstFolder ? steps : steps.map((step) => ({ ...step, folder }));
    await this.#localState.conversations.spool(this.#id, placed);
    return steps;
  }

  async #queue(occasion: "look" | "stop" | "end"): Promise<HookAnswer> {
    await this.#localState.conversations.queue(this.#id, occasion, this.#engine.clock().toISOString());
    return { ...SILENCE, queued: true };
  }

  async #change(change: (injected: InjectionState) => InjectionState): Promise<void> {
    this.#injected = await this.#localState.conversations.changeInjectionState(this.#id, (injected) =>
      change(injected ?? NOTHING_INJECTED),
    );
  }

  /** Past the deadline nobody is listening, and so nothing counts as given. */
  async #inject(context: InjectedText | undefined, recalled: InjectedText): Promise<HookAnswer> {
    const text = [context?.text, recalled.text].filter(Boolean).join("\n");
    if (Date.now() > this.#deadline || (!context && !text)) return SILENCE;
    const list = this.#event.type === "tool" ? "fixes" : "memories";
    const ids = [...idsOf(context), ...idsOf(recalled)];
    // A hook that is installed twice runs twice at once, and only the first may speak.
    let isSecond = false;
    await this.#change((injected) => {
      isSecond = ids.some((id) => injected[list].includes(id));
      const tokens = injected.tokens + recalled.tokens;
      const ofContext = { contextDue: injected.contextDue && !context, loaded: context?.loaded ?? injected.loaded };
      return isSecond ? injected : { ...injected, [list]: [...injected[list], ...ids], tokens, ...ofContext };
    });
    if (!text || isSecond) return SILENCE;
    const { host, key, name: event } = this.#event;
    await this.#localState.activity.noteInjection({
      at: this.#engine.clock().toISOString(),
      ...{ host, key, event, text },
      namespace: (await target(this.#engine, undefined)).name,
      tokens: (context?.tokens ?? 0) + recalled.tokens,
      memories: [...(context?.memories ?? []), ...recalled.memories],
    });
    return { text };
  }
}

function idsOf(injectionFor: InjectedText | undefined): string[] {
  return injectionFor?.memories.map(({ id }) => id) ?? [];
}

/** `deadline` is when the hook's process gives up, in milliseconds since the epoch. */
export async function answerHook(caller: Engine, event: HookEvent, deadline: number): Promise<HookAnswer> {
  const { host, key, cwd, transcript } = event;
  const localState = await caller.localState();
  const seenAt = caller.clock().toISOString();
  await localState.activity.noteHost(host, { firedAt: seenAt, event: event.name });
  const { namespace } = caller.config;
  if ((await isPaused(caller)) || (await strictestMode(caller.with({ cwd }), namespace, cwd)) === "off") return SILENCE;
  const conversation = await localState.conversations.sight({
    host,
    key,
    cwd,
    transcript,
    namespace: namespace ?? null,
    repository: repositoryOf(caller.with({ cwd }))?.path ?? null,
    destination: destinationOf(caller),
    seenAt,
    live: true,
  });
  const config = { ...caller.config, namespace: conversation.namespace ?? undefined };
  const { given: injected } = conversation;
  const start = survivingFolder(conversation);
  const current = injected?.folder ?? start;
  const route = {
    start,
    current,
    visited: [current, ...(injected?.visited ?? [])],
    isFixed: Boolean(config.namespace),
  };
  const byPerson = event.type === "prompt" || event.type === "start";
  const folder = cwd === conversation.cwd ? start : await projectFolderOf(caller, route, cwd, byPerson);
  if (!folder) return SILENCE;
  const engine = workingIn(caller.with({ config, hasDeadline: true }), folder);
  return new Hook(engine, localState, event, conversation, deadline).answer();
}
