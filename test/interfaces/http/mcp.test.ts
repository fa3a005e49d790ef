import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { expect, it, onTestFinished, vi } from "vitest";
import { TOOLS } from "../../../src/interfaces/mcp/tools.ts";
import { operations } from "../../../src/operations/table.ts";
import { listeningServer, serverApp } from "../../support/server.ts";

/** Each request goes to the next server. */
async function mcpClient(urls: string[], token: string, options = {}) {
  let turn = 0;
  const transport = new StreamableHTTPClientTransport(new URL(`${urls[0]}/mcp?namespace=shop`), {
    requestInit: { headers: { Authorization: `Bearer ${token}` } },
    fetch: (url, init) => fetch(String(url).replace(urls[0], urls[turn++ % urls.length]), init),
  });
  const client = new Client({ name: "test-agent", version: "1" }, options);
  await client.connect(transport);
  onTestFinished(() => client.close());
  const call = async (name: string, args = {}) =>
    JSON.parse((await client.callTool({ name, arguments: args })).content[0].text);
  return { client, call };
}

it.each(["legacy", "auto"])("serves a client (%s) from two servers in turn, as the token's caller", async (mode) => {
  const first = await listeningServer();
  const urls = [first.url, (await listeningServer({}, { home: first.home })).url];
  const token = await first.token({ user: "ana", agent: "codex" });
  const options = { versionNegotiation: { mode } };
  const { client, call } = await mcpClient(urls, token, options);
  expect(client.getProtocolEra()).toBe(mode === "auto" ? "modern" : "legacy");
  expect((await client.listTools()).tools.map(({ name }) => name)).toEqual(TOOLS.map(({ name }) => name));
  expect(client.getInstructions()).toContain("cannot see the working directory");

  const { id } = await call("memory_add", { content: "Deploys go through staging." });
  expect(await first.connect(token).get({ id })).toMatchObject({ namespace: "shop", principal: "ana", agent: "codex" });
  expect((await client.readResource({ uri: `tenax://memory/${id}` })).contents[0].text).toContain("staging");
  expect(await call("memory_health")).toMatchObject({ healthy: true, checks: [{ name: "store" }, { name: "model" }] });
  expect(JSON.stringify([await call("memory_health"), await call("memory_stats")])).not.toContain(first.home);

  const stranger = await mcpClient(urls, await first.token({ user: "bo", readOnly: true }), options);
  expect((await stranger.call("memory_get", { memory_id: id })).error).toContain("no memory");
  expect((await stranger.call("memory_add", { content: "The logo is green." })).error).toContain("read-only");
  await expect(mcpClient(urls, "tnx_wrong", options)).rejects.toThrow();
});

it("has no other tool that rests on a local operation", () => {
  expect(TOOLS.filter(({ operation }) => operations[operation].local).map(({ name }) => name)).toEqual([
    "memory_health",
  ]);
});

it("refuses what is no MCP message, and keeps an unforeseen error's text to itself", async () => {
  const { request, engine, logs } = await serverApp({ auth: false });
  const headers = { Accept: "application/json, text/event-stream" };
  for (const raw of ["{", "null", "7", "[]", "{}", '{"jsonrpc":"2.0","id":{},"method":7}'])
    expect((await request("POST", "/mcp", { raw, headers })).status, raw).toBe(400);
  expect((await request("GET", "/mcp", { headers })).status).toBe(405);

  vi.spyOn(engine.store, "seenBy").mockImplementation(() => {
    throw new Error("zebra");
  });
  const body = { jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: "memory_stats", arguments: {} } };
  const { text } = await request("POST", "/mcp", { body, headers });
  expect(text).toContain("failed unexpectedly");
  expect(logs).toContainEqual(expect.objectContaining({ level: "error", operation: "status" }));
  expect(text + JSON.stringify(logs)).not.toContain("zebra");
});
