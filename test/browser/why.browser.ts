import { expect, it } from "vitest";
import { dashboard, expectAccessible, shows } from "./support.ts";

const HOSTILE = 'The invoice footer holds <script>alert("x")</script> <img src=x onerror=alert(1)>';

it("shows the hook's text for a prompt, the parts of a score, and why another gets nothing", async () => {
  const { tenax, page, visit } = await dashboard();
  const contents = [HOSTILE, "Each invoice is archived after a year", "Backups are nightly"];
  await tenax.saveMany({ memories: contents.map((content) => ({ content })) });
  const prompt = "What does the invoice footer hold, and who can change it?";
  const { text, tokens } = await tenax.explainPrompt({ prompt });
  const card = (name: string) => page.locator("section", { has: page.getByRole("heading", { name }) });

  await visit("/why");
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
