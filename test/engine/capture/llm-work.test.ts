import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { runLlmWork } from "../../../src/engine/capture/curation/queue.ts";
import { queueCuration } from "../../../src/engine/capture/record.ts";
import { forWriting } from "../../../src/engine/core/namespaces.ts";
import { checkLlm, llmTrouble } from "../../../src/engine/llm/status.ts";
import { openEngine } from "../../../src/operations/invoke.ts";
import { sandbox, temporaryFolder } from "../../support/helpers.ts";
import { decision, NOTHING, withLlm } from "../../support/llm.ts";

const SAID = "We decided to keep invoices in PostgreSQL.";
const HOUR = 3600;

test("a key in the environment turns nothing on", async () => {
  const home = temporaryFolder();
  const engine = await openEngine({ home, embedder: "none", env: { ANTHROPIC_API_KEY: "k", OPENAI_API_KEY: "k" } });
  onTestFinished(engine.close);
  await queueCuration(engine, await forWriting(engine, "shop"), "one");
  expect([await runLlmWork(engine), await llmTrouble(engine)]).toEqual([{ calls: 0, actions: 0 }, undefined]);
  expect(await checkLlm(engine)).toMatchObject([{ status: "ok", detail: "off" }]);
  expect(existsSync(join(home, "journal.db"))).toBe(false);
});

test("stopping after each of 200 turns sends each turn once, in prompts that do not grow", async () => {
  const { say, work, model } = await withLlm();
  for (let turn = 100; turn < 300; turn++) {
    await say(`We decided on option ${turn}.`);
    await work();
  }
  expect(model.requests.map(({ shown }) => shown.turns.length)).toEqual(Array(200).fill(1));
  expect(model.requests[199].tokens).toBeLessThanOrEqual(model.requests[2].tokens);
});

test("a long session goes in parts, and all of it is read", async () => {
  const { say, work, model } = await withLlm({ contextTokens: 32_768 });
  for (let turn = 0; turn < 9; turn++) await say(`${SAID} ${"Then more. ".repeat(2000)}`);
  expect((await work()).calls).toBe(3);
  expect(model.requests.flatMap(({ shown }) => shown.turns)).toHaveLength(9);
});

test("a session rests for its cooldown, unless the user asks", async () => {
  const { say, work, wait } = await withLlm({ cooldownSeconds: 300 });
  const calls = async (options = {}) => {
    await say(SAID);
    return (await work(options)).calls;
  };
  expect([await calls(), await calls(), await calls({ ignoreCooldown: true }), await calls()]).toEqual([1, 0, 1, 0]);
  wait(300);
  expect((await work()).calls).toBe(1);
});

test("a session has one job at a time, and turns that come meanwhile are not lost", async () => {
  const { say, work, model, another } = await withLlm();
  const other = await another();
  await say(SAID);
  let meanwhile: unknown;
  model.answer = async () => {
    model.answer = () => NOTHING;
    await say("We also chose Typst.");
    meanwhile = await runLlmWork(other, { ignoreCooldown: true });
    return NOTHING;
  };
  await work();
  expect(meanwhile).toEqual({ calls: 0, actions: 0 });
  await runLlmWork(other);
  expect(model.requests.map(({ shown }) => shown.turns)).toMatchObject([
    [{ content: SAID }],
    [{ content: "We also chose Typst." }],
  ]);
});

test.each(["died", "hangs"])("the job of a process that %s is taken over", async (fate) => {
  const { say, work, engine } = await withLlm();
  await say(SAID);
  const { spending, leases } = await engine.localState();
  const [{ namespaceId, subject }] = await spending.jobs.due(engine.clock().toISOString(), false);
  onTestFinished(() => void vi.restoreAllMocks());
  await leases.tryHolding(`llm ${namespaceId} ${subject}`, async () => {
    expect((await work()).calls).toBe(0);
    if (fate === "hangs") vi.spyOn(Date, "now").mockReturnValue(Date.now() + 1000 * HOUR);
    else
      vi.spyOn(process, "kill").mockImplementation(() => {
        throw Object.assign(new Error("No such process"), { code: "ESRCH" });
      });
    expect((await work()).calls).toBe(1);
  });
});

test("JSON that is always cut short is tried three times, all counted", async () => {
  const { say, work, wait, model, tenax } = await withLlm();
  model.answer = () => '{"decisions": [{"action": "add", "turn": "t1"}, {"act';
  await say(SAID);
  expect([(await work()).calls, (await work()).calls]).toEqual([1, 0]);
  for (let round = 0; round < 50; round++) {
    wait(HOUR / 6);
    await work();
  }
  const tokens = model.requests.reduce((sum, request) => sum + request.tokens + 7, 0);
  expect(model.requests).toHaveLength(3);
  expect(await tenax.llmUsage({})).toMatchObject({
    today: { tokens },
    waiting: 1,
    totals: [{ calls: 3, failures: 3 }],
  });
});

test("a model that says to sign in loses no work, and the user is told", async () => {
  const { say, work, wait, model, engine, decide, current } = await withLlm();
  model.answer = () => "Please sign in to continue.";
  await say(SAID);
  for (let day = 0; day < 21; day++) {
    await work();
    wait(24 * HOUR);
  }
  expect(await llmTrouble(engine)).toMatch(/^The LLM \(ollama\/small\) is failing: .*Please sign in.*$/);
  expect(await checkLlm(engine)).toMatchObject([{ status: "reduced" }]);

  await say("We chose Typst.", { session: "two" });
  await decide();
  await decide(decision("add", "Invoices are kept in PostgreSQL."));
  expect(model.requests.at(-1)?.shown.turns).toMatchObject([{ content: SAID }]);
  expect([await current(), await llmTrouble(engine)]).toEqual([["Invoices are kept in PostgreSQL."], undefined]);
});

test("a part that alone keeps failing is skipped, and blocks nothing", async () => {
  const { say, work, wait, model, tenax, loggedActions } = await withLlm();
  model.answer = ({ turns }) => (turns.some(({ content }) => content === SAID) ? "I cannot help." : NOTHING);
  await say(SAID);
  for (let round = 0; round < 12; round++) {
    await say("We chose Typst.", { session: "two" });
    await work();
    wait(HOUR);
  }
  expect(model.requests.filter(({ shown }) => shown.turns[0].content === SAID)).toHaveLength(5);
  expect([await loggedActions(), (await tenax.llmUsage({})).waiting]).toEqual([["skipped"], 0]);
});

test("the cap is never passed, and its work waits for the next day", async () => {
  const { say, work, wait, engine, tenax } = await withLlm({ dailyTokens: 7000 });
  for (const session of "abcdef") await say(`${SAID} ${"Then more. ".repeat(300)}`, { session });
  const { calls } = await work();
  const { today, waiting } = await tenax.llmUsage({});
  expect([calls > 0, waiting > 0, calls + waiting, today.tokens <= 7000]).toEqual([true, true, 6, true]);
  expect(await llmTrouble(engine)).toContain("cap of 7000 tokens");
  expect((await work({ ignoreCooldown: true })).calls).toBe(0);
  wait(24 * HOUR);
  expect(await llmTrouble(engine)).toBeUndefined();
  expect((await work()).calls).toBe(calls);
});

test("nothing happens during a pause, even one that begins while the model reads", async () => {
  const { say, work, model, tenax, current } = await withLlm();
  await say(SAID);
  await tenax.pause({});
  expect((await work({ ignoreCooldown: true })).calls).toBe(0);
  await tenax.unpause({});
  model.answer = async () => {
    await tenax.pause({});
    return { decisions: [decision("add", SAID)] };
  };
  await work();
  expect([await current(), (await tenax.llmUsage({})).waiting]).toEqual([[], 1]);
});

test.each([
  ["a local model reads", {}, 3],
  ["a model that is passed on to a cloud never sees", { model: "big:cloud" }, 0],
  ["a host's CLI never sees", { provider: "codex", command: "./absent" }, 0],
])("%s a sealed project's turns, conflicts and clusters", async (_, llm, calls) => {
  const { say, work, model, tenax } = await withLlm(llm);
  model.answer = () => ({ ...NOTHING, verdict: "unsure", reason: "", summary: "Carts." });
  await say(SAID);
  await tenax.addProject({ name: "shop", sealed: true });
  await tenax.save({ content: "The API listens on port 7001." });
  await tenax.save({ content: "The API listens on port 7002.", origin: "inferred" });
  for (const content of ["It holds carts.", "Backups run nightly.", "Alerts watch it."])
    await tenax.save({ content, entity: "Redis" });
  await work();
  expect((await tenax.consolidate({ force: true })).summaries).toHaveLength(1);
  expect((await tenax.llmUsage({})).totals).toHaveLength(calls);
});

test("tenax usage shows totals, failures and reasons", async () => {
  const { say, work, decide, wait, model, home } = await withLlm();
  await say(SAID);
  await decide(decision("add", SAID, { reason: "It was \u001b[31msettled." }));
  wait(24 * HOUR);
  await say(SAID);
  model.answer = () => "Please sign in.";
  await work();
  const { tenax, json } = sandbox({ TENAX_HOME: home });
  const { stdout } = await tenax(["usage", "--since", "2026-03-01"]);
  expect(stdout).toMatch(/2026-03-03 {2}ollama\/small {2}curation +1 call \(1 failed\), \d+ tokens in, 7 out/);
  expect(stdout).toMatch(/of 200000 tokens.*Please sign in.*added \w{26} \(ollama\/small\)\s+It was settled/s);
  expect((await json(["usage", "--since", "2026-03-01", "--by", "model"])).totals).toMatchObject([{ calls: 2 }]);
  expect((await json(["usage", "--since", "2026-03-03"])).actions).toEqual([]);
  expect((await tenax(["usage", "--by", "week"])).stderr).toContain("--by must be one of: day, model, purpose");
  expect((await sandbox().tenax(["usage"])).stdout).toContain("off");
});
