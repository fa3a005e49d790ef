// Finds a project's decision records and the hosts' rule and memory files, and keeps memories in step with them.
import { existsSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Transcript } from "../../hosts/adapter.ts";
import { ADAPTERS } from "../../hosts/registry.ts";
import { messageOf } from "../../model/errors.ts";
import type { Namespace } from "../../model/namespace.ts";
import type { NotesSync } from "../../model/notes.ts";
import type { Onboarding } from "../../model/onboarding.ts";
import { removeBlock } from "../../providers/config-files/text.ts";
import { identityOf, isMarkdown, isWithin, type Scan, scanNotes } from "../../providers/files/notes.ts";
import type { Environment } from "../../providers/system/environment.ts";
import type { Selection } from "../capture/notes/survey.ts";
import { syncJob } from "../capture/notes/sync.ts";
import type { Engine } from "../core/engine.ts";
import { allNamespaces } from "../core/namespaces.ts";
import { modeOf } from "../core/rules.ts";

/** Beside those that the adapters name, some of which depend on which others exist. */
const RULE_PATHS = [
  ...["AGENTS.md", "CLAUDE.md", ".claude/rules", ".cursor/rules", ".github/instructions"],
  ...[".windsurfrules", ".windsurf/rules", ".clinerules"],
];
const DECISION_FOLDERS = ["", "doc", "docs", "documentation"].flatMap((top) =>
  ["", "architecture"].flatMap((middle) =>
    ["adr", "adrs", "ADR", "decisions", "decision-records"].map((name) => join(top, middle, name)),
  ),
);
const NO_DECISION = /^(?:readme|index|.*template)\.\w+$/i;
const PERSONAL = /\.(?:local|override)\.md$/;

export interface ProjectFiles {
  ruleFiles: string[];
  memoryFiles: string[];
  decisionRecords: string[];
}

/** A repository may hold a link to any file of the user's. */
function isOwnFile(root: string, path: string): boolean {
  return existsSync(path) && isWithin(root, realpathSync.native(path)) && statSync(path).isFile();
}

export function filesAt(root: string, path: string): string[] {
  const isInside = existsSync(path) && isWithin(root, realpathSync.native(path));
  return [...((isInside ? scanNotes(path) : undefined)?.files.keys() ?? [])].filter((file) => isOwnFile(root, file));
}

/** No folder of the project is passed, so its settings cannot point this at another project's memories. */
export function memoryFoldersOf(env: Environment, transcripts: readonly Transcript[]): string[] {
  const folders = transcripts.flatMap(({ host, path }) => {
    const loaded = (transcript: string | null): string[] =>
      ADAPTERS[host].instructionFiles?.(env, [], transcript) ?? [];
    const everywhere = loaded(null);
    return loaded(path).flatMap((file) => (everywhere.includes(file) ? [] : dirname(file)));
  });
  return [...new Set(folders)];
}

export function findFiles(env: Environment, root: string, memoryFolders: readonly string[]): ProjectFiles {
  // OpenClaw's files describe an assistant and its user, and have names that any repository may use.
  const { openclaw, ...adapters } = ADAPTERS;
  const named = Object.values(adapters).flatMap((adapter) => adapter.instructionFiles?.(env, [root], null) ?? []);
  // One file may have several names, by a link or by letter case.
  const filesIn = (top: string, paths: string[]): string[] =>
    [...new Set(paths.flatMap((path) => filesAt(top, path)).map((file) => realpathSync.native(file)))].sort();
  const inRoot = (paths: string[]): string[] => paths.map((path) => join(root, path));
  return {
    ruleFiles: filesIn(root, [...new Set([...named, ...inRoot(RULE_PATHS)])]).filter(
      (file) => isMarkdown(file) || basename(file).endsWith("rules"),
    ),
    memoryFiles: memoryFolders.filter(existsSync).flatMap((folder) => filesIn(realpathSync.native(folder), [folder])),
    decisionRecords: filesIn(root, inRoot(DECISION_FOLDERS)).filter(
      (file) => isMarkdown(file) && !NO_DECISION.test(basename(file)),
    ),
  };
}

/** The records in a folder that are retired, also those of which only the successor says so. */
async function retiredIn(folder: string): Promise<Set<string>> {
  const { openMarkdown } = await import("../../importers/markdown/source.ts");
  const retired = new Set<string>();
  for await (const item of (await openMarkdown(folder, { notify() {}, dateOrder: "dmy" })).items())
    if ("record" in item && item.record.kind === "memory" && item.record.status === "superseded")
      retired.add(join(folder, item.position));
  return retired;
}

function selectionOf(root: string, found: ProjectFiles, synced: ReadonlySet<string>): Selection {
  const { memoryFiles, decisionRecords } = found;
  const retired = new Map<string, Promise<Set<string>>>();
  return {
    has: (file) => synced.has(file),
    isPersonal: (file) => memoryFiles.includes(file) || PERSONAL.test(file),
    scan() {
      const identity = identityOf(root);
      const scan: Scan | undefined = identity ? { identity, files: new Map(), unreadable: new Map() } : undefined;
      for (const file of Object.values(found).flat())
        for (const [path, state] of scanNotes(file)?.files ?? []) scan?.files.set(path, state);
      // A change to one record may retire another, so all are read again.
      const records = decisionRecords.flatMap((file) => scan?.files.get(file) ?? []);
      const latest = Math.max(...records.map(({ modified }) => modified.getTime()));
      for (const state of records) state.stamp += `:${records.length}:${latest}`;
      return scan;
    },
    async textOf(path, text) {
      if (decisionRecords.includes(path)) {
        if (!retired.has(dirname(path))) retired.set(dirname(path), retiredIn(dirname(path)));
        if ((await retired.get(dirname(path)))?.has(path)) return "";
      }
      // Set-up's own instructions are nothing to remember.
      const file = { path, text, vacancies: {} };
      removeBlock(file);
      return file.text;
    },
  };
}

export async function syncFiles(
  caller: Engine,
  namespace: Namespace,
  { root, memoryFolders, files }: Onboarding,
): Promise<Partial<NotesSync>> {
  if (!root || !existsSync(root) || (await modeOf(caller, root)) === "off") return {};
  const { onboardings, notes } = await caller.localState();
  const found = findFiles(caller.config.env, root, memoryFolders);
  const synced = new Set([...files, ...Object.values(found).flat()]);
  if (synced.size === 0) return {};
  if (synced.size > files.length)
    await onboardings.change(namespace.id, (stored) => ({ files: [...new Set([...stored.files, ...synced])] }));
  return syncJob({
    engine: caller.with({ cwd: root }),
    namespace,
    ledger: notes.of(namespace.id),
    // Only a key, which no folder that the user watches can have.
    root: `init:${root}`,
    selection: selectionOf(root, found, synced),
  });
}

/** For the daemon. One project's failure holds up no other. */
export async function syncEveryProject(engine: Engine): Promise<void> {
  const { onboardings } = await engine.localState();
  for (const namespace of await allNamespaces(engine))
    await syncFiles(engine, namespace, await onboardings.of(namespace.id)).catch((error) =>
      engine.notify(`The files of ${namespace.name} were not synced: ${messageOf(error)}`),
    );
}
