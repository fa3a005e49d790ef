import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterEach, describe, expect, it, vi } from "vitest";
import { BIN } from "../../scripts/sandbox.ts";
import { pluginSource } from "../../src/hosts/setup/plugin.ts";
import { memoryTool } from "../../src/interfaces/mcp/opencode-tool.ts";
import { contentsOf, FAKE_TOKEN, open, repository, sandbox, temporaryFolder } from "../support/helpers.ts";

/** Stands in for `tenax hook`: logs each event, and answers with its name. */
const RECORDER = `
  const fs = require("fs");
  const event = JSON.parse(fs.readFileSync(0, "utf8"));
  fs.appendFileSync("events", JSON.stringify({ ...event, args: process.argv.slice(1) }) + "\\n");
  const additionalContext = "<" + (event.source ?? event.hook_event_name) + ">";
  console.log(JSON.stringify({ hookSpecificOutput: { additionalContext } }));`;

const node = (script: string) => [process.execPath, "-e", script];

const PROMPT = { info: { role: "user", summary: { diffs: [] } }, parts: [{ type: "text", text: "Hello" }] };
const SUMMARY = { info: { role: "assistant", summary: true }, parts: [] };
const GO_ON = { info: { role: "user" }, parts: [{ type: "text", text: "Go on", synthetic: true }] };
const HISTORIES = { old: [PROMPT, SUMMARY, GO_ON, PROMPT], compacted: [PROMPT, SUMMARY, GO_ON] };

const CLIENT = {
  session: {
    get: async ({ path }) => ({ data: { parentID: path.id === "sub" ? "main" : undefined } }),
    messages: async ({ path }) => ({ data: HISTORIES[path.id] ?? [] }),
  },
};

async function plugin(command = node(RECORDER), client: unknown = CLIENT) {
  const directory = temporaryFolder();
  const file = join(directory, "tenax.mjs");
  writeFileSync(file, pluginSource("opencode", command));
  const hooks = await (await import(pathToFileURL(file).href)).Tenax({ client, directory });
  const log = join(directory, "events");
  const events = () =>
    (existsSync(log) ? readFileSync(log, "utf8").trim().split("\n") : []).map((line) => JSON.parse(line));
  return {
    directory,
    hooks,
    events,
    names: () => events().map(({ hook_event_name, source }) => source ?? hook_event_name),
    emit: (type: string, sessionID: string) => hooks.event({ event: { type, properties: { sessionID } } }),
    /** Resolves to the parts that were added. */
    prompt: async (sessionID: string, text = "Fix the cart") => {
      const parts = [
        { id: "prt_1", type: "text", text },
        { id: "prt_2", type: "text", text: "An attached file", synthetic: true },
      ];
      await hooks["chat.message"]({ sessionID }, { message: { id: "msg_1", sessionID }, parts });
      return parts.slice(2);
    },
    useTool: async (sessionID: string, tool: string) => {
      const result = { output: "It broke", metadata: { exit: 1 } };
      await hooks["tool.execute.after"]({ tool, sessionID, callID: "call_1", args: { command: "make" } }, result);
      return result.output;
    },
    /** Resolves to what a request to the model would gain. */
    request: async (sessionID: string, summaryAt?: number) => {
      const summary = {
        info: { role: "assistant", sessionID, summary: true, time: { created: summaryAt } },
        parts: [],
      };
      const last = { info: { id: "msg_2", role: "user", sessionID }, parts: [{ id: "prt_3", text: "Go on" }] };
      await hooks["experimental.chat.messages.transform"]({}, { messages: summaryAt ? [summary, last] : [last] });
      return last.parts.slice(1).map(({ text }) => text);
    },
  };
}

afterEach(() => {
  vi.unstubAllEnvs();
  vi.useRealTimers();
});

describe("the OpenCode plugin", () => {
  it("names its command in one line, which set-up replaces", () => {
    expect(pluginSource("opencode", ["a"]).match(/const TENAX.*/g)).toEqual(['const TENAX = ["a"];']);
  });

  it("sends a session's events in order, and injects the answers", async () => {
    const { directory, hooks, events, names, emit, prompt, useTool } = await plugin();
    const text = "<startup>\n\n<UserPromptSubmit>";
    expect(await prompt("new", "Größe “fix” $(it)")).toEqual([
      { id: "prt_2tenax", sessionID: "new", messageID: "msg_1", type: "text", text, synthetic: true },
    ]);
    expect(await useTool("new", "glob")).toBe("It broke");
    expect(await useTool("new", "bash")).toBe("It broke\n\n<PostToolUse>");
    expect(await prompt("new")).toMatchObject([{ text: "<UserPromptSubmit>" }]);
    // OpenCode does not wait for this one.
    emit("session.idle", "new");
    await hooks.dispose();

    expect(names()).toEqual(["startup", "UserPromptSubmit", "PostToolUse", "UserPromptSubmit", "Stop", "SessionEnd"]);
    const transcript_path = join(homedir(), ".local", "share", "opencode", "opencode.db");
    for (const event of events()) {
      expect(event).toMatchObject({ args: ["hook", "opencode"], session_id: "new", cwd: directory, transcript_path });
    }
    expect(events()[1].prompt).toBe("Größe “fix” $(it)");
    expect(events()[2]).toMatchObject({
      tool_name: "bash",
      tool_input: { command: "make" },
      tool_response: { output: "It broke", exit: 1 },
    });
  });

  it("tells a resumed session from a new one, and sends a sub-agent's start and tools as its parent's", async () => {
    const { hooks, events, names, emit, prompt, useTool } = await plugin();
    expect(await prompt("sub")).toMatchObject([{ text: "<SubagentStart>" }]);
    expect(await prompt("sub")).toEqual([]);
    expect(await useTool("sub", "read")).toBe("It broke\n\n<PostToolUse>");
    await hooks["experimental.session.compacting"]({ sessionID: "sub" });
    await emit("session.idle", "sub");
    await prompt("old");
    await hooks.dispose();
    expect(names()).toEqual(["SubagentStart", "PostToolUse", "resume", "UserPromptSubmit", "SessionEnd", "SessionEnd"]);
    for (const event of events().slice(0, 2)) expect(event).toMatchObject({ session_id: "main", agent_id: "sub" });
  });

  it("gives the context again after a compaction, even before its event comes", async () => {
    const { hooks, names, emit, prompt, request } = await plugin();
    await prompt("new");
    await hooks["experimental.session.compacting"]({ sessionID: "new" });
    expect(await request("new", 1)).toEqual([]);
    expect(await request("new", Date.now())).toEqual(["<compact>"]);
    await emit("session.compacted", "new");
    expect(await request("new", Date.now())).toEqual(["<compact>"]);
    // The next prompt stores it, so it joins no more requests.
    expect(await prompt("new")).toMatchObject([{ text: "<compact>\n\n<UserPromptSubmit>" }]);
    expect(await request("new", Date.now())).toEqual([]);
    expect(names().slice(2)).toEqual(["PreCompact", "compact", "UserPromptSubmit"]);
  });

  it("gives the context with the next prompt after a compaction that the user asked for", async () => {
    const { hooks, emit, prompt } = await plugin();
    await hooks["experimental.session.compacting"]({ sessionID: "old" });
    await emit("session.compacted", "old");
    expect(await prompt("old")).toMatchObject([{ text: "<compact>\n\n<UserPromptSubmit>" }]);
  });

  it("gives the context to a session that is resumed with no prompt since its compaction", async () => {
    const { names, prompt } = await plugin();
    expect(await prompt("compacted")).toMatchObject([{ text: "<compact>\n\n<UserPromptSubmit>" }]);
    expect(names()).toEqual(["resume", "compact", "UserPromptSubmit"]);
  });

  it.each([
    ["", join(homedir(), "data", "opencode", "opencode.db")],
    ["other.db", join(homedir(), "data", "opencode", "other.db")],
    [join(homedir(), "own.db"), join(homedir(), "own.db")],
    [":memory:", null],
  ])("finds the database when OPENCODE_DB is %j", async (database, path) => {
    vi.stubEnv("XDG_DATA_HOME", join(homedir(), "data")).stubEnv("OPENCODE_DB", database);
    const { events, useTool } = await plugin();
    await useTool("new", "edit");
    expect(events()[0].transcript_path).toBe(path);
  });

  it("does nothing when TENAX_HOOKS is off", async () => {
    vi.stubEnv("TENAX_HOOKS", "off");
    expect((await plugin()).hooks).toEqual({});
  });

  it.each([
    ["is missing", [join(homedir(), "no-such-program")]],
    ["fails", node("process.exit(1)")],
    ["prints something else", node('console.log(\'{"hookSpecificOutput":{"additionalContext":7}}\')')],
    ["prints no JSON", node("console.log('Hello')")],
  ])("leaves the turn alone when Tenax %s", async (_, command) => {
    const { hooks, prompt, useTool } = await plugin(command, {});
    expect(await prompt("new", "long ".repeat(100_000))).toEqual([]);
    expect(await useTool("new", "bash")).toBe("It broke");
    await expect(hooks["chat.message"](undefined, undefined)).resolves.toBeUndefined();
  });

  it("ends a hook that hangs", async () => {
    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
    const hang = 'require("fs").writeFileSync("events", String(process.pid)); setInterval(() => {}, 1000)';
    const { directory, useTool } = await plugin(node(hang));
    const output = useTool("new", "bash");
    const log = join(directory, "events");
    while (!existsSync(log) || !readFileSync(log, "utf8")) await new Promise(setImmediate);
    await vi.runOnlyPendingTimersAsync();
    vi.useRealTimers();
    expect(await output).toBe("It broke");
    await vi.waitFor(() => expect(() => process.kill(Number(readFileSync(log, "utf8")), 0)).toThrow(), 30_000);
  });

  it("offers the memory tool with optional arguments, through the real program", async () => {
    vi.stubEnv("TENAX_EMBEDDER", "none").stubEnv("TENAX_HOME", temporaryFolder());
    const { hooks } = await plugin([process.execPath, BIN]);
    const { description, execute } = hooks.tool.memory;
    const definition = { description, jsonSchema: { required: ["mode", "content"] } };
    await hooks["tool.definition"]({ toolID: "memory" }, definition);
    expect(definition.jsonSchema.required).toEqual([]);

    const { id } = JSON.parse(await execute({ mode: "add", content: "Prices are kept in cents" }));
    expect(JSON.parse(await execute({ mode: "search", query: "prices" })).results).toMatchObject([{ id }]);

    const broken = await plugin([join(homedir(), "no-such-program")]);
    expect(JSON.parse(await broken.hooks.tool.memory.execute({}))).toEqual({
      success: false,
      error: expect.stringContaining("tenax doctor"),
    });
  });
});

describe("the memory tool", () => {
  async function tool(home = temporaryFolder(), cwd = repository()) {
    const tenax = await open({ home, cwd });
    const call = (args: unknown) =>
      memoryTool(
        async () => (typeof args === "string" ? args : JSON.stringify(args)),
        async () => tenax,
      );
    return { tenax, call, cwd };
  }

  it("adds, searches, lists and forgets, in opencode-mem0's shapes", async () => {
    const { tenax, call } = await tool();
    const content = "Prices are kept in cents";
    const added = await call({ mode: "add", content, type: "pattern", tags: "money, cart,", query: "", limit: null });
    expect(added).toEqual({ success: true, message: "Memory added.", id: expect.any(String), tags: ["money", "cart"] });
    const { id } = added;
    expect((await tenax.list()).memories).toMatchObject([{ useCount: 0 }]);
    expect(await tenax.get({ id })).toMatchObject({ namespace: "shop", category: "pattern", agent: "opencode" });

    const found = await call({ mode: "search", query: "prices in cents" });
    const results = [{ id, content, similarity: expect.toSatisfy((n) => Number.isInteger(n) && n > 1 && n <= 100) }];
    expect(found).toEqual({ success: true, query: "prices in cents", count: 1, results });
    const memories = [{ id, content, createdAt: expect.any(String) }];
    expect(await call({ mode: "list" })).toEqual({ success: true, count: 1, memories });

    expect(await call({ mode: "forget", memoryId: id })).toEqual({ success: true, message: expect.any(String) });
    expect(await call({ mode: "list" })).toMatchObject({ count: 0 });
  });

  it("reads other projects only when asked", async () => {
    const { tenax, call } = await tool();
    await tenax.save({ namespace: "blog", content: "Drafts are kept in Markdown" });
    for (const args of [{ mode: "list" }, { mode: "search", query: "drafts" }]) {
      expect(await call(args)).toMatchObject({ count: 0 });
      expect(await call({ ...args, scope: "all-projects" })).toMatchObject({ count: 1 });
    }
  });

  it("keeps private text and secrets out", async () => {
    const { tenax, call } = await tool();
    const added = await call({ mode: "add", content: "The admin is <private>Ada</private>", tags: FAKE_TOKEN });
    expect(added.tags).toEqual(["[REDACTED]"]);
    expect(await call({ mode: "add", content: "<private>all</private>" })).toMatchObject({ success: false });
    expect(contentsOf((await tenax.list()).memories)).toEqual(["The admin is [REDACTED]"]);
  });

  it("saves a preference for all projects, and reads the profile", async () => {
    const { tenax, call } = await tool();
    expect(await call({ mode: "profile" })).toEqual({ success: true, profile: null });
    const content = "The user prefers short commit messages";
    expect(await call({ mode: "profile", content })).toEqual({ success: true, message: "Preference saved." });
    expect((await tenax.list()).memories).toMatchObject([{ namespace: "global", category: "preference" }]);
    expect((await call({ mode: "profile" })).profile).toMatchObject({
      preferences: [{ description: content, evidence: [content] }],
      patterns: [],
      workflows: [],
      version: expect.any(Number),
    });
  });

  it("keeps a sealed project's preference in it, and refuses where Tenax is off or paused", async () => {
    const { tenax, call, cwd } = await tool();
    await tenax.addRule({ path: cwd, mode: "sealed" });
    await call({ mode: "profile", content: "The user prefers tabs" });
    expect((await tenax.list()).memories).toMatchObject([{ namespace: "shop" }]);

    await tenax.pause();
    expect(await call({ mode: "list" })).toEqual({ success: false, error: expect.stringContaining("paused") });
    await tenax.unpause();
    await tenax.addRule({ path: cwd, mode: "off" });
    const refused = await call({ mode: "add", content: "Prices are kept in cents" });
    expect(refused).toEqual({ success: false, error: expect.stringContaining("off in this project") });
  });

  it("saves nothing from a sealed folder that is no project, since that would go to global", async () => {
    const { tenax, call, cwd } = await tool(undefined, temporaryFolder());
    await tenax.addRule({ path: cwd, mode: "sealed" });
    for (const mode of ["add", "profile"])
      expect((await call({ mode, content: "The merger closes in May" })).error).toContain("sealed");
    expect((await tenax.list()).memories).toEqual([]);
  });

  it("gives help by default", async () => {
    const { commands } = await (await tool()).call({});
    expect(commands.map(({ command }) => command)).toEqual(["add", "search", "list", "forget", "profile"]);
  });

  it.each([
    [{ mode: "add" }, "content is required"],
    [{ mode: "search", query: "" }, "query is required"],
    [{ mode: "forget", memoryId: "nothing" }, "nothing"],
    [{ mode: "list", limit: -1 }, "limit must be"],
    [{ mode: "remove" }, "mode must be one of"],
    ["[]", "must be an object"],
    ["{mode", "not valid JSON"],
  ])("names the fault in %j", async (args, fault) => {
    expect(await (await tool()).call(args)).toEqual({ success: false, error: expect.stringContaining(fault) });
  });

  it("answers in JSON when there is no input", async () => {
    const { code, stdout } = await sandbox().tenax(["opencode-tool"]);
    expect([code, JSON.parse(stdout)]).toEqual([0, { success: false, error: expect.stringContaining("empty") }]);
  });
});
