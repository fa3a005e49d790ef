// How each real client is pointed at the scripted model, and run without a terminal.
import type { HostName } from "../../src/model/conversation.ts";

export interface Client {
  program: string;
  env(url: string): Record<string, string>;
  /** Its settings, by their path in the home. */
  files(url: string): Record<string, string>;
  /** The prompt comes on stdin. */
  args: string[];
}

const pretty = (value: unknown): string => `${JSON.stringify(value, null, 2)}\n`;

export const CLIENTS: Record<HostName, Client> = {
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
