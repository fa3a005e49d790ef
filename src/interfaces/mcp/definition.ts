// The tools, resources and prompts, for any transport.
import {
  type CallToolResult,
  CLIENT_INFO_META_KEY,
  type Implementation,
  McpServer,
  type ServerContext,
} from "@modelcontextprotocol/server";
import { messageOf } from "../../model/errors.ts";
import { hostOfClient } from "../../model/hosts.ts";
import { packageVersion } from "../../providers/assets.ts";
import { oneLine, shorten } from "../../text/shorten.ts";
import { withGlobal } from "../agent-tools.ts";
import type { Tenax } from "../library.ts";
import { instructionsFor } from "./instructions.ts";
import { registerPrompts } from "./prompts.ts";
import { registerResources } from "./resources.ts";
import { Roots } from "./roots.ts";
import { annotationsOf, callTool, described, type Tool } from "./tool.ts";
import { TOOLS } from "./tools.ts";

/** So that a client holds no stream open for news of them. */
const UNCHANGING = {
  tools: { listChanged: false },
  resources: { listChanged: false },
  prompts: { listChanged: false },
};

function resultOf(value: object | string): CallToolResult {
  return { content: [{ type: "text", text: typeof value === "string" ? value : JSON.stringify(value) }] };
}

export interface Surroundings {
  /** `cwd` is the folder that a local client works in. */
  open(cwd?: string): Promise<Tenax>;
  /** Hears of each tool call as it starts. */
  track?(call: Promise<unknown>): void;
  /** The client is on another machine: there is no folder to go by, and no local operation. */
  isRemote?: boolean;
}

export function createServer(surroundings: Surroundings): McpServer {
  const { track, isRemote = false } = surroundings;
  const server = new McpServer(
    { name: "tenax", version: packageVersion() },
    { instructions: instructionsFor(isRemote), capabilities: isRemote ? UNCHANGING : undefined },
  );
  const roots = isRemote ? undefined : new Roots(server);
  const open = async (): Promise<Tenax> => withGlobal(await surroundings.open(await roots?.folder()));
  const pickedUp = new Map<string | undefined, string>();
  const answer = async (tool: Tool, args: object, { mcpReq }: ServerContext): Promise<CallToolResult> => {
    try {
      // The newer protocol names the client in each request, and the older one once.
      const envelope: { [CLIENT_INFO_META_KEY]?: Implementation } = mcpReq.envelope ?? {};
      const info = envelope[CLIENT_INFO_META_KEY] ?? server.server.getClientVersion();
      const client = shorten(oneLine(info?.name ?? ""), 64) || "mcp";
      // Under its hooks' name, so that what it saves and hands over belongs to their session.
      const agent = hostOfClient(client) ?? client;
      return resultOf(await callTool(tool, args, { tenax: await open(), agent, pickedUp, isRemote }));
    } catch (error) {
      return { ...resultOf({ error: messageOf(error) }), isError: true };
    }
  };
  for (const tool of TOOLS) {
    const config = {
      title: tool.title,
      description: tool.description,
      inputSchema: described(tool),
      annotations: annotationsOf(tool),
    };
    server.registerTool(tool.name, config, (args, context) => {
      const request = roots?.requestFor(context);
      if (request) return request;
      const call = answer(tool, args, context);
      track?.(call);
      return call;
    });
  }
  registerResources(server, open);
  registerPrompts(server, open);
  return server;
}
