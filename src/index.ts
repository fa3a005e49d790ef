export type { OpenOptions } from "./engine/core/open.ts";
export { AgentContext } from "./interfaces/library/agent-context.ts";
export { type ConnectOptions, connect } from "./interfaces/library/connect.ts";
export { listBackups, type RecoveryOptions, restoreBackup } from "./interfaces/library/recovery.ts";
export type { Grant, Narrowing, Role, Token } from "./model/access.ts";
export type {
  AgentContextOptions,
  Provenance,
  ReviewFlag,
  SessionSummary,
  SubAgentOptions,
} from "./model/agent-context.ts";
export type { Profile } from "./model/capture.ts";
export type { Change, Conflict } from "./model/change.ts";
export { type ErrorCode, TenaxError } from "./model/errors.ts";
export type { Entity, Graph } from "./model/graph.ts";
export type { Item } from "./model/item.ts";
export { LIMITS } from "./model/limits.ts";
export type { Link, LinkType } from "./model/link.ts";
export type { Memory, MemoryStatus, MemoryType, Origin } from "./model/memory.ts";
export type { Project } from "./model/namespace.ts";
export type { SaveResult } from "./model/save.ts";
export type { Hit, RecallResult, ScorePart, SearchResult } from "./model/search.ts";
export type { ContextResult, Session } from "./model/session.ts";
export { type Input, type Output, openMemory, type Tenax } from "./operations/library.ts";
export type { DownloadProgress, Embedder } from "./providers/models/embedding/embedder.ts";
