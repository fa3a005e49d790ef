import { createHash } from "node:crypto";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { BIN } from "../../../../scripts/sandbox.ts";
import { checkHosts } from "../../../../src/engine/admin/setup/checks.ts";
import { openEngine } from "../../../../src/operations/invoke.ts";
import { machine } from "./support.ts";

const AT = "2026-03-01T09:00:00.000Z";

async function examined(files = {}) {
  const { tenax, user, project, env } = await machine(files);
  const engine = await openEngine({ home: tenax.home, env, cwd: project.root, embedder: "none" });
  onTestFinished(engine.close);
  const summary = async () =>
    (await checkHosts(engine)).map(({ name, status, detail }) => `${name} ${status}: ${detail}`).join("\n");
  return { tenax, user, summary, activity: (await engine.localState()).activity };
}

test("a host goes from absent to working", async () => {
  const { tenax, user, summary, activity } = await examined();
  expect(await summary()).toBe("");
  user.write(".claude/settings.json", {});
  expect(await summary()).toBe("claude-code reduced: Not set up. Run `tenax setup --apply --host claude-code`.");
  await tenax.setUp();
  expect(await summary()).toMatch(/reduced: Set up at user scope\. No hook has fired yet/);
  await activity.noteHost("claude-code", { firedAt: AT, event: "Stop", capturedAt: AT, turns: 4, memories: 1 });
  expect(await summary()).toBe(
    `claude-code ok: Set up at user scope. A hook last fired at ${AT} (Stop). Last captured at ${AT} (turns: 4, memories: 1).`,
  );
  await activity.noteHost("claude-code", { error: "the disk is full" });
  expect(await summary()).toMatch(/reduced: .*capture failed \(the disk is full\)/);
});

test.each([
  [
    "claude-code",
    ".claude/settings.json",
    (text) => text.replaceAll(BIN, "/gone/tenax.cjs"),
    /error: .*\/gone\/tenax.cjs, which is gone\. Run/,
  ],
  [
    "opencode",
    ".config/opencode/plugins/tenax.js",
    (text) => text.replace(process.execPath, "/gone/node"),
    /error: .*\/gone\/node, which/,
  ],
  [
    "claude-code",
    ".claude/settings.json",
    (text) => text.replace("{", '{"disableAllHooks":true,'),
    /reduced: .*Take "disableAllHooks" out/,
  ],
  [
    "claude-code",
    ".claude/settings.json",
    (text) => text.replace("{", '{"enabledPlugins":{"tenax@tenax":true},'),
    /error: .*not on the PATH/,
  ],
  ["claude-code", ".claude.json", () => "{}", /reduced: .*incomplete/],
  [
    "gemini",
    ".gemini/settings.json",
    (text) => text.replace("{", '{"hooksConfig":{"enabled":false},'),
    /reduced: .*hooksConfig.enabled/,
  ],
  ["gemini", ".gemini/settings.json", (text) => text.slice(1), /error: .*not valid JSON/],
  [
    "windsurf",
    ".codeium/windsurf/mcp_config.json",
    (text) => text,
    /^windsurf reduced: Set up at user scope\. .*no hooks: nothing is recalled or captured/,
  ],
])("%s, after an edit of %s", async (host, name, edit, expected) => {
  const { tenax, user, summary } = await examined();
  await tenax.setUp({ hosts: [host] });
  user.write(name, edit(user.read(name)));
  expect(await summary()).toMatch(expected);
});

test.each([
  ["claude-code", ".claude/settings.json", "SubagentStart", "PostToolUse", "Bash|Edit|Write|MultiEdit|NotebookEdit"],
  ["codex", ".codex/hooks.json", "SubagentStart", "PostToolUse", "Bash|apply_patch"],
  ["gemini", ".gemini/settings.json", "BeforeTool", "AfterTool", "run_shell_command|replace|write_file"],
])(
  "the first release's hooks for %s are reported, and brought up to date",
  async (host, name, added, event, matcher) => {
    const { tenax, user, summary } = await examined();
    await tenax.setUp({ hosts: [host] });
    const [current, old] = [user.json(name), user.json(name)];
    delete old.hooks[added];
    old.hooks[event][0].matcher = matcher;
    user.write(name, old);
    expect(await summary()).toContain(`out of date. Run \`tenax setup --apply --host ${host}\``);
    await tenax.setUp({ hosts: [host] });
    expect(user.json(name)).toEqual(current);
    expect(await summary()).not.toContain("out of date");
  },
);

test("an update changes neither a matcher that the user chose, nor that of their own handler", async () => {
  const { tenax, user } = await examined();
  await tenax.setUp({ hosts: ["claude-code"] });
  const settings = user.json(".claude/settings.json");
  const [[ours], theirs] = [structuredClone(settings.hooks.PostToolUseFailure), { type: "command", command: "beep" }];
  settings.hooks.PostToolUse[0].matcher = "Bash";
  settings.hooks.PostToolUseFailure = [{ matcher: "Bash", hooks: [...ours.hooks, theirs] }];
  user.write(".claude/settings.json", settings);
  await tenax.setUp({ hosts: ["claude-code"] });
  const { hooks } = user.json(".claude/settings.json");
  expect(hooks.PostToolUse).toEqual(settings.hooks.PostToolUse);
  expect(hooks.PostToolUseFailure).toEqual([{ matcher: "Bash", hooks: [theirs] }, ours]);
});

test("a malformed file of a host that was never set up is no error", async () => {
  expect(await (await examined({ ".cursor/mcp.json": "{" })).summary()).toMatch(/^cursor reduced: .*not valid JSON/);
});

test("Codex's hooks count as trusted only with the hash of what they are now", async () => {
  const { tenax, user, summary } = await examined();
  await tenax.setUp({ hosts: ["codex"] });
  expect(await summary()).toContain("the 7 of Tenax");
  const { command } = user.json(".codex/hooks.json").hooks.Stop[0].hooks[0];
  const definition = { event_name: "stop", hooks: [{ async: false, command, timeout: 5, type: "command" }] };
  const hash = createHash("sha256").update(JSON.stringify(definition)).digest("hex");
  const trust = (event: string) =>
    `[hooks.state.'${join(user.root, ".codex/hooks.json")}:${event}:0:0']\ntrusted_hash = "sha256:${hash}"\n`;
  user.write(".codex/config.toml", user.read(".codex/config.toml") + trust("stop") + trust("session_start"));
  expect(await summary()).toContain("the 6 of Tenax");
});
