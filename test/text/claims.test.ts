import { readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, it } from "vitest";
import { compareClaims, readClaims } from "../../src/text/claims/compare.ts";

const pairs = readFileSync(new URL("../fixtures/pairs.txt", import.meta.url), "utf8")
  .split("\n")
  .filter((line) => line && !line.startsWith("#"))
  .map((line) => line.split(" | "));
const outcomeOf = (earlier: string, later: string) => compareClaims(readClaims(earlier), readClaims(later), 0).outcome;
const labelled = (label: string) =>
  pairs.filter(([each]) => each === label).map(([, earlier, later]) => [earlier, later]);

it.each(labelled("both"))("keeps both of %j and %j", (earlier, later) => {
  expect(["unrelated", "conflicts"]).toContain(outcomeOf(earlier, later));
});

it.each(labelled("same"))("folds %j and %j", (earlier, later) => {
  expect(compareClaims(readClaims(earlier), readClaims(later), 0).reason).toBe("restated");
});

it("retires nine in ten corrected facts, drops no correction, and seldom cries wolf", () => {
  const corrections = labelled("replaces").map(([earlier, later]) => outcomeOf(earlier, later));
  const others = labelled("both").map(([earlier, later]) => outcomeOf(earlier, later));
  expect(corrections).not.toContain("repeats");
  expect(corrections.filter((outcome) => outcome === "replaces").length / corrections.length).toBeGreaterThan(0.9);
  expect(others.filter((outcome) => outcome === "conflicts").length / others.length).toBeLessThan(0.1);
});

it("retires a memory of several sentences only when all of it is outdated", () => {
  const earlier = "The cache is Redis. Keys expire after 5 minutes.";
  expect(outcomeOf(earlier, "The cache is Redis. Keys expire after 9 minutes.")).toBe("replaces");
  expect(outcomeOf(earlier, "Keys expire after 9 minutes")).toBe("conflicts");
  expect(outcomeOf(earlier, "We replaced Redis with Valkey")).toBe("conflicts");
});

it("has a verdict for any two texts", () => {
  const words = [...new Set(pairs.flatMap((pair) => pair.join(" ").split(" ")))];
  const text = fc.oneof(
    fc.string({ unit: "binary" }),
    fc.array(fc.constantFrom(...words), { maxLength: 8 }).map((each) => each.join(" ")),
  );
  fc.assert(
    fc.property(text, text, text, (lead, a, b) => typeof outcomeOf(`${lead} ${a}`, `${lead} ${b}`) === "string"),
    { numRuns: 3000 },
  );
});

it("never takes two numbered things for one, however alike they are", () => {
  const template = fc.constantFrom(
    "worker # item #",
    "Process #, memory #, round #",
    "load test # run #",
    "w#-i# from writer #",
    "concurrent write # of #",
    "Agent # saved fact # about topic #",
  );
  const numbers = fc.array(fc.integer({ min: 1, max: 3 }), { minLength: 3, maxLength: 3 });
  fc.assert(
    fc.property(template, numbers, numbers, (form, ...both) => {
      const [earlier, later] = both.map((values) =>
        form.split("#").reduce((text, rest, index) => text + values[index - 1] + rest),
      );
      fc.pre(earlier !== later);
      expect(["unrelated", "conflicts"]).toContain(compareClaims(readClaims(earlier), readClaims(later), 0.99).outcome);
    }),
    { numRuns: 1000 },
  );
});
