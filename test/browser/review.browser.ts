import { expect, it } from "vitest";
import { contentsOf } from "../support/helpers.ts";
import { dashboard, expectAccessible, hides, shows, storeToken } from "./support.ts";

const PATIENT = { timeout: 15_000 };

async function inbox(address: string, ...contents: string[]) {
  const { tenax, page, visit } = await dashboard();
  for (const content of contents) await tenax.save({ content });
  await visit(address);
  return {
    tenax,
    page,
    async press(...keys: string[]) {
      for (const key of keys) await page.keyboard.press(key);
    },
    focusIsOn: (text: string) => shows(page.locator("main :focus", { hasText: text })),
    holds: (...current: string[]) =>
      expect.poll(async () => contentsOf((await tenax.list()).memories).sort(), PATIENT).toEqual(current.sort()),
  };
}

it("resolves conflicts and undoes that by keyboard alone, and never loses the focus", async () => {
  const [JEST, VITEST] = ["Use Jest for unit tests", "Use Vitest for unit tests"];
  const [NPM, PNPM] = ["Use npm for installing packages", "Use pnpm for installing packages"];
  const { page, press, focusIsOn, holds } = await inbox("/review", JEST, VITEST, NPM, PNPM);
  await focusIsOn(PNPM);
  expect(await page.locator("mark").allTextContents()).toEqual(["npm", "pnpm", "Jest", "Vitest"]);
  await expectAccessible(page);

  // Without waiting for an answer between the keys.
  await press("j", "n", "o");
  await focusIsOn("No conflicts");
  await holds(VITEST, NPM);
  await press("u", "u");
  await holds(JEST, VITEST, NPM, PNPM);
  await focusIsOn(VITEST);

  await press("m", "Escape");
  await focusIsOn(VITEST);
  await press("m", "ControlOrMeta+a");
  await page.keyboard.type("Vitest, but Jest in mobile");
  await press("Control+Enter");
  await focusIsOn(PNPM);
  await press("b");
  await focusIsOn("No conflicts");
  await holds("Vitest, but Jest in mobile", NPM, PNPM);
  await press("u", "u");
  await holds(JEST, VITEST, NPM, PNPM);
  await shows(page.getByRole("button", { name: "Conflicts 2" }));
});

it("takes a supersession back, empties the inbox, and shows markup as text", async () => {
  const [OLD, NEW] = ["The request timeout is 10 seconds", "The request timeout is 45 seconds"];
  const HOSTILE = 'Maybe the footer holds <script>alert("x")</script> <img src=x onerror=alert(1)>';
  const { tenax, page, press, focusIsOn, holds } = await inbox("/review?list=replaced", OLD, NEW, HOSTILE);
  await page.getByRole("button", { name: "Bring it back" }).click();
  await holds(OLD, NEW, HOSTILE);
  await page.locator(".toast").getByRole("button", { name: "Undo" }).click();
  await holds(NEW, HOSTILE);
  await focusIsOn(OLD);
  await press("y");
  await focusIsOn("No replacements to look at");

  await press("3");
  await focusIsOn(HOSTILE);
  expect(await page.locator("main script, main img").count()).toBe(0);
  await expectAccessible(page);
  await press("a");
  await holds(NEW);
  await press("u");
  await focusIsOn(HOSTILE);
  expect((await tenax.listForReview()).supersessions).toEqual([]);

  const { token } = await tenax.createToken({ user: "local", readOnly: true });
  await storeToken(page, token);
  await page.reload();
  await shows(page.getByText("You may read this, but not settle it."));
  await hides(page.getByRole("button", { name: "Archive" }));
});

it("counts all conflicts, and shows those past the first page", async () => {
  const { tenax, page, visit } = await dashboard();
  for (let index = 0; index < 23; index++)
    for (const tool of ["Jest", "Vitest"])
      await tenax.save({ namespace: `p${index}`, content: `Use ${tool} for unit tests` });
  await visit("/review");
  await shows(page.getByRole("button", { name: "Conflicts 23" }));
  await page.getByRole("button", { name: "Show more" }).click();
  await expect.poll(() => page.getByRole("article").count(), PATIENT).toBe(23);
});

it("keeps a merge that is being typed while the list behind it fails to load", async () => {
  const { tenax, page, visit, errors } = await dashboard();
  for (const tool of ["Jest", "Vitest"]) await tenax.save({ content: `Use ${tool} for unit tests` });
  await visit("/review");
  await shows(page.getByText("Live"));
  await page.getByRole("button", { name: "Merge" }).click();
  await page.getByRole("textbox").fill("Use both for now");
  await page.route("**/v1/list-conflicts", (route) => route.abort());
  await tenax.purge({ id: (await tenax.save({ content: "Lunch is at noon" })).id });
  await shows(page.getByText("That did not load"));
  await page.unrouteAll();
  await page.getByRole("button", { name: "Save" }).click();
  await expect.poll(async () => contentsOf((await tenax.list()).memories), PATIENT).toEqual(["Use both for now"]);
  expect(errors.splice(0).filter((error) => !error.includes("ERR_FAILED"))).toEqual([]);
});
