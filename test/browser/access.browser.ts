import type { Page } from "playwright-core";
import { expect, it } from "vitest";
import { button, dashboard, expectAccessible, goTo, hides, newPage, setHidden, shows } from "./support.ts";

const FACT = "Deploys go through staging";
const OTHER = "Invoices are sent on Fridays";

async function signIn(page: Page, token: string) {
  await page.getByLabel("Token").fill(token);
  await page.keyboard.press("Enter");
  await shows(page.getByText("Live", { exact: true }));
}

/** Takes out the console's lines about requests that were meant to fail. */
const expectOnlyFailedRequests = (errors: string[]) =>
  expect(errors.splice(0).filter((error) => !/Failed to (load resource|fetch dynamically)/.test(error))).toEqual([]);

/** Resolves to a function that says whether the text has been on the page since, for however short a time. */
async function watchFor(page: Page, text: string) {
  const seen = await page.evaluateHandle((text) => {
    const seen = { ever: false };
    const look = () => (seen.ever ||= document.body.textContent.includes(text));
    new MutationObserver(look).observe(document.body, { childList: true, characterData: true, subtree: true });
    return seen;
  }, text);
  return () => seen.evaluate(({ ever }) => ever);
}

/** Bo's page on a project of the server's operator, who acts from another process. */
async function teammate(address: string) {
  const { server, tenax, page: owners } = await dashboard();
  const [{ page, errors }] = await Promise.all([newPage(), owners.close()]);
  const save = async (content: string) => (await tenax.save({ content, visibility: "public" })).id;
  const [fact, other] = [await save(FACT), await save(OTHER)];
  await tenax.grant({ namespace: "shop", principal: "bo", permission: "write" });
  const token = await tenax.createToken({ user: "bo" });
  await page.goto(`${server.url}/dashboard${address}`);
  await signIn(page, token.token);
  return { tenax, page, errors, fact, other, token };
}

it("follows a grant that is lowered and then revoked, in a dialog and behind Back too", async () => {
  const { tenax, page, errors } = await teammate("/memories");
  await shows(page.getByText(FACT));
  await goTo(page, "Overview");
  await page.getByRole("link", { name: FACT }).first().click();
  await button(page, "Edit").click();
  await tenax.revoke({ namespace: "shop", principal: "bo", permission: "write" });
  await shows(page.getByText(/You may now only read .*shop/));

  await tenax.revoke({ namespace: "shop", principal: "bo" });
  await shows(page.getByText(/shop” was deleted, or is no longer shared with you/));
  await expect.poll(() => page.content()).not.toContain(FACT);
  expect(await page.getByRole("textbox", { name: "Text" }).count()).toBe(0);
  const hasShown = await watchFor(page, FACT);
  await page.goBack();
  await page.goBack();
  await shows(page.getByText("No memories yet"));
  expect(await hasShown()).toBe(false);
  await expectAccessible(page);
  expectOnlyFailedRequests(errors);
});

it("drops a memory that is made private or erased, and keeps what is being typed", async () => {
  const { tenax, page, errors, fact, other } = await teammate("/memories");
  await shows(page.getByText(FACT));
  await button(page, "Add").click();
  const text = page.getByRole("textbox", { name: "Text" });
  await text.fill("Half a thou");
  await tenax.update({ id: fact, visibility: "private" });
  await hides(page.getByText(FACT));
  await shows(page.getByText("no longer shared with you"));
  await tenax.purge({ id: other });
  await hides(page.getByText(OTHER));
  await shows(page.getByText("has been erased"));
  expect(await text.inputValue()).toBe("Half a thou");
  expectOnlyFailedRequests(errors);
});

it("keeps a search and a selection when a teammate erases something else", async () => {
  const { tenax, page, other } = await teammate("/memories?q=staging");
  const { id } = await tenax.save({ content: "The queue runs on Redis", visibility: "public" });
  const [box, selected] = [
    page.getByRole("checkbox", { name: "Select all on this page" }),
    page.getByText("1 selected"),
  ];
  await box.check();
  await tenax.purge({ id });
  await page.waitForFunction(() => history.state.erasure);
  expect([new URL(page.url()).search, await selected.isVisible()]).toEqual(["?q=staging", true]);

  await goTo(page, "Memories");
  await shows(page.getByText(OTHER));
  await page.getByRole("listitem").filter({ hasText: FACT }).getByRole("checkbox").check();
  await tenax.purge({ id: other });
  await shows(page.getByText("has been erased"));
  expect([await page.getByText(OTHER).count(), await selected.isVisible()]).toEqual([0, true]);
});

it("keeps a merge that is being typed in Review, until one of its own memories is withdrawn", async () => {
  const { tenax, page, errors, other } = await teammate("/review");
  await tenax.save({ content: "The pool size is 40", visibility: "public" });
  const guess = await tenax.save({ content: "The pool size is 80", visibility: "public", origin: "inferred" });
  await page.getByRole("button", { name: "Merge" }).click();
  const text = page.getByRole("textbox", { name: "The text that replaces both" });
  await text.fill("Half a thou");
  const refetched = page.waitForResponse(/list-namespaces/);
  await tenax.purge({ id: other });
  await refetched;
  await tenax.revoke({ namespace: "shop", principal: "bo", permission: "write" });
  await shows(page.getByText("You may now only read"));
  expect(await text.inputValue()).toBe("Half a thou");
  await tenax.update({ id: guess.id, visibility: "private" });
  await expect.poll(() => page.content()).not.toContain("80</");
  await hides(text);
  expectOnlyFailedRequests(errors);
});

it("learns on reconnecting that a namespace was deleted while it was hidden", async () => {
  const { tenax, page, errors } = await teammate("/memories");
  await shows(page.getByText(FACT));
  await setHidden(page, true);
  await hides(page.getByText("Live", { exact: true }));
  await tenax.deleteNamespace({ namespace: "shop", force: true });
  await setHidden(page, false);
  await shows(page.getByText(/shop” was deleted/));
  await expect.poll(() => page.content()).not.toContain(FACT);
  expectOnlyFailedRequests(errors);
});

it("says why it signed out, and shows the next person nothing of the last", async () => {
  const { tenax, page, errors, token } = await teammate("/memories");
  await shows(page.getByText(FACT));
  await tenax.revokeToken({ id: token.id });
  await shows(page.getByRole("alert").getByText("The token was revoked"));
  expect(await page.getByRole("alert").locator("code").innerText()).toBe("tenax token create");
  const hasShown = await watchFor(page, "shop");
  await signIn(page, (await tenax.createToken({ user: "cy" })).token);
  await shows(page.getByText("No memories yet"));
  expect(await hasShown()).toBe(false);

  // As when another tab signs in.
  const becomes = async (user: string) =>
    page.evaluate(
      (token) => {
        localStorage.setItem("tenax.token", token);
        window.dispatchEvent(new Event("storage"));
        return new Promise((resume) => setTimeout(() => resume(document.body.textContent)));
      },
      (await tenax.createToken({ user })).token,
    );
  await becomes("bo");
  await shows(page.getByText(FACT));
  expect(await becomes("cy")).not.toMatch(/Deploys|shop/);
  expectOnlyFailedRequests(errors);
});

it("says what a grant and a token lack, until they have it", async () => {
  const { tenax, page, visit } = await dashboard();
  await tenax.createNamespace({ name: "shop" });
  await tenax.createToken({ user: "ada", namespaces: ["shop"] });
  const share = async (principal: string) => {
    await button(page, "Share shop").click();
    await page.getByLabel("Person or agent").fill(principal);
    await button(page, "Grant").click();
  };
  await visit("/namespaces");
  await share("Ada");
  await shows(page.getByRole("list", { name: "Namespaces" }).getByText(/"Ada" has no token.*Did you mean "ada"\?/));
  await shows(page.locator(".toast code").getByText("tenax token create --user Ada"));
  await expectAccessible(page);
  await button(page, "Tokens").click();
  await shows(page.getByText(/"ada" has no grant to "shop".*There is one for "Ada"/));
  await tenax.grant({ namespace: "shop", principal: "ada" });
  await hides(page.getByText("has no grant"));
});

it("tells a scoped token on every view that it lacks a grant, and offers no write that would be refused", async () => {
  const { tenax, server } = await dashboard();
  await tenax.save({ content: FACT, visibility: "public" });
  const { page } = await newPage();
  await page.goto(`${server.url}/dashboard/rules#project=shop`);
  await signIn(page, (await tenax.createToken({ user: "bo", role: "executor", namespaces: ["shop"] })).token);
  await shows(page.getByRole("note").getByText(/"bo" has no grant to "shop"/));
  await expectAccessible(page);
  await tenax.grant({ namespace: "shop", principal: "bo" });
  await hides(page.getByRole("note"));
  await hides(page.getByLabel("New rule"));

  await tenax.grant({ namespace: "shop", principal: "bo", permission: "write" });
  await page.getByLabel("New rule").fill("Never push to main");
  await button(page, "Add").click();
  await shows(page.getByText("Added."));
  expect(await page.getByRole("button", { name: "Undo" }).count()).toBe(0);
});

it("does not look signed out until the server has been told", async () => {
  const { page, errors } = await teammate("/memories");
  await page.context().setOffline(true);
  await button(page, "Sign out").click();
  await shows(page.getByRole("heading", { name: "Not signed out yet" }));
  expect(await page.content()).not.toContain(FACT);
  await expectAccessible(page);
  const told = page.waitForResponse(/sign-out/);
  await page.context().setOffline(false);
  expect((await told).status()).toBe(200);
  await shows(page.getByRole("heading", { name: "Sign in to Tenax" }));
  expectOnlyFailedRequests(errors);
});

it.each([
  ["a view", (page: Page) => goTo(page, "Namespaces"), "Where memories are kept"],
  ["the inspector", (page: Page) => page.getByText(FACT).click(), "Where it came from"],
])("opens %s by itself when the server is back", async (_, open, words) => {
  const { page, errors } = await teammate("/memories");
  await shows(page.getByText(FACT));
  await page.context().setOffline(true);
  await open(page);
  await shows(page.getByRole("alert").getByText("It opens by itself"));
  expect(await page.getByRole("alert").filter({ hasText: "by itself" }).innerText()).not.toContain("`");
  await page.context().setOffline(false);
  await shows(page.getByText(words));
  expectOnlyFailedRequests(errors);
});
