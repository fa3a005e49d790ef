import type { HostName } from "../model/conversation.ts";
import { claudeTranscripts } from "./claude-code/transcript.ts";
import { codexTranscripts } from "./codex/transcript.ts";
import { geminiTranscripts } from "./gemini/transcript.ts";
import { opencodeTranscripts } from "./opencode/transcript.ts";
import type { Transcript, TranscriptReader } from "./transcript.ts";

export const READERS: Record<HostName, TranscriptReader> = {
  opencode: opencodeTranscripts,
  "claude-code": claudeTranscripts,
  codex: codexTranscripts,
  gemini: geminiTranscripts,
};

/** The conversations in a file, whichever host wrote it. */
export async function transcriptsIn(path: string): Promise<Transcript[]> {
  for (const reader of Object.values(READERS)) {
    const found = await reader.describe(path);
    if (found.length > 0) return found;
  }
  return [];
}
