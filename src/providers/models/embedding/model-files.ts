import { createHash, randomUUID } from "node:crypto";
import { statSync } from "node:fs";
import { mkdir, rename, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { messageOf } from "../../../model/errors.ts";
import type { LocalModel, ModelFile } from "./default-model.ts";
import type { DownloadProgress } from "./embedder.ts";

const STALL_MS = 15_000;
/** A network that swallows packets would otherwise cost every command the full wait. */
const SLOW_FAILURE_MS = 5000;
const PAUSE_AFTER_SLOW_FAILURE_MS = 5 * 60_000;

export interface ModelSource {
  model: LocalModel;
  modelDir: string;
  modelHub: string | undefined;
  onDownload?: (progress: DownloadProgress) => void;
}

export function modelPath({ modelDir, model }: ModelSource, file: string): string {
  return join(modelDir, model.repository, file);
}

export function missingFiles(source: ModelSource): ModelFile[] {
  const sizeOf = (file: ModelFile): number | undefined =>
    statSync(modelPath(source, file.path), { throwIfNoEntry: false })?.size;
  return Object.values(source.model.files).filter((file) => sizeOf(file) !== file.bytes);
}

async function fetchVerified(
  url: string,
  file: ModelFile,
  signal: AbortSignal,
  onBytes: (count: number) => void,
): Promise<Buffer> {
  const stall = new AbortController();
  const timer = setTimeout(() => stall.abort(new Error(`no data for ${STALL_MS / 1000} s`)), STALL_MS);
  try {
    const response = await fetch(url, { signal: AbortSignal.any([signal, stall.signal]) });
    if (!response.ok || !response.body) throw new Error(`HTTP ${response.status}`);
    const chunks: Uint8Array[] = [];
    let received = 0;
    for await (const chunk of response.body as unknown as AsyncIterable<Uint8Array>) {
      received += chunk.length;
      if (received > file.bytes) throw new Error(`${file.path} is larger than it should be`);
      chunks.push(chunk);
      timer.refresh();
      onBytes(chunk.length);
    }
    const bytes = Buffer.concat(chunks);
    if (createHash("sha256").update(bytes).digest("hex") !== file.sha256)
      throw new Error(`${file.path} failed its checksum`);
    return bytes;
  } finally {
    clearTimeout(timer);
  }
}

/** Other processes see the whole file or none of it. */
async function writeAtomically(path: string, bytes: Buffer): Promise<void> {
  const partial = `${path}.${randomUUID()}.part`;
  try {
    await writeFile(partial, bytes);
    await rename(partial, path);
  } finally {
    await rm(partial, { force: true });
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

  const progress = {
    model: model.repository,
    receivedBytes: 0,
    totalBytes: missing.reduce((sum, file) => sum + file.bytes, 0),
  };
  const startedAt = Date.now();
  try {
    for (const file of missing) {
      const path = modelPath(source, file.path);
      await mkdir(dirname(path), { recursive: true });
      const url = `${modelHub.replace(/\/$/, "")}/${model.repository}/resolve/${model.revision}/${file.path}`;
      const bytes = await fetchVerified(url, file, signal, (count) => {
        progress.receivedBytes += count;
        onDownload?.({ ...progress });
      });
      await writeAtomically(path, bytes);
    }
  } catch (error) {
    if (!signal.aborted && Date.now() - startedAt > SLOW_FAILURE_MS) await writeFile(pauseFile, "");
    // fetch says only "fetch failed", and keeps the reason in the cause.
    const reason = messageOf((error as Error).cause ?? error) || messageOf(error);
    throw new Error(`the model could not be downloaded (${reason})`, { cause: error });
  }
}
