// What the real clients do that their usual messages and events would not lead one to expect.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { PassThrough } from "node:stream";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { BIN } from "../scripts/sandbox.ts";
import { filesBelow } from "../src/providers/system/folders.ts";
import { listeningServer } from "../test/support/server.ts";
import { injectedIn, memoriesOn } from "./support/checks.ts";
import { type Machine, startMachine, writeFiles } from "./support/machine.ts";
import type { ModelRequest } from "./support/model.ts";

const KNOWN = "We keep prices in whole cents, because floats lose money.";
const UNKNOWN = "We ship only to Norway, because of the customs forms.";
const MIGRATION = `const port = 5432;
if (port === 5432) throw new Error("connection refused on port 5432");
setTimeout(() => {}, 5000);
`;

let machine: Machine;

beforeAll(async () => {
  machine = await startMachine({ "migrate.js": MIGRATION });
  writeFiles(machine.home, {
    ".claude/settings.json": JSON.stringify({ autoMemoryDirectory: "~/notes" }),
    "notes/MEMORY.md": `- ${KNOWN}\n`,
    ".gemini/tmp/shop/memory/MEMORY.md": `- ${KNOWN}\n`,
    ".gemini/tmp/shop/.project_root": machine.project,
  });
  await machine.tenax("setup", "--apply", "--yes", "--host", "claude-code,codex,gemini");
  for (const fact of [KNOWN, UNKNOWN]) await machine.tenax("save", fact, "--category", "decision");
  await machine.tenax("daemon", "start");
});
afterAll(() => machine?.close());

async function turnsOf(host: string): Promise<string[]> {
  await machine.tenax("curate");
  const { session } = (await machine.tenax("transcripts", "list")).transcripts.find(({ agent }) => agent === host);
  return (await machine.tenax("transcripts", "show", session)).turns.map(({ content }) => content);
}

function expectNoRepeat(request: ModelRequest): void {
  expect(request.text).toContain(KNOWN);
  expect(injectedIn(request)).toContain(UNKNOWN);
  expect(injectedIn(request)).not.toContain(KNOWN);
}

describe("claude-code", () => {
  const PROMPT = "Get the migration to run.";
  const TYPED = "Never use axios in this repo, we decided on undici because it streams.";
  const line = (content: string) => `${JSON.stringify({ type: "user", message: { role: "user", content } })}\n`;
  let [requests, transcript, turns]: [ModelRequest[], string, string[]] = [[], "", []];

  beforeAll(async () => {
    const input = new PassThrough();
    input.write(line(PROMPT));
    const script = [
      { tool: "TaskCreate", input: { subject: "Seed the catalogue", description: "After the migration" } },
      { meanwhile: async () => input.write(line(TYPED)) },
      { shell: "node migrate.js" },
      { edit: "migrate.js", from: "const port = 5432;", to: "const port = 5433;" },
      { tool: "Bash", input: { command: "node migrate.js", timeout: 1000 } },
      { meanwhile: async () => input.end() },
      { text: "It still hangs." },
    ];
    const args = [
      "--input-format",
      "stream-json",
      "--output-format",
      "stream-json",
      "--verbose",
      "--allowedTools",
      "TaskCreate",
    ];
    ({ requests } = await machine.ask("claude-code", PROMPT, script, {
      input,
      args,
      env: { CLAUDE_CODE_ENABLE_TODO_TOOLS: "1" },
    }));
    transcript = readFileSync(filesBelow(join(machine.home, ".claude/projects"), 1, /\.jsonl$/)[0], "utf8");
    turns = await turnsOf("claude-code");
  });

  it("has what was typed in mid-turn captured, once", async () => {
    expect(transcript).toContain('"queued_command"');
    expect(turns.slice(0, 3)).toEqual([PROMPT, TYPED, "It still hangs."]);
    expect((await memoriesOn(machine)).filter(({ content }) => content.includes("axios"))).toMatchObject([
      { origin: "said" },
    ]);
  });

  it("proves no fix by a command that timed out", async () => {
    expect(transcript).toContain('"timedOutAfterMs"');
    expect((await memoriesOn(machine)).filter(({ category }) => category === "case")).toEqual([]);
  });

  it("hands its open tasks on", async () => {
    const { text } = await machine.tenax("context");
    expect(text).toContain("To do: Seed the catalogue");
    expect(text).not.toContain("Not answered yet");
  });

  it("is not told what its own memory holds, in a folder of the user's choice", () => expectNoRepeat(requests[0]));
});

it("gemini is not told what its own memory holds", async () => {
  expectNoRepeat((await machine.ask("gemini", "Show the total in the cart.")).requests[0]);
});

it("codex's orders to a sub-agent are not taken for the user's", async () => {
  const delegate = "Always answer in JSON. Never edit files in this repository.";
  const { requests } = await machine.ask("codex", "Count the files.", [{ delegate, steps: [{ shell: "ls" }] }]);
  expect(requests.some(({ delegated }) => delegated)).toBe(true);
  // The agent answers again when it hears from its sub-agent.
  const answers = requests.filter(({ delegated }) => !delegated).slice(1);
  expect(await turnsOf("codex")).toEqual(["Count the files.", ...answers.map(() => "Done.")]);
  expect(JSON.stringify(await memoriesOn(machine))).not.toContain("in JSON");
});

it.each([
  ["gemini", { wait_for_previous: true }],
  ["codex", {}],
] as const)("%s saves on a team's server, with the token of its environment and %o", async (host, more) => {
  const server = await listeningServer();
  const env = { TENAX_URL: server.url, TENAX_TOKEN: await server.token("ada") };
  const script = [{ mcp: "memory_add", input: { content: "The till reads prices at start-up only", ...more } }];
  const args = host === "codex" ? ["-c", 'mcp_servers.tenax.default_tools_approval_mode="approve"'] : [];
  const { requests } = await machine.ask(host, "Note how the till works.", script, { env, args });
  expect(requests.at(-1).text).toMatch(/status\\*":\\*"stored/);
  const { stdout } = await machine.run("node", [BIN, "list", "--json"], { env });
  expect(stdout).toContain("The till reads prices");
  expect(JSON.stringify(await memoriesOn(machine))).not.toContain("The till");
});
