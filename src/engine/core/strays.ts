// Tenax 0.1 captured conversations outside any repository into `global`. They belong to their folders' projects.
import { existsSync } from "node:fs";
import { hostOfClient } from "../../model/conversation.ts";
import { TenaxError } from "../../model/errors.ts";
import { LIMITS } from "../../model/limits.ts";
import type { StoredMemory } from "../../model/memory.ts";
import { GLOBAL, type Namespace } from "../../model/namespace.ts";
import type { Check } from "../../model/repair.ts";
import type { StoredSession } from "../../model/session.ts";
import { localStatePath } from "../../providers/system/environment.ts";
import type { NamespaceReader } from "../../store/store.ts";
import { isGeneral } from "../../text/extraction/scope.ts";
import { oneLine, shorten } from "../../text/shorten.ts";
import { authorOf, type Engine } from "./engine.ts";
import { survivingFolder, workingIn } from "./locate.ts";
import { forWriting, namespaceNamed } from "./namespaces.ts";

const LISTED = { most: 20, bytes: 80 };

interface Stray {
  session: StoredSession;
  memories: StoredMemory[];
  /** Undefined when this machine's local state does not know the conversation. */
  folder: string | undefined;
}

export async function allMemories({ memories }: NamespaceReader): Promise<StoredMemory[]> {
  const all: StoredMemory[] = [];
  for (;;) {
    const page = await memories.page({}, all.at(-1)?.id ?? "", LIMITS.results);
    if (page.length === 0) return all;
    all.push(...page);
  }
}

/** What was saved or pinned on purpose stays, and so does what capture would put in `global` from any project. */
function belongsInGlobal({ origin, pinned, content }: StoredMemory): boolean {
  if (pinned || origin === "saved" || origin === "agent" || origin === "imported") return true;
  return origin === "said" && isGeneral(content);
}

async function straysIn(engine: Engine, global: Namespace): Promise<Stray[]> {
  const reader = engine.store.read(global.id);
  const sessions = await reader.sessions.latest(undefined, await reader.sessions.count());
  const captured = sessions.filter(({ hostSession }) => hostSession !== null);
  if (captured.length === 0) return [];
  const strays = new Map(
    captured.map((session): [string, Stray] => [session.id, { session, memories: [], folder: undefined }]),
  );
  for (const memory of await allMemories(reader)) {
    const stray = strays.get(memory.session ?? "");
    if (stray && !belongsInGlobal(memory)) stray.memories.push(memory);
  }
  const localState = existsSync(localStatePath(engine.config.home)) ? await engine.localState() : undefined;
  for (const stray of strays.values()) {
    const { id, agent, hostSession } = stray.session;
    const host = hostOfClient(agent);
    const conversation = host && (await localState?.conversations.byKey(host, hostSession as string));
    if (conversation?.namespace === GLOBAL) strays.delete(id);
    else stray.folder = conversation && survivingFolder(conversation);
  }
  return [...strays.values()];
}

async function moveEach(caller: Engine, global: Namespace): Promise<void> {
  const engine = caller.with({ store: caller.store.unviewed(), config: { ...caller.config, namespace: undefined } });
  for (const { session, memories, folder } of await straysIn(engine, global)) {
    if (!folder) continue;
    const { id: to } = await forWriting(workingIn(engine, folder), undefined);
    const records = { to, sessions: [session.id], memories: memories.map(({ id }) => id) };
    await engine.store.move(global.id, records, authorOf(engine));
  }
  await engine.store.write(global.id, authorOf(engine), (writer) => writer.namespace.remember({ straysMoved: true }));
}

/** Moves those whose folder is known, with their turns and memories. Each move is one transaction. */
export async function moveStrays(engine: Engine, global: Namespace): Promise<void> {
  await moveEach(engine, global).catch((error) => {
    // A full or read-only disk is no reason to fail a read.
    if (!(error instanceof TenaxError)) throw error;
  });
}

export async function checkStrays(engine: Engine): Promise<Check[]> {
  const global = await namespaceNamed(engine, GLOBAL);
  if (global && !engine.readOnly) await moveStrays(engine, global);
  const strays = global ? await straysIn(engine, global) : [];
  if (strays.length === 0) return [];
  const active = strays.flatMap(({ memories }) => memories.filter(({ status }) => status === "active"));
  const lines = strays
    .slice(0, LISTED.most)
    .map(({ session }) => `session ${session.id}, ${session.agent}, ${session.startedAt.slice(0, 10)}`);
  for (const { id, content } of active.slice(0, LISTED.most))
    lines.push(`memory ${id}: ${shorten(oneLine(content), LISTED.bytes)}`);
  const summary =
    `${strays.length} sessions and ${active.length} memories were captured into global from unknown folders, and ` +
    "every project reads them. Remove them with `tenax purge --session ID --project global`.";
  return [{ name: "global", status: "reduced", detail: [summary, ...lines].join("\n  ") }];
}
