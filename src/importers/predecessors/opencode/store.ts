// Imports the OpenCode plugin's data folder, with its user profiles.
import { readdirSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { PROFILE_TAG } from "../../../model/capture.ts";
import { TenaxError } from "../../../model/errors.ts";
import { fingerprint } from "../../../model/ids.ts";
import { GLOBAL } from "../../../model/namespace.ts";
import type { ImportSource, Item, ReadOptions, Unchecked } from "../../source.ts";
import { Cells, instantOf, listOf, objectOf, type Row, textOf } from "../cells.ts";
import { Scratch } from "../scratch.ts";
import { damaged, isFile, Snapshot, statsOf, unreadable } from "../snapshot.ts";
import { Conversations, hasPrompts, hasTranscripts } from "./conversations.ts";
import { AGENT, Projects } from "./records.ts";
import { type DatedOrigin, isShard, originsIn, Shards } from "./shards.ts";

const CATEGORIES = ["preference", "pattern", "workflow"];
const SHARD_FOLDERS = ["projects", "users"];
const SHARD = /^(?:project|user)_.+_shard_\d+\.db$/;
const TELLING_FILES = ["user-prompts.db", "user-profiles.db"];

const hasProfiles = (store: Snapshot): boolean => store.has("user_profiles", "profile_data", "last_analyzed_at");

function entryRecord(profile: Row, category: string, entry: Row): Unchecked {
  const cells = new Cells(entry);
  const description = cells.text("description");
  const steps = listOf(entry.steps).flatMap((step) => textOf(step) ?? []);
  const content = [description, steps.join(", then ")].filter(Boolean).join(": ");
  const at = cells.time("lastUpdated") ?? cells.time("lastSeen") ?? instantOf(profile.last_analyzed_at);
  return {
    kind: "profile",
    namespace: GLOBAL,
    // An entry has no id. One that the profiles of two addresses share is kept once.
    key: `profile-${category}-${fingerprint(description ?? content)}`,
    content,
    category,
    tags: [PROFILE_TAG],
    confidence: cells.score("confidence"),
    status: profile.is_active === 0 ? "archived" : "active",
    term: "long",
    at,
    createdAt: at,
    agent: AGENT,
    metadata: cells.metadata({ userEmail: textOf(profile.user_email) }),
  };
}

function* profileItems(store: Snapshot): Iterable<Item> {
  // The active ones first, as the first of two equal entries is the one that is kept.
  const profiles = [...store.rows("user_profiles")].sort(([a], [b]) => Number(!a.is_active) - Number(!b.is_active));
  for (const [profile, where] of profiles) {
    const data = objectOf(profile.profile_data);
    if (!data) yield { position: where, kind: "profile", skipped: "Its profile_data is not a JSON object." };
    for (const category of CATEGORIES) {
      for (const [index, entry] of listOf(data?.[`${category}s`]).entries()) {
        const record = entryRecord(profile, category, objectOf(entry) ?? { description: entry });
        yield { position: `${where}, ${category} ${index + 1}`, record };
      }
    }
  }
}

const isCatalogue = (store: Snapshot): boolean => store.has("shards", "scope_hash", "db_path");
const hasRecords = (store: Snapshot): boolean =>
  [isShard, hasPrompts, hasTranscripts, hasProfiles].some((is) => is(store));

function shardsIn(data: string): string[] {
  return SHARD_FOLDERS.map((name) => join(data, name))
    .filter((folder) => statsOf(folder)?.isDirectory())
    .flatMap((folder) => {
      try {
        return readdirSync(folder)
          .filter((name) => SHARD.test(name))
          .sort()
          .map((name) => join(folder, name));
      } catch (cause) {
        throw unreadable(folder, cause);
      }
    });
}

export function isOpencodeFolder(data: string): boolean {
  return TELLING_FILES.some((name) => isFile(join(data, name))) || shardsIn(data).length > 0;
}

function sourceOf(stores: Snapshot[], origins: DatedOrigin[], { notify }: ReadOptions): ImportSource {
  let isFirstPass = true;
  function* records(projects: Projects, scratch: Scratch): Iterable<Item> {
    const shards = new Shards(stores.filter(isShard), projects, scratch);
    const conversations = new Conversations(stores, projects, scratch);
    yield* conversations.items();
    yield* shards.memories((memory) => conversations.promptOf(memory));
    yield* shards.conflicts();
    for (const store of stores.filter(hasProfiles)) yield* profileItems(store);
  }
  return {
    format: "opencode-mem0 store",
    async *items() {
      const projects = new Projects();
      // The oldest first, so that a later project never takes its name away.
      for (const origin of origins.sort((a, b) => a.since - b.since)) projects.namespaceOf(origin);
      const announced = projects.announcer(isFirstPass ? notify : undefined);
      isFirstPass = false;
      const scratch = new Scratch();
      try {
        for (const item of records(projects, scratch)) yield* announced(item);
      } finally {
        await scratch.close();
      }
    },
    close: () => closeAll(stores),
  };
}

async function closeAll(stores: Snapshot[]): Promise<void> {
  for (const store of stores) await store.close();
}

function missingShards(stores: Snapshot[]): string[] {
  const present = new Set(stores.map(({ path }) => basename(path)));
  return stores
    .filter(isCatalogue)
    .flatMap((catalogue) => [...catalogue.rows("shards")])
    .flatMap(([{ db_path }]) => textOf(db_path)?.split(/[\\/]/).at(-1) ?? [])
    .filter((name) => !present.has(name));
}

export async function openOpencodeFolder(data: string, options: ReadOptions): Promise<ImportSource> {
  const others = ["metadata.db", "transcripts.db", ...TELLING_FILES].map((name) => join(data, name));
  const stores: Snapshot[] = [];
  try {
    // A database that was opened and never written to is an empty file.
    for (const path of others.filter((other) => isFile(other) && statsOf(other)?.size))
      stores.push(await Snapshot.of(path));
    for (const path of shardsIn(data)) {
      stores.push(await Snapshot.of(path));
      if (!isShard(stores.at(-1) as Snapshot)) throw damaged(path, "it has no table of memories");
    }
    for (const name of missingShards(stores))
      options.notify(`metadata.db lists ${JSON.stringify(name)}, which is not there. Its memories are not imported.`);
    return sourceOf(stores, originsIn(stores.filter(isShard)), options);
  } catch (error) {
    await closeAll(stores);
    throw error;
  }
}

/** The shards beside one file decide its projects' names, so that these are the same however the store is imported. */
async function originsAround(store: Snapshot): Promise<DatedOrigin[]> {
  const path = resolve(store.path);
  const folder = dirname(path);
  const data = SHARD_FOLDERS.includes(basename(folder)) ? dirname(folder) : folder;
  const origins = isShard(store) ? originsIn([store]) : [];
  for (const other of shardsIn(data).filter((shard) => shard !== path)) {
    let shard: Snapshot | undefined;
    try {
      shard = await Snapshot.of(other);
      origins.push(...originsIn([shard]));
    } catch (error) {
      // Naming one file is the way around another that is damaged.
      if (!(error instanceof TenaxError)) throw error;
    } finally {
      await shard?.close();
    }
  }
  return origins;
}

export async function opencodeFile(store: Snapshot, options: ReadOptions): Promise<ImportSource | undefined> {
  if (hasRecords(store)) return sourceOf([store], await originsAround(store), options);
  if (!isCatalogue(store)) return undefined;
  const whole = await openOpencodeFolder(dirname(store.path), options);
  await store.close();
  return whole;
}
