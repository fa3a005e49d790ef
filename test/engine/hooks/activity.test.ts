import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { engineFor } from "../../../src/engine/core/callers.ts";
import { invoke } from "../../../src/operations/invoke.ts";
import { ADMIN } from "../../support/helpers.ts";
import { hooked } from "../../support/hooks.ts";

const PORT = "Staging listens on port 7001";
const STAGING = { prompt: "which port does staging listen on?" };
const HOUR_MS = 3_600_000;
const ALL = { since: "2000-01-01", allProjects: true, limit: 20 };

it("counts what the hooks gave since a time, and says where each memory is now", async () => {
  const { cwd, tenax, agent, time } = await hooked();
  const { id } = await tenax.save({ content: PORT });
  writeFileSync(join(cwd, "cart.ts"), "");
  await tenax.save({ content: "Rounding happens per line item", files: ["cart.ts"] });
  await agent("codex", "earlier")("UserPromptSubmit", STAGING);
  time.ahead = 2 * HOUR_MS;
  const fire = agent("claude-code", "a");
  for (const prompt of [STAGING.prompt, "how long should sourdough proof?", "ok"])
    await fire("UserPromptSubmit", { prompt });
  await fire("PostToolUse", { tool_name: "Read", tool_input: { file_path: join(cwd, "cart.ts") } });
  await tenax.wrong({ id });

  const since = new Date(Date.now() + HOUR_MS).toISOString();
  const { totals, injections, lastAt } = (await tenax.hookActivity({ since, limit: 20 })).activity;
  expect(totals).toEqual({
    ...{ injections: 2, memories: 2, rules: 0, passages: 0, prompts: 3, promptsWithNothing: 2 },
    tokens: injections[0].tokens + injections[1].tokens,
  });
  expect(injections).toMatchObject([
    { at: lastAt, occasion: "file", memories: [{ stored: { namespace: "shop", status: "active" } }] },
    { occasion: "prompt", host: "claude-code", memories: [{ id, stored: { namespace: "shop", status: "archived" } }] },
    { occasion: "prompt", host: "codex" },
  ]);
  expect((await tenax.hookActivity({ since, namespace: "other" })).activity).toMatchObject({
    totals: { injections: 0, prompts: 0 },
    injections: [],
    lastAt: null,
  });
});

it("tells the rules of a start block from its other memories", async () => {
  const { tenax, agent } = await hooked();
  await tenax.saveMany({ memories: [{ content: PORT }, { content: "Never force-push", pinned: true }] });
  await agent("claude-code", "a")("SessionStart");
  expect((await tenax.hookActivity(ALL)).activity).toMatchObject({
    totals: { rules: 1, memories: 1, prompts: 0 },
    injections: [{ occasion: "start", memories: [{ abstract: "Never force-push", type: "rule" }, { abstract: PORT }] }],
  });
});

it("leads from a passage to its session", async () => {
  const { tenax, agent } = await hooked();
  const content = "The exporter drops rows because the cursor is reset after each page of results.";
  await tenax.ingest({ session: "earlier", turns: [{ speaker: "assistant", content }] });
  await agent("claude-code", "a")("UserPromptSubmit", { prompt: "the exporter drops rows again, is it the cursor?" });
  const { totals, injections } = (await tenax.hookActivity(ALL)).activity;
  const [{ id, stored }] = injections[0].memories;
  expect([totals.passages, stored.session]).toEqual([1, (await tenax.readTurn({ id })).session]);
});

it("keeps the counts for a week, past the kept injections and a memory's purge, but not past the project's", async () => {
  const { engine, tenax, agent, time } = await hooked();
  const { id } = await tenax.save({ content: PORT });
  const activity = async () => (await tenax.hookActivity(ALL)).activity;
  await agent("codex", "old")("UserPromptSubmit", STAGING);
  time.ahead = 8 * 24 * HOUR_MS;
  await agent("codex", "new")("UserPromptSubmit", STAGING);
  const [injection] = (await tenax.lastInjections()).injections;
  for (let more = 0; more < 200; more++) await (await engine.localState()).activity.noteInjection(injection);
  await tenax.purge({ id });
  expect(await activity()).toMatchObject({ totals: { injections: 201 }, injections: [], lastAt: injection.at });
  await tenax.purge({ namespace: "shop", everything: true });
  expect(await activity()).toMatchObject({ totals: { injections: 0 }, lastAt: null });
});

it("tells a caller on the network nothing, unless they are this machine's user", async () => {
  const { engine, tenax, agent } = await hooked();
  await tenax.save({ content: PORT });
  await agent("codex", "a")("UserPromptSubmit", STAGING);
  expect(await invoke(engineFor(engine, ADMIN), "hookActivity", ALL)).toEqual({ activity: null });
  const atHome = await invoke(engineFor(engine, { ...ADMIN, isAtHome: true }), "hookActivity", ALL);
  expect(atHome).toMatchObject({ activity: { injections: [{ host: "codex" }] } });
});
