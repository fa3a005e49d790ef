import { basename } from "node:path";
import { pathToFileURL } from "node:url";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { expect, it, onTestFinished } from "vitest";
import { BIN } from "../../../scripts/sandbox.ts";
import { repository, sandbox, temporaryFolder } from "../../support/helpers.ts";

const PROTOCOLS = { older: {}, newer: { versionNegotiation: { mode: { pin: "2026-07-28" } } } };

async function connect(protocol: keyof typeof PROTOCOLS, folders: () => string[]) {
  const capabilities = { roots: { listChanged: true } };
  const client = new Client({ name: "editor", version: "1" }, { ...PROTOCOLS[protocol], capabilities });
  client.setRequestHandler("roots/list", () => ({
    roots: folders().map((folder) => ({ uri: pathToFileURL(folder).href })),
  }));
  const [{ env }, cwd] = [sandbox(), temporaryFolder()];
  await client.connect(new StdioClientTransport({ command: process.execPath, args: [BIN, "mcp"], env, cwd }));
  onTestFinished(() => client.close());
  const call = async (name: string, args = {}) =>
    JSON.parse((await client.callTool({ name, arguments: args })).content[0].text);
  return { client, call };
}

it.each(["older", "newer"] as const)("follows the client's roots in the %s protocol", async (protocol) => {
  const shop = repository();
  let folders = [`${shop}-gone`, temporaryFolder(), shop];
  const { client, call } = await connect(protocol, () => folders);
  expect(await call("memory_add", { content: "Redis holds the cache" })).toMatchObject({ namespace: basename(shop) });
  expect(await call("memory_search", { query: "Redis" })).toMatchObject({ count: 1 });
  folders = [repository()];
  if (protocol === "older") await client.sendRootsListChanged();
  expect(await call("memory_search", { query: "Redis" })).toMatchObject({ count: 0 });
});

it("falls back on the working directory when the client gives no answer", async () => {
  const { call } = await connect("older", () => {
    throw new Error("no workspace");
  });
  expect(await call("memory_add", { content: "I live in Lisbon" })).toMatchObject({ namespace: "global" });
});
