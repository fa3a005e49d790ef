import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { basename, dirname, join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { BIN } from "../../../scripts/sandbox.ts";
import { commandsOf, TOPICS } from "../../../src/interfaces/cli/topics.ts";
import { contentsOf, repository, sandbox, temporaryFolder } from "../../support/helpers.ts";

it("runs Rememora's workflow, with its flags", async () => {
  const { tenax, json } = sandbox({}, join(temporaryFolder(), "Zoë 林 (dev)"));
  const cwd = repository();
  const plain = async (...args: string[]) => (await tenax(args, { cwd })).stdout.trim();
  await plain(
    "--no-encryption",
    "project",
    "add",
    "store",
    "--path",
    ".",
    "--description",
    "The shop",
    "--stack",
    "go, sql",
  );
  const session = await plain("session", "start", "--agent", "one", "--project", "store", "--intent", "Pick a cache");
  const old = await plain(
    "save",
    "Use Redis",
    "--category",
    "decision",
    "--importance",
    "0.9",
    "--tags",
    '["db","cache"]',
    "--agent",
    "one",
  );
  const next = await json(
    ["add", "Cache choice", "--content", "Valkey is the cache", "--overview", "Valkey, for its licence"],
    { cwd },
  );
  await plain("relate", next.uri, old, "--relation-type", "related", "--reason", "same topic");
  await plain("supersede", old, "--by", next.id);
  await plain(
    "session",
    "end",
    session,
    "--summary",
    "Picked",
    "--working-state",
    "Migrate keys",
    "--status",
    "transferred",
  );

  expect(await json(["get", old])).toMatchObject({
    namespace: "store",
    tags: ["db", "cache"],
    importance: 0.9,
    status: "superseded",
    links: [{ type: "related_to" }],
  });
  expect(await plain("search", "valkey", "--format", "compact")).toMatch(
    /^\[entity\] Cache choice — tenax:\/\/projects\/store\/\S+ \(score=[\d.]+\)$/,
  );
  expect(await plain("search", "valkey", "--format", "context")).toBe("[entity] Cache choice");
  expect(await plain("search", "valkey", "cache", "--explain")).toMatch(/Valkey is the cache[\s\S]*keyword +\+/);
  expect(await plain("timeline", "--anchor", next.uri, "--by", "ts")).toContain(`> ${next.id}`);
  expect(await plain("context", "--auto")).toMatch(
    /# Tenax Context: store\nAbout: The shop · go, sql[\s\S]*Migrate keys[\s\S]*Valkey, for its licence/,
  );
  expect(await plain("session", "resume", "--namespace", "store")).toContain("Migrate keys");
  expect(await json(["session", "end-active"], { cwd })).toEqual({ session: null });
  expect(await json(["stats"])).toMatchObject({
    namespace: "global",
    projects: 1,
    byStatus: { active: 1, superseded: 1 },
  });
  expect(readdirSync(cwd)).toEqual([".git"]);
});

it("edits and lists", async () => {
  const { tenax, json } = sandbox();
  const { id } = await json(["save", "First", "-p", "shop", "--tag", "a", "--tag", "b"]);
  await json(["save", "Everywhere"]);
  expect(await json(["update", id, "Second", "--importance", "1"])).toMatchObject({
    content: "Second",
    tags: ["a", "b"],
  });
  expect((await tenax(["pin", id])).stdout).toContain("(pinned)");
  expect((await json(["list", "-p", "shop"])).total).toBe(2);
  expect((await json(["list", "-p", "shop", "--no-global"])).total).toBe(1);
  expect((await tenax(["list", "--all", "-n", "1"])).stderr).toContain("Add --offset 1 for more");
  expect((await json(["forget", id])).status).toBe("archived");
  expect((await json(["restore", id])).status).toBe("active");
  expect((await tenax(["list", "-p", "shpo"])).stderr).toContain('no project named "shpo"');
});

it("does not call a project unknown because its server is away", async () => {
  const server = createServer((socket) => socket.destroy()).listen(0, "127.0.0.1");
  onTestFinished(() => void server.close());
  await once(server, "listening");
  const TENAX_URL = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const { tenax } = sandbox({ TENAX_URL, TENAX_TOKEN: "tnx_any" });
  const { code, stderr } = await tenax(["save", "Releases are tagged on Friday", "-p", "shop"]);
  expect([code, stderr]).toEqual([0, expect.stringContaining("cannot be reached")]);
  expect(stderr).not.toContain("no project named");
});

it("corrects, settles, walks and keeps up", async () => {
  const { tenax, json } = sandbox();
  const plain = async (...args: string[]) => (await tenax(args)).stdout;
  const old = await json(["save", "The Kafka timeout is 10 s", "--at", "2026-01-01"]);
  expect((await tenax(["save", "The Kafka timeout is 20 s"])).stderr).toContain(
    'This replaces "The Kafka timeout is 10 s"',
  );
  expect(await plain("search", "timeout", "--as-of", "2026-01-15", "--format", "context")).toBe(
    "[entity] The Kafka timeout is 10 s\n",
  );
  expect(await plain("history", old.id)).toMatch(/10 s \(superseded\)\n.*20 s\n[\s\S]*superseded \(value-changed\)/);
  const jest = await json(["save", "Use Jest for Kafka tests", "--importance", "0.5"]);
  const [, conflict] = /conflicts resolve (\w+)/.exec((await tenax(["save", "Use Vitest for Kafka tests"])).stderr);
  expect(await plain("conflicts", "list")).toMatch(/open.*\n +newer .*Vitest.*\n +older .*Jest/);
  expect(await plain("search", "jest")).toContain(`Conflict ${conflict} with the newer`);
  await json(["conflicts", "resolve", conflict, "keep_newer"]);
  expect((await tenax(["conflicts", "resolve", conflict, "merge"])).code).toBe(1);
  expect(await plain("undo")).toMatch(/conflict resolved[\s\S]*memory superseded/);
  await json(["conflicts", "resolve", conflict, "--strategy", "keep_both"]);
  expect(await plain("conflicts", "stats")).toMatch(/by +1 keep_both/);
  expect(await plain("changes", "--since", "today")).toContain("conflict restored (undo)");
  expect(await plain("graph", "path", "entity:jest", "entity:vitest")).toMatch(/^Jest\n.*mentions\n[\s\S]*Vitest\n$/);
  expect(await plain("graph", "subgraph", "kafka")).toContain("mentions Kafka");
  expect(await plain("feedback", "corrected", jest.id)).toContain("0.35");

  expect(await tenax(["consolidate", "--check-only"])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("Not due: 3 new"),
  });
  await tenax(["save", "--lines"], { stdin: "Otters\nBadgers" });
  expect((await tenax(["evolve", "--check-only"])).code).toBe(42);
  expect(await plain("evolve", "--dry-run")).toContain("About Kafka:");
  expect(await json(["upkeep"])).toMatchObject({ summarised: 1 });
  await plain("recall", "otters");
  expect(JSON.parse(await plain("queries", "export")).query).toBe("otters");

  const [summary] = (await json(["list", "--category", "summary"])).memories;
  const [source] = (await json(["search", "vitest"])).hits.filter(({ id }) => id !== summary.id);
  expect((await tenax(["forget", source.id])).stderr).toContain(`summary ${summary.id} quoted it, and was archived`);
  expect(await json(["forget", source.id])).not.toHaveProperty("summaries");
});

it("warns when an edit or a merge loses a secret, and only then", async () => {
  const { tenax, json } = sandbox();
  const [url, warning] = ["postgres://shop:hunter2hunter2@db.example/shop", "was replaced by [REDACTED]"];
  const { id } = await json(["save", "Use Jest for Kafka tests"]);
  const [, conflict] = /conflicts resolve (\w+)/.exec((await tenax(["save", "Use Vitest for Kafka tests"])).stderr);
  expect(await tenax(["update", id, "--importance", "0.9"])).toMatchObject({ code: 0, stderr: "" });
  for (const command of [
    ["conflicts", "resolve", conflict, "merge", "--content", `Kafka tests use ${url}`],
    ["update", id, `Jest reads ${url}`],
  ]) {
    const { code, stdout, stderr } = await tenax(command);
    expect({ code, stderr }).toEqual({ code: 0, stderr: expect.stringContaining(warning) });
    expect(stdout).not.toContain("hunter2");
  }
});

describe("input from a file or stdin", () => {
  it.each([
    ["a JSON list", '[\n {"content": "One", "category": null},\n "Two"\n]', []],
    ["an object with the list", '{"memories": [{"content": "One"}, {"content": "Two"}]}', []],
    ["JSON Lines from Windows", '\ufeff{"content": "One"}\r\n\r\n{"content": "Two"}\r\n', []],
    ["plain lines", "One\r\n\r\n  Two", ["--lines"]],
  ])("saves %s", async (_, text, flags) => {
    const { json, folder } = sandbox();
    writeFileSync(join(folder, "in"), text);
    expect(await json(["save", "--file", "in", "--tags", "bulk", ...flags])).toMatchObject({ added: 2 });
    expect(await json(["save", ...flags], { stdin: text })).toMatchObject({ duplicates: 2 });
    expect(contentsOf((await json(["list", "--tag", "bulk", "--sort", "oldest"])).memories)).toEqual(["One", "Two"]);
  });

  it("takes plain text as one memory", async () => {
    const { json } = sandbox();
    const { id } = await json(["save", "-"], { stdin: "[WIP] two\r\nlines\r\n" });
    expect((await json(["get", id])).content).toBe("[WIP] two\nlines");
  });

  it("ingests a chat log", async () => {
    const { json } = sandbox();
    const stdin =
      '[{"role": "user", "content": "Where is the runbook?"}, {"speaker": "Ada", "content": "In the wiki", "ref": "r2"}]';
    expect(await json(["ingest", "--session", "chat"], { stdin })).toEqual({ added: 2, ignored: 0 });
    expect((await json(["search", "wiki"])).hits[0]).toMatchObject({ type: "turn", ref: "r2", session: "chat" });
  });
});

it.each([
  [["save", ""], "", 2, "content is empty"],
  [["save"], "", 2, "The input is empty"],
  [["save", "x", "--importance", "high"], "", 2, "--importance must be a number from 0 to 1"],
  [["save", "x", "--tags", "[broken"], "", 2, "not valid JSON"],
  [["save"], "a\0b", 2, "NUL"],
  [["save"], Buffer.from([0x63, 0x61, 0x66, 0xe9]), 2, "is not UTF-8"],
  [["save"], '{"content": "ok"}\n{"content": ', 2, "line 2, is not valid JSON"],
  [["save"], '["ok", {"content": "x", "importance": 2}]', 2, "memories[1].importance"],
  [["save"], "x".repeat(9_000_000), 2, "past the limit of 8 MB"],
  [["save", "--file", "missing.json"], "", 1, "Cannot read missing.json"],
  [["get", "01NOPE"], "", 1, 'There is no memory "01NOPE"'],
  [["list", "--min-confidence", "3"], "", 2, "--min-confidence must be"],
  [["search", "x", "--format", "wide"], "", 2, "full, compact, context"],
  [["update", "01NOPE", "One", "--content", "Two"], "", 2, "either the argument or --content"],
  [["export", "a.md", "-o", "b.md"], "", 2, "either the argument or --output"],
  [["conflicts", "resolve", "01NOPE", "merge", "--strategy", "keep_both"], "", 2, "either the argument or --strategy"],
  [["serach"], "", 2, "Did you mean search?"],
])("refuses in a few words, and stores nothing: %j", async (args, stdin, code, message) => {
  const { tenax, json } = sandbox();
  const result = await tenax(args, { stdin });
  expect(result).toMatchObject({ code, stdout: "", stderr: expect.stringContaining(message) });
  expect(result.stderr).not.toMatch(/\n\s+at /);
  expect((await json(["status"])).memories).toBe(0);
});

it("reports a corrupt store in every form, and leaves it be", async () => {
  const { tenax, home } = sandbox();
  mkdirSync(home);
  writeFileSync(join(home, "tenax.db"), "junk".repeat(999));
  expect(await tenax(["search", "x"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("tenax restore FILE"),
  });
  expect(JSON.parse((await tenax(["list", "--json"])).stdout).error.code).toBe("store_corrupt");
  expect(await tenax(["doctor"])).toMatchObject({ code: 1, stdout: expect.stringMatching(/^error +store/) });
  expect(readFileSync(join(home, "tenax.db"), "utf8")).toBe("junk".repeat(999));
});

it("works without the model, says why in one line, and doctor fills the vectors in later", async () => {
  const { tenax, json, env } = sandbox({ TENAX_EMBEDDER: "local" });
  const offline = { env: { TENAX_MODEL_DIR: temporaryFolder() } };
  await tenax(["save", "The dog sees the vet"], offline);
  const { code, stdout, stderr } = await tenax(["search", "dog"], offline);
  expect([code, stdout.includes("The dog")]).toEqual([0, true]);
  expect(stderr).toMatch(/^tenax: Keyword search only: [^\n]+\n$/);
  expect((await tenax(["doctor"], offline)).stdout).toMatch(/reduced +model[\s\S]*reduced +vectors +1 to fill in/);
  expect((await json(["doctor", "--fix"], { env })).checks.filter(({ name }) => name === "vectors")).toMatchObject([
    { status: "ok" },
  ]);
  expect((await json(["search", "puppy"], { env: { TENAX_EMBEDDER: "wasm" } })).hits).toHaveLength(1);
});

it("prints no escape codes to a pipe, not even stored ones", async () => {
  const { tenax } = sandbox();
  await tenax(["save", "Red \u001b[31malert \u001b]52;c;aGk=\u0007"]);
  for (const args of [["search", "red"], ["list"], ["recall", "red"], ["context"], ["doctor"]]) {
    const { stdout } = await tenax(args);
    expect(stdout).not.toBe("");
    expect(stdout).not.toContain("\u001b");
  }
});

it("prints a result that is larger than a pipe holds", async () => {
  const { json } = sandbox();
  const stdin = JSON.stringify(Array.from({ length: 30 }, (_, index) => `n${index} ${"é".repeat(20_000)}`));
  await json(["save"], { stdin });
  expect((await json(["list", "--limit", "30"])).memories).toHaveLength(30);
});

it.each([
  [["search", "port"], ""],
  [
    ["hook", "claude-code"],
    '{"hook_event_name":"UserPromptSubmit","session_id":"a","prompt":"staging listens on which port?"}',
  ],
])("loads nothing from node_modules for %j, which must start quickly", async (args, stdin) => {
  const { tenax, folder } = sandbox();
  await tenax(["save", "Staging listens on port 7001"]);
  const witness = join(folder, "witness.cjs");
  writeFileSync(witness, 'process.on("exit", () => console.error(Object.keys(require.cache).join("\\n")));');
  const { stdout, stderr } = await tenax(args, {
    stdin,
    env: { NODE_OPTIONS: `--require ${JSON.stringify(witness)}` },
  });
  expect(stdout).toContain("7001");
  expect(
    stderr
      .trim()
      .split("\n")
      .map((path) => basename(path)),
  ).toEqual(["witness.cjs", "tenax.cjs"]);
});

it("bundles only the parts of zod that are used, which `const { … } = z` would undo", () => {
  expect(readFileSync(join(dirname(BIN), "chunks.js"), "latin1").includes("ZodMiniBigInt")).toBe(false);
});

const wordsOf = (usage: string) => usage.split(" ").filter((word) => /^\w/.test(word));

it("has a short help, whose topics list every command", async () => {
  const { tenax } = sandbox();
  const { stdout: overview } = await tenax(["--help"]);
  const lines = overview.split("\n");
  expect(lines.length).toBeLessThanOrEqual(50);
  expect(lines.filter((line) => line.length > 80)).toEqual([]);
  expect((await tenax(["help"])).stdout).toBe(overview);
  const names = TOPICS.flatMap(commandsOf).map(({ usage }) => wordsOf(usage)[0]);
  const everyday = /Everyday commands:\n(.*?)\n\n/s.exec(overview)[1].match(/(?<=^ {2})\w+/gm);
  expect(names).toEqual(expect.arrayContaining(everyday));
  for (const topic of TOPICS) {
    expect(overview).toContain(`\n  ${topic.name} `);
    expect(names).not.toContain(topic.name);
    const { stdout } = await tenax(["help", topic.name]);
    for (const { usage } of commandsOf(topic)) expect(stdout).toContain(`\n  ${usage}  `);
  }
  expect((await tenax(["help", "add"])).stdout).toContain("Usage: tenax save|add");
  expect((await tenax(["help", "session", "end"])).stdout).toContain("--working-state");
  expect(await tenax(["help", "nonsense"])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("agents, memories"),
  });
});

it("describes every flag, and has every flag that its examples use", () => {
  for (const { usage, options, examples } of TOPICS.flatMap(commandsOf)) {
    const flags = options?.() ?? [];
    for (const { long, description } of flags) expect(description, `${usage} ${long}`).toMatch(/^[\w"]/);
    const own = examples.filter((example) => example.startsWith(`tenax ${wordsOf(usage).join(" ")}`));
    const used = own.flatMap((example) => example.match(/(?<= )--[a-z-]+/g) ?? []);
    expect(["--json", ...flags.map(({ long }) => long)], usage).toEqual(expect.arrayContaining(used));
  }
});

it("completes commands, flags and their choices", async () => {
  const { tenax } = sandbox();
  const offered = async (...words: string[]) => (await tenax(["complete", "--", ...words])).stdout.match(/^[\w-]+/gm);
  expect(await offered("sess")).toEqual(["session"]);
  expect(await offered("list", "--min-i")).toEqual(["--min-importance"]);
  expect(await offered("list", "--term", "")).toEqual(["short", "long"]);
  expect((await tenax(["complete", "bash"])).stdout).toContain("tenax complete --");
});

it("has help with examples for every command, without opening a store", async () => {
  const { tenax, home } = sandbox();
  for (const topic of TOPICS) {
    const helps = await Promise.all(commandsOf(topic).map(({ usage }) => tenax([...wordsOf(usage), "--help"])));
    for (const help of helps)
      expect(help).toMatchObject({ code: 0, stdout: expect.stringMatching(/--json[\s\S]*Examples:\n {2}\S/) });
  }
  expect(existsSync(home)).toBe(false);
});

it("demo hands over and recalls, away from the user's home, server and database", async () => {
  const unusable = { TENAX_URL: "not a server", TENAX_DATABASE_URL: "not a database" };
  const { tenax, home } = sandbox({ TENAX_EMBEDDER: "local", ...unusable });
  const { stdout, code } = await tenax(["demo"]);
  expect(code).toBe(0);
  expect(stdout).toMatch(
    /tenax context[\s\S]*make it exponential[\s\S]*never finish.*\n.*\n.*had no timeout[\s\S]*shop:\[REDACTED\]@[\s\S]*nothing is relevant/,
  );
  expect(existsSync(home)).toBe(false);
});

it.runIf(process.platform !== "win32")("demo ends quietly at Ctrl-C, and leaves nothing behind", async () => {
  const [{ env }, TMPDIR] = [sandbox({ TENAX_EMBEDDER: "local" }), temporaryFolder()];
  const demo = spawn(process.execPath, [BIN, "demo"], { env: { ...env, TMPDIR } });
  const [exited, said] = [once(demo, "close"), demo.stderr.toArray()];
  demo.stdout.resume();
  await expect.poll(() => readdirSync(TMPDIR), { interval: 5, timeout: 60_000 }).not.toEqual([]);
  demo.kill("SIGINT");
  expect([await exited, String(await said), readdirSync(TMPDIR)]).toEqual([[130, null], "", []]);
});
