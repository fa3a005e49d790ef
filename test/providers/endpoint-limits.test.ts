// What particular providers refuse, or cut without a word.
import { encode } from "gpt-tokenizer";
import { expect, it } from "vitest";
import { embeddingEndpoint } from "../support/embedding.ts";
import { open } from "../support/helpers.ts";
import { decision, withLlm } from "../support/llm.ts";

it("Vertex gets one text in each request for gemini-embedding-001", async () => {
  const endpoint = await embeddingEndpoint();
  const error = { code: 400, status: "INVALID_ARGUMENT", message: "Unable to submit request: batchSize must be 1" };
  endpoint.reply = (texts) => (texts.length > 1 ? { status: 400, body: { error } } : undefined);
  const embedding = { model: "gemini-embedding-001", baseUrl: endpoint.url, apiKeyEnv: "KEY" };
  const tenax = await open({ embedder: "vertex", embedding, env: { KEY: "dummy" } });
  await tenax.saveMany({ memories: [{ content: "Redis holds the cache" }, { content: "Kafka carries the events" }] });
  expect(await tenax.search({ query: "cache" })).toMatchObject({ mode: "hybrid" });
  expect(await tenax.status()).toMatchObject({ pendingVectors: 0 });
});

it("a compatible server that refuses max_tokens gets max_completion_tokens", async () => {
  const { model, say, work, current } = await withLlm({ provider: "openai-compatible", model: "gpt-5" });
  const message =
    "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.";
  const error = { message, type: "invalid_request_error", param: "max_tokens", code: "unsupported_parameter" };
  model.answer = () =>
    "max_tokens" in model.requests.at(-1).body
      ? Response.json({ error }, { status: 400 })
      : { decisions: [decision("add", "Redis holds the cache.")] };
  await say("We decided that Redis holds the cache");
  await work();
  expect(await current()).toEqual(["Redis holds the cache."]);
  expect(model.requests.at(-1).body).toMatchObject({ max_completion_tokens: 4000 });
});

it.each([
  [{}, true],
  [{ contextTokens: 32_768 }, false],
  [{ model: "large:cloud" }, false],
])("with %o, Ollama's prompts keep to its default window: %s", async (settings, isKept) => {
  const { model, tenax, say, work } = await withLlm(settings);
  const about = (n: number, times: number) =>
    `We decided that service s${n} uses queue q${n}.${` Its consumer retries ${n} times before the alert fires.`.repeat(times)}`;
  for (let n = 0; n < 12; n++) await tenax.save({ content: about(n, 15) });
  for (let n = 0; n < 8; n++) await say(about(n, 60));
  await work();
  const curations = model.requests.filter(({ shown }) => shown.turns);
  const sizes = curations.map(({ body }) => encode(body.messages.map(({ content }) => content).join("\n")).length);
  expect(Math.max(...sizes) <= 3072).toBe(isKept);
  expect(curations.flatMap(({ shown }) => shown.turns)).toHaveLength(8);
  expect(curations.every(({ shown }) => shown.memories.length > 0)).toBe(true);
});
