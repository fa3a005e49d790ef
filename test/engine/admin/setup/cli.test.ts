import { cpSync, existsSync, mkdirSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "../../../../scripts/sandbox.ts";
import { FAKE_TOKEN, open, repository, run, sandbox, temporaryFolder } from "../../../support/helpers.ts";
import { folderOf } from "./support.ts";

function withClaude(folder = temporaryFolder()) {
  mkdirSync(join(folder, ".claude"), { recursive: true });
  return {
    ...sandbox({}, folder),
    user: folderOf(folder),
    isSetUp: () => existsSync(join(folder, ".claude/settings.json")),
  };
}

test("setup shows a diff, and --apply asks first", async () => {
  const { tenax, isSetUp } = withClaude();
  const preview = await tenax(["setup"]);
  expect(preview.stdout).toMatch(/^\+ +"command": ".* hook claude-code",$/m);
  expect(await tenax(["setup", "--apply"])).toMatchObject({ code: 1, stderr: expect.stringContaining("Add --yes") });
  expect(await tenax(["setup", "--apply"], { stdin: "n\n" })).toMatchObject({
    code: 1,
    stdout: "Nothing was changed.\n",
  });
  expect(isSetUp()).toBe(false);
  expect(await tenax(["setup", "--apply"], { stdin: "Y\r\n" })).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("tenax init"),
  });
  expect(isSetUp()).toBe(true);
  expect((await tenax(["setup", "--remove"])).code).toBe(0);
  expect(isSetUp()).toBe(false);
});

test("setup leads with one line for each host", async () => {
  const { stdout } = await withClaude().tenax(["setup", "--host", "claude-code,codex,windsurf"]);
  expect(stdout.split("\n\n", 1)[0].split("\n")).toEqual([
    "claude-code  to set up: hooks, MCP server, instructions",
    "codex        to set up: hooks, MCP server, instructions",
    "windsurf     to set up: MCP server",
  ]);
});

test("the question comes with the projects that were found", async () => {
  const { tenax, user } = withClaude();
  const cwd = repository();
  const message = { role: "user", content: "We use pnpm." };
  const row = { type: "user", uuid: "u1", sessionId: "s1", cwd, timestamp: "2026-03-01T09:00:00.000Z", message };
  user.write(".claude/projects/shop/s1.jsonl", `${JSON.stringify(row)}\n`);
  await tenax(["rules", "add", "off", "--path", cwd]);
  expect((await tenax(["setup", "--apply"])).stderr).toContain(`${cwd}  1 in claude-code (off)`);
});

test("wrong usage exits 2, and a malformed file 1", async () => {
  const { tenax, user } = withClaude();
  expect((await tenax(["setup", "--apply", "--remove"])).code).toBe(2);
  expect(await tenax(["setup", "--host", "vim"])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("windsurf"),
  });
  user.write(".claude.json", "{");
  expect(await tenax(["setup", "--apply", "--yes"])).toMatchObject({
    code: 1,
    stdout: expect.stringContaining(".claude.json is not valid JSON"),
  });
});

test.runIf(process.platform !== "win32")(
  "a shell runs the hook from a path with spaces, quotes and other scripts",
  async () => {
    const { user, env, folder } = withClaude(join(temporaryFolder(), "Zoë 林 (dev) it's $HOME!"));
    const installed = join(folder, "lib");
    for (const name of ["package.json", "dist/tenax.cjs", "dist/chunks.js"])
      cpSync(join(ROOT, name), join(installed, name));
    for (const name of ["node_modules", "dist/assets"]) symlinkSync(join(ROOT, name), join(installed, name));
    const script = join(installed, "dist/tenax.cjs");
    await run(process.execPath, [script, "setup", "--apply", "--yes", "--host", "claude-code,gemini"], {
      env,
      cwd: folder,
    });
    const fire = (host: string) =>
      run("/bin/sh", ["-c", user.json(`${host}/settings.json`).hooks.SessionStart[0].hooks[0].command], {
        env,
        cwd: folder,
      });

    user.write("lib/dist/tenax.cjs", "console.log(process.argv.slice(2).join())");
    expect((await fire(".claude")).stdout).toBe("hook,claude-code\n");
    expect((await fire(".gemini")).stdout).toBe("hook,gemini\n");
    // Any code above 1 would block the user's prompt.
    rmSync(script);
    expect((await fire(".gemini")).code).toBe(0);
  },
);

test("rules are added, changed and removed, and the comments around them stay", async () => {
  const { tenax, json, home, folder } = sandbox();
  const settings = '{\n  // keywords are enough\n  "embedder": "none", // for now\n}\n';
  folderOf(home).write("config.jsonc", settings);
  await json(["rules", "add", "sealed", "--path", "work/client"]);
  await json(["rules", "add", "off", "--path", "~/work/client/"]);
  await json(["rules", "add", "sealed", "--remote", `https://me:${FAKE_TOKEN}@GitHub.com/acme/shop.git`]);
  expect((await json(["rules", "list"])).rules).toEqual([
    { path: join(folder, "work/client"), mode: "off" },
    { remote: "github.com/acme/shop", mode: "sealed" },
  ]);
  expect((await tenax(["rules", "add", "off"])).code).toBe(2);
  expect(await tenax(["rules", "remove", "--path", "other"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("no rule for"),
  });
  await json(["rules", "remove", "--remote", "git@github.com:acme/shop.git"]);
  await json(["rules", "remove", "--path", "work/client"]);
  expect(folderOf(home).read("config.jsonc")).toBe(settings);
});

test("a new rule holds at once", async () => {
  const tenax = await open({ cwd: repository(undefined, "git@github.com:acme/shop.git") });
  await tenax.addRule({ remote: "github.com/acme/*", mode: "off" });
  expect((await tenax.automation()).mode).toBe("off");
  await tenax.removeRule({ remote: "github.com/acme/*" });
  expect((await tenax.automation()).mode).toBe("on");
});
