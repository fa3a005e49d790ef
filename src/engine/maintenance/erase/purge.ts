// Erases memories for good, with everything that repeats them, and names the backups that still hold them.

import { createReadStream } from "node:fs";
import { open } from "node:fs/promises";
import { createInterface } from "node:readline";
import { MOST_NAMED, type Purged, type PurgeInput, type Traces } from "../../../model/erase.ts";
import { messageOf, quote, TenaxError } from "../../../model/errors.ts";
import { canonicalId, fingerprint } from "../../../model/ids.ts";
import { LIMITS } from "../../../model/limits.ts";
import { isItem, isSavedOnPurpose, MEMORY_STATUSES, type StoredMemory } from "../../../model/memory.ts";
import { GLOBAL, type Namespace } from "../../../model/namespace.ts";
import { copyHolds, type SoughtRecords } from "../../../store/copy-contents.ts";
import type { Wiping } from "../../../store/erasure.ts";
import type { NamespaceWriter } from "../../../store/store.ts";
import { inTurn } from "../../../util/async.ts";
import { grouped } from "../../../util/collections.ts";
import { seesMachine } from "../../core/at-home.ts";
import { authorOf, type Engine } from "../../core/engine.ts";
import { allNamespaces, existingNamespace, namespaceNamed, target } from "../../core/namespaces.ts";
import { pagesOf } from "../../core/pages.ts";
import { type Reached, reach, requireOwner } from "../../core/reach.ts";
import { findMemory } from "../../core/records.ts";
import type { Team } from "../../core/team.ts";
import { wordingsOf } from "../../write/purged.ts";
import { knownBackups } from "../backup-catalogue.ts";
import { purgeFollowers } from "../followers.ts";
import { clearMachine, dropSharedCaches, localStateEraser } from "./local-state.ts";
import { examine, type Findings, type PurgeTarget } from "./memories.ts";
import { concernsMachine, removeNamespace, tombstoneEverything } from "./namespace.ts";
import { PurgeProgress, sweepNamespace } from "./sweep.ts";

const SERVER_BACKUPS = "Any backup of the server still holds the text. Ask its operator.";

/** A PostgreSQL store is backed up as an export, in JSON Lines. */
export async function isExport(path: string): Promise<boolean> {
  const file = await open(path);
  const { buffer } = await file.read(Buffer.alloc(1)).finally(() => file.close());
  return buffer.toString() === "{";
}

async function exportHolds(path: string, { namespace, ids }: SoughtRecords): Promise<boolean> {
  const sought = new Set(namespace ? [namespace.id] : ids);
  const input = createReadStream(path);
  try {
    // The log names a record after it is gone, but as "recordId".
    for await (const line of createInterface({ input }))
      for (const [, id] of line.matchAll(/"id":"([\w-]{26,36})"/g)) if (sought.has(id as string)) return true;
    return false;
  } finally {
    input.destroy();
  }
}

/** Without traces, those that hold any of the namespace. */
async function backupsHolding(
  engine: Engine,
  namespace: Namespace,
  traces: Traces | undefined,
): Promise<Pick<Purged, "backups" | "warnings">> {
  const sought = traces
    ? { ids: traces.ids, fingerprints: traces.texts.map(fingerprint) }
    : { namespace, ids: [], fingerprints: [] };
  const { backups, warnings }: Pick<Purged, "backups" | "warnings"> = { backups: [], warnings: [] };
  for (const { path, createdAt } of await knownBackups(engine)) {
    try {
      if ((await isExport(path)) ? await exportHolds(path, sought) : copyHolds(path, sought))
        backups.push({ path, createdAt });
    } catch (error) {
      warnings.push(`The backup ${path} cannot be read (${messageOf(error)}), and may hold the text.`);
    }
  }
  return { backups, warnings };
}

type Choice = { home: Reached } & Omit<PurgeTarget, "mayPurge">;

/** An owner purges whatever they can see in their namespace, and anyone else what they wrote. */
const mayPurgeIn =
  ({ principal }: Engine, { access }: Reached): PurgeTarget["mayPurge"] =>
  (record) =>
    access === "own" || record.principal === principal;

function requirePurgeable(engine: Engine, home: Reached, record: { principal: string }): void {
  if (!mayPurgeIn(engine, home)(record))
    throw new TenaxError("forbidden", `Only its author, or the owner of ${quote(home.name)}, may purge that.`);
}

function requireWritable({ access }: Reached): void {
  if (access === "read")
    throw new TenaxError("forbidden", "You may not write to that namespace. Ask its owner for a grant.");
}

type Refusal = NonNullable<Purged["refused"]>[number];

async function findPurgeable(engine: Engine, reference: string): Promise<{ home: Reached; memory: StoredMemory }> {
  const { namespace, memory } = await findMemory(engine, reference);
  const home = (await reach(engine, namespace)) as Reached;
  requirePurgeable(engine, home, memory);
  requireWritable(home);
  return { home, memory };
}

/** Those that cannot be purged are added to `refused`, unless none can. */
async function chooseMemories(engine: Engine, references: string[], refused: Refusal[]): Promise<Choice[]> {
  const choices = new Map<string, Choice & { ids: string[] }>();
  for (const id of references) {
    try {
      const { home, memory } = await findPurgeable(engine, id);
      // Under another key, the same value is another item, and may be another person's.
      const sparesOthers = isItem(memory);
      const key = `${home.id} ${sparesOthers}`;
      if (!choices.has(key)) choices.set(key, { home, ids: [], picks: () => true, sparesOthers });
      choices.get(key)?.ids.push(memory.id);
    } catch (error) {
      const isRefusal = error instanceof TenaxError && ["not_found", "forbidden"].includes(error.code);
      if (!isRefusal || refused.length === references.length - 1) throw error;
      refused.push({ id, reason: error.message });
    }
  }
  // Items go first, so that none is counted as edited and then as deleted.
  return [...choices.values()].sort((a, b) => Number(b.sparesOthers) - Number(a.sparesOthers));
}

/** Turns that were ingested have a session's name, which two namespaces can share, and no record of it. */
async function chooseSession(engine: Engine, given: string, named: string | undefined): Promise<Choice> {
  const own = await reach(engine, (await target(engine, named)).namespace);
  const candidates = [...(own ? [own] : []), ...(named ? [] : await allNamespaces(engine))];
  for (const home of candidates) {
    const { sessions, turns } = engine.store.read(home.id);
    const record = await sessions.byId(canonicalId(given));
    const found = record ?? (home === own ? (await turns.from(given, 0, 1))[0] : undefined);
    if (!found) continue;
    requirePurgeable(engine, home, found);
    const session = record?.id ?? given;
    return { home, session, picks: (memory) => memory.session === session };
  }
  throw new TenaxError(
    "not_found",
    `There is no session ${quote(given)}. See \`tenax session list\` and \`tenax transcripts list\`.`,
  );
}

async function choose(engine: Engine, input: PurgeInput, refused: Refusal[]): Promise<Choice[]> {
  const { id, ids = id && [id], session, namespace } = input;
  if (ids) return chooseMemories(engine, ids, refused);
  const choice: Choice = session
    ? await chooseSession(engine, session, namespace)
    : {
        home: await existingNamespace(engine, namespace),
        sparesOthers: true,
        picks: ({ status }) => status === "archived",
      };
  requireWritable(choice.home);
  return [choice];
}

/** A dry run is the purge itself, rolled back, so the two cannot disagree. */
async function attempt<Result>(
  engine: Engine,
  { id }: Namespace,
  dryRun: boolean,
  work: (writer: NamespaceWriter) => Promise<Result>,
): Promise<Result> {
  const rehearsal: { result?: Result } = {};
  try {
    return await engine.store.write(id, authorOf(engine), async (writer) => {
      rehearsal.result = await work(writer);
      if (dryRun) throw rehearsal;
      return rehearsal.result;
    });
  } catch (error) {
    if (error !== rehearsal) throw error;
    return rehearsal.result as Result;
  }
}

async function noteCopies(
  engine: Engine,
  others: Reached[],
  { doomed }: Findings,
  ledger: PurgeProgress,
): Promise<void> {
  const wordings = [...new Set(doomed.flatMap(wordingsOf))].slice(0, MOST_NAMED);
  for (const { id, name } of others)
    for (const wording of wordings)
      for (const copy of await engine.store.read(id).memories.repeatsOf(wording, MEMORY_STATUSES))
        if (!ledger.ids.has(copy.id)) ledger.note(name, copy, "kept");
}

/** A choice as it applies to one namespace. With `elsewhere`, the memories that were found in another. */
type Step = Choice & { elsewhere?: Findings };

/** What a choice takes out of the namespaces that are not its own. */
async function stepsBeyond(engine: Engine, choice: Choice, others: Reached[]): Promise<Step[]> {
  const { home, session } = choice;
  if (session) {
    // What a session taught about the person went to their global namespace.
    const isRecorded = await engine.store.read(home.id).sessions.byId(session);
    return others.filter(({ name }) => isRecorded && name === GLOBAL).map((global) => ({ ...choice, home: global }));
  }
  if (home.name !== GLOBAL) return [];
  // A global memory is said, linked and recalled in projects. Only the caller's own words there can be about it.
  const aim = { ...choice, mayPurge: mayPurgeIn(engine, home) };
  const elsewhere = await attempt(engine, home, true, async (writer) => examine(writer, await writer.eraser(), aim));
  return others
    .filter(({ access }) => access !== "read" && elsewhere.doomed.length > 0)
    .map((project) => ({ ...choice, home: { ...project, access: "write" }, elsewhere }));
}

/**
 * Returns the namespaces that it went through. The records' own come last, so a purge that is cut short can be
 * repeated. Each has one transaction, in which a step sees what those before it did, even in a dry run.
 */
async function purgeRecords(
  engine: Engine,
  choices: Choice[],
  ledger: PurgeProgress,
  dryRun: boolean,
): Promise<Reached[]> {
  await engine.queries.flush();
  const all = await allNamespaces(engine);
  const besides = ({ home }: Choice): Reached[] => all.filter(({ id }) => id !== home.id);
  const beyond = await inTurn(choices, (choice) => stepsBeyond(engine, choice, besides(choice)));
  const plan = grouped<string, Step>([...beyond.flat(), ...choices].map((step) => [step.home.id, step]));
  const [swept, findings] = [[] as Reached[], new Map<Step, Findings>()];
  for (const steps of plan.values()) {
    const { home } = steps[0] as Step;
    await attempt(engine, home, dryRun, async (writer) => {
      for (const step of steps) {
        const aim = { ...step, mayPurge: mayPurgeIn(engine, step.home) };
        findings.set(step, await sweepNamespace(writer, home, aim, ledger, step.elsewhere));
      }
    });
    swept.push(home);
  }
  for (const choice of choices) await noteCopies(engine, besides(choice), findings.get(choice) as Findings, ledger);
  return swept;
}

/** What capture learnt about the person in a project's sessions. What they saved there on purpose stays. */
async function purgeCapturedInGlobal(
  engine: Engine,
  home: Reached,
  ledger: PurgeProgress,
  dryRun: boolean,
): Promise<Reached[]> {
  const global = (await allNamespaces(engine)).find(({ name, owner }) => name === GLOBAL && owner === engine.principal);
  if (!global || global.id === home.id) return [];
  const ids = new Set<string>();
  for await (const page of pagesOf(engine.store.read(global.id), { statuses: MEMORY_STATUSES })) {
    for (const { id, origin, session } of page)
      if (!isSavedOnPurpose({ origin }) && session && (await engine.store.read(home.id).sessions.byId(session)))
        ids.add(id);
  }
  if (ids.size === 0) return [];
  const aim: PurgeTarget = { picks: ({ id }) => ids.has(id), sparesOthers: true, mayPurge: mayPurgeIn(engine, global) };
  await attempt(engine, global, dryRun, (writer) => sweepNamespace(writer, global, aim, ledger));
  return [global];
}

async function surveyNamespace({ store }: Engine, { id, name }: Namespace, ledger: PurgeProgress): Promise<void> {
  const { memories, turns, sessions, links, conflicts } = store.read(id);
  for (const memory of await memories.page({}, "", MOST_NAMED)) ledger.note(name, memory, "deleted");
  // A client's local state knows the project of all but the conversations that have only just begun.
  for (const { hostSession } of await sessions.latest(undefined, LIMITS.results))
    if (hostSession) ledger.hostSessions.add(hostSession);
  Object.assign(ledger.deleted, {
    memories: await memories.count({}),
    turns: await turns.count(),
    sessions: await sessions.count(),
    links: await links.count(),
    conflicts: (await conflicts.counts()).reduce((sum, { count }) => sum + count, 0),
  });
}

/** Takes the texts of a global memory that another replica purged out of a project. */
export async function sweepElsewhere(
  engine: Engine,
  project: Reached,
  found: Findings,
  ledger: PurgeProgress,
): Promise<void> {
  const aim: PurgeTarget = { picks: () => false, mayPurge: ({ principal }) => principal === project.owner };
  await attempt(engine, project, false, (writer) => sweepNamespace(writer, project, aim, ledger, found));
}

export async function clearUp(engine: Engine, swept: Reached[], ledger: PurgeProgress): Promise<void> {
  await engine.embeddings.caches.catchUp();
  const eraser = await localStateEraser(engine);
  for (const { id } of swept) await eraser?.blankReasons(id);
  const names = swept.filter((namespace) => concernsMachine(engine, namespace)).map(({ name }) => name);
  if (names.length > 0)
    await clearMachine(engine, { ...ledger.traces, vanishedTerms: ledger.vanishedTerms, names, isWhole: false });
}

function together(wipings: (Wiping | undefined)[]): Wiping {
  const all = wipings.filter((wiping) => wiping !== undefined);
  return { wiped: all.every(({ wiped }) => wiped), warnings: all.flatMap(({ warnings }) => warnings) };
}

/** Clears the store's files, the local state's and the outside indexes of what was deleted. */
export async function wipeFiles(engine: Engine): Promise<Wiping> {
  await dropSharedCaches(engine);
  const files = together([await engine.store.erasure.wipe(), await (await localStateEraser(engine))?.wipe()]);
  return { ...files, warnings: [...files.warnings, ...(await purgeFollowers(engine))] };
}

function requireOneTarget({ id, ids, session, archived, everything, namespace }: PurgeInput): void {
  if (ids?.length === 0 || [id, ids, session, archived, everything].filter(Boolean).length !== 1)
    throw new TenaxError(
      "invalid_input",
      "Name one thing to purge: a memory, a list of them, a session, the archive, or everything in a namespace.",
    );
  if (everything && !namespace)
    throw new TenaxError("invalid_input", "Name the namespace to purge. There is no default.");
}

export async function purge(engine: Engine, input: PurgeInput): Promise<Purged> {
  requireOneTarget(input);
  const { dryRun = false, everything } = input;
  const ledger = new PurgeProgress();
  const refused: Refusal[] = [];
  const choices = everything ? [] : await choose(engine, input, refused);
  const [choice] = choices;
  const home = choice?.home ?? (await existingNamespace(engine, input.namespace));
  if (choice) {
    const swept = await purgeRecords(engine, choices, ledger, dryRun);
    if (!dryRun && ledger.ids.size > 0) await clearUp(engine, swept, ledger);
  } else {
    requireOwner(home);
    await surveyNamespace(engine, home, ledger);
    // First, while its sessions are still there to say what came from it.
    const swept = await purgeCapturedInGlobal(engine, home, ledger, dryRun);
    if (!dryRun && swept.length > 0) await clearUp(engine, swept, ledger);
    if (!dryRun) await removeNamespace(engine, home, (writer) => tombstoneEverything(writer, home));
  }
  const wiping = dryRun ? { wiped: false, warnings: [] } : await wipeFiles(engine);
  if (!dryRun && ledger.edited.memories > 0)
    for (const each of choice ? choices : [{ home }]) void engine.embeddings.fillInBackground(each.home.id);
  const { backups, warnings } = seesMachine(engine)
    ? await backupsHolding(engine, home, choice && ledger.traces)
    : { backups: [], warnings: [SERVER_BACKUPS] };
  return {
    dryRun,
    namespace: home.name,
    deleted: ledger.deleted,
    edited: ledger.edited,
    memories: dryRun ? ledger.named : ledger.named.map(({ id, namespace, fate }) => ({ id, namespace, fate })),
    ...(input.ids && { refused }),
    ...(dryRun && { turns: ledger.turns, traces: ledger.traces }),
    backups,
    wiped: wiping.wiped,
    warnings: [...wiping.warnings, ...warnings],
  };
}

/** A memory that was published from this machine, or kept here when it was refused, has a copy in the home's store. */
async function purgePrivateCopies(engine: Engine, { localName }: Team, texts: string[] | undefined): Promise<Wiping[]> {
  const namespace = await namespaceNamed(engine, localName);
  if (!namespace) return [];
  const { memories } = engine.store.read(namespace.id);
  if (!texts) {
    const warning = `This machine keeps private memories of it. Purge ${quote(localName)} from a folder without a server too.`;
    return (await memories.count({ statuses: MEMORY_STATUSES })) > 0 ? [{ wiped: true, warnings: [warning] }] : [];
  }
  const wipings: Wiping[] = [];
  for (const text of texts)
    for (const { id } of await memories.repeatsOf(text, MEMORY_STATUSES))
      if (await memories.byId(id)) wipings.push(await purge(engine, { id }));
  return wipings;
}

/** The server purges its store. The local state is cleared here, by the traces that a dry run reports. */
export async function purgeOnServer(engine: Engine, team: Team, input: PurgeInput): Promise<Purged> {
  if (input.dryRun) return team.call("purge", input);
  const { traces, namespace, memories } = await team.call<Required<Purged>>("purge", { ...input, dryRun: true });
  const isWhole = Boolean(input.everything);
  const names = [namespace, ...(isWhole && input.namespace ? [input.namespace] : [])];
  if (input.ids) names.push(...memories.flatMap((memory) => (memory.fate === "kept" ? [] : memory.namespace)));
  const clear = (): Promise<void> => clearMachine(engine, { ...traces, names, isWhole });
  const result = await team.call<Purged>("purge", input).catch(async (error) => {
    // The purge may have succeeded with only its answer lost, and then the traces cannot be asked for again.
    await clear();
    throw error;
  });
  await clear();
  const own = await purgePrivateCopies(engine, team, isWhole ? undefined : traces.texts);
  return { ...result, ...together([result, ...own, await (await localStateEraser(engine))?.wipe()]) };
}
