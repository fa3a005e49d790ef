import { spawn } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { describe, expect, onTestFinished, test } from "vitest";
import { BIN, ROOT } from "../../scripts/sandbox.ts";
import { checkLlm } from "../../src/engine/llm/status.ts";
import { LlmSettings } from "../../src/model/llm.ts";
import { parse } from "../../src/model/parse.ts";
import { baseUrlOf, isRemote } from "../../src/providers/models/llm/llm.ts";
import { everythingIn, repository, sandbox, temporaryFolder } from "../support/helpers.ts";
import { decision, mockModel, withLlm } from "../support/llm.ts";

const SAID = "We decided to keep invoices in PostgreSQL.";
const ANSWER = JSON.stringify({ decisions: [decision("add", SAID)] });
const KEY = "plain-words-that-no-scanner-knows";

describe("settings", () => {
  test.each([
    [{ provider: "gpt" }, "provider must be one of"],
    [{ provider: "ollama" }, "model is required for ollama"],
    [{ provider: "openai", model: "m" }, "apiKeyEnv is required"],
    [{ provider: "openai", model: "m", apiKeyEnv: KEY }, /^apiKeyEnv must be the name of a variable[^-]*$/],
    [{ provider: "openai-compatible", model: "m" }, "baseUrl is required"],
    [{ provider: "llama.cpp", baseUrl: "localhost:8080" }, "baseUrl must start with http"],
    [{ provider: "codex", baseUrl: "http://localhost" }, "baseUrl does not apply to codex"],
  ])("%j is refused", (settings, message) => {
    expect(() => parse(LlmSettings, settings)).toThrow(message);
  });

  test.each([
    ["http://localhost:8080/", "http://localhost:8080/v1", false],
    ["http://[::1]:8080/api/", "http://[::1]:8080/api", false],
    ["http://127.0.0.1.example.com/v1", "http://127.0.0.1.example.com/v1", true],
    ["http://gpu.example/v1", "http://gpu.example/v1", true],
  ])("%s is read as %s, and remote: %s", (baseUrl, address, remote) => {
    const settings = parse(LlmSettings, { provider: "llama.cpp", baseUrl });
    expect([baseUrlOf(settings), isRemote(settings)]).toEqual([address, remote]);
  });
});

describe("endpoints", () => {
  const bearer = { path: "/v1/chat/completions", headers: { authorization: `Bearer ${KEY}` } };
  const keyed = (provider: string, more = {}) => withLlm({ provider, apiKeyEnv: "MY_KEY", ...more }, { MY_KEY: KEY });

  test.each([
    ["anthropic", { path: "/v1/messages", headers: { "x-api-key": KEY }, body: { output_config: { format: {} } } }],
    ["openai", { ...bearer, body: { max_completion_tokens: 4000, response_format: { type: "json_schema" } } }],
    ...["openrouter", "ollama", "llama.cpp", "openai-compatible"].map(
      (provider) => [provider, { ...bearer, body: { max_tokens: 4000 } }] as const,
    ),
  ])("%s gets a schema and no tools", async (provider, expected) => {
    const { say, decide, model, tenax, current } = await keyed(provider);
    await say(SAID);
    await decide(decision("add", SAID));
    expect(model.requests).toMatchObject([expected]);
    expect(model.requests[0].body).not.toHaveProperty("tools");
    expect(await current()).toEqual([SAID]);
    expect((await tenax.llmUsage({})).totals).toMatchObject([
      { inputTokens: model.requests[0].tokens, outputTokens: 7 },
    ]);
  });

  test.each([true, false])("a fenced answer after thoughts is read (jsonSchema: %s)", async (jsonSchema) => {
    const { say, work, model } = await withLlm({ jsonSchema });
    model.answer = () => `<think>{so}</think>\n\`\`\`json\n${ANSWER}\n\`\`\``;
    await say(SAID);
    expect(await work()).toEqual({ calls: 1, actions: 1 });
    expect("response_format" in model.requests[0].body).toBe(jsonSchema);
  });

  test.each([
    ["anthropic", () => Response.json({ error: { message: `Bad key ${KEY}` } }, { status: 500 }), "HTTP 500"],
    ["openai", () => Response.json({ error: { message: `Slow down, ${KEY}` } }, { status: 429 }), "429: Slow down"],
    ["openai", () => new Response("<h1>Please sign in</h1>"), "Please sign in"],
    ["openai", () => ({ decisions: [{ action: "delete" }] }), "no valid decisions.0.action"],
    ["openai", () => new Promise<object>(() => {}), "no answer within 1 s"],
  ])("a failure of %s is one counted attempt, logged without the key (%#)", async (provider, answer, cause) => {
    const { say, work, model, tenax, home } = await keyed(provider, cause.includes("1 s") ? { timeoutSeconds: 1 } : {});
    model.answer = answer;
    await say(SAID);
    await work();
    const { failures, today, waiting } = await tenax.llmUsage({});
    expect(failures[0].error).toContain(cause);
    expect([model.requests.length, waiting, today.tokens > 0]).toEqual([1, 1, true]);
    expect(everythingIn(home)).not.toContain(KEY);
  });

  test("a redirect is not followed", async () => {
    const [{ say, work, model }, elsewhere] = [await withLlm(), await mockModel()];
    model.answer = () => Response.redirect(elsewhere.url, 307);
    await say(SAID);
    await work();
    expect([model.requests.length, elsewhere.requests.length]).toEqual([1, 0]);
  });

  test("only the variable that the settings name is a key", async () => {
    const { say, work, model, engine } = await withLlm(
      { provider: "anthropic", apiKeyEnv: "MY_KEY" },
      { ANTHROPIC_API_KEY: KEY },
    );
    await say(SAID);
    await work();
    expect(model.requests).toEqual([]);
    expect((await checkLlm(engine))[0].detail).toContain("MY_KEY is not set");
  });
});

describe("a host's CLI", () => {
  const CATALOGUE = `if (/^(debug|features)$/.test(process.argv[2])) return console.log('{"models":[]}')`;

  function standIn(body: string) {
    const folder = temporaryFolder();
    const [command, record] = [join(folder, "stand-in.cjs"), join(folder, "record.json")];
    const note = `const note = (value) => { fs.writeFileSync(record + "~", JSON.stringify(value)); fs.renameSync(record + "~", record) }`;
    const head = `#!/usr/bin/env node\nconst fs = require("node:fs"), record = ${JSON.stringify(record)};`;
    writeFileSync(command, [head, CATALOGUE, note, body].join("\n"), { mode: 0o755 });
    const noted = async () => {
      await expect.poll(() => existsSync(record), { timeout: 20_000 }).toBe(true);
      return JSON.parse(readFileSync(record, "utf8"));
    };
    return { command, noted };
  }

  const printing = (rows: object[]) =>
    standIn(`note({ args: process.argv, cwd: process.cwd(), env: process.env, stdin: fs.readFileSync(0, "utf8") });
      console.log("A notice"); for (const row of ${JSON.stringify(rows)}) console.log(JSON.stringify(row));`);

  test.each([
    ["claude-code", [{ result: ANSWER, usage: { input_tokens: 10, cache_read_input_tokens: 20, output_tokens: 5 } }]],
    ["codex", [{ item: { type: "agent_message", text: ANSWER } }, { usage: { input_tokens: 30, output_tokens: 5 } }]],
    [
      "gemini",
      [{ response: ANSWER, stats: { models: { m: { tokens: { prompt: 30, candidates: 4, thoughts: 1 } } } } }],
    ],
    [
      "opencode",
      [{ type: "text", part: { text: ANSWER } }, { part: { tokens: { input: 10, output: 5, cache: { read: 20 } } } }],
    ],
  ])("%s gets the prompt on stdin, in a scratch folder, with our hooks off", async (provider, rows) => {
    const { command, noted } = printing(rows);
    const { say, work, tenax, home, engine } = await withLlm({ provider, command, model: "small" });
    await say(SAID);
    expect(await work()).toEqual({ calls: 1, actions: 1 });
    const { args, cwd, env, stdin } = await noted();
    expect([cwd, env.TENAX_HOOKS]).toEqual([join(home, "curator", `${provider}-curation`), "off"]);
    expect([stdin.includes(SAID), args.join().includes(SAID), args.includes("--model=small")]).toEqual([
      true,
      false,
      true,
    ]);
    expect(everythingIn(join(home, "curator"))).not.toContain(SAID);
    expect((await tenax.llmUsage({})).totals).toMatchObject([{ inputTokens: 30, outputTokens: 5 }]);
    expect(await checkLlm(engine)).toMatchObject([{ status: "ok" }]);
  });

  test.each([
    ["claude-code", { result: "Please sign in", is_error: true }],
    ["claude-code", { result: "Please sign in" }],
    ["codex", { type: "turn.failed", error: { message: "Please sign in" } }],
    ["gemini", { error: { message: "Please sign in" } }],
    ["opencode", { error: { name: "AuthError", data: { message: "Please sign in" } } }],
    ["opencode", { unknown: "Please sign in" }],
  ])("%s printing %j with exit 0 is a failure that keeps the work", async (provider, row) => {
    const { say, work, tenax } = await withLlm({ provider, command: printing([row]).command });
    await say(SAID);
    await work();
    expect(await tenax.llmUsage({})).toMatchObject({
      waiting: 1,
      failures: [{ error: expect.stringMatching(/sign in/) }],
    });
  });

  test("one that fires our hooks and leaves a transcript causes one job, and none of its text is stored", async () => {
    const { folder, home, json } = sandbox();
    const transcripts = join(folder, ".claude", "projects", "shop");
    const row = (sessionId: string, cwd: string, content: string) => {
      const message = { role: "user", content };
      return `${JSON.stringify({ type: "user", uuid: sessionId, sessionId, cwd, timestamp: new Date(), message })}\n`;
    };
    const prompt = "We decided that the curator keeps zebras in Redis.";
    const own = join(transcripts, "own.jsonl");
    const { command } = standIn(`
      fs.writeFileSync(${JSON.stringify(own)}, ${JSON.stringify(row("own", join(home, "curator", "claude-code-curation"), prompt))});
      for (const hook_event_name of ["UserPromptSubmit", "SessionEnd"]) {
        const event = { ...${JSON.stringify({ session_id: "own", transcript_path: own, prompt })}, cwd: process.cwd(), hook_event_name };
        require("node:child_process").execFileSync("node", ${JSON.stringify([BIN, "hook", "claude-code"])}, { input: JSON.stringify(event) });
      }
      console.log(${JSON.stringify(JSON.stringify({ result: ANSWER }))});`);
    for (const path of [home, transcripts]) mkdirSync(path, { recursive: true });
    writeFileSync(join(home, "config.jsonc"), JSON.stringify({ llm: { provider: "claude-code", command } }));
    writeFileSync(join(transcripts, "one.jsonl"), row("one", repository(), SAID));

    expect(await json(["curate", "--auto", "--yes"])).toMatchObject({ turns: 1 });
    expect(await json(["curate", "--auto", "--yes"])).toMatchObject({ turns: 0 });
    expect(await json(["usage"])).toMatchObject({ waiting: 0, totals: [{ calls: 1, failures: 0 }] });
    expect([readFileSync(own, "utf8").includes("zebras"), everythingIn(home).includes("zebras")]).toEqual([
      true,
      false,
    ]);
  });

  test("one that is not installed is named", async () => {
    const { say, work, tenax, engine } = await withLlm({ provider: "gemini", command: "absent-cli" });
    await say(SAID);
    await work();
    expect((await tenax.llmUsage({})).failures[0].error).toContain("absent-cli was not found");
    expect(await checkLlm(engine)).toMatchObject([{ status: "reduced" }]);
  });

  /** It ignores a polite signal, and has a child of its own. Both end by themselves if the test fails. */
  const hanging = () =>
    standIn(`const wait = "process.on('SIGTERM', () => {}); setTimeout(() => {}, 60000)"; eval(wait);
      note([process.pid, require("node:child_process").spawn(process.execPath, ["-e", wait]).pid]);`);

  function isRunning(pid: number) {
    try {
      // In a container nothing may reap an orphan that has ended.
      return process.kill(pid, 0) && !(existsSync("/proc") && /\) Z/.test(readFileSync(`/proc/${pid}/stat`, "utf8")));
    } catch {
      return false;
    }
  }
  const expectEnded = (pids: number[]) => expect.poll(() => pids.filter(isRunning), { timeout: 20_000 }).toEqual([]);

  test("an abort ends it with its children, and is no failure", async () => {
    const { command, noted } = hanging();
    const { say, work, tenax } = await withLlm({ provider: "codex", command });
    await say(SAID);
    const stop = new AbortController();
    const working = work({ signal: stop.signal });
    const pids = await noted();
    stop.abort();
    await working;
    await expectEnded(pids);
    expect(await tenax.llmUsage({})).toMatchObject({ waiting: 1, failures: [], totals: [{ calls: 1 }] });
  });

  test("it has a time limit", async () => {
    const { say, work, tenax } = await withLlm({ provider: "codex", command: hanging().command, timeoutSeconds: 1 });
    await say(SAID);
    await work();
    expect((await tenax.llmUsage({})).failures).toMatchObject([{ error: "no answer within 1 s" }]);
  });

  test("it does not outlive a Tenax that is killed", async () => {
    const { command, noted } = hanging();
    const module = pathToFileURL(join(ROOT, "dist", "lib", "providers", "system", "child.js"));
    const script = `import("${module}").then(({ runChild }) =>
      runChild(process.argv[1], [], { env: process.env, input: "", signal: new AbortController().signal }))`;
    const parent = spawn(process.execPath, ["-e", script, command], { stdio: "ignore" });
    onTestFinished(() => void parent.kill());
    const pids = await noted();
    expect(pids.filter(isRunning)).toHaveLength(2);
    parent.kill("SIGKILL");
    await expectEnded(pids);
  });
});
