const KB = 1024;
const MB = 1024 * KB;

export const LIMITS = {
  memoryBytes: 64 * KB,
  queryBytes: 32 * KB,
  knownBytes: 256 * KB,
  turnBytes: MB,
  requestBytes: 8 * MB,
  bulkItems: 1000,
  /** How many memories can be selected at once, to be changed in parts of `bulkItems`. */
  selected: 10_000,
  metadataBytes: 16 * KB,
  metadataDepth: 16,
  graphDepth: 10,
  nameBytes: 256,
  pathBytes: 4 * KB,
  labels: 100,
  /** How many repeats of a memory are kept with it. */
  sources: 20,
  results: 1000,
  /** How far a list of sessions or transcripts can be paged. */
  skipped: 10_000,
  budgetTokens: 200_000,
} as const;

export function formatBytes(bytes: number): string {
  if (bytes < KB) return `${bytes} bytes`;
  const [unit, name] = bytes < MB ? [KB, "KB"] : [MB, "MB"];
  return `${Number((bytes / unit).toFixed(1))} ${name}`;
}
