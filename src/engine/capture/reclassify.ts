// What was captured without the embedding model is classified again once that is there. The stored turns are read, and
// not the transcripts, so that nothing comes back that was paused, kept out or erased.
import type { Message } from "../../model/conversation.ts";
import { LIMITS } from "../../model/limits.ts";
import type { Namespace } from "../../model/namespace.ts";
import type { StoredSession, Turn } from "../../model/session.ts";
import { CONTEXT_MESSAGES, type Embed, statementsIn } from "../../text/extraction/statements.ts";
import { isWhollyRedacted } from "../../text/redact.ts";
import { isPaused } from "../core/automation.ts";
import { authorOf, type Engine } from "../core/engine.ts";
import { allNamespaces } from "../core/namespaces.ts";
import { embedderOf } from "./candidates.ts";
import { keepFinds } from "./record.ts";
import { orSkip } from "./skipped.ts";

const PAGE = 100;

async function reclassifySession(
  engine: Engine,
  namespace: Namespace,
  { id: session, agent }: StoredSession,
  embed: Embed,
): Promise<void> {
  const reader = engine.store.read(namespace.id);
  let context: Turn[] = [];
  for (;;) {
    const page = await reader.turns.from(session, (context.at(-1)?.position ?? -1) + 1, PAGE);
    if (page.length === 0) return;
    const turns = [...context, ...page];
    const messages = turns.map(({ speaker, content }) => ({ role: speaker as Message["role"], content }));
    const statements = await orSkip(engine, "message", () =>
      statementsIn(messages, { from: context.length, embed, withClaims: true }),
    );
    const finds = statements
      .filter(({ content }) => !isWhollyRedacted(content))
      .map(({ source, ...statement }) => ({ ...statement, at: (turns[source] as Turn).at, ref: turns[source]?.ref }));
    await keepFinds(engine, namespace, { session, agent, sealed: false }, finds);
    context = turns.slice(-CONTEXT_MESSAGES);
  }
}

export async function reclassify(engine: Engine, signal?: AbortSignal): Promise<void> {
  const embedder = embedderOf(engine);
  const due = embedder ? (await allNamespaces(engine)).filter(({ state }) => state.lackedModelSince) : [];
  if (!embedder || due.length === 0 || (await isPaused(engine))) return;
  for (const namespace of due) {
    const since = namespace.state.lackedModelSince as string;
    const { turns, sessions } = engine.store.read(namespace.id);
    for (const { session: id, lastAt } of await turns.spans(LIMITS.results)) {
      const session = lastAt >= since ? await sessions.byId(id) : undefined;
      if (!session?.hostSession || session.principal !== engine.principal) continue;
      if (signal?.aborted || !(await embedder(["Is the model there?"]))[0]) return;
      await reclassifySession(engine, namespace, session, embedder);
    }
    await engine.store.write(namespace.id, authorOf(engine), (writer) =>
      writer.namespace.remember({ lackedModelSince: undefined }),
    );
  }
}
