import { createHash, randomUUID } from "node:crypto";
import { createReadStream, readdirSync, statSync } from "node:fs";
import { appendFile, mkdir, open, rename, rm, stat, utimes, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../../../model/errors.ts";
import { fetchOutward } from "../../system/network.ts";
import type { LocalModel, ModelFile } from "./default-model.ts";
import type { DownloadProgress } from "./embedder.ts";

const STALL_MS = 15_000;
/** A process that still lived would have given up by then. */
const ABANDONED_MS = STALL_MS + 5000;
const POLL_MS = 200;
const PARTIAL_CONTENT = 206;
/** A network that swallows packets would otherwise cost every command the full wait. */
const SLOW_FAILURE_MS = 5000;
const PAUSE_AFTER_SLOW_FAILURE_MS = 5 * 60_000;

export interface ModelSource {
  model: LocalModel;
  modelDir: string;
  modelHub: string | undefined;
  onDownload?: (progress: DownloadProgress) => void;
}

interface Download {
  url: string;
  file: ModelFile;
  signal: AbortSignal;
  /** Gets how much of the file is there. */
  onBytes(count: number): void;
}

export function modelPath({ modelDir, model }: ModelSource, file: string): string {
  return join(modelDir, model.repository, file);
}

function isComplete(path: string, file: ModelFile): boolean {
  return statSync(path, { throwIfNoEntry: false })?.size === file.bytes;
}

export function missingFiles(source: ModelSource): ModelFile[] {
  return Object.values(source.model.files).filter((file) => !isComplete(modelPath(source, file.path), file));
}

/** A download under way, or one that was cut short. Its name is one process's own, and it is renamed once verified. */
function partsOf(path: string): { path: string; bytes: number; isActive: boolean }[] {
  const names = readdirSync(dirname(path)).filter((name) => name.startsWith(basename(path)) && name.endsWith(".part"));
  return names.flatMap((name) => {
    const part = join(dirname(path), name);
    const stats = statSync(part, { throwIfNoEntry: false });
    return stats
      ? { path: part, bytes: stats.size, isActive: Math.abs(Date.now() - stats.mtimeMs) < ABANDONED_MS }
      : [];
  });
}

/** Adds what the part lacks of the file. */
async function fetchRest(part: string, { url, file, signal, onBytes }: Download): Promise<void> {
  const stall = new AbortController();
  const timer = setTimeout(() => stall.abort(new Error(`no data for ${STALL_MS / 1000} s`)), STALL_MS);
  try {
    let { size } = await stat(part);
    if (size >= file.bytes) return;
    const headers = size > 0 ? { range: `bytes=${size}-` } : undefined;
    const response = await fetchOutward(url, { headers, signal: AbortSignal.any([signal, stall.signal]) });
    if (!response.ok || !response.body) throw new Error(`HTTP ${response.status}`);
    if (response.status !== PARTIAL_CONTENT) size = 0;
    const output = await open(part, size > 0 ? "a" : "w");
    try {
      for await (const chunk of response.body as unknown as AsyncIterable<Uint8Array>) {
        await output.appendFile(chunk);
        size += chunk.length;
        if (size > file.bytes) return;
        timer.refresh();
        onBytes(size);
      }
      await output.sync();
    } finally {
      await output.close();
    }
  } finally {
    clearTimeout(timer);
  }
}

async function sha256Of(path: string): Promise<string> {
  const hash = createHash("sha256");
  for await (const chunk of createReadStream(path)) hash.update(chunk);
  return hash.digest("hex");
}

/**
 * Other processes see the whole file or none of it. They wait for this download, and resume it if it is cut short:
 * on a slow line a large file takes longer than most processes live.
 */
async function download(path: string, job: Download): Promise<void> {
  const { file, signal, onBytes } = job;
  for (;;) {
    const active = partsOf(path).find(({ isActive }) => isActive);
    if (isComplete(path, file)) return onBytes(file.bytes);
    if (!active) break;
    onBytes(active.bytes);
    await sleep(POLL_MS, undefined, { signal });
  }

  const part = `${path}.${randomUUID()}.part`;
  const abandoned = partsOf(path).filter(({ isActive }) => !isActive);
  // The largest comes last and replaces the others. A rename fails if another process took that part first.
  for (const each of abandoned.sort((a, b) => a.bytes - b.bytes)) await rename(each.path, part).catch(() => {});
  await appendFile(part, "");
  await utimes(part, new Date(), new Date());
  try {
    await fetchRest(part, job);
  } catch (error) {
    // The old date marks it as abandoned at once.
    await ((await stat(part)).size > 0 ? utimes(part, 0, 0) : rm(part));
    throw error;
  }
  try {
    if ((await sha256Of(part)) !== file.sha256) throw new Error(`${file.path} failed its checksum`);
    await rename(part, path);
  } finally {
    await rm(part, { force: true });
  }
}

/** Downloads whichever of the model's files are not there yet. */
export async function ensureModel(source: ModelSource, signal: AbortSignal): Promise<void> {
  const { model, modelHub, onDownload } = source;
  const missing = missingFiles(source);
  if (missing.length === 0) return;
  if (!modelHub) throw new Error(`the model is not in ${source.modelDir}, and HF_HUB_OFFLINE is set`);
  const pauseFile = modelPath(source, ".download-stalled");
  const stalledAt = statSync(pauseFile, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  if (Date.now() - stalledAt < PAUSE_AFTER_SLOW_FAILURE_MS) {
    throw new Error("the model's download stalled a moment ago, and is tried again within 5 minutes");
  }

  const totalBytes = missing.reduce((sum, file) => sum + file.bytes, 0);
  let finishedBytes = 0;
  const startedAt = Date.now();
  const onBytes = (count: number): void => {
    onDownload?.({ model: model.repository, receivedBytes: finishedBytes + count, totalBytes });
  };
  try {
    for (const file of missing) {
      const path = modelPath(source, file.path);
      await mkdir(dirname(path), { recursive: true });
      const url = `${modelHub.replace(/\/$/, "")}/${model.repository}/resolve/${model.revision}/${file.path}`;
      await download(path, { url, file, signal, onBytes });
      finishedBytes += file.bytes;
    }
  } catch (error) {
    if (!signal.aborted && Date.now() - startedAt > SLOW_FAILURE_MS) await writeFile(pauseFile, "");
    // fetch says only "fetch failed", and keeps the reason in the cause.
    const reason = messageOf((error as Error).cause ?? error) || messageOf(error);
    throw new Error(`the model could not be downloaded (${reason})`, { cause: error });
  }
}
