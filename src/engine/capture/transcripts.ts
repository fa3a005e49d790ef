// Lists, reads and deletes stored conversations.
import type { ListTranscriptsInput, ReadTranscriptInput, TranscriptList, TurnPage } from "../../model/capture.ts";
import { quote, TenaxError } from "../../model/errors.ts";
import { canonicalId } from "../../model/ids.ts";
import type { DeletedTurns, IdsInput, ListTurnsInput, TurnList } from "../../model/list.ts";
import type { StoredMemory } from "../../model/memory.ts";
import type { NamespaceReader } from "../../store/store.ts";
import { inTurn } from "../../util/async.ts";
import { authorOf, type Engine } from "../core/engine.ts";
import { allNamespaces, forReading } from "../core/namespaces.ts";

const TURNS_BEFORE = 5;

export async function listTranscripts(
  engine: Engine,
  { limit, offset = 0, ...selection }: ListTranscriptsInput,
): Promise<TranscriptList> {
  const { namespaces } = await forReading(engine, { ...selection, includeGlobal: selection.allProjects ?? false });
  const lists = await inTurn(namespaces, async (namespace) =>
    (await engine.store.read(namespace.id).turns.spans(offset + limit)).map((span) => ({ namespace, span })),
  );
  const page = lists
    .flat()
    .sort((a, b) => b.span.lastAt.localeCompare(a.span.lastAt))
    .slice(offset, offset + limit);
  const transcripts = await inTurn(page, async ({ namespace: { id, name }, span }) => {
    const { agent = null, intent = null } = (await engine.store.read(id).sessions.byId(span.session)) ?? {};
    return { ...span, namespace: name, agent, intent };
  });
  return { transcripts };
}

export async function readTranscript(
  engine: Engine,
  { namespace, session, offset, around, limit }: ReadTranscriptInput,
): Promise<TurnPage> {
  const { namespaces } = await forReading(engine, { namespace });
  for (const { id } of [...namespaces, ...(namespace ? [] : await allNamespaces(engine))]) {
    const { turns } = engine.store.read(id);
    const [first] = await turns.from(session, 0, 1);
    if (!first) continue;
    const wanted = (await turns.byIds(around ? [around] : [])).find((turn) => turn.session === session);
    const start = wanted ? wanted.position - Math.min(TURNS_BEFORE, limit - 1) : offset;
    const page = await turns.from(session, start, limit + 1);
    return {
      turns: page.slice(0, limit).map(({ session, principal, createdAt, ...turn }) => turn),
      nextOffset: page[limit]?.position ?? null,
      firstOffset: first.position,
    };
  }
  throw new TenaxError("not_found", `There is no transcript ${quote(session)}. See \`tenax transcripts list\`.`);
}

async function derivedFrom({ memories }: NamespaceReader, ids: readonly string[]): Promise<StoredMemory[]> {
  return ids.length === 0 ? [] : (await memories.fromTurns(ids)).filter(({ status }) => status === "active");
}

export async function listTurns(
  engine: Engine,
  { speaker, limit, offset, ...selection }: ListTurnsInput,
): Promise<TurnList> {
  const { namespaces } = await forReading(engine, selection);
  const readers = namespaces.map(({ id, name }) => ({ name, reader: engine.store.read(id) }));
  const lists = await inTurn(readers, async ({ name, reader }) =>
    (await reader.turns.latest(speaker, offset + limit)).map((turn) => ({ ...turn, namespace: name })),
  );
  const page = lists
    .flat()
    .sort((a, b) => (a.at + a.id < b.at + b.id ? 1 : -1))
    .slice(offset, offset + limit);
  const ids = page.map(({ id }) => id);
  const derived = (await inTurn(readers, ({ reader }) => derivedFrom(reader, ids))).flat();
  const counts = await inTurn(readers, ({ reader }) => reader.turns.count(speaker));
  return {
    turns: page.map(({ position, ref, principal, createdAt, ...turn }) => ({
      ...turn,
      memories: derived.filter(({ sourceTurn }) => sourceTurn === turn.id).map(({ id }) => id),
    })),
    total: counts.reduce((sum, count) => sum + count, 0),
  };
}

export async function deleteTurns(engine: Engine, input: IdsInput): Promise<DeletedTurns> {
  const ids = input.ids.map(canonicalId);
  const done: DeletedTurns = { deleted: 0, memories: [] };
  for (const { id } of await allNamespaces(engine)) {
    const held = await engine.store.read(id).turns.byIds(ids);
    if (!held.some(({ principal }) => principal === engine.principal)) continue;
    await engine.store.write(id, authorOf(engine), async (writer) => {
      const deleted = await writer.turns.remove(ids);
      done.deleted += deleted.length;
      done.memories.push(...(await derivedFrom(writer, deleted)).map((memory) => memory.id));
    });
  }
  return done;
}
