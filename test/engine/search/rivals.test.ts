import { describe, expect, it } from "vitest";
import { contentsOf, open } from "../../support/helpers.ts";

async function withBoth(older: string, newer: string, options = {}) {
  const tenax = await open(options);
  await tenax.save({ content: older, at: "2026-02-01", importance: 1 });
  await tenax.save({ content: newer, at: "2026-07-01", importance: 0.1 });
  expect((await tenax.list()).total).toBe(2);
  return tenax;
}

describe("of two current memories that answer one question", () => {
  it.each([
    [
      "Mira organised the spring hackathon",
      "Theo and Lin organised the spring hackathon",
      "who organised the spring hackathon",
    ],
    ["Der Lieferant für Kabel ist Nordwerk", "Der Lieferant für Kabel ist seit Juli Elbtal", "Lieferant für Kabel"],
    ["发布会的负责人是小王", "发布会的负责人是产品部的小李", "发布会的负责人"],
  ])("the newer comes first, and both have their dates: %s", async (older, newer, query) => {
    const { search, recall } = await withBoth(older, newer);
    expect(contentsOf((await search({ query })).hits)).toEqual([newer, older]);
    expect((await recall({ query })).text).toMatch(new RegExp(`2026-07-01.*${newer}\\n.*2026-02-01.*${older}`));
    expect(contentsOf((await recall({ query, limit: 1 })).hits)).toEqual([newer]);
  });

  it("the newer is not dropped as a near-repeat", async () => {
    const [older, newer] = ["The exporter offers several formats.", "The exporter offers just a single format."];
    const { recall } = await withBoth(older, newer, { embedder: "local" });
    expect((await recall({ query: "How many formats does the exporter offer?" })).hits[0].content).toBe(newer);
  });

  it("a query that names what only the older says gets that one", async () => {
    const [older, newer] = ["Irene chairs the budget meeting", "Malik chairs the budget meeting"];
    const { search } = await withBoth(older, newer);
    expect((await search({ query: "which meeting does Irene chair" })).hits[0].content).toBe(older);
  });

  it("no budget gives the older alone", async () => {
    const newer = "Use Vitest for unit tests";
    const { recall } = await withBoth("Use Jest for unit tests", newer);
    for (const budget of [30, 40, 50, 60, 80])
      expect([undefined, newer]).toContain((await recall({ query: "jest", budget })).hits[0]?.content);
  });
});

it("an injection has one note, however many conflicts it touches", async () => {
  const { save, recall, conflictStats } = await open();
  for (const tool of ["Jest", "Mocha", "Vitest"]) await save({ content: `Use ${tool} for unit tests` });
  expect((await conflictStats()).open).toBe(3);
  expect((await recall({ query: "unit tests" })).text.match(/Settle it/g)).toHaveLength(1);
});
