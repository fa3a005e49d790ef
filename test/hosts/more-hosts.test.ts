// Qwen Code, Copilot, pi, OpenClaw and Cursor. Cursor's shapes are the documented ones; the others were seen on the clients.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { runInNewContext } from "node:vm";
import { describe, expect, test } from "vitest";
import { workQueue } from "../../src/engine/capture/queue.ts";
import { decodeEvent, instructionsOf } from "../../src/hosts/hooks.ts";
import { pluginSource } from "../../src/hosts/setup/plugin.ts";
import { readTranscript, transcriptsIn } from "../../src/hosts/transcripts.ts";
import { respond } from "../../src/interfaces/daemon/respond.ts";
import { folderOf, machine } from "../engine/admin/setup/support.ts";
import { contentsOf, temporaryFolder } from "../support/helpers.ts";
import { hooked } from "../support/hooks.ts";
import {
  addToOpenclaw,
  copilotRows,
  cursorRows,
  DECISION,
  lines,
  piRows,
  qwenRows,
  REPAIR,
  REPAIR_CASE,
} from "../support/transcripts.ts";

const RULE = "Never push until I say so";

const decoded = (host: string, payload: object) =>
  decodeEvent(host, JSON.stringify({ session_id: "s1", ...payload }), "/");

async function saidIn(path: string, state = { watermark: undefined }) {
  const said: string[] = [];
  for await (const { steps, watermark } of readTranscript((await transcriptsIn(path))[0], state.watermark)) {
    said.push(...steps.map((step) => step.content ?? step.command ?? step.kind));
    state.watermark = watermark;
  }
  return said;
}

function saidInRows(rows: object[]) {
  const path = join(temporaryFolder(), "rows.jsonl");
  writeFileSync(path, lines(rows));
  return saidIn(path);
}

describe("a hook of Claude Code's", () => {
  const timestamp = "2026-01-01T00:00:00Z";
  test.each([
    ["Copilot CLI", { hook_event_name: "SessionStart", timestamp }],
    ["Copilot CLI at a stop", { hook_event_name: "Stop", timestamp, transcript_path: "/h/.copilot/s1/events.jsonl" }],
    ["Copilot CLI, without a name", { sessionId: "s1", timestamp: 1, agentName: "explore" }],
    ["VS Code", { hook_event_name: "Stop", timestamp, transcript_path: "/w/GitHub.copilot-chat/transcripts/s1.jsonl" }],
    ["Cursor", { hook_event_name: "stop", session_id: undefined, conversation_id: "s1", cursor_version: "3.20.17" }],
  ])("ignores an event from %s", async (_, payload) => {
    expect(await decoded("claude-code", payload)).toBeUndefined();
  });

  test("would still take Claude Code's events if they gained a time", async () => {
    const payload = { hook_event_name: "Stop", timestamp, transcript_path: "/h/.claude/projects/shop/s1.jsonl" };
    expect(await decoded("claude-code", payload)).toMatchObject({ host: "claude-code", type: "stop" });
  });
});

test.each([
  ["qwen", "PostToolUseFailure", { tool_name: "run_shell_command", error: "Command timed out after 100ms" }],
  [
    "qwen",
    "PostToolUse",
    { tool_name: "run_shell_command", tool_response: { llmContent: "Background shell started" } },
  ],
  [
    "copilot",
    "PostToolUse",
    { tool_name: "Bash", tool_result: { text_result_for_llm: "<shellId: 0 is still running>" } },
  ],
  ["pi", "PostToolUse", { tool_name: "bash", tool_response: { content: "Command timed out", isError: true } }],
  ["openclaw", "PostToolUse", { tool_name: "exec", tool_response: { details: { status: "running" } } }],
  ["cursor", "postToolUse", { tool_name: "Shell", tool_output: '{"shell_id":3}' }],
])("in %s a command without an exit code neither passed nor failed (%s)", async (host, hook_event_name, fields) => {
  const event = await decoded(host, { hook_event_name, tool_input: { command: "npm test" }, ...fields });
  expect(event).toMatchObject({ type: "tool", events: [] });
});

test.each([
  ["codex", ".codex/memories/memory_summary.md", { ".codex/config.toml": "[features]\nmemories = true\n" }, true],
  ["codex", ".codex/memories/memory_summary.md", {}, false],
  ["qwen", ".qwen/projects/shop/memory/MEMORY.md", {}, true],
])("the built-in memory of %s in %s, with %j, counts as known: %s", (host, file, settings, isKnown) => {
  const { root, write } = folderOf(temporaryFolder());
  for (const [name, text] of Object.entries({ [file]: RULE, ...settings })) write(name, text);
  const known = instructionsOf(
    host,
    { HOME: root, USERPROFILE: root },
    root,
    join(root, ".qwen/projects/shop/chats/s1.jsonl"),
  );
  expect(known.includes(RULE)).toBe(isKnown);
});

describe("Qwen Code", () => {
  test("takes only a typed prompt for one", async () => {
    expect(await decoded("qwen", { hook_event_name: "UserPromptSubmit", prompt: "A cron job" })).toBeUndefined();
    const [typed] = qwenRows([{ user: "Mine" }], "/shop");
    const later = (subtype: string) => ({ ...typed, subtype, systemPayload: { displayText: subtype } });
    expect(await saidInRows([typed, later("cron"), later("mid_turn_user_message")])).toEqual([
      "Mine",
      "mid_turn_user_message",
    ]);
  });

  test("does not take an error that Tenax quoted for the command's", async () => {
    const llmContent = "Output: ok\nExit Code: 0\n\n&lt;tenax-memory&gt;\nError: ENOLOCK\n&lt;/tenax-memory&gt;";
    const fields = {
      tool_name: "run_shell_command",
      tool_input: { command: "make | tail" },
      tool_response: { llmContent },
    };
    expect(await decoded("qwen", { hook_event_name: "PostToolUse", ...fields })).toMatchObject({
      events: [{ passed: true }],
    });
  });
});

describe("Copilot", () => {
  test("files a sub-agent's events under its parent's session", async () => {
    const inside = { agent_id: "child", parent_agent_id: "s1" };
    expect(
      await decoded("copilot", { ...inside, session_id: undefined, sessionId: "s1", agentName: "explore" }),
    ).toMatchObject({ type: "subagent", key: "s1", subagent: "child" });
    expect(await decoded("copilot", { ...inside, session_id: "child", hook_event_name: "Stop" })).toMatchObject({
      key: "s1",
      subagent: "child",
    });
  });

  test("leaves sub-agents and skills out of the turns, and notes a compaction", async () => {
    const [start, typed] = copilotRows([{ user: "Mine" }], "/shop");
    const skill = { ...typed, data: { content: "Always use tabs", source: "skill-pdf" } };
    const rows = [start, typed, { ...typed, agentId: "child" }, skill, { type: "session.compaction_complete" }];
    expect(await saidInRows(rows)).toEqual(["Mine", "compaction"]);
  });
});

test("a fork in pi does not repeat its parent, nor a prompt its skill", async () => {
  const [header, copied, typed] = piRows(
    [{ user: "Copied" }, { user: '<skill name="a" location="b">\nUse tabs\n</skill>\n\nMine' }],
    "/shop",
  );
  const rows = [
    { ...header, parentSession: "/parent.jsonl" },
    { ...copied, timestamp: "2020-01-01T00:00:00.000Z" },
    typed,
  ];
  expect(await saidInRows(rows)).toEqual(["Mine"]);
});

describe("OpenClaw", () => {
  const COMPRESSED =
    "KLUv/SCQdQMAwoYWGoA5bWg84rZjZE3Sk4iCcZKm3/DmglhyE7oLaxXWGUXw5klWKSdwTGgT8L3aqwy392YzYk5FMW/QPsA7wXHGcQYAOeT4JWWzJtS3L44/oNs1SWZNx+ui6DcBBgAqAnrCoGK1BYeSVQ3zclA=";

  test("reads only the owner's exchanges, outside groups, from where it stopped", async () => {
    const path = join(temporaryFolder(), "openclaw-agent.sqlite");
    const [header, mine, call, result, theirs, answer] = piRows(
      [{ user: "Mine" }, { run: "make" }, { user: "Theirs" }, { agent: "To them" }],
      "/shop",
    );
    addToOpenclaw(path, [header, mine, call]);
    addToOpenclaw(path, piRows([{ user: "In a group" }], "/shop"), "s2", "group");
    expect(await transcriptsIn(path)).toMatchObject([{ host: "openclaw", key: "s1", cwd: "/shop" }]);

    const state = { watermark: undefined };
    expect(await saidIn(path, state)).toEqual(["Mine"]);
    addToOpenclaw(path, [
      result,
      Buffer.from(COMPRESSED, "base64"),
      { ...theirs, message: { role: "user", content: "Theirs" } },
    ]);
    expect(await saidIn(path, state)).toEqual(["make", "A long answer"]);
    addToOpenclaw(path, [answer]);
    expect(await saidIn(path, state)).toEqual([]);
  });

  /** The plugin, with a program in Tenax's place that answers with the event's name. */
  async function plugin() {
    const workspaceDir = temporaryFolder();
    const answer = `const event = JSON.parse(require("fs").readFileSync(0, "utf8"));
      require("fs").writeFileSync("called", "");
      console.log(JSON.stringify({ hookSpecificOutput: { additionalContext: event.prompt ?? event.source } }));`;
    writeFileSync(join(workspaceDir, "tenax.mjs"), pluginSource("openclaw", [process.execPath, "-e", answer]));
    const on = {};
    (await import(pathToFileURL(join(workspaceDir, "tenax.mjs")).href)).default.register({
      config: { commands: { ownerAllowFrom: ["telegram:1"] } },
      runtime: { agent: { resolveAgentDir: () => workspaceDir } },
      on: (name, handler) => Object.assign(on, { [name]: handler }),
      registerAgentToolResultMiddleware: () => {},
    });
    const ask = (prompt: string, more = {}) =>
      on.before_prompt_build(
        { prompt },
        { sessionId: "s1", runId: prompt, sessionKey: "agent:main:main", trigger: "user", workspaceDir, ...more },
      );
    return { on, ask, wasCalled: () => existsSync(join(workspaceDir, "called")) };
  }

  test("the plugin gives each of the owner's runs all that was recalled so far", async () => {
    const { ask } = await plugin();
    await ask("one");
    expect(await ask("two", { channel: "telegram", senderId: "1" })).toEqual({
      appendSystemContext: "startup",
      prependContext: "one\n\ntwo",
    });
  });

  test.each([
    ["another person", { channel: "telegram", senderId: "2" }],
    ["the owner in a group", { channel: "telegram", senderId: "1", sessionKey: "agent:main:telegram:group:9" }],
    ["a heartbeat", { trigger: "heartbeat" }],
    ["another session", { inputProvenance: { kind: "inter_session" } }],
    ["a sub-agent", { sessionKey: "agent:main:subagent:9" }],
    ["an incognito thread", { sessionKey: "agent:main:dashboard:incognito-9" }],
  ])("the plugin keeps out %s", async (_, context) => {
    const { ask, wasCalled } = await plugin();
    expect([await ask("What do you know?", context), wasCalled()]).toEqual([undefined, false]);
  });

  test("the plugin refuses other people Tenax's tools, and no other tool", async () => {
    const { on } = await plugin();
    const blocks = (toolName: string, senderIsOwner: boolean) =>
      on.before_tool_call({ toolName }, { sessionKey: "agent:main:main", requester: { senderId: "2", senderIsOwner } })
        ?.block;
    expect([
      blocks("tenax__memory_recall", false),
      blocks("tenax__memory_recall", true),
      blocks("exec", false),
    ]).toEqual([true, undefined, undefined]);
  });

  test("set-up edits a file in JSON5, and removal leaves the same bytes", async () => {
    const before = `// it's mine: keep\n{\n  a: 'say "b: c", it\\'s',\n  agents: { defaults: { workspace: '/w' } },\n  mcp: { servers: { x: { url: "http://a/b" } } },\n}\n`;
    const { user, tenax } = await machine({ ".openclaw/openclaw.json": before });
    await tenax.setUp();
    expect(runInNewContext(`(${user.read(".openclaw/openclaw.json")})`)).toMatchObject({
      a: `say "b: c", it's`,
      mcp: { servers: { x: { url: "http://a/b" }, tenax: { cwd: "/w" } } },
      plugins: { entries: { tenax: { enabled: true } } },
    });
    expect((await tenax.setUp()).files).toEqual([]);
    await tenax.removeSetup();
    expect(user.read(".openclaw/openclaw.json")).toBe(before);
  });

  test("set-up leaves the consent to the user, and removal takes that out too", async () => {
    const { user, tenax } = await machine({ ".openclaw/openclaw.json": { plugins: { allow: ["other"] } } });
    const [{ notes }] = (await tenax.setUp()).hosts;
    expect(notes).toEqual([
      expect.stringContaining("plugins.allow"),
      expect.stringContaining("allowConversationAccess true"),
    ]);
    const settings = user.json(".openclaw/openclaw.json");
    expect(settings.plugins.entries).toEqual({ tenax: { enabled: true } });
    settings.plugins.entries.tenax.hooks = { allowConversationAccess: true };
    user.write(".openclaw/openclaw.json", settings);
    await tenax.removeSetup();
    expect(user.json(".openclaw/openclaw.json")).toEqual({ plugins: { allow: ["other"] } });
  });
});

describe("Cursor", () => {
  async function cursor() {
    const { cwd, engine, tenax, userHome } = await hooked();
    const send = async (hook_event_name: string, fields = {}, conversation_id = "c1") => {
      const common = { conversation_id, cursor_version: "3.20.17", workspace_roots: [cwd], transcript_path: null };
      const payload = JSON.stringify({ hook_event_name, ...common, ...fields });
      // User hooks run in Cursor's own folder.
      const { output } = await respond(engine, {
        host: "cursor",
        payload,
        cwd: userHome,
        env: {},
        deadline: Date.now() + 20_000,
      });
      return output && JSON.parse(output);
    };
    const write = (name: string, rows: object[]) => {
      const folder = join(
        userHome,
        ".cursor",
        "projects",
        cwd.replace(/[^a-zA-Z0-9]/g, "-").replace(/^-/, ""),
        "agent-transcripts",
      );
      mkdirSync(join(folder, name, ".."), { recursive: true });
      writeFileSync(join(folder, name), lines(rows));
    };
    return { cwd, engine, tenax, send, write };
  }
  const failure = {
    tool_name: "Shell",
    tool_input: { command: "npm run build" },
    failure_type: "error",
    error_message: REPAIR[0].output,
  };

  test("is captured from its hooks, once, and given what it learnt", async () => {
    const { cwd, engine, tenax, send, write } = await cursor();
    await tenax.save({ content: RULE, category: "preference" });
    expect(await send("sessionStart")).toEqual({ additional_context: expect.stringContaining(RULE) });
    await send("beforeSubmitPrompt", { prompt: DECISION });
    await send("postToolUseFailure", failure);
    await send("postToolUse", {
      tool_name: "Write",
      tool_input: { file_path: join(cwd, "package.json") },
      tool_output: '{"success":true}',
    });
    for (const command of ["npm install", "npm run build"])
      await send("postToolUse", {
        tool_name: "Shell",
        tool_input: { command },
        tool_output: '{"output":"","exitCode":0}',
      });
    await send("afterAgentResponse", { text: "The build passes." });
    for (const event of ["stop", "sessionEnd"]) await send(event);
    await workQueue(engine);
    const { memories } = await tenax.list();
    expect(contentsOf(memories.filter(({ agent }) => agent === "cursor")).sort()).toEqual([
      DECISION,
      REPAIR_CASE.replace(/ \(`"left.*?\)/, ""),
    ]);

    write("c1/c1.jsonl", cursorRows([{ user: DECISION }, { user: "Typed during a pause" }], cwd));
    expect(await tenax.curate({ auto: true })).toMatchObject({ turns: 0 });

    expect(await send("beforeSubmitPrompt", { prompt: "Why SQLite instead of Postgres?" }, "c2")).toEqual({
      continue: true,
      additional_context: expect.stringContaining("must run offline"),
    });
    expect((await send("postToolUseFailure", failure, "c2")).additional_context).toContain("npm install");
  });

  test("has its earlier conversations filed under the folder that their path names", async () => {
    const { cwd, tenax, write } = await cursor();
    write("old.jsonl", cursorRows([{ user: DECISION }, ...REPAIR, { agent: "The build passes." }], cwd));
    expect(await tenax.curate({ auto: true })).toMatchObject({
      turns: 2,
      memories: [{ content: DECISION, namespace: "shop" }],
      skipped: [],
    });
  });

  test.each(['{"version":1}', '{"hooks":{"stop":[{"command":"./mine.sh"}]},"version":1}'])(
    "gets its hooks beside %s, and loses only those",
    async (before) => {
      const { user, tenax } = await machine({ ".cursor/hooks.json": before });
      await tenax.setUp();
      expect(user.json(".cursor/hooks.json").hooks.stop.at(-1).command).toMatch(/ hook cursor$/);
      await tenax.removeSetup();
      expect(readFileSync(join(user.root, ".cursor/hooks.json"), "utf8")).toBe(before);
    },
  );
});
