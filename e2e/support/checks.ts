// What the tests ask of a conversation and of Tenax's store.

import type { HostName } from "../../src/model/conversation.ts";
import type { Memory } from "../../src/model/memory.ts";
import type { Diagnosis } from "../../src/model/repair.ts";
import type { Machine } from "./machine.ts";
import type { ModelRequest } from "./model.ts";

/** In the answer of memory_search. Some clients put that in a JSON string. */
export const SEARCH_RESULT = /"memories\\*":\[/;

/** The text inside Tenax's frames. Gemini CLI escapes their angle brackets. */
export function injectedIn(request: ModelRequest | undefined): string {
  const frames = (request?.text ?? "").matchAll(/tenax-memory note=(.*?)\/tenax-memory/gs);
  return Array.from(frames, ([, inside]) => inside).join("\n");
}

export async function memoriesOn(machine: Machine): Promise<Memory[]> {
  return (await machine.tenax<{ memories: Memory[] }>("list", "--limit", "100")).memories;
}

export async function doctorOn(machine: Machine, host: HostName): Promise<string | undefined> {
  return (await machine.tenax<Diagnosis>("doctor")).checks.find(({ name }) => name === host)?.detail;
}

/** How often a request has been given the text. */
export const times =
  (text: string) =>
  (request: ModelRequest): number =>
    injectedIn(request).split(text).length - 1;
