import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { connect } from "../../../src/index.ts";
import { contentsOf, git, open, repository, temporaryFolder } from "../../support/helpers.ts";
import { listeningServer } from "../../support/server.ts";
import { claudeRows, DECISION, lines } from "../../support/transcripts.ts";

const day = (number: number) => `2026-03-${String(number).padStart(2, "0")}T10:00:00.000Z`;

async function curating(remote?: string) {
  const [cwd, folder] = [repository(undefined, remote), temporaryFolder()];
  const tenax = await open({ cwd, env: { HOME: folder } });
  /** A conversation from one day to another. */
  const curate = (
    key: string,
    from: number,
    to = from,
    gitBranch = "main",
    user = `Please rewrite the ${key} module`,
  ) => {
    const path = join(folder, `${key}.jsonl`);
    const rows = [
      ...claudeRows([{ user }], cwd, key, day(from)),
      ...claudeRows([{ agent: "It is rewritten." }], cwd, key, day(to)),
    ];
    writeFileSync(path, lines(rows.map((row, index) => ({ ...row, uuid: `${key}-${index}`, gitBranch }))));
    return tenax.curate({ path });
  };
  const sessions = async () => (await tenax.listSessions({ limit: 50 })).sessions;
  const idOf = async (key: string) => (await sessions()).find(({ hostSession }) => hostSession === key).id;
  const neighbours = async (key: string) => {
    const { before, after } = await tenax.sessionChain({ session: await idOf(key) });
    return [before, after].map((each) => each.map(({ hostSession }) => hostSession).join(" "));
  };
  return { tenax, curate, idOf, neighbours };
}

it("links transcripts by their time, in whatever order they are curated, and closes the gap that a purge leaves", async () => {
  const { tenax, curate, idOf, neighbours } = await curating();
  await curate("cart", 5);
  await curate("auth", 1);
  expect(await neighbours("auth")).toEqual(["", "cart"]);
  await curate("billing", 3);
  await curate("auth", 1);
  expect(await neighbours("billing")).toEqual(["auth", "cart"]);
  expect(await neighbours("cart")).toEqual(["auth billing", ""]);
  await tenax.purge({ session: await idOf("billing") });
  expect(await neighbours("cart")).toEqual(["auth", ""]);
});

it("keeps to the branch, and does not link sessions that overlap", async () => {
  const { curate, neighbours } = await curating();
  await curate("auth", 1);
  await curate("billing", 2, 6);
  await curate("cart", 3, 4);
  await curate("docs", 7, 7, "feature");
  await curate("email", 8);
  await curate("feed", 9, 9, "feature");
  expect(await neighbours("auth")).toEqual(["", "billing cart"]);
  expect(await neighbours("billing")).toEqual(["auth", "docs email"]);
  expect(await neighbours("feed")).toEqual(["auth billing docs", ""]);
});

it("links sessions that were curated on different machines", async () => {
  const [origin, remote] = ["https://example.com/acme/shop.git", temporaryFolder()];
  const [desk, laptop] = [await curating(origin), await curating(origin)];
  await desk.curate("auth", 1);
  await desk.curate("cart", 5);
  await laptop.curate("billing", 3);
  for (const { tenax } of [desk, laptop, desk]) await tenax.sync({ remote });
  for (const { neighbours } of [desk, laptop]) expect(await neighbours("billing")).toEqual(["auth", "cart"]);
});

it("links a session to the handoff before it, which stays open", async () => {
  const cwd = repository();
  const tenax = await open({ cwd });
  const handoff = await tenax.handoff({ agent: "a", summary: "Half migrated", workingState: "Hold the release" });
  git(cwd, "switch", "-c", "typo");
  const next = await tenax.startSession({ agent: "b", intent: "Fix a typo" });
  expect(next.parent).toBe(handoff.id);
  expect((await tenax.sessionChain({ session: handoff.id })).after).toEqual([next]);
  expect((await tenax.context()).text).not.toContain("picked up");
  expect((await tenax.endSession({ id: next.id, summary: "Fixed the typo" })).parent).toBe(handoff.id);
  expect((await tenax.context()).text).toContain("Hold the release");

  const named = await tenax.startSession({ agent: "c", parent: handoff.id });
  expect((await tenax.sessionChain({ session: named.id })).before).toEqual([handoff]);
});

it("links to somebody else's session only if they handed it over", async () => {
  const server = await listeningServer();
  const as = async (user: string) => connect({ url: server.url, token: await server.token(user) });
  const [ada, bob, namespace] = [await as("ada"), await as("bob"), "shop"];
  const handoff = await ada.handoff({ namespace, agent: "a", summary: "Half migrated" });
  await ada.grant({ namespace, principal: "bob", permission: "write" });
  await bob.joinNamespace({ namespace });
  const own = await ada.startSession({ namespace, agent: "a" });
  await ada.endSession({ id: own.id, summary: "Read the logs" });
  expect((await bob.startSession({ namespace, agent: "b" })).parent).toBe(handoff.id);
  expect((await ada.startSession({ namespace, agent: "a" })).parent).toBe(own.id);
});

it("lists a session's memories for a token that cannot read global", async () => {
  const server = await listeningServer();
  const token = await server.token({ user: "ada", namespaces: ["shop"] });
  const [ada, namespace] = [await connect({ url: server.url, token }), "shop"];
  const { id: session } = await ada.startSession({ namespace, agent: "a" });
  await ada.save({ namespace, session, content: DECISION });
  expect(contentsOf((await ada.list({ namespace, session, includeGlobal: true })).memories)).toEqual([DECISION]);
});

it("lists the memories that came from a session, or were repeated in it", async () => {
  const { tenax, curate, idOf } = await curating();
  await curate("auth", 1, 1, "main", DECISION);
  await tenax.save({ content: "Invoices are rendered by the worker" });
  await curate("again", 2, 1, "main", DECISION);
  for (const key of ["auth", "again"])
    expect(contentsOf((await tenax.list({ session: await idOf(key) })).memories)).toEqual([DECISION]);
});
