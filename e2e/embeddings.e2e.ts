// Each cloud's real AI SDK package, through the built program, against a mock with dummy static credentials.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { inSandbox } from "../scripts/sandbox.ts";
import { embeddingEndpoint } from "../test/support/embedding.ts";
import { sandbox } from "../test/support/helpers.ts";

const FACT = "Invoices are stored in PostgreSQL";
const KEY = "dummy-key-for-a-mock";
const ENV = { MOCK_KEY: KEY, AWS_ACCESS_KEY_ID: "DUMMYKEYID", AWS_SECRET_ACCESS_KEY: KEY };
const keyed = { apiKeyEnv: "MOCK_KEY" };

const CLOUDS = [
  {
    embedder: "bedrock",
    settings: { region: "eu-west-1" },
    path: "/model/amazon.titan-embed-text-v2%3A0/invoke",
    headers: {
      authorization: expect.stringMatching(/^AWS4-HMAC-SHA256 Credential=DUMMYKEYID\/\d+\/eu-west-1\/bedrock\//),
    },
  },
  {
    embedder: "bedrock",
    settings: { ...keyed, region: "eu-west-1", model: "cohere.embed-v4", dimensions: 512 },
    path: "/model/cohere.embed-v4/invoke",
    headers: { authorization: `Bearer ${KEY}` },
  },
  {
    embedder: "vertex",
    settings: keyed,
    path: "/models/text-embedding-005:predict",
    headers: { "x-goog-api-key": KEY },
  },
  { embedder: "azure", settings: { ...keyed, model: "mine" }, path: "/openai/embeddings", headers: { "api-key": KEY } },
  {
    embedder: "azure",
    settings: { ...keyed, model: "mine", apiVersion: "2024-10-21" },
    path: "/openai/deployments/mine/embeddings?api-version=2024-10-21",
    headers: { "api-key": KEY },
  },
];

test.each(CLOUDS)("$embedder at $path", ({ embedder, settings, path, headers }) =>
  inSandbox(async (folder) => {
    const endpoint = await embeddingEndpoint();
    const { home, tenax, json } = sandbox({ ...ENV, TENAX_EMBEDDER: embedder }, folder);
    // The mock's own size is another, so a size that did not reach it would be refused.
    const embedding = { baseUrl: endpoint.url, dimensions: 1024, waitMs: 60_000, ...settings };
    mkdirSync(home, { recursive: true });
    writeFileSync(join(home, "config.jsonc"), JSON.stringify({ embedding }));

    endpoint.reply = () => endpoint.requests.length === 1 && { status: 429, headers: { "retry-after": "0" } };
    expect(await tenax(["save", FACT, "--project", "global"])).toMatchObject({ code: 0, stderr: "" });
    expect(await json(["search", "invoices"])).toMatchObject({ mode: "hybrid", hits: [{ content: FACT }] });
    expect(endpoint.requests.at(-1)).toMatchObject({ path, headers, texts: ["invoices"] });

    const message = `Bad key ${KEY}`;
    endpoint.reply = () => ({ status: 403, body: { message, error: { message, code: 403, status: "DENIED" } } });
    const refused = await tenax(["save", "Refunds need two approvals"]);
    expect(refused).toMatchObject({ code: 0, stderr: expect.stringContaining("HTTP 403: Bad key [REDACTED]") });
    expect((await json(["status"])).pendingVectors).toBe(1);
  }),
);
