import { expect, it } from "vitest";
import { button, dashboard, expectAccessible, hides, newPage, shows, storeToken } from "./support.ts";

const NAME = "<script>alert(1)</script>";

it("creates, shares and deletes a namespace", async () => {
  const { tenax, page, visit } = await dashboard();
  const click = (name: string) => button(page, name).click();
  const grants = async () => (await tenax.listPermissions({ namespace: NAME })).grants.map((each) => each.permission);
  await tenax.createToken({ user: "ada" });
  await visit("/namespaces");
  await click("New namespace");
  await page.getByLabel("Name", { exact: true }).fill(NAME);
  await click("Create");
  await shows(page.getByRole("link", { name: NAME }));
  await tenax.save({ namespace: NAME, content: "Kept until it is deleted" });

  for (const permission of ["write", "read"]) {
    await click(`Share ${NAME}`);
    await page.getByLabel("Person or agent").fill("ada");
    await page.getByLabel("Access").selectOption(permission);
    await click("Grant");
    await shows(page.getByRole("list", { name: "Grants" }).getByText(`can ${permission}`));
  }
  await expectAccessible(page);
  await click("Revoke the grant to ada");
  await expect.poll(grants).toEqual([]);
  await click("Undo");
  await expect.poll(grants).toEqual(["read"]);

  await click(`Delete ${NAME}`);
  await page.getByLabel("Type its name").fill("<script>");
  expect(await page.getByRole("button", { name: "Delete for good" }).isDisabled()).toBe(true);
  await page.getByLabel("Type its name").fill(NAME);
  await click("Delete for good");
  await hides(page.getByRole("link", { name: NAME }));
  expect((await tenax.listNamespaces()).namespaces).toEqual([]);
});

it("shows a new token once, offers its holder only what they may do, and revokes it", async () => {
  const { server, tenax, page, visit } = await dashboard();
  const click = (name: string) => button(page, name).click();
  const { id } = await tenax.createNamespace({ name: "shop" });
  await tenax.grant({ namespace: "shop", principal: "ada" });
  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await visit("/namespaces?tab=tokens");
  await click("New token");
  await page.getByLabel("Person").fill("ada");
  await page.getByLabel("Role").selectOption("researcher");
  await page.getByLabel("Expires").selectOption("7d");
  await click("Only some");
  await page.getByRole("checkbox", { name: "shop" }).check();
  await expectAccessible(page);
  await click("Create token");
  await click("Copy");
  await shows(page.getByRole("button", { name: "Copied" }));
  const token = await page.evaluate(() => navigator.clipboard.readText());
  await click("Done");
  await shows(page.getByText("Only shop"));
  expect(await page.content()).not.toContain(token);
  const made = async () => (await tenax.listTokens()).tokens.find(({ principal }) => principal === "ada");
  const { role, namespaces, createdAt, expiresAt } = await made();
  expect([role, namespaces, (Date.parse(expiresAt) - Date.parse(createdAt)) / 86_400_000]).toEqual([
    "researcher",
    [id],
    7,
  ]);

  const { page: theirs } = await newPage();
  await storeToken(theirs, token);
  await theirs.goto(`${server.url}/dashboard/namespaces`);
  const offered = () => theirs.getByRole("main").getByRole("button").allInnerTexts();
  await shows(theirs.getByText("you can read"));
  expect(await offered()).toEqual(["Namespaces", "Tokens"]);
  await theirs.getByRole("button", { name: "Tokens" }).click();
  await shows(theirs.getByText("researcher"));
  expect(await offered()).toEqual(["Namespaces", "Tokens"]);
  await theirs.close();

  await click("Revoke the token of ada");
  await click("Revoke");
  await shows(page.getByText("revoked", { exact: true }));
  expect((await made()).revokedAt).not.toBeNull();
});
