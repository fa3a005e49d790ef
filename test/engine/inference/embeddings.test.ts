import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { invoke, openEngine } from "../../../src/operations/invoke.ts";
import { PROBES } from "../../../src/providers/models/embedding/centre.ts";
import { endpointOf, leavesMachine } from "../../../src/providers/models/embedding/endpoint-settings.ts";
import { retryAfterOf } from "../../../src/providers/models/embedding/requests.ts";
import { optionalPackage } from "../../../src/providers/system/optional-package.ts";
import { embeddingEndpoint, vectorOf } from "../../support/embedding.ts";
import { contentsOf, FAKE_TOKEN, open, repository, sandbox, temporaryFolder } from "../../support/helpers.ts";

const KEY = "dummy-key-for-a-mock";
const FACT = "Invoices are stored in PostgreSQL";
const never = () => new Promise(() => {});

function optionsFor({ url }, settings = {}) {
  const embedding = { baseUrl: url, model: "small", apiKeyEnv: "MOCK_KEY", waitMs: 20_000, ...settings };
  return { embedder: "openai-compatible", embedding, env: { MOCK_KEY: KEY } };
}

/** With its first request behind it. */
async function connected(settings = {}, options = {}) {
  const endpoint = await embeddingEndpoint();
  const tenax = await open({ ...optionsFor(endpoint, settings), ...options });
  await tenax.save({ content: FACT });
  endpoint.requests.length = 0;
  return { endpoint, tenax };
}

function homeWith(settings) {
  const home = temporaryFolder();
  writeFileSync(join(home, "config.jsonc"), JSON.stringify(settings));
  return home;
}

describe("an endpoint", () => {
  test("is chosen by the variable and set up by the file, and the program measures its centre once", async () => {
    const endpoint = await embeddingEndpoint();
    const TENAX_HOME = homeWith({ embedding: { baseUrl: `${endpoint.url}/`, waitMs: 20_000 } });
    const { json } = sandbox({ TENAX_HOME, TENAX_EMBEDDER: "ollama", OPENAI_API_KEY: KEY });
    await json(["save", FACT]);
    expect(await json(["search", "invoices"])).toMatchObject({ mode: "hybrid", hits: [{ content: FACT }] });
    expect(endpoint.texts()).toEqual([...PROBES, FACT, "invoices"]);
    expect(endpoint.requests[0]).toMatchObject({ path: "/v1/embeddings", body: { model: "nomic-embed-text" } });
    expect(endpoint.requests[0].headers.authorization).toBeUndefined();
  });

  test("is reported by doctor when its key is missing, with no repair that cannot help", async () => {
    const tenax = await open({ ...optionsFor(await embeddingEndpoint()), env: {} });
    const model = (await tenax.doctor()).checks.find(({ name }) => name === "model");
    expect(model.detail).toBe("keyword search only: MOCK_KEY is not set where Tenax runs");
  });

  test("is not turned on by a key or by its section alone", async () => {
    const endpoint = await embeddingEndpoint();
    const home = homeWith({ embedding: { baseUrl: endpoint.url } });
    const tenax = await open({ home, embedder: undefined, env: { OPENAI_API_KEY: KEY, HF_HUB_OFFLINE: "1" } });
    expect((await tenax.status()).embedder).toMatch(/granite/);
    expect(endpoint.requests).toEqual([]);
  });

  test.each([
    ["openai", {}, /needs embedding.apiKeyEnv/],
    ["openai-compatible", {}, /needs embedding.baseUrl and embedding.model/],
    ["bedrock", {}, /needs embedding.region/],
    ["vertex", {}, /needs embedding.region and embedding.project/],
    ["ollama", { region: "eu" }, /embedding.region does not apply to ollama/],
    ["ollama", { apiKeyEnv: "sk-abc" }, /name of a variable/],
    ["ollama", { baseUrl: "localhost:11434" }, /must start with http/],
  ])("%s with %o is refused", async (embedder, embedding, message) => {
    await expect(open({ embedder, embedding })).rejects.toThrow(message);
  });

  test("is remote unless it is on loopback and is no cloud", () => {
    const isRemote = (provider, settings) => leavesMachine(endpointOf(provider, settings));
    expect(isRemote("ollama", {})).toBe(false);
    expect(isRemote("ollama", { model: "big:cloud" })).toBe(true);
    expect(isRemote("ollama", { remote: true })).toBe(true);
    expect(isRemote("openai", { apiKeyEnv: "KEY" })).toBe(true);
    expect(isRemote("bedrock", { region: "eu-west-1", baseUrl: "http://127.0.0.1:1" })).toBe(true);
  });

  test("whose package is missing names the command that installs it", async () => {
    const missing = Object.assign(new Error("Cannot find package"), { code: "ERR_MODULE_NOT_FOUND" });
    await expect(optionalPackage("@ai-sdk/azure@3", () => Promise.reject(missing))).rejects.toThrow(
      "npm install @ai-sdk/azure@3",
    );
  });

  test("gets batches, cut texts, the key and the size", async () => {
    const { endpoint, tenax } = await connected({ batchSize: 10, dimensions: 64, maxCharacters: 100 });
    const memories = Array.from({ length: 25 }, (_, n) => ({ content: `Shelf ${n} holds ${"😀".repeat(99)}` }));
    await tenax.saveMany({ memories });
    expect(endpoint.requests.map(({ texts }) => texts.length).sort()).toEqual([10, 10, 5]);
    expect(endpoint.texts().every((text) => text.length <= 100 && text.isWellFormed())).toBe(true);
    expect(endpoint.requests[0]).toMatchObject({
      headers: { authorization: `Bearer ${KEY}` },
      body: { dimensions: 64 },
    });
    expect(await tenax.status()).toMatchObject({ embedder: "openai-compatible/small@64", pendingVectors: 0 });
  });

  test("with high cosines for all texts makes recall inject nothing unrelated", async () => {
    const { tenax } = await connected();
    expect((await tenax.recall({ query: "write a haiku about mountains" })).text).toBe("");
    expect((await tenax.recall({ query: "where do we keep invoices?" })).text).toContain(FACT);
  });

  test("whose centre's file is damaged is measured again", async () => {
    const { endpoint, tenax } = await connected();
    const folder = join(tenax.home, "centres");
    writeFileSync(join(folder, readdirSync(folder)[0]), '{"centre": [0.1,');
    const again = await open({ ...optionsFor(endpoint), home: tenax.home });
    expect((await again.search({ query: "invoices" })).mode).toBe("hybrid");
    expect(endpoint.texts()).toEqual([...PROBES, "invoices"]);
  });
});

describe("trouble", () => {
  test.each([
    ["a rate limit", { status: 429, headers: { "retry-after": "0" } }],
    ["a dropped connection", { hangUp: true }],
  ])("%s is retried", async (_, reply) => {
    const { endpoint, tenax } = await connected();
    endpoint.reply = () => endpoint.requests.length < 2 && reply;
    await tenax.save({ content: "Refunds need two approvals" });
    expect(endpoint.requests).toHaveLength(2);
    expect((await tenax.status()).pendingVectors).toBe(0);
  });

  test("after a long Retry-After the endpoint is left alone", async () => {
    const { endpoint, tenax } = await connected();
    endpoint.reply = () => ({ status: 429, headers: { "retry-after": "600" } });
    await tenax.save({ content: "Refunds need two approvals" });
    expect(await tenax.fillVectors()).toEqual({ filled: 0, remaining: 1 });
    expect(endpoint.requests).toHaveLength(1);
  });

  test("Retry-After is read in seconds, in milliseconds and as a date", () => {
    expect(retryAfterOf({ "retry-after": "2" })).toBe(2000);
    expect(retryAfterOf({ "retry-after": "2", "retry-after-ms": "1500" })).toBe(1500);
    expect(retryAfterOf({ "retry-after": new Date(7000).toUTCString() }, 4000)).toBe(3000);
    expect(retryAfterOf({ "retry-after": "soon" })).toBeUndefined();
  });

  test.each([
    ["an outage", () => ({ status: 503 }), /HTTP 503/],
    ["a refusal of every text", () => ({ status: 400 }), /HTTP 400/],
    ["a refused key", () => ({ status: 401, body: { error: { message: `Bad key ${KEY}` } } }), /Bad key \[REDACTED\]/],
    ["a redirect", () => ({ status: 307, headers: { location: "/elsewhere" } }), /failed/],
    ["too few vectors", () => ({ vectors: [] }), /wrong number of vectors/],
    ["another size", () => ({ vectors: [vectorOf("a", 32)] }), /32 dimensions in place of 256/],
    ["NaN", () => ({ vectors: [[Number.NaN, ...vectorOf("a").slice(1)]] }), /not a list of vectors/],
    ["a number too large", () => ({ vectors: [[1e300, ...vectorOf("a").slice(1)]] }), /not all numbers/],
    ["zeros", () => ({ vectors: [new Array(256).fill(0)] }), /zeros/],
  ])("%s delays vectors and fails no save", async (_, reply, notice) => {
    const { endpoint, tenax } = await connected({ retries: 0 });
    endpoint.reply = reply;
    expect((await tenax.save({ content: "Refunds need two approvals" })).outcome).toBe("added");
    await tenax.save({ content: "The warehouse closes at noon" });
    expect(await tenax.search({ query: "refunds" })).toMatchObject({ mode: "keyword", hits: [{}] });
    expect(tenax.notices).toEqual([expect.stringMatching(notice)]);
    expect(JSON.stringify([tenax.notices, await tenax.doctor()])).not.toContain(KEY);

    endpoint.reply = undefined;
    expect(await tenax.fillVectors({ limit: 1 })).toEqual({ filled: 1, remaining: 1 });
    expect(await tenax.fillVectors()).toEqual({ filled: 1, remaining: 0 });
    expect((await tenax.search({ query: "refunds" })).mode).toBe("hybrid");
  });

  test("only one save waits for an endpoint that hangs, and closing does not", async () => {
    const { endpoint, tenax: first } = await connected();
    const tenax = await open({ ...optionsFor(endpoint, { waitMs: 50, timeoutMs: 600_000 }), home: first.home });
    endpoint.reply = never;
    for (const content of ["Refunds need two approvals", "The warehouse closes at noon"]) await tenax.save({ content });
    await expect.poll(endpoint.texts).toEqual(["Refunds need two approvals"]);
    expect(tenax.notices).toEqual([expect.stringMatching(/slow to answer/)]);
    await tenax.close();
    expect((await first.status()).pendingVectors).toBe(2);
  });

  test("a request has a time limit", async () => {
    const endpoint = await embeddingEndpoint();
    endpoint.reply = never;
    const tenax = await open(optionsFor(endpoint, { timeoutMs: 50 }));
    await tenax.save({ content: FACT });
    expect(tenax.notices).toEqual([expect.stringMatching(/no answer within 50 ms/)]);
  });

  test("a hook does not wait for an endpoint that hangs", async () => {
    const { endpoint, tenax } = await connected();
    const engine = await openEngine({
      ...optionsFor(endpoint, { waitMs: 600_000 }),
      home: tenax.home,
      cwd: tenax.home,
    });
    onTestFinished(engine.close);
    await engine.embeddings.embed([""]);
    endpoint.reply = never;
    const result = await invoke({ ...engine, hasDeadline: true }, "search", { query: "invoices" });
    expect(result).toMatchObject({ mode: "keyword", hits: [{ content: FACT }] });
    await expect.poll(endpoint.texts).toEqual(["invoices"]);
  });

  test("a refused text holds up no other, and a long one is tried shorter", async () => {
    const { endpoint, tenax } = await connected();
    endpoint.reply = (texts) => texts.some((text) => text.includes("poison") || text.length > 500) && { status: 400 };
    const said = ["poison", "long ".repeat(300), ...Array.from({ length: 40 }, (_, n) => `line ${n}`)];
    await tenax.ingest({ session: "s", turns: said.map((content, n) => ({ ref: `${n}`, speaker: "user", content })) });
    await tenax.settle();
    expect((await tenax.status()).pendingVectors).toBe(1);
    expect((await tenax.search({ query: "line" })).mode).toBe("hybrid");
    endpoint.reply = undefined;
    expect(await tenax.fillVectors()).toEqual({ filled: 1, remaining: 0 });
  });

  test("an embedder of the caller's own may not give NaN either", async () => {
    const tenax = await open({ embedder: { model: "own", embed: async () => [Float32Array.of(1, Number.NaN)] } });
    await tenax.save({ content: FACT });
    expect((await tenax.status()).pendingVectors).toBe(1);
  });
});

describe("a remote model", () => {
  async function workIn(tenax, namespace) {
    const { id } = await tenax.save({ namespace, content: "The merger closes in the spring" });
    await tenax.update({ id, content: "The merger closes in the autumn" });
    await tenax.ingest({ namespace, session: "s", turns: [{ ref: "1", speaker: "user", content: "merger talk" }] });
    await tenax.warmCache({ namespace, texts: ["merger"] });
    await tenax.recall({ namespace, query: "merger" });
    await tenax.upkeep();
    await tenax.fillVectors();
    await tenax.settle();
    return tenax.search({ namespace, query: "merger closes", only: "memories" });
  }

  test("gets nothing of a sealed project, though one on this machine does", async () => {
    for (const remote of [true, undefined]) {
      const { endpoint, tenax } = await connected({ remote });
      await tenax.addProject({ name: "deal", sealed: true });
      const { mode, hits } = await workIn(tenax, "deal");
      expect(contentsOf(hits)).toContain("The merger closes in the autumn");
      expect([mode, endpoint.texts().join().includes("merger")]).toEqual(
        remote ? ["keyword", false] : ["hybrid", true],
      );
    }
  });

  test("gets nothing from a folder that a rule seals, whichever namespace is asked", async () => {
    const cwd = repository();
    const home = homeWith({ rules: [{ path: cwd, mode: "sealed" }] });
    const endpoint = await embeddingEndpoint();
    const tenax = await open({ ...optionsFor(endpoint, { remote: true }), home, cwd });
    await tenax.search({ query: "merger, before the project has a record" });
    await workIn(tenax, undefined);
    await tenax.search({ namespace: "global", query: "merger" });
    const elsewhere = await open({ ...optionsFor(endpoint, { remote: true }), home });
    await elsewhere.settle();
    await elsewhere.search({ namespace: "shop", query: "merger" });
    expect(endpoint.texts()).toEqual([]);
  });

  test("gets nothing more once another process has added such a rule", async () => {
    const [cwd, home, endpoint] = [repository(), homeWith({}), await embeddingEndpoint()];
    const running = await open({ ...optionsFor(endpoint, { remote: true }), home, cwd });
    await running.save({ content: "The office opens at nine" });
    await (await open({ home })).addRule({ path: cwd, mode: "sealed" });
    await running.save({ content: "The merger closes in the autumn" });
    await running.search({ query: "merger" });
    await running.settle();
    expect(endpoint.texts().join()).toMatch(/^(?!.*merger).*office/s);
  });

  test("gets a query only once it is redacted", async () => {
    const { endpoint, tenax } = await connected({ remote: true });
    await tenax.search({ query: `why was ${FAKE_TOKEN} refused yesterday` });
    expect(endpoint.texts()).toEqual([expect.stringMatching(/^why was \[REDACTED/)]);
  });
});
