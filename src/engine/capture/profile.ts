// The user's profile. It is worked out from memories and sessions each time, so it holds nothing that they have lost.
import { CONVERSATION_TAG } from "../../model/add.ts";
import {
  PROFILE_TAG,
  type Profile,
  type ProfileInput,
  type RemovedFromProfile,
  type RemoveFromProfileInput,
} from "../../model/capture.ts";
import { quote, TenaxError } from "../../model/errors.ts";
import { derivedId } from "../../model/ids.ts";
import { isFromPerson, isFromRepository, MEMORY_STATUSES, type StoredMemory } from "../../model/memory.ts";
import { GLOBAL, type Namespace } from "../../model/namespace.ts";
import type { StoredSession } from "../../model/session.ts";
import type { NamespaceWriter } from "../../store/store.ts";
import { inTurn } from "../../util/async.ts";
import { authorOf, type Engine } from "../core/engine.ts";
import { allNamespaces, forWriting, target } from "../core/namespaces.ts";
import { pagesOf } from "../core/pages.ts";
import { findMemory } from "../core/records.ts";
import { pageFrom } from "../search/list.ts";
import { archiving } from "../write/edit.ts";
import { memoryFrom } from "../write/enrich.ts";
import { purgedFrom } from "../write/purged.ts";
import { add, revise, writeOf } from "../write/revise.ts";

const CONSIDERED = 200;
const SHOWN = { preferences: 50, patterns: 15, workflows: 10, history: 50, evidence: 5 };
/** In fewer sessions than this, it is no habit. */
const HABIT = 3;
const LONGEST_WORKFLOW = 4;
/** On an archived memory in `global` that stands for a removed habit. So the removal is synced, exported and logged. */
const REMOVED_TAG = "removed-from-profile";

type Evidence = Profile["preferences"][number]["evidence"];

function evidenceFor(memory: StoredMemory): Evidence {
  return [memory, ...memory.sources]
    .slice(-SHOWN.evidence)
    .map(({ content, at, session, sourceTurn }) => ({ text: content, at, session, turn: sourceTurn }));
}

async function preferencesIn(
  engine: Engine,
  namespaces: Namespace[],
  isUsersOwn: (namespace: Namespace) => boolean,
): Promise<Pick<Profile, "preferences" | "history" | "version" | "truncated">> {
  const filter = { category: "preference", statuses: MEMORY_STATUSES };
  const held = await pageFrom(engine, namespaces, filter, { order: "newest", limit: CONSIDERED, offset: 0 });
  // What an agent takes for a preference is not the user's word, unless it was asked to put that in the profile.
  const isAgents = ({ origin, tags }: StoredMemory): boolean => origin === "agent" && !tags.includes(PROFILE_TAG);
  // In any other namespace, `add` has heard an application's user.
  const said = held.filter(({ namespace, memory }) => isUsersOwn(namespace) || !memory.tags.includes(CONVERSATION_TAG));
  const own = said.filter(
    ({ memory }) => memory.principal === engine.principal && !isAgents(memory) && !isFromRepository(memory),
  );
  const changes = await inTurn(own, async ({ namespace, memory: { id, content } }) =>
    (await engine.store.read(namespace.id).changes.of(id)).map(({ at, action }) => ({
      at,
      action,
      id,
      description: content,
    })),
  );
  const history = changes
    .flat()
    .reverse()
    .sort((a, b) => b.at.localeCompare(a.at));
  const preferences = own
    .filter(({ memory }) => memory.status === "active")
    .sort(
      (a, b) =>
        Number(isFromPerson(b.memory)) - Number(isFromPerson(a.memory)) ||
        b.memory.sources.length - a.memory.sources.length,
    )
    .map(({ namespace, memory }) => ({
      id: memory.id,
      category: namespace.name,
      description: memory.content,
      confidence: memory.confidence,
      frequency: memory.sources.length + 1,
      evidence: evidenceFor(memory),
      lastUpdated: memory.updatedAt,
    }));
  const truncated: Profile["truncated"] = held.length === CONSIDERED ? ["preferences", "history"] : [];
  return { preferences, history, version: history.length, truncated };
}

interface Habit {
  id: string;
  steps: string[];
  /** The latest first. */
  sessions: StoredSession[];
}

/** The runs of distinct commands that recur, without those that are only ever part of a longer one. */
function habitsIn(sessions: readonly StoredSession[]): Habit[] {
  const runs = new Map<string, Habit>();
  for (const session of sessions) {
    const commands = session.trace?.commands ?? [];
    for (const start of commands.keys()) {
      for (let end = start + 1; end <= Math.min(commands.length, start + LONGEST_WORKFLOW); end++) {
        const steps = commands.slice(start, end);
        if (new Set(steps).size < steps.length) break;
        const habit = runs.get(steps.join("\n")) ?? { id: derivedId("habit", ...steps), steps, sessions: [] };
        if (habit.sessions.at(-1) !== session) habit.sessions.push(session);
        runs.set(steps.join("\n"), habit);
      }
    }
  }
  const habits = [...runs.values()].filter((habit) => habit.sessions.length >= HABIT);
  const implied = habits.flatMap(({ steps, sessions: { length } }) =>
    [steps.slice(1), steps.slice(0, -1)]
      .map((part) => runs.get(part.join("\n")))
      .filter((part) => steps.length > 2 && part?.sessions.length === length),
  );
  return habits.filter((habit) => !implied.includes(habit)).sort((a, b) => b.sessions.length - a.sessions.length);
}

const latestSessions = async (engine: Engine, namespaces: Namespace[]): Promise<StoredSession[]> =>
  (await inTurn(namespaces, ({ id }) => engine.store.read(id).sessions.latest(undefined, CONSIDERED)))
    .flat()
    .filter(({ principal }) => principal === engine.principal)
    .sort((a, b) => b.startedAt.localeCompare(a.startedAt))
    .slice(0, CONSIDERED);

const unsealed = async (engine: Engine): Promise<Namespace[]> =>
  (await allNamespaces(engine)).filter(({ sealed }) => !sealed);

/** The text of the memory that stands for its removal. A command in it would outlive its project's purge. */
const removalOf = ({ id }: Habit): string => `The habit ${id} was removed from the profile`;

async function withoutRemoved(engine: Engine, habits: Habit[]): Promise<Habit[]> {
  const { namespace } = await target(engine, GLOBAL);
  if (!namespace) return habits;
  const removed = new Set<string>();
  for await (const page of pagesOf(engine.store.read(namespace.id), { statuses: ["archived"], tags: [REMOVED_TAG] }))
    for (const { content } of page) removed.add(content);
  // Once that memory is purged, its tombstone stands for it.
  const purged = await (await purgedFrom(engine, namespace))?.(habits.map(removalOf), "memory");
  return habits.filter((habit) => !removed.has(removalOf(habit)) && !purged?.has(removalOf(habit)));
}

const descriptionOf = ({ steps }: Habit): string => (steps.length > 1 ? steps.join(", then ") : `Runs \`${steps[0]}\``);

function entryFor(habit: Habit): Imported["entry"] {
  const { sessions } = habit;
  const evidence = sessions
    .slice(0, SHOWN.evidence)
    .map(({ id, intent, startedAt }) => ({ text: intent ?? "", at: startedAt, session: id, turn: null }));
  return { id: habit.id, description: descriptionOf(habit), frequency: sessions.length, evidence };
}

interface Imported {
  memory: StoredMemory;
  entry: { id: string; description: string; frequency: number; evidence: Evidence };
}

/** The patterns or the workflows that another system had worked out. */
async function importedIn(engine: Engine, namespaces: Namespace[], category: string): Promise<Imported[]> {
  const filter = { category, tags: [PROFILE_TAG], statuses: ["active"] as const };
  const held = await pageFrom(engine, namespaces, filter, { order: "newest", limit: CONSIDERED, offset: 0 });
  return held
    .filter(({ memory }) => memory.principal === engine.principal)
    .map(({ memory }) => {
      const { frequency } = memory.metadata;
      const seen = { frequency: typeof frequency === "number" ? frequency : 1, evidence: evidenceFor(memory) };
      return { memory, entry: { id: memory.id, description: memory.content, ...seen } };
    });
}

const byFrequency = (a: { frequency: number }, b: { frequency: number }): number => b.frequency - a.frequency;

export async function profile(engine: Engine, { allProjects }: ProfileInput): Promise<Profile> {
  const namespaces = await unsealed(engine);
  const sessions = await latestSessions(engine, namespaces);
  const { namespace: here } = await target(engine, undefined);
  const isUsersOwn = ({ id, name }: Namespace): boolean => name === GLOBAL || id === here?.id;
  const applying = namespaces.filter((each) => allProjects || isUsersOwn(each));
  const habits = await withoutRemoved(engine, habitsIn(sessions));
  const patterns = [
    ...habits
      .filter(({ steps }) => steps.length === 1)
      .map((habit) => ({
        category: "commands",
        lastSeen: habit.sessions[0]?.startedAt as string,
        ...entryFor(habit),
      })),
    ...(await importedIn(engine, namespaces, "pattern")).map(({ memory: { metadata, at }, entry }) => ({
      category: typeof metadata.category === "string" ? metadata.category : "imported",
      lastSeen: at,
      ...entry,
    })),
  ];
  const workflows = [
    ...habits.filter(({ steps }) => steps.length > 1).map((habit) => ({ steps: habit.steps, ...entryFor(habit) })),
    ...(await importedIn(engine, namespaces, "workflow")).map(({ memory: { metadata }, entry }) => ({
      steps: [metadata.steps].flat().filter((step) => typeof step === "string"),
      ...entry,
    })),
  ];
  // A preference of one project says nothing of the person elsewhere.
  const { preferences, history, version, truncated } = await preferencesIn(engine, applying, isUsersOwn);
  const shown = <Entry>(list: Profile["truncated"][number], entries: Entry[]): Entry[] => {
    if (entries.length > SHOWN[list] && !truncated.includes(list)) truncated.push(list);
    return entries.slice(0, SHOWN[list]);
  };
  return {
    preferences: shown("preferences", preferences),
    patterns: shown("patterns", patterns.sort(byFrequency)),
    workflows: shown("workflows", workflows.sort(byFrequency)),
    history: shown("history", history),
    truncated,
    version,
    lastAnalyzed: sessions[0]?.trace?.seenAt ?? sessions[0]?.startedAt ?? null,
  };
}

/** `change` gives the description of what it has removed. */
function removing(
  engine: Engine,
  { id, name }: Namespace,
  change: (writer: NamespaceWriter) => Promise<string>,
): Promise<RemovedFromProfile> {
  return engine.store.write(id, authorOf(engine), async (writer) => ({
    description: await change(writer),
    undo: await writeOf(writer, name),
  }));
}

async function removeHabit(engine: Engine, habit: Habit): Promise<RemovedFromProfile> {
  const category = habit.steps.length > 1 ? "workflow" : "pattern";
  const record = await memoryFrom({ content: removalOf(habit), category }, engine.principal, engine.clock());
  return removing(engine, await forWriting(engine, GLOBAL), async (writer) => {
    const added = await add(writer, { ...record, status: "archived" });
    // The tag is a change of its own, since the undo of an addition only archives.
    await revise(writer, added, { tags: [REMOVED_TAG] }, { action: "updated", reason: "requested" });
    return descriptionOf(habit);
  });
}

export async function removeFromProfile(engine: Engine, { id }: RemoveFromProfileInput): Promise<RemovedFromProfile> {
  const habits = habitsIn(await latestSessions(engine, await unsealed(engine))).filter((habit) => habit.id === id);
  const missing = new TenaxError("not_found", `${quote(id)} is not in your profile. See \`tenax profile\`.`);
  const [habit] = await withoutRemoved(engine, habits);
  if (habit) return removeHabit(engine, habit);
  if (habits.length > 0) throw missing;
  const { namespace, memory } = await findMemory(engine, id);
  const isEntry = memory.category === "preference" || memory.tags.includes(PROFILE_TAG);
  return removing(engine, namespace, async (writer) => {
    const current = await writer.memories.byId(memory.id);
    if (!isEntry || current?.principal !== engine.principal || current.status !== "active") throw missing;
    return (await archiving(current, writer)).content;
  });
}
