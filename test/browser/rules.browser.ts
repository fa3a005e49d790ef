import { expect, it } from "vitest";
import { captureSession } from "../support/captured.ts";
import { contentsOf } from "../support/helpers.ts";
import { dashboard, expectAccessible, hides, shows } from "./support.ts";

const REPEATED = "Never push directly to the main branch";

it("shows how often each rule was needed, where it came from, and which do not fit", async () => {
  const { tenax, page, visit } = await dashboard();
  await captureSession(tenax, "a", [REPEATED]);
  await captureSession(tenax, "b", [REPEATED, `Release notes list ${"each changed endpoint, ".repeat(90)}and no more`]);
  await tenax.save({ content: "Answer in British English", category: "preference", namespace: "global" });
  await visit("/rules?project=shop");
  const given = page.getByRole("list", { name: "Given to every session" }).getByRole("listitem");
  await shows(given.filter({ hasText: "British" }).getByText("everywhere"));
  await shows(given.filter({ hasText: REPEATED }).getByText("needed in 2 sessions"));
  await shows(page.getByRole("list", { name: "No room in the start block" }).getByText("Release notes list"));
  await expectAccessible(page);
  await given.getByRole("link", { name: "From a conversation with codex" }).click();
  await page.waitForURL(/\/sessions\?.*turn=/);
  await shows(page.getByText(REPEATED));
});

it("adds and removes a rule, each with Undo", async () => {
  const { tenax, page, visit } = await dashboard();
  const [text, undo] = ["Run <b>the linter</b> before each commit", page.getByRole("button", { name: "Undo" })];
  const given = async () => contentsOf((await tenax.context({ rulesOnly: true })).memories);
  const add = async () => {
    await page.getByLabel("New rule").fill(text);
    await page.keyboard.press("Enter");
    await shows(page.getByRole("link", { name: text }));
  };
  await tenax.save({ content: "The gateway listens on 8443" });
  await visit("/rules?project=shop");
  await shows(page.getByText("No standing rules yet"));
  await add();
  await undo.click();
  await shows(page.getByText("No standing rules yet"));
  await add();
  expect(await given()).toEqual([text]);
  await page.getByRole("button", { name: "Remove" }).click();
  await hides(page.getByRole("link", { name: text }));
  expect(await given()).toEqual([]);
  await undo.click();
  await shows(page.getByRole("link", { name: text }));
});
