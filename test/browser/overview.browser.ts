import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { openLocalState } from "../../src/store/sqlite/local-state-file.ts";
import { contentsOf, open, repository, sandbox } from "../support/helpers.ts";
import { cardOf, dashboard, expectAccessible, hides, newPage, shows } from "./support.ts";

const count = (page, label: string) =>
  page.getByRole("list", { name: "Counts" }).getByRole("link", { name: label }).locator("strong").innerText();

it("tells a new user what to do, and shows a save from the CLI as it happens", async () => {
  const { server, page, visit } = await dashboard();
  await visit("/");
  await shows(page.getByText("tenax setup --apply"));
  await shows(page.getByText("Live", { exact: true }));
  // A token that was made by hand learns nothing of the machine.
  await shows(cardOf(page, "Is it working?").getByText("It cannot see your agents"));

  const content = "<script>alert(1)</script> is escaped by the template";
  const { id } = await server.json(["save", content, "--project", "shop"]);
  await shows(cardOf(page, "Recent activity").getByRole("link", { name: content }));
  expect(await count(page, "Memories")).toBe("1");
  await server.json(["forget", id]);
  await expect.poll(() => count(page, "Memories")).toBe("0");
  expect(await count(page, "Archived")).toBe("1");
  await shows(cardOf(page, "What did my agents get today?").getByText("tenax last"));
  await shows(page.getByText("Nothing needs you"));
  await cardOf(page, "Recent activity").getByRole("link", { name: content }).first().click();
  expect(page.url()).toContain(`memory=${id}`);
});

it("draws a project's figures, which lead to its memories", async () => {
  const { tenax, page, visit } = await dashboard();
  await tenax.save({ content: "We chose Postgres for orders", category: "decision", confidence: 0.95, pinned: true });
  await tenax.save({ content: "So frustrated that the build is flaky", category: "case", confidence: 0.4 });
  await tenax.save({ content: "Guides are written in Markdown", category: "decision", namespace: "docs" });
  await visit("/");
  await expect.poll(() => count(page, "Memories")).toBe("3");
  await page.getByLabel("Project").selectOption("shop");
  await expect.poll(() => count(page, "Memories")).toBe("2");
  await shows(cardOf(page, "Growth").locator(".recharts-area-area"));
  await shows(cardOf(page, "Emotions").getByRole("link", { name: "frustration 1" }));
  await shows(page.getByRole("img", { name: /confidence.*: 0, 0, 0, 0, 1, 0, 0, 0, 0, 1$/ }));
  await expectAccessible(page);
  await page.getByRole("button", { name: "30 days" }).click();
  expect(page.url()).toContain("days=30");
  await page.setViewportSize({ width: 380, height: 800 });
  await expect.poll(() => page.evaluate(() => document.documentElement.scrollWidth)).toBe(380);
  await cardOf(page, "Categories").getByRole("link", { name: "decision 1" }).click();
  expect(page.url()).toMatch(/\/memories\?project=shop&category=decision$/);
});

it("counts what needs a person as Review does, and leads there", async () => {
  const { tenax, page, visit } = await dashboard();
  const memories = Array.from({ length: 22 }, (_, n) => ({ content: `Guess ${n}`, confidence: 0.4 }));
  await tenax.saveMany({ memories });
  await visit("/?project=shop");
  await cardOf(page, "What needs me?")
    .getByRole("link", { name: /^Flagged.* 20\+$/ })
    .click();
  await shows(page.getByRole("button", { name: "Flagged 20+", pressed: true }));
  expect(page.url()).toContain("project=shop");
});

/** A project on the machine of one who came through `tenax ui`. */
async function atHome(settings: object = {}) {
  const { json, tenax, home } = sandbox();
  onTestFinished(() => json(["ui", "--stop"]));
  mkdirSync(home, { recursive: true });
  writeFileSync(join(home, "config.jsonc"), JSON.stringify(settings));
  const cwd = repository();
  const run = (...args: string[]) => json(args, { cwd });
  const ask = (prompt: string) => {
    const stdin = JSON.stringify({ hook_event_name: "UserPromptSubmit", session_id: "now", cwd, prompt });
    return tenax(["hook", "claude-code"], { cwd, stdin });
  };
  const [{ url }, { page }] = await Promise.all([run("ui", "--no-open", "--port", "0"), newPage()]);
  return { home, cwd, run, ask, page, url };
}

it("gives a verdict, and each fault with its fix", async () => {
  const { home, run, page, url } = await atHome({
    llm: { provider: "codex", dailyTokens: 9000 },
    remotes: [{ address: "away" }],
  });
  const [localState, at] = [await openLocalState(join(home, "journal.db")), new Date().toISOString()];
  await localState.activity.noteHost("codex", { firedAt: at, capturedAt: at, turns: 4, memories: 1 });
  const call = { at, day: at.slice(0, 10), model: "codex", purpose: "curation", inputTokens: 1200, outputTokens: 34 };
  await localState.spending.reserve(call, 9000);
  // Within the 30 days in any time zone.
  await localState.spending.reserve(
    { ...call, day: new Date(Date.now() - 3 * 86_400_000).toISOString().slice(0, 10) },
    9000,
  );
  await localState.close();
  await page.goto(url);
  const health = cardOf(page, "Is it working?");
  for (const text of [
    "No agent is set up",
    "Captured",
    "tenax setup --apply --host codex",
    "keyword search only",
    "codex was not found",
    "has not been synced yet",
  ])
    await shows(health.getByText(text));
  await shows(cardOf(page, "What needs me?").getByRole("link", { name: /^Sync.* 1$/ }));
  await shows(page.getByText("Nothing is remembered yet"));
  await run("save", "Staging listens on port 7001");
  await shows(cardOf(page, "LLM spend").getByText("1,234 of 9,000 tokens"));
  await shows(cardOf(page, "LLM spend").locator(".recharts-bar"));
  await run("pause");
  await page.reload();
  await shows(health.getByText("tenax resume"));
  expect(await health.getByRole("status").innerText()).toBe("Paused");
  await expectAccessible(page);
});

it("shows injections as they happen, leads to what was given, and marks a memory as wrong", async () => {
  const { home, cwd, run, ask, page, url } = await atHome();
  await run("save", "Staging listens on port 7001");
  const cause = "The exporter drops rows because the cursor is reset after each page of results.";
  const tenax = await open({ home, cwd });
  await tenax.ingest({ session: "earlier", turns: [{ speaker: "assistant", content: cause }] });
  await page.clock.install();
  await page.goto(url);
  const today = cardOf(page, "What did my agents get today?");
  await shows(today.getByText("Nothing yet."));
  for (const prompt of ["which port does staging listen on?", "the exporter drops rows again, is it the cursor?", "ok"])
    await ask(prompt);
  await shows(today.getByText("1 of 3"));
  expect((await today.getByRole("list", { name: "Totals" }).innerText()).replace(/\s+/g, " ")).toMatch(
    /^2 injections 1 memory 0 rules 1 passage \d+ tokens 1 of 3 prompts got nothing$/,
  );
  await expectAccessible(page);

  await today.getByRole("button", { name: "Mark as wrong" }).click();
  await page.getByLabel("What is true instead").fill("Staging listens on port 7002");
  await page.getByRole("button", { name: "Replace it" }).click();
  await shows(today.getByText("Since replaced"));
  expect(contentsOf((await run("list")).memories)).toEqual(["Staging listens on port 7002"]);
  await page.getByRole("button", { name: "Undo" }).click();
  await shows(today.getByRole("button", { name: "Mark as wrong" }));

  await today.getByRole("link", { name: cause }).click();
  await shows(page.locator("li[aria-current]", { hasText: cause }));
  await page.goBack();
  await page.clock.setSystemTime(Date.now() + 86_400_000);
  await shows(today.getByText("Nothing today. They last got something on"));
});

it.each(["Full text", "Mark as wrong"])("takes an erased memory out of the open dialog %s", async (name) => {
  const { run, ask, page, url } = await atHome();
  const { id } = await run("save", "Staging listens on port 7001");
  await ask("which port does staging listen on?");
  await page.goto(url);
  await page.getByRole("button", { name }).click();
  await shows(page.getByRole("dialog").getByText("port 7001"));
  await run("purge", id, "--yes");
  await hides(page.getByRole("dialog").getByText("port 7001"));
});
