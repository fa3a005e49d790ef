// What only the OpenCode plugin does: the memory tool, and keeping the context through a compaction.
import { afterAll, beforeAll, expect, it } from "vitest";
import { injectedIn, memoriesOn } from "./support/checks.ts";
import { type Machine, startMachine } from "./support/machine.ts";

const DECISION = "We keep prices in whole cents, because floats lose money.";

let machine: Machine;

beforeAll(async () => {
  machine = await startMachine();
  await machine.tenax("setup", "--apply", "--yes");
  await machine.tenax("save", DECISION, "--category", "decision");
  await machine.tenax("daemon", "start");
});
afterAll(() => machine?.close());

it("offers the memory tool, with every argument optional", async () => {
  const content = "The warehouse closes its books on Fridays";
  const { requests } = await machine.ask("opencode", "Look after the notes.", [
    { tool: "memory", input: { mode: "add", content, tags: "warehouse" } },
    { tool: "memory", input: { mode: "search", query: "How are prices kept?", limit: 1 } },
    { tool: "memory", input: {} },
  ]);
  const { tools, messages } = requests.at(-1).body;
  expect(tools.find((tool) => tool.function.name === "memory").function.parameters.required).toEqual([]);
  expect(messages.filter(({ role }) => role === "tool").map((message) => JSON.parse(message.content))).toMatchObject([
    { success: true, tags: ["warehouse"] },
    { success: true, results: [{ content: DECISION }] },
    { success: true, commands: expect.any(Array) },
  ]);
  expect(await memoriesOn(machine)).toContainEqual(expect.objectContaining({ content, agent: "opencode" }));
});

it("gives the context again after a compaction and on resuming, and only the rules to a sub-agent", async () => {
  const { requests } = await machine.ask("opencode", "Tidy the shop's README.", [
    { tool: "task", input: { description: "Look", prompt: "List the headings.", subagent_type: "general" } },
    { text: "There is one heading." },
    { shell: "echo before the summary", tokens: 99_000 },
    { shell: "echo after the summary" },
    { text: "It is tidy." },
  ]);
  const resumed = await machine.ask("opencode", "Is anything left?", [], { args: ["--continue"] });

  const all = [...requests, ...resumed.requests];
  expect(all.map(({ text }) => text.includes("Some work on the project."))).toEqual([
    false,
    false,
    false,
    true,
    true,
    true,
  ]);
  expect(all.map((request) => injectedIn(request).split(DECISION).length - 1)).toEqual([1, 0, 1, 1, 1, 1]);
});
