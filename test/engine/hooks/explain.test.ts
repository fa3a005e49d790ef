import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { engineFor } from "../../../src/engine/core/callers.ts";
import { openServerEngine } from "../../../src/interfaces/workers/tasks.ts";
import { invoke } from "../../../src/operations/invoke.ts";
import {
  ADMIN,
  contentsOf,
  FAKE_TOKEN,
  hashingEmbedder,
  open,
  repository,
  sandbox,
  temporaryFolder,
} from "../../support/helpers.ts";
import { contextIn, hooked } from "../../support/hooks.ts";
import { listeningServer, serverApp } from "../../support/server.ts";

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

it.each(["claude-code", "codex", "gemini"] as const)("starts a session as %s's hooks do", async (host) => {
  const { tenax, agent } = await hooked({ tuning: { hooks: { contextTokens: 130 } } });
  await tenax.saveMany({ memories });
  await tenax.save({ namespace: "global", content: "Always sign invoices", category: "preference" });
  const prompt = "Does the billing worker sign and archive failed invoices?";
  const explained = await tenax.explainPrompt({ prompt, host, afterStart: true });
  const { start, text } = explained;
  const send = agent(host, "s");
  const given = [
    await send("SessionStart"),
    await send(host === "gemini" ? "BeforeAgent" : "UserPromptSubmit", { prompt }),
  ];
  expect(given).toEqual(start.isWithPrompt ? ["", `${start.text}\n${text}`] : [start.text, text]);
  expect([reasons(explained)["Always sign invoices"], text === ""]).toEqual(["had", false]);
});

it("gives nothing during a pause or in a project that is off, also when asked from elsewhere", async () => {
  const { tenax, cwd } = await hooked();
  await tenax.saveMany({ memories });
  const asked = { namespace: "shop", prompt: "Why does the billing worker skip failed invoices?", afterStart: true };
  await tenax.pause();
  expect(await tenax.explainPrompt(asked)).toMatchObject({
    start: null,
    text: "",
    silence: { pause: { until: null } },
  });
  await tenax.unpause();
  await tenax.addRule({ mode: "sealed", path: cwd });
  expect((await tenax.explainPrompt(asked)).silence).toBeNull();
  await tenax.addRule({ mode: "off", path: cwd });
  expect(await (await open({ home: tenax.home })).explainPrompt(asked)).toMatchObject({
    ...{ folder: cwd, start: null, text: "" },
    silence: { pause: null, rules: [{ mode: "off", path: cwd }] },
  });
});

it("records nothing of a folder that Tenax has not seen, and reads its instruction files", async () => {
  const [first, cwd] = [await open(), temporaryFolder()];
  await first.save({ content: FACTS[3] });
  const before = await first.listChanges({ namespace: "global" });
  writeFileSync(join(cwd, "CLAUDE.md"), "- Never email invoices from staging.\n");
  for (const folder of [cwd, repository(join(cwd, "shop"))]) {
    const tenax = await open({ home: first.home, cwd: folder });
    const explained = await tenax.explainPrompt({ prompt: "May staging email invoices?", afterStart: true });
    expect([explained.folder, explained.start, reasons(explained)]).toEqual([folder, null, { [FACTS[3]]: "known" }]);
    expect(await tenax.listChanges({ namespace: "global" })).toEqual(before);
    expect((await tenax.lastInjections({ allProjects: true })).injections).toEqual([]);
    expect((await tenax.listNamespaces()).namespaces).toMatchObject([{ name: "global" }]);
  }
});

it("matches by words alone where the daemon is off, since a hook then has no model", async () => {
  for (const [env, mode] of [
    [{}, "hybrid"],
    [{ TENAX_DAEMON: "off" }, "keyword"],
  ] as const) {
    const tenax = await open({ env, embedder: hashingEmbedder("words", 64) });
    await tenax.saveMany({ memories });
    expect((await tenax.explainPrompt({ prompt: "Why are failed invoices skipped?" })).mode).toBe(mode);
  }
});

it("answers from a team's replica and the repository's files, for the library and for the page", async () => {
  const server = await listeningServer();
  const { tenax, agent, cwd, userHome } = await hooked({
    servers: [{ url: server.url, token: await server.token("ana") }],
  });
  await tenax.saveMany({ memories });
  mkdirSync(join(cwd, ".tenax/memories"), { recursive: true });
  writeFileSync(join(cwd, ".tenax/memories/alert.md"), "Failed invoices page the billing team");
  await tenax.sync();
  await server.close();
  const asked = { prompt: "What happens to failed invoices?" };
  const own = await openServerEngine({ home: tenax.home, embedder: "none", env: { HOME: userHome } });
  onTestFinished(own.close);
  const page = engineFor(own, { ...ADMIN, isAtHome: true });
  const answers = [
    await tenax.explainPrompt(asked),
    await invoke(page, "explainPrompt", { ...asked, namespace: "shop" }),
  ];
  const text = await agent("claude-code", "s")("UserPromptSubmit", asked);
  expect([text.includes(FACTS[1]), text.includes("page the billing team")]).toEqual([true, true]);
  expect(answers).toMatchObject(Array(2).fill({ text, isTeams: true }));
});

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
  await tenax.save({ namespace: "global", content: "Which server stores backups of invoices is a secret" });
  const explained = await tenax.explainPrompt({ allProjects: true, prompt: "Which server stores invoices' backups?" });
  expect(explained.namespace).toBe("ops");
  expect(explained.given.map(({ namespace }) => namespace).sort()).toEqual(["global", ...Array(7).fill("ops")]);
  expect(Object.values(reasons(explained))).toEqual(["limit", "limit", "limit"]);
});

it("looks at this machine's instruction files and code only for one who is at home", async () => {
  const [{ engine, home }, cwd] = [await serverApp(), repository()];
  writeFileSync(join(cwd, "CLAUDE.md"), "- Never email invoices from staging.\n");
  await (await open({ home, cwd })).saveMany({ memories });
  for (const isAtHome of [true, false]) {
    const caller = engineFor(engine, { ...ADMIN, readOnly: true, isAtHome });
    const asked = { namespace: "shop", prompt: "May staging email invoices?" };
    expect((await invoke(caller, "explainPrompt", asked)).text.includes(FACTS[3])).toBe(!isAtHome);
    expect((await invoke(caller, "checkStale", { namespace: "shop" })).hasCheckout).toBe(isAtHome);
  }
});
