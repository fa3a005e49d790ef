import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod/mini";
import { decodeUtf8 } from "../../providers/files/decode.ts";
import type { Environment } from "../../providers/system/environment.ts";
import type { AgentMode, Headless, ModelMode } from "../adapter.ts";
import { counter, matchingRows, modelFlag } from "../shared/cli-output.ts";
import { codexFolder } from "./adapter.ts";

const Message = z.object({ item: z.object({ type: z.literal("agent_message"), text: z.string() }) });
const Completion = z.object({ usage: z.object({ input_tokens: counter(), output_tokens: counter() }) });
const Failure = z.object({ type: z.literal("turn.failed"), error: z.object({ message: z.string() }) });

const FEATURES_OFF = [
  ...["hooks", "plugins", "apps", "memories", "unbounded_connection_retries", "shell_snapshot"],
  ...["shell_tool", "view_image", "image_generation", "multi_agent", "goals", "sleep_tool", "tool_suggest"],
  ...["browser_use", "computer_use", "model_catalog_lookup"],
];

const Catalogue = z.object({ models: z.array(z.looseObject({})) });
const CATALOGUE = "models.json";
const NO_TOOLS = {
  apply_patch_tool_type: null,
  tool_mode: null,
  multi_agent_version: null,
  supports_search_tool: false,
  experimental_supported_tools: [],
};

/** The other tools have no switch: they come with a model's entry in the catalogue. */
function withoutTools(printed: string): string {
  const [catalogue] = matchingRows([printed], Catalogue);
  if (!catalogue) throw new Error("`codex debug models` listed no models, so its tools cannot be switched off");
  return JSON.stringify({ models: catalogue.models.map((entry) => ({ ...entry, ...NO_TOOLS })) });
}

/** Codex has no switch for all servers, and refuses to disable one that it does not have. */
async function serversOff(env: Environment): Promise<string> {
  const path = join(codexFolder(env), "config.toml");
  const { parse } = await import("@decimalturn/toml-patch");
  const config: { mcp_servers?: object } = existsSync(path) ? parse(decodeUtf8(readFileSync(path), path)) : {};
  const entries = Object.keys(config.mcp_servers ?? {}).map((name) => `${JSON.stringify(name)}={enabled=false}`);
  return `mcp_servers={${entries.join(",")}}`;
}

const asModel: ModelMode = {
  async start({ model, folder, instructionsFile, env, query }) {
    // Codex refuses to disable a feature that its version does not have.
    const known = (await query(["features", "list"])).split(/\s+/);
    const overrides = [
      await serversOff(env),
      "web_search=disabled",
      "tools.experimental_request_user_input.enabled=false",
      "notify=[]",
      `model_catalog_json=${JSON.stringify(join(folder, CATALOGUE))}`,
      "project_doc_max_bytes=0",
      `model_instructions_file=${JSON.stringify(instructionsFile)}`,
    ];
    return {
      args: [
        ...["exec", "--json", "--ephemeral", "--skip-git-repo-check", "-s", "read-only", ...modelFlag(model)],
        ...FEATURES_OFF.filter((name) => known.includes(name)).flatMap((name) => ["--disable", name]),
        ...overrides.flatMap((override) => ["-c", override]),
        "-",
      ],
      files: { [CATALOGUE]: withoutTools(await query(["debug", "models"])) },
    };
  },

  read(stdout) {
    const lines = stdout.split("\n");
    const [failure] = matchingRows(lines, Failure);
    if (failure) return { error: failure.error.message };
    const text = matchingRows(lines, Message).at(-1)?.item.text;
    const usage = matchingRows(lines, Completion).at(-1)?.usage;
    return text ? { text, inputTokens: usage?.input_tokens, outputTokens: usage?.output_tokens } : undefined;
  },
};

const PERMISSIONS = {
  edit: ["-s", "workspace-write"],
  all: ["--dangerously-bypass-approvals-and-sandbox"],
};

const asAgent: AgentMode = {
  reportsDollars: false,

  start: ({ access, model }) => ({ args: ["exec", "--json", ...PERMISSIONS[access], ...modelFlag(model)] }),

  read(line) {
    const [[message], [failure], [end]] = [
      matchingRows([line], Message),
      matchingRows([line], Failure),
      matchingRows([line], Completion),
    ];
    if (message) return { text: message.item.text };
    if (failure) return { error: failure.error.message };
    return end && { spent: { inputTokens: end.usage.input_tokens, outputTokens: end.usage.output_tokens } };
  },
};

export const headless: Headless = { model: asModel, agent: asAgent };
