import axe from "axe-core";
import type { Browser, Locator, Page } from "playwright-core";
import { afterAll, expect, onTestFinished } from "vitest";
import { launchChromium } from "../../scripts/browser.ts";
import { open, temporaryFolder } from "../support/helpers.ts";
import { serverProcess } from "../support/server.ts";

let launching: Promise<Browser> | undefined;
afterAll(async () => (await launching)?.close());

/** A fresh profile. The test fails on any error in the console that it has not taken out of `errors`. */
export async function newPage() {
  launching ??= launchChromium(temporaryFolder(), process.env.VITEST_CHROMIUM);
  const context = await (await launching).newContext({
    viewport: { width: 1360, height: 900 },
    reducedMotion: "reduce",
  });
  const [page, errors] = [await context.newPage(), [] as string[]];
  page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("dialog", (dialog) => errors.push(`A script opened a box: ${dialog.message()}`));
  page.on("request", (request) => {
    if (!/^http:\/\/127\.0\.0\.1:\d+\/(?:v1\/|dashboard)/.test(request.url()))
      errors.push(`It asked for ${request.url()}`);
  });
  onTestFinished(async () => {
    await context.close();
    expect(errors).toEqual([]);
  });
  return { page, errors };
}

/** For every page that is loaded from now on. */
export const storeToken = (page: Page, token: string) =>
  page.addInitScript((token) => localStorage.setItem("tenax.token", token), token);

/** The built server on an empty store, `tenax` on the same store, and a page that is signed in as its owner. */
export async function dashboard() {
  const [server, { page, errors }] = await Promise.all([serverProcess(), newPage()]);
  const tenax = await open({ home: server.home, namespace: "shop" });
  const { token } = await tenax.createToken({ user: "local", admin: true });
  await storeToken(page, token);
  const visit = (address: string) => page.goto(`${server.url}/dashboard${address}`);
  return { server, tenax, page, errors, visit };
}

export const button = (within: Page | Locator, name: string) => within.getByRole("button", { name, exact: true });
export const cardOf = (page: Page, name: string) =>
  page.locator("section", { has: page.getByRole("heading", { name }) });
export const rowWith = (page: Page, text: string) => page.getByRole("listitem").filter({ hasText: text });
export const goTo = (page: Page, name: string) => page.getByRole("navigation").getByRole("link", { name }).click();

export const setHidden = (page: Page, isHidden: boolean) =>
  page.evaluate((value) => {
    Object.defineProperty(document, "hidden", { value, configurable: true });
    document.dispatchEvent(new Event("visibilitychange"));
  }, isHidden);

export const shows = (locator: Locator) => locator.first().waitFor({ state: "visible" });
export const hides = (locator: Locator) => locator.first().waitFor({ state: "hidden" });

/** In both themes, once nothing is loading. */
export async function expectAccessible(page: Page) {
  await hides(page.getByRole("status", { name: "Loading" }));
  await page.evaluate(axe.source);
  for (const colorScheme of ["dark", "light"] as const) {
    await page.emulateMedia({ colorScheme });
    const { violations } = await page.evaluate(() =>
      globalThis.axe.run({ preload: false, resultTypes: ["violations"] }),
    );
    const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
    expect(serious.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${colorScheme}, ${id}: ${html}`))).toEqual([]);
  }
}
