// What is particular to Qwen Code, Copilot CLI, pi, OpenClaw and Kilo Code. The relay tests the rest.
import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { BIN } from "../../scripts/sandbox.ts";
import { injectedIn, memoriesOn, times } from "../support/checks.ts";
import { type Machine, startMachine, writeFiles } from "../support/machine.ts";
import type { ModelRequest } from "../support/model.ts";

const RULE = "Never push until I say so";
const KNOWN = "Always write dates in ISO format";

/** `own` is a file that the client gives its model by itself: its built-in memory, where it has one. */
const HOSTS = [
  { host: "qwen", file: "db/pool.js", fact: "The size must stay at 5", own: ".qwen/memories/MEMORY.md" },
  {
    host: "copilot",
    file: "web/cart.js",
    fact: "Totals are rounded down on purpose",
    own: "code/shop/.github/copilot-instructions.md",
  },
  { host: "pi", file: "jobs/mail.js", fact: "The sender's address is agreed with legal", own: "code/CLAUDE.md" },
  {
    host: "openclaw",
    file: "cli/seed.js",
    fact: "Running this twice empties the catalogue",
    own: "code/shop/MEMORY.md",
  },
  { host: "kilo", file: "api/tax.js", fact: "Rates are looked up by postcode", own: "code/shop/AGENTS.md" },
] as const;

let machine: Machine;

beforeAll(async () => {
  machine = await startMachine(Object.fromEntries(HOSTS.map(({ file }) => [file, "const size = 5;\n"])));
  await machine.tenax("setup", "--apply", "--yes");
  // Copilot also runs a project's hooks for Claude Code.
  symlinkSync(BIN, join(machine.bin, "tenax"));
  await machine.tenax("setup", "--apply", "--yes", "--host", "claude-code", "--scope", "project");
  for (const rule of [RULE, KNOWN]) await machine.tenax("save", rule, "--category", "preference");
  await machine.tenax("daemon", "start");
});
afterAll(() => machine?.close());

describe.each(HOSTS)("$host", ({ host, file, fact, own }) => {
  let requests: ModelRequest[];

  beforeAll(async () => {
    writeFiles(machine.home, { [own]: `- ${KNOWN}\n` });
    const script = [
      // Saved now, so that the start block cannot have given it.
      { meanwhile: () => machine.tenax("save", fact, "--category", "decision", "--files", file) },
      { read: "README.md" },
      { read: file },
      { mcp: "memory_add", input: { content: `The folder ${file} is looked after by the ${host} team` } },
    ];
    ({ requests } = await machine.ask(host, `Tidy the headings of the manual for ${host}.`, script));
    writeFiles(machine.home, { [own]: "" });
  });

  it("starts with the rules, and gives a file's memories when the agent reads it", () => {
    expect(requests.slice(0, 4).map(times(RULE))).toEqual([1, 1, 1, 1]);
    expect(requests.slice(0, 4).map(times(fact))).toEqual([0, 0, 1, 1]);
  });

  it("does not repeat what the client's own file has said", () => {
    expect(requests[0].text).toContain(KNOWN);
    expect(injectedIn(requests[0])).not.toContain(KNOWN);
  });

  it("files what the model saves under its name, in the project", async () => {
    const saved = (await memoriesOn(machine)).filter(({ content }) => content.includes(`the ${host} team`));
    expect(saved).toMatchObject([{ agent: host, namespace: "shop" }]);
  });
});

it("each session is filed once, under its true host", async () => {
  const agents = async () => (await machine.tenax("session", "list")).sessions.map(({ agent }) => agent).sort();
  await expect.poll(agents).toEqual(HOSTS.map(({ host }) => host).sort());
});

it.each(["copilot", "kilo"] as const)("%s starts a sub-agent with the rules", async (host) => {
  const script = [{ delegate: "Count the lines of one file.", steps: [{ read: "README.md" }] }];
  const { requests } = await machine.ask(host, "See how long the manual is.", script);
  expect(requests.filter(({ delegated }) => delegated).map(times(RULE))).toEqual([1, 1]);
});

it("a backfill finds each client's conversations", async () => {
  const env = { TENAX_HOME: join(machine.home, "second"), TENAX_DAEMON: "off", TENAX_EMBEDDER: "none" };
  await machine.run("node", [BIN, "curate", "--auto", "--yes"], { env });
  const { transcripts } = JSON.parse(
    (await machine.run("node", [BIN, "transcripts", "list", "--json"], { env })).stdout,
  );
  expect(new Set(transcripts.map(({ agent }) => agent))).toEqual(new Set(HOSTS.map(({ host }) => host)));
});

it("pi leads with the session's goal after a compaction", async () => {
  const goal = "Sort the glossary of the manual, and leave its tables alone.";
  writeFiles(machine.home, { ".pi/agent/settings.json": JSON.stringify({ compaction: { keepRecentTokens: 1 } }) });
  await machine.ask("pi", goal, [{ read: "README.md" }, { text: "Half of it is sorted.", tokens: 195_000 }]);
  const { requests } = await machine.ask("pi", "go on", [], { args: ["--continue"] });
  expect(injectedIn(requests[0])).toContain(`## This Session, Before It Was Compacted\nGoal: ${goal}`);
});

it("OpenClaw keeps the start block in a later turn", async () => {
  const { requests } = await machine.ask("openclaw", "And now the footnotes, please.");
  expect(requests.map(times(RULE))).toEqual([1]);
});

it.each(["qwen", "copilot"] as const)("%s still runs its tools when the hooks' program is gone", async (host) => {
  for (const name of [".qwen/settings.json", ".copilot/hooks/tenax.json"])
    writeFiles(machine.home, {
      [name]: readFileSync(join(machine.home, name), "utf8").replaceAll(BIN, "/gone/tenax.cjs"),
    });
  const { requests } = await machine.ask(host, "Multiply them.", [{ shell: "echo $((617 * 2))" }]);
  expect(injectedIn(requests[0])).toBe("");
  expect(requests[1].text).toContain("1234");
});
