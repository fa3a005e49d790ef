import type { Page } from "playwright-core";
import { expect, it } from "vitest";
import { dashboard, expectAccessible, hides, shows } from "./support.ts";

const SCRIPT = "<script>alert(1)</script>";

const entry = (page: Page, list: string, text: string) =>
  page.getByRole("list", { name: list, exact: true }).getByRole("button").filter({ hasText: text }).first();

/** Each node's place, as cytoscape has it. */
const places = (page: Page) =>
  page.locator(".graph-canvas").evaluate((canvas: HTMLElement & { _cyreg }) => {
    const nodes = canvas._cyreg?.cy.nodes() ?? [];
    return Object.fromEntries(nodes.map((node) => [node.id(), node.position()]));
  });

it("opens on the latest memories, and keeps every place through a live change", async () => {
  const { tenax, page, visit } = await dashboard();
  await tenax.save({ content: "Kafka feeds Redis" });
  await tenax.save({ content: "The banner was escaped", entity: SCRIPT });
  await visit("/graph");
  await shows(entry(page, "Nodes", SCRIPT));
  await expect.poll(() => places(page)).toHaveProperty(["entity:redis"]);
  const before = await places(page);
  await expectAccessible(page);

  const { id } = await tenax.save({ content: "Redis holds the carts" });
  await expect.poll(() => places(page)).toHaveProperty([id]);
  const after = await places(page);
  expect(after).toMatchObject(before);
  expect(new Set(Object.values(after).map(({ x, y }) => `${x} ${y}`)).size).toBe(Object.keys(after).length);

  const canvas = page.locator(".graph-canvas");
  const position = await canvas.evaluate((element: HTMLElement & { _cyreg }) =>
    element._cyreg.cy.getElementById("entity:redis").renderedPosition(),
  );
  await canvas.click({ position });
  await shows(entry(page, "Neighbours", "Redis holds the carts"));
  await canvas.dblclick({ position });
  await shows(page.getByRole("button", { name: "Collapse" }));
});

it("is walked by keyboard: from a node, through an expansion, to a path", async () => {
  const { tenax, page, visit } = await dashboard();
  await tenax.save({ content: "Kafka feeds Redis" });
  await tenax.save({ namespace: "blog", content: "Redis runs in Docker" });
  await tenax.save({ content: "Docker is set up by Terraform" });
  await tenax.save({ content: "Stripe takes the payments" });
  await visit("/graph?node=entity:KAFKA");
  await entry(page, "Neighbours", "Kafka feeds Redis").press("Enter");
  await entry(page, "Neighbours", "entity Redis").press("Enter");
  await shows(entry(page, "Neighbours", "Kafka feeds Redis"));
  expect(await page.locator(":focus").getAttribute("aria-label")).toBe("The graph as a list");
  const before = await places(page);
  await page.keyboard.press("e");
  await shows(entry(page, "Neighbours", "Redis runs in Docker"));
  expect(await places(page)).toMatchObject(before);

  await page.keyboard.press("p");
  await page.keyboard.press("/");
  await page.keyboard.type("terra");
  await entry(page, "Found", "entity Terraform").press("Enter");
  await shows(page.getByRole("heading", { name: "Path of 4 steps" }));
  await page.reload();
  await shows(entry(page, "Path", "Docker is set up by Terraform"));
  await expectAccessible(page);
  await page.keyboard.press("Escape");
  await hides(page.getByRole("list", { name: "Path" }));

  await visit("/graph?from=entity:kafka&to=entity:stripe");
  await shows(page.getByText("No path"));
});

it("says how many neighbours a node has, and lists them all", async () => {
  const { tenax, page, visit } = await dashboard();
  const memories = Array.from({ length: 120 }, (_, index) => ({ content: `ticket${index}x`, entity: "Redis" }));
  await tenax.saveMany({ memories });
  await visit("/graph?node=entity:redis");
  await shows(page.getByText("120 neighbours, 29 drawn."));
  await page.getByRole("button", { name: "Show more (70 left)" }).click();
  await page.getByRole("button", { name: "Show more (20 left)" }).click();
  await entry(page, "Neighbours", "ticket0x").click();
  await shows(page.locator(".graph-selected").getByText("ticket0x"));
});

it("offers more of what a search finds, and says when that is still not all", async () => {
  const { tenax, page, visit } = await dashboard();
  await tenax.saveMany({ memories: Array.from({ length: 60 }, (_, index) => ({ content: `refund ticket${index}x` })) });
  await visit("/graph");
  await page.getByRole("searchbox").fill("refund");
  const found = page.getByRole("list", { name: "Found" }).getByRole("button");
  await expect.poll(() => found.count()).toBe(8);
  await page.getByRole("button", { name: "Show more" }).click();
  await expect.poll(() => found.count()).toBe(50);
  await shows(page.getByText("There are more."));
});
