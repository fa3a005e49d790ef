import { cpSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "playwright-core";
import { expect, it, onTestFinished } from "vitest";
import { announcements } from "../../src/interfaces/http/announcements.ts";
import { git, open, repository, sandbox, temporaryFolder } from "../support/helpers.ts";
import { contextIn } from "../support/hooks.ts";
import { cardOf, dashboard, expectAccessible, newPage, shows, storeToken } from "./support.ts";

const HOSTILE = 'The invoice footer holds <script>alert("x")</script> <img src=x onerror=alert(1)>';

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
  /** What the real hook prints at a session's start and for its first prompt. A copy of the home keeps its traces. */
  const hook = async (prompt: string) => {
    const [env, texts] = [{ TENAX_HOME: temporaryFolder() }, [] as string[]];
    cpSync(box.home, env.TENAX_HOME, { recursive: true, filter: (path) => !/(?:dashboard|-shm)$/.test(path) });
    for (const hook_event_name of ["SessionStart", "UserPromptSubmit"]) {
      const stdin = JSON.stringify({ hook_event_name, session_id: "s", cwd, prompt });
      texts.push(contextIn((await box.tenax(["hook", "claude-code"], { cwd, env, stdin })).stdout));
    }
    return texts;
  };
  /** Asks the page, and returns its two texts. On a busy machine the hook may miss its deadline, so it is retried. */
  const expectAgreement = async (prompt: string) => {
    await page.goto(`${new URL(page.url()).origin}/dashboard/why?${new URLSearchParams({ q: prompt })}`);
    await shows(page.getByText("For the first prompt of an agent"));
    const textOf = async (name: string) => (await page.locator(name).allTextContents()).join();
    const shown = [await textOf(".why-start"), await textOf(".why-prompt")];
    await expect.poll(() => hook(prompt), { timeout: 40_000 }).toEqual(shown);
    return shown;
  };
  return { ...box, cwd, page, errors, ui, hook, expectAgreement };
}

it("gives what the real hook gives in the project where `tenax ui` was run, and says when that is nothing", async () => {
  const { home, cwd, page, errors, ui, json, expectAgreement } = await machine();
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
  await expectAgreement("When can we deploy?");

  // A short start block leaves more to the prompts. An open page follows the settings, though its server restarts.
  await shows(page.getByText("Live"));
  writeFileSync(join(home, "config.jsonc"), '{ "tuning": { "hooks": { "contextTokens": 80, "promptTokens": 300 } } }');
  await shows(page.getByText("of 300 tokens"));
  mkdirSync(join(cwd, ".tenax/memories"), { recursive: true });
  writeFileSync(join(cwd, ".tenax/memories/pool.md"), "The database pool size is 40, as the proxy allows no more");
  const cause = "The exporter drops rows because its cursor skips equal timestamps.";
  await tenax.ingest({ session: "export", turns: [{ speaker: "assistant", content: cause }] });
  expect((await expectAgreement("why does the exporter drop rows?"))[1]).toContain(cause);
  expect((await expectAgreement("What is the database pool size?"))[1]).toContain("proxy");
  await shows(page.getByText("A file in the repository"));

  await tenax.pause();
  expect(await expectAgreement("When can we deploy?")).toEqual(["", ""]);
  await shows(page.getByText("tenax resume"));
  await tenax.unpause();
  await shows(cardOf(page, "Given"));
  const { pid } = await json(["ui", "--no-open"]);
  await tenax.addRule({ mode: "off", remote: "example.invalid/acme/*" });
  await expect.poll(() => announcements(home).some((server) => server.pid !== pid), { timeout: 40_000 }).toBe(true);
  await shows(page.getByText("Tenax is off in shop"));
  expect(await expectAgreement("When can we deploy?")).toEqual(["", ""]);
  await shows(page.getByText("tenax rules remove --remote 'example.invalid/acme/*'"));
  await expectAccessible(page);
  await page.getByLabel("Works in").selectOption("blog");
  await shows(cardOf(page, "Given").getByText("the blog when we like"));
  errors.splice(0, Infinity, ...errors.filter((error) => !error.includes("net::ERR_")));
});

it("leads from an empty store to Add, which saves to the project of each tab's own folder", async () => {
  const { home, env, folder, cwd, page, ui, hook } = await machine();
  await ui();
  await shows(page.getByText("tenax init", { exact: true }));
  await expectAccessible(page);
  const offeredIn = async (tab: Page) => {
    await tab.getByRole("link", { name: "Add a memory" }).click();
    await tab.getByLabel("Save to").locator("option").first().waitFor({ state: "attached" });
    return tab.getByLabel("Save to").inputValue();
  };
  const other = await page.context().newPage();
  await ui(repository(join(folder, "blog")), other);
  expect(await offeredIn(other)).toBe("blog");
  await ui(env.HOME, other);
  expect(await offeredIn(other)).toBe("global");
  await other.close();

  await page.reload();
  expect(await offeredIn(page)).toBe("shop");
  await page.getByLabel("Text").fill("We deploy on Tuesdays");
  await page.getByRole("button", { name: "Save" }).click();
  await shows(page.getByText("Added."));
  // A clone under another name finds the project only by the remote that the save recorded.
  const clone = repository(join(folder, "second"), git(cwd, "remote", "get-url", "origin"));
  const tenax = await open({ home, cwd: clone });
  expect((await tenax.list()).memories).toMatchObject([{ namespace: "shop", content: "We deploy on Tuesdays" }]);
  await expect.poll(async () => (await hook("When do we deploy?"))[0], { timeout: 40_000 }).toContain("on Tuesdays");
  expect((await tenax.listNamespaces()).namespaces.map(({ name }) => name)).toEqual(["shop"]);
});

it("starts in the project that a team's link names, and offers Add only where the token may write", async () => {
  const { server, tenax, page } = await dashboard();
  await tenax.save({ content: "We deploy on Tuesdays" });
  const { token } = await tenax.createToken({ user: "ana" });
  await tenax.grant({ namespace: "shop", principal: "ana", permission: "read" });
  const member = sandbox({ TENAX_URL: server.url, TENAX_TOKEN: token, TENAX_DAEMON: "off" });
  const { url } = await member.json(["ui", "--no-open"], { cwd: repository() });
  await storeToken(page, token);
  await page.goto(url);
  await page.getByRole("link", { name: "Why this?" }).click();
  await page.getByLabel("Prompt").fill("When do we deploy?");
  await shows(cardOf(page, "Given").getByText("We deploy on Tuesdays"));
  await shows(page.getByText("tenax ui --local"));
  expect(await page.getByLabel("Works in").inputValue()).toBe("shop");
  await page.goto(`${server.url}/dashboard/memories?add=yes`);
  await expect
    .poll(() => page.getByLabel("Save to").locator("option").allTextContents())
    .toEqual(["global (every project)"]);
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
  // The mark is the floor for memories, which does not hold for a passage.
  expect(await page.locator(".why-hit", { hasText: cause }).locator(".why-meter b").count()).toBe(0);
  await expectAccessible(page);
  await page.getByRole("link", { name: cause }).click();
  await page.waitForURL(/\/sessions\?.*turn=/);
  await shows(page.getByText(cause));
});

it("counts a memory of the start block as given, however little it bears on the prompt", async () => {
  const { tenax, page, visit } = await dashboard();
  const [weak, strong] = ["Invoices are archived after a year", "The invoice footer holds the VAT number"];
  await tenax.saveMany({ memories: [weak, strong].map((content) => ({ content, pinned: true })) });
  await visit("/why");
  await page.getByLabel("Prompt").fill("Which VAT number does the invoice footer hold?");
  await shows(cardOf(page, "Given").getByRole("link", { name: weak }));
  expect(await cardOf(page, "Left out").count()).toBe(0);
});
