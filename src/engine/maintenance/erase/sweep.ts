// Removes purged text from every record of a namespace, leaves tombstones, and counts what was removed.
import { isDeepStrictEqual } from "node:util";
import { MOST_NAMED, type Purged, type Traces } from "../../../model/erase.ts";
import { ENTITY_PREFIX } from "../../../model/link.ts";
import { isSummary, type Source, type StoredMemory } from "../../../model/memory.ts";
import type { Namespace } from "../../../model/namespace.ts";
import type { StoredSession, Turn } from "../../../model/session.ts";
import { type Eraser, hashOf, type Tombstone, type Versions } from "../../../store/erasure.ts";
import { keyOf, PARTITIONS } from "../../../store/search-index.ts";
import type { NamespaceWriter } from "../../../store/store.ts";
import { Quotes } from "../../../text/quotes.ts";
import { oneLine, shorten, tiersOf } from "../../../text/shorten.ts";
import { isSmallTalk } from "../../../text/small-talk.ts";
import { terms } from "../../../text/terms.ts";
import { inPages } from "../../../util/async.ts";
import { grouped } from "../../../util/collections.ts";
import { stringsIn } from "../../../util/json.ts";
import { linkPagesOf } from "../../core/pages.ts";
import {
  echoesOf,
  isDistinctive,
  proseOf,
  versionsIn,
  withoutLines,
  withShortened,
  wordingsOf,
} from "../../write/purged.ts";
import { echoTest, turnsAround } from "./exchanges.ts";
import { examine, type Findings, type PurgeTarget } from "./memories.ts";

const LONGEST_SMALL_TALK = 80;
const PREVIEW_BYTES = 160;

type Named = Purged["memories"][number];

/** What a purge has done so far, across namespaces. */
export class PurgeProgress {
  readonly deleted: Purged["deleted"] = { memories: 0, turns: 0, sessions: 0, links: 0, conflicts: 0 };
  readonly edited: Purged["edited"] = { memories: 0, sessions: 0, links: 0 };
  readonly named: Named[] = [];
  readonly turns: NonNullable<Purged["turns"]> = [];
  /** Of the records that were deleted or edited. */
  readonly ids = new Set<string>();
  readonly texts = new Set<string>();
  readonly hostSessions = new Set<string>();
  /** The purged terms that no record has any more. Never returned, since they could reveal a hidden record's terms. */
  readonly vanishedTerms = new Set<string>();
  readonly #fates = { deleted: 0, edited: 0, kept: 0 };

  note(namespace: string, memory: StoredMemory, fate: Named["fate"], details?: Partial<Named>): void {
    if (fate === "kept" && this.named.some(({ id, fate }) => id === memory.id && fate === "kept")) return;
    if (++this.#fates[fate] <= MOST_NAMED)
      this.named.push({ id: memory.id, namespace, fate, abstract: tiersOf(memory).abstract, ...details });
    if (fate === "kept") return;
    this[fate].memories++;
    this.ids.add(memory.id);
  }

  noteTurn({ id, session, speaker, content }: Turn): void {
    if (++this.deleted.turns <= MOST_NAMED)
      this.turns.push({ id, session, speaker, abstract: shorten(oneLine(content), PREVIEW_BYTES) });
    this.ids.add(id);
  }

  get traces(): Traces {
    return { ids: [...this.ids], texts: [...this.texts], hostSessions: [...this.hostSessions] };
  }
}

/** A summary that a model writes comes out differently each time, but under the same slug. */
export const tombstoneTextsOf = (versions: Versions): string[] => [
  ...wordingsOf(versions),
  ...(isSummary(versions.memory) ? [versions.memory.slug] : []),
];

/** A drafted handoff is put together anew from its lines. */
export const linesOf = (session: StoredSession): string[] =>
  proseOf(session).flatMap((text) => [text, ...(session.trace?.drafted ? text.split("\n") : [])]);

export function addTombstones(
  { tombstones }: NamespaceWriter,
  namespace: Namespace,
  kind: Tombstone["kind"],
  texts: readonly string[],
): Promise<void> {
  // Small talk gets no tombstone, or no later conversation could store a "yes".
  const isFiller = (text: string): boolean => kind === "talk" && text.length <= LONGEST_SMALL_TALK && isSmallTalk(text);
  return tombstones.mark(
    namespace,
    kind,
    texts.filter((text) => !isFiller(text)),
  );
}

interface Sweep {
  writer: NamespaceWriter;
  eraser: Eraser;
  namespace: Namespace;
  aim: PurgeTarget;
  ledger: PurgeProgress;
  found: Findings;
  /** The purged texts, whole or shortened. */
  quotes: Quotes;
  /** The terms of all that was purged. */
  vocabulary: Set<string>;
  /** The sessions that the text was said in. */
  sessions: Set<string | null>;
  /** What was said there, for a drafted handoff may quote any of it. */
  said: string[];
}

function hear({ vocabulary }: Sweep, texts: readonly string[]): void {
  for (const text of texts) for (const term of terms(text)) vocabulary.add(term);
}

async function sweepMemories(sweep: Sweep): Promise<void> {
  const { writer, eraser, namespace, ledger } = sweep;
  const { doomed, edits, kept, spared } = sweep.found;
  for (const { before, after } of edits) {
    await eraser.rewriteMemory(before.memory, after);
    ledger.note(namespace.name, before.memory, "edited");
    const left = new Set(wordingsOf(after));
    const lost = wordingsOf(before).filter((wording) => !left.has(wording));
    await addTombstones(writer, namespace, "memory", lost);
    hear(sweep, lost);
  }
  await eraser.removeMemories(doomed.map(({ memory }) => memory));
  for (const versions of doomed) {
    const earlierTexts = new Set(versionsIn(versions).map(({ content }) => content)).size - 1;
    ledger.note(namespace.name, versions.memory, "deleted", { earlierTexts, isSummary: isSummary(versions.memory) });
  }
  for (const memory of kept) ledger.note(namespace.name, memory, "kept");
  const tombstoneTexts = doomed.flatMap(tombstoneTextsOf).filter((text) => !spared.has(hashOf(text)));
  await addTombstones(writer, namespace, "memory", tombstoneTexts);
}

async function doomedTurns({ writer, eraser, aim, found, quotes }: Sweep): Promise<Turn[]> {
  const tellings = found.doomed
    .flatMap(versionsIn)
    .flatMap((version) => [{ ...version, at: version.sourceTurn ? version.at : version.createdAt }, ...version.sources])
    .filter(({ content }) => !found.spared.has(hashOf(content)));
  // A case is observed in commands, so the turn that it is filed under need not say it.
  const wasSaid = ({ origin, sourceTurn }: Source): boolean => origin !== "observed" && sourceTurn !== null;
  const sources = new Set(tellings.filter(wasSaid).map(({ sourceTurn }) => sourceTurn));
  const unsaid = grouped(tellings.filter((each) => !wasSaid(each)).map((each) => [each.session, each]));
  const short = new Set(found.texts.filter((text) => !isDistinctive(text)).map(hashOf));
  const holds = ({ id, session, content }: Turn): boolean =>
    session === aim.session || sources.has(id) || short.has(hashOf(content)) || quotes.areIn(content);
  const doomed = new Map<string, Turn>();
  // A later session was given the memory, and its agent may have said it again.
  const isEcho = echoTest(aim.ids && !aim.sparesOthers ? found.texts : []);
  for await (const page of eraser.turns())
    for (const turn of page) if (aim.mayPurge(turn) && (holds(turn) || isEcho(turn))) doomed.set(turn.id, turn);

  const clues = { sources, quoting: new Set(doomed.keys()), texts: found.texts };
  for (const session of new Set([...unsaid.keys(), ...[...doomed.values()].map((turn) => turn.session)])) {
    if (session === null || session === aim.session) continue;
    const around = await turnsAround(writer.turns, session, { ...clues, moments: unsaid.get(session) ?? [] });
    for (const turn of around.filter(aim.mayPurge)) doomed.set(turn.id, turn);
  }
  return [...doomed.values()].sort((a, b) => a.session.localeCompare(b.session) || a.position - b.position);
}

async function sweepTurns(sweep: Sweep): Promise<void> {
  const { writer, eraser, namespace, aim, ledger } = sweep;
  const doomed = await doomedTurns(sweep);
  for (const turn of doomed) {
    ledger.noteTurn(turn);
    sweep.sessions.add(turn.session);
    hear(sweep, [turn.content]);
    // A whole session is found by its id.
    if (turn.session !== aim.session) sweep.said.push(turn.content);
  }
  for (const page of inPages(doomed.map(({ content }) => content)))
    await addTombstones(writer, namespace, "talk", page);
  await eraser.removeTurns(doomed.map(({ id }) => id));
}

/** The terms that went out of the index with the purge. Whatever still has one of them got it from there. */
async function vanishedTermsOf({ writer, eraser, vocabulary }: Sweep): Promise<Set<string>> {
  const vanishedTerms = new Set(vocabulary);
  // Handoffs are indexed too, and have yet to be swept.
  const handoffs = new Set<number>();
  for await (const page of eraser.sessions())
    for (const { key } of await writer.index.entriesOf(page.map(({ id }) => id))) handoffs.add(key);
  for (const partition of PARTITIONS) {
    for (const page of inPages([...vanishedTerms])) {
      const postings = await writer.index.postings(partition, page, partition === "turns" ? handoffs.size + 1 : 1);
      for (const [index, term] of page.entries())
        if (postings[index]?.some((posting) => !handoffs.has(keyOf(posting)))) vanishedTerms.delete(term);
    }
  }
  return vanishedTerms;
}

async function removeSession(sweep: Sweep): Promise<void> {
  const { writer, eraser, namespace, aim, ledger } = sweep;
  const session = aim.session && (await writer.sessions.byId(aim.session));
  if (!session || !aim.mayPurge(session)) return;
  await eraser.removeSession(session);
  await addTombstones(writer, namespace, "talk", linesOf(session));
  for (const text of proseOf(session)) sweep.said.push(text);
  hear(sweep, proseOf(session));
  ledger.deleted.sessions++;
  ledger.ids.add(session.id);
  if (session.hostSession) ledger.hostSessions.add(session.hostSession);
}

/**
 * A drafted handoff loses each line that echoes the text. From one in somebody's own words, only the quotation is cut.
 */
async function sweepSessions(sweep: Sweep, echoes: Quotes, mayReveal: (text: string) => boolean): Promise<void> {
  const { writer, eraser, namespace, aim, ledger, quotes, sessions } = sweep;
  const anyQuotes = new Quotes(sweep.found.texts.flatMap(withShortened));
  const censored = (session: StoredSession): StoredSession => {
    const { id, parent, trace } = session;
    const wasThere = sessions.has(id) || sessions.has(parent);
    const drops = (line: string): boolean => echoes.areIn(line) || (wasThere && mayReveal(line));
    const cut = (text: string | null): string | null =>
      text &&
      (wasThere ? anyQuotes.cutFrom(quotes.cutFrom(text), ({ standsAlone }) => standsAlone) : quotes.cutFrom(text));
    const left = (text: string | null): string | null => (trace?.drafted ? withoutLines(text, drops) : cut(text));
    return {
      ...session,
      // Capture drafts the intent of a session whose summary somebody wrote.
      intent: trace ? withoutLines(session.intent, drops) : cut(session.intent),
      summary: left(session.summary),
      workingState: left(session.workingState),
      trace: trace && { ...trace, commands: trace.commands.filter((command) => !drops(command)) },
    };
  };
  for await (const page of eraser.sessions()) {
    for (const session of page.filter(aim.mayPurge)) {
      const after = censored(session);
      if (isDeepStrictEqual(after, session)) continue;
      await eraser.rewriteSession(after);
      const left = new Set(linesOf(after));
      const lost = linesOf(session).filter((line) => !left.has(line));
      await addTombstones(writer, namespace, "talk", lost);
      for (const line of lost) if (!line.includes("\n")) ledger.texts.add(line);
      ledger.edited.sessions++;
      ledger.ids.add(session.id);
    }
  }
}

/** An entity that only the purged memories named goes with them. */
async function sweepGraph(
  { writer, eraser, ledger, quotes }: Sweep,
  isOrphan: (name: string) => boolean,
): Promise<void> {
  const orphans = new Set<string>();
  for await (const page of linkPagesOf(writer)) {
    for (const link of page) {
      for (const end of [link.source, link.target])
        if (end.startsWith(ENTITY_PREFIX) && isOrphan(end.slice(ENTITY_PREFIX.length))) orphans.add(end);
      const reason = link.reason && quotes.cutFrom(link.reason);
      if (reason === link.reason) continue;
      await eraser.rewriteLink({ ...link, reason });
      ledger.edited.links++;
    }
  }
  ledger.deleted.links += (await eraser.detach([...orphans])).links;
  await eraser.removeAliases((alias, entity) => isOrphan(alias) || isOrphan(entity));
}

/** With `elsewhere`, the memories are another namespace's, and this one only loses what it has of them. */
export async function sweepNamespace(
  writer: NamespaceWriter,
  namespace: Namespace,
  aim: PurgeTarget,
  ledger: PurgeProgress,
  elsewhere?: Findings,
): Promise<Findings> {
  const eraser = await writer.eraser();
  const found = elsewhere ?? (await examine(writer, eraser, aim));
  const versions = found.doomed.flatMap(versionsIn);
  const tellings = versions.flatMap((version) => [version, ...version.sources]);
  const sweep: Sweep = {
    ...{ writer, eraser, namespace, aim, ledger, found },
    quotes: new Quotes(found.texts.flatMap(withShortened).filter(isDistinctive)),
    vocabulary: new Set(),
    sessions: new Set([aim.session, ...tellings.map(({ session }) => session)].flatMap((id) => id ?? [])),
    said: [],
  };
  hear(sweep, found.texts);
  hear(sweep, stringsIn(versions.map(({ tags, entities, files }) => [tags, entities, files])));

  const ids = new Set(found.doomed.map(({ memory }) => memory.id));
  const { links, conflicts } = await eraser.detach([...ids]);
  ledger.deleted.links += links;
  ledger.deleted.conflicts += conflicts;
  if (!elsewhere) await sweepMemories(sweep);
  await sweepTurns(sweep);
  // Before the session goes, its children still name it.
  for await (const page of aim.session ? eraser.sessions() : [])
    for (const { id, parent } of page) if (parent === aim.session) sweep.sessions.add(id);
  await removeSession(sweep);

  const vanishedTerms = await vanishedTermsOf(sweep);
  const mayReveal = (text: string): boolean => terms(text).some((term) => vanishedTerms.has(term));
  const texts = [...found.texts, ...sweep.said];
  const echoes = echoesOf(texts);
  await sweepSessions(sweep, echoes, mayReveal);
  const names = new Set(versions.flatMap(({ entities }) => entities).map((name) => terms(name).join(" ")));
  const isOrphan = (name: string): boolean => {
    const own = terms(name);
    const wasNamed = names.has(own.join(" ")) || own.every((term) => vanishedTerms.has(term));
    return !elsewhere && wasNamed && mayReveal(name);
  };
  await sweepGraph(sweep, isOrphan);
  await eraser.removeQueries(
    (query, candidates) =>
      candidates.some((id) => ledger.ids.has(id) || ids.has(id)) || echoes.areIn(query) || mayReveal(query),
  );
  await eraser.voidCopies();
  for (const text of texts) ledger.texts.add(text);
  if (!elsewhere) for (const term of vanishedTerms) ledger.vanishedTerms.add(term);
  return found;
}
