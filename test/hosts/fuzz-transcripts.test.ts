import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { ADAPTERS } from "../../src/hosts/registry.ts";
import { damage, damaged, PATIENCE, runs, swapped, swaps } from "../importers/seeded.ts";
import { temporaryFolder } from "../support/helpers.ts";
import {
  addToOpencode,
  type Beat,
  claudeRows,
  codexRows,
  copilotRows,
  cursorRows,
  geminiRows,
  lines,
  opencodeMessages,
  piRows,
  qwenRows,
  REPAIR,
} from "../support/transcripts.ts";

vi.setConfig({ testTimeout: PATIENCE });

const folder = temporaryFolder();
const BEATS: Beat[] = [{ user: "Mend the build, s'il vous plaît" }, ...REPAIR.slice(0, 3), { agent: "Done." }];
const timestamp = "2026-01-01T00:00:00Z";
const oldCodex = (payload: object) => ({ timestamp, type: "response_item", payload });
const ROWS = {
  "claude-code": claudeRows(BEATS, "/shop"),
  codex: [
    ...codexRows(BEATS, "/shop"),
    { timestamp, type: "turn_context", payload: { cwd: "/shop/api" } },
    oldCodex({ type: "function_call", call_id: "c", name: "shell", arguments: '{"command":["make"]}' }),
    oldCodex({ type: "function_call_output", call_id: "c", output: '{"output":"ok","metadata":{"exit_code":0}}' }),
  ],
  gemini: geminiRows(BEATS, "/shop"),
  qwen: qwenRows(BEATS, "/shop"),
  copilot: copilotRows(BEATS, "/shop"),
  pi: piRows(BEATS, "/shop"),
  // Without a time of their own, steps get the file's, which changes as it grows.
  cursor: cursorRows(BEATS, "/shop").map((row) => ({ ...row, timestamp })),
};
const DOCUMENTS = {
  gemini: { ...ROWS.gemini[0], messages: ROWS.gemini.slice(1) },
  opencode: { info: { id: "s1", directory: "/shop" }, messages: opencodeMessages(BEATS, "/shop") },
};

async function stepsIn(host: string, path: string, state = { watermark: undefined }) {
  const steps: object[] = [];
  const reader = await ADAPTERS[host].transcripts();
  let batches = 0;
  for (const { key, cwd = "" } of await reader.describe(path))
    expect([typeof key, typeof cwd]).toEqual(["string", "string"]);
  for await (const batch of reader.read({ host, path, key: "s1" }, state.watermark)) {
    expect(++batches).toBeLessThan(100);
    state.watermark = batch.watermark;
    steps.push(...batch.steps);
  }
  for (const { at, kind, content, command, path: edited, open } of steps) {
    expect(at).toMatch(/^\d{4}-.*Z$/);
    expect({ message: content, command, edit: edited, todos: open?.join(), compaction: "" }[kind]).toBeTypeOf("string");
  }
  return steps;
}

function written(name: string, content: string | Buffer) {
  writeFileSync(join(folder, name), content);
  return join(folder, name);
}

test.each(Object.entries(ROWS))("a transcript of %s may hold any value and any damage", async (host, rows) => {
  const property = fc.asyncProperty(swaps, damage, async (changes, cuts) => {
    await stepsIn(host, written("a.jsonl", lines(swapped(rows, changes))));
    await stepsIn(host, written("a.jsonl", damaged(lines(rows), cuts)));
  });
  await fc.assert(property, runs(40));
});

test.each(Object.entries(DOCUMENTS))("a document of %s may hold any value", async (host, document) => {
  const property = fc.asyncProperty(swaps, async (changes) => {
    await stepsIn(host, written("a.json", JSON.stringify(swapped(document, changes))));
  });
  await fc.assert(property, runs(40));
});

test("OpenCode's database may hold any value, and is read once", async () => {
  const property = fc.asyncProperty(swaps, async (changes) => {
    const [path, state, { messages }] = [join(folder, "a.db"), { watermark: undefined }, DOCUMENTS.opencode];
    rmSync(path, { force: true });
    const changed = swapped(
      messages.map(({ parts }) => parts[0]),
      changes,
    );
    addToOpencode(
      path,
      messages.map(({ info }, index) => ({ info, parts: [changed[index]] })),
      "/shop",
    );
    await stepsIn("opencode", path, state);
    expect(await stepsIn("opencode", path, state)).toEqual([]);
  });
  await fc.assert(property, runs(5));
});

test.each(Object.entries(ROWS))(
  "a transcript of %s reads the same while it grows as when it is whole",
  async (host, rows) => {
    const places = fc.array(fc.nat(99_999), { minLength: 1, maxLength: 4 });
    const property = fc.asyncProperty(places, fc.constantFrom("\n", "\r\n"), async (cuts, ending) => {
      const bytes = Buffer.from(lines(rows).replaceAll("\n", ending));
      const [state, steps] = [{ watermark: undefined }, [] as object[]];
      for (const end of [...cuts.map((cut) => cut % bytes.length).sort((a, b) => a - b), bytes.length])
        steps.push(...(await stepsIn(host, written("a.jsonl", bytes.subarray(0, end)), state)));
      // Cursor's rows have no times, so its steps get the file's.
      const bare = (list) => list.map(({ folder: _, at, ...step }) => (host === "cursor" ? step : { ...step, at }));
      expect(bare(steps)).toEqual(bare(await stepsIn(host, written("a.jsonl", bytes))));
    });
    await fc.assert(property, runs(20));
  },
);
