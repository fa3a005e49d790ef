import { expect, it } from "vitest";
import { serverProcess } from "../support/server.ts";
import { dashboard, expectAccessible, newPage, shows } from "./support.ts";

it("asks for a token, keeps the address, and asks again once the token is revoked", async () => {
  const [server, { page, errors }] = await Promise.all([serverProcess(), newPage()]);
  const { id, token } = await server.json(["token", "create", "--user", "ada"]);
  const signIn = async (given: string) => {
    await page.getByLabel("Token").fill(given);
    await page.keyboard.press("Enter");
  };
  await page.goto(`${server.url}/dashboard/profile`);
  await signIn("tnx_guess");
  await shows(page.getByRole("alert"));
  expect(errors.splice(0)).toEqual([expect.stringContaining("401")]);
  await expectAccessible(page);

  await signIn(token);
  await shows(page.getByRole("heading", { name: "Profile", level: 1 }));
  await shows(page.getByText("Live", { exact: true }));
  await server.json(["token", "revoke", id]);
  await shows(page.getByRole("heading", { name: "Sign in to Tenax" }));
  expect(errors.splice(0).filter((error) => !error.includes("401"))).toEqual([]);
});

it("can be installed, and runs no script but its own", async () => {
  const { page, visit, errors } = await dashboard();
  await visit("");
  const { data, errors: faults } = await (await page.context().newCDPSession(page)).send("Page.getAppManifest");
  expect([JSON.parse(data).display, faults]).toEqual(["standalone", []]);
  await expect(page.evaluate(() => document.body.insertAdjacentHTML("beforeend", "<b>"))).rejects.toThrow(
    /TrustedHTML/,
  );
  expect(errors.splice(0)).toEqual([expect.stringContaining("TrustedHTML")]);
});

it("has every view accessible when it is empty, and no wider than a phone", async () => {
  const { page, visit } = await dashboard();
  await visit("/");
  await shows(page.getByRole("navigation"));
  await page.setViewportSize({ width: 380, height: 800 });
  const links = await page.getByRole("navigation", { name: "Views" }).getByRole("link").all();
  expect(links).toHaveLength(10);
  for (const link of links) {
    await link.click();
    await shows(page.getByRole("heading", { name: await link.innerText(), level: 1 }));
    await expectAccessible(page);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(380);
  }
});
