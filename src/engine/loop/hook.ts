// What Tenax does at each moment of an agent's work.
import type { Given } from "../../model/capture.ts";
import type { Deed, HookEvent } from "../../model/conversation.ts";
import { DIALECTS } from "../../providers/hosts/events.ts";
import type { Conversation } from "../../store/journal/conversations.ts";
import type { Journal } from "../../store/journal/journal.ts";
import { isLookup, partsOfCommand } from "../../text/commands.ts";
import { withoutMachineText } from "../../text/machine-text.ts";
import { Redactor } from "../../text/redact.ts";
import { target } from "../access/namespaces.ts";
import { cleanSteps } from "../capture/clean.ts";
import type { Engine } from "../engine.ts";
import { repositoryOf, survivingFolder, workingIn } from "../projects/locate.ts";
import { destinationOf } from "../team/server.ts";
import { afterCompaction, afterMove, NOTHING_GIVEN, withLatest, withRedacted } from "./given.ts";
import { NO_OFFER, type Offer, offerContext, offerFix, offerForPrompt } from "./inject.ts";
import { isPaused } from "./pause.ts";
import { projectFolderOf, strictestMode } from "./scope.ts";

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
  readonly #journal: Journal;
  readonly #event: HookEvent;
  readonly #id: number;
  readonly #deadline: number;
  readonly #wasGivenUp: boolean;
  readonly #firstFolder: string;
  #given: Given;

  constructor(engine: Engine, journal: Journal, event: HookEvent, conversation: Conversation, deadline: number) {
    const { id, given, occasion } = conversation;
    this.#firstFolder = survivingFolder(conversation);
    this.#engine = engine;
    this.#journal = journal;
    this.#event = event;
    this.#id = id;
    this.#deadline = deadline;
    this.#wasGivenUp = occasion === "silence";
    this.#given = given ?? NOTHING_GIVEN;
  }

  async answer(): Promise<HookAnswer> {
    const event = this.#event;
    switch (event.moment) {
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
        return this.#tool(event.deeds);
      case "stop":
        await this.#note([{ kind: "message", role: "assistant", content: withoutMachineText(event.reply) }]);
        return this.#queue("stop");
      default:
        return this.#queue(event.moment === "end" ? "end" : "look");
    }
  }

  async #start(): Promise<HookAnswer> {
    const { hurried, ...unhurried } = this.#engine;
    const [{ catchUp, queueSilent }, { llmTrouble }] = await Promise.all([
      import("../capture/queue.ts"),
      import("../llm/health.ts"),
    ]);
    // The session before may have ended a moment ago, or died without a word.
    await queueSilent(unhurried, ({ id }) => id !== this.#id);
    await catchUp(unhurried, this.#deadline - CONTEXT_MS);
    // First, so that the context comes with a later prompt if it cannot be had now.
    await this.#change((given) => ({ ...given, contextDue: true }));
    await this.#openSession();
    return { ...(await this.#contextUnlessDeferred()), notice: await llmTrouble(this.#engine) };
  }

  get #hasMoved(): boolean {
    return this.#engine.cwd !== (this.#given.folder ?? this.#firstFolder);
  }

  /** A conversation has one session in each project that it works in. */
  async #openSession(): Promise<void> {
    const { recordAnywhere } = await import("../team/deliver.ts");
    const { host, key } = this.#event;
    const { session } = await recordAnywhere(this.#engine, { host, key, isOver: false, turns: [], finds: [] });
    await this.#change((given) => ({
      ...(this.#hasMoved ? afterMove(given, this.#firstFolder, this.#engine.cwd) : given),
      session,
    }));
  }

  async #contextUnlessDeferred(): Promise<HookAnswer> {
    if (DIALECTS[this.#event.host].contextWithPrompt) return SILENCE;
    return this.#give(await offerContext(this.#engine, this.#event, this.#given), NO_OFFER);
  }

  async #prompt(text: string): Promise<HookAnswer> {
    const [step] = await this.#note([{ kind: "message", role: "user", content: text }]);
    if (this.#hasMoved) await this.#openSession();
    const context = this.#given.contextDue ? await offerContext(this.#engine, this.#event, this.#given) : undefined;
    const given = { ...this.#given, memories: [...this.#given.memories, ...idsOf(context)] };
    const fits = (context?.text.length ?? 0) < DIALECTS[this.#event.host].mostBytes / 2;
    const prompt = step?.kind === "message" && fits ? step.content : "";
    return this.#give(context, await offerForPrompt(this.#engine, this.#event, given, prompt));
  }

  async #tool(deeds: Deed[]): Promise<HookAnswer> {
    const steps = await this.#note(deeds);
    const paths = steps.flatMap((step) => (step.kind === "edit" ? step.path : []));
    if (paths.length > 0) await this.#change((given) => ({ ...given, files: withLatest(given.files, paths) }));
    const [error] = steps.flatMap(
      (step) => (step.kind === "command" && !partsOfCommand(step.command).every(isLookup) && step.error) || [],
    );
    return error ? this.#give(undefined, await offerFix(this.#engine, this.#event, this.#given, error)) : SILENCE;
  }

  async #note(deeds: Deed[]): Promise<Deed[]> {
    const at = this.#engine.clock().toISOString();
    const redactor = new Redactor(this.#given.redacted);
    const steps = await cleanSteps(
      this.#engine,
      deeds.map((deed) => ({ ...deed, at })),
      this.#engine.cwd,
      redactor,
    );
    if (redactor.hasLearned) await this.#change((given) => withRedacted(given, redactor.hashes));
    const { cwd: folder } = this.#engine;
    const placed = folder === this.#firstFolder ? steps : steps.map((step) => ({ ...step, folder }));
    await this.#journal.conversations.spool(this.#id, placed);
    return steps;
  }

  async #queue(occasion: "look" | "stop" | "end"): Promise<HookAnswer> {
    await this.#journal.conversations.queue(this.#id, occasion, this.#engine.clock().toISOString());
    return { ...SILENCE, queued: true };
  }

  async #change(change: (given: Given) => Given): Promise<void> {
    this.#given = await this.#journal.conversations.changeGiven(this.#id, (given) => change(given ?? NOTHING_GIVEN));
  }

  /** Past the deadline nobody is listening, and so nothing counts as given. */
  async #give(context: Offer | undefined, recalled: Offer): Promise<HookAnswer> {
    const text = [context?.text, recalled.text].filter(Boolean).join("\n");
    if (Date.now() > this.#deadline || (!context && !text)) return SILENCE;
    const list = this.#event.moment === "tool" ? "fixes" : "memories";
    const ids = [...idsOf(context), ...idsOf(recalled)];
    // A hook that is installed twice runs twice at once, and only the first may speak.
    let isSecond = false;
    await this.#change((given) => {
      isSecond = ids.some((id) => given[list].includes(id));
      const tokens = given.tokens + recalled.tokens;
      const ofContext = { contextDue: given.contextDue && !context, loaded: context?.loaded ?? given.loaded };
      return isSecond ? given : { ...given, [list]: [...given[list], ...ids], tokens, ...ofContext };
    });
    if (!text || isSecond) return SILENCE;
    const { host, key, name: event } = this.#event;
    await this.#journal.activity.noteInjection({
      at: this.#engine.clock().toISOString(),
      ...{ host, key, event, text },
      namespace: (await target(this.#engine, undefined)).name,
      tokens: (context?.tokens ?? 0) + recalled.tokens,
      memories: [...(context?.memories ?? []), ...recalled.memories],
    });
    return { text };
  }
}

function idsOf(offer: Offer | undefined): string[] {
  return offer?.memories.map(({ id }) => id) ?? [];
}

/** `deadline` is when the hook's process gives up, in milliseconds since the epoch. */
export async function answerHook(caller: Engine, event: HookEvent, deadline: number): Promise<HookAnswer> {
  const { host, key, cwd, transcript } = event;
  const journal = await caller.journal();
  const seenAt = caller.clock().toISOString();
  await journal.activity.noteHost(host, { firedAt: seenAt, event: event.name });
  const { namespace } = caller.config;
  if ((await isPaused(caller)) || (await strictestMode({ ...caller, cwd }, namespace, cwd)) === "off") return SILENCE;
  const conversation = await journal.conversations.sight({
    host,
    key,
    cwd,
    transcript,
    namespace: namespace ?? null,
    repository: repositoryOf({ ...caller, cwd })?.path ?? null,
    destination: destinationOf(caller),
    seenAt,
    live: true,
  });
  const config = { ...caller.config, namespace: conversation.namespace ?? undefined };
  const { given } = conversation;
  const start = survivingFolder(conversation);
  const current = given?.folder ?? start;
  const route = { start, current, visited: [current, ...(given?.visited ?? [])], isFixed: Boolean(config.namespace) };
  const byPerson = event.moment === "prompt" || event.moment === "start";
  const folder = cwd === conversation.cwd ? start : await projectFolderOf(caller, route, cwd, byPerson);
  if (!folder) return SILENCE;
  const engine = workingIn({ ...caller, config, hurried: true }, folder);
  return new Hook(engine, journal, event, conversation, deadline).answer();
}
