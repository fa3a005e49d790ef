import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { openLocalState } from "../../src/store/sqlite/local-state-file.ts";
import { sandbox } from "../support/helpers.ts";
import { dashboard, expectAccessible, newPage, shows } from "./support.ts";

const card = (page, title: string) => page.locator("section", { has: page.getByRole("heading", { name: title }) });
const count = (page, label: string) =>
  page.getByRole("list", { name: "Counts" }).getByRole("link", { name: label }).locator("strong").innerText();

it("tells a new user what to do, and shows a save from the CLI as it happens", async () => {
  const { server, page, visit } = await dashboard();
  await visit("/");
  await shows(page.getByText("tenax setup --apply"));
  await shows(page.getByText("Live", { exact: true }));
  // A token that was made by hand learns nothing of the machine.
  await shows(card(page, "Capture and LLM spend").getByText("tenax doctor"));

  const content = "<script>alert(1)</script> is escaped by the template";
  const { id } = await server.json(["save", content, "--project", "shop"]);
  await shows(card(page, "Recent activity").getByRole("link", { name: content }));
  expect(await count(page, "Memories")).toBe("1");
  await server.json(["forget", id]);
  await expect.poll(() => count(page, "Memories")).toBe("0");
  await card(page, "Recent activity").getByRole("link", { name: content }).first().click();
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
  await shows(card(page, "Growth").locator(".recharts-area-area"));
  await shows(card(page, "Emotions").getByRole("link", { name: "frustration 1" }));
  await shows(page.getByRole("img", { name: /confidence.*: 0, 0, 0, 0, 1, 0, 0, 0, 0, 1$/ }));
  await expectAccessible(page);
  await page.getByRole("button", { name: "30 days" }).click();
  expect(page.url()).toContain("days=30");
  await page.setViewportSize({ width: 380, height: 800 });
  await expect.poll(() => page.evaluate(() => document.documentElement.scrollWidth)).toBe(380);
  await card(page, "Categories").getByRole("link", { name: "decision 1" }).click();
  expect(page.url()).toMatch(/\/memories\?project=shop&category=decision$/);
});

it("shows capture's health and the LLM's spend to one who came through `tenax ui`", async () => {
  const { json, home } = sandbox();
  onTestFinished(() => json(["ui", "--stop"]));
  mkdirSync(home, { recursive: true });
  writeFileSync(join(home, "config.jsonc"), JSON.stringify({ llm: { provider: "codex", dailyTokens: 9000 } }));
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
  const [{ url }, { page }] = await Promise.all([json(["ui", "--no-open", "--port", "0"]), newPage()]);
  await page.goto(url);
  await shows(card(page, "Capture").getByText("Captured 4 turns and 1 memory"));
  await shows(card(page, "Capture").getByText("tenax setup --apply --host codex"));
  await shows(card(page, "LLM spend").getByText("1,234 of 9,000 tokens"));
  await shows(card(page, "LLM spend").locator(".recharts-bar"));
  await expectAccessible(page);
});
