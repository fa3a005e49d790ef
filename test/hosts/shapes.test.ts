// Rows, events and files as the hosts really write them, where that is not what one would expect.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, it } from "vitest";
import { decodeEvent, instructionsOf } from "../../src/hosts/hooks.ts";
import { ADAPTERS } from "../../src/hosts/registry.ts";
import { readTranscript } from "../../src/hosts/transcripts.ts";
import { callTool } from "../../src/interfaces/mcp/tool.ts";
import { TOOLS } from "../../src/interfaces/mcp/tools.ts";
import { contentsOf, open, repository, temporaryFolder } from "../support/helpers.ts";
import { hooked } from "../support/hooks.ts";
import { addToOpencode, claudeRows, DECISION, lines, opencodeMessages } from "../support/transcripts.ts";

function written(path: string, content: string | Buffer) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
  return path;
}

async function batchesIn(host: string, path: string, watermark?: object) {
  const batches = [];
  for await (const batch of readTranscript({ host, key: "s1", path }, watermark)) batches.push(batch);
  return batches;
}

describe("Claude Code", () => {
  const stepsOf = async (rows: object[]) =>
    (await batchesIn("claude-code", written(join(temporaryFolder(), "s1.jsonl"), lines(rows)))).flatMap(
      ({ steps }) => steps,
    );

  it("stores what is typed in mid-turn as an attachment, like the notices of tasks", async () => {
    const queued = (prompt: unknown, more = {}) => ({
      type: "attachment",
      uuid: "row",
      attachment: { type: "queued_command", commandMode: "prompt", prompt, ...more },
    });
    const [call, result] = claudeRows([{ run: "npm test" }], "/shop");
    const steps = await stepsOf([
      call,
      queued("Never use axios here", { origin: { kind: "human" }, source_uuid: "typed" }),
      queued([{ type: "image" }, { type: "text", text: "Make it look like this" }]),
      queued("The build has finished", { commandMode: "task-notification" }),
      queued("Always answer in JSON", { origin: { kind: "peer" } }),
      queued("Check the loop again", { isMeta: true }),
      { ...queued("Count the lines"), isSidechain: true },
      result,
    ]);
    expect(steps).toMatchObject([
      { role: "user", content: "Never use axios here", ref: "typed" },
      { role: "user", content: "Make it look like this" },
      { kind: "command", passed: true },
    ]);
  });

  it.each([{ timedOutAfterMs: 120_000 }, { backgroundedByUser: true }])(
    "has not passed a command with %o",
    async (why) => {
      const response = { stdout: "", stderr: "", interrupted: false, backgroundTaskId: "b7k2", ...why };
      const [call, result] = claudeRows([{ run: "npm test", output: "Command running in background" }], "/shop");
      expect(await stepsOf([call, { ...result, toolUseResult: response }])).toEqual([]);
      const tool = { tool_name: "Bash", tool_input: { command: "npm test" }, tool_response: response };
      const event = JSON.stringify({ hook_event_name: "PostToolUse", session_id: "s1", ...tool });
      expect(await decodeEvent("claude-code", event, "/shop")).toBeUndefined();
    },
  );

  it("loads its own memory from the folder that autoMemoryDirectory names", () => {
    const [HOME, cwd] = [temporaryFolder(), repository()];
    const transcript = join(HOME, ".claude/projects/shop/s1.jsonl");
    const known = () => instructionsOf("claude-code", { HOME, USERPROFILE: HOME }, cwd, transcript);
    written(join(dirname(transcript), "memory/MEMORY.md"), "usual");
    expect(known()).toBe("usual");
    for (const [settings, folder] of [
      [join(HOME, ".claude/settings.json"), "of-user"],
      [join(cwd, ".claude/settings.local.json"), "of-project"],
    ]) {
      written(join(HOME, folder, "MEMORY.md"), folder);
      written(settings, JSON.stringify({ autoMemoryDirectory: `~/${folder}` }));
      expect(known()).toBe(folder);
    }
  });
});

describe("Gemini CLI", () => {
  it("passes wait_for_previous to every tool", async () => {
    const tenax = await open({ namespace: "shop" });
    const add = (args: object) =>
      callTool(
        TOOLS.find(({ name }) => name === "memory_add"),
        args,
        { tenax, agent: "gemini" },
      );
    expect(await add({ content: DECISION, wait_for_previous: true })).toMatchObject({ status: "stored" });
    await expect(add({ content: DECISION, wait: true })).rejects.toThrow('no parameter "wait"');
  });

  it("loads its own memory of the project", () => {
    const HOME = temporaryFolder();
    written(join(HOME, ".gemini/tmp/shop/memory/MEMORY.md"), DECISION);
    const transcript = join(HOME, ".gemini/tmp/shop/chats/session-1.jsonl");
    expect(instructionsOf("gemini", { HOME, USERPROFILE: HOME }, repository(), transcript)).toBe(DECISION);
  });
});

describe("a rollout that Codex has compressed", () => {
  /** The rows of a conversation in /shop: `DECISION`, then 120 answers. Packed by `zstd`. */
  const packed = readFileSync(join(import.meta.dirname, "../fixtures/rollout.jsonl.zst"));

  it("is found and read, once", async () => {
    const { tenax, userHome } = await hooked();
    written(join(userHome, ".codex/sessions/2026/01/02/rollout-a.jsonl.zst"), packed);
    expect(await tenax.curate({ auto: true, namespace: "shop" })).toMatchObject({ turns: 121, skipped: [] });
    expect(contentsOf((await tenax.list({ namespace: "shop" })).memories)).toEqual([DECISION]);
    expect(await tenax.curate({ auto: true, namespace: "shop" })).toMatchObject({ turns: 0 });
  });

  it("is resumed where a reading stopped, and refused when it is cut off", async () => {
    const path = written(join(temporaryFolder(), "rollout-a.jsonl.zst"), packed);
    const [first, ...rest] = await batchesIn("codex", path);
    expect(rest).toHaveLength(2);
    expect(await batchesIn("codex", path, first.watermark)).toEqual(rest);
    await expect(batchesIn("codex", written(path, packed.subarray(0, 200)))).rejects.toThrow(
      "not a whole Zstandard file",
    );
  });
});

it("OpenCode names its database after a channel other than the usual ones", async () => {
  const { agent, tenax, cwd, userHome } = await hooked();
  const data = join(userHome, ".local/share/opencode");
  mkdirSync(data, { recursive: true });
  const answer = "The cache is in Redis.";
  addToOpencode(join(data, "opencode-dev.db"), opencodeMessages([{ user: "Hello" }], cwd), cwd, "other");
  addToOpencode(join(data, "opencode-next.db"), opencodeMessages([{ user: "Where?" }, { agent: answer }], cwd), cwd);
  await agent("opencode", "s1", { transcript_path: join(data, "opencode.db") })("Stop");
  await tenax.curate();
  expect(contentsOf((await tenax.listTurns({})).turns)).toContain(answer);
  expect((await ADAPTERS.opencode.transcripts()).files({ HOME: userHome, USERPROFILE: userHome })).toHaveLength(2);
});
