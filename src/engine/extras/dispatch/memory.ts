// What a run reads from memory, and what it leaves there for the next.
import type { Failure } from "../../../model/dispatch.ts";
import { TenaxError } from "../../../model/errors.ts";
import type { Draft } from "../../../model/save.ts";
import type { RecallInput } from "../../../model/search.ts";
import type { EndSessionInput } from "../../../model/session.ts";
import { errorIn } from "../../../text/commands.ts";
import { storable } from "../../../text/machine-text.ts";
import { isWhollyRedacted } from "../../../text/redact.ts";
import { oneLine, shorten } from "../../../text/shorten.ts";
import { framed, quoted } from "../../search/envelope.ts";
import type { Dispatcher } from "./dispatcher.ts";
import { type Issue, isPrivate } from "./git/github.ts";
import { clean } from "./posts.ts";

const QUERY_BYTES = 2000;
const MOST = { earlier: 12, recalled: 8, lessons: 5, related: 5, lessonBytes: 600 };
const LESSON = /^[ \t>*-]*Learned:\**[ \t]*(.+)$/gim;

const tagOf = ({ settings }: Dispatcher, issue: number): string => `${settings.repo.toLowerCase()}#${issue}`;

/** A title is the better query, and a body's length would dilute it. */
async function recallFor(dispatcher: Dispatcher, { title, body }: Issue, asked: Partial<RecallInput>) {
  const exclude = [...(asked.exclude ?? [])];
  const results = [];
  for (const query of [title, body].map((text) => shorten(storable(text), QUERY_BYTES)).filter((text) => text.trim())) {
    const input = {
      limit: MOST.recalled,
      ...asked,
      query,
      only: "memories",
      budget: 1000,
      checkFiles: true,
      exclude,
    } as const;
    const result = await dispatcher.engine.call("recall", input);
    exclude.push(...result.hits.map(({ id }) => id));
    results.push(result);
  }
  return results;
}

/** What earlier runs on the issue left, the project's context, and what bears on the issue's words. */
export async function memoryFor(dispatcher: Dispatcher, issue: Issue, session?: string): Promise<string> {
  const asked = { tags: [tagOf(dispatcher, issue.number)], limit: MOST.earlier };
  const earlier = (await dispatcher.engine.call("list", asked)).memories.toReversed();
  const lines = earlier.map(({ overview }) => `- ${quoted(overview)}`);
  const had = earlier.map(({ id }) => id);
  const standing = await dispatcher.engine.call("context", { session, known: lines.join("\n") });
  const related = await recallFor(dispatcher, issue, { exclude: [...had, ...standing.memories.map(({ id }) => id)] });
  return [
    framed(lines.length > 0 ? ["## Earlier runs on this issue", ...lines] : []),
    standing.text,
    ...related.map(({ text }) => text),
  ]
    .filter(Boolean)
    .join("\n");
}

/** Only what may be posted: the project's own public memories, and none where a stranger's issue could ask for them. */
export async function postableMemories(dispatcher: Dispatcher, issue: Issue): Promise<string[]> {
  if (!(await isPrivate(dispatcher.gh))) return [];
  const results = await recallFor(dispatcher, issue, { includeGlobal: false, limit: MOST.related });
  const ids = results.flatMap(({ hits }) => hits.map(({ id }) => id));
  const memories = await Promise.all(ids.map((id) => dispatcher.engine.call("get", { id })));
  const open = memories.filter(({ visibility }) => visibility === "public");
  return open.slice(0, MOST.related).map(({ abstract }) => abstract);
}

export async function openSession(dispatcher: Dispatcher, { number, title }: Issue): Promise<string> {
  const intent = await clean(dispatcher, `Issue ${tagOf(dispatcher, number)}: ${title}`);
  return (await dispatcher.engine.call("startSession", { agent: dispatcher.settings.agent, intent })).id;
}

/** The agent may have ended it with a handoff of its own, which stands. */
export async function closeSession(dispatcher: Dispatcher, ending: Omit<EndSessionInput, "status">): Promise<void> {
  try {
    // The issue keeps track of what is left, so other sessions need not.
    await dispatcher.engine.call("endSession", { ...ending, status: "ended", open: false });
  } catch (error) {
    if (!(error instanceof TenaxError && ["invalid_state", "not_found"].includes(error.code))) throw error;
  }
}

/** From a message that is clean. A category that is no rule, since an issue's author can steer what an agent says. */
export function lessonsIn(message: string): Draft[] {
  const lessons = Array.from(message.matchAll(LESSON), ([, text = ""]) => shorten(oneLine(text), MOST.lessonBytes));
  return lessons
    .filter((content) => !isWhollyRedacted(content))
    .slice(0, MOST.lessons)
    .map((content) => ({ content, category: "pattern", origin: "inferred" }));
}

export function accountOf(issue: number, { reason, output }: Failure): Draft {
  const content = [`An attempt at issue #${issue} failed: ${reason}`, output && errorIn(output)]
    .filter(Boolean)
    .join(" ");
  return { content, category: "event", origin: "observed", importance: 0.3 };
}

export async function remember(
  dispatcher: Dispatcher,
  issue: number,
  drafts: Draft[],
  session?: string,
): Promise<void> {
  const memories = drafts.map((draft) => ({
    ...draft,
    session,
    agent: dispatcher.settings.agent,
    tags: [tagOf(dispatcher, issue)],
  }));
  if (memories.length > 0) await dispatcher.engine.call("saveMany", { memories });
}
