import { expect, it } from "vitest";
import { contentsOf, FAKE_TOKEN } from "../support/helpers.ts";
import { button, dashboard, expectAccessible, hides, shows, storeToken } from "./support.ts";

const rowsOf = (page) => () => page.locator(".memories-row .memory-link").allInnerTexts();

it("searches while a word is typed, and undoes a bulk action whatever was written since", async () => {
  const { page, visit, tenax } = await dashboard();
  const texts = ["Postgres holds the orders", "Deployments need approval", "Dana owns the deployment pipeline"];
  for (const content of texts) await tenax.save({ content });
  const rows = rowsOf(page);
  await visit("/memories");
  await expect.poll(rows).toEqual(texts.toReversed());
  await page.keyboard.press("/");
  await page.keyboard.type("postg");
  await expect.poll(rows).toEqual([texts[0]]);
  expect(page.url()).toContain("q=postg");
  await page.getByRole("searchbox").fill("THE");
  await expect.poll(rows).toEqual([texts[2], texts[0]]);
  await page.getByRole("searchbox").fill("deploym");
  await expect.poll(async () => (await rows()).sort()).toEqual([texts[2], texts[1]]);

  await page.getByLabel("Select all on this page").check();
  await button(page, "Filters").click();
  await expectAccessible(page);
  await button(page.getByRole("group", { name: "Selection" }), "Archive").click();
  await shows(page.getByText("No memory matches"));
  await tenax.save({ content: "Backups are nightly" });
  await button(page, "Undo").click();
  await expect.poll(rows).toHaveLength(2);
  expect((await tenax.list({})).total).toBe(4);

  await page.getByRole("searchbox").clear();
  await page.getByRole("searchbox").blur();
  await expect.poll(rows).toHaveLength(4);
  for (const key of ["j", "j", "p"]) await page.keyboard.press(key);
  await shows(page.getByText("Pinned 1 memory."));
  await page.getByRole("combobox", { name: "Pinned" }).selectOption("yes");
  await expect.poll(rows).toEqual([texts[2]]);
});

it("says what an added memory replaces, keeps an edit through a refresh, and undoes each", async () => {
  const { page, visit, tenax } = await dashboard();
  const { id } = await tenax.save({ content: "Staging uses port 7001" });
  const [rows, text] = [rowsOf(page), page.getByRole("textbox", { name: "Text" })];
  await visit("/memories?project=shop");
  await button(page, "Add").click();
  await text.fill("Staging uses port 7002");
  await page.keyboard.press("Control+Enter");
  const outcome = page.getByRole("dialog", { name: "Saved" });
  await shows(outcome.getByText("Staging uses port 7001"));
  await expect.poll(rows).toEqual(["Staging uses port 7002"]);
  await button(outcome, "Undo").click();
  await expect.poll(rows).toEqual(["Staging uses port 7001"]);

  await page.getByRole("link", { name: "Staging uses port 7001" }).click();
  await shows(button(page.getByRole("dialog"), "Edit"));
  await page.keyboard.press("e");
  await text.fill("Staging uses port 8080");
  await tenax.update({ id, content: "Staging uses port 9000", tags: ["ports"] });
  await shows(page.getByText("changed while you were editing"));
  await page.mouse.click(5, 5);
  expect(await text.inputValue()).toBe("Staging uses port 8080");
  await button(page, "Save").click();
  await hides(text);
  const now = async () => (await tenax.inspectMemory({ id })).memory;
  expect(await now()).toMatchObject({ content: "Staging uses port 8080", tags: ["ports"] });
  await tenax.pin({ id });
  await button(page, "Undo").click();
  await expect.poll(now).toMatchObject({ content: "Staging uses port 9000", pinned: true, useCount: 0 });
  expect(contentsOf((await tenax.list({})).memories)).toEqual(["Staging uses port 9000"]);
});

it("shows markup as text in the list, the timeline and the inspector, and offers a reader no action", async () => {
  const { page, visit, tenax } = await dashboard();
  const markup = "<script>alert(1)</script><img src=x onerror=alert(2)>";
  await tenax.ingest({ session: "s", turns: [{ speaker: "user", content: `I said ${markup}` }] });
  const [turn] = (await tenax.readTranscript({ session: "s" })).turns;
  const content = `Escape ${markup} in pages`;
  await tenax.save({ content, tags: [markup], metadata: { [markup]: markup }, sourceTurn: turn.id });
  const expectText = async (within, texts) => {
    for (const text of texts) await shows(within.getByText(text));
    expect(await page.locator("main :is(script, img)").count()).toBe(0);
  };
  for (const address of ["/memories?q=script", "/memories?layout=timeline"]) {
    await visit(address);
    await expectText(page, [content, `#${markup}`]);
  }
  await expectAccessible(page);
  await page.getByRole("link", { name: content }).click();
  const drawer = page.getByRole("dialog");
  await expectText(drawer, [content, `#${markup}`, `"${markup}": "${markup}"`, `I said ${markup}`]);
  expect(await drawer.getByRole("link", { name: "See it in the conversation" }).getAttribute("href")).toBe(
    `/dashboard/sessions?project=shop&session=s&turn=${turn.id}`,
  );
  await shows(drawer.getByText("Now", { exact: true }));
  await expectAccessible(page);
  await shows(button(drawer, "Archive"));

  const { token } = await tenax.createToken({ user: "local", readOnly: true });
  await storeToken(page, token);
  await page.setViewportSize({ width: 380, height: 800 });
  await page.reload();
  await shows(drawer.getByText("Now", { exact: true }));
  expect(await page.locator("main :is(button:text-matches('Add|Edit|Archive$'), [type=checkbox])").count()).toBe(0);
  expect(await drawer.evaluate(({ scrollWidth }) => scrollWidth)).toBeLessThanOrEqual(380);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(380);
});

it("keeps a selection between pages but not between filters, and archives all that match with one Undo", async () => {
  const { page, visit, tenax } = await dashboard();
  const items = Array.from({ length: 1010 }, (_, index) => ({ path: ["notes"], key: `k${index}`, value: { index } }));
  for (const part of [items.slice(0, 1000), items.slice(1000)]) await tenax.putItems({ items: part });
  await tenax.save({ content: "The blog is static", namespace: "blog" });
  const [bar, ticks] = [page.getByRole("group", { name: "Selection" }), page.locator(".memories-row > input")];
  const active = async () => (await tenax.list({ allProjects: true })).total;
  await visit("/memories?project=shop");
  await ticks.nth(0).check();
  await ticks.nth(2).click({ modifiers: ["Shift"] });
  const gone = await page.locator(".memories-row").first().getAttribute("data-id");
  await button(page, "Next").click();
  await shows(bar.getByText("3 on other pages"));
  await ticks.nth(5).check();
  await shows(bar.getByText("4 selected"));
  await tenax.forget({ id: gone });
  await shows(bar.getByText("2 on other pages"));
  await button(page, "All").click();
  await shows(page.getByText("1,010 memories"));
  await button(page, "Active").click();
  await shows(page.getByText("1,009 memories"));

  await ticks.first().check();
  await button(bar, "Select all 1,009 that match").click();
  await shows(bar.getByText("959 on other pages"));
  await button(bar, "Archive").click();
  await shows(page.getByText("Archived 1,009 memories."));
  await shows(page.getByText("1,010 memories here were archived or replaced."));
  expect(await active()).toBe(1);
  await button(page, "Undo").click();
  await shows(page.getByText("1,009 memories", { exact: true }));
  expect(await active()).toBe(1010);
});

it("asks before Esc, the X, Cancel or Back drops typed text", async () => {
  const { page, visit, tenax } = await dashboard();
  await tenax.save({ content: "Staging uses port 7001" });
  const [text, question] = [page.getByRole("textbox", { name: "Text" }), page.getByRole("alertdialog")];
  const editor = page.getByRole("dialog", { name: "Edit the memory" });
  await visit("/memories");
  await page.getByRole("link", { name: "Staging uses port 7001" }).click();
  const edit = button(page.getByRole("dialog"), "Edit");
  await edit.click();
  await text.press("Escape");
  await hides(editor);

  await edit.click();
  await text.fill("Staging uses port 8080");
  const address = page.url();
  for (const leave of [
    () => text.press("Escape"),
    () => button(editor, "Close").click(),
    () => button(editor, "Cancel").click(),
    () => page.evaluate(() => history.back()),
  ]) {
    await leave();
    await shows(question);
    await page.keyboard.press("Escape");
    await hides(question);
    expect([await page.locator("textarea:focus").inputValue(), page.url()]).toEqual([
      "Staging uses port 8080",
      address,
    ]);
  }
  await page.evaluate(() => history.back());
  await shows(question);
  await expectAccessible(page);
  await button(question, "Discard").click();
  await hides(page.getByRole("dialog"));
  expect(page.url()).not.toContain("memory=");
});

it("reads days in the browser's time zone, also the day of 25 hours", async () => {
  const { page, visit, tenax } = await dashboard();
  const session = await page.context().newCDPSession(page);
  await session.send("Emulation.setTimezoneOverride", { timezoneId: "Pacific/Auckland" });
  // There, 5 April 2026 lasts from 11:00 UTC on the 4th to 12:00 UTC on the 5th.
  const times = {
    "Ada joined": "04T10:59",
    "Grace left": "04T11:00",
    "Alan spoke": "05T11:59",
    "Linus wrote": "05T12:00",
  };
  for (const [content, time] of Object.entries(times)) await tenax.save({ content, at: `2026-04-${time}:00Z` });
  const rows = rowsOf(page);
  await visit("/memories?layout=timeline&after=2026-04-05&before=2026-04-06");
  await expect.poll(rows).toEqual(["Alan spoke", "Grace left"]);
  expect(await page.locator(".memories-day > h2").allTextContents()).toEqual(["Apr 5, 2026Sunday"]);
  await visit("/memories?asOf=2026-04-05");
  await expect.poll(rows).toEqual(["Alan spoke", "Grace left", "Ada joined"]);
});

it("says when an edit or a merge lost a secret, and only then", async () => {
  const { page, visit, tenax } = await dashboard();
  await tenax.save({ content: "Use Jest for unit tests" });
  await tenax.save({ content: "Use Vitest for unit tests" });
  const { id } = await tenax.save({ content: "CI signs in to GitHub" });
  const write = async (text: string, said: string) => {
    await page.locator("textarea").fill(text);
    await button(page, "Save").click();
    await shows(page.getByText(said, { exact: true }));
  };
  await visit("/memories");
  const edit = button(page.locator(`[data-id="${id}"]`), "Edit");
  await edit.click();
  await write(`CI signs in with ${FAKE_TOKEN}`, "Saved. A secret was taken out.");
  await edit.click();
  await write("CI logs in with [REDACTED]", "Saved.");
  await visit("/review");
  await button(page, "Merge").click();
  await write(`Unit tests run with ${FAKE_TOKEN}`, "Merged into one. A secret was taken out.");
});

it("does not ask about a word that was typed only to confirm", async () => {
  const { page, visit, tenax } = await dashboard();
  const { id } = await tenax.save({ content: "Staging uses port 7001" });
  await visit(`/memories?memory=${id}`);
  await button(page.getByRole("dialog"), "Erase for good").click();
  await page.getByLabel("to confirm").fill("erase");
  await page.keyboard.press("Escape");
  await hides(page.getByLabel("to confirm"));
  expect((await tenax.list()).total).toBe(1);
});
