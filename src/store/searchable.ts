// How a record appears in the search index.
import type { StoredMemory } from "../model/memory.ts";
import { handoffTurn, type StoredSession } from "../model/session.ts";
import type { Turn } from "../model/turn.ts";
import { cuesOf } from "../text/cues.ts";
import { terms } from "../text/terms.ts";
import type { Entry } from "./search-index.ts";

export type NewEntry = Omit<Entry, "key">;
type MemoryText = Pick<StoredMemory, "content"> & { abstract?: string | null };

function analysed(text: string): Pick<Entry, "terms" | "length"> {
  const found = terms(text);
  return { terms: ` ${found.join(" ")} `, length: found.length };
}

export function memoryEntry(memory: StoredMemory): NewEntry {
  const { content, abstract, overview, tags, entities, files } = memory;
  // A label that the text already holds would count twice.
  const labels = [...tags, ...entities, ...files].filter((label) => !content.includes(label));
  return {
    shelf: memory.status === "active" ? "current" : "retired",
    record: memory.id,
    at: memory.at,
    ...analysed([content, abstract ?? "", overview ?? "", ...labels].join("\n")),
    cues: cuesOf(content),
    session: null,
    position: null,
    speaker: null,
  };
}

export function turnEntry({ id, at, content, session, position, speaker }: Turn): NewEntry {
  return { shelf: "turns", record: id, at, ...analysed(content), cues: cuesOf(content), session, position, speaker };
}

export function handoffEntries(sessions: readonly StoredSession[]): NewEntry[] {
  return sessions.flatMap((session) => handoffTurn(session) ?? []).map(turnEntry);
}

/** The model reads only the start of a long text, so a given abstract goes first. */
export function textToEmbed({ abstract, content }: MemoryText): string {
  return abstract ? `${abstract}\n${content}` : content;
}
