// Writes the same invented conversation as each host would.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { loadBinding } from "../../src/providers/system/sqlite.ts";

export type Beat =
  | { user: string }
  | { agent: string }
  | { run: string; exit?: number; output?: string }
  | { edit: string; to?: string };

let serial = 0;
const nextId = () => `id-${String(++serial).padStart(6, "0")}`;
const now = () => new Date().toISOString();

export const lines = (rows: object[]) => rows.map((row) => `${JSON.stringify(row)}\n`).join("");

export function claudeRows(beats: Beat[], cwd: string, sessionId = "s1", timestamp = now()) {
  const row = (type: string, content: unknown) => ({
    type,
    uuid: nextId(),
    sessionId,
    cwd,
    timestamp,
    isSidechain: false,
    message: { role: type, content },
  });
  return beats.flatMap((beat) => {
    if ("user" in beat) return [row("user", beat.user)];
    if ("agent" in beat) return [row("assistant", [{ type: "text", text: beat.agent }])];
    const id = nextId();
    const call =
      "run" in beat
        ? { name: "Bash", input: { command: beat.run } }
        : { name: "Edit", input: { file_path: join(cwd, beat.edit), old_string: "old", new_string: beat.to ?? "new" } };
    const result =
      "run" in beat && beat.exit
        ? { is_error: true, content: `Exit code ${beat.exit}\n${beat.output}` }
        : { content: ("run" in beat && beat.output) || "ok" };
    return [
      row("assistant", [{ type: "tool_use", id, ...call }]),
      row("user", [{ type: "tool_result", tool_use_id: id, ...result }]),
    ];
  });
}

export function codexRows(beats: Beat[], cwd: string, key = "s1") {
  const item = (fields: object) => ({
    timestamp: now(),
    type: "event_msg",
    payload: { type: "item_completed", item: { id: nextId(), ...fields } },
  });
  const echo = (role: string, text: string) => ({
    timestamp: now(),
    type: "response_item",
    payload: { type: "message", role, content: [{ type: "input_text", text }] },
  });
  const rows = beats.flatMap((beat) => {
    if ("user" in beat)
      return [echo("user", beat.user), item({ type: "UserMessage", content: [{ type: "text", text: beat.user }] })];
    if ("agent" in beat)
      return [
        item({ type: "AgentMessage", content: [{ type: "Text", text: beat.agent }] }),
        echo("assistant", beat.agent),
      ];
    if ("run" in beat)
      return [
        item({
          type: "CommandExecution",
          command: ["/bin/bash", "-lc", beat.run],
          exit_code: beat.exit ?? 0,
          aggregated_output: beat.output ?? "",
        }),
      ];
    return [
      item({
        type: "FileChange",
        status: "completed",
        changes: { [join(cwd, beat.edit)]: { unified_diff: `@@ -1 +1 @@\n-old\n+${beat.to ?? "new"}\n` } },
      }),
    ];
  });
  return [
    { timestamp: now(), type: "session_meta", payload: { id: key, cwd } },
    echo("user", "<environment_context>\n</environment_context>"),
    ...rows,
  ];
}

export function geminiRows(beats: Beat[], cwd: string, sessionId = "s1") {
  const rows = beats.flatMap((beat): object[] => {
    const head = { id: nextId(), timestamp: now() };
    if ("user" in beat)
      return [
        { ...head, type: "user", content: [{ text: beat.user }, { text: "<hook_context>injected</hook_context>" }] },
        { $set: { lastUpdated: now() } },
      ];
    if ("agent" in beat) return [1, 2].map(() => ({ ...head, type: "gemini", content: beat.agent }));
    const call =
      "run" in beat
        ? { name: "run_shell_command", args: { command: beat.run } }
        : {
            name: "replace",
            args: { file_path: join(cwd, beat.edit), old_string: "old", new_string: beat.to ?? "new" },
          };
    const output =
      "run" in beat
        ? `<untrusted_context>\nOutput: ${beat.output ?? ""}${beat.exit ? `\nExit Code: ${beat.exit}` : ""}\n</untrusted_context>`
        : "Done";
    return ["scheduled", "success", "success"].map((status) => ({
      ...head,
      type: "gemini",
      content: "",
      toolCalls: [{ id: head.id, ...call, status, result: [{ functionResponse: { response: { output } } }] }],
    }));
  });
  return [{ sessionId, projectHash: "0", startTime: now(), kind: "main" }, ...rows];
}

export function opencodeMessages(beats: Beat[], cwd: string) {
  return beats.map((beat) => {
    const info = {
      id: nextId(),
      role: "user" in beat ? "user" : "assistant",
      time: { created: Date.now(), completed: Date.now() },
    };
    const tool = (name: string, input: object, rest = {}) => ({
      type: "tool",
      tool: name,
      state: { status: "completed", input, ...rest },
    });
    if ("user" in beat)
      return {
        info,
        parts: [
          { type: "text", text: beat.user },
          { type: "text", text: "injected", synthetic: true },
        ],
      };
    if ("agent" in beat) return { info, parts: [{ type: "step-start" }, { type: "text", text: beat.agent }] };
    if ("run" in beat)
      return {
        info,
        parts: [tool("bash", { command: beat.run }, { output: beat.output, metadata: { exit: beat.exit ?? 0 } })],
      };
    return {
      info,
      parts: [tool("edit", { filePath: join(cwd, beat.edit), oldString: "old", newString: beat.to ?? "new" })],
    };
  });
}

export function addToOpencode(path: string, messages: ReturnType<typeof opencodeMessages>, cwd: string, key = "s1") {
  const database = new (loadBinding().DatabaseSync)(path);
  const run = (sql: string, ...values: unknown[]) => database.prepare(sql).all(...values);
  run("create table if not exists session (id primary key, parent_id, directory)");
  run("create table if not exists message (id primary key, session_id, time_created, data)");
  run("create table if not exists part (id primary key, message_id, data)");
  run("replace into session values (?, null, ?)", key, cwd);
  for (const { info, parts } of messages) {
    run("replace into message values (?, ?, ?, ?)", info.id, key, info.time.created, JSON.stringify(info));
    for (const [index, part] of parts.entries())
      run("replace into part values (?, ?, ?)", `${info.id}-${index}`, info.id, JSON.stringify(part));
  }
  database.close();
}

const editOf = (beat: { edit: string; to?: string }, cwd: string) => [join(cwd, beat.edit), "old", beat.to ?? "new"];

export function qwenRows(beats: Beat[], cwd: string, sessionId = "s1") {
  const row = (type: string, parts: object[]) => ({
    uuid: nextId(),
    sessionId,
    timestamp: now(),
    type,
    cwd,
    message: { parts },
  });
  return beats.flatMap((beat) => {
    if ("user" in beat)
      return row("user", [{ text: beat.user }, { text: "<qwen:user-prompt-submit-context>injected" }]);
    if ("agent" in beat) return row("assistant", [{ text: "Hmm", thought: true }, { text: beat.agent }]);
    const id = nextId();
    const [file_path, old_string, new_string] = "edit" in beat ? editOf(beat, cwd) : [];
    const [name, args, response] =
      "run" in beat
        ? [
            "run_shell_command",
            { command: beat.run },
            {
              [beat.exit ? "error" : "output"]:
                `Output: ${beat.output ?? "(empty)"}\nError: (none)\nExit Code: ${beat.exit ?? 0}`,
            },
          ]
        : ["edit", { file_path, old_string, new_string }, { output: "Updated" }];
    return [
      row("assistant", [{ functionCall: { id, name, args } }]),
      row("tool_result", [{ functionResponse: { id, name, response } }]),
    ];
  });
}

export function copilotRows(beats: Beat[], cwd: string, sessionId = "s1") {
  const row = (type: string, data: object) => ({ type, data, id: nextId(), timestamp: now() });
  const rows = beats.flatMap((beat) => {
    if ("user" in beat) return row("user.message", { content: beat.user, transformedContent: "injected" });
    if ("agent" in beat) return row("assistant.message", { content: beat.agent });
    const toolCallId = nextId();
    const [path, old_str, new_str] = "edit" in beat ? editOf(beat, cwd) : [];
    const [toolName, input, content] =
      "run" in beat
        ? [
            "bash",
            { command: beat.run },
            `${beat.output ?? ""}\n<shellId: 0 completed with exit code ${beat.exit ?? 0}>`,
          ]
        : ["edit", { path, old_str, new_str }, "Updated"];
    return [
      row("tool.execution_start", { toolCallId, toolName, arguments: input }),
      row("tool.execution_complete", { toolCallId, success: true, result: { content } }),
    ];
  });
  return [row("session.start", { sessionId, context: { cwd } }), ...rows];
}

/** OpenClaw's entries are the same, with its mark on the owner's messages. */
export function piRows(beats: Beat[], cwd: string, key = "s1") {
  const row = (message: object) => ({ type: "message", id: nextId(), timestamp: now(), message });
  const rows = beats.flatMap((beat) => {
    if ("user" in beat) return row({ role: "user", content: beat.user, __openclaw: { senderIsOwner: true } });
    if ("agent" in beat) return row({ role: "assistant", content: [{ type: "text", text: beat.agent }] });
    const id = nextId();
    const [path, oldText, newText] = "edit" in beat ? editOf(beat, cwd) : [];
    const [name, input, text, isError] =
      "run" in beat
        ? [
            "bash",
            { command: beat.run },
            `${beat.output ?? ""}${beat.exit ? `\n\nCommand exited with code ${beat.exit}` : ""}`,
            Boolean(beat.exit),
          ]
        : ["edit", { path, edits: [{ oldText, newText }] }, "Replaced", false];
    return [
      row({ role: "assistant", content: [{ type: "toolCall", id, name, arguments: input }] }),
      row({ role: "toolResult", toolCallId: id, content: [{ type: "text", text }], isError }),
    ];
  });
  return [{ type: "session", id: key, timestamp: now(), cwd }, ...rows];
}

/** An entry that is a buffer is stored as compressed. */
export function addToOpenclaw(path: string, entries: object[], key = "s1", scope = "conversation") {
  const database = new (loadBinding().DatabaseSync)(path);
  database.exec(`
    create table if not exists session_windows (session_id primary key, session_scope, chat_type, spawned_by);
    create table if not exists transcript_events (session_id, seq, event_json, event_zstd)`);
  database.prepare("insert or ignore into session_windows values (?, ?, null, null)").all(key, scope);
  const insert = database.prepare(
    "insert into transcript_events values (?, (select count(*) from transcript_events where session_id = ?), ?, ?)",
  );
  for (const entry of entries)
    insert.all(key, key, ...(Buffer.isBuffer(entry) ? [null, entry] : [JSON.stringify(entry), null]));
  database.close();
}

/** Cursor records no results. */
export function cursorRows(beats: Beat[], cwd: string) {
  return beats.map((beat) => {
    const [path, old_string, new_string] = "edit" in beat ? editOf(beat, cwd) : [];
    const block =
      "user" in beat
        ? { type: "text", text: `<timestamp>Monday</timestamp>\n<user_query>\n${beat.user}\n</user_query>` }
        : "agent" in beat
          ? { type: "text", text: beat.agent }
          : "run" in beat
            ? { type: "tool_use", name: "Shell", input: { command: beat.run } }
            : { type: "tool_use", name: "StrReplace", input: { path, old_string, new_string } };
    return { role: "user" in beat ? "user" : "assistant", message: { content: [block] } };
  });
}

const ROWS_OF = {
  "claude-code": claudeRows,
  codex: codexRows,
  gemini: geminiRows,
  qwen: qwenRows,
  copilot: copilotRows,
  pi: piRows,
};

/** Returns the transcript's path. */
export function writeTranscript(host: string, folder: string, beats: Beat[], cwd: string, key = "s1") {
  const path = join(
    folder,
    { opencode: "opencode.db", kilo: "kilo.db", openclaw: "openclaw-agent.sqlite" }[host] ?? `${host}-${key}.jsonl`,
  );
  if (host === "opencode" || host === "kilo") addToOpencode(path, opencodeMessages(beats, cwd), cwd, key);
  else if (host === "openclaw") addToOpenclaw(path, piRows(beats, cwd, key), key);
  else writeFileSync(path, lines(ROWS_OF[host](beats, cwd, key)));
  return path;
}

export const DECISION = "We decided to use SQLite instead of Postgres because the app must run offline.";

export const REPAIR: Beat[] = [
  {
    run: "npm run build",
    exit: 1,
    output: "compiling\nError: Cannot find module 'left-pad'\n    at load (node:internal)",
  },
  { run: "cat package.json" },
  { edit: "package.json", to: '"left-pad": "1.3.0",' },
  { run: "npm install" },
  { run: "npm run build" },
];

export const REPAIR_CASE =
  '`npm run build` failed with "Error: Cannot find module \'left-pad\'". Fixed by changing package.json (`"left-pad": "1.3.0",`) and running `npm install`; then it passed.';
