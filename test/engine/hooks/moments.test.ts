// What an agent is given when it touches a file, starts a sub-agent, or has been compacted.
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, it } from "vitest";
import { respond } from "../../../src/interfaces/daemon/respond.ts";
import { inTurn } from "../../../src/util/async.ts";
import { everythingIn, git, temporaryFolder } from "../../support/helpers.ts";
import { failed, hooked } from "../../support/hooks.ts";
import { lines, writeTranscript } from "../../support/transcripts.ts";

const POOL = "The pool size must stay at 5";
const RULE = "Never push until I say so";

async function project(config = {}) {
  const hooks = await hooked(config);
  const path = (name: string) => join(hooks.cwd, name);
  const create = (...names: string[]) => {
    for (const name of names) {
      mkdirSync(dirname(path(name)), { recursive: true });
      writeFileSync(path(name), "size = 5\n");
    }
  };
  create("src/db/pool.ts", "src/cart.ts");
  await hooks.tenax.save({ content: POOL, files: ["src/db/pool.ts"] });
  const read = (name = "src/db/pool.ts") => ({ tool_name: "Read", tool_input: { file_path: path(name) } });
  return { ...hooks, path, create, read };
}

const shell = (command: string) => ({ tool_name: "Bash", tool_input: { command }, tool_response: "" });
const itemsOf = (text: string) => text.match(/^- .*/gm) ?? [];

describe("a file", () => {
  it("brings its memories once, on a read or an edit in each host", async () => {
    const { agent, path } = await project();
    const file_path = path("src/db/pool.ts");
    const calls = [
      ["claude-code", "PostToolUse", "Read", { file_path }],
      ["claude-code", "PostToolUse", "Edit", { file_path, old_string: "5", new_string: "50" }],
      ["claude-code", "PostToolUse", "PowerShell", { command: "Get-Content -Path src/db/pool.ts" }],
      ["codex", "PostToolUse", "Bash", { command: "sed -n '1,200p' src/db/pool.ts" }],
      ["codex", "PostToolUse", "apply_patch", { command: "*** Update File: src/db/pool.ts\n-5\n+50" }],
      ["gemini", "AfterTool", "read_file", { file_path: "src/db/pool.ts" }],
      ["gemini", "AfterTool", "run_shell_command", { command: "cat pool.ts", dir_path: "src/db" }],
      ["opencode", "PostToolUse", "read", { filePath: file_path }],
    ];
    for (const [index, [host, event, tool_name, tool_input]] of calls.entries()) {
      const fire = agent(host, `s${index}`);
      expect(await fire(event, { tool_name, tool_input }), `${host} ${tool_name}`).toContain(POOL);
      expect(await fire(event, { tool_name, tool_input })).toBe("");
    }
  });

  it("is found in a shell line only where a program shows it", async () => {
    const { agent, create, tenax } = await project();
    create("my notes/plan.md");
    await tenax.save({ content: "The plan is frozen", files: ["my notes/plan.md"] });
    const commands = {
      "cd src && nl -ba db/pool.ts | sed -n '1,80p'": true,
      "git status; head -n 20 src/cart.ts ./src/db/pool.ts 2>/dev/null": true,
      "rg -n 'size|limit' src/db/pool.ts": true,
      'cat "my notes/plan.md"': true,
      "cat my\\ notes/plan.md": true,
      "git add src/db/pool.ts": false,
      "echo 'cat src/db/pool.ts'": false,
      "rg size src": false,
      "cat ../src/db/pool.ts": false,
      "python3 - <<EOF\ncat src/db/pool.ts\nEOF": false,
      [`cat ${"x".repeat(3000)} \0 '`]: false,
    };
    for (const [index, [command, gives]] of Object.entries(commands).entries())
      expect(Boolean(await agent("codex", `s${index}`)("PostToolUse", shell(command))), command).toBe(gives);
  });

  it("takes its folder from Codex's rollout", async () => {
    const { agent, path } = await project();
    const transcript_path = join(temporaryFolder(), "rollout.jsonl");
    const cwd = new URL(`file://${path("src/db")}`).href;
    const item = { type: "CommandExecution", id: "c1", command: ["sh", "-c", "cat pool.ts"], cwd, exit_code: 0 };
    writeFileSync(transcript_path, lines([{ payload: { type: "item_completed", item } }]));
    const call = { ...shell("cat pool.ts"), tool_use_id: "c1", transcript_path };
    expect(await agent("codex", "a")("PostToolUse", call)).toContain(POOL);
  });

  it.each([
    ["Keep pool.ts free of logging", "src/db/pool.ts", true],
    ["The leak was at db/pool.ts:41.", "src/db/pool.ts", true],
    ["不要修改pool.ts的连接数", "src/db/pool.ts", true],
    ["Do not reorder the Makefile", "tools/Makefile", true],
    ["Slugs are checked in [slug].tsx", "app/[slug].tsx", true],
    ["Keep test/pool.ts free of logging", "src/db/pool.ts", false],
    ["Keep carpool.ts and pool.tsx free of logging", "src/db/pool.ts", false],
    ["The pool is written in ts", "src/db/pool.ts", false],
    ["Always build before a release", "scripts/build", false],
    // It was resolved to the file at the root when it was saved.
    ["Only re-export from index.ts", "src/index.ts", false],
  ])("%j is about %s: %s", async (content, file, gives) => {
    const { agent, tenax, create, read } = await project();
    create(file, "index.ts");
    await tenax.save({ content });
    expect((await agent("claude-code", "a")("PostToolUse", read(file))).includes(content)).toBe(gives);
  });

  it("brings nothing that was retired, given, or is in the instruction files", async () => {
    const { agent, tenax, read, path } = await project();
    const { id } = await tenax.save({ content: "Totals are rounded down", files: ["src/cart.ts"] });
    await tenax.forget({ id });
    const fire = agent("claude-code", "a");
    expect(await fire("PostToolUse", read("src/cart.ts"))).toBe("");
    expect(await fire("UserPromptSubmit", { prompt: "what must the pool size stay at?" })).toContain(POOL);
    expect(await fire("PostToolUse", read())).toBe("");
    writeFileSync(path("CLAUDE.md"), `${POOL}.`);
    expect(await agent("claude-code", "b")("PostToolUse", read())).toBe("");
  });

  it("with many memories brings the best five, and no more at the next read", async () => {
    const { agent, tenax, read } = await project();
    const words = ["lease", "socket", "retry", "metrics", "timer", "driver", "cursor"];
    await tenax.saveMany({
      memories: words.map((word) => ({ content: `Seen: ${word}`, files: ["src/db/pool.ts"], origin: "observed" })),
    });
    const fire = agent("claude-code", "a");
    const items = itemsOf(await fire("PostToolUse", read()));
    expect([items.length, items[0]]).toEqual([5, expect.stringContaining(POOL)]);
    expect(await fire("PostToolUse", read())).toBe("");
  });

  it("that is read beside another gives each memory once, within the session's cap", async () => {
    for (const [sessionTokens, expected] of [
      [6000, 3],
      [50, 1],
    ]) {
      const { agent, tenax, read } = await project({ tuning: { hooks: { sessionTokens } } });
      await tenax.save({ content: "Totals are rounded down", files: ["src/cart.ts"] });
      if (expected > 1)
        await tenax.save({ content: "Checkout holds one connection", files: ["src/cart.ts", "src/db/pool.ts"] });
      const fire = agent("claude-code", "a");
      const items = (await Promise.all([read(), read("src/cart.ts")].map((call) => fire("PostToolUse", call)))).flatMap(
        itemsOf,
      );
      expect([items.length, new Set(items).size]).toEqual([expected, expected]);
      const { injections } = await tenax.lastInjections({ limit: 9 });
      expect(injections.reduce((sum, { tokens }) => sum + tokens, 0)).toBeLessThanOrEqual(sessionTokens);
    }
  });
});

describe("a sub-agent", () => {
  it.each(["claude-code", "codex", "opencode"])("of %s starts with the rules, and no handoff", async (host) => {
    const { agent, tenax } = await project();
    await tenax.save({ content: RULE, category: "preference" });
    await tenax.startSession({ agent: "other" });
    await tenax.handoff({ agent: "other", summary: "The queue works" });
    const fire = agent(host, "a");
    expect(await fire("SessionStart")).toMatch(/The queue works.*Never push/s);
    for (const agent_id of ["x", "y"]) {
      const text = await fire("SubagentStart", { agent_id });
      expect(itemsOf(text)).toEqual([expect.stringContaining(RULE)]);
      expect(text).not.toContain("queue");
      expect(await fire("SubagentStart", { agent_id })).toBe("");
    }
  });

  it("has a window of its own, also in another worktree", async () => {
    const { agent, read, cwd } = await project();
    const worktree = join(temporaryFolder(), "topic");
    git(cwd, "worktree", "add", worktree);
    const fire = agent("claude-code", "a");
    await fire("UserPromptSubmit", { prompt: "ok" });
    const inWorktree = {
      cwd: worktree,
      tool_name: "Read",
      tool_input: { file_path: join(worktree, "src/db/pool.ts") },
    };
    for (const call of [{ ...read(), agent_id: "x" }, { ...inWorktree, agent_id: "y" }, read()]) {
      expect(await fire("PostToolUse", call)).toContain(POOL);
      expect(await fire("PostToolUse", call)).toBe("");
    }
  });

  it("of Gemini gets the rules in its prompt, and does not use up its parent's memories", async () => {
    const { agent, tenax, engine, cwd } = await project();
    await tenax.save({ content: RULE, category: "preference" });
    const call = { tool_name: "invoke_agent", tool_input: { agent_name: "generalist", prompt: "Find the leak" } };
    const payload = JSON.stringify({ hook_event_name: "BeforeTool", session_id: "a", cwd, ...call });
    const { output } = await respond(engine, { host: "gemini", payload, cwd, env: {}, deadline: Date.now() + 20_000 });
    expect(JSON.parse(output).hookSpecificOutput.tool_input).toEqual({
      agent_name: "generalist",
      prompt: expect.stringMatching(/^Find the leak\n\n<tenax-memory.*Never push/s),
    });
    const [fire, read] = [
      agent("gemini", "a"),
      { tool_name: "read_file", tool_input: { file_path: "src/db/pool.ts" } },
    ];
    expect(await fire("AfterTool", read)).toContain(POOL);
    await fire("AfterTool", call);
    expect(await fire("AfterTool", read)).toContain(POOL);
    expect(await fire("AfterTool", read)).toBe("");
  });

  it("is not taken for the user, nor its transcript for the session's", async () => {
    const { agent, tenax, cwd } = await project();
    const orders = "Always answer in JSON. Never edit files in this repository.";
    const transcript_path = writeTranscript("codex", temporaryFolder(), [{ user: orders }], cwd);
    const fire = agent("codex", "a");
    await fire("UserPromptSubmit", { prompt: "Find out why the checkout is slow" });
    for (const event of ["UserPromptSubmit", "PreCompact"])
      await fire(event, { agent_id: "x", prompt: orders, transcript_path });
    await fire("SessionEnd");
    await tenax.curate();
    expect(everythingIn(tenax.home)).not.toContain("answer in JSON");
  });
});

describe("after a compaction", () => {
  const SAID = ["Stell die Bestellungen auf Cursor-Paginierung um", "Das Schema bleibt, wie es ist", "不要升级依赖"];

  it.each([true, false])("the block leads with the session's own state (captured: %s)", async (isCaptured) => {
    const { agent, tenax, read } = await project();
    await tenax.save({ content: RULE, category: "preference" });
    const fire = agent("claude-code", "a");
    await fire("SessionStart");
    for (const prompt of SAID) {
      await fire("UserPromptSubmit", { prompt });
      await fire("Stop", { last_assistant_message: "Gut." });
    }
    await fire("PostToolUseFailure", failed("npm test", "Error: cursor is not opaque"));
    const task = (taskId: string, subject: string, status: string) =>
      fire("PostToolUse", { tool_name: "TaskUpdate", tool_input: { taskId, subject, status } });
    await task("1", "Encode the cursor", "completed");
    await task("2", "Update the client", "pending");
    if (isCaptured) await tenax.curate();
    const text = await fire("SessionStart", { source: "compact" });
    expect(text.split("\n").slice(1, 9)).toEqual([
      "## This Session, Before It Was Compacted",
      `Goal: ${SAID[0]}`,
      "Still failing: `npm test` (Error: cursor is not opaque)",
      "To do: Update the client",
      "Last result: Gut.",
      "The user then said, oldest first:",
      `- ${SAID[1]}`,
      `- ${SAID[2]}`,
    ]);
    expect(text).toContain(RULE);
    expect([text, await fire("PostToolUse", read())].join().split(POOL)).toHaveLength(2);
    expect(await fire("SessionStart", { source: "resume" })).not.toContain("This Session");
  });

  it("Gemini gets the block once, though both its hook and its transcript tell of the compaction", async () => {
    const { agent, tenax, time } = await project();
    const transcript_path = join(temporaryFolder(), "session-a.jsonl");
    const fire = agent("gemini", "a", { transcript_path });
    const rows = [{ sessionId: "a", projectHash: "p" }];
    const compress = async () => {
      const timestamp = new Date(Date.now() + time.ahead + 1000).toISOString();
      time.ahead += 2000;
      rows.push({ id: timestamp, timestamp, type: "user", content: "<state_snapshot>Work</state_snapshot>" });
      writeFileSync(transcript_path, lines(rows));
    };
    const turn = async () => {
      const text = await fire("BeforeAgent", { prompt: SAID[0] });
      await fire("AfterAgent");
      await tenax.curate();
      return text.includes("This Session");
    };
    await turn();
    await fire("PreCompress", { trigger: "manual" });
    await compress();
    expect([await turn(), await turn()]).toEqual([true, false]);
    await compress();
    expect([await turn(), await turn(), await turn()]).toEqual([false, true, false]);
  });

  it("the last session's handoff comes again, which on a resume it does not", async () => {
    const { agent, tenax } = await project();
    await tenax.handoff({ agent: "other", summary: "The queue works" });
    const fire = agent("claude-code", "a");
    const gives = async (source: string) => (await fire("SessionStart", { source })).includes("The queue works");
    expect(await inTurn(["startup", "resume", "resume", "compact"], gives)).toEqual([true, false, false, true]);
  });

  it("an early constraint outlasts many long requests, within the budget", async () => {
    const { agent, tenax, cwd } = await project();
    const requests = Array.from(
      { length: 40 },
      (_, i) => `Step ${i}: ${"rework the order list and its filters, ".repeat(8)}`,
    );
    const beats = [SAID[0], SAID[1], ...requests].flatMap((user) => [{ user }, { agent: "Done." }]);
    const fire = agent("codex", "a", { transcript_path: writeTranscript("codex", temporaryFolder(), beats, cwd) });
    await fire("PreCompact");
    await tenax.curate();
    const text = await fire("SessionStart", { source: "compact" });
    for (const part of [SAID[0], SAID[1], "Step 39"]) expect(text).toContain(part);
    expect(text).not.toContain("Unfinished Session");
    expect(Buffer.byteLength(text)).toBeLessThanOrEqual(4 * 1500);
  });

  it("nothing that was purged comes back", async () => {
    const { agent, tenax } = await project();
    const secret = "The merger with Initech closes in May, so keep the rename private";
    const fire = agent("claude-code", "a");
    for (const prompt of ["Rename the billing tables", secret, "Now update the billing views to match", secret]) {
      await fire("UserPromptSubmit", { prompt });
      await fire("Stop", { last_assistant_message: `Understood: ${secret}. That is noted for the rest of the work.` });
    }
    await tenax.curate();
    const { id } = await tenax.save({ content: secret });
    await tenax.purge({ id });
    expect(everythingIn(tenax.home)).not.toContain("Initech");
    expect(await fire("SessionStart", { source: "compact" })).toContain("Rename the billing tables");
  });
});
