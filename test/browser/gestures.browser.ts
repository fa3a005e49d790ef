import type { Locator, Page, Route } from "playwright-core";
import { expect, it } from "vitest";
import { contentsOf } from "../support/helpers.ts";
import { dashboard, expectAccessible, hides, shows } from "./support.ts";

const PATIENT = { timeout: 15_000 };
const FACTS = ["Invoices go out monthly", "The logo is teal", "Staging runs in Dublin", "Lunch is at noon"];

async function memories(address = "/memories", contents = FACTS) {
  const given = await dashboard();
  for (const content of contents) await given.tenax.save({ content });
  const keys: string[] = [];
  given.page.on("request", (request) => {
    const key = request.headers()["idempotency-key"];
    if (key) keys.push(key);
  });
  await given.visit(address);
  const current = async () => contentsOf((await given.tenax.list()).memories);
  return {
    ...given,
    /** One for each write that was sent. */
    keys,
    row: (text: string) => given.page.locator(".memories-row", { hasText: text }),
    inToast: (name: string) => given.page.locator(".toast").getByRole("button", { name }),
    holds: (count: number) => expect.poll(current, PATIENT).toHaveLength(count),
  };
}

/** As a person does it: the page has time to change between the two clicks. */
async function doubleClick(page: Page, target: Locator, between: () => Promise<unknown>) {
  await target.click();
  await between();
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
}

/** Each `down` after the first is a repeat. */
async function hold(page: Page, key: string, between?: () => Promise<unknown>) {
  await page.keyboard.down(key);
  await between?.();
  for (let repeat = 0; repeat < 4; repeat++) await page.keyboard.down(key);
  await page.keyboard.up(key);
}

/** The next call of that operation fails on the network: on its way there, or with `isApplied` on its way back. */
const loseNext = (page: Page, path: string, isApplied: boolean) =>
  page.route(
    `**/v1/${path}`,
    async (route) => {
      if (isApplied) await route.fetch();
      await route.abort();
    },
    { times: 1 },
  );

it("ignores the second click of a double click, whatever is under the pointer by then", async () => {
  const { page, row, keys, holds, inToast } = await memories();
  await row("Lunch").hover();
  await doubleClick(page, row("Lunch").getByRole("button", { name: "Archive" }), () => hides(row("Lunch")));
  // A new click on the same spot is meant.
  await page.mouse.down();
  await page.mouse.up();
  await hides(row("Staging"));
  await holds(2);
  expect(keys).toHaveLength(2);

  // The second click falls beside the drawer that the first has opened.
  await doubleClick(page, row("logo").getByRole("link").first(), async () => {
    await shows(page.getByRole("dialog").getByText("History"));
    await page.mouse.move(300, 300);
  });
  await expectAccessible(page);
  await page.getByRole("dialog").getByRole("button", { name: "Close" }).click();

  await page.getByLabel(/^Select all/).check();
  await page.getByRole("group", { name: "Selection" }).getByRole("button", { name: "Archive" }).dblclick();
  await holds(0);
  await shows(page.getByText("Archived 2 memories"));
  await inToast("Undo").click();
  await holds(2);
  expect(keys).toHaveLength(4);
});

it("revokes one grant for a double click on its X", async () => {
  const { tenax, page, keys, visit } = await memories();
  for (const principal of ["ada", "bob"]) await tenax.grant({ namespace: "shop", principal });
  await visit("/namespaces");
  const revoke = page.getByRole("button", { name: /^Revoke the grant/ });
  await doubleClick(page, revoke.first(), async () => {
    await hides(revoke.nth(1));
    await revoke.hover();
  });
  await expectAccessible(page);
  expect([keys.length, (await tenax.listPermissions({ namespace: "shop" })).grants.length]).toEqual([1, 1]);
});

it("submits a form once, however often it is asked to while the answer is awaited", async () => {
  const { tenax, page } = await memories("/namespaces?tab=tokens", []);
  const [before, sent] = [(await tenax.listTokens()).tokens.length, [] as Route[]];
  await page.route("**/v1/create-token", (route) => void sent.push(route));
  await page.getByRole("button", { name: "New token" }).click();
  await page.getByLabel("Person").fill("ada");
  await page.locator("dialog [type=submit]").dblclick();
  for (const key of ["Enter", "Control+Enter"]) await page.getByLabel("Person").press(key);
  await expect.poll(() => sent.length).toBeGreaterThan(0);
  await Promise.all(sent.map((route) => route.continue()));
  await shows(page.getByRole("dialog", { name: "Your new token" }));
  expect([sent.length, (await tenax.listTokens()).tokens.length]).toEqual([1, before + 1]);
});

it("repeats a held key that moves or types, and no other", async () => {
  const tools = [
    ["Jest", "Vitest", "unit tests"],
    ["npm", "pnpm", "installing packages"],
    ["Webpack", "Vite", "bundling"],
  ];
  const said = tools.flatMap(([a, b, job]) => [`Use ${a} for ${job}`, `Use ${b} for ${job}`]);
  const { page, keys, visit } = await memories("/review", said);
  await shows(page.getByRole("button", { name: "Conflicts 3" }));
  await hold(page, "j");
  await shows(page.locator("article:focus", { hasText: "Vitest" }));
  await hold(page, "n", () => shows(page.getByText("Kept the newer one.")));
  await shows(page.getByRole("button", { name: "Conflicts 2" }));
  await page.getByRole("button", { name: "Undo" }).first().focus();
  await page.keyboard.press("b");
  await shows(page.getByText("Kept both."));
  await page.getByRole("button", { name: "Undo" }).first().focus();
  await hold(page, "Enter", () => shows(page.getByText("Undone.")));
  await shows(page.getByRole("button", { name: "Conflicts 2" }));
  expect(keys).toHaveLength(3);

  await visit("/memories");
  await shows(page.getByRole("button", { name: "Add" }));
  const text = page.getByRole("textbox", { name: "Text" });
  await hold(page, "n", () => shows(text));
  await hold(page, "z");
  expect(await text.inputValue()).toBe("zzzzz");
});

it("sends a write once while it is under way", async () => {
  const { page, row, keys, holds } = await memories();
  let release = () => {};
  const released = new Promise<void>((resolve) => {
    release = resolve;
  });
  await page.route("**/v1/change-many", (route) => released.then(() => route.continue()));
  await row("Lunch").hover();
  for (const text of ["Lunch", "Lunch", "logo"]) await row(text).getByRole("button", { name: "Archive" }).click();
  release();
  await holds(2);
  expect(keys).toHaveLength(2);
});

it("lets a write and its Undo be tried again, whether the request or its answer was lost", async () => {
  const { page, errors, row, holds, inToast } = await memories();
  await page.clock.install();
  await loseNext(page, "change-many", true);
  await row("Lunch").getByRole("button", { name: "Archive" }).click();
  await shows(page.getByText("may or may not have been done"));
  await inToast("Try again").click();
  await shows(page.getByText("Archived 1 memory"));

  await loseNext(page, "undo", false);
  await inToast("Undo").click();
  await shows(inToast("Dismiss"));
  await page.clock.fastForward(60_000);
  await row("logo").getByRole("button", { name: "Pin" }).click();
  await shows(page.getByText("Pinned 1 memory"));
  await expectAccessible(page);

  await loseNext(page, "undo", true);
  await inToast("Undo").first().click();
  await holds(4);
  await page.locator(".toast[data-error]").getByRole("button", { name: "Undo" }).click();
  await shows(page.getByText("Undone."));
  await shows(row("logo").getByText("pinned"));
  expect(errors.splice(0)).toEqual(Array(3).fill(expect.stringContaining("ERR_FAILED")));
});

it("keeps an Undo of Review that failed on the network", async () => {
  const { page, errors, holds } = await memories("/review", ["Use Jest for unit tests", "Use Vitest for unit tests"]);
  await page.getByRole("button", { name: "Keep newer" }).click();
  await holds(1);
  await loseNext(page, "undo", false);
  await page.keyboard.press("u");
  await shows(page.locator(".toast[data-error]"));
  await page.keyboard.press("u");
  await holds(2);
  await hides(page.locator(".toast[data-error]"));
  expect(errors.splice(0)).toHaveLength(1);
});

it("undoes all that it can of a bulk action, and says what it left", async () => {
  const { tenax, page, holds, inToast } = await memories();
  await page.getByLabel(/^Select all/).check();
  await page.keyboard.press("a");
  await holds(0);
  await tenax.save({ content: "The logo is teal" });
  await inToast("Undo").click();
  await shows(page.getByText(/Undone, except “The logo is teal”.*has this text already/));
  await holds(4);
});

it("turns a page for each of several quick clicks", async () => {
  const { tenax, page, visit } = await dashboard();
  await tenax.saveMany({ memories: Array.from({ length: 160 }, (_, index) => ({ content: `ticket${index}x` })) });
  await visit("/memories");
  const next = page.getByRole("button", { name: "Next" });
  await doubleClick(page, next, async () => {
    await shows(page.getByText("51 to 100"));
    await next.hover();
  });
  await shows(page.getByText("101 to 150"));
});
