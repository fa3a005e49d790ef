// The operations that hooks, capture and the side jobs call with `engine.call`. The table of operations lies above the
// engine, so their schemas are named here, and `operations/table.ts` is checked against them.
import type * as z from "zod/mini";
import type { Recorded, Recording } from "../../model/capture.ts";
import type { History } from "../../model/change.ts";
import type { FindPurgedInput, FoundPurged } from "../../model/erase.ts";
import type { LinkedMemory } from "../../model/link.ts";
import type { ListInput, MemoryPage } from "../../model/list.ts";
import type { Memory } from "../../model/memory.ts";
import type { MemoryInput, SaveManyInput, SaveManyResult, SupersedeInput } from "../../model/save.ts";
import type {
  RecallFilesInput,
  RecallFilesResult,
  RecallInput,
  RecallResult,
  SearchInput,
  SearchResult,
} from "../../model/search.ts";
import type { ContextInput, ContextResult, EndSessionInput, Session, StartSessionInput } from "../../model/session.ts";

/** A hook without the daemon loads only these. */
export interface HookCalls {
  context: { input: typeof ContextInput; output: typeof ContextResult };
  recall: { input: typeof RecallInput; output: typeof RecallResult };
  recallFiles: { input: typeof RecallFilesInput; output: typeof RecallFilesResult };
  search: { input: typeof SearchInput; output: typeof SearchResult };
  recordConversation: { input: typeof Recording; output: typeof Recorded };
}

export interface Calls extends HookCalls {
  get: { input: typeof MemoryInput; output: typeof LinkedMemory };
  list: { input: typeof ListInput; output: typeof MemoryPage };
  history: { input: typeof MemoryInput; output: typeof History };
  findPurged: { input: typeof FindPurgedInput; output: typeof FoundPurged };
  saveMany: { input: typeof SaveManyInput; output: typeof SaveManyResult };
  forget: { input: typeof MemoryInput; output: typeof Memory };
  restore: { input: typeof MemoryInput; output: typeof Memory };
  supersede: { input: typeof SupersedeInput; output: typeof Memory };
  startSession: { input: typeof StartSessionInput; output: typeof Session };
  endSession: { input: typeof EndSessionInput; output: typeof Session };
}

export type CallName = keyof Calls;
/** A hook's input may not be parsed, so it must spell out the schema's defaults. */
export type CallInput<Name extends CallName> = Name extends keyof HookCalls
  ? z.output<Calls[Name]["input"]>
  : z.input<Calls[Name]["input"]>;
export type CallOutput<Name extends CallName> = z.output<Calls[Name]["output"]>;
