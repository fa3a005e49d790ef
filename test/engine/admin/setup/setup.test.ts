import {
  chmodSync,
  cpSync,
  existsSync,
  lstatSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { parse as parseToml } from "@decimalturn/toml-patch";
import { describe, expect, test } from "vitest";
import { BIN, ROOT } from "../../../../scripts/sandbox.ts";
import { INSTRUCTIONS } from "../../../../src/hosts/setup/instructions.ts";
import { ALL_HOSTS } from "../../../../src/model/conversation.ts";
import { FAKE_TOKEN, git, open } from "../../../support/helpers.ts";
import { folderOf, machine } from "./support.ts";

const hosts = [...ALL_HOSTS];
const theirHook = { hooks: [{ type: "command", command: "notify-send tenax" }] };
const LIVED_IN = {
  ".claude/settings.json": `\ufeff{\r\n\t// mine\r\n\t"hooks": { "Stop": [${JSON.stringify(theirHook)}] },\r\n}`,
  ".claude.json": '{"numStartups":3,"mcpServers":{}}',
  ".claude/CLAUDE.md": "# Me\r\n\r\nBe brief.",
  ".codex/config.toml": '# mine\nmodel = "m"\n\n[mcp_servers.other]\ncommand = "other"\n',
  ".codex/hooks.json": '{\n  "hooks": {}\n}\n',
  ".codex/AGENTS.md": "",
  ".gemini/settings.json": "{}",
  ".config/opencode/opencode.jsonc": '{\n  "theme": "dark" // for now\n}\n',
  ".cursor/mcp.json": "\n",
};

describe("set-up", () => {
  test.each([
    ["a used home", LIVED_IN],
    ["an empty home", {}],
  ])("in %s, twice is once, and removal leaves the same bytes", async (_, files) => {
    const { user, tenax } = await machine(files);
    const before = user.snapshot();
    const preview = await tenax.setUp({ hosts, dryRun: true });
    expect(user.snapshot()).toEqual(before);

    const applied = await tenax.setUp({ hosts });
    expect(applied.files).toEqual(preview.files);
    expect(applied.hosts).toMatchObject(hosts.map((host) => ({ host, changed: true, problems: [] })));
    const after = user.snapshot();
    expect((await tenax.setUp({ hosts })).files).toEqual([]);
    await tenax.removeSetup({ dryRun: true });
    expect(user.snapshot()).toEqual(after);

    await tenax.removeSetup();
    expect(user.snapshot()).toEqual(before);
    expect(existsSync(join(tenax.home, "setup.json"))).toBe(false);
    expect((await tenax.removeSetup()).hosts).toEqual([]);
  });

  test("removal names only the hosts that were set up, though others would share a file", async () => {
    const { tenax } = await machine();
    await tenax.setUp({ hosts: ["claude-code"] });
    expect((await tenax.removeSetup()).hosts.map(({ host }) => host)).toEqual(["claude-code"]);
  });

  test("finds hosts by folder, by variable and on the PATH", async () => {
    const elsewhere = (await machine()).user;
    const { tenax, env, user } = await machine({ ".cursor/argv.json": {} }, { CLAUDE_CONFIG_DIR: elsewhere.root });
    writeFileSync(join(env.PATH, "codex"), "", { mode: 0o755 });
    expect((await tenax.setUp()).hosts.map(({ host }) => host)).toEqual(["claude-code", "codex", "cursor"]);
    expect(Object.keys(elsewhere.snapshot()).sort()).toEqual([".claude.json", "CLAUDE.md", "settings.json"]);
    expect(existsSync(join(user.root, ".claude"))).toBe(false);
  });

  test("gives each host the server in its own shape, and no approval", async () => {
    const { user, tenax, env } = await machine();
    const report = await tenax.setUp({ hosts });
    const server = { command: process.execPath, args: [BIN, "mcp", "--tools", "core"] };
    const pinned = { ...server, env: { TENAX_HOME: tenax.home, TENAX_MODEL_DIR: env.TENAX_MODEL_DIR } };
    expect(user.json(".claude.json")).toEqual({ mcpServers: { tenax: server } });
    expect(user.json(".gemini/settings.json").mcpServers).toEqual({
      tenax: { ...server, env: expect.objectContaining({ TENAX_TOKEN: expect.any(String) }) },
    });
    expect(user.json(".cursor/mcp.json")).toEqual({ mcpServers: { tenax: pinned } });
    expect(user.json(".codeium/windsurf/mcp_config.json")).toEqual({ mcpServers: { tenax: pinned } });
    expect(parseToml(user.read(".codex/config.toml"))).toEqual({
      mcp_servers: { tenax: { ...pinned, env_vars: expect.arrayContaining(["TENAX_EMBEDDER"]) } },
    });
    expect(user.json(".config/opencode/opencode.json")).toEqual({
      mcp: { tenax: { type: "local", command: [process.execPath, ...server.args] } },
    });
    expect(user.read(".config/opencode/plugins/tenax.js")).toContain(
      `const TENAX = ${JSON.stringify([process.execPath, BIN])};`,
    );
    expect(Object.keys(user.json(".claude/settings.json"))).toEqual(["hooks"]);
    expect(report.hosts[1].notes).toEqual([expect.stringContaining("type /hooks")]);
  });

  test("edits made in between survive another set-up, and removal", async () => {
    const { user, tenax } = await machine();
    await tenax.setUp({ hosts: ["gemini"] });
    const settings = user.json(".gemini/settings.json");
    settings.hooks.SessionStart[0].hooks.push(...theirHook.hooks);
    settings.hooks.SessionEnd.push(theirHook);
    settings.hooks.BeforeAgent[0].hooks[0].timeout = 9000;
    settings.mcpServers.tenax.trust = true;
    user.write(".gemini/settings.json", { ...settings, theme: "dark" });
    user.write(".gemini/GEMINI.md", `${user.read(".gemini/GEMINI.md")}\nBe brief.\n`);
    expect((await tenax.setUp()).files).toEqual([]);

    await tenax.removeSetup();
    expect(user.json(".gemini/settings.json")).toEqual({
      hooks: { SessionStart: [theirHook], SessionEnd: [theirHook] },
      theme: "dark",
    });
    expect(user.read(".gemini/GEMINI.md")).toBe("Be brief.\n");
  });

  test("the entries of an installation that moved are brought up to date in place", async () => {
    const { user, tenax } = await machine(LIVED_IN);
    const { files } = await tenax.setUp({ hosts });
    const current = user.snapshot();
    for (const { path } of files)
      writeFileSync(path, readFileSync(path, "utf8").replaceAll(BIN, "/old/dist/tenax.cjs"));
    expect(user.snapshot()).not.toEqual(current);
    await tenax.setUp({ hosts });
    expect(user.snapshot()).toEqual(current);
  });

  test("entries for Tenax that the user wrote are neither doubled nor removed", async () => {
    const { user, tenax } = await machine({
      ".claude.json": { mcpServers: { tenax: { command: "tenax", args: ["mcp"] } } },
      ".claude/settings.json": {
        hooks: { Stop: [{ hooks: [{ type: "command", command: "tenax hook claude-code" }] }] },
      },
    });
    const before = user.snapshot();
    await tenax.setUp();
    expect(user.json(".claude/settings.json").hooks.Stop).toHaveLength(1);
    expect((await tenax.removeSetup()).hosts[0].notes).toEqual([expect.stringContaining("did not write")]);
    expect(user.snapshot()).toEqual(before);
  });

  test("a malformed file is left alone, and the rest goes on", async () => {
    const broken = {
      ".claude/settings.json": '{"hooks": ',
      ".codex/config.toml": "model = ",
      ".gemini/settings.json": '{"mcpServers": []}',
      ".config/opencode/plugins/tenax.js": "export const Mine = () => {};",
      ".cursor/mcp.json": Buffer.from("\ufeff{}", "utf16le"),
    };
    const { user, tenax } = await machine(broken);
    const before = user.snapshot();
    const report = await tenax.setUp({ hosts });
    const causes = {
      "claude-code": "not valid JSON",
      codex: "not valid TOML",
      gemini: "must have an object",
      opencode: "is another",
      cursor: "not UTF-8",
    };
    expect(report.hosts.map(({ problems }) => problems)).toEqual(
      hosts.map((host) => (causes[host] ? [expect.stringContaining(causes[host])] : [])),
    );
    expect(user.snapshot()).toMatchObject(before);
    expect(user.json(".codeium/windsurf/mcp_config.json").mcpServers).toHaveProperty("tenax");
    await tenax.removeSetup();
    expect(user.snapshot()).toEqual(before);
  });

  test("a link stays a link, and a file keeps its mode", async () => {
    const { user, tenax } = await machine({ "dotfiles/claude.json": "{}\n", ".claude/CLAUDE.md": "Mine\n" });
    const [link, target] = [join(user.root, ".claude/settings.json"), join(user.root, "dotfiles/claude.json")];
    symlinkSync(target, link);
    symlinkSync(join(user.root, "nowhere"), join(user.root, ".claude.json"));
    chmodSync(target, 0o664);
    expect((await tenax.setUp()).hosts[0].problems).toEqual([
      expect.stringContaining("link to a file that does not exist"),
    ]);
    expect(user.json("dotfiles/claude.json").hooks).toHaveProperty("Stop");
    await tenax.removeSetup();
    expect([
      lstatSync(link).isSymbolicLink(),
      statSync(target).mode & 0o777,
      user.read("dotfiles/claude.json"),
    ]).toEqual([true, 0o664, "{}\n"]);
  });

  test("the diff shows Tenax's lines and no one's secrets", async () => {
    const other = { command: "other", args: ["opensesame"], env: { A: FAKE_TOKEN, B: "opensesame" } };
    const { tenax } = await machine({
      ".claude.json": JSON.stringify({ mcpServers: { other } }),
      ".cursor/mcp.json": '{"mcpServers": {\n"a": {"env": {"B": "opensesame"}} // was opensesame\n}}',
      ".codex/config.toml": '[mcp_servers.other.env]\nB = "opensesame"',
      ".codex/AGENTS.md": "The door opens to opensesame",
    });
    for (const report of [await tenax.setUp({ hosts }), await tenax.removeSetup()]) {
      const diffs = report.files.map(({ diff }) => diff).join("\n");
      expect(diffs).toMatch(/^[+-].*hook claude-code/m);
      expect(diffs).not.toMatch(/opensesame|ghp_/);
    }
  });

  test("the plugin and the extension take the place of set-up's entries", async () => {
    const { user, tenax } = await machine();
    await tenax.setUp({ hosts: ["claude-code", "gemini"] });
    user.write(".claude/settings.json", {
      ...user.json(".claude/settings.json"),
      enabledPlugins: { "tenax@tenax": true },
    });
    cpSync(join(ROOT, "integrations/gemini"), join(user.root, ".gemini/extensions/tenax"), { recursive: true });
    expect((await tenax.setUp()).hosts.map(({ notes }) => notes[0])).toEqual([
      expect.stringContaining("the plugin"),
      expect.stringContaining("the extension"),
    ]);
    expect(user.json(".claude/settings.json")).toEqual({ enabledPlugins: { "tenax@tenax": true } });
    expect(existsSync(join(user.root, ".gemini/settings.json"))).toBe(false);

    user.write(".claude/settings.json", { enabledPlugins: { "tenax@tenax": false } });
    user.write(".gemini/extensions/extension-enablement.json", { tenax: { overrides: [`!${user.root}/*`] } });
    await tenax.setUp();
    for (const folder of [".claude", ".gemini"])
      expect(user.json(`${folder}/settings.json`).hooks).toHaveProperty("SessionStart");
  });
});

describe("at project scope", () => {
  const scope = "project";

  test("the files name nothing of this machine, and a teammate can remove them", async () => {
    const { user, project, tenax, env } = await machine();
    await tenax.setUp({ hosts, scope });
    expect(user.snapshot()).toEqual({});
    git(project.root, "add", "-A");
    const committed = git(project.root, "diff", "--cached");
    for (const path of [process.execPath, ROOT, tenax.home, user.root]) expect(committed).not.toContain(path);
    git(project.root, "reset");
    await (await open({ env, cwd: project.root })).removeSetup({ scope });
    expect(git(project.root, "status", "--porcelain")).toBe("");
  });

  test("user scope leaves the repository clean, and a second scope is pointed out", async () => {
    const { project, tenax } = await machine();
    await tenax.setUp({ hosts });
    expect(git(project.root, "status", "--porcelain")).toBe("");
    expect((await tenax.setUp({ hosts: ["codex"], scope })).hosts[0].notes.join()).toContain("runs twice");
  });

  test.each([
    ["AGENTS.md", "CLAUDE.md"],
    ["CLAUDE.md", "AGENTS.md"],
  ])("the user's %s is not hidden by a new %s", async (theirs, hiding) => {
    const { project, tenax } = await machine({ ".config/opencode/opencode.json": {} });
    project.write(theirs, "Use tabs.\n");
    await tenax.setUp({ hosts, scope });
    expect(project.read(theirs).split(INSTRUCTIONS)).toHaveLength(2);
    expect(existsSync(join(project.root, hiding))).toBe(false);
  });

  test("instructions that hosts share are there once, until the last of them goes", async () => {
    const { project, tenax } = await machine();
    project.write("AGENTS.md", "Use tabs.\n");
    symlinkSync("AGENTS.md", join(project.root, "CLAUDE.md"));
    await tenax.setUp({ hosts: ["claude-code", "codex"], scope });
    await tenax.removeSetup({ hosts: ["codex"], scope });
    expect(project.read("CLAUDE.md").split(INSTRUCTIONS)).toHaveLength(2);
    await tenax.removeSetup({ hosts: ["claude-code"], scope });
    expect(project.read("CLAUDE.md")).toBe("Use tabs.\n");
    rmSync(join(project.root, "CLAUDE.md"));
    expect(git(project.root, "status", "--porcelain")).toBe("?? AGENTS.md");
  });

  test("the home folder is refused", async () => {
    const { user, env } = await machine();
    await expect((await open({ env, cwd: user.root })).setUp({ hosts, scope })).rejects.toThrow("no project");
  });

  test("the plugin and the extension have what set-up writes", async () => {
    const { project, tenax } = await machine();
    await tenax.setUp({ hosts, scope });
    const shipped = folderOf(join(ROOT, "integrations"));
    const { hooks, mcpServers } = project.json(".gemini/settings.json");
    const { version } = folderOf(ROOT).json("package.json");
    expect(shipped.json("claude-code/hooks/hooks.json")).toEqual(project.json(".claude/settings.json"));
    expect(shipped.json("claude-code/.mcp.json")).toEqual(project.json(".mcp.json"));
    expect(shipped.json("claude-code/.claude-plugin/plugin.json").version).toBe(version);
    expect(shipped.json("gemini/hooks/hooks.json")).toEqual({ hooks });
    expect(shipped.json("gemini/gemini-extension.json")).toMatchObject({ mcpServers, version });
    expect(shipped.read("gemini/GEMINI.md").trim()).toBe(INSTRUCTIONS);
  });
});
