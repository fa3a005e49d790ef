import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Locator } from "playwright-core";
import { expect, it } from "vitest";
import { repository, temporaryFolder } from "../support/helpers.ts";
import { claudeRows, DECISION, lines } from "../support/transcripts.ts";
import { dashboard, expectAccessible, hides, shows } from "./support.ts";

const SCRIPT = "<script>alert(1)</script>";

const isOnScreen = (locator: Locator) =>
  locator.evaluate((element) => {
    const { top, bottom } = element.getBoundingClientRect();
    return top >= 0 && bottom <= innerHeight;
  });

it("shows who handed what to whom", async () => {
  const { tenax, page, visit } = await dashboard();
  const handoff = { intent: "Retry webhooks", summary: "The queue works", workingState: "Back-off is fixed" };
  await tenax.handoff({ agent: "claude-code", ...handoff });
  await visit("/sessions");
  await shows(page.getByText("Back-off is fixed"));
  await tenax.startSession({ agent: "codex", intent: "Add jitter" });
  await shows(page.getByRole("link", { name: "after claude-code" }));
  await expectAccessible(page);

  await page.getByRole("link", { name: "after claude-code" }).click();
  await shows(page.getByText("No transcript"));
  await shows(page.getByRole("definition").getByText("The queue works"));
  await shows(page.getByRole("link", { name: "Add jitter" }));
  await expectAccessible(page);
  await visit("/sessions?q=queues");
  await page.getByRole("link", { name: "The queue works" }).click();
  await shows(page.getByRole("definition").locator("mark").getByText("queue"));
  await visit("/sessions?session=gone");
  await shows(page.getByText("There is no such session"));
});

it("finds a turn deep in a long transcript, opens there, and pages on", async () => {
  const { tenax, page, visit } = await dashboard();
  const turns = Array.from({ length: 200 }, (_, ref) => ({
    ref,
    speaker: ref % 2 ? "assistant" : "user",
    content: ref === 150 ? `The zebra banner held ${SCRIPT}` : `Step ${ref}\n`.repeat(8),
  }));
  await tenax.ingest({ session: "long talk", turns });
  await visit("/sessions?tab=transcripts");
  await shows(page.getByText("200 turns"));
  await page.getByRole("searchbox").fill("zebra");
  await page.getByRole("link", { name: SCRIPT }).click();
  const marked = page.locator("li[aria-current]");
  await shows(marked.getByText(SCRIPT));
  const { y } = await marked.boundingBox();
  expect([y > 0, y < 450]).toEqual([true, true]);
  expect(await page.locator(".sessions-turns > li").count()).toBe(40);
  await expectAccessible(page);

  await page.getByRole("button", { name: "Later" }).click();
  await shows(page.getByText("Turns 186 to 200"));
  expect(await page.getByRole("button", { name: "Later" }).isDisabled()).toBe(true);
  await visit("/sessions?session=long+talk&turn=gone");
  await shows(page.getByText("no longer stored"));
});

it("leads from a session to its memories, their turns and the next session, with real dates", async () => {
  const { tenax, page, visit } = await dashboard();
  await (await page.context().newCDPSession(page)).send("Emulation.setTimezoneOverride", { timezoneId: "Asia/Tokyo" });
  const [cwd, folder] = [repository(), temporaryFolder()];
  const curate = (key: string, user: string, at: string) => {
    const path = join(folder, `${key}.jsonl`);
    writeFileSync(path, lines(claudeRows([{ user }, { agent: "It is done." }], cwd, key, at)));
    return tenax.curate({ path });
  };
  await curate("later", "Please rewrite the billing module", "2025-03-04T20:00:00.000Z");
  await curate("earlier", DECISION, "2025-03-01T20:00:00.000Z");
  const session = (await tenax.listSessions()).sessions[1].id;
  for (const content of [
    "Kafka is slow",
    "Redis is the cache",
    "Ada owns billing",
    "Logs go to Loki",
    "Vite builds it",
  ])
    await tenax.save({ content, session });

  await visit(`/sessions?session=${session}`);
  const memories = page.getByRole("list", { name: "Memories from this session" });
  await memories.getByRole("link", { name: "See the turn" }).click();
  await shows(page.locator(".sessions-turns > [aria-current]").getByText(DECISION));
  await expectAccessible(page);
  await page.getByRole("button", { name: "Next" }).click();
  await memories.getByRole("link", { name: "Vite builds it" }).click();
  await shows(page.getByText("Where it came from"));
  await page.goBack();
  await shows(page.getByText("Mar 5, 2025", { exact: true }));
  await page.getByRole("link", { name: "rewrite the billing module" }).click();
  await shows(page.getByText("None came from this session."));
  await shows(page.getByText("Mar 2, 2025", { exact: true }));
});

it("marks the searched words in a turn, and comes back to the same place in the search", async () => {
  const { tenax, page, visit } = await dashboard();
  const filler = "Nothing of note.\n\n".repeat(80);
  const turns = Array.from({ length: 45 }, (_, ref) => ({
    ref,
    content: `Step ${ref}\n\n${filler}We **retried** it.\n\`\`\`\nretryWebhook(数据库)\n\`\`\`\n${filler}`,
  }));
  await tenax.ingest({ session: "talk", turns });
  await visit(`/sessions?offset=20&q=retrying+webhooks+数据库`);
  const [row, marks] = [page.locator(".sessions-rows a").nth(17), page.locator("[aria-current] mark")];
  const comeBack = [() => page.goBack(), () => page.getByRole("link", { name: "Back to the search" }).click()];
  await row.scrollIntoViewIfNeeded();
  const place = async () => [page.url(), await page.evaluate(() => scrollY)];
  const left = await place();
  expect(left[1]).toBeGreaterThan(0);
  for (const goBack of comeBack) {
    await row.click();
    await shows(marks);
    expect(await marks.allTextContents()).toEqual(["retried", "retryWebhook", "数据库"]);
    await expect.poll(() => isOnScreen(marks.first())).toBe(true);
    await goBack();
    await hides(marks);
    await expect.poll(place).toEqual(left);
    await expect.poll(() => row.evaluate((link) => link === document.activeElement)).toBe(true);
  }
});

it("renders Markdown, and no HTML, image or unsafe link", async () => {
  const { tenax, page, visit } = await dashboard();
  const literal = ["<div>Array<T></div> &lt; main.py", "[run](javascript:alert(1)) [file](/v1/status)", "[1]: note"];
  const content = [
    "# Plan\n\n| Step | Cost |\n|---|--:|\n| `build` | 3 |\n\n3. third\n4. fourth",
    "one line\nand the next",
    "![chart](https://example.com/a.png) https://example.com/docs <mailto:dev@example.com>",
    ...literal,
  ].join("\n\n");
  const odd = [`${">".repeat(500)} deep`, `${"*a _[".repeat(9000)} tangled`, `${"word ".repeat(190_000)}needle`];
  await tenax.ingest({ session: "talk", turns: [content, ...odd].map((content, ref) => ({ ref, content })) });
  await visit("/sessions?session=talk");
  const turn = page.locator(".markdown").first();
  await shows(turn.getByRole("cell", { name: "build" }));
  expect(await turn.locator("ol[start='3'] > li").count()).toBe(2);
  for (const text of [...literal, "one line\nand the next"]) expect(await turn.innerText()).toContain(text);
  const links = await turn.locator("a").evaluateAll((all) => all.map((link) => link.getAttribute("href")));
  expect(links).toEqual(["https://example.com/a.png", "https://example.com/docs", "mailto:dev@example.com"]);
  expect(await turn.locator("img").count()).toBe(0);
  await shows(page.getByText("> deep"));
  await expectAccessible(page);

  await page.getByRole("button", { name: "As typed" }).click();
  await expect.poll(() => turn.textContent()).toBe(content);
  await page.getByRole("button", { name: "Formatted" }).click();
  await page.getByRole("button", { name: "Show all" }).first().click();
  await shows(page.getByText("tangled"));
  await visit("/sessions?q=needle");
  await page.getByRole("link", { name: "needle" }).click();
  await expect.poll(() => isOnScreen(page.locator("[aria-current] mark"))).toBe(true);
});

it("lists a memory that the session only repeated, and leads to the turn that repeats it", async () => {
  const { tenax, page, visit } = await dashboard();
  const [at, content] = [new Date().toISOString(), "Never put semicolons in shell scripts"];
  for (const key of ["first", "second"])
    await tenax.recordConversation({
      host: "codex",
      key,
      isOver: true,
      turns: [{ ref: "1", speaker: "user", content: `For the ${key} time: ${content}`, at }],
      finds: [{ content, category: "preference", origin: "said", at, ref: "1" }],
    });
  const [{ sources }] = (await tenax.list()).memories;
  await visit(`/sessions?session=${sources[0].session}&in=shop`);
  await shows(page.getByRole("list", { name: "Memories from this session" }).getByText("repeated"));
  await page.getByRole("link", { name: "See the turn" }).click();
  await shows(page.locator("li[aria-current]", { hasText: "For the second time" }));
});
