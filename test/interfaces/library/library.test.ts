import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { operations } from "../../../src/operations/table.ts";
import { open, temporaryFolder } from "../../support/helpers.ts";

it("every operation's result fits its schema, and a read-only memory refuses exactly the writes", async () => {
  const tenax = await open({ namespace: "shop" });
  const readOnly = await open({ home: tenax.home, namespace: "shop", readOnly: true });
  const [{ id }, other] = [
    await tenax.save({ content: "Redis holds the cache", entity: "Redis" }),
    await tenax.save({ content: "Backups are nightly" }),
  ];
  const session = await tenax.startSession({ agent: "a" });
  await tenax.saveMany({
    memories: [{ content: "Use Jest for unit tests" }, { content: "Use Vitest for unit tests" }],
  });
  const [conflict] = (await tenax.listConflicts()).conflicts;
  const link = await tenax.relate({ source: id, target: "entity:Valkey" });
  await tenax.ingest({ session: "s", turns: [{ content: "The cache is cold" }] });
  const remote = temporaryFolder();
  const shopId = (await tenax.listSyncNamespaces()).namespaces[0].id;
  const inputs = {
    unrelate: { id: link.id },
    resolveConflict: { id: conflict.id, strategy: "merge" },
    addAlias: { entity: "Redis", alias: "the cache" },
    shortestPath: { source: id, target: "entity:redis" },
    subgraph: { entity: "Redis" },
    giveFeedback: { id, kind: "used" },
    save: { content: "New" },
    saveMany: { memories: [{ content: "Newer" }] },
    update: { id, importance: 1 },
    supersede: { id: other.id, by: id },
    relate: { source: id, target: other.id },
    add: { namespace: "ada", messages: [{ role: "user", content: "I live in Lisbon" }] },
    ingest: { session: "s", turns: [{ content: "The cache is warm" }] },
    extract: { messages: [{ role: "user", content: "We decided to keep the cache small" }] },
    search: { query: "cache", explain: true },
    recall: { query: "cache" },
    explainPrompt: { prompt: "What holds the cache?" },
    settleReview: { ids: [id], verdict: "confirm" },
    findEntities: { prefix: "r" },
    hookActivity: { since: "2026-01-01T00:00:00Z" },
    listNeighbours: { id: "entity:Redis" },
    removeFromProfile: { id: (await tenax.save({ content: "Prefers tabs", category: "preference" })).id },
    sessionChain: { session: "s" },
    readTranscript: { session: "s" },
    readTurn: { id: (await tenax.listTurns()).turns[0].id },
    wrong: { id: (await tenax.save({ content: "Mistaken" })).id, correction: "Put right" },
    import: { path: (await tenax.export({ path: join(temporaryFolder(), "all.jsonl") })).path },
    export: { path: join(temporaryFolder(), "all.jsonl"), force: true },
    sync: { remote },
    addRemote: { remote },
    removeRemote: { remote },
    pullChanges: { namespace: shopId },
    pushChanges: { namespace: shopId, replica: "laptop", records: [] },
    syncNotes: { path: temporaryFolder() },
    setUp: { hosts: ["cursor"], dryRun: true },
    removeSetup: { dryRun: true },
    addRule: { path: "/work/client", mode: "off" },
    removeRule: { path: "/work/client" },
    recordConversation: { host: "codex", key: "k", isOver: true, turns: [], finds: [] },
    createNamespace: { name: "spare" },
    grant: { namespace: "shop", principal: "reader" },
    revoke: { namespace: "shop", principal: "reader" },
    publish: { all: true },
    shareTranscript: { session: "s" },
    deleteNamespace: { namespace: "spare" },
    restoreBackup: { path: (await tenax.backup()).path, dryRun: true },
    forgetMany: { tags: ["none"] },
    purge: { id: (await tenax.save({ content: "Not for keeping" })).id },
    findPurged: { texts: ["Not for keeping"] },
    browseTurns: { query: "hello" },
    inspectMemory: { id },
    changeMany: { ids: [id], action: "tag", tag: "seen" },
    putItems: { items: [{ path: ["a"], key: "k", value: { n: 1 } }] },
    getItem: { path: ["a"], key: "k" },
    getMany: { ids: [id] },
    recallFiles: { files: ["cache.ts"] },
    prioritise: { query: "cache", weights: { importance: 1 }, budget: 200 },
    deleteTurns: { ids: [id] },
    warmCache: { texts: ["cache"] },
    createToken: { agent: "a" },
    revokeToken: { id: (await tenax.createToken({ agent: "b" })).id },
    startSession: { agent: "b" },
    endSession: { id: session.id },
    handoff: { agent: "a", summary: "Done" },
    clearHandoff: { id: (await tenax.handoff({ namespace: "other", agent: "c", summary: "Open" })).id },
    addProject: { name: "more" },
    renameProject: { namespace: "more", name: "most" },
    ...Object.fromEntries(["get", "forget", "restore", "pin", "history", "traverse"].map((name) => [name, { id }])),
  };
  for (const [name, { output, permission }] of Object.entries(operations)) {
    const refused = await readOnly[name](inputs[name]).then(
      () => false,
      ({ code }) => code === "forbidden",
    );
    expect(refused, name).toBe(permission === "write");
    // These need a repository, gh or a second person, so their own tests check their results.
    if (name.startsWith("dispatch") || ["joinNamespace", "init", "undoInit", "share", "listShared"].includes(name))
      continue;
    const result = await tenax[name](inputs[name]);
    expect(output.parse(result), name).toEqual(result);
  }
});

it("close waits for calls under way, and refuses later ones", async () => {
  const { save, close, home } = await open();
  const saving = save({ content: "Just in time" });
  await close();
  await expect(save({ content: "Late" })).rejects.toMatchObject({ code: "closed" });
  expect((await (await open({ home })).get({ id: (await saving).id })).content).toBe("Just in time");
});

describe("settings", () => {
  const configured = (text: string) => {
    const home = temporaryFolder();
    writeFileSync(join(home, "config.jsonc"), text);
    return home;
  };
  const namespaceWith = async (options: object) => (await (await open(options)).status()).namespace;

  it("come from options, then the environment, then config.jsonc as an editor saves it", async () => {
    const home = configured('\ufeff{\r\n  // mine\r\n  "namespace": "file",\r\n}\r\n');
    expect(await namespaceWith({ home })).toBe("file");
    expect(await namespaceWith({ home, env: { TENAX_NAMESPACE: "env" } })).toBe("env");
    expect(await namespaceWith({ home, env: { TENAX_NAMESPACE: "env" }, namespace: "option" })).toBe("option");
  });

  it("are refused with the cause when they are wrong", async () => {
    await expect(open({ home: configured('{\n"embedder": none}') })).rejects.toThrow(
      /config.jsonc is not valid JSON: .* on line 2/,
    );
    await expect(open({ home: configured('{"embeder": "none"}') })).rejects.toThrow(/unknown field "embeder"/);
    await expect(open({ embedder: "gpu" })).rejects.toThrow(/embedder must be one of: local, wasm, none/);
  });
});
