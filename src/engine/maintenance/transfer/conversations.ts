// Turns an imported conversation into a session and its turns, and draws memories from it as capture does.
import type { Conversation, Unchecked } from "../../../importers/source.ts";
import type { Step } from "../../../model/conversation.ts";
import { fingerprint } from "../../../model/ids.ts";
import { formatBytes, LIMITS } from "../../../model/limits.ts";
import type { Namespace } from "../../../model/namespace.ts";
import type { Draft } from "../../../model/save.ts";
import { storable } from "../../../text/machine-text.ts";
import { Redactor } from "../../../text/redact.ts";
import { shorten } from "../../../text/shorten.ts";
import { extractFrom } from "../../capture/candidates.ts";
import { wasDiscarded } from "../../capture/record.ts";
import { emptySessionState } from "../../capture/session-state.ts";
import { purgedFrom, unpurgedSteps } from "../../write/purged.ts";
import { saveMany } from "../../write/save.ts";
import type { Label, Run } from "./run.ts";

/** Past this a message is a paste. It is stored, but states nothing. */
const EXTRACTED_BYTES = 16 * 1024;

type Said = Extract<Step, { kind: "message" }> & { ref: string };
type Find = Draft & { at: string; sourceTurn: string };

/** A ref comes from the text, so that a history that has grown or was edited adds only what is new. */
export async function messagesOf(run: Run, { messages, startedAt }: Conversation): Promise<Said[]> {
  const [redactor, seen] = [new Redactor(), new Map<string, number>()];
  const said: Said[] = [];
  let at = startedAt ?? messages.find((message) => message.at)?.at ?? run.now.toISOString();
  for (const { role, ...message } of messages) {
    const whole = await redactor.redact(storable(message.content));
    const content = shorten(whole, LIMITS.turnBytes);
    if (content !== whole) run.omit(`ends of messages that are longer than ${formatBytes(LIMITS.turnBytes)}`);
    const hash = fingerprint(`${role} ${content}`);
    seen.set(hash, (seen.get(hash) ?? 0) + 1);
    at = message.at ?? at;
    said.push({ kind: "message", role, content, at, ref: `${hash}-${seen.get(hash)}` });
  }
  return said;
}

export function recordsOf({ namespace, key, agent, title }: Conversation, said: readonly Said[]): Unchecked[] {
  const intent = storable(title ?? "").trim() || undefined;
  const times = { startedAt: said[0]?.at, endedAt: said.at(-1)?.at };
  return [
    { kind: "session", namespace, key, agent, status: "ended", intent, ...times },
    ...said.map(({ role, content, at, ref }): Unchecked => {
      return { kind: "turn", namespace, session: key, ref, speaker: role, content, at };
    }),
  ];
}

/** The memories that conversations state. They wait until their turns are stored. */
export class Findings {
  readonly #pending: { label: Label; namespace: Namespace; finds: Find[] }[] = [];

  /** `turnIds` are by ref. */
  async draw(
    { engine }: Run,
    { position, namespace }: { position: string; namespace: Namespace },
    from: { agent: string; session: string; turnIds: ReadonlyMap<string | undefined, string> },
    said: readonly Said[],
  ): Promise<void> {
    const starts = said.map((step) => ({ ...step, content: shorten(step.content, EXTRACTED_BYTES) }));
    const steps = await unpurgedSteps(engine, namespace.name, starts);
    const extracted = await extractFrom(engine, { trail: emptySessionState(), recent: [] }, steps);
    const stated = extracted.finds.filter(({ tentative }) => !tentative);
    const finds = stated.flatMap(({ ref, content, category, origin, at, confidence }): Find[] => {
      const { agent, session, turnIds } = from;
      const sourceTurn = turnIds.get(ref);
      // The user of a history may be someone else, so nothing of it counts as said here, or leaves its project.
      const told = { origin: origin === "said" ? "imported" : origin, agent, session } as const;
      return sourceTurn ? [{ content, category, at, confidence, sourceTurn, ...told }] : [];
    });
    if (finds.length > 0) this.#pending.push({ label: { position, countsAs: "memory" }, namespace, finds });
  }

  async #unsettled(run: Run, namespace: Namespace, finds: readonly Find[]): Promise<Find[]> {
    const reader = run.engine.store.read(namespace.id);
    const purged = await (await purgedFrom(run.engine, namespace))?.(finds.map(({ content }) => content));
    const earlier = await reader.memories.fromTurns(finds.map(({ sourceTurn }) => sourceTurn));
    const drawnFrom = new Set(earlier.flatMap((memory) => [memory, ...memory.sources]).map((each) => each.sourceTurn));
    const fresh: Find[] = [];
    for (const find of finds) {
      if (purged?.has(find.content)) run.omit("statements that were purged here");
      else if (drawnFrom.has(find.sourceTurn) || (await wasDiscarded(reader, find))) run.count("existing", "memory");
      else fresh.push(find);
    }
    return fresh;
  }

  async save(run: Run): Promise<void> {
    for (const { label, namespace, finds } of this.#pending.splice(0)) {
      const fresh = await this.#unsettled(run, namespace, finds);
      if (run.input.dryRun) for (const _ of fresh.splice(0)) run.count("added", "memory");
      while (fresh.length > 0) {
        const input = { namespace: namespace.name, memories: fresh.splice(0, LIMITS.bulkItems) };
        const saved = await saveMany(run.engine, input).catch((error) => run.skipFor(error, label));
        for (const { outcome } of saved?.results ?? []) run.count(outcome === "added" ? "added" : "existing", "memory");
      }
    }
  }
}
