// What a user does on Windows, run by a Windows build of Node. main.ts prepares the folder.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { copyFileSync, existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { wordsOf } from "../../src/hosts/setup/command.ts";

export interface ShellLine {
  line: string;
  words: string[];
}

interface Handler {
  command: string;
  commandWindows?: string;
  args?: string[];
}

const [folder = "", modelDir = ""] = process.argv.slice(2);
const [user, project, bin] = [join(folder, "Zoë O'Neil"), join(folder, "shop"), join(folder, "npm")];
const installed = join(folder, "Program Files", "node_modules", "tenax");
const [script, home] = [join(installed, "dist", "tenax.cjs"), join(user, ".tenax")];
const base = {
  SystemRoot: process.env.SystemRoot,
  ComSpec: process.env.ComSpec,
  PATHEXT: ".COM;.EXE;.BAT;.CMD",
  Path: [bin, dirname(process.execPath)].join(delimiter),
  USERPROFILE: user,
  LOCALAPPDATA: join(user, "AppData", "Local"),
  TEMP: user,
  TENAX_MODEL_DIR: modelDir,
  HF_HUB_OFFLINE: "1",
};
const KEYWORD_ONLY = { TENAX_EMBEDDER: "none", TENAX_DAEMON: "off" };
const DECISION = "We keep prices in whole cents, because floats lose money";
/** The file of each host's hooks, and an event that brings memories. */
const HOSTS = {
  "claude-code": [".claude/settings.json", "UserPromptSubmit"],
  codex: [".codex/hooks.json", "UserPromptSubmit"],
  gemini: [".gemini/settings.json", "BeforeAgent"],
  qwen: [".qwen/settings.json", "UserPromptSubmit"],
  copilot: [".copilot/hooks/tenax.json", "UserPromptSubmit"],
  cursor: [".cursor/hooks.json", "sessionStart"],
} as const;
/** A hook gives up at its deadline, which a start under Wine may miss. */
const HOOK_ATTEMPTS = 4;

let settings: Record<string, string> = KEYWORD_ONLY;
const lines = new Map<string, ShellLine>();

function run([program = "", ...args]: string[], input = ""): string {
  const env = { ...base, ...settings };
  const ran = spawnSync(program, args, {
    cwd: project,
    env,
    input,
    encoding: "utf8",
    shell: !program.endsWith(".exe"),
  });
  assert.equal(ran.status, 0, `${args.join(" ")}: ${ran.error ?? ""}${ran.stderr}${ran.stdout}`);
  return ran.stdout;
}

const tenax = (...args: string[]) => JSON.parse(run([process.execPath, script, ...args, "--json"]));
const evaluate = (program: string, ...args: string[]): string =>
  run([process.execPath, "-e", `(async () => {${program}})()`, ...args]);
const contents = (): string[] => tenax("list").memories.map(({ content }: { content: string }) => content);
const jsonAt = (...path: string[]) => JSON.parse(readFileSync(join(...path), "utf8"));

function wordsFor({ command, commandWindows: line = command, args }: Handler): string[] {
  if (args) return [command, ...args];
  const words = wordsOf(line.replace(/^set _ .*#'; /, "").replace(/; exit 0$/, ""));
  lines.set(line, { line, words });
  return words;
}

/** Every event of a host runs the same command. */
function promptEachHost(root: string, hosts = Object.entries(HOSTS)): void {
  for (const [host, [file, event]] of hosts) {
    const groups: (Handler & { hooks?: Handler[] })[] = Object.values(jsonAt(root, file).hooks).flat() as never;
    const commands = new Set(
      groups.flatMap((group) => group.hooks ?? group).map((handler) => JSON.stringify(wordsFor(handler))),
    );
    assert.equal(commands.size, 1);
    const prompt = "Why do we keep prices in whole cents?";
    const isAnswered = (): boolean => {
      const id = `${host}-${Date.now()}`;
      const place =
        host === "cursor"
          ? { conversation_id: id, workspace_roots: [`/${project.replaceAll("\\", "/")}`] }
          : { cwd: project };
      const payload = { hook_event_name: event, session_id: id, prompt, submitted_prompt: prompt, ...place };
      return run(JSON.parse([...commands].join()), JSON.stringify(payload)).includes(DECISION);
    };
    assert(Array.from({ length: HOOK_ATTEMPTS }).some(isAnswered), `The hook of ${host} gave nothing.`);
  }
}

const SCENES: Record<string, () => void> = {
  "save, and search by keyword"() {
    assert.match(tenax("save", DECISION, "--category", "decision").uri, /projects\/shop\//);
    assert.equal(tenax("search", "prices").hits[0].content, DECISION);
  },

  "set-up, and each hook as it is written, without the daemon"() {
    tenax("setup", "--apply", "--yes", "--host", Object.keys(HOSTS).join());
    promptEachHost(user);
  },

  "the MCP server as it is written"() {
    const { command, args } = jsonAt(user, ".claude.json").mcpServers.tenax;
    const clientInfo = { name: "check", version: "1" };
    const messages = [
      { id: 1, method: "initialize", params: { protocolVersion: "2025-06-18", capabilities: {}, clientInfo } },
      { method: "notifications/initialized" },
      { id: 2, method: "tools/call", params: { name: "memory_search", arguments: { query: "prices" } } },
    ];
    const input = messages.map((message) => `${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`).join("");
    assert(run([command, ...args], input).includes(DECISION));
  },

  "capture from a transcript"() {
    const content = "We decided to use Redis for the cache because Memcached cannot persist.";
    const row = { type: "user", uuid: "u1", sessionId: "s1", cwd: project, message: { role: "user", content } };
    mkdirSync(join(user, ".claude", "projects", "shop"), { recursive: true });
    writeFileSync(join(user, ".claude", "projects", "shop", "s1.jsonl"), `${JSON.stringify(row)}\r\n`);
    tenax("curate", "--auto", "--yes");
    assert(contents().includes(content));
  },

  "backup and restore"() {
    const [before, { path }] = [contents(), tenax("backup")];
    tenax("save", "Saved after the backup");
    tenax("restore", path, "--yes");
    assert.deepEqual(contents(), before);
  },

  "purge, which rewrites the files"() {
    tenax("purge", tenax("save", "The safe is behind the zeppelin").id, "--yes");
    assert(!readFileSync(join(home, "tenax.db"), "latin1").includes("zeppelin"));
  },

  "the library lets go of its files when it is closed"() {
    const program = `
      const { openMemory } = await import(require("node:url").pathToFileURL(process.argv[1]));
      const memory = await openMemory({ home: process.argv[2] });
      await memory.save({ namespace: "shop", content: "The dog sees the vet on Fridays" });
      await memory.search({ namespace: "shop", query: "vet" });
      await memory.close();
      require("node:fs").rmSync(process.argv[2], { recursive: true });`;
    const own = join(user, "library");
    evaluate(program, join(installed, "dist", "lib", "index.js"), own);
    assert(!existsSync(own));
  },

  "the daemon answers on its pipe, with the model"() {
    settings = {};
    tenax("daemon", "start");
    assert.match(jsonAt(home, "daemon.json").socket, /^\\\\\.\\pipe\\tenax-/);
    tenax("save", "The dog sees the vet on Fridays");
    const { mode, hits } = tenax("search", "puppy doctor");
    assert.deepEqual([mode, hits[0].content], ["hybrid", "The dog sees the vet on Fridays"]);
    const { requests } = tenax("daemon", "status");
    promptEachHost(user);
    assert(tenax("daemon", "status").requests >= requests + Object.keys(HOSTS).length);
  },

  "a project's hooks, through tenax.cmd"() {
    // In place of npm's, which jumps to a missing label on purpose. Wine's cmd stops there.
    mkdirSync(bin);
    writeFileSync(join(bin, "tenax.cmd"), `@node "${script}" %*\r\n`);
    tenax("setup", "--apply", "--yes", "--scope", "project", "--host", "codex,gemini");
    promptEachHost(project, Object.entries(HOSTS).slice(1, 3));
  },

  "OpenCode's plugin starts Tenax, at either scope"() {
    const program = `
      const { Tenax } = await import(require("node:url").pathToFileURL(process.argv[1]));
      const { tool } = await Tenax({ directory: process.cwd() });
      console.log(await tool.memory.execute({ mode: "list" }));`;
    for (const [scope, plugins] of [
      ["user", join(user, ".config", "opencode", "plugins")],
      ["project", join(project, ".opencode", "plugins")],
    ] as const) {
      tenax("setup", "--apply", "--yes", "--scope", scope, "--host", "opencode");
      const plugin = join(folder, "plugin.mjs");
      copyFileSync(join(plugins, "tenax.js"), plugin);
      const listed = evaluate(program, plugin);
      assert(listed.includes(DECISION), `At the ${scope}'s scope the tool gave ${listed}`);
    }
  },

  "restore while the daemon runs"() {
    const [before, { path }] = [contents(), tenax("backup")];
    tenax("save", "Saved after the second backup");
    tenax("restore", path, "--yes");
    assert.deepEqual(contents(), before);
  },

  "doctor finds no fault"() {
    const { healthy, checks } = tenax("doctor");
    console.log(`    ${checks.find(({ name }: { name: string }) => name === "model").detail}`);
    assert(healthy);
  },

  "the daemon stops, and set-up is removed"() {
    tenax("daemon", "stop");
    settings = KEYWORD_ONLY;
    tenax("setup", "--remove");
    assert(!existsSync(join(user, ".codex")));
    renameSync(home, `${home}-moved`);
  },
};

function main(): void {
  assert.equal(process.platform, "win32");
  mkdirSync(user);
  for (const [name, scene] of Object.entries(SCENES)) {
    try {
      scene();
      console.log(`ok  ${name}`);
    } catch (error) {
      const log = join(home, "tenax.log");
      console.log(`FAILED  ${name}\n${error}\n${existsSync(log) ? readFileSync(log, "utf8") : ""}`);
      process.exitCode = 1;
    }
  }
  writeFileSync(join(folder, "lines.json"), JSON.stringify([...lines.values()]));
}

main();
