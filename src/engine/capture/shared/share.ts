// Writes chosen memories into the repository, and suggests which to choose.
import { messageOf, quote, TenaxError } from "../../../model/errors.ts";
import { isCommit, isFromRepository, isItem, isSummary, type Memory } from "../../../model/memory.ts";
import { GLOBAL } from "../../../model/namespace.ts";
import {
  NO_REPOSITORY,
  type Shared,
  type SharedFile,
  type SharedFiles,
  type SharedListing,
  type ShareInput,
  type SuggestedShares,
  type SuggestSharesInput,
} from "../../../model/shared-files.ts";
import { MOST_FILES, scanSharedFolder, writeSharedFile } from "../../../providers/files/shared-folder.ts";
import { git } from "../../../providers/git/repository.ts";
import { SHARED_FOLDER } from "../../../providers/system/environment.ts";
import { hashOf } from "../../../store/erasure.ts";
import { localDay } from "../../../text/dates.ts";
import { REDACTED, redactDeep } from "../../../text/redact.ts";
import { slugOf } from "../../../text/shorten.ts";
import { inTurn } from "../../../util/async.ts";
import { isAboutAuthor } from "../../core/audience.ts";
import type { Engine } from "../../core/engine.ts";
import { repositoryOf } from "../../core/locate.ts";
import { target } from "../../core/namespaces.ts";
import { present } from "../../core/records.ts";
import type { Team } from "../../core/team.ts";
import { pageFrom } from "../../search/list.ts";
import { worktreeOf } from "../../search/stale.ts";
import { strengthOf } from "../../search/strength.ts";
import { filesIn, hasConflictMarkers, textOfFile } from "./format.ts";

/** The end of the id keeps two people's files apart, however alike their texts begin. */
const ID_IN_NAME = 6;
/** How many of the most important memories are looked at for suggestions. */
const CONSIDERED = 2000;

const suffixOf = (id: string): string => `-${id.slice(-ID_IN_NAME).toLowerCase()}.md`;

function ownWorktree(engine: Engine): string {
  const worktree = repositoryOf(engine)?.worktree;
  if (worktree) return worktree;
  throw new TenaxError("invalid_state", NO_REPOSITORY);
}

function obstacleTo(memory: Memory, project: string): string | undefined {
  if (typeof memory.metadata.sharedFile === "string") return `is ${memory.metadata.sharedFile} already.`;
  if (memory.namespace === GLOBAL) return "is global, and so yours alone. Save it in this project first.";
  if (memory.namespace !== project) return `is in ${quote(memory.namespace)}. Share it in that project's repository.`;
  if (memory.status !== "active") return `is ${memory.status}. Restore it first, or share the one that replaced it.`;
  if (["private", "system"].includes(memory.visibility)) return `is ${memory.visibility}. Change its visibility first.`;
  if (isItem({ slug: memory.uri.slice(memory.uri.lastIndexOf("/") + 1) })) return "is an application's keyed item.";
  return hasConflictMarkers(memory.content) ? "has a line that reads as a conflict marker. Reword it." : undefined;
}

/** An edited memory keeps its file, and a correction takes over the file of what it corrected. */
async function fileFor(engine: Engine, memory: Memory, { files }: SharedFiles): Promise<SharedFile | undefined> {
  const own = files.find(({ id }) => id === memory.id);
  if (own || files.length === 0) return own;
  const { chain } = await engine.call("history", { id: memory.id });
  const retired = chain.flatMap(({ id, status }) => (status === "active" ? [] : id));
  return (
    files.find(({ id }) => id && retired.includes(id)) ??
    files.find(({ content }) => hashOf(content) === hashOf(memory.content))
  );
}

interface Plan {
  file: SharedFile & { id: string };
  outcome: Shared["files"][number]["outcome"];
  warning?: string;
}

async function planFor(engine: Engine, memory: Memory, project: string, present: SharedFiles): Promise<Plan> {
  const { id, content, category, entity, tags } = memory;
  const refusal = (reason: string): TenaxError =>
    new TenaxError("invalid_state", `Nothing was shared: ${id} ${reason}`);
  const obstacle = obstacleTo(memory, project);
  if (obstacle) throw refusal(obstacle);
  // A path outside the repository tells of this machine, and means nothing on another.
  const files = memory.files.filter((path) => !/^(?:[\\/~]|\.\.|[a-z]:)/i.test(path));
  const words = { content, category, entity, package: memory.package, tags, files };
  if (JSON.stringify(await redactDeep(words)) !== JSON.stringify(words))
    throw refusal("holds what looks like a secret. Edit it out first.");
  const before = await fileFor(engine, memory, present);
  const broken = before ? undefined : present.problems.find((problem) => problem.includes(`${suffixOf(id)} `));
  if (broken) throw refusal(`has a file already, but ${broken}`);
  const path = before?.path ?? `${SHARED_FOLDER}/${slugOf(content)}${suffixOf(id)}`;
  const file = { path, id, category, date: localDay(memory.at), entity, package: words.package, tags, files, content };
  if (!before) return { file, outcome: "added" };
  const isSameText = hashOf(before.content) === hashOf(content);
  const wordsOf = (each: SharedFile): string =>
    JSON.stringify([
      each.content.replace(/\r\n?/g, "\n"),
      each.category,
      each.entity,
      each.package,
      each.tags,
      each.files,
    ]);
  // Another person's file with the same text stays theirs.
  if (wordsOf(before) === wordsOf(file) || (isSameText && before.id !== id)) return { file, outcome: "unchanged" };
  const warning = isSameText ? undefined : `${path} said something else. Check \`git diff\` before you commit.`;
  return { file, outcome: "updated", warning };
}

/** Every memory is checked before any file is written. */
export async function share(engine: Engine, { ids }: ShareInput): Promise<Shared> {
  const worktree = ownWorktree(engine);
  const fetched = await inTurn(ids, (id) => engine.call("get", { id }));
  const memories = [...new Map(fetched.map((memory) => [memory.id, memory])).values()];
  // A team's server may know the project by another name.
  const [first] = (await engine.call("list", { includeGlobal: false, status: "all", limit: 1 })).memories;
  const project = first?.namespace ?? (await target(engine, undefined)).name;
  const present = await filesIn(worktree);
  const plans = await inTurn(memories, (memory) => planFor(engine, memory, project, present));
  const added = plans.filter(({ outcome }) => outcome === "added").length;
  if (added > 0 && scanSharedFolder(worktree).entries.length + added > MOST_FILES)
    throw new TenaxError("invalid_state", `${SHARED_FOLDER} holds at most ${MOST_FILES} memories. Delete some first.`);
  for (const { file, outcome } of plans)
    if (outcome !== "unchanged") await writeSharedFile(worktree, file.path, textOfFile(file));
  const isIgnored = plans[0] && (await git(worktree, "check-ignore", "--", plans[0].file.path));
  return {
    files: plans.map(({ file: { id, path }, outcome }) => ({ id, path, outcome })),
    warnings: [
      ...plans.flatMap(({ warning }) => warning ?? []),
      ...(isIgnored ? [`Git ignores ${SHARED_FOLDER}, so nobody else gets it. Change the rule that names it.`] : []),
    ],
  };
}

export async function listShared(engine: Engine): Promise<SharedListing> {
  const worktree = repositoryOf(engine)?.worktree;
  if (!worktree) return { files: [], problems: [], worktree: null, uncommitted: [] };
  const { files, problems } = await filesIn(worktree);
  // Without the index's lock, which would make a commit of the user's fail meanwhile.
  const status = ["--no-optional-locks", "status", "--porcelain", "-z", "--untracked-files=all", "--ignored"];
  const entries = files.length > 0 ? await git(worktree, ...status, "--no-renames", "--", SHARED_FOLDER) : "";
  const changed = new Set(entries?.split("\0").map((entry) => entry.slice(entry.indexOf(SHARED_FOLDER))));
  return { files, problems, worktree, uncommitted: files.map(({ path }) => path).filter((path) => changed.has(path)) };
}

async function unshared(engine: Engine, worktree: string | undefined, memories: Memory[]): Promise<Memory[]> {
  try {
    const { files } = worktree ? await filesIn(worktree) : { files: [] };
    const taken = new Set(files.flatMap(({ id, content }) => [id, hashOf(content)]));
    return memories.filter(({ id, content }) => !taken.has(id) && !taken.has(hashOf(content)));
  } catch (error) {
    engine.notify(`${SHARED_FOLDER} was not read: ${messageOf(error)}`);
    return memories;
  }
}

/** The lasting facts about the project that are not shared yet, the strongest first. */
export async function suggestShares(engine: Engine, input: SuggestSharesInput): Promise<SuggestedShares> {
  const { name, namespace } = await target(engine, input.namespace);
  if (!namespace || name === GLOBAL) return { namespace: name, memories: [] };
  const paging = { order: "importance", limit: CONSIDERED, offset: 0 } as const;
  const all = await pageFrom(engine, [namespace], { statuses: ["active"] }, paging);
  const likely = all.filter(
    ({ memory }) =>
      memory.visibility === "public" &&
      memory.category !== "event" &&
      !memory.content.includes(REDACTED) &&
      ![isAboutAuthor, isItem, isSummary, isCommit, isFromRepository].some((test) => test(memory)),
  );
  const ids = likely.map(({ memory }) => memory.id);
  const open = await engine.store.read(namespace.id).conflicts.involving(ids, "open");
  const disputed = new Set(open.flatMap(({ older, newer }) => [older, newer]));
  const ranked = likely
    .filter(({ memory }) => !disputed.has(memory.id))
    .map((held) => ({ held, strength: strengthOf(held.memory, 0, engine.clock(), engine.config.tuning) }))
    .sort((a, b) => b.strength - a.strength)
    .map(({ held }) => present(held));
  const worktree = await worktreeOf(engine, namespace);
  return { namespace: name, memories: (await unshared(engine, worktree, ranked)).slice(0, input.limit) };
}

/** The server does not see the files, so it is asked for enough to leave out those that have one. */
export async function suggestOnServer(engine: Engine, team: Team, input: SuggestSharesInput): Promise<SuggestedShares> {
  const worktree = repositoryOf(engine)?.worktree;
  const limit = Math.min(MOST_FILES, input.limit + (worktree ? scanSharedFolder(worktree).entries.length : 0));
  const { namespace, memories } = await team.call<SuggestedShares>("suggestShares", { ...input, limit });
  return { namespace, memories: (await unshared(engine, worktree, memories)).slice(0, input.limit) };
}
