// claude-mem's SQLite store: its observations and directives are memories, and its prompts and summaries conversations.
import { GLOBAL } from "../../model/namespace.ts";
import { Chat } from "../chat.ts";
import type { ImportSource, Item } from "../source.ts";
import { instantOf, listOf, namesOf, namespaceFor, type Row, textOf } from "./cells.ts";
import { Scratch } from "./scratch.ts";
import type { Snapshot } from "./snapshot.ts";

const CATEGORIES = new Map([
  ["decision", "decision"],
  ["bugfix", "case"],
  ["feature", "event"],
  ["refactor", "event"],
  ["change", "event"],
]);
const SUMMARY_PARTS = {
  request: "Request",
  investigated: "Investigated",
  learned: "Learned",
  completed: "Completed",
  next_steps: "Next steps",
  notes: "Notes",
};

interface Said {
  role: "user" | "assistant";
  text: string;
  at: string | undefined;
}

const timeOf = (row: Row, column: string): string | undefined => instantOf(row[column] ?? row[`${column}_epoch`]);
/** The columns were renamed in version 8. */
const hostIdOf = (row: Row): string => String(row.content_session_id ?? row.claude_session_id);
const ownIdOf = (row: Row): string => String(row.memory_session_id ?? row.sdk_session_id);
const keyOf = (hostId: string): string => `claude-mem ${hostId}`;

function projectOf(row: Row): string | undefined {
  const project = textOf(row.merged_into_project) ?? textOf(row.project);
  return project && namespaceFor(project);
}

function observationOf(row: Row, position: string): Item {
  const facts = listOf(row.facts).flatMap((fact) => (textOf(fact) ? `- ${fact}` : []));
  const heading = [row.title, row.subtitle].flatMap((part) => textOf(part) ?? []).join(": ");
  const body = textOf(row.narrative) ?? textOf(row.text);
  const [createdAt, read] = [timeOf(row, "created_at"), namesOf(listOf(row.files_read))];
  const record = {
    kind: "memory" as const,
    namespace: projectOf(row),
    key: `claude-mem observation ${row.id} ${createdAt}`,
    content: [heading, body, facts.join("\n")].filter(Boolean).join("\n\n"),
    abstract: heading || undefined,
    category: CATEGORIES.get(String(row.type)),
    tags: namesOf([row.type, ...listOf(row.concepts)]),
    files: namesOf(listOf(row.files_modified)),
    metadata: read.length > 0 ? { files_read: read } : undefined,
    agent: "claude-mem",
    createdAt,
  };
  return { position, record };
}

function directiveOf(row: Row, position: string): Item {
  const createdAt = timeOf(row, "created_at");
  const record = {
    kind: "memory" as const,
    namespace: row.scope === "global" ? GLOBAL : projectOf(row),
    key: `claude-mem directive ${row.id} ${createdAt}`,
    content: row.content,
    category: "preference",
    status: row.status === "active" ? "active" : "archived",
    createdAt,
    updatedAt: timeOf(row, "updated_at"),
  };
  return { position, record };
}

function* conversationsIn(store: Snapshot, scratch: Scratch): Generator<Item> {
  const [counts, messages] = [scratch.map<number>(), scratch.map<Said>()];
  let unplaced = 0;
  const add = (session: string, said: Said): void => {
    const count = counts.get(session) ?? 0;
    counts.set(session, count + 1);
    messages.set(`${session} ${count}`, said);
    unplaced++;
  };
  const saidIn = (session: string): Said[] =>
    Array.from({ length: counts.get(session) ?? 0 }, (_, index) => messages.get(`${session} ${index}`) as Said);
  for (const [row] of store.rows("user_prompts"))
    add(`host ${hostIdOf(row)}`, { role: "user", text: textOf(row.prompt_text) ?? "", at: timeOf(row, "created_at") });
  for (const [row] of store.rows("session_summaries")) {
    const parts = Object.entries(SUMMARY_PARTS).filter(([column]) => textOf(row[column]));
    const text = parts.map(([column, label]) => `${label}: ${row[column]}`).join("\n\n");
    add(`own ${ownIdOf(row)}`, { role: "assistant", text, at: timeOf(row, "created_at") });
  }
  for (const [row, position] of store.rows("sdk_sessions")) {
    const [chat, hostSession] = [new Chat(position), hostIdOf(row)];
    const [prompts, summaries] = [saidIn(`host ${hostSession}`), saidIn(`own ${ownIdOf(row)}`)];
    unplaced -= prompts.length + summaries.length;
    if (prompts.length === 0) chat.say("user", textOf(row.user_prompt) ?? "");
    for (const { role, text, at } of [...prompts, ...summaries].sort((a, b) => (a.at ?? "").localeCompare(b.at ?? "")))
      chat.say(role, text, at);
    const platform = textOf(row.platform_source) ?? "claude";
    yield* chat.items({
      namespace: projectOf(row),
      key: keyOf(hostSession),
      agent: platform === "claude" ? "claude-code" : platform,
      hostSession,
      title: textOf(row.custom_title),
      startedAt: timeOf(row, "started_at"),
    });
  }
  if (unplaced > 0)
    yield { position: "sdk_sessions", omitted: "prompts and summaries whose session is gone", count: unplaced };
}

export function claudeMemStore(store: Snapshot): ImportSource | undefined {
  if (!store.has("sdk_sessions", "project") || !store.has("observations", "project", "type")) return undefined;
  return {
    format: "claude-mem store",
    async *items() {
      for (const [row, position] of store.rows("observations")) yield observationOf(row, position);
      for (const [row, position] of store.rows("directives")) yield directiveOf(row, position);
      const scratch = new Scratch();
      try {
        yield* conversationsIn(store, scratch);
      } finally {
        await scratch.close();
      }
      for (const [, position] of store.rows("pending_messages", (column) => column === "id"))
        yield { position, omitted: "tool calls that claude-mem had not read yet", count: 1 };
    },
    close: () => store.close(),
  };
}
