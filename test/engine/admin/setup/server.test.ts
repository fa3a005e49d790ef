// The entry for the MCP server, and the commands that a project's files share between platforms.
import { createHash } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { setup as codex } from "../../../../src/hosts/codex/setup.ts";
import { open, run, temporaryFolder } from "../../../support/helpers.ts";
import { machine } from "./support.ts";

describe.each(["user", "project"])("at %s scope", (scope) => {
  const hosts = ["claude-code", "codex", "gemini", "opencode"];

  async function setUp() {
    const { tenax, user, project } = await machine();
    await tenax.setUp({ hosts, scope });
    const [folder, names] =
      scope === "user"
        ? [user, [".claude.json", ".codex/config.toml", ".gemini/settings.json", ".config/opencode/opencode.json"]]
        : [project, [".mcp.json", ".codex/config.toml", ".gemini/settings.json", "opencode.json"]];
    const words = () =>
      names.map((name) =>
        /"mcp",[^\]]*/
          .exec(folder.read(name))?.[0]
          .match(/[\w-]+/g)
          .join(" "),
      );
    const edit = (change: (text: string) => string) => {
      for (const name of names) folder.write(name, change(folder.read(name)));
    };
    return { tenax, folder, words, edit };
  }

  test("the core tools are installed, also over the first release's entry", async () => {
    const { tenax, folder, words, edit } = await setUp();
    expect(words()).toEqual(hosts.map(() => "mcp --tools core"));
    edit((text) =>
      text
        .replace(/,\s*"--tools",\s*"core"/, "")
        .replace(/,\s*"env": \{.*?\n\s*\}/s, "")
        .replace(/,\s*"PGPASSWORD"[^\]]*/, ""),
    );
    expect(folder.read(".codex/config.toml") + folder.read(".gemini/settings.json")).not.toMatch(/core|PGPASSWORD/);
    await tenax.setUp({ hosts, scope });
    expect(words()).toEqual(hosts.map(() => "mcp --tools core"));
    for (const name of [".codex/config.toml", ".gemini/settings.json"])
      expect(folder.read(name)).toContain("HTTPS_PROXY");
  });

  test("a choice of all tools stays, and is removed with the rest", async () => {
    const { tenax, folder, words, edit } = await setUp();
    edit((text) => text.replace('"core"', '"all"'));
    expect((await tenax.setUp({ hosts, scope })).files).toEqual([]);
    expect(words()).toEqual(hosts.map(() => "mcp --tools all"));
    await tenax.removeSetup({ scope });
    expect(Object.keys(folder.snapshot()).filter((name) => !name.startsWith(".git"))).toEqual([]);
  });
});

test("hosts that withhold variables are told of those which the settings name, and never their values", async () => {
  const { user, project, env } = await machine({}, { MY_LLM_KEY: "hunter2", TENAX_TOKEN: "hunter3" });
  const [home, hosts] = [temporaryFolder(), ["codex", "gemini"]];
  const llm = { provider: "openai", model: "small", apiKeyEnv: "MY_LLM_KEY" };
  writeFileSync(join(home, "config.jsonc"), JSON.stringify({ llm }));
  const tenax = await open({ home, env, cwd: project.root });
  await tenax.setUp({ hosts });
  const settings = user.json(".gemini/settings.json");
  for (const name of ["MY_LLM_KEY", "TENAX_TOKEN", "PGPASSWORD", "NODE_EXTRA_CA_CERTS", "HTTPS_PROXY"]) {
    expect(settings.mcpServers.tenax.env[name]).toBe(`\${${name}:-}`);
    expect(user.read(".codex/config.toml")).toContain(`"${name}"`);
  }
  expect(JSON.stringify(user.snapshot())).not.toContain("hunter");
  settings.mcpServers.tenax.env.TENAX_TOKEN = "typed in";
  user.write(".gemini/settings.json", settings);
  expect((await tenax.setUp({ hosts })).files).toEqual([]);
});

test.runIf(process.platform !== "win32")(
  "a project's hooks name tenax.cmd for PowerShell, and tenax for a POSIX shell",
  async () => {
    const { tenax, project } = await machine();
    await tenax.setUp({ hosts: ["codex", "gemini"], scope: "project" });
    const handlerIn = (name: string) => project.json(name).hooks.SessionStart[0].hooks[0];
    expect(handlerIn(".codex/hooks.json")).toMatchObject({
      command: "tenax hook codex",
      commandWindows: "tenax.cmd hook codex",
    });
    const [{ command }, PATH] = [handlerIn(".gemini/settings.json"), temporaryFolder()];
    expect(command).toMatch(/^set _ \\'[^']*'; tenax\.cmd hook gemini; exit 0$/);
    const inShell = () => run("/bin/sh", ["-c", command], { env: { PATH }, stdin: "event\n" });
    expect(await inShell()).toMatchObject({ code: 0, stdout: "" });
    writeFileSync(join(PATH, "tenax"), '#!/bin/sh\nread event; echo "$* $event"', { mode: 0o755 });
    expect(await inShell()).toEqual({ code: 0, stdout: "hook gemini event\n", stderr: "" });
  },
);

test("on Windows, Codex's trust goes by the hash of the command for Windows", async () => {
  const { tenax, user, project, env } = await machine();
  await tenax.setUp({ hosts: ["codex"], scope: "project" });
  const hooks = [{ async: false, command: "tenax.cmd hook codex", timeout: 5, type: "command" }];
  const hash = createHash("sha256")
    .update(JSON.stringify({ event_name: "stop", hooks }))
    .digest("hex");
  const key = `${join(project.root, ".codex/hooks.json")}:stop:0:0`;
  user.write(".codex/config.toml", `[hooks.state.'${key}']\ntrusted_hash = "sha256:${hash}"\n`);
  const untrustedOn = (platform: string) =>
    /the (\d+) of Tenax/.exec(codex.obstacles({ scope: "project", env, platform, project: project.root })[0])[1];
  expect(untrustedOn("linux") - untrustedOn("win32")).toBe(1);
});
