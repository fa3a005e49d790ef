// In each client: a file brings its memories, a sub-agent starts with the rules, and a compaction keeps the goal.
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { injectedIn, times } from "./support/checks.ts";
import { type Machine, startMachine } from "./support/machine.ts";
import type { ModelRequest } from "./support/model.ts";

const RULE = "Never push until I say so";
const SUMMARY = "<state_snapshot>Some work on the project.</state_snapshot>";

/** `full` is a request's size that makes the client compact. */
const HOSTS = [
  { host: "claude-code", file: "db/pool.js", fact: "The size must stay at 5", full: 995_000 },
  { host: "codex", file: "web/cart.js", fact: "Totals are rounded down on purpose", full: 270_000 },
  { host: "gemini", file: "jobs/mail.js", fact: "The sender's address is agreed with legal", full: 900_000 },
  { host: "opencode", file: "cli/seed.js", fact: "Running this twice empties the catalogue", full: 99_000 },
] as const;

let machine: Machine;

beforeAll(async () => {
  machine = await startMachine(Object.fromEntries(HOSTS.map(({ file }) => [file, "const size = 5;\n"])));
  await machine.tenax("setup", "--apply", "--yes");
  await machine.tenax("save", RULE, "--category", "preference");
  await machine.tenax("daemon", "start");
});
afterAll(() => machine?.close());

describe.each(HOSTS)("$host", ({ host, file, fact, full }) => {
  const goal = `Tidy the headings of the manual for ${host}, and leave its tables alone.`;
  const compaction = [
    { shell: "echo before the summary", tokens: full },
    // Claude Code offers its tools when it asks for the summary, so that takes a step.
    ...(host === "claude-code" ? [{ text: SUMMARY }] : []),
  ];
  let requests: ModelRequest[];

  beforeAll(async () => {
    const script = [
      // Saved now, so that the start block cannot have given it.
      { meanwhile: () => machine.tenax("save", fact, "--category", "decision", "--files", file) },
      { delegate: "Count the lines of one file.", steps: [{ read: file }] },
      { read: "README.md" },
      { read: file },
      { shell: `cat ${file}` },
      ...(host === "gemini" ? [] : compaction),
    ];
    ({ requests } = await machine.ask(host, goal, script, { aside: SUMMARY }));
  });

  it("starts a sub-agent with the rules, and gives it the memories of a file that it reads", () => {
    const own = requests.filter(({ delegated }) => delegated);
    expect(own.map(times(RULE))).toEqual([1, 1]);
    expect(own.map(times(fact))).toEqual([0, 1]);
  });

  it("gives the agent a file's memories when it first reads that file", () => {
    const own = requests.filter(({ delegated }) => !delegated).slice(0, 5);
    expect(own.map(times(fact))).toEqual([0, 0, 0, 1, 1]);
    expect(own.map(times(RULE))).toEqual([1, 1, 1, 1, 1]);
  });

  it("leads with the session's goal after a compaction", async () => {
    let last = requests.at(-1);
    // Gemini CLI compresses only earlier turns, and fires no event for it. Capture finds it in the transcript.
    for (const script of host === "gemini" ? [compaction, []] : [])
      last = (await machine.ask(host, "go on", script, { args: ["--resume", "latest"], aside: SUMMARY })).requests.at(
        -1,
      );
    expect(last.text).toContain("Some work on the project.");
    expect(injectedIn(last)).toContain(`## This Session, Before It Was Compacted\nGoal: ${goal}`);
    expect(injectedIn(last).split("Before It Was Compacted")[1]).toContain(RULE);
  });
});
