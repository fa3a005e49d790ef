// What each operation has to do with a repository's shared files. It loads only in a repository that has them.
import { findInFiles, withSharedFiles } from "../engine/capture/shared/reading.ts";
import type { Answer, Question } from "../engine/capture/shared/team.ts";
import type { Engine } from "../engine/core/engine.ts";
import type { Purged } from "../model/erase.ts";
import { TenaxError } from "../model/errors.ts";
import type { FetchedMemories } from "../model/list.ts";
import type { Memory } from "../model/memory.ts";
import type { SaveResult } from "../model/save.ts";
import type { Operation } from "./operation.ts";
import type { OperationName } from "./table.ts";

const SEMANTIC: OperationName[] = ["search", "recall"];
const READS: OperationName[] = [...SEMANTIC, "context", "recallFiles"];

type Fields = Record<string, unknown>;

export interface Call {
  name: OperationName;
  operation: Operation;
  input: Fields;
  isOnServer: boolean;
  /** Runs it where the project's memories are. On this machine, `run` stands in for the operation's handler. */
  serve(input: Fields, run?: Operation["run"]): Promise<unknown>;
}

function read(caller: Engine, worktree: string, call: Call): Promise<unknown> {
  const { name, operation, input, serve } = call;
  const reading = { worktree, namespace: input.namespace as string | undefined, isSemantic: SEMANTIC.includes(name) };
  if (!call.isOnServer)
    return serve(input, (engine, whole) => withSharedFiles(engine, reading, (both) => operation.run(both, whole)));
  return withSharedFiles(caller, { ...reading, isAlone: true }, async (engine, cache) => {
    if (!cache) return serve(input);
    const { joinAnswers } = await import("../engine/capture/shared/team.ts");
    return joinAnswers(engine, cache, input as Question, {
      server: (question) => serve({ ...question }) as Promise<Answer>,
      files: (question) => operation.run(engine, question) as Promise<Answer>,
    });
  });
}

/** A file's memory can be fetched. Only an edit of the file changes it. */
async function orFromFile(engine: Engine, worktree: string, { name, input }: Call, error: unknown): Promise<unknown> {
  if (!(error instanceof TenaxError) || error.code !== "not_found") throw error;
  const references = [input.id, input.by, input.supersedes].flat().filter((each) => typeof each === "string");
  const [memory] = references.length > 0 ? await findInFiles(engine, worktree, references) : [];
  if (!memory) throw error;
  if (name === "get") return { ...memory, links: [] };
  throw new TenaxError(
    "invalid_state",
    `That memory is only the file ${memory.metadata.sharedFile} in this repository. Edit or delete it to change it.`,
  );
}

async function withFetched(engine: Engine, worktree: string, ids: string[], { memories }: FetchedMemories) {
  const missing = ids.filter((id) => !memories.some((memory) => memory.id === id));
  const found = missing.length > 0 ? await findInFiles(engine, worktree, missing) : [];
  const namespaceId = memories.find(({ namespace }) => namespace === found[0]?.namespace)?.namespaceId ?? "";
  return { memories: [...memories, ...found.map((memory) => ({ ...memory, namespaceId, retention: 1 }))] };
}

/** The memories that a call has reworded or taken out of use. */
function changedBy({ name, input }: Call, result: unknown): string[] {
  if (name === "save") return (result as SaveResult).superseded;
  const isChange = name === "forget" || name === "supersede" || (name === "update" && input.content !== undefined);
  return isChange ? [(result as Memory).id] : [];
}

/** No file is changed but by `share`, so the user is told of each one that is now out of date. */
async function withAdvice(engine: Engine, worktree: string, call: Call, result: unknown): Promise<unknown> {
  if (call.name === "purge") {
    const { warningsOfFiles } = await import("../engine/maintenance/erase/shared-files.ts");
    const purged = result as Purged;
    return { ...purged, warnings: [...purged.warnings, ...(await warningsOfFiles(worktree, purged))] };
  }
  const ids = changedBy(call, result);
  if (ids.length === 0) return result;
  const { files } = await (await import("../engine/capture/shared/format.ts")).filesIn(worktree);
  const outdated = files.filter(({ id }) => id && ids.includes(id));
  const { id, supersededBy } = result as Memory;
  const remedy =
    call.name === "forget" ? "Delete that file to take it back" : `\`tenax share ${supersededBy ?? id}\` updates it`;
  for (const { path } of outdated) engine.notify(`Others still get the earlier text from ${path}. ${remedy}.`);
  return result;
}

export async function serveWithFiles(engine: Engine, worktree: string, call: Call): Promise<unknown> {
  const { name, input, serve } = call;
  if (READS.includes(name)) return read(engine, worktree, call);
  const result = await serve(input).catch((error) => orFromFile(engine, worktree, call, error));
  if (name === "getMany") return withFetched(engine, worktree, input.ids as string[], result as FetchedMemories);
  return withAdvice(engine, worktree, call, result);
}
