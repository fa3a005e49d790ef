// `tenax init`: finds what a project has to remember, and brings it in. Each step skips what it has done before.
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Transcript } from "../../hosts/adapter.ts";
import { historyFormatOf } from "../../importers/chats/history.ts";
import { headOf } from "../../importers/text.ts";
import { messageOf, TenaxError } from "../../model/errors.ts";
import { REPOSITORY } from "../../model/memory.ts";
import { GLOBAL, type Namespace } from "../../model/namespace.ts";
import type { InitInput, InitReport } from "../../model/onboarding.ts";
import { isWithin } from "../../providers/files/notes.ts";
import { pathInside } from "../../providers/files/source-files.ts";
import { type Repository, repositoryAround } from "../../providers/git/repository.ts";
import { inTurn } from "../../util/async.ts";
import { grouped } from "../../util/collections.ts";
import { curate, everyTranscript } from "../capture/curate.ts";
import { destinationOf } from "../capture/notes/survey.ts";
import { isPaused } from "../core/automation.ts";
import type { Engine } from "../core/engine.ts";
import { repositoryOf } from "../core/locate.ts";
import { target } from "../core/namespaces.ts";
import { modeOf } from "../core/rules.ts";
import { foreignFeed } from "../maintenance/transfer/foreign-feed.ts";
import { importFrom } from "../maintenance/transfer/import.ts";
import { Run } from "../maintenance/transfer/run.ts";
import { type History, readHistory, storeCommits, storedCommits } from "./commits.ts";
import { filesAt, findFiles, memoryFoldersOf, type ProjectFiles, syncFiles } from "./files.ts";
import { restoreUndone } from "./undo.ts";

const CHAT_PATHS = [join(".specstory", "history"), ".aider.chat.history.md"];

interface Sources extends ProjectFiles {
  transcripts: Transcript[];
  memoryFolders: string[];
  chatHistories: string[];
  history: History;
}

type Added = NonNullable<InitReport["added"]>;

async function requireProject(engine: Engine, { dryRun }: InitInput): Promise<Repository> {
  const repository = repositoryOf(engine);
  if (!repository)
    throw new TenaxError("invalid_state", `${engine.cwd} is in no git repository. Run \`tenax init\` inside one.`);
  if ((await modeOf(engine, engine.cwd)) === "off")
    throw new TenaxError("forbidden", "A rule has Tenax off here, so nothing is brought in. See `tenax rules list`.");
  if ((await target(engine, undefined)).name === GLOBAL)
    throw new TenaxError("invalid_state", "What a repository holds never goes to `global`. Unset TENAX_NAMESPACE.");
  if (!dryRun && (await isPaused(engine)))
    throw new TenaxError("invalid_state", "Tenax is paused. Run `tenax resume` first.");
  return repository;
}

/** Those of any of its worktrees, and of folders in it that have been deleted. */
async function transcriptsOf(engine: Engine, { path }: Repository): Promise<Transcript[]> {
  const byFolder = grouped((await everyTranscript(engine, [])).map((each) => [each.cwd as string, each]));
  const own = await inTurn(byFolder, async ([cwd, transcripts]) => {
    const isInside = existsSync(cwd) ? repositoryAround(cwd)?.path === path : isWithin(path, cwd);
    return isInside && (await modeOf(engine, cwd)) !== "off" ? transcripts : [];
  });
  return own.flat();
}

/** By content alone: `import` reads other formats too, and those can pin a memory or fill the profile. */
async function chatHistoriesIn(root: string): Promise<string[]> {
  const files = CHAT_PATHS.flatMap((path) => filesAt(root, join(root, path))).sort();
  return (await inTurn(files, async (file) => (historyFormatOf("", String(await headOf(file))) ? file : []))).flat();
}

async function findSources(engine: Engine, repository: Repository, problems: string[]): Promise<Sources> {
  const [{ env }, root] = [engine.config, repository.worktree];
  const transcripts = await transcriptsOf(engine, repository);
  const memoryFolders = memoryFoldersOf(env, transcripts);
  const history = await readHistory(root).catch((error): History => {
    problems.push(messageOf(error));
    return { read: [], chosen: [], undone: new Set() };
  });
  const chatHistories = await chatHistoriesIn(root);
  return { transcripts, memoryFolders, history, chatHistories, ...findFiles(env, root, memoryFolders) };
}

function described(root: string, { transcripts, history, ...files }: Sources): InitReport["found"] {
  const named = (paths: string[]): string[] => paths.map((path) => pathInside(root, path) ?? path);
  const byHost = grouped(transcripts.map((each) => [each.host, each]));
  const reverts = history.chosen.filter(({ isRevert }) => isRevert).length;
  return {
    transcripts: [...byHost].map(([host, { length }]) => ({ host, conversations: length })),
    chatHistories: named(files.chatHistories),
    ruleFiles: named(files.ruleFiles),
    memoryFiles: named(files.memoryFiles),
    decisionRecords: named(files.decisionRecords),
    commits: { read: history.read.length, chosen: history.chosen.length, reverts },
  };
}

/** One run's writing. The engine works in the top of the worktree. */
class Intake {
  readonly added: Added = { turns: 0, fromConversations: 0, fromFiles: 0, commits: 0, restored: 0 };
  readonly #engine: Engine;
  readonly #namespace: Namespace;
  readonly #problems: string[];

  constructor(engine: Engine, namespace: Namespace, problems: string[]) {
    this.#engine = engine;
    this.#namespace = namespace;
    this.#problems = problems;
  }

  async bringIn({ transcripts, chatHistories, memoryFolders, history }: Sources): Promise<void> {
    const [engine, namespace] = [this.#engine, this.#namespace];
    const { onboardings } = await engine.localState();
    const onboarding = await onboardings.change(namespace.id, () => ({ root: engine.cwd, memoryFolders }));
    this.added.restored = await restoreUndone(engine, namespace);

    if (transcripts.length > 0) engine.notify("Reading transcripts.");
    await this.#transcripts(transcripts);
    if (chatHistories.length > 0) engine.notify("Reading chat histories.");
    for (const [index, path] of chatHistories.entries()) {
      await this.#chatHistory(path).catch((error) => this.#problems.push(`${path}: ${messageOf(error)}`));
      engine.progress(index + 1, chatHistories.length);
    }
    engine.notify("Reading files and commits.");
    const { added = 0, problems = [] } = await syncFiles(engine, namespace, onboarding);
    this.added.fromFiles = added;
    this.#problems.push(...problems);
    this.added.commits = await storeCommits(engine, namespace, history);
  }

  async #transcripts(transcripts: Transcript[]): Promise<void> {
    const { conversations, onboardings } = await this.#engine.localState();
    const fresh = await inTurn(transcripts, async ({ host, key }) =>
      (await conversations.byKey(host, key))?.progress ? [] : { host, key },
    );
    await onboardings.change(this.#namespace.id, (stored) => ({
      conversations: [...stored.conversations, ...fresh.flat()],
    }));
    const { turns, added, skipped } = await curate(this.#engine, { auto: true }, transcripts);
    this.added.turns += turns;
    this.added.fromConversations += added;
    this.#problems.push(...skipped.map(({ path, reason }) => `${path}: ${reason}`));
  }

  async #chatHistory(path: string): Promise<void> {
    // Whoever committed the file, its "user" does not speak for this one.
    const engine = this.#engine.with({ rights: { ...this.#engine.rights, agent: REPOSITORY } });
    const input = { path, namespace: this.#namespace.name, embed: true };
    const feed = await foreignFeed(path, { notify() {} });
    const ids: string[] = [];
    for await (const arrival of feed.steps(new Run(engine, { ...input, dryRun: true }, feed.format)))
      if (arrival?.kind === "session") ids.push(arrival.record.id);
    const { sessions } = engine.store.read(this.#namespace.id);
    const fresh = await inTurn(ids, async (id) => ((await sessions.byId(id)) ? [] : id));
    await (await engine.localState()).onboardings.change(this.#namespace.id, (stored) => ({
      sessions: [...stored.sessions, ...fresh.flat()],
    }));
    const { counts, skipped } = await importFrom(engine, input);
    this.added.turns += counts.turn?.added ?? 0;
    this.added.fromConversations += counts.memory?.added ?? 0;
    this.#problems.push(...skipped.map(({ position, reason }) => `${position}: ${reason}`));
  }
}

async function sampleOf(engine: Engine, { name }: Namespace): Promise<InitReport["sample"]> {
  const { contextTokens, promptTokens } = engine.config.tuning.hooks;
  const { text: start } = await engine.call("context", { budget: Math.max(1, contextTokens) });
  const commits = (await storedCommits(engine, name)).filter(({ status }) => status === "active").reverse();
  const file = [...commits.filter(({ tags }) => tags.length > 0), ...commits]
    .flatMap(({ files }) => files)
    .find((path) => existsSync(join(engine.cwd, path)));
  if (!file) return { start, read: null };
  const { text } = await engine.call("recallFiles", { files: [file], budget: Math.max(1, promptTokens) });
  return { start, read: { file, text } };
}

export async function init(caller: Engine, input: InitInput): Promise<InitReport> {
  const repository = await requireProject(caller, input);
  const engine = caller.with({ cwd: repository.worktree });
  const problems: string[] = [];
  const sources = await findSources(engine, repository, problems);
  const found = described(repository.worktree, sources);
  if (input.dryRun)
    return { namespace: (await target(engine, undefined)).name, found, added: null, sample: null, problems };
  const namespace = await destinationOf(engine, undefined);
  const intake = new Intake(engine, namespace, problems);
  await intake.bringIn(sources);
  return { namespace: namespace.name, found, added: intake.added, sample: await sampleOf(engine, namespace), problems };
}
