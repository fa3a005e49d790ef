// Finds the memories to purge along with the named ones, and removes the purged text from those that stay.
import { isDeepStrictEqual } from "node:util";
import { isItem, isSummary, type Source, type StoredMemory } from "../../../model/memory.ts";
import { type Eraser, hashOf, type Versions } from "../../../store/erasure.ts";
import type { NamespaceWriter } from "../../../store/store.ts";
import { Quotes } from "../../../text/quotes.ts";
import { slugOf } from "../../../text/shorten.ts";
import { fold } from "../../../text/terms.ts";
import { inPages } from "../../../util/async.ts";
import { mapStrings, stringsIn } from "../../../util/json.ts";
import { echoesOf, isDistinctive, textsOf, versionsIn, wordingsOf } from "../../write/purged.ts";

export interface PurgeTarget {
  picks(memory: StoredMemory): boolean;
  /** Set when the memories were named one by one, which saves looking for them. */
  ids?: string[];
  /** The session that is purged. Other memories lose the sources that came from it. */
  session?: string;
  /** No other memory is touched, and a text that one of them has is not purged. */
  sparesOthers?: boolean;
  /** Texts that were purged on another replica, from a memory that need not be here. */
  texts?: string[];
  mayPurge(record: { principal: string; id?: string; slug?: string }): boolean;
}

export interface Findings {
  doomed: Versions[];
  /** Their texts, apart from those that are spared. */
  texts: string[];
  /** The hashes of the spared ones. */
  spared: Set<string>;
  edits: { before: Versions; after: Versions }[];
  kept: StoredMemory[];
}

/** Removes the purged memories' text from another memory. */
class Censor {
  readonly hashes: Set<string>;
  readonly quotes: Quotes;
  readonly echoes: Quotes;
  /** However short, for a memory that is known to have been made from one of them. */
  readonly #anyQuotes: Quotes;
  readonly #labels: Set<string>;
  readonly #values: Set<string>;
  readonly #session: string | undefined;

  constructor(doomed: Versions[], { session, texts: named = [] }: PurgeTarget) {
    const texts = [...named, ...doomed.flatMap(textsOf)];
    const versions = doomed.filter(({ memory }) => !isSummary(memory)).flatMap(versionsIn);
    this.hashes = new Set([...named, ...doomed.flatMap(wordingsOf)].map(hashOf));
    this.quotes = new Quotes(texts.filter(isDistinctive));
    this.echoes = echoesOf(texts);
    this.#anyQuotes = new Quotes(texts);
    this.#labels = new Set(versions.flatMap(({ tags, entities, files }) => [...tags, ...entities, ...files]).map(fold));
    this.#values = new Set(
      versions.flatMap(({ metadata }) => Object.entries(metadata).map((pair) => JSON.stringify(pair))),
    );
    this.#session = session;
  }

  #drops({ content, session }: Source): boolean {
    return session === this.#session || this.hashes.has(hashOf(content));
  }

  /** Folding a memory into another hands on its labels and metadata. `own` is the other from before that. */
  #disinherited(version: StoredMemory, own: StoredMemory | undefined): StoredMemory {
    const had = new Set([own?.tags, own?.entities, own?.files].flatMap((labels) => labels ?? []));
    const text = fold(version.content);
    const stays = (label: string): boolean =>
      !this.#labels.has(fold(label)) || had.has(label) || text.includes(fold(label));
    const isOwn = ([key, value]: [string, unknown]): boolean =>
      !this.#values.has(JSON.stringify([key, value])) || isDeepStrictEqual(own?.metadata[key], value);
    const tier = (given: string | null): string | null => (given && this.#anyQuotes.areIn(given) ? null : given);
    return {
      ...version,
      abstract: tier(version.abstract),
      overview: tier(version.overview),
      tags: version.tags.filter(stays),
      entities: version.entities.filter(stays),
      entity: version.entity && stays(version.entity) ? version.entity : null,
      files: version.files.filter(stays),
      fileMarks: Object.fromEntries(Object.entries(version.fileMarks).filter(([path]) => stays(path))),
      metadata: Object.fromEntries(Object.entries(version.metadata).filter(isOwn)),
    };
  }

  #holds({ content, sources }: StoredMemory): boolean {
    return this.hashes.has(hashOf(content)) || sources.some((source) => this.#drops(source));
  }

  concerns(versions: Versions): boolean {
    return versionsIn(versions).some((version) => this.#holds(version) || this.isQuotedBy(version));
  }

  /** Undefined when there is nothing to take out. */
  applyTo(versions: Versions): Versions | undefined {
    if (!this.concerns(versions)) return undefined;
    const all = versionsIn(versions);
    const isHeir = all.some((version) => this.#holds(version));
    const quotes = isHeir ? this.#anyQuotes : this.quotes;
    const cut = (text: string): string => quotes.cutFrom(text, ({ standsAlone }) => standsAlone);
    const isReworded = all.some(({ content }) => cut(content) !== content);
    const first = all[0] as StoredMemory;
    const own = this.#holds(first) || cut(first.content) !== first.content ? undefined : first;
    // A slug is the start of the first text, whatever the memory says by now.
    const slug = `${slugOf(cut(versions.memory.content))}-${first.id.toLowerCase()}`;
    const censored = (version: StoredMemory): StoredMemory => {
      const cutDown = {
        ...version,
        slug: isReworded && !isItem(version) ? slug : version.slug,
        content: cut(version.content),
        metadata: mapStrings(version.metadata, (text) => this.quotes.cutFrom(text)) as StoredMemory["metadata"],
        sources: version.sources.flatMap((source) =>
          this.#drops(source) ? [] : { ...source, content: cut(source.content) },
        ),
      };
      const tiers = {
        abstract: version.abstract && cut(version.abstract),
        overview: version.overview && cut(version.overview),
      };
      return isHeir || isReworded ? this.#disinherited(cutDown, own) : { ...cutDown, ...tiers };
    };
    const revisions = versions.revisions.map(({ change, memory }) => ({ change, memory: censored(memory) }));
    const after = { memory: censored(versions.memory), revisions };
    return isDeepStrictEqual(after, versions) ? undefined : after;
  }

  isQuotedBy({ content, abstract, overview, metadata, sources }: StoredMemory): boolean {
    const texts = stringsIn([content, abstract, overview, metadata, sources.map((source) => source.content)]);
    return texts.some((text) => this.quotes.areIn(text));
  }
}

async function* each(eraser: Eraser): AsyncGenerator<Versions> {
  for await (const page of eraser.memories()) yield* page;
}

async function derivedFrom({ links }: NamespaceWriter, ids: Set<string>): Promise<Set<string>> {
  const derived = new Set<string>();
  for (const page of inPages([...ids]))
    for (const { type, source, target } of await links.touching(page))
      if (type === "derived_from" && ids.has(target)) derived.add(source);
  return derived;
}

async function sparing(eraser: Eraser, doomed: Map<string, Versions>): Promise<Findings> {
  const all = [...doomed.values()];
  const hashes = new Set(all.flatMap(textsOf).map(hashOf));
  const spared = new Set<string>();
  for await (const versions of each(eraser))
    if (!doomed.has(versions.memory.id))
      for (const hash of textsOf(versions).map(hashOf)) if (hashes.has(hash)) spared.add(hash);
  const texts = all.flatMap(textsOf).filter((text) => !spared.has(hashOf(text)));
  return { doomed: all, texts, spared, edits: [], kept: [] };
}

/**
 * A memory with the same text goes too, and so does a summary of one that goes. Reads the namespace a page at a time.
 */
export async function examine(writer: NamespaceWriter, eraser: Eraser, aim: PurgeTarget): Promise<Findings> {
  const doomed = new Map<string, Versions>();
  for await (const versions of aim.ids ? await eraser.versionsOf(aim.ids) : each(eraser))
    if (aim.picks(versions.memory) && aim.mayPurge(versions.memory)) doomed.set(versions.memory.id, versions);
  if (aim.sparesOthers) return sparing(eraser, doomed);

  for (;;) {
    const censor = new Censor([...doomed.values()], aim);
    const derived = await derivedFrom(writer, new Set(doomed.keys()));
    const { edits, kept }: Pick<Findings, "edits" | "kept"> = { edits: [], kept: [] };
    let hasNewText = false;
    for await (const before of each(eraser)) {
      const { memory } = before;
      if (doomed.has(memory.id) || !(isSummary(memory) || censor.concerns(before))) continue;
      const isTwin = censor.hashes.has(hashOf(memory.content));
      const sumsUp = isSummary(memory) && (derived.has(memory.id) || censor.echoes.areIn(memory.content));
      if (sumsUp || (isTwin && aim.mayPurge(memory))) {
        doomed.set(memory.id, before);
        hasNewText ||= !sumsUp;
        continue;
      }
      const after = aim.mayPurge(memory) ? censor.applyTo(before) : undefined;
      if (after) edits.push({ before, after });
      if (isTwin || versionsIn(after ?? before).some((version) => censor.isQuotedBy(version))) kept.push(memory);
    }
    const all = [...doomed.values()];
    const texts = [...(aim.texts ?? []), ...all.flatMap(textsOf)];
    if (!hasNewText) return { doomed: all, texts, spared: new Set(), edits, kept };
  }
}
