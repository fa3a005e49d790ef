// Answers a hook's event: records what happened, queues capture, and injects what the model should know now.
import type { HookAnswer } from "../../hosts/adapter.ts";
import { protocolOf } from "../../hosts/hooks.ts";
import type { InjectionState } from "../../model/capture.ts";
import type { HookEvent, TranscriptEvent } from "../../model/conversation.ts";
import { messageOf } from "../../model/errors.ts";
import type { Occasion } from "../../model/hooks.ts";
import { newId } from "../../model/ids.ts";
import type { Conversation } from "../../store/local/conversations.ts";
import type { LocalState } from "../../store/local/local-state.ts";
import { isLookup, partsOfCommand } from "../../text/commands.ts";
import { withoutMachineText } from "../../text/machine-text.ts";
import { Redactor } from "../../text/redact.ts";
import { within } from "../../util/async.ts";
import { cleanSteps } from "../capture/clean.ts";
import { isPaused, projectFolderOf, strictestMode } from "../core/automation.ts";
import type { Engine } from "../core/engine.ts";
import { locatedOnce, repositoryOf, survivingFolder } from "../core/locate.ts";
import { target } from "../core/namespaces.ts";
import { worktreeWithSharedFiles } from "../core/shared-files.ts";
import { destinationOf } from "../core/team.ts";
import {
  afterCompaction,
  afterMove,
  NOTHING_GIVEN,
  NOTHING_INJECTED,
  stateOfWindow,
  withGiven,
  withLatest,
  withRedacted,
} from "../sessions/injection-state.ts";
import type { TeamNews } from "../sync/team/status.ts";
import { injectionForFiles, projectFiles } from "./files.ts";
import { forHooks, type InjectedText, injectionOf, injectionOfFix, NO_TEXT, recallForPrompt } from "./inject.ts";

/** Reserved for the start block, while a session's start waits for the capture of the one before. */
const CONTEXT_MS = 450;
const REFRESH_MS = 300;
/** A hook that lost a race for the same memories looks again for what is left. */
const FILE_ATTEMPTS = 3;

export interface Outcome extends HookAnswer {
  /** Capture has been queued. */
  queued?: boolean;
}

interface Injecting {
  /** The start block. */
  context?: InjectedText;
  recalled?: InjectedText;
}

const SILENCE: Outcome = { text: "" };

/** Catches up with the files that `tenax init` follows. Cut short, it goes on in the daemon or at the next start. */
async function followFiles(engine: Engine): Promise<void> {
  try {
    const { namespace } = await target(engine, undefined);
    const onboarding = namespace && (await (await engine.localState()).onboardings.of(namespace.id));
    if (namespace && onboarding?.root)
      await (await import("../onboarding/files.ts")).syncFiles(engine, namespace, onboarding);
  } catch (error) {
    engine.notify(`The project's files were not synced: ${messageOf(error)}`);
  }
}

async function skippedFiles(engine: Engine): Promise<string | undefined> {
  const worktree = worktreeWithSharedFiles(engine);
  return worktree && (await import("../capture/shared/reading.ts")).skippedFiles(engine, worktree);
}

async function teamNews(engine: Engine): Promise<TeamNews | undefined> {
  return engine.config.servers.length > 0 ? (await import("../sync/team/status.ts")).teamNews(engine) : undefined;
}

/** Where the daemon is switched off, nothing else would bring a team's replica up to date before a session. */
async function refreshReplicas(engine: Engine): Promise<void> {
  if (!engine.config.daemon && engine.config.servers.length > 0)
    await (await import("../sync/team/contact.ts")).syncReplicas(engine, { unlessAway: true });
}

class Hook {
  readonly #engine: Engine;
  readonly #localState: LocalState;
  readonly #event: HookEvent;
  readonly #id: number;
  readonly #deadline: number;
  readonly #hadTimedOut: boolean;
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
    this.#hadTimedOut = occasion === "silence";
    this.#injected = injected ?? NOTHING_INJECTED;
  }

  /** The sub-agent that the event is from, if any. */
  get #subagent(): string | undefined {
    return this.#event.subagent ?? this.#injected.delegatedTo;
  }

  /** What the model that will read the answer has been given. */
  get #window(): InjectionState {
    return stateOfWindow(this.#injected, this.#subagent);
  }

  async answer(): Promise<Outcome | undefined> {
    const event = this.#event;
    if (event.type === "tool") return this.#tool(event.events, event.reads ?? []);
    if (event.type === "subagent") return this.#startSubagent();
    // A sub-agent's prompt is not the user's, and its end is not the session's.
    if (event.subagent && event.type !== "compacted") return SILENCE;
    if (event.subagent) {
      await this.#change((injected) => withGiven(injected, event.subagent, NOTHING_GIVEN));
      return this.#startSubagent();
    }
    if (this.#injected.delegatedTo) await this.#change((injected) => ({ ...injected, delegatedTo: undefined }));
    switch (event.type) {
      case "start":
        return this.#start();
      case "compacted":
        await this.#change(afterCompaction);
        await this.#queue("look");
        // Its start may have been missed, and the block would then show its own work as another session's.
        if (!this.#injected.session) await this.#openSession();
        return { ...SILENCE, ...(await this.#contextUnlessDeferred("compaction")), queued: true };
      case "prompt":
        // A session that had timed out opens again now, or what the agent saves in this turn would belong to none.
        return { ...(this.#hadTimedOut ? await this.#queue("look") : SILENCE), ...(await this.#prompt(event.text)) };
      case "stop":
        await this.#spool([{ kind: "message", role: "assistant", content: withoutMachineText(event.reply) }]);
        return this.#queue("stop");
      case "subagent-end":
        return SILENCE;
      default:
        return this.#queue(event.type === "end" ? "end" : "look");
    }
  }

  async #start(): Promise<Outcome> {
    const withoutDeadline = this.#engine.with({ hasDeadline: undefined });
    const [{ catchUp, queueSilent }, { llmTrouble }] = await Promise.all([
      import("../capture/queue.ts"),
      import("../llm/status.ts"),
    ]);
    // The previous session may have just ended, or been killed, and its handoff is needed now.
    await queueSilent(withoutDeadline, ({ id }) => id !== this.#id);
    await Promise.all([
      catchUp(withoutDeadline, this.#deadline - CONTEXT_MS),
      within(this.#deadline - CONTEXT_MS - Date.now(), followFiles(withoutDeadline)),
      within(Math.min(REFRESH_MS, this.#deadline - CONTEXT_MS - Date.now()), refreshReplicas(withoutDeadline)),
    ]);
    // Set first, so that the start block comes with a later prompt if this hook runs out of time.
    const mayPrecedeSync = this.#engine.config.remotes.length > 0 || undefined;
    await this.#change((injected) => ({ ...injected, contextDue: true, mayPrecedeSync }));
    await this.#openSession();
    const outcome = await this.#contextUnlessDeferred("start");
    const team = await teamNews(this.#engine);
    // The daemon starts only now, so the first prompt brings what the team has added since it last ran.
    if (team?.isStale) await this.#change((injected) => ({ ...injected, contextDue: true }));
    const notices = [await llmTrouble(this.#engine), await skippedFiles(this.#engine), ...(team?.notices ?? [])];
    return { ...SILENCE, ...outcome, notice: notices.filter(Boolean).join(" ") || undefined };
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

  async #context(): Promise<InjectedText> {
    return (await import("./start-block.ts")).startBlock(this.#engine, this.#event, this.#injected);
  }

  /** The start block if it is due, or if a sync has brought another handoff since it was given. */
  async #contextForPrompt(): Promise<InjectedText | undefined> {
    const { contextDue, mayPrecedeSync, loaded } = this.#injected;
    const context = contextDue || mayPrecedeSync ? await this.#context() : undefined;
    if (!mayPrecedeSync) return context;
    const handoff = context?.loaded?.handoff;
    const isDue = contextDue || Boolean(handoff && handoff !== loaded?.handoff);
    await this.#change(({ mayPrecedeSync: isFirst, ...injected }) => ({
      ...injected,
      contextDue: isFirst ? isDue : injected.contextDue,
    }));
    return isDue ? context : undefined;
  }

  async #contextUnlessDeferred(occasion: Occasion): Promise<Outcome | undefined> {
    if (protocolOf(this.#event.host).contextWithPrompt) return SILENCE;
    return this.#inject(occasion, { context: await this.#context() });
  }

  async #prompt(text: string): Promise<Outcome | undefined> {
    const [step] = await this.#spool([{ kind: "message", role: "user", content: text }]);
    if (this.#hasMoved) await this.#openSession();
    const context = await this.#contextForPrompt();
    const recalled = injectionOf(await recallForPrompt(this.#engine, this.#event, this.#injected, step, { context }));
    const outcome = await this.#inject("prompt", { context, recalled });
    if (outcome?.text === "")
      await this.#localState.activity.notePromptWithNothing(this.#engine.clock().toISOString(), await this.#project());
    return outcome;
  }

  async #tool(events: TranscriptEvent[], reads: string[]): Promise<Outcome | undefined> {
    const [engine, event] = [this.#engine, this.#event];
    const steps = await this.#spool(events);
    const paths = steps.flatMap((step) => (step.kind === "edit" ? step.path : []));
    if (paths.length > 0) await this.#change((injected) => ({ ...injected, files: withLatest(injected.files, paths) }));
    const [error] = steps.flatMap(
      (step) => (step.kind === "command" && !partsOfCommand(step.command).every(isLookup) && step.error) || [],
    );
    const fix = error ? await injectionOfFix(engine, event, this.#window, error) : NO_TEXT;
    if (fix.text) return this.#inject("fix", { recalled: fix });

    const edited = events.flatMap((each) => (each.kind === "edit" ? each.path : []));
    const files = projectFiles(engine, event.cwd, [...edited, ...reads]);
    for (let attempt = 0; attempt < FILE_ATTEMPTS; attempt++) {
      const recalled = await injectionForFiles(engine, event, this.#window, files);
      const outcome = await this.#inject("file", { recalled });
      if (outcome) return outcome;
    }
    return SILENCE;
  }

  async #startSubagent(): Promise<Outcome | undefined> {
    if (!this.#event.subagent) await this.#change((injected) => ({ ...injected, delegatedTo: newId() }));
    const { startBlock } = await import("./start-block.ts");
    return this.#inject("subagent", { context: await startBlock(this.#engine, this.#event, this.#window, true) });
  }

  /** Keeps the events, redacted, for capture to use if the transcript lags or is missing. */
  async #spool(events: TranscriptEvent[]): Promise<TranscriptEvent[]> {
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

  async #queue(occasion: "look" | "stop" | "end"): Promise<Outcome> {
    await this.#localState.conversations.queue(this.#id, occasion, this.#engine.clock().toISOString());
    return { ...SILENCE, queued: true };
  }

  async #project(): Promise<string> {
    return (await target(this.#engine, undefined)).name;
  }

  async #change(change: (injected: InjectionState) => InjectionState): Promise<void> {
    this.#injected = await this.#localState.conversations.changeInjectionState(this.#id, (injected) =>
      change(injected ?? NOTHING_INJECTED),
    );
  }

  /**
   * Records the text as given, and answers with it. Undefined when a hook that ran at the same time was first to give
   * some of it, or to spend the tokens: tools run in parallel, and a hook may be installed twice.
   */
  async #inject(occasion: Occasion, { context, recalled = NO_TEXT }: Injecting): Promise<Outcome | undefined> {
    const text = [context?.text, recalled.text].filter(Boolean).join("\n");
    // Past the deadline the host no longer reads the answer, so nothing counts as given.
    if (Date.now() > this.#deadline || (!context && !text)) return SILENCE;
    const [list, subagent] = [occasion === "fix" ? "fixes" : "memories", this.#subagent] as const;
    const ids = [...idsOf(context), ...idsOf(recalled)];
    let isLate = false;
    await this.#change((injected) => {
      const { memories, fixes, coveredFiles = [], tokens } = stateOfWindow(injected, subagent);
      const given = {
        memories,
        fixes,
        coveredFiles: [...coveredFiles, ...(recalled.coveredFiles ?? [])],
        tokens: tokens + recalled.tokens,
      };
      const isOverCap = recalled.tokens > 0 && given.tokens > this.#engine.config.tuning.hooks.sessionTokens;
      const isMainBlock = context !== undefined && !subagent;
      isLate = isOverCap || ids.some((id) => given[list].includes(id)) || (isMainBlock && !injected.contextDue);
      if (isLate) return injected;
      const changed = withGiven(injected, subagent, { ...given, [list]: [...given[list], ...ids] });
      if (!isMainBlock) return changed;
      return { ...changed, contextDue: false, ownStateDue: undefined, loaded: context.loaded ?? injected.loaded };
    });
    if (isLate) return undefined;
    if (!text) return SILENCE;
    const { host, key, name: event } = this.#event;
    await this.#localState.activity.noteInjection({
      at: this.#engine.clock().toISOString(),
      ...{ host, key, event, occasion, text },
      namespace: await this.#project(),
      tokens: (context?.tokens ?? 0) + recalled.tokens,
      memories: [...(context?.memories ?? []), ...recalled.memories],
    });
    return { text };
  }
}

function idsOf(injected: InjectedText | undefined): string[] {
  return injected?.memories.map(({ id }) => id) ?? [];
}

/** `deadline` is when the hook's process gives up, in milliseconds since the epoch. */
export async function answerHook(caller: Engine, event: HookEvent, deadline: number): Promise<Outcome> {
  const { host, key, cwd, transcript } = event;
  const localState = await caller.localState();
  const seenAt = caller.clock().toISOString();
  await localState.activity.noteHost(host, { firedAt: seenAt, event: event.name });
  const { namespace } = caller.config;
  const here = locatedOnce(caller.with({ cwd }));
  if ((await isPaused(caller)) || (await strictestMode(here, namespace, cwd)) === "off") return SILENCE;
  const conversation = await localState.conversations.sight({
    host,
    key,
    cwd,
    transcript,
    namespace: namespace ?? null,
    repository: repositoryOf(here)?.path ?? null,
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
  const byPerson = !event.subagent && (event.type === "prompt" || event.type === "start");
  const folder = cwd === conversation.cwd ? start : await projectFolderOf(caller, route, cwd, byPerson);
  if (!folder) return SILENCE;
  const engine = forHooks(here.with({ config }), folder);
  return (await new Hook(engine, localState, event, conversation, deadline).answer()) ?? SILENCE;
}
