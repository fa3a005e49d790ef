import { spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { BIN } from "../../../scripts/sandbox.ts";
import { connect } from "../../../src/index.ts";
import { announcements } from "../../../src/interfaces/http/announcements.ts";
import { LOCK } from "../../../src/interfaces/ui/control.ts";
import { isLocked } from "../../../src/providers/system/lock.ts";
import { repository, sandbox } from "../../support/helpers.ts";
import { serverProcess } from "../../support/server.ts";

const PATIENT = { timeout: 20_000 };
const originOf = (link: string) => new URL(link).origin;

/** With a stand-in for the system's opener, which notes what it was given. */
function machine(settings = {}) {
  const box = sandbox(settings);
  const noted = join(box.folder, "opened.json");
  const opener = `#!${process.execPath}\nrequire("fs").writeFileSync(${JSON.stringify(noted)}, JSON.stringify(process.argv.slice(2)))`;
  const installOpener = () => {
    for (const name of ["xdg-open", "open"]) writeFileSync(join(box.env.PATH, name), opener, { mode: 0o755 });
  };
  const opened = async () => {
    await expect.poll(() => existsSync(noted) && statSync(noted).size, PATIENT).toBeTruthy();
    return JSON.parse(readFileSync(noted, "utf8"));
  };
  const isServing = () => isLocked(box.home, LOCK);
  onTestFinished(async () => void (isServing() && (await box.tenax(["ui", "--stop"]))));
  return { ...box, installOpener, opened, isServing };
}

async function follow(link: string) {
  const body = JSON.stringify({ code: new URLSearchParams(new URL(link).hash.slice(1)).get("code") });
  const sent = { method: "POST", body, headers: { "Content-Type": "application/json" } };
  const { token } = await (await fetch(`${originOf(link)}/v1/sign-in`, sent)).json();
  const client = connect({ url: originOf(link), token, retries: 0 });
  onTestFinished(client.close);
  return client;
}

it("starts one server for commands at once, opens it by a private page, and comes back on the same port", async () => {
  const { json, home, installOpener, opened, isServing } = machine();
  installOpener();
  const [first, second] = await Promise.all([json(["ui", "--port", "0"]), json(["ui", "--port", "0", "--no-open"])]);
  expect([first.opened, second.opened, originOf(second.url)]).toEqual([true, false, originOf(first.url)]);
  const [page, ...others] = await opened();
  expect([page, others]).toEqual([join(home, "dashboard", "open.html"), []]);
  expect(readFileSync(page, "utf8")).toContain(`url=${first.url}"`);
  const client = await follow(first.url);
  for (const name of readdirSync(join(home, "dashboard")).filter((name) => !name.endsWith(".lock")))
    expect(statSync(join(home, "dashboard", name)).mode & 0o777, name).toBe(0o600);

  // Changed settings make it outdated.
  writeFileSync(join(home, "config.jsonc"), "{}");
  await expect.poll(isServing, PATIENT).toBe(false);
  const again = await json(["ui", "--no-open"]);
  expect([again.server, originOf(again.url)]).toEqual(["started", originOf(first.url)]);
  expect((await client.whoAmI()).principal).toBe("local");
  expect([await json(["ui", "--stop"]), isServing()]).toEqual([{ stopped: true }, false]);
});

it("tells each page the project where it was opened, and binds that folder at the page's first write", async () => {
  const { json, folder, env } = machine();
  const [first, second] = ["a", "b"].map((parent) => repository(join(folder, parent, "shop")));
  const pageIn = async (cwd: string, token?: string) => {
    const { origin, hash } = new URL((await json(["ui", "--no-open"], { cwd })).url);
    const link = Object.fromEntries(new URLSearchParams(hash.slice(1)));
    const post = async (route: string, body = {}) => {
      const headers = { Authorization: `Bearer ${token}`, "Tenax-Folder": link.folder };
      const sent = {
        method: "POST",
        body: JSON.stringify(body),
        headers: { ...headers, "Content-Type": "application/json" },
      };
      return (await fetch(`${origin}/v1/${route}`, sent)).json();
    };
    token ??= (await post("sign-in", { code: link.code })).token;
    return { post, project: async () => (await post("current-project")).name };
  };
  await json(["ui", "--no-open", "--port", "0"]);
  const [one, other, atHome] = [await pageIn(first), await pageIn(second), await pageIn(env.HOME)];
  expect([await one.project(), await other.project(), await atHome.project()]).toEqual(["shop", "shop", null]);
  expect((await one.post("list-namespaces")).namespaces).toEqual([]);

  const { id } = await other.post("save", { namespace: "shop", content: "We deploy on Tuesdays" });
  expect([await one.project(), await other.project()]).toEqual(["a-shop", "shop"]);
  expect((await json(["list"], { cwd: second })).memories).toMatchObject([{ id }]);
  expect((await json(["list"], { cwd: first })).memories).toEqual([]);

  const { token } = await one.post("create-token", { user: "local", admin: true });
  expect(await (await pageIn(first, token)).project()).toBeNull();
});

it("starts anew for a shell that has a remote's token, and not again for one that lacks it", async () => {
  const { json, home } = machine();
  mkdirSync(home, { recursive: true });
  const remotes = [{ address: "http://127.0.0.1:1", tokenEnv: "MY_TOKEN" }];
  writeFileSync(join(home, "config.jsonc"), JSON.stringify({ remotes }));
  const serverFor = async (env = {}) => (await json(["ui", "--no-open", "--port", "0"], { env })).server;
  expect([await serverFor(), await serverFor({ MY_TOKEN: "tnx_a" }), await serverFor()]).toEqual([
    "started",
    "started",
    "running",
  ]);
});

it("gives no link to another program on its port, and stops when idle", async () => {
  const { json, tenax, home, isServing } = machine();
  const heard: string[] = [];
  const other = createServer((request, response) => {
    request.on("data", (bytes) => heard.push(String(bytes))).on("end", () => response.end('{"proof":"yes"}'));
  });
  await once(other.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void other.close());
  const { port } = other.address();
  const taken = await tenax(["ui", "--port", String(port)]);
  expect([taken.code, taken.stdout, taken.stderr]).toEqual([1, "", expect.stringContaining("it is in use")]);

  // As a killed server leaves things, once its process id and its port have gone to others.
  const database = createHash("sha256").digest("hex");
  const left = { pid: process.pid, url: `http://127.0.0.1:${port}`, key: "the-key", isOwn: false, database };
  writeFileSync(join(home, "dashboard", `server-${process.pid}.json`), JSON.stringify(left));
  writeFileSync(join(home, "dashboard", "port"), String(port));
  writeFileSync(join(home, "dashboard", "sign-in-old"), "9999");
  const { url, opened } = await json(["ui", "--idle-minutes", "0.03"]);
  expect([new URL(url).port === String(port), opened]).toEqual([false, false]);
  expect(heard).not.toEqual([]);
  expect(heard.filter((body) => !/^\{"challenge":"[\w-]+"\}$/.test(body))).toEqual([]);
  expect(existsSync(join(home, "dashboard", "sign-in-old"))).toBe(false);
  await expect.poll(isServing, PATIENT).toBe(false);
});

it("uses a `tenax serve` of this home and leaves it running, and opens a team's server without a code", async () => {
  const box = machine();
  const server = await serverProcess([], box);
  const { url, server: whose } = await box.json(["ui", "--no-open", "--port", "0"]);
  expect([originOf(url), whose]).toEqual([server.url, "running"]);
  expect(await box.json(["ui", "--stop"])).toEqual({ stopped: false });
  expect((await (await follow(url)).whoAmI()).admin).toBe(true);

  const member = machine({ TENAX_URL: server.url });
  member.installOpener();
  expect((await member.tenax(["ui", "--port", "0"])).stdout).toContain("asks for a token");
  expect([await member.opened(), member.isServing()]).toEqual([[`${server.url}/dashboard/`], false]);
  server.child.kill();
  await server.exited;
  expect(announcements(box.home)).toEqual([]);
});

it("shows the sample until Ctrl-C, apart from the user's own store and server, and leaves nothing", async () => {
  const { env, folder, home } = sandbox();
  const TMPDIR = join(folder, "tmp");
  mkdirSync(TMPDIR);
  const unusable = { TENAX_URL: "not-an-address", TENAX_DATABASE_URL: "not-a-database" };
  const demo = spawn(process.execPath, [BIN, "demo", "--ui", "--no-open"], { env: { ...env, ...unusable, TMPDIR } });
  const exited = once(demo, "close");
  onTestFinished(() => void demo.kill("SIGKILL"));
  const tenax = await follow(String((await once(demo.stdout, "data"))[0]).trim());

  const { memories } = await tenax.list({ allProjects: true, status: "all", limit: 200 });
  const kinds = (field: string) => [...new Set(memories.map((memory) => memory[field]))].sort();
  expect(kinds("namespace")).toEqual(["global", "storefront", "telemetry", "trailhead"]);
  expect([kinds("status"), kinds("term")]).toEqual([
    ["active", "archived", "superseded"],
    ["long", "short"],
  ]);
  expect(memories.filter(({ sourceTurn }) => sourceTurn).length).toBeGreaterThan(3);
  expect((await tenax.conflictStats({ allProjects: true })).open).toBeGreaterThan(1);
  const { hits } = await tenax.search({ namespace: "storefront", query: "cookies", checkFiles: true });
  expect(hits[0].stale).toEqual([{ path: "src/auth/cookies.ts", change: "deleted" }]);
  expect((await tenax.listSessions({ allProjects: true, status: "transferred" })).sessions).toHaveLength(2);
  const { hosts, sync, problems } = (await tenax.machineHealth()).machine;
  expect([[...hosts, ...sync].map(({ status }) => status), problems]).toEqual([["ok", "ok", "ok", "ok"], []]);
  const { totals } = (
    await tenax.hookActivity({ since: new Date(Date.now() - 3_600_000).toISOString(), allProjects: true })
  ).activity;
  expect(Object.keys(totals).filter((name) => totals[name] === 0)).toEqual([]);

  demo.kill("SIGINT");
  expect([(await exited)[0], readdirSync(TMPDIR), existsSync(home)]).toEqual([0, [], false]);
});

it("says that the terminal browser needs a terminal", async () => {
  const { code, stdout, stderr } = await sandbox().tenax(["tui"]);
  expect([code, stdout, stderr]).toEqual([1, "", expect.stringContaining("needs a terminal")]);
});

it("reports the server, the pause and what awaits review, and starts nothing to do so", async () => {
  const { json, tenax, home } = machine();
  expect(await json(["ui", "--status"])).toEqual({ serving: false, paused: false, toReview: 0, hasMore: false });
  expect(existsSync(home) ? readdirSync(home) : []).toEqual([]);

  await json(["add", "The shop may move to Fastify", "--confidence", "0.4", "--namespace", "shop"]);
  await json(["add", "Invoices are numbered by year"]);
  await json(["pause"]);
  const client = await follow((await json(["ui", "--no-open", "--port", "0"])).url);
  expect(await json(["ui", "--status"])).toEqual({ serving: true, paused: true, toReview: 1, hasMore: false });

  const memories = Array.from({ length: 100 }, (_, n) => ({ content: `Guess ${n}`, confidence: 0.4 }));
  await client.saveMany({ namespace: "guesses", memories });
  expect((await tenax(["ui", "--status"])).stdout).toContain("Tenax is paused. 99+ to review.");
});
