// One person's machines, with their own server as the remote.
import { expect, it } from "vitest";
import { syncWithServer } from "../../../src/engine/sync/team/sync.ts";
import { contentsOf, everythingIn, git, open, repository, temporaryFolder } from "../../support/helpers.ts";
import { hooked } from "../../support/hooks.ts";
import { listeningServer } from "../../support/server.ts";

const [FACT, OTHER] = ["Staging runs on the Quorthaxle cluster", "Invoices are numbered per calendar year"];

async function machines() {
  const server = await listeningServer();
  const token = await server.token("person");
  const [laptop, desktop] = await Promise.all(
    ["shop", "storefront"].map(async (name) => {
      const { engine, tenax } = await hooked();
      const cwd = repository(`${temporaryFolder()}/${name}`);
      git(cwd, "remote", "add", "origin", "https://example.com/acme/shop.git");
      const here = await open({ home: tenax.home, cwd });
      const sync = (projects?: string[]) => syncWithServer(engine, { url: server.url, token, projects });
      return { tenax: here, sync, listed: async () => contentsOf((await here.list()).memories).sort() };
    }),
  );
  return { server, client: server.connect(token), laptop, desktop };
}

it("one repository is one project under any name, and memories, handoffs, forgets and purges travel", async () => {
  const { server, laptop, desktop } = await machines();
  const fact = await laptop.tenax.save({ content: FACT });
  await laptop.tenax.save({ namespace: "global", content: "I prefer short commit subjects" });
  await laptop.tenax.handoff({ agent: "codex", summary: "The refund flow is half done" });
  const other = await desktop.tenax.save({ content: OTHER });
  for (const { sync } of [laptop, desktop, laptop]) expect((await sync()).problems).toEqual([]);
  expect(await desktop.listed()).toEqual(await laptop.listed());
  expect((await desktop.tenax.context()).text).toMatch(/refund flow(?=.*short commit)(?=.*Quorthaxle)/s);
  expect((await desktop.tenax.context()).text).not.toContain("by person");
  expect((await desktop.tenax.listProjects()).projects).toHaveLength(1);
  await desktop.sync();
  expect(await laptop.sync()).toMatchObject({ pulled: 0, pushed: 0 });

  await laptop.tenax.forget({ id: other.id });
  await desktop.tenax.purge({ id: fact.id });
  for (const { sync } of [laptop, desktop, laptop]) expect((await sync()).problems).toEqual([]);
  expect((await desktop.tenax.get({ id: other.id })).status).toBe("archived");
  for (const home of [server.home, laptop.tenax.home, desktop.tenax.home])
    expect(everythingIn(home).toLowerCase()).not.toContain("quorthaxle");
});

it("equal facts from two machines become one", async () => {
  const { laptop, desktop } = await machines();
  for (const { tenax } of [laptop, desktop]) await tenax.save({ content: FACT });
  for (const { sync } of [laptop, desktop, laptop]) await sync();
  expect([await laptop.listed(), await desktop.listed()]).toEqual([[FACT], [FACT]]);
});

it("names the projects that it leaves out for being shared, when the server is added", async () => {
  const { server, client } = await machines();
  const colleague = server.connect(await server.token("colleague"));
  await client.save({ namespace: "shop", content: FACT });
  await client.grant({ namespace: "shop", principal: "colleague" });
  await colleague.save({ namespace: "billing", content: OTHER });
  await colleague.grant({ namespace: "billing", principal: "person" });
  await client.joinNamespace({ namespace: "billing" });
  const notices: string[] = [];
  const env = { TENAX_TOKEN: await server.token("person") };
  const tenax = await open({ env, onNotice: (notice) => notices.push(notice) });
  expect([(await tenax.addRemote({ remote: server.url })).ok, (await tenax.sync()).ok]).toEqual([true, true]);
  expect(notices).toEqual([expect.stringContaining('is not synced: "shop", "billing".')]);
});

it("sends no sealed or unchosen project, and nothing to a namespace that others read", async () => {
  const { server, client, laptop } = await machines();
  await laptop.tenax.save({ content: FACT });
  await laptop.tenax.addProject({ name: "client", sealed: true });
  await laptop.tenax.save({ namespace: "client", content: "The client is Vimblesnort" });
  await laptop.tenax.save({ namespace: "hobby", content: "The boat is called Jaxmorphule" });
  await laptop.sync(["shop", "client"]);
  await client.grant({ namespace: "shop", principal: "colleague" });
  await laptop.tenax.save({ content: OTHER });
  expect((await laptop.sync(["shop"])).problems).toMatchObject([
    { message: expect.stringContaining("shared with others") },
  ]);
  expect(everythingIn(server.home)).toContain("Quorthaxle");
  expect(everythingIn(server.home)).not.toMatch(/Vimblesnort|Jaxmorphule|Invoices/);
});

it("does not send a project again that was purged on the server", async () => {
  const { server, client, laptop } = await machines();
  await laptop.tenax.save({ content: FACT });
  await laptop.sync();
  await client.purge({ namespace: "shop", everything: true });
  expect((await laptop.sync()).problems).toMatchObject([{ message: expect.stringContaining("gone from the server") }]);
  expect(everythingIn(server.home)).not.toContain("Quorthaxle");
});

it("erases a project that is purged here from the server and the other machine", async () => {
  const { server, laptop, desktop } = await machines();
  await laptop.tenax.save({ content: FACT });
  await laptop.tenax.handoff({ agent: "codex", summary: "Quorthaxle is half set up" });
  for (const { sync } of [laptop, desktop]) await sync();
  await laptop.tenax.purge({ namespace: "shop", everything: true });
  for (const { sync } of [laptop, desktop, laptop]) expect((await sync()).problems).toEqual([]);
  for (const home of [server.home, laptop.tenax.home, desktop.tenax.home])
    expect(everythingIn(home).toLowerCase()).not.toContain("quorthaxle");
  expect((await laptop.tenax.listProjects()).projects).toEqual([]);
});

it("joins two projects that turn out to be one repository", async () => {
  const { server, laptop } = await machines();
  const [token, { engine, tenax }] = [await server.token("person"), await hooked()];
  const cwd = repository(`${temporaryFolder()}/storefront`);
  git(cwd, "commit", "--allow-empty", "-m", "Not yet known by its remote");
  const [desktop, sync] = [
    await open({ home: tenax.home, cwd }),
    () => syncWithServer(engine, { url: server.url, token }),
  ];
  await laptop.tenax.save({ content: FACT });
  await desktop.save({ content: OTHER });
  for (const each of [laptop.sync, sync]) await each();
  expect((await desktop.listProjects()).projects).toHaveLength(2);
  git(cwd, "remote", "add", "origin", "https://example.com/acme/shop.git");
  for (const each of [sync, laptop.sync, sync, laptop.sync]) expect((await each()).problems).toEqual([]);
  for (const machine of [desktop, laptop.tenax]) {
    expect((await machine.listProjects()).projects).toHaveLength(1);
    expect(contentsOf((await machine.list()).memories).sort()).toEqual([OTHER, FACT]);
  }
});

it("keeps what another machine saved to a project while it was purged here", async () => {
  const { laptop, desktop } = await machines();
  await laptop.tenax.save({ content: FACT });
  for (const { sync } of [laptop, desktop]) await sync();
  await desktop.tenax.save({ content: OTHER });
  await laptop.tenax.purge({ namespace: "shop", everything: true });
  for (const { sync } of [desktop, laptop, desktop, laptop]) expect((await sync()).problems).toEqual([]);
  expect([await desktop.listed(), await laptop.listed()]).toEqual([[OTHER], [OTHER]]);
});
