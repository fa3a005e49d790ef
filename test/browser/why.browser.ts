import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "playwright-core";
import { expect, it, onTestFinished } from "vitest";
import { open, repository, sandbox } from "../support/helpers.ts";
import { contextIn } from "../support/hooks.ts";
import { dashboard, expectAccessible, newPage, shows } from "./support.ts";

const HOSTILE = 'The invoice footer holds <script>alert("x")</script> <img src=x onerror=alert(1)>';
const cardOf = (page: Page, name: string) => page.locator("section", { has: page.getByRole("heading", { name }) });

/** A machine with the built program, and a repository that Tenax has not seen yet. */
async function machine() {
  const box = sandbox({ TENAX_DAEMON: "off" });
  const cwd = repository(join(box.folder, "code", "shop"), "https://example.invalid/acme/shop.git");
  onTestFinished(async () => void (await box.tenax(["ui", "--stop"])));
  const { page, errors } = await newPage();
  const ui = async (folder = cwd, tab = page) => {
    await tab.goto((await box.json(["ui", "--no-open", "--port", "0"], { cwd: folder })).url);
    await shows(tab.getByRole("heading", { name: "Overview" }));
  };
  let sessions = 0;
  /** What the real hook prints for a new session's start, and then for its first prompt. */
  const hook = async (prompt: string) => {
    const [session_id, texts] = [`s${++sessions}`, [] as string[]];
    for (const hook_event_name of ["SessionStart", "UserPromptSubmit"]) {
      const stdin = JSON.stringify({ hook_event_name, session_id, cwd, prompt });
      texts.push(contextIn((await box.tenax(["hook", "claude-code"], { cwd, stdin })).stdout));
    }
    return texts;
  };
  return { ...box, cwd, page, errors, ui, hook };
}

/** The page's two texts, once it has the answer to this prompt. */
async function ask(page: Page, prompt: string) {
  await page.goto(`${new URL(page.url()).origin}/dashboard/why?${new URLSearchParams({ q: prompt })}`);
  await shows(page.getByText("For the first prompt of an agent"));
  const textOf = async (name: string) => (await page.locator(name).allTextContents()).join();
  return [await textOf(".why-start"), await textOf(".why-prompt")];
}

it("gives what the real hook gives in the project where `tenax ui` was run, and says when that is nothing", async () => {
  const { home, cwd, page, ui, hook, json } = await machine();
  const rules = [
    "Never deploy on a Friday",
    "We deploy only after the smoke tests pass",
    "Deploy from the main branch, between 9 and 4",
  ];
  const tenax = await open({ home, cwd });
  await tenax.save({ namespace: "global", content: rules[0] });
  await tenax.saveMany({ memories: rules.slice(1).map((content) => ({ content })) });
  await tenax.save({ namespace: "blog", content: "We can deploy the blog when we like" });
  await ui();
  await page.getByRole("link", { name: "Why this?" }).click();
  await page.getByLabel("Prompt").fill("When can we deploy?");
  for (const rule of rules) await shows(cardOf(page, "Given").getByRole("link", { name: rule }));
  await shows(page.getByText("was given at the session's start"));
  await shows(page.getByText("Claude Code has run no hook"));
  expect(await page.getByLabel("Works in").inputValue()).toBe("shop");
  await expectAccessible(page);
  expect(await ask(page, "When can we deploy?")).toEqual(await hook("When can we deploy?"));

  // A short start block leaves more to the prompts. The server ends when the settings change.
  await json(["ui", "--stop"]);
  writeFileSync(join(home, "config.jsonc"), '{ "tuning": { "hooks": { "contextTokens": 80, "promptTokens": 300 } } }');
  mkdirSync(join(cwd, ".tenax/memories"), { recursive: true });
  writeFileSync(join(cwd, ".tenax/memories/pool.md"), "The database pool size is 40, as the proxy allows no more");
  const cause = "The exporter drops rows because its cursor skips equal timestamps.";
  await tenax.ingest({ session: "export", turns: [{ speaker: "assistant", content: cause }] });
  await ui();
  for (const [prompt, part] of [
    ["why does the exporter drop rows?", cause],
    ["What is the database pool size?", "proxy"],
  ]) {
    const shown = await ask(page, prompt);
    expect([shown, shown[1]]).toEqual([await hook(prompt), expect.stringContaining(part)]);
  }
  await shows(page.getByText("A file in the repository"));
  await shows(page.getByText("of 300 tokens"));

  await tenax.pause();
  expect([await ask(page, "When can we deploy?"), await hook("When can we deploy?")].flat()).toEqual(["", "", "", ""]);
  await shows(page.getByText("tenax resume"));
  await tenax.unpause();
  await json(["ui", "--stop"]);
  await tenax.addRule({ mode: "off", remote: "example.invalid/acme/*" });
  await ui();
  expect([await ask(page, "When can we deploy?"), await hook("When can we deploy?")].flat()).toEqual(["", "", "", ""]);
  await shows(page.getByText("Tenax is off in shop"));
  await shows(page.getByText("tenax rules remove --remote 'example.invalid/acme/*'"));
  await expectAccessible(page);
  await page.getByLabel("Works in").selectOption("blog");
  await shows(cardOf(page, "Given").getByText("the blog when we like"));
});

it("shows the hook's text for a prompt, the parts of a score, and why another gets nothing", async () => {
  const { tenax, page, visit } = await dashboard();
  const contents = [HOSTILE, "Each invoice is archived after a year", "Backups are nightly"];
  await tenax.saveMany({ memories: contents.map((content) => ({ content })) });
  const prompt = "What does the invoice footer hold, and who can change it?";
  const { text, tokens } = await tenax.explainPrompt({ prompt });
  const card = (name: string) => cardOf(page, name);

  await visit("/why");
  await page.getByLabel("With the session's start").uncheck();
  await page.getByLabel("Prompt").fill(prompt);
  await shows(page.getByText(`${tokens} of 1,000 tokens`));
  expect(text).toContain(HOSTILE);
  expect(await page.locator("pre").textContent()).toBe(text);
  expect(await card("What the agent gets").innerText()).toMatch(/works in shop.*fits the prompt best/);
  expect(await card("Left out").innerText()).toMatch(/archived after a year\s+Below the floor/);
  await shows(card("Given").getByRole("link", { name: HOSTILE }));
  await card("Given")
    .getByText(/^Score /)
    .click();
  await shows(card("Given").getByText("The words that they share"));
  expect(await page.locator("main script, main img").count()).toBe(0);
  await expectAccessible(page);

  await page.getByLabel("Budget").fill("10");
  await shows(page.getByText("No room in the budget"));
  await page.reload();
  await shows(page.getByText("0 of 10 tokens"));
  await page.getByRole("button", { name: "Back to the hook's 1,000" }).click();
  await page.getByLabel("Prompt").fill("How long should sourdough rise?");
  await shows(page.getByText("Nothing matches this prompt."));
  await page.getByLabel("Prompt").fill("and the footer?");
  await shows(page.getByText("This is a short follow-up."));
  expect((await tenax.exportQueries()).queries).toEqual([]);
});

it("shows a passage with its speaker, and leads to its turn", async () => {
  const { tenax, page, visit } = await dashboard();
  const cause = "The exporter drops rows because its cursor skips equal timestamps.";
  await tenax.save({ content: "Backups are nightly" });
  await tenax.ingest({ session: "export", turns: [{ speaker: "assistant", content: cause }] });
  await visit("/why");
  await page.getByLabel("Prompt").fill("why does the exporter drop rows?");
  await shows(page.getByText("Passage, said by assistant"));
  await expectAccessible(page);
  await page.getByRole("link", { name: cause }).click();
  await page.waitForURL(/\/sessions\?.*turn=/);
  await shows(page.getByText(cause));
});
