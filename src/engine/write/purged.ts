// Recognises text that was purged, so that no save, capture or import brings it back.
import type { Recording } from "../../model/capture.ts";
import type { Step } from "../../model/conversation.ts";
import type { FindPurgedInput, FoundPurged } from "../../model/erase.ts";
import { isSummary, type StoredMemory } from "../../model/memory.ts";
import { GLOBAL } from "../../model/namespace.ts";
import type { StoredSession } from "../../model/session.ts";
import type { NamespaceAddress, Tombstone, Versions } from "../../store/erasure.ts";
import { PURGED, Quotes } from "../../text/quotes.ts";
import { oneLine, sentencesOf, shorten, tiersOf } from "../../text/shorten.ts";
import { inTurn } from "../../util/async.ts";
import { authorOf, type Engine } from "../core/engine.ts";
import { target } from "../core/namespaces.ts";

/** Anything shorter turns up by chance. */
const DISTINCTIVE_BYTES = 16;
/** The sizes to which summaries, abstracts and handoffs shorten what they quote. */
const QUOTED_BYTES = [200, 400, 700];

export const isDistinctive = (text: string): boolean => Buffer.byteLength(text) >= DISTINCTIVE_BYTES;

export const versionsIn = ({ memory, revisions }: Versions): StoredMemory[] => [
  ...revisions.map((revision) => revision.memory),
  memory,
];

/** Every way in which it has been put. */
export function wordingsOf(versions: Versions): string[] {
  const tellings = versionsIn(versions).flatMap((version) => [version, ...version.sources]);
  return [...new Set(tellings.map(({ content }) => content))];
}

/** A summary's lines are other memories' text, so it has none of its own. */
export function textsOf(versions: Versions): string[] {
  if (isSummary(versions.memory)) return [];
  const tiers = versionsIn(versions).flatMap((version) => Object.values(tiersOf(version)));
  return [...new Set([...wordingsOf(versions), ...tiers])];
}

export const proseOf = ({ intent, summary, workingState }: StoredSession): string[] =>
  [intent, summary, workingState].filter((text) => text !== null);

export function withShortened(text: string): string[] {
  const line = oneLine(text);
  return [text, ...QUOTED_BYTES.map((bytes) => shorten(line, bytes)).filter((short) => short !== line)];
}

/** Finds any sentence of the texts too. It is for what is derived, and no loss when it goes for nothing. */
export function echoesOf(texts: readonly string[]): Quotes {
  const pieces = texts.flatMap((text) => [text, ...sentencesOf(text)].flatMap(withShortened).filter(isDistinctive));
  return new Quotes(pieces);
}

export type Purged = (texts: readonly string[], kind?: Tombstone["kind"]) => Promise<Set<string>>;

async function addressOf(engine: Engine, given: string | undefined): Promise<NamespaceAddress> {
  const { name, namespace } = await target(engine, given);
  return namespace ?? { owner: engine.principal, name };
}

/** Undefined when nothing was ever purged there. A global memory is said in projects, and is kept out of them too. */
export async function purgedFrom(
  { store, principal }: Engine,
  namespace: NamespaceAddress,
): Promise<Purged | undefined> {
  const { tombstones } = store;
  const global = { owner: principal, name: GLOBAL };
  if (!(await tombstones.existIn(namespace)) && !(await tombstones.existIn(global))) return undefined;
  return async (texts, kind) =>
    new Set([
      ...(await tombstones.purgedAmong(namespace, texts, kind)),
      ...(await tombstones.purgedAmong(global, texts, "memory")),
    ]);
}

export const partsOf = (text: string): string[] => [...new Set([...sentencesOf(text), ...text.split("\n")])];

/** A message that was purged goes. From any other, each sentence or line that was a purged memory is cut. */
async function leftOf(purged: Purged, content: string): Promise<string | undefined> {
  if ((await purged([content])).size > 0) return undefined;
  const parts = await purged(partsOf(content), "memory");
  return new Quotes(parts).cutFrom(content, ({ standsAlone }) => standsAlone);
}

async function screen<Said extends { content: string }>(purged: Purged, said: readonly Said[]): Promise<Said[]> {
  const left = await inTurn(said, ({ content }) => leftOf(purged, content));
  return said.flatMap((each, index) => (left[index] === undefined ? [] : { ...each, content: left[index] }));
}

export async function unpurgedTurns<Said extends { content: string }>(
  engine: Engine,
  namespace: NamespaceAddress,
  turns: Said[],
): Promise<Said[]> {
  const purged = await purgedFrom(engine, namespace);
  return purged ? screen(purged, turns) : turns;
}

/** Before capture follows them, so that the text does not reach the local state either. */
export async function unpurgedSteps(engine: Engine, namespace: string | undefined, steps: Step[]): Promise<Step[]> {
  const purged = steps.length > 0 && (await purgedFrom(engine, await addressOf(engine, namespace)));
  if (!purged) return steps;
  return (
    await inTurn<Step, Step[]>(steps, async (step) => (step.kind === "message" ? screen(purged, [step]) : [step]))
  ).flat();
}

export function withoutLines(text: string | null, drops: (line: string) => boolean): string | null {
  if (!text) return text;
  const lines = text.split("\n");
  return lines.filter((line) => !drops(line)).join("\n") || null;
}

export function handoffWithout(handoff: Recording["handoff"], drops: (line: string) => boolean): Recording["handoff"] {
  return (
    handoff && {
      intent: withoutLines(handoff.intent, drops),
      summary: withoutLines(handoff.summary, drops),
      workingState: withoutLines(handoff.workingState, drops),
    }
  );
}

export async function unpurgedRecording(
  engine: Engine,
  namespace: NamespaceAddress,
  recording: Recording,
): Promise<Recording> {
  const purged = await purgedFrom(engine, namespace);
  if (!purged) return recording;
  const statements = await purged(recording.finds.map(({ content }) => content));
  // A case is observed in commands, so the turn that it is filed under does not say it.
  const stated = recording.finds.filter(({ content, origin }) => statements.has(content) && origin !== "observed");
  const sources = new Set(stated.map(({ ref }) => ref));
  const left = await inTurn(recording.turns, async ({ ref, content }) =>
    sources.has(ref) ? undefined : leftOf(purged, content),
  );
  const touched = recording.turns.filter(({ content }, index) => left[index] !== content);
  const echoes = echoesOf([...statements, ...touched.map(({ content }) => content)]);
  const unlabelled = (line: string): string => line.replace(/^[\w ]{1,20}: /, "");
  const lines = Object.values(recording.handoff ?? {}).flatMap((text) => text?.split("\n") ?? []);
  const tombstoned = await purged([...lines, ...lines.map(unlabelled)]);
  return {
    ...recording,
    turns: recording.turns.flatMap((turn, index) => (left[index] ? { ...turn, content: left[index] } : [])),
    finds: recording.finds.filter(({ content }) => !statements.has(content) && !content.includes(PURGED)),
    handoff: handoffWithout(
      recording.handoff,
      (line) => tombstoned.has(line) || tombstoned.has(unlabelled(line)) || echoes.areIn(line),
    ),
  };
}

/** It confirms a guess at a purged text, so it is for those who could find that out by writing. */
export async function findPurged(engine: Engine, { namespace: given, texts }: FindPurgedInput): Promise<FoundPurged> {
  const namespace = await addressOf(engine, given);
  const { store } = engine;
  const purged = await (store.viewer && namespace.id
    ? store.write(namespace.id, authorOf(engine), ({ tombstones }) => tombstones.purgedAmong(namespace, texts))
    : store.tombstones.purgedAmong(namespace, texts));
  return { purged: texts.map((text) => purged.has(text)) };
}
