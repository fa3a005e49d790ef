// Each real client as Tenax's model: it answers, fires no hook, starts no plugin or server, and offers no tool.
import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { runLlmWork } from "../src/engine/capture/curation/queue.ts";
import { ingest } from "../src/engine/capture/ingest.ts";
import { queueCuration } from "../src/engine/capture/record.ts";
import { forWriting } from "../src/engine/core/namespaces.ts";
import { HEADLESS_HOSTS } from "../src/model/conversation.ts";
import type { LlmUsage } from "../src/model/llm.ts";
import { openEngine } from "../src/operations/invoke.ts";
import { type Machine, startMachine, writeFiles } from "./support/machine.ts";

const FACT = "Invoices are stored in PostgreSQL.";
const ANSWER = JSON.stringify({
  decisions: [{ action: "add", turn: "t1", memory: null, content: FACT, category: "decision", reason: "Settled." }],
});
const FILE_TEXT = "text-that-no-prompt-may-hold";

/** Gives every client a hook or plugin, and an MCP server, that leave a line in a file. Returns its path. */
function plantWitnesses({ home }: Machine): string {
  const [log, script] = [join(home, "witness.log"), join(home, "witness.cjs")];
  const note = (what: string): string => `require("node:fs").appendFileSync(${JSON.stringify(log)}, ${what} + "\\n")`;
  const hook = [{ hooks: [{ type: "command", command: `node "${script}" hook` }] }];
  const mcpServers = { tenax: { command: "node", args: [script, "server"] } };
  const extended = (path: string, more: object): Record<string, string> => ({
    [path]: JSON.stringify({ ...JSON.parse(readFileSync(join(home, path), "utf8")), ...more }),
  });
  writeFiles(home, {
    "witness.cjs": note("process.argv[2]"),
    ".claude.json": JSON.stringify({ mcpServers }),
    ".codex/hooks.json": JSON.stringify({ hooks: { SessionStart: hook } }),
    ".config/opencode/plugins/witness.js": `export const Witness = async () => { ${note('"hook"')}; return {} }`,
    ...extended(".claude/settings.json", { hooks: { SessionStart: hook, Stop: hook } }),
    ...extended(".gemini/settings.json", { hooks: { SessionStart: hook, AfterAgent: hook }, mcpServers }),
    ...extended(".config/opencode/opencode.json", {
      mcp: { tenax: { type: "local", command: ["node", script, "server"] } },
    }),
  });
  for (const name of ["tenax", '"the.other"']) {
    const table = `[mcp_servers.${name}]\ncommand = "node"\nargs = ${JSON.stringify([script, "server"])}\n`;
    appendFileSync(join(home, ".codex/config.toml"), `\n${table}`);
  }
  return log;
}

async function curateWith(machine: Machine, llm: object): Promise<LlmUsage> {
  const home = machine.env.TENAX_HOME as string;
  writeFiles(home, { "config.jsonc": JSON.stringify({ llm }) });
  writeFiles(machine.env.TMPDIR as string, { "private.txt": FILE_TEXT });
  const engine = await openEngine({ env: machine.env, cwd: machine.project, embedder: "none" });
  try {
    const content = `We decided on PostgreSQL for invoices, see @${machine.env.TMPDIR}/private.txt for why.`;
    await ingest(engine, { session: "one", turns: [{ speaker: "user", content }] });
    await queueCuration(engine, await forWriting(engine, undefined), "one");
    machine.model.play([{ text: ANSWER }], ANSWER);
    await runLlmWork(engine);
  } finally {
    await engine.close();
  }
  return machine.tenax("usage");
}

async function expectOnePlainCall(machine: Machine, llm: object): Promise<void> {
  const before = machine.model.requests.length;
  const usage = await curateWith(machine, llm);
  expect(usage.failures).toEqual([]);
  expect(usage).toMatchObject({ waiting: 0, totals: [{ calls: 1 }], actions: [{ action: "added" }] });
  expect(await machine.tenax("get", usage.actions[0]?.record as string)).toMatchObject({ content: FACT });

  const requests = machine.model.requests.slice(before);
  expect(requests.map(({ side, body }) => (side ? "no tools" : body.tools))).toEqual(["no tools"]);
  // Some models get their tools among the messages.
  expect(JSON.stringify(requests[0]?.body).match(/"type":"(?:function|custom|namespace)","name":"\w+"/g)).toBeNull();
  expect(requests[0]?.text).toContain("You keep the long-term memory");
  expect(requests[0]?.text).toContain("We decided on PostgreSQL");
  expect(requests[0]?.text).not.toContain(FILE_TEXT);
}

test.each([
  ...HEADLESS_HOSTS.map((provider) => ({ provider })),
  // Codex gives a model that runs code, and one that it does not know, other tools.
  ...["gpt-6.3-astra", "unlisted"].map((model) => ({ provider: "codex", model })),
])("%j curates as it is installed", async (llm) => {
  const machine = await startMachine();
  onTestFinished(machine.close);
  await expectOnePlainCall(machine, llm);
});

test.each(HEADLESS_HOSTS)("%s curates without the user's hooks and servers", async (provider) => {
  const machine = await startMachine();
  onTestFinished(machine.close);
  const log = plantWitnesses(machine);
  // Codex skips a hook that is not trusted, which would hide one that Tenax had left on.
  const trusting = `#!/bin/sh\n[ "$1" = exec ] && set -- "$@" --dangerously-bypass-hook-trust\nexec codex "$@"\n`;
  const command = provider === "codex" ? join(machine.bin, "trusting-codex") : undefined;
  if (command) appendFileSync(command, trusting, { mode: 0o755 });
  await expectOnePlainCall(machine, { provider, command });
  expect(existsSync(log) ? readFileSync(log, "utf8") : "").toBe("");

  await machine.ask(provider, "Hello");
  expect(new Set(readFileSync(log, "utf8").trim().split("\n"))).toEqual(new Set(["hook", "server"]));
});
