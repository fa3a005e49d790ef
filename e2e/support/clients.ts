// How each real client is pointed at the scripted model, and run without a terminal.
import type { HeadlessHost, HostName } from "../../src/model/conversation.ts";
import type { Toolset } from "./script.ts";

export interface Client {
  program: string;
  env(url: string): Record<string, string>;
  /** Its settings, by their path in the home. */
  files(url: string, project?: string): Record<string, string>;
  /** The prompt comes on stdin, or after `promptFlag`. */
  args: string[];
  promptFlag?: string;
  /** Where its tools are not those of its API's usual client. */
  toolset?: Toolset;
}

const pretty = (value: unknown): string => `${JSON.stringify(value, null, 2)}\n`;

export const CLIENTS: Record<HeadlessHost, Client> = {
  "claude-code": {
    program: "claude",
    env: (url) => ({
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: "dummy",
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      DISABLE_AUTOUPDATER: "1",
    }),
    files: () => ({ ".claude/settings.json": pretty({}) }),
    args: ["-p", "--allowedTools", "Bash,Read,Edit,mcp__tenax"],
  },
  codex: {
    program: "codex",
    env: () => ({ SCRIPTED_KEY: "dummy" }),
    files: (url) => ({
      ".codex/config.toml": [
        'model = "gpt-5.5"',
        'model_provider = "scripted"',
        "",
        "[model_providers.scripted]",
        'name = "Scripted"',
        `base_url = "${url}/v1"`,
        'env_key = "SCRIPTED_KEY"',
        'wire_api = "responses"',
        "",
      ].join("\n"),
    }),
    // A user trusts hooks in Codex's own screen. Tenax never does it for them, so the tests pass the flag.
    args: ["exec", "--trust", "--dangerously-bypass-hook-trust", "-s", "workspace-write"],
  },
  gemini: {
    program: "gemini",
    env: (url) => ({ GEMINI_API_KEY: "dummy", GOOGLE_GEMINI_BASE_URL: url, GEMINI_CLI_TRUST_WORKSPACE: "true" }),
    files: () => ({
      ".gemini/settings.json": pretty({
        model: { name: "gemini-2.5-flash" },
        security: { auth: { selectedType: "gemini-api-key" } },
        privacy: { usageStatisticsEnabled: false },
      }),
    }),
    args: ["--approval-mode", "yolo"],
  },
  opencode: {
    program: "opencode",
    env: () => ({
      OPENCODE_DISABLE_AUTOUPDATE: "1",
      OPENCODE_DISABLE_MODELS_FETCH: "1",
      OPENCODE_DISABLE_DEFAULT_PLUGINS: "1",
      // It would wait over a minute for a package that it fetches on start.
      npm_config_offline: "true",
    }),
    files: (url) => ({
      ".config/opencode/opencode.json": pretty({
        model: "scripted/model",
        provider: {
          scripted: {
            npm: "@ai-sdk/openai-compatible",
            options: { baseURL: `${url}/v1`, apiKey: "dummy" },
            models: { model: { limit: { context: 100_000, output: 4000 } } },
          },
        },
      }),
    }),
    args: ["run"],
  },
};

const piProviders = (url: string): unknown => ({
  scripted: {
    baseUrl: `${url}/v1`,
    api: "openai-completions",
    apiKey: "dummy",
    models: [{ id: "model", name: "model", contextWindow: 200_000 }],
  },
});

const renamed = (record: Record<string, string>, from: RegExp, to: string): Record<string, string> =>
  Object.fromEntries(Object.entries(record).map(([key, value]) => [key.replace(from, to), value]));

/** These need Node 24.16, and run outside the gate. */
const MORE_CLIENTS: Partial<Record<HostName, Client>> = {
  qwen: {
    program: "qwen",
    env: (url) => ({ OPENAI_BASE_URL: `${url}/v1`, OPENAI_API_KEY: "dummy", OPENAI_MODEL: "scripted" }),
    files: () => ({ ".qwen/settings.json": pretty({ privacy: { usageStatisticsEnabled: false } }) }),
    args: ["--auth-type", "openai", "--yolo"],
    toolset: "qwen",
  },
  copilot: {
    program: "copilot",
    env: (url) => ({
      COPILOT_PROVIDER_BASE_URL: `${url}/v1`,
      COPILOT_MODEL: "scripted",
      COPILOT_OFFLINE: "true",
      COPILOT_AUTO_UPDATE: "false",
      // Also trusts the folder, and so its hooks.
      COPILOT_ALLOW_ALL: "true",
    }),
    files: () => ({}),
    args: ["--allow-all-tools"],
    toolset: "copilot",
  },
  pi: {
    program: "pi",
    env: () => ({ PI_OFFLINE: "1" }),
    files: (url) => ({ ".pi/agent/models.json": pretty({ providers: piProviders(url) }) }),
    args: ["-p", "--provider", "scripted", "--model", "model"],
    toolset: "pi",
  },
  openclaw: {
    program: "openclaw",
    env: () => ({}),
    files: (url, workspace) => ({
      ".openclaw/openclaw.json": pretty({
        models: { providers: piProviders(url) },
        agents: { defaults: { model: { primary: "scripted/model" }, workspace, skipBootstrap: true } },
        // A user gives this consent. Tenax never does it for them.
        plugins: { entries: { tenax: { hooks: { allowConversationAccess: true } } } },
      }),
    }),
    args: ["agent", "--local", "--agent", "main"],
    promptFlag: "--message",
    toolset: "openclaw",
  },
  kilo: {
    program: "kilo",
    env: (url) => renamed(CLIENTS.opencode.env(url), /^OPENCODE/, "KILO"),
    files: (url) => renamed(CLIENTS.opencode.files(url), /opencode/g, "kilo"),
    args: ["run", "--auto"],
  },
};

/** `npm run test:e2e -- --more` chooses the second set. */
export const CLIENTS_IN_USE: Partial<Record<HostName, Client>> =
  process.env.E2E_HOSTS === "more" ? MORE_CLIENTS : CLIENTS;
