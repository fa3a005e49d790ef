// All that a sync reads from the store or writes to it. It calls operations, since the store may be a server's.
import { TenaxError } from "../../../model/errors.ts";
import { LIMITS } from "../../../model/limits.ts";
import type { MemoryPage } from "../../../model/list.ts";
import type { Memory } from "../../../model/memory.ts";
import { NOTES } from "../../../model/notes.ts";
import type { Draft, SaveResult } from "../../../model/save.ts";
import type { Job } from "./survey.ts";

/** Someone else got there first: the memory was purged, retired, or saved again. */
function overtaken(error: unknown): undefined {
  if (error instanceof TenaxError && ["not_found", "invalid_state"].includes(error.code)) return undefined;
  throw error;
}

/** Nobody but the notes has said it, so it is theirs to take back. */
export function isOnlyNoted(memory: Memory): boolean {
  return [memory, ...memory.sources].every(({ agent }) => agent === NOTES);
}

/** The memory with all that it replaced and that replaced it, oldest first. Unlike `get`, this is no use of it. */
export async function chainOf({ engine }: Job, id: string): Promise<Memory[]> {
  return (await engine.call("history", { id }).catch(overtaken))?.chain ?? [];
}

export async function lookUp(job: Job, id: string): Promise<Memory | undefined> {
  return (await chainOf(job, id)).find((memory) => memory.id === id);
}

export async function allNoted({ engine, namespace }: Job): Promise<Memory[]> {
  const filter = { namespace: namespace.name, includeGlobal: false, limit: LIMITS.results };
  const memories: Memory[] = [];
  for (let offset: number | null = 0; offset !== null; ) {
    const page: MemoryPage = await engine.call("list", { ...filter, status: "all", sort: "oldest", offset });
    memories.push(
      ...page.memories.filter((memory) => [memory, ...memory.sources].some(({ agent }) => agent === NOTES)),
    );
    offset = page.nextOffset;
  }
  return memories;
}

export async function saveAll({ engine, namespace }: Job, drafts: Draft[]): Promise<SaveResult[]> {
  const save = (memories: Draft[]) => engine.call("saveMany", { namespace: namespace.name, memories });
  // One draft can retire what a later one names. What is then still outdated is retired with the removed lines.
  const saved = (await save(drafts).catch(overtaken)) ?? (await save(drafts.map(({ supersedes, ...draft }) => draft)));
  return saved.results;
}

export async function arePurged({ engine, namespace }: Job, texts: string[]): Promise<boolean[]> {
  return (await engine.call("findPurged", { namespace: namespace.name, texts })).purged;
}

export const archive = ({ engine }: Job, id: string): Promise<Memory | undefined> =>
  engine.call("forget", { id }).catch(overtaken);

export const bringBack = ({ engine }: Job, id: string): Promise<Memory | undefined> =>
  engine.call("restore", { id }).catch(overtaken);

export const replace = ({ engine }: Job, id: string, by: string): Promise<Memory | undefined> =>
  engine.call("supersede", { id, by }).catch(overtaken);
