// A team's server cannot see a checkout's files. So they are searched here, and the two answers are joined.
import { messageOf } from "../../../model/errors.ts";
import { LIMITS } from "../../../model/limits.ts";
import type { Hit, LeftOut } from "../../../model/search.ts";
import { MOST_FILES } from "../../../providers/files/shared-folder.ts";
import { hashOf } from "../../../store/erasure.ts";
import type { Engine } from "../../core/engine.ts";
import { budgetOf } from "../../sessions/context.ts";
import type { Cache } from "./cache.ts";
import { fileOf } from "./refresh.ts";

/** What the inputs of search, recall, recallFiles and context have between them. */
export interface Question {
  budget?: number;
  cheatsheet?: boolean;
  limit?: number;
  exclude?: string[];
}

export interface Answer {
  text?: string;
  tokens?: number;
  hits?: Hit[];
  leftOut?: LeftOut[];
  memories?: Pick<Hit, "id" | "content">[];
  files?: string[];
}

type Ask = (question: Question) => Promise<Answer>;

const givenIn = ({ hits, memories }: Answer): Pick<Hit, "id" | "content">[] => hits ?? memories ?? [];
const latest = (ids: readonly string[]): string[] => ids.slice(-LIMITS.bulkItems);

function withLeftOut(server: Answer, { leftOut }: Answer): Answer {
  return leftOut ? { ...server, leftOut: [...(server.leftOut ?? []), ...leftOut] } : server;
}

function together(server: Answer, files: Answer): Answer {
  return {
    ...withLeftOut(server, files),
    text: [server.text, files.text].filter(Boolean).join("\n"),
    tokens: (server.tokens ?? 0) + (files.tokens ?? 0),
    ...(files.hits && { hits: [...(server.hits ?? []), ...files.hits] }),
    ...(files.memories && { memories: [...(server.memories ?? []), ...files.memories] }),
    ...(files.files && { files: [...new Set([...(server.files ?? []), ...files.files])] }),
  };
}

export async function joinAnswers(
  engine: Engine,
  { store, namespace }: Cache,
  question: Question,
  ask: { server: Ask; files: Ask },
): Promise<Answer> {
  const { exclude = [], limit } = question;
  const budget = budgetOf(question);
  const first = await ask.files({ ...question, budget: Math.ceil(budget / 2) });
  if (givenIn(first).length === 0 && exclude.length === 0) return withLeftOut(await ask.server(question), first);

  const files = await store.read(namespace.id).memories.page({}, "", MOST_FILES);
  const originals = files.flatMap((file) => (exclude.includes(file.id) && fileOf(file).sharedFrom) || []);
  const isPacked = first.text !== undefined;
  const rest = { budget: Math.max(1, budget - (first.tokens ?? 0)), exclude: latest([...exclude, ...originals]) };
  const server = await ask.server(isPacked ? { ...question, ...rest } : question).catch((error) => {
    if (!engine.hasDeadline || givenIn(first).length === 0) throw error;
    engine.notify(messageOf(error));
  });
  if (givenIn(first).length === 0 && server) return withLeftOut(server, first);

  const texts = new Set(givenIn(server ?? {}).map(({ content }) => hashOf(content)));
  const repeats = files.flatMap((file) =>
    texts.has(hashOf(file.content)) || exclude.includes(fileOf(file).sharedFrom ?? "") ? file.id : [],
  );
  if (!isPacked) {
    const hits = [...(server?.hits ?? []), ...(first.hits ?? []).filter(({ id }) => !repeats.includes(id))];
    return { ...(server ?? first), hits: hits.sort((a, b) => b.score - a.score).slice(0, limit) };
  }
  const room = limit && limit - givenIn(server ?? {}).length;
  if (server && room === 0) return server;
  const left = { budget: budget - (server?.tokens ?? 0), exclude: latest([...exclude, ...repeats]), limit: room };
  const second = await ask.files({ ...question, ...left });
  return server ? together(server, second) : second;
}
