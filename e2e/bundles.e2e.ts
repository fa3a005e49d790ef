// The Claude Code plugin and the Gemini extension, installed by their hosts' own commands and with no set-up.
import { cpSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { BIN, ROOT } from "../scripts/sandbox.ts";
import { listeningServer } from "../test/support/server.ts";
import { doctorOn, injectedIn, SEARCH_RESULT } from "./support/checks.ts";
import { type Machine, startMachine } from "./support/machine.ts";

const DECISION = "We keep prices in whole cents, because floats lose money.";

const BUNDLES = [
  {
    host: "claude-code",
    program: "claude",
    validate: [
      ["plugin", "validate", "./claude-code"],
      ["plugin", "validate", "."],
    ],
    install: [
      ["plugin", "marketplace", "add", "./"],
      ["plugin", "install", "tenax@tenax"],
    ],
    uninstall: ["plugin", "uninstall", "tenax@tenax"],
    copies: ".claude/plugins/cache",
    call: { tool: "mcp__plugin_tenax_tenax__memory_search", input: {} },
    args: ["--allowedTools", "mcp__plugin_tenax_tenax"],
  },
  {
    host: "gemini",
    program: "gemini",
    validate: [["extensions", "validate", "./gemini"]],
    install: [["extensions", "install", "./gemini", "--consent"]],
    uninstall: ["extensions", "uninstall", "tenax"],
    copies: ".gemini/extensions",
    call: { mcp: "memory_search", input: {} },
    args: [],
  },
];

let machine: Machine;
let integrations: string;

beforeAll(async () => {
  machine = await startMachine();
  integrations = join(machine.home, "integrations");
  cpSync(join(ROOT, "integrations"), integrations, { recursive: true });
  symlinkSync(BIN, join(machine.bin, "tenax"));
  await machine.tenax("save", DECISION, "--category", "decision");
  await machine.tenax("daemon", "start");
});
afterAll(() => machine?.close());

describe.each(BUNDLES)(
  "the bundle for $host",
  ({ host, program, validate, install, uninstall, copies, call, args }) => {
    async function succeed(words: string[]) {
      const { code, stdout, stderr } = await machine.run(program, words, { cwd: integrations });
      expect(code, stdout + stderr).toBe(0);
      return stdout + stderr;
    }

    it("passes its host's validation", async () => {
      for (const words of validate) expect(await succeed(words)).toMatch(/Validation passed$|successfully validated/m);
    });

    it("fires its hooks and connects its MCP server, once installed", async () => {
      for (const words of install) await succeed(words);
      const { requests } = await machine.ask(host, "Show the total in the cart.", [call], { args });
      expect(injectedIn(requests[0])).toContain(DECISION);
      expect(requests.map(({ text }) => SEARCH_RESULT.test(text))).toEqual([false, true]);
      expect(await doctorOn(machine, host)).toMatch(/^Set up by the (plugin|extension) .* A hook last fired at /);
    });

    it.runIf(host === "gemini")("passes a team's token to its MCP server", async () => {
      const server = await listeningServer();
      const env = { TENAX_URL: server.url, TENAX_TOKEN: await server.token("ada") };
      const { requests } = await machine.ask(host, "What does the team know?", [call], { env });
      expect(requests.at(-1).text).toMatch(SEARCH_RESULT);
    });

    it("is reported when the installed copy has older hooks, until it is installed again", async () => {
      const folder = join(machine.home, copies);
      const name = readdirSync(folder, { recursive: true, encoding: "utf8" }).find((each) =>
        each.endsWith("hooks.json"),
      );
      const path = join(folder, name);
      writeFileSync(path, readFileSync(path, "utf8").replace(/\|(?:Read|read_file)/, ""));
      expect(await doctorOn(machine, host)).toContain("hooks are out of date");
      for (const words of [uninstall, install.at(-1)]) await succeed(words);
      expect(await doctorOn(machine, host)).not.toContain("out of date");
    });
  },
);
