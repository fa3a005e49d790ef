// `tenax mcp --tools core`, as set-up and the plugins install it.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { encode } from "gpt-tokenizer";
import { afterAll, expect, it } from "vitest";
import { BIN, ROOT } from "../../../scripts/sandbox.ts";
import { INSTRUCTIONS } from "../../../src/hosts/setup/instructions.ts";
import { sandbox } from "../../support/helpers.ts";

const { env, folder: cwd } = sandbox({ TENAX_NAMESPACE: "shop" });
const client = new Client({ name: "test-agent", version: "1" });
await client.connect(
  new StdioClientTransport({ command: process.execPath, args: [BIN, "mcp", "--tools", "core"], env, cwd }),
);
afterAll(() => client.close());
const { tools } = await client.listTools();
const text = async (name: string, args = {}) => (await client.callTool({ name, arguments: args })).content[0].text;
const lackingIn = (words: string) =>
  (words.match(/\bmemory_(?!ids?\b)[a-z_]+/g) ?? []).filter((name) => !tools.some((tool) => tool.name === name));

it("lists six tools in at most 900 tokens, annotations included", () => {
  expect(tools).toHaveLength(6);
  expect(encode(JSON.stringify(tools)).length).toBeLessThanOrEqual(900);
});

it("is told of no tool that it lacks", async () => {
  const entries = readdirSync(join(ROOT, "integrations"), { recursive: true, withFileTypes: true });
  const shipped = entries
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => readFileSync(join(parentPath, name), "utf8"));
  await text("memory_add", { content: "We use npm for the monorepo" });
  const { notice } = JSON.parse(await text("memory_add", { content: "We switched from npm to pnpm for the monorepo" }));
  expect(notice).toContain("We use npm");
  expect(
    lackingIn([JSON.stringify(tools), client.getInstructions(), INSTRUCTIONS, notice, ...shipped].join("\n")),
  ).toEqual([]);
});

it("is asked for the start block only where no hook gave it, and gets it by recalling without a query", async () => {
  expect(client.getInstructions()).toMatch(
    /<tenax-memory> block.*Only if there is none, call memory_recall without a query/,
  );
  await text("memory_handoff", { summary: "Added retries", working_state: "Back-off is untested" });
  await text("memory_add", { content: "Redis holds the cache", tags: ["unlisted"] });
  expect(await text("memory_recall")).toMatch(/<tenax-memory.*Back-off is untested/s);
  expect(JSON.parse(await text("memory_recall", { query: "Redis cache" })).memories).toMatchObject([
    { tags: ["unlisted"] },
  ]);
});

it("gives a record in full when its id is searched for", async () => {
  const { id, uri } = JSON.parse(await text("memory_add", { content: "Invoices are numbered by year" }));
  expect(JSON.parse(await text("memory_search", { query: id }))).toMatchObject({ id, uri });
});
