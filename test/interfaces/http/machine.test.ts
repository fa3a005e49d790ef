import { existsSync, readdirSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { signIn } from "../../../src/interfaces/http/sign-ins.ts";
import { recordWorkingFolder } from "../../../src/interfaces/http/working-folders.ts";
import {
  FOLDER_HEADER,
  MACHINE_FIELDS,
  type MachineOperation,
  machinePath,
  plainRoute,
} from "../../../src/model/routes.ts";
import { captureSession } from "../../support/captured.ts";
import { contentsOf, git, open, repository, sandbox, temporaryFolder } from "../../support/helpers.ts";
import { listeningServer, serverApp, serverProcess } from "../../support/server.ts";

const FACT = "The pool size is 40, because the proxy allows no more";

/** A home with the repository `shop`, and the server of its dashboard. */
async function machine(serve = {}, home = temporaryFolder()) {
  const [server, folder] = [await serverApp(serve, { home }), realpathSync(repository())];
  const tenax = await open({ home, cwd: folder });
  const { id } = await tenax.save({ content: FACT });
  const { token } = signIn(home, new Date());
  const ask = (name: MachineOperation, body = {}, headers = {}) =>
    server.request("POST", machinePath(name), { token, body, headers });
  return { server, folder, tenax, id, token, ask };
}

it.each([{}, { auth: false }])("refuses every token, an admin's too, with %o", async (serve) => {
  const { server, folder, id, token } = await machine(serve);
  const callers = [await server.token({ user: "local", admin: true }), await server.token("ada")];
  for (const name of Object.keys(MACHINE_FIELDS) as MachineOperation[])
    for (const caller of [...callers, undefined]) {
      const body = { project: "shop", ...(name === "share" && { ids: [id] }) };
      const { status, text } = await server.request("POST", machinePath(name), { token: caller, body });
      expect([name, status, text.includes(folder)]).toEqual([name, caller || "auth" in serve ? 403 : 401, false]);
    }
  for (const name of ["share", "listShared", "sync", "syncStatus"])
    for (const caller of [callers[0], token])
      expect((await server.request("POST", plainRoute(name).path, { token: caller, body: {} })).status).toBe(404);
  expect(existsSync(join(folder, ".tenax"))).toBe(false);
});

it("is refused to an admin by the built `tenax serve`", async () => {
  const { json, request } = await serverProcess();
  const { token } = await json(["token", "create", "--user", "local", "--admin"]);
  for (const name of Object.keys(MACHINE_FIELDS) as MachineOperation[])
    expect((await request("POST", machinePath(name), { token, body: {} })).status, name).toBe(403);
});

it("`tenax ui` says so when the team's server is away", async () => {
  const team = await listeningServer();
  const { tenax } = sandbox({ TENAX_URL: team.url, TENAX_TOKEN: await team.token("ada") });
  await team.close();
  const { stdout, stderr } = await tenax(["ui", "--no-open"], { cwd: repository() });
  expect(stdout).toContain(`${team.url}/dashboard/`);
  expect(stderr).toMatch(/cannot be reached.*tenax ui --local/);
});

it("takes no path or address, even from the machine's own user", async () => {
  const [{ ask, folder, id }, remote] = [await machine(), temporaryFolder()];
  expect((await ask("sync", { remote })).body.error).toBe('This route does not take "remote".');
  expect((await ask("listShared", { project: folder })).body).toMatchObject({ worktree: null });
  expect((await ask("share", { project: folder, ids: [id] })).body.code).toBe("invalid_state");
  expect([readdirSync(remote), existsSync(join(folder, ".tenax"))]).toEqual([[], false]);
});

it("shares into the project's repository, and says what is left to commit", async () => {
  const { ask, folder, id } = await machine();
  const [{ path }] = (await ask("share", { project: "shop", ids: [id] })).body.files;
  const listed = async () => (await ask("listShared", { project: "shop" })).body;
  expect(await listed()).toMatchObject({ worktree: folder, files: [{ id, path }], uncommitted: [path] });
  git(folder, "add", ".");
  expect((await listed()).uncommitted).toEqual([path]);
  git(folder, "commit", "-m", "Share");
  expect((await listed()).uncommitted).toEqual([]);
  writeFileSync(join(folder, path), "The pool size is 50");
  expect((await listed()).uncommitted).toEqual([path]);
});

it("prefers the worktree where `tenax ui` ran, and never takes another repository for the project's", async () => {
  const dotfiles = repository(join(temporaryFolder(), "dotfiles"));
  const { ask, folder, server } = await machine({}, join(dotfiles, "home"));
  const linked = join(realpathSync(temporaryFolder()), "feature");
  git(folder, "worktree", "add", linked);
  const worktreeFrom = async (start: string) => {
    const headers = { [FOLDER_HEADER]: recordWorkingFolder(server.home, { path: start }) };
    return (await ask("listShared", { project: "shop" }, headers)).body.worktree;
  };
  expect([await worktreeFrom(linked), await worktreeFrom(dotfiles)]).toEqual([linked, folder]);
  rmSync(folder, { recursive: true });
  expect(await worktreeFrom(dotfiles)).toBeNull();
});

it("reaches a team's server as the CLI does, and shows its state without the token", async () => {
  const [team, { ask, server, folder, tenax }] = [await listeningServer(), await machine()];
  const earlier = "The old VPN is at vpn2";
  await tenax.save({ content: earlier });
  const token = await team.token("ada");
  writeFileSync(join(server.home, "config.jsonc"), JSON.stringify({ servers: [{ url: team.url, token }] }));
  const said = ["Refunds go through the ledger service", "Invoices are numbered per calendar year"];
  await captureSession(await open({ home: server.home, cwd: folder }), "a", [...said, "I work best in the morning"]);
  const status = await ask("syncStatus");
  expect(status.body.servers).toMatchObject([{ address: team.url, error: null }]);
  expect([status.body.servers[0].waiting > 0, status.text.includes(token)]).toEqual([true, false]);

  const waiting = async () => (await ask("listUnpublished", { project: "shop" })).body;
  const { memories, server: asked } = await waiting();
  expect([contentsOf(memories), asked]).toEqual([[FACT, earlier, ...said], team.url]);
  const ids = memories.map(({ id }) => id);
  await ask("publish", { project: "shop", ids: [ids[0], ids[2]] });
  await ask("publish", { project: "shop", ids: [ids[1], ids[3]], keepPrivate: true });
  expect((await waiting()).memories).toEqual([]);
  const admin = team.connect(await team.token({ user: "lead", admin: true }));
  expect(contentsOf((await admin.list({ allProjects: true })).memories).sort()).toEqual([said[0], FACT]);

  await admin.revokeToken({ id: (await admin.listTokens()).tokens.find(({ principal }) => principal === "ada").id });
  expect(await ask("listUnpublished", { project: "shop" })).toMatchObject({
    status: 409,
    text: expect.stringContaining("token"),
  });
  await team.close();
  expect((await waiting()).error).toContain("cannot be reached");
  expect((await ask("sync")).body.ok).toBe(false);
  expect((await ask("syncStatus")).body).toMatchObject({
    ok: false,
    servers: [{ error: expect.stringContaining("cannot be reached") }],
  });
});
