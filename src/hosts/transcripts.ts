// Finds and reads the transcripts of any host.
import { HOSTS, type Watermark } from "../model/conversation.ts";
import type { Batch, Transcript, TranscriptReader } from "./adapter.ts";
import { ADAPTERS } from "./registry.ts";

export function transcriptReaders(): Promise<TranscriptReader[]> {
  return Promise.all(HOSTS.flatMap((host) => ADAPTERS[host].transcripts?.() ?? []));
}

/** The conversations in a file, whichever host wrote it. */
export async function transcriptsIn(path: string): Promise<Transcript[]> {
  for (const reader of await transcriptReaders()) {
    const found = await reader.describe(path);
    if (found.length > 0) return found;
  }
  return [];
}

/** The steps after the watermark. There are none for a host whose transcripts cannot be read. */
export async function* readTranscript(transcript: Transcript, watermark: Watermark | undefined): AsyncGenerator<Batch> {
  const reader = await ADAPTERS[transcript.host].transcripts?.();
  if (reader) yield* reader.read(transcript, watermark);
}
