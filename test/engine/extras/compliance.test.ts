import { describe, expect, it } from "vitest";
import { workQueue } from "../../../src/engine/capture/queue.ts";
import { open, repository, temporaryFolder } from "../../support/helpers.ts";
import { hooked } from "../../support/hooks.ts";
import { exported } from "../../support/lives.ts";
import { freshDatabaseUrl } from "../../support/postgres.ts";
import { listeningServer } from "../../support/server.ts";
import { DECISION, writeTranscript } from "../../support/transcripts.ts";

const [MINUTE, HOUR, DAY] = [60_000, 3_600_000, 86_400_000];

async function machine() {
  const world = await hooked({}, await freshDatabaseUrl());
  /** A hooked session, up to the end of its first turn. */
  const work = async (host, key, prompt = "Tidy the cart page", deadline?) => {
    const fire = world.agent(host, key);
    await fire("SessionStart", {}, deadline);
    await fire("UserPromptSubmit", { prompt }, deadline);
    await fire("Stop", { last_assistant_message: "Done." });
    await world.tenax.curate();
    return fire;
  };
  const end = (fire) => fire("SessionEnd").then(() => world.tenax.curate());
  return { ...world, work, end };
}

describe("a hooked session", () => {
  it("is told apart by who ended it, and is not judged while it runs", async () => {
    const { tenax, time, agent, work, end } = await machine();
    await end(await work("claude-code", "ends", DECISION));
    const handing = await work("codex", "hands over");
    await tenax.save({ content: "Staging listens on port 7001", agent: "codex" });
    await tenax.save({ content: "I prefer tabs", agent: "codex", namespace: "global" });
    await tenax.handoff({ agent: "codex", summary: "The queue works" });
    await end(handing);
    await work("opencode", "dies", "It works now, thanks");
    await agent("claude-code", "quits at once")("SessionStart");
    await end(agent("claude-code", "quits at once"));
    expect((await tenax.compliance()).sessionCompliance).toMatchObject({ total: 2, running: 1, compliancePct: 100 });

    time.ahead = HOUR;
    await tenax.curate();
    expect((await tenax.listSessions({ status: "active" })).sessions).toEqual([]);
    expect(await tenax.compliance()).toMatchObject({
      sessionCompliance: { total: 3, ended: 1, endedByHost: 1, transferred: 1, orphaned: 1, compliancePct: 66.7 },
      memorySaveRate: { saved: 2, captured: 1, avgPerSession: 1, sessionsWithZeroSaves: 1, outsideSessions: 0 },
      contextLoadRate: { sessionsWithLoad: 3, loadPct: 100 },
      transferSuccess: { transferred: 1, pickedUp: 1, pickupPct: 100 },
      leftOut: { empty: 1, unobserved: 0 },
      perAgent: [
        { agent: "claude-code", memorySaveRate: { captured: 1 } },
        { agent: "codex", memorySaveRate: { saved: 2 } },
        { agent: "opencode", sessionCompliance: { compliancePct: 0 } },
      ],
      perProject: [{ project: "shop" }],
    });
  });

  it("that speaks again after a long pause is no orphan, and keeps its saves", async () => {
    const { engine, tenax, time, work, end } = await machine();
    const fire = await work("codex", "a");
    time.ahead = HOUR;
    await tenax.curate();
    await fire("UserPromptSubmit", { prompt: "Now the checkout page" });
    await workQueue(engine);
    await tenax.save({ content: "Staging listens on port 7001", agent: "codex" });
    await end(fire);
    expect(await tenax.compliance()).toMatchObject({
      sessionCompliance: { total: 1, endedByHost: 1 },
      memorySaveRate: { saved: 1 },
    });
  });

  it("whose context came too late has neither loaded it nor picked the handoff up", async () => {
    const { tenax, work, end } = await machine();
    const { id } = await tenax.handoff({ agent: "cursor", summary: "The queue works" });
    expect((await tenax.compliance()).transferSuccess).toMatchObject({ waiting: 1, pickupPct: null });
    await end(await work("codex", "late", undefined, 0));
    expect((await tenax.listSessions()).sessions[0].parent).toBe(id);
    expect(await tenax.compliance()).toMatchObject({
      contextLoadRate: { sessionsWithLoad: 0, totalSessions: 2 },
      transferSuccess: { waiting: 0, pickupPct: 0 },
    });
  });

  it("that was only read from its transcript is left out", async () => {
    const { cwd, tenax } = await machine();
    await tenax.curate({ path: writeTranscript("codex", temporaryFolder(), [{ user: DECISION }], cwd) });
    expect(await tenax.compliance({ days: 36_500 })).toMatchObject({
      sessionCompliance: { total: 0, compliancePct: null },
      leftOut: { unobserved: 1 },
      perAgent: [],
    });
  });
});

describe("a session that the agent starts", () => {
  it("has the context that was read just before it, and is orphaned only after a silence", async () => {
    const { tenax, time } = await machine();
    const first = await tenax.startSession({ agent: "a" });
    await tenax.endSession({ id: first.id, status: "transferred", summary: "The queue works" });
    time.ahead += MINUTE;
    await tenax.context();
    time.ahead += 3 * HOUR;
    expect((await tenax.compliance()).transferSuccess.pickedUp, "a person only looked").toBe(0);
    await tenax.context();
    time.ahead += MINUTE;
    await tenax.startSession({ agent: "b" });
    time.ahead += 11 * HOUR;
    await tenax.save({ content: "Staging listens on port 7001" });
    time.ahead += 11 * HOUR;
    expect((await tenax.compliance()).sessionCompliance).toMatchObject({ total: 1, running: 1 });
    time.ahead += 2 * HOUR;
    // The abandoned one must not keep this one from its save.
    const { id } = await tenax.startSession({ agent: "b" });
    await tenax.save({ content: "Invoices are rendered nightly" });
    await tenax.endSession({ id });
    expect(await tenax.compliance()).toMatchObject({
      sessionCompliance: { total: 3, ended: 1, endedByHost: 0, orphaned: 1 },
      memorySaveRate: { saved: 2, sessionsWithZeroSaves: 1 },
      contextLoadRate: { sessionsWithLoad: 1, outsideSessions: 1 },
      transferSuccess: { pickedUp: 1, medianPickupMinutes: expect.closeTo(181, 0) },
    });
    time.ahead += 29.5 * DAY;
    expect((await tenax.compliance()).sessionCompliance.total).toBe(1);
  });

  it("with its handoff alone has what the agent did before, and nobody else's", async () => {
    const { tenax, time } = await machine();
    await tenax.save({ content: "Typed by a person" });
    await tenax.context({ agent: "cursor" });
    await tenax.save({ content: "Staging listens on port 7001", agent: "cursor" });
    await tenax.save({ content: "Invoices are rendered nightly", agent: "windsurf" });
    time.ahead += 2 * HOUR;
    await tenax.handoff({ agent: "cursor", summary: "The queue works" });
    await tenax.context({ agent: "windsurf", budget: 40 });
    expect(await tenax.compliance()).toMatchObject({
      memorySaveRate: { outsideSessions: 2 },
      transferSuccess: { pickedUp: 0 },
      perAgent: [
        { agent: "cursor", memorySaveRate: { saved: 1 }, contextLoadRate: { loadPct: 100 } },
        { agent: "windsurf", memorySaveRate: { outsideSessions: 1 }, contextLoadRate: { outsideSessions: 1 } },
      ],
    });
    await tenax.context({ agent: "windsurf" });
    expect((await tenax.compliance()).transferSuccess.pickedUp).toBe(1);
  });
});

it("covers every project but another sealed one, or the one that is named", async () => {
  const tenax = await open({ cwd: repository() });
  for (const namespace of [undefined, "docs", "vault"]) await tenax.handoff({ namespace, agent: "a", summary: "Done" });
  await tenax.addProject({ name: "vault", sealed: true });
  const projects = async (input?) => (await tenax.compliance(input)).perProject.map(({ project }) => project);
  expect([await projects(), await projects({ namespace: "vault" })]).toEqual([["docs", "shop"], ["vault"]]);
});

it("leaves out another person's hooked sessions, of which only the best could be seen", async () => {
  const server = await listeningServer();
  const [ana, bo] = [server.connect(await server.token("ana")), server.connect(await server.token("bo"))];
  const namespace = "shop";
  await ana.handoff({ namespace, agent: "cursor", summary: "The queue works" });
  await ana.grant({ namespace, principal: "bo", permission: "write" });
  await bo.joinNamespace({ namespace });
  const loaded = { at: new Date().toISOString(), handoff: null };
  await bo.recordConversation({ namespace, host: "codex", key: "k", isOver: false, loaded, turns: [], finds: [] });
  await bo.handoff({ namespace, agent: "codex", summary: "Back-off works" });
  expect((await ana.listSessions({ namespace })).sessions).toHaveLength(2);
  expect((await ana.compliance()).perAgent).toMatchObject([{ agent: "cursor" }]);
  expect((await bo.compliance()).perAgent).toMatchObject([
    { agent: "codex", contextLoadRate: { loadPct: 100 } },
    { agent: "cursor" },
  ]);
});

it("comes out the same after an export, and without a purged session", async () => {
  const { tenax, work, end } = await machine();
  const { id } = await tenax.handoff({ agent: "cursor", summary: "The queue works" });
  await end(await work("codex", "a"));
  const [before, { path }] = [await tenax.compliance(), await exported(tenax)];
  const other = await open();
  await other.import({ path });
  expect(await other.compliance()).toEqual(before);
  expect(before.transferSuccess.pickedUp).toBe(1);

  await other.purge({ session: (await other.listSessions({ namespace: "shop" })).sessions[0].id });
  await other.import({ path });
  expect((await exported(other)).counts).not.toHaveProperty("load");
  await tenax.purge({ session: id });
  expect((await exported(tenax)).text).toMatch(/"load":.*"handoff":null/);
});
