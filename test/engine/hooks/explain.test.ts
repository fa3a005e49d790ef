import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { engineFor } from "../../../src/engine/core/callers.ts";
import { invoke } from "../../../src/operations/invoke.ts";
import { contentsOf, FAKE_TOKEN, open, repository, sandbox } from "../../support/helpers.ts";
import { contextIn, hooked } from "../../support/hooks.ts";
import { serverApp } from "../../support/server.ts";

const FACTS = [
  "Invoices are rendered by the billing worker in src/billing/render.ts",
  "The billing worker retries failed invoices three times",
  "Invoices are archived to cold storage after a year",
  "Never email invoices from staging",
  "Sourdough needs a warm kitchen",
];
const memories = FACTS.map((content) => ({ content }));
const reasons = ({ leftOut }) => Object.fromEntries(leftOut.map(({ content, because }) => [content, because]));

it.each([{}, { promptTokens: 60 }, { sessionTokens: 45 }, { promptTokens: 0 }])(
  "gives the prompt hook's own text, with the settings %o",
  async (hooks) => {
    const { tenax, agent, cwd } = await hooked({ tuning: { hooks } });
    writeFileSync(join(cwd, "CLAUDE.md"), "- Never email invoices from staging.\n");
    await tenax.saveMany({ memories });
    const prompts = [
      "Why does the billing worker skip failed invoices?",
      "/fix emailing invoices from staging, in src/billing/render.ts",
      `<system-reminder>sourdough kitchen</system-reminder> archive invoices to cold storage with ${FAKE_TOKEN}`,
      "and invoices?",
      "Tune the violin before the concert",
    ];
    const texts = [];
    for (const host of ["claude-code", "codex"] as const)
      for (const prompt of prompts) {
        const { text } = await tenax.explainPrompt({ prompt, host });
        expect(text, `${host}: ${prompt}`).toBe(await agent(host, prompt.slice(0, 9))("UserPromptSubmit", { prompt }));
        texts.push(text);
      }
    expect(texts.some(Boolean)).toBe(hooks.promptTokens !== 0);
  },
);

it("gives what the built program's hook prints", async () => {
  const [{ tenax: run, home }, cwd] = [sandbox({ TENAX_DAEMON: "off" }), repository()];
  const [tenax, prompt] = [await open({ home, cwd }), "Why does the billing worker skip failed invoices?"];
  await tenax.saveMany({ memories });
  const stdin = JSON.stringify({ hook_event_name: "UserPromptSubmit", session_id: "s", cwd, prompt });
  const printed = contextIn((await run(["hook", "claude-code"], { cwd, stdin })).stdout);
  expect(printed).toContain(FACTS[1]);
  expect((await tenax.explainPrompt({ prompt })).text).toBe(printed);
});

it("says why each memory was left out, and leaves no trace", async () => {
  const { tenax, cwd } = await hooked();
  writeFileSync(join(cwd, "CLAUDE.md"), "- Never email invoices from staging.\n");
  await tenax.saveMany({ memories });
  await tenax.save({ namespace: "global", content: FACTS[1] });
  const before = await tenax.list();

  const prompt = "Does the billing worker email failed invoices from staging, and are retries limited?";
  const explained = await tenax.explainPrompt({ prompt });
  expect(contentsOf(explained.given)).toContain(FACTS[1]);
  expect(reasons(explained)).toMatchObject({ [FACTS[1]]: "repeat", [FACTS[2]]: "floor", [FACTS[3]]: "known" });
  const { repeats } = explained.leftOut.find(({ because }) => because === "repeat");
  expect(explained.given.find(({ id }) => id === repeats).content).toBe(FACTS[1]);
  for (const { score, explanation } of [...explained.given, ...explained.leftOut])
    expect(explanation.reduce((sum, { contribution }) => sum + contribution, 0)).toBeCloseTo(score);
  expect(Object.values(reasons(await tenax.explainPrompt({ prompt, budget: 10 })))).toContain("budget");
  expect(await tenax.explainPrompt({ prompt: "yes, commit it" })).toMatchObject({ mode: null, text: "" });

  await tenax.settle();
  expect([await tenax.list(), (await tenax.exportQueries()).queries]).toEqual([before, []]);
});

it("takes, for all projects, the one that fits best, and gives nothing of another", async () => {
  const tenax = await open();
  await tenax.saveMany({ namespace: "shop", memories });
  const hosts = ["Ash", "Birch", "Cedar", "Elm", "Fir", "Oak", "Yew", "Pine", "Larch", "Maple"];
  await tenax.saveMany({
    namespace: "ops",
    memories: hosts.map((name) => ({ content: `The server ${name} stores backups of invoices`, entity: name })),
  });
  const explained = await tenax.explainPrompt({ allProjects: true, prompt: "Which server stores invoices' backups?" });
  expect(explained.namespace).toBe("ops");
  expect(explained.given.map(({ namespace }) => namespace)).toEqual(Array(8).fill("ops"));
  expect(Object.values(reasons(explained))).toEqual(["limit", "limit"]);
});

it("looks at this machine's instruction files and code only for one who is at home", async () => {
  const [{ engine, home }, cwd] = [await serverApp(), repository()];
  writeFileSync(join(cwd, "CLAUDE.md"), "- Never email invoices from staging.\n");
  await (await open({ home, cwd })).saveMany({ memories });
  for (const isAtHome of [true, false]) {
    const caller = engineFor(engine, { principal: "local", admin: true, roles: [], readOnly: true, isAtHome });
    const asked = { namespace: "shop", prompt: "May staging email invoices?" };
    expect((await invoke(caller, "explainPrompt", asked)).text.includes(FACTS[3])).toBe(!isAtHome);
    expect((await invoke(caller, "checkStale", { namespace: "shop" })).hasCheckout).toBe(isAtHome);
  }
});
