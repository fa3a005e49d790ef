import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { contentsOf, everythingIn, FAKE_TOKEN, git, temporaryFolder } from "../../support/helpers.ts";
import { failed, hooked } from "../../support/hooks.ts";
import { codexRows, DECISION, lines, REPAIR, REPAIR_CASE, writeTranscript } from "../../support/transcripts.ts";

const FACTS = [
  "Staging listens on port 7001",
  "Invoices are rendered by the billing worker",
  "Deploys go out from main, never from tags",
];
const seed = (tenax, facts = FACTS) => tenax.saveMany({ memories: facts.map((content) => ({ content })) });
const STAGING = { prompt: "which port does staging listen on?" };

describe("a prompt", () => {
  it("gets what is relevant once, and again after a compaction", async () => {
    const { tenax, agent } = await hooked();
    await seed(tenax);
    const fire = agent("claude-code", "a");
    const text = await fire("UserPromptSubmit", STAGING);
    expect(text).toContain("7001");
    expect(text).not.toContain("Invoices");
    expect((await tenax.lastInjections()).injections).toMatchObject([
      { text, host: "claude-code", memories: [{ abstract: FACTS[0] }] },
    ]);
    expect(await fire("UserPromptSubmit", STAGING)).toBe("");
    expect(await agent("codex", "b")("UserPromptSubmit", STAGING)).toContain("7001");
    expect(await fire("SessionStart", { source: "compact" })).toContain("7001");
    expect(await fire("UserPromptSubmit", STAGING)).toBe("");
  });

  it.each(["ok", "yes, go ahead", "and staging?", "/compact", "how long should sourdough proof?", ""])(
    "gets nothing for %j",
    async (prompt) => {
      const { tenax, agent } = await hooked();
      await seed(tenax);
      expect(await agent("claude-code", "a")("UserPromptSubmit", { prompt })).toBe("");
    },
  );

  it("is not told what the host's own instruction files say, unless they say otherwise", async () => {
    const { cwd, tenax, agent } = await hooked();
    await seed(tenax);
    writeFileSync(
      join(cwd, "CLAUDE.md"),
      "# Rules\n\nSee @ports.md\n\n- Deploys go out from\n  main, never from tags.\n",
    );
    writeFileSync(join(cwd, "ports.md"), "Our staging box listens on port 7001.");
    writeFileSync(join(cwd, "AGENTS.md"), "Staging listens on port 7002.");
    expect(await agent("claude-code", "a")("UserPromptSubmit", STAGING)).toBe("");
    expect(await agent("claude-code", "b")("SessionStart")).not.toMatch(/7001|Deploys/);
    expect(await agent("codex", "c")("UserPromptSubmit", STAGING)).toContain("7001");
  });

  it("gets what the user saved by hand during the session, and not what its own agent saved", async () => {
    const { tenax, agent } = await hooked();
    const fire = agent("claude-code", "a");
    await fire("SessionStart");
    await tenax.save({ content: FACTS[0] });
    await tenax.save({ content: FACTS[1], agent: "claude-code" });
    expect(await fire("UserPromptSubmit", STAGING)).toContain("7001");
    expect(await fire("UserPromptSubmit", { prompt: "what renders the invoices?" })).toBe("");
  });

  it("favours the files in play", async () => {
    const { cwd, tenax, agent } = await hooked();
    await tenax.saveMany({
      memories: [
        { content: "Rounding happens per line item", files: ["cart.ts"] },
        { content: "Rounding happens per tax class", files: ["tax.ts"] },
      ],
    });
    for (const [file, first] of [
      ["cart.ts", "line item"],
      ["tax.ts", "tax class"],
    ]) {
      const fire = agent("claude-code", file);
      // Too late to be answered, or the edit itself would bring the file's memory.
      await fire("PostToolUse", { tool_name: "Edit", tool_input: { file_path: join(cwd, file) } }, Date.now() - 1);
      expect((await fire("UserPromptSubmit", { prompt: "where does rounding happen?" })).split("\n")[1]).toContain(
        first,
      );
    }
  });

  it("gets no more once the session's cap is spent", async () => {
    const { tenax, agent } = await hooked({ tuning: { hooks: { sessionTokens: 50 } } });
    await seed(tenax);
    const fire = agent("claude-code", "a");
    expect(await fire("UserPromptSubmit", STAGING)).toContain("7001");
    expect(await fire("UserPromptSubmit", { prompt: "what renders the invoices?" })).toBe("");
  });

  it("whose hook is installed twice is answered once", async () => {
    const { tenax, agent } = await hooked();
    await seed(tenax);
    const answers = await Promise.all([1, 2].map(() => agent("claude-code", "a")("UserPromptSubmit", STAGING)));
    expect(answers.filter(Boolean)).toHaveLength(1);
  });

  it("that came too late counts as not given", async () => {
    const { tenax, agent } = await hooked();
    await seed(tenax);
    const fire = agent("claude-code", "a");
    expect(await fire("UserPromptSubmit", STAGING, Date.now() - 1)).toBe("");
    expect((await tenax.lastInjections()).injections).toEqual([]);
    expect(await fire("UserPromptSubmit", STAGING)).toContain("7001");
  });
});

describe("a session's start", () => {
  it("stays within the host's limit, whatever the settings", async () => {
    const { tenax, agent } = await hooked({ tuning: { hooks: { contextTokens: 100_000 } } });
    await seed(
      tenax,
      Array.from({ length: 150 }, (_, i) => `服务 ${i}: ${`word${i} `.repeat(30)}`),
    );
    const bytes = Buffer.byteLength(await agent("codex", "a")("SessionStart"));
    expect(bytes).toBeGreaterThan(8000);
    expect(bytes).toBeLessThan(10_000);
  });

  it("gives Gemini its context with the first prompt, and not at each automatic PreCompress", async () => {
    const { tenax, agent } = await hooked();
    await seed(tenax);
    const fire = agent("gemini", "a");
    expect(await fire("SessionStart")).toBe("");
    expect(await fire("BeforeAgent", { prompt: "hi" })).toContain("Invoices");
    await fire("PreCompress", { trigger: "auto" });
    expect(await fire("BeforeAgent", { prompt: "hi" })).toBe("");
    expect(await fire("PreCompress", { trigger: "manual" })).toBe("");
    expect(await fire("BeforeAgent", { prompt: "hi" })).toContain("Invoices");
  });

  it("knows what the session before settled, and continues it", async () => {
    const { cwd, tenax, agent } = await hooked();
    const transcript_path = writeTranscript("claude-code", temporaryFolder(), [{ user: DECISION }, ...REPAIR], cwd);
    const first = agent("claude-code", "a", { transcript_path });
    await first("SessionStart");
    await first("Stop", { last_assistant_message: "The transcript lags behind this." });
    await tenax.curate();
    expect(await first("UserPromptSubmit", { prompt: "why SQLite and not Postgres?" })).toBe("");
    await first("SessionEnd");
    expect(await agent("codex", "b")("SessionStart")).toMatch(
      /claude-code ended.*The transcript lags.*package.json.*\[decision\] We decided/s,
    );
    const [next, before] = (await tenax.listSessions()).sessions;
    expect(next).toMatchObject({ agent: "codex", hostSession: "b", status: "active", parent: before.id });
  });

  it("has the handoff of one that died, with or without a transcript, and says that it may be alive", async () => {
    const { cwd, tenax, agent, time } = await hooked();
    const dying = agent("claude-code", "a", { transcript_path: join(cwd, "never-written.jsonl") });
    await dying("SessionStart");
    await dying("UserPromptSubmit", { prompt: `Add a retry queue, token ${FAKE_TOKEN}` });
    await dying("PostToolUse", { tool_name: "Write", tool_input: { file_path: join(cwd, "src/queue.ts") } });
    await dying("PostToolUseFailure", failed("npm test", "Error: back-off never ends"));
    const work =
      /Add a retry queue.*Files changed: src\/queue.ts.*Still failing: `npm test` \(Error: back-off never ends\)/s;
    const text = await agent("codex", "b")("SessionStart");
    expect(text).toContain("claude-code is still at work here, or was cut off");
    expect(text).toMatch(work);
    time.ahead = 3_600_000;
    await tenax.curate();
    expect((await tenax.resumeSession()).text).toMatch(/claude-code ended/);
    expect((await tenax.resumeSession()).text).toMatch(work);
    expect(everythingIn(tenax.home)).not.toContain(FAKE_TOKEN);
  });

  it("keeps a request that comes with good news, and takes the news alone for none", async () => {
    const { agent } = await hooked();
    const [first, prompt] = [agent("claude-code", "a"), "The queue works now. Next, add exponential back-off to it."];
    await first("SessionStart");
    await first("UserPromptSubmit", { prompt });
    await first("UserPromptSubmit", { prompt: "Great, the webhook tests pass now. Thanks!" });
    await first("SessionEnd");
    expect(await agent("codex", "b")("SessionStart")).toContain(`Not answered yet: ${prompt}`);
  });

  it("keeps an agent's own handoff over the drafted one, and past a quick question", async () => {
    const { tenax, agent } = await hooked();
    for (const key of ["a", "b"]) {
      const fire = agent("codex", key);
      await fire("SessionStart");
      await fire("UserPromptSubmit", { prompt: `Explain the retry queue, part ${key}` });
      if (key === "a")
        await tenax.handoff({ agent: "codex", summary: "Queue works", workingState: "Back-off is untested" });
      await fire("Stop", { last_assistant_message: `Answer ${key}` });
      await fire("SessionEnd");
      await tenax.curate();
    }
    const { text } = await tenax.resumeSession();
    expect(text).toMatch(/Answer b.*Queue works.*Back-off is untested/s);
    expect(text).not.toContain("Answer a");
  });

  it("on a resume gives what is new, and not the weaker memories that did not fit", async () => {
    const { tenax, agent } = await hooked();
    await seed(
      tenax,
      Array.from({ length: 60 }, (_, i) => `Service ${i}: ${`word${i} `.repeat(30)}`),
    );
    const fire = agent("claude-code", "a");
    await fire("SessionStart");
    await tenax.save({ content: "Never deploy on Fridays", pinned: true });
    expect((await fire("SessionStart", { source: "resume" })).match(/^- .*/gm)).toEqual([
      "- [preference] Never deploy on Fridays",
    ]);
  });

  it("is captured into its project though its worktree was removed, and its answer counts", async () => {
    const { cwd, tenax, agent } = await hooked();
    const worktree = join(temporaryFolder(), "topic");
    git(cwd, "worktree", "add", worktree);
    const transcript_path = writeTranscript(
      "opencode",
      temporaryFolder(),
      [{ user: DECISION }, { agent: "Noted." }],
      worktree,
      "a",
    );
    const fire = agent("opencode", "a", { cwd: worktree, transcript_path });
    await fire("UserPromptSubmit", { prompt: DECISION });
    await fire("SessionEnd");
    git(cwd, "worktree", "remove", worktree);
    expect((await tenax.curate()).memories).toMatchObject([{ namespace: "shop" }]);
    expect((await tenax.resumeSession()).handoff).toMatchObject({ summary: "Last result: Noted.", workingState: null });
  });

  it("repeats nothing that was corrected, nor anything of a deleted project", async () => {
    const { cwd, tenax, agent } = await hooked();
    const transcript_path = writeTranscript(
      "claude-code",
      temporaryFolder(),
      [{ user: `${DECISION} Tidy the cart page.` }, { agent: "Noted: the app uses SQLite." }],
      cwd,
    );
    await agent("claude-code", "a", { transcript_path })("Stop");
    await tenax.wrong({ id: (await tenax.curate()).memories[0].id, correction: "Storage is DuckDB" });
    const text = await agent("codex", "b")("SessionStart");
    expect([text.includes("Tidy the cart"), text.includes("SQLite")]).toEqual([true, false]);
    await tenax.deleteNamespace({ namespace: "shop", force: true });
    expect((await tenax.lastInjections()).injections).toEqual([]);
    expect(await agent("codex", "c")("SessionStart")).toBe("");
  });

  it("shows unfinished work past a question, and gives its goal to a session that only continues", async () => {
    const { cwd, tenax, agent } = await hooked();
    const session = async (key, prompt, ...events) => {
      const fire = agent("claude-code", key);
      const context = await fire("SessionStart");
      for (const event of [["UserPromptSubmit", { prompt }], ...events, ["SessionEnd"]]) await fire(...event);
      await tenax.curate();
      return context;
    };
    await session("a", "Add a retry queue", ["PostToolUseFailure", failed("npm test", "Error: back-off never ends")]);
    await session("b", "continue", [
      "PostToolUse",
      { tool_name: "Write", tool_input: { file_path: join(cwd, "queue.ts") } },
    ]);
    await session("c", "What is the capital of Australia?", ["Stop", { last_assistant_message: "Canberra." }]);
    expect(await session("d", "ok")).toMatch(/Canberra.*Add a retry queue.*queue.ts/s);
  });

  it("stores no turn twice when the transcript comes after the first stop", async () => {
    const { cwd, tenax, agent } = await hooked();
    const folder = temporaryFolder();
    const fire = agent("claude-code", "a", { transcript_path: join(folder, "claude-code-a.jsonl") });
    await fire("UserPromptSubmit", { prompt: DECISION });
    await fire("Stop", { last_assistant_message: "Noted." });
    await tenax.curate();
    writeTranscript("claude-code", folder, [{ user: DECISION }, { agent: "Noted." }], cwd, "a");
    await fire("SessionEnd");
    await tenax.curate();
    expect(await tenax.status()).toMatchObject({ turns: 2, memories: 1 });
  });

  it("leaves nothing behind for a session that never began", async () => {
    const { tenax, agent } = await hooked();
    await agent("claude-code", "a")("SessionEnd");
    await tenax.curate();
    expect(await tenax.status()).toMatchObject({ projects: 0, sessions: 0 });
  });
});

describe("a failure", () => {
  it.each([
    ["Error: Cannot find module 'left-pad'", "left-pad"],
    ["Error: connect ECONNREFUSED 10.0.0.7:5432", "compose"],
    ["Error: ENOSPC: System limit for number of file watchers reached", "inotify"],
    ["Error: Cannot find module 'express'", undefined],
    ["Error: connect ECONNREFUSED 127.0.0.1:6379", undefined],
    ["Tests 5 failed | 7 passed", undefined],
    ["failed", undefined],
  ])("%j gets only its own fix", async (error, fix) => {
    const { tenax, agent } = await hooked();
    const cases = [
      REPAIR_CASE,
      '`npm test` failed with "Error: connect ECONNREFUSED 127.0.0.1:5432". Fixed by running `docker compose up`; then it passed.',
      "ENOSPC from the file watchers is fixed by raising the inotify limit",
    ];
    await tenax.saveMany({ memories: cases.map((content) => ({ content, category: "case" })) });
    const given = (await agent("claude-code", "a")("PostToolUseFailure", failed("make", error))).match(/^- .*/gm) ?? [];
    expect(given).toEqual(fix ? [expect.stringContaining(fix)] : []);
  });

  it("seen only by the hooks becomes a case, whose fix the next agent gets once", async () => {
    const { cwd, tenax, agent } = await hooked();
    await seed(tenax);
    const error = "Error: Cannot find module 'left-pad'";
    const fire = agent("claude-code", "a");
    await fire("PostToolUseFailure", failed("npm run build", error));
    await fire("PostToolUse", {
      tool_name: "Edit",
      tool_input: { file_path: join(cwd, "package.json"), new_string: '"left-pad": "1.3.0",' },
    });
    for (const command of ["npm install", "npm run build"])
      await fire("PostToolUse", { tool_name: "Bash", tool_input: { command } });
    await fire("Stop");
    expect(contentsOf((await tenax.curate()).memories)).toEqual([REPAIR_CASE]);

    const rows = codexRows(
      [
        { run: "node app.js", exit: 1, output: error },
        { run: "node log.js", output: error },
      ],
      cwd,
    );
    const transcript_path = join(temporaryFolder(), "rollout.jsonl");
    writeFileSync(transcript_path, lines(rows));
    const ran = (row) => ({
      transcript_path,
      tool_name: "Bash",
      tool_input: { command: "node" },
      tool_response: error,
      tool_use_id: row.payload.item.id,
    });
    const codex = agent("codex", "b");
    expect(await codex("PostToolUse", ran(rows.at(-1)))).toBe("");
    expect(await codex("PostToolUse", ran(rows.at(-2)))).toContain(REPAIR_CASE);
    expect(await codex("PostToolUse", ran(rows.at(-2)))).toBe("");
    const shell = {
      tool_name: "run_shell_command",
      tool_input: { command: "make" },
      tool_response: { llmContent: `Output: ${error}\nExit Code: 2` },
    };
    expect(await agent("gemini", "c")("AfterTool", shell)).toContain(REPAIR_CASE);
    expect(
      await agent("opencode", "d")("PostToolUse", {
        tool_name: "bash",
        tool_input: { command: "make" },
        tool_response: { output: error, exit: 2 },
      }),
    ).toContain(REPAIR_CASE);
    expect(
      await fire("PostToolUseFailure", failed("npm run build", "Error: listen EADDRINUSE: address already in use")),
    ).toBe("");
  });
});

describe("the user's controls", () => {
  it("pause stops injection and capture until resume", async () => {
    const { tenax, agent } = await hooked();
    await seed(tenax);
    const fire = agent("claude-code", "a");
    await tenax.pause();
    expect([
      await fire("SessionStart"),
      await fire("UserPromptSubmit", { prompt: `${DECISION} ${STAGING.prompt}` }),
      await fire("Stop"),
    ]).toEqual(["", "", ""]);
    await tenax.unpause();
    expect((await tenax.curate()).turns).toBe(0);
    expect(await fire("UserPromptSubmit", STAGING)).toContain("7001");
  });

  it("a folder that is off gets nothing and leaves nothing", async () => {
    const off = temporaryFolder();
    const { tenax, agent } = await hooked({ rules: [{ path: off, mode: "off" }] });
    await tenax.save({ namespace: "global", content: FACTS[0] });
    for (const cwd of [join(off, "later", "clone"), off]) {
      mkdirSync(cwd, { recursive: true });
      const fire = agent("claude-code", cwd, { cwd });
      expect([
        await fire("SessionStart"),
        await fire("UserPromptSubmit", { prompt: DECISION }),
        await fire("Stop"),
      ]).toEqual(["", "", ""]);
    }
    await tenax.curate();
    expect(everythingIn(tenax.home)).not.toContain("offline");
  });

  it("a sealed folder outside any repository is a sealed project", async () => {
    const cwd = temporaryFolder();
    const { tenax, agent } = await hooked({ rules: [{ path: cwd, mode: "sealed" }] });
    const fire = agent("claude-code", "sealed", { cwd });
    await fire("UserPromptSubmit", { prompt: DECISION });
    await fire("Stop");
    const { memories } = await tenax.curate();
    expect(await tenax.showProject({ namespace: memories[0].namespace })).toMatchObject({ sealed: true, paths: [cwd] });
    expect((await tenax.search({ query: DECISION, allProjects: true })).hits).toEqual([]);
  });

  it("wrong replaces a memory, or archives it", async () => {
    const { tenax, agent } = await hooked();
    const [port, invoices] = (await seed(tenax)).results;
    expect(await tenax.wrong({ id: port.id, correction: "Staging is behind the proxy on port 443" })).toMatchObject({
      retired: { status: "superseded" },
      replacement: { status: "active" },
    });
    expect(await tenax.wrong({ id: invoices.id })).toMatchObject({
      retired: { status: "archived" },
      replacement: null,
    });
    expect(await agent("claude-code", "a")("SessionStart")).not.toMatch(/7001|Invoices/);
  });

  it("says when a correction lost a secret", async () => {
    const { tenax } = await hooked();
    const [{ id }] = (await seed(tenax)).results;
    expect((await tenax.wrong({ id, correction: `Staging takes the token ${FAKE_TOKEN}` })).redacted).toBe(true);
  });

  it.each([undefined, "Staging is behind the proxy"])("one undo takes back wrong, with %j", async (correction) => {
    const { tenax } = await hooked();
    const [{ id }] = (await seed(tenax)).results;
    const { importance } = await tenax.get({ id });
    await tenax.wrong({ id, correction });
    await tenax.undo();
    expect(await tenax.get({ id })).toMatchObject({ status: "active", importance });
  });
});
