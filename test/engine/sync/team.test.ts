// A team's project on a person's machine: its replica, against a real server that comes and goes.
import { cpSync, readdirSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { syncReplicas } from "../../../src/engine/sync/team/contact.ts";
import type { CreateTokenInput } from "../../../src/model/access.ts";
import { contentsOf, everythingIn, git, open, temporaryFolder } from "../../support/helpers.ts";
import { hooked } from "../../support/hooks.ts";
import { listeningServer } from "../../support/server.ts";
import { DECISION, writeTranscript } from "../../support/transcripts.ts";

const FACT = "Staging runs on the Quorthaxle cluster";
const OWN = "Invoices are numbered per calendar year";
const ASK = { prompt: "which cluster does staging run on?" };

/** "lead" owns `shop`, and "member" works in a clone of it. */
async function team(permission: "read" | "write" = "write", limits: CreateTokenInput = {}) {
  let server = await listeningServer();
  const { url, home } = server;
  const [leads, token] = [await server.token("lead"), await server.token({ user: "member", ...limits })];
  const lead = server.connect(leads, { namespace: "shop" });
  const fact = await lead.save({ content: FACT });
  await lead.grant({ namespace: "shop", principal: "member", permission });
  await server.connect(await server.token("member")).joinNamespace({ namespace: "shop" });
  const member = await hooked({ servers: [{ url, token }] });
  await member.tenax.status();
  const port = Number(new URL(url).port);
  return {
    ...member,
    ...{ url, port, token, lead, fact },
    server: () => server,
    stop: () => server.close(),
    async start() {
      server = await listeningServer({ port }, { home });
    },
    onServer: async () => contentsOf((await lead.list()).memories).sort(),
    listed: async () => contentsOf((await member.tenax.list()).memories).sort(),
    told: () => member.tenax.notices.join("\n"),
  };
}

it("hooks answer from the replica, and open no connection", async () => {
  const { agent, lead, engine, stop, port } = await team();
  await lead.handoff({ agent: "codex", summary: "The refund flow is half done" });
  await lead.save({ content: "I prefer tabs over Vimblesnort" });
  await syncReplicas(engine);
  await stop();
  let connections = 0;
  const listener = createServer(() => connections++).listen(port, "127.0.0.1");
  onTestFinished(() => void listener.close());
  expect(await agent("claude-code", "a")("SessionStart")).toMatch(/refund flow.*by lead.*Quorthaxle/s);
  expect(await agent("claude-code", "b")("UserPromptSubmit", ASK)).toContain(FACT);
  expect(connections).toBe(0);
  expect(everythingIn(engine.config.home)).not.toContain("Vimblesnort");
});

it("the first hook of a machine without a replica asks the server", async () => {
  const { url, token } = await team();
  const { agent } = await hooked({ servers: [{ url, token }] });
  expect(await agent("claude-code", "a")("SessionStart")).toContain(FACT);
});

it("a save is on the server when it is acknowledged, and in the replica", async () => {
  const { tenax, onServer, stop, listed } = await team();
  await tenax.save({ content: OWN });
  expect(await onServer()).toEqual([OWN, FACT]);
  await stop();
  expect(await listed()).toEqual([OWN, FACT]);
});

it("writes wait while the server is away, and arrive as their author's", async () => {
  const { tenax, stop, start, lead, fact, onServer, listed } = await team();
  await stop();
  const saved = await tenax.save({ content: OWN });
  expect(saved.notice).toContain("sent at the next contact");
  await tenax.save({ content: "My editor is Emacs" });
  await tenax.update({ id: fact.id, tags: ["ops"] });
  await tenax.relate({ source: saved.id, target: fact.id, type: "related_to" });
  await tenax.handoff({ agent: "codex", summary: "Numbering is done" });
  expect(await tenax.get({ id: saved.id })).toMatchObject({ principal: "member" });
  expect((await tenax.status()).server).toMatchObject({
    waiting: { memory: 3, link: 1, session: 1 },
    trouble: expect.stringContaining("cannot be reached"),
  });
  await expect(tenax.listTokens()).rejects.toMatchObject({ code: "store_unavailable" });

  expect(await tenax.sync()).toMatchObject({ ok: false });

  await start();
  expect(await tenax.sync()).toMatchObject({ ok: true, remotes: [{ pushed: 5 }] });
  expect((await tenax.status()).server).toMatchObject({ principal: "member", trouble: null, notices: [] });
  expect((await tenax.status()).server?.waiting).toEqual({});
  expect(await onServer()).toEqual([OWN, FACT]);
  expect(await listed()).toContain("My editor is Emacs");
  expect(await lead.get({ id: saved.id })).toMatchObject({ principal: "member", links: [expect.anything()] });
  expect(await lead.get({ id: fact.id })).toMatchObject({ principal: "lead", tags: ["ops"] });
  expect((await lead.context()).text).toContain("Numbering is done");
});

it("a save through the server belongs to the session that a hook opened in its worktree", async () => {
  const { tenax, agent, cwd } = await team();
  const other = join(temporaryFolder(), "topic");
  git(cwd, "commit", "--allow-empty", "-m", "First");
  git(cwd, "worktree", "add", other);
  await agent("claude-code", "a")("SessionStart");
  await agent("claude-code", "b", { cwd: other })("SessionStart");
  const { session } = await tenax.get({ id: (await tenax.save({ content: OWN, agent: "claude-code" })).id });
  const { sessions } = await tenax.listSessions();
  expect(sessions).toHaveLength(2);
  expect(sessions.find(({ id }) => id === session)?.worktree).toBe(realpathSync(cwd));
});

it("after a long absence the first prompt brings what the start block missed", async () => {
  const { agent, lead, engine, time } = await team();
  await lead.handoff({ agent: "codex", summary: "The refund flow is half done" });
  time.ahead = 3_600_000;
  const hook = agent("claude-code", "a");
  expect(await hook("SessionStart")).not.toContain("refund");
  await syncReplicas(engine);
  const given = await hook("UserPromptSubmit", { prompt: "continue" });
  expect([given.includes("refund"), given.includes(FACT)]).toEqual([true, false]);
});

it("an edit made offline and a teammate's edit both keep their text", async () => {
  const { tenax, stop, start, lead, fact, onServer, listed } = await team();
  await stop();
  await tenax.update({ id: fact.id, content: "Staging runs on the east cluster" });
  await start();
  await lead.update({ id: fact.id, content: "Staging runs on the west cluster" });
  const texts = await listed();
  expect(texts).toEqual(["Staging runs on the east cluster", "Staging runs on the west cluster"]);
  expect(await onServer()).toEqual(texts);
  await stop();
  expect(await listed()).toEqual(texts);
});

it.each([
  ["grant", "read", {}],
  ["token", "write", { readOnly: true }],
  ["role", "write", { role: "monitor" }],
] as const)(
  "a %s that may only read is refused, online and offline, and keeps its capture",
  async (_, grant, limits) => {
    const { tenax, stop, start, agent, cwd, onServer, listed } = await team(grant, limits);
    await expect(tenax.save({ content: OWN })).rejects.toMatchObject({ code: "forbidden" });
    await stop();
    await expect(tenax.save({ content: OWN })).rejects.toMatchObject({ code: "forbidden" });
    await start();
    const transcript_path = writeTranscript("claude-code", temporaryFolder(), [{ user: DECISION }], cwd);
    await agent("claude-code", "a", { transcript_path })("SessionEnd");
    await tenax.curate();
    expect([await onServer(), await listed()]).toEqual([[FACT], [FACT, DECISION].sort()]);
    expect((await tenax.status()).server?.notices).toEqual([]);
    expect(await agent("codex", "b")("SessionStart")).toMatch(/claude-code ended/);
  },
);

it("a refused change stays with its author, who is told", async () => {
  const { tenax, stop, start, lead, fact, onServer, listed, told } = await team();
  await stop();
  const { id } = await tenax.save({ content: OWN });
  await tenax.forget({ id: fact.id });
  await start();
  await lead.grant({ namespace: "shop", principal: "member", permission: "read" });
  await lead.revoke({ namespace: "shop", principal: "member", permission: "write" });
  expect([await listed(), await onServer()]).toEqual([[OWN, FACT], [FACT]]);
  expect(told()).toMatch(/refused changes to "shop" \(2\).*kept, private/);
  expect((await tenax.status()).server).toMatchObject({ local: 1, notices: [expect.anything()] });
  expect((await tenax.get({ id })).content).toBe(OWN);
  const waiting = async () => contentsOf((await tenax.listUnpublished()).memories);
  expect(await waiting()).toEqual([]);

  await lead.grant({ namespace: "shop", principal: "member", permission: "write" });
  await tenax.sync();
  expect(await waiting()).toEqual([OWN]);
  await tenax.publish({ local: true });
  expect([await listed(), await onServer()]).toEqual([
    [OWN, FACT],
    [OWN, FACT],
  ]);
});

type Team = Awaited<ReturnType<typeof team>>;

it.each<[string, (team: Team) => Promise<unknown>]>([
  ["grant is revoked", ({ lead }) => lead.revoke({ namespace: "shop", principal: "member" })],
  ["namespace is deleted", ({ lead }) => lead.deleteNamespace({ namespace: "shop", force: true })],
  [
    "token is revoked",
    async ({ server, token }) => {
      const client = server().connect(token);
      await client.revokeToken({ id: (await client.listTokens()).tokens[0].id });
    },
  ],
])("when the %s, the next contact erases the replica and keeps what was unsent", async (_, takeAway) => {
  const both = await team();
  const { tenax, stop, start, agent, listed, told } = both;
  expect(await agent("claude-code", "a")("UserPromptSubmit", ASK)).toContain(FACT);
  await stop();
  await tenax.save({ content: OWN });
  await start();
  await takeAway(both);
  expect(await listed()).toEqual([OWN]);
  expect(told()).toMatch(/replica of "shop" was erased\. Your unsent changes \(1\) are kept/);
  expect(everythingIn(tenax.home).toLowerCase()).not.toContain("quorthaxle");
  expect(await agent("claude-code", "b")("SessionStart")).toContain(OWN);
});

it.each<[string, (team: Team) => Promise<unknown>]>([
  ["purges", ({ lead, fact }) => lead.purge({ id: fact.id })],
  ["hides", ({ lead, fact }) => lead.update({ id: fact.id, visibility: "personal" })],
])("what a teammate %s leaves the replica's files", async (_, remove) => {
  const both = await team();
  const { tenax, agent, stop, listed } = both;
  await tenax.save({ content: OWN });
  await agent("claude-code", "a")("UserPromptSubmit", ASK);
  await remove(both);
  expect((await tenax.status()).server?.notices).toEqual([]);
  expect(everythingIn(tenax.home).toLowerCase()).not.toContain("quorthaxle");
  await stop();
  expect(await listed()).toEqual([OWN]);
});

it("a wrong token neither reads nor erases the right one's replica, and a new token sends what waited", async () => {
  const { tenax, url, cwd, stop, start, server, onServer } = await team();
  await stop();
  await tenax.save({ content: OWN });
  await start();
  const withToken = (token: string) => {
    writeFileSync(join(tenax.home, "config.jsonc"), JSON.stringify({ servers: [{ url, token }] }));
    return open({ home: tenax.home, cwd });
  };
  await expect((await withToken("tnx_wrong")).list()).rejects.toMatchObject({ code: "unauthenticated" });
  await (await withToken(await server().token("stranger"))).list();
  expect(await onServer()).toEqual([FACT]);
  await (await withToken(await server().token("member"))).list();
  expect(await onServer()).toEqual([OWN, FACT]);
});

it("joining keeps the project's local memories visible and private, until they are published", async () => {
  const { url, token, server, onServer } = await team();
  const { tenax: alone, cwd, agent: before } = await hooked();
  const [own, about] = [await alone.save({ content: OWN }), await alone.save({ content: "My shell is Jaxmorphule" })];
  await alone.ingest({ session: "talk", turns: [{ speaker: "user", content: "The ledger rounds half to even" }] });
  expect(await before("claude-code", "a")("SessionStart")).toContain(OWN);
  writeFileSync(join(alone.home, "config.jsonc"), JSON.stringify({ servers: [{ url, token }] }));
  const tenax = await open({ home: alone.home, cwd });

  expect(contentsOf((await tenax.search({ query: "invoices staging ledger" })).hits)).toHaveLength(3);
  expect((await tenax.context()).text).toMatch(/(?=.*Invoices)(?=.*Quorthaxle)/s);
  expect(tenax.notices.filter((notice) => notice.includes("publish --local"))).toHaveLength(1);
  await tenax.update({ id: about.id, content: "My shell is Jaxmorphule 2" });
  await tenax.sync({ remote: url });
  expect(everythingIn(server().home)).not.toMatch(/Invoices|Jaxmorphule|ledger/);

  expect(contentsOf((await tenax.publish({ local: true, dryRun: true })).memories)).toEqual([OWN]);
  expect(await onServer()).toEqual([FACT]);
  await tenax.publish({ local: true });
  expect(await onServer()).toEqual([OWN, FACT]);
  expect(contentsOf((await tenax.list()).memories)).toHaveLength(3);
  expect((await tenax.get({ id: own.id })).status).toBe("archived");
  await tenax.publish({ ids: [about.id] });
  expect(await onServer()).toHaveLength(3);

  await tenax.purge({ id: (await tenax.search({ query: "invoices", limit: 1 })).hits[0].id });
  expect(everythingIn(tenax.home)).not.toContain("calendar");
});

it("a role that may only add creates its project with what waited", async () => {
  const { url, server, stop, start } = await team();
  const token = await server().token({ agent: "builder", role: "executor" });
  const { tenax } = await hooked({ servers: [{ url, token }] });
  await stop();
  await tenax.save({ content: OWN });
  await start();
  expect((await tenax.list()).memories).toMatchObject([{ content: OWN, principal: "builder", agent: "builder" }]);
  expect((await tenax.status()).server).toMatchObject({ local: 0, notices: [] });
});

it("a server that was restored from a backup gets the user's later writes again", async () => {
  const { tenax, server, stop, start, onServer, listed } = await team();
  const [{ home }, copy] = [server(), temporaryFolder()];
  await stop();
  cpSync(home, copy, { recursive: true });
  await start();
  await tenax.save({ content: OWN });
  await stop();
  rmSync(home, { recursive: true });
  cpSync(copy, home, { recursive: true });
  await start();
  expect(await onServer()).toEqual([FACT]);
  await tenax.status();
  expect(await onServer()).toEqual([OWN, FACT]);
  await stop();
  expect(await listed()).toEqual([OWN, FACT]);
});

it("what waits never goes to a namespace that was granted and not joined", async () => {
  const { url, server, lead, stop, start, onServer } = await team();
  await lead.grant({ namespace: "shop", principal: "guest", permission: "write" });
  const { tenax } = await hooked({ servers: [{ url, token: await server().token("guest") }] });
  expect(contentsOf((await tenax.list()).memories)).toEqual([FACT]);
  await stop();
  await tenax.save({ content: OWN });
  await start();
  expect([contentsOf((await tenax.list()).memories), await onServer()]).toEqual([[OWN], [FACT]]);
  await tenax.joinNamespace({ namespace: "shop" });
  await stop();
  expect(contentsOf((await tenax.list()).memories).sort()).toEqual([OWN, FACT]);
  expect((await tenax.status()).server?.notices).toEqual([]);
});

it("the team's records are in no export or backup of the home", async () => {
  const { tenax } = await team();
  const [elsewhere, copies] = [await open({ home: tenax.home }), temporaryFolder()];
  await elsewhere.backup({ path: join(copies, "backup.db") });
  expect(readdirSync(copies)).toContain("backup.db");
  expect([everythingIn(copies).includes("Quorthaxle"), everythingIn(tenax.home).includes("Quorthaxle")]).toEqual([
    false,
    true,
  ]);
});

it("a server on the same home is replicated like any other", async () => {
  const server = await listeningServer();
  const config = { servers: [{ url: server.url, token: await server.token("local") }] };
  writeFileSync(join(server.home, "config.jsonc"), JSON.stringify(config));
  const tenax = await open({ home: server.home, namespace: "shop" });
  await tenax.save({ content: FACT });
  expect(contentsOf((await tenax.list()).memories)).toEqual([FACT]);
  expect((await tenax.status()).server).toMatchObject({ local: 0 });
  expect(tenax.notices).toEqual([]);
});

it("a read fails while the server has never answered, and a damaged replica leaves the server to answer", async () => {
  const { url, token, stop, start, cwd } = await team();
  const home = temporaryFolder();
  writeFileSync(join(home, "config.jsonc"), JSON.stringify({ servers: [{ url, token }] }));
  await stop();
  const first = await open({ home, cwd });
  await expect(first.list()).rejects.toMatchObject({ code: "store_unavailable" });
  await first.close();
  await start();
  for (const name of readdirSync(join(home, "replicas")))
    writeFileSync(join(home, "replicas", name), "damaged".repeat(999));
  const second = await open({ home, cwd });
  await expect.poll(async () => contentsOf((await second.list()).memories), { timeout: 10_000 }).toEqual([FACT]);
  expect(second.notices.join()).toContain("does not open");
});
