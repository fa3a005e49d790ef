import { expect, it } from "vitest";
import { dashboard, expectAccessible, hides, shows } from "./support.ts";

it("shows preferences, habits and history, and leads from evidence to its turn", async () => {
  const { tenax, page, visit } = await dashboard();
  const [at, content] = [new Date().toISOString(), "Never put <script>alert(1)</script> in a template"];
  for (const key of ["a", "b", "c"]) {
    await tenax.recordConversation({
      host: "codex",
      key,
      isOver: true,
      commands: ["pnpm lint", "pnpm test"],
      turns: [{ ref: "1", speaker: "user", content: `As I said in ${key}`, at }],
      finds: key === "a" ? [{ content, category: "preference", origin: "said", at, ref: "1" }] : [],
    });
  }
  await tenax.save({ namespace: "blog", content: "Prefers short titles", category: "preference" });
  await visit("/profile");
  const list = (name: string) => page.getByRole("list", { name });
  await shows(list("Preferences").getByText("Prefers short titles"));
  await shows(list("Patterns").getByText("Runs pnpm lint"));
  expect(await list("Workflows").locator("code").allInnerTexts()).toEqual(["pnpm lint", "pnpm test"]);
  await shows(list("History").getByText(content));

  for (const [name, text] of [
    ["Preferences", "Prefers short titles"],
    ["Patterns", "Runs `pnpm lint`"],
    ["Workflows", "pnpm lint, then pnpm test"],
  ]) {
    const remove = list(name).getByRole("button", { name: `Remove: ${text}` });
    await remove.click();
    await hides(remove);
    await page.getByRole("button", { name: "Undo" }).click();
    await shows(remove);
  }

  await page.getByLabel("Project").selectOption("shop");
  await hides(list("Preferences").getByText("Prefers short titles"));
  await list("Preferences").getByText("Evidence (1)").click();
  await expectAccessible(page);
  await page.getByRole("link", { name: "Show the turn" }).click();
  await shows(page.locator("li[aria-current]").getByText("As I said in a"));
});

it("says where a list or its evidence is cut short", async () => {
  const { tenax, page, visit } = await dashboard();
  await tenax.saveMany({
    memories: Array.from({ length: 50 }, (_, index) => ({ content: `taste${index}x`, category: "preference" })),
  });
  for (let told = 0; told < 23; told++)
    await tenax.save({ content: "Prefers short titles", category: "preference", session: `session-${told}` });
  await visit("/profile");
  await shows(page.getByText("Evidence (latest 5 of 21+)"));
  await page.getByRole("link", { name: "See the rest in Memories" }).click();
  await shows(page.getByText("51 memories"));
});
