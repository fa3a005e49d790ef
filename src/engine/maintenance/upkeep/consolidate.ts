import { fingerprint, newId } from "../../../model/ids.ts";
import type { Link } from "../../../model/link.ts";
import { isCommit, isItem, isSummary, type StoredMemory, SUMMARY } from "../../../model/memory.ts";
import type { Namespace } from "../../../model/namespace.ts";
import type { ConsolidateInput, Consolidation } from "../../../model/upkeep.ts";
import { dot } from "../../../providers/models/embedding/embedder.ts";
import type { NamespaceReader, NamespaceWriter } from "../../../store/store.ts";
import { compareByRules } from "../../../text/claims/compare.ts";
import { ageInDays } from "../../../text/dates.ts";
import { inTurn } from "../../../util/async.ts";
import { authorOf, type Engine } from "../../core/engine.ts";
import { target } from "../../core/namespaces.ts";
import { linkPagesOf, pagesOf } from "../../core/pages.ts";
import { appraised, memoryFrom } from "../../write/enrich.ts";
import { comparisonsOf, judge } from "../../write/judge.ts";
import type { Neighbour } from "../../write/neighbours.ts";
import { decide } from "../../write/reconcile.ts";
import { add, mergeInto, revise, wasRestored } from "../../write/revise.ts";
import { linkUnlinked } from "./backfill.ts";
import { type Cluster, clustersOf, type Member, summaryOf } from "./clusters.ts";

const CONSOLIDATED = { reason: "consolidated" } as const;
/** Links weaker than this are not worth a comparison of their ends' words. */
const COULD_BE_DUPLICATE = 0.8;

type Merge = Consolidation["merged"][number];
type Summary = Consolidation["summaries"][number];

async function gateOf(
  engine: Engine,
  namespace: Namespace,
): Promise<Pick<Consolidation, "due" | "newMemories" | "lastRun">> {
  const { afterHours, afterMemories } = engine.config.tuning.consolidation;
  const lastRun = namespace.state.consolidatedAt ?? null;
  const { memories } = engine.store.read(namespace.id);
  const since = { statuses: ["active"], createdAfter: lastRun ?? undefined } as const;
  const newMemories = (await memories.count(since)) - (await memories.count({ ...since, category: SUMMARY }));
  const rested = lastRun === null || ageInDays(lastRun, engine.clock()) * 24 >= afterHours;
  return { due: rested && newMemories >= afterMemories, newMemories, lastRun };
}

/** The later of a link's two ends and its neighbour at the other, if both are active. */
async function endsOf(
  reader: NamespaceReader,
  { source, target }: Link,
  model: string | undefined,
): Promise<[StoredMemory, Neighbour[]] | undefined> {
  const [earlier, later] = (await reader.memories.byIds([source, target]))
    .filter(({ status }) => status === "active")
    .sort((a, b) => (a.id < b.id ? -1 : 1));
  if (!earlier || !later) return undefined;
  const keys = model ? (await reader.index.entriesOf([source, target])).map(({ key }) => key) : [];
  const [first, second] = model ? (await reader.index.vectors(model, keys)).values() : [];
  const cosine = first && second ? dot(first, second) : 0;
  return [later, [{ memory: earlier, cosine, similarity: cosine }]];
}

/** Without the vectors' `model`, only ends that the rules take for restatements are compared. */
async function mergeAt(
  engine: Engine,
  namespace: Namespace,
  link: Link,
  model: string | undefined,
  dryRun: boolean,
): Promise<Merge[]> {
  const now = engine.clock();
  const ends = await endsOf(engine.store.read(namespace.id), link, model);
  const [texts] = ends ? comparisonsOf(...ends, now).map(({ pair }) => pair) : [];
  if (!texts || (!model && compareByRules(texts).reason !== "restated")) return [];
  const verdicts = await judge(engine, [texts]);
  if (verdicts(texts).reason !== "restated") return [];

  const duplicatesIn = async (reader: NamespaceReader): Promise<[StoredMemory, StoredMemory] | undefined> => {
    const current = await endsOf(reader, link, model);
    const [decision] = current ? decide(...current, { verdicts, defaultBranch: null, now }) : [];
    if (!current || decision?.reason !== "restated") return undefined;
    const [later, earlier] = [current[0], decision.other];
    if ((await wasRestored(reader, earlier)) || (await wasRestored(reader, later))) return undefined;
    return decision.effect === "retires" ? [later, earlier] : [earlier, later];
  };
  let pair = await duplicatesIn(engine.store.read(namespace.id));
  if (pair && !dryRun) {
    pair = await engine.store.write(namespace.id, authorOf(engine), async (writer) => {
      const current = await duplicatesIn(writer);
      if (current) await mergeInto(writer, ...current, now);
      return current;
    });
  }
  return pair ? [{ kept: pair[0].id, folded: pair[1].id }] : [];
}

async function addSummary(
  engine: Engine,
  writer: NamespaceWriter,
  { topic }: Cluster,
  slug: string,
  { content, sources }: Summary,
): Promise<string> {
  const now = engine.clock();
  const draft = await memoryFrom(
    { content, category: SUMMARY, origin: "inferred", metadata: { topic } },
    engine.principal,
    now,
  );
  const earlier = await writer.memories.byIds(
    (await writer.links.touching(sources)).filter(({ type }) => type === "derived_from").map(({ source }) => source),
  );
  for (const outgrown of earlier.filter(
    (each) => isSummary(each) && each.status === "active" && each.metadata.topic === topic,
  )) {
    await revise(writer, outgrown, { status: "archived" }, { action: "archived", ...CONSOLIDATED });
  }
  const { id, createdAt } = await add(
    writer,
    appraised({ ...draft, slug }, await writer.entities.aliases()),
    undefined,
    CONSOLIDATED,
  );
  for (const target of sources) {
    await writer.links.add(
      { id: newId(), source: id, target, type: "derived_from", reason: null, weight: 1, automatic: true, createdAt },
      CONSOLIDATED,
    );
  }
  return id;
}

async function summarise(engine: Engine, namespace: Namespace, cluster: Cluster, dryRun: boolean): Promise<Summary[]> {
  const quoting = summaryOf(cluster);
  // The slug follows from the sources' text, so a summary is written once, and one that was forgotten stays so.
  const quotingSlug = `summary-${fingerprint(quoting.content)}`;
  const texts = cluster.members.map(({ content }) => content).sort();
  const writtenSlug = `summary-${fingerprint(JSON.stringify(texts))}`;
  const exists = async ({ memories }: NamespaceReader): Promise<boolean> =>
    Boolean((await memories.bySlug(quotingSlug)) ?? (await memories.bySlug(writtenSlug)));
  if (await exists(engine.store.read(namespace.id))) return [];
  if ((await engine.store.tombstones.purgedAmong(namespace, [quotingSlug, writtenSlug])).size > 0) return [];

  const written =
    engine.config.llm && !dryRun
      ? await (await import("./summarise.ts")).writtenSummary(engine, namespace, cluster)
      : undefined;
  const members = written ? cluster.members : quoting.quoted;
  const summary = { id: null, content: (written ?? quoting).content, sources: members.map(({ id }) => id) };
  if (dryRun) return [summary];
  const id = await engine.store.write(namespace.id, authorOf(engine, written?.agent), async (writer) => {
    const current = await writer.memories.byIds(summary.sources);
    const unchanged = members.every((member) =>
      current.some(({ id, status, content }) => id === member.id && status === "active" && content === member.content),
    );
    if (!unchanged || (await exists(writer))) return undefined;
    return addSummary(engine, writer, cluster, written ? writtenSlug : quotingSlug, summary);
  });
  if (!id) return [];
  await written?.log(id);
  return [{ ...summary, id }];
}

/** The memories that a summary may quote: not another summary, and none that is in dispute. */
async function membersOf(reader: NamespaceReader, merged: readonly Merge[]): Promise<Map<string, Member>> {
  const members = new Map<string, Member>();
  for await (const page of pagesOf(reader)) {
    for (const memory of page)
      if (!isSummary(memory) && !isItem(memory) && !isCommit(memory) && memory.visibility === "public")
        members.set(memory.id, { id: memory.id, content: memory.content, entities: memory.entities });
    for (const { older, newer } of await reader.conflicts.involving(
      page.map(({ id }) => id),
      "open",
    ))
      for (const id of [older, newer]) members.delete(id);
  }
  for (const { folded } of merged) members.delete(folded);
  return members;
}

/** It works from the links. Upkeep says that it has just brought those up to date, and judged what was new. */
export async function consolidateIn(
  engine: Engine,
  namespace: Namespace,
  input: Omit<ConsolidateInput, "namespace"> & { isLinked?: boolean },
): Promise<Consolidation> {
  const usual = engine.config.tuning.consolidation;
  const { dryRun = false, minSimilarity = usual.minSimilarity, maxBatch = usual.maxBatch } = input;
  const gate = await gateOf(engine, namespace);
  if (input.checkOnly || !(gate.due || input.force || dryRun))
    return { ...gate, ran: false, merged: [], summaries: [] };
  if (!dryRun && !input.isLinked) await linkUnlinked(engine, namespace);

  const reader = engine.store.read(namespace.id);
  const model = input.isLinked ? undefined : engine.embeddings.embedder?.model;
  const pairs: [string, string][] = [];
  const merged: Merge[] = [];
  for await (const page of linkPagesOf(reader)) {
    const alike = page.filter(({ type }) => type === "related_to");
    for (const { source, target, weight } of alike) if (weight >= minSimilarity) pairs.push([source, target]);
    const close = alike.filter(({ weight }) => weight >= COULD_BE_DUPLICATE);
    merged.push(...(await inTurn(close, (link) => mergeAt(engine, namespace, link, model, dryRun))).flat());
  }
  const summaries: Summary[] = [];
  for (const cluster of clustersOf(await membersOf(reader, merged), pairs, usual.minCluster)) {
    if (summaries.length < maxBatch) summaries.push(...(await summarise(engine, namespace, cluster, dryRun)));
  }
  if (!dryRun) {
    // Last, so that a run that was cut short is still due.
    const author = authorOf(engine);
    await engine.store.write(namespace.id, author, (writer) =>
      writer.namespace.remember({ consolidatedAt: author.at }),
    );
  }
  return { ...gate, ran: !dryRun, merged, summaries };
}

export async function consolidate(engine: Engine, input: ConsolidateInput): Promise<Consolidation> {
  const { namespace } = await target(engine, input.namespace);
  if (!namespace) return { due: false, newMemories: 0, lastRun: null, ran: false, merged: [], summaries: [] };
  return consolidateIn(engine, namespace, input);
}
