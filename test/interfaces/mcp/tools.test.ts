import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { expect, it, onTestFinished } from "vitest";
import { BIN } from "../../../scripts/sandbox.ts";
import { contentsOf, FAKE_TOKEN, repository, sandbox } from "../../support/helpers.ts";

async function connect({ env, folder }: ReturnType<typeof sandbox>, name = "test-agent", cwd = folder, options = {}) {
  const client = new Client({ name, version: "1" }, options);
  await client.connect(new StdioClientTransport({ command: process.execPath, args: [BIN, "mcp"], env, cwd }));
  onTestFinished(() => client.close());
  const text = async (tool: string, args = {}) =>
    (await client.callTool({ name: tool, arguments: args })).content[0].text;
  return { client, text, call: async (tool: string, args = {}) => JSON.parse(await text(tool, args)) };
}

it("offers Memwright's tools under their parameters, with instructions and annotations", async () => {
  const { client } = await connect(sandbox());
  const tools = Object.fromEntries((await client.listTools()).tools.map((tool) => [tool.name, tool]));
  const memwright = {
    memory_add: ["content*", "tags", "category", "entity", "namespace", "event_date", "confidence"],
    memory_recall: ["query*", "budget", "namespace"],
    memory_search: ["query", "category", "entity", "namespace", "status", "after", "before", "limit"],
    memory_get: ["memory_id*"],
    memory_forget: ["memory_id*"],
    memory_timeline: ["entity*", "namespace"],
    memory_stats: [],
    memory_health: [],
  };
  for (const [name, expected] of Object.entries(memwright)) {
    const { properties, required } = tools[name].inputSchema;
    expect(Object.keys(properties).map((key) => (required.includes(key) ? `${key}*` : key))).toEqual(
      expect.arrayContaining(expected),
    );
  }
  for (const { name, inputSchema } of Object.values(tools)) {
    for (const property of Object.values(inputSchema.properties))
      expect(property, name).toMatchObject({ type: expect.any(String), description: expect.any(String) });
  }
  expect(tools.memory_recall.annotations).toMatchObject({ readOnlyHint: true });
  expect(tools.memory_forget.annotations).toMatchObject({ readOnlyHint: false, destructiveHint: false });
  expect(client.getInstructions()).toContain("memory_context");
});

it("answers in Memwright's shapes", async () => {
  const { call } = await connect(sandbox({ TENAX_EMBEDDER: "local" }));
  const fields = { category: "decision", entity: "Redis", tags: ["db"] };
  const added = await call("memory_add", {
    content: `Redis holds the cache ${FAKE_TOKEN}`,
    ...fields,
    event_date: "2026-03-01",
    namespace: null,
  });
  const memory = { id: added.id, content: "Redis holds the cache [REDACTED]" };
  expect(added).toMatchObject({ ...memory, status: "stored" });
  expect(await call("memory_recall", { query: "where is the cache?" })).toMatchObject({
    count: 1,
    memories: [{ ...memory, ...fields, score: expect.any(Number), source: "keyword" }],
  });
  expect(await call("memory_recall", { query: "sourdough" })).toEqual({ count: 0, memories: [] });
  for (const args of [{ query: "cache" }, { entity: "redis" }]) {
    expect(await call("memory_search", args)).toEqual({
      count: 1,
      memories: [{ ...memory, ...fields, status: "active", date: "2026-03-01T00:00:00.000Z" }],
    });
  }
  expect(await call("memory_get", { memory_id: added.id })).toMatchObject({
    ...memory,
    event_date: "2026-03-01T00:00:00.000Z",
    created_at: expect.any(String),
  });

  const next = await call("memory_add", { content: "Eviction is off", entity: "Redis" });
  expect(await call("memory_update", { memory_id: next.id, content: "Eviction is on" })).toMatchObject({
    content: "Eviction is on",
  });
  expect(await call("memory_supersede", { memory_id: added.id, by: next.id })).toMatchObject({ status: "superseded" });
  expect(await call("memory_forget", { memory_id: next.id })).toEqual({ success: true, memory_id: next.id });
  expect(await call("memory_timeline", { entity: "Redis" })).toMatchObject({
    entity: "Redis",
    count: 2,
    timeline: [{ ...memory, status: "superseded" }, { status: "archived" }],
  });
  expect(await call("memory_stats")).toMatchObject({
    total_memories: 2,
    by_status: { archived: 1 },
    db_size_bytes: expect.any(Number),
  });
  expect(await call("memory_health")).toMatchObject({
    healthy: true,
    checks: expect.arrayContaining([expect.objectContaining({ name: "store", status: "ok" })]),
  });
});

it("saves into the host's session when the client names itself with each request", async () => {
  const box = sandbox();
  const { id } = await box.json(["session", "start", "--agent", "claude-code"]);
  const modern = { versionNegotiation: { mode: { pin: "2026-07-28" } } };
  const { client, call } = await connect(box, "claude-code", box.folder, modern);
  expect(client.getProtocolEra()).toBe("modern");
  const added = await call("memory_add", { content: "Redis holds the cache" });
  expect(await box.json(["get", added.id])).toMatchObject({ agent: "claude-code", session: id });
  expect((await call("memory_handoff", { summary: "The queue works" })).id).toBe(id);
});

it("raises a conflict to the model, which settles it", async () => {
  const { call } = await connect(sandbox());
  const old = await call("memory_add", { content: "Use Jest for unit tests" });
  const { notice } = await call("memory_add", { content: "Use Vitest for unit tests" });
  const { conflicts, stats } = await call("memory_conflicts");
  const [{ id }] = conflicts;
  expect([stats.open, notice]).toEqual([1, expect.stringContaining(id)]);
  expect((await call("memory_recall", { query: "unit tests" })).memories[0]).toMatchObject({
    content: "Use Vitest for unit tests",
    conflicts: [{ id }],
  });
  expect(await call("memory_resolve_conflict", { conflict_id: id, strategy: "keep_newer" })).toMatchObject({
    older: { status: "superseded" },
  });
  expect((await call("memory_history", { memory_id: old.id })).chain).toHaveLength(2);
  await call("memory_undo", { memory_id: old.id });
  expect((await call("memory_conflicts")).stats.open).toBe(1);
  expect(await call("memory_feedback", { memory_id: old.id, kind: "ignored" })).toMatchObject({ applied: true });
  expect(await call("memory_publish", { memory_ids: [old.id] })).toMatchObject({ count: 0 });
});

it("serves resources and prompts", async () => {
  const { client, call } = await connect(sandbox());
  const { id } = await call("memory_add", {
    content: "The kit ships the buttons",
    entity: "@acme/ui kit",
    event_date: "2026-03-01",
  });
  const uris = (await client.listResources()).resources.map(({ uri }) => uri);
  expect(uris).toEqual([`tenax://memory/${id}`, "tenax://entity/%40acme%2Fui%20kit"]);
  const [memory, entity] = await Promise.all(
    uris.map(async (uri) => JSON.parse((await client.readResource({ uri })).contents[0].text)),
  );
  expect(memory).toMatchObject({ id, entity: "@acme/ui kit" });
  expect(entity).toMatchObject({
    name: "@acme/ui kit",
    type: expect.any(String),
    key: "@acme/ui kit",
    attributes: { mentions: 1 },
    related: [],
  });
  await expect(client.readResource({ uri: "tenax://memory/nope" })).rejects.toThrow(/no memory/);

  const prompt = async (name: string, args: object) =>
    (await client.getPrompt({ name, arguments: args })).messages[0].content.text;
  expect(await prompt("recall", { query: "buttons" })).toMatch(
    /^\[keyword\] \(score: \d\.\d\d\) The kit ships the buttons$/m,
  );
  expect(await prompt("timeline", { entity: "@acme/ui kit" })).toMatch(/^\[2026-03-01\] The kit ships the buttons$/m);
});

it("picks up a handoff from the CLI, and hands it on", async () => {
  const [box, cwd] = [sandbox(), repository()];
  const first = await box.json(
    ["handoff", "--agent", "first", "--summary", "Queue works", "--working-state", "Test back-off"],
    { cwd },
  );
  const { text, call } = await connect(box, "second", cwd);
  expect(await text("memory_context")).toContain("Test back-off");
  expect(await call("memory_handoff", { summary: "Tested" })).toMatchObject({
    status: "transferred",
    namespace: "shop",
    parent: first.id,
  });
  expect((await box.json(["session", "resume"], { cwd })).handoff).toMatchObject({
    agent: "second",
    summary: "Tested",
  });
});

it("two servers and the CLI each see the others' writes at their next read", async () => {
  const box = sandbox({ TENAX_EMBEDDER: "local" });
  const [a, b] = [await connect(box), await connect(box)];
  await a.call("memory_add", { content: "Logs rotate at midnight" });
  for (const { call } of [a, b]) await call("memory_search", { query: "warm the index" });
  const written = ["The dog sees the vet", "Invoices go out monthly", "Flights are booked early"];
  await Promise.all([
    a.call("memory_add", { content: written[0] }),
    b.call("memory_add", { content: written[1] }),
    box.json(["save", written[2]]),
  ]);
  for (const [index, query] of ["puppy", "billing", "airplane"].entries()) {
    for (const { call } of [a, b])
      expect(contentsOf((await call("memory_search", { query, limit: 1 })).memories)).toEqual([written[index]]);
    expect((await box.json(["search", query])).hits[0].content).toBe(written[index]);
  }
});

it("gives the model the cause of a failure, and recovers from a broken store", async () => {
  const box = sandbox();
  mkdirSync(box.home);
  writeFileSync(join(box.home, "tenax.db"), "junk".repeat(999));
  const { client, call } = await connect(box);
  expect((await call("memory_stats")).error).toContain("is damaged");
  rmSync(join(box.home, "tenax.db"));
  expect(await client.callTool({ name: "memory_get", arguments: {} })).toMatchObject({
    isError: true,
    content: [{ text: '{"error":"memory_id is required."}' }],
  });
  expect((await call("memory_add", { content: "x", colour: "red" })).error).toContain('no parameter "colour"');
});

it("finishes what it was sent, and exits, when the client hangs up", async () => {
  const { tenax, json } = sandbox();
  const messages = [
    {
      id: 1,
      method: "initialize",
      params: { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "pipe", version: "1" } },
    },
    { method: "notifications/initialized" },
    { id: 2, method: "tools/call", params: { name: "memory_add", arguments: { content: "Last words" } } },
  ];
  const { code } = await tenax(["mcp"], {
    stdin: messages.map((message) => `${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`).join(""),
  });
  expect(code).toBe(0);
  expect((await json(["list"])).memories).toMatchObject([{ content: "Last words", agent: "pipe" }]);
});

it.each([
  ["a rule", ["rules", "add", "sealed", "--path", "."]],
  ["its flag", ["project", "add", "shop", "--path", ".", "--sealed"]],
])("keeps in what an agent learns in a project that is sealed by %s", async (_, sealing) => {
  const [box, cwd] = [sandbox(), repository()];
  await box.json(sealing, { cwd });
  const { call } = await connect(box, "test-agent", cwd);
  const [content, refused] = ["The merger closes in May", { error: expect.stringContaining("sealed") }];
  expect(await call("memory_add", { content, namespace: "global" })).toEqual(refused);
  expect(await call("memory_handoff", { summary: content, namespace: "other" })).toEqual(refused);
  for (const namespace of ["shop", undefined])
    expect(await call("memory_add", { content, namespace })).toMatchObject({ uri: expect.stringContaining("/shop/") });
  expect(await box.json(["status"])).toMatchObject({ memories: 1, sessions: 0 });

  const elsewhere = await box.json(["save", "I prefer tabs", "--namespace", "global"]);
  expect(await call("memory_update", { memory_id: elsewhere.id, content })).toEqual(refused);
  const [own] = (await box.json(["search", "merger"], { cwd })).hits;
  expect(await call("memory_update", { memory_id: own.uri, pinned: true })).toMatchObject({ id: own.id });
});

it("records what an agent adds as the agent's: it disputes a person's fact, and stays out of the profile", async () => {
  const box = sandbox();
  const { id } = await box.json(["save", "The request timeout is 10 seconds", "--namespace", "global"]);
  const { call } = await connect(box);
  const add = (content: string, fields = {}) => call("memory_add", { content, namespace: "global", ...fields });
  const added = await add("The request timeout is 90 seconds");
  expect(added).toMatchObject({ superseded: [], conflicts: [id] });
  expect(added.notice).toMatch(/If the user asked for this change, settle conflict \w+ with keep_newer/);
  expect(await box.json(["get", added.id])).toMatchObject({ origin: "agent" });
  expect((await add("The request timeout is 95 seconds")).superseded).toEqual([added.id]);
  await add("Prefers long variable names", { category: "preference" });
  expect((await box.json(["profile"])).preferences).toEqual([]);
});

it("gives a turn as a dated quote, and reads around any id that a result gave", async () => {
  const box = sandbox();
  const contents = ["why are rows missing?", "The exporter skips equal timestamps.", "order by id too, then"];
  const turns = contents.map((content, index) => ({
    speaker: index % 2 ? "assistant" : "user",
    content,
    at: "2026-03-02T12:00:00.000Z",
  }));
  await box.json(["ingest", "--session", "s"], { stdin: JSON.stringify(turns) });
  const { call } = await connect(box);
  const said = { content: contents[1], speaker: "assistant", date: turns[1].at, status: "quoted" };
  const query = "exporter skips timestamps";
  expect((await call("memory_recall", { query })).memories).toContainEqual(expect.objectContaining(said));
  const [found] = (await call("memory_search", { query })).memories;
  expect(found).toMatchObject(said);
  expect(await call("memory_get", { memory_id: found.id })).toMatchObject({
    ...said,
    before: [{ content: contents[0] }],
    after: [{ content: contents[2] }],
  });

  const handoff = await call("memory_handoff", { summary: "The export is half done" });
  expect((await call("memory_get", { memory_id: handoff.id })).content).toContain("half done");
  const { id } = await call("memory_add", { content: "The pool size stays at 5", files: ["db/pool.ts"] });
  expect((await box.json(["get", id])).files).toEqual(["db/pool.ts"]);
  expect((await call("memory_get", { memory_id: "nothing" })).error).toContain("nothing");
});
