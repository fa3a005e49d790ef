import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { shorten, slugOf, tiersOf, withoutMiddle } from "../../src/text/shorten.ts";
import { TERM_PUNCTUATION, terms } from "../../src/text/terms.ts";

describe("terms", () => {
  it.each([
    ["The deploys were failing", ["deploy", "fail"]],
    ["She bought it; didn't she go?", ["buy", "go"]],
    ["Zoë’s café", ["zoe", "cafe"]],
    ["refreshTokenIfStale", ["refreshtokenifstal", "refresh", "token", "stale"]],
    ["OPS-417", ["ops417", "op", "417"]],
    ["@acme/ui", ["acme/ui", "acm", "ui"]],
    ["v3.2.1", ["3.2.1", "3", "2", "1"]],
    ["C++ and C#", ["c++", "c#"]],
    ["do NOT", ["not"]],
    ["清理redis", ["清", "清理", "理", "redi"]],
    ["Привет, МИР", ["привет", "мир"]],
  ])("analyses %s", (text, expected) => expect(terms(text)).toEqual(expected));

  it("gives one identifier the same terms in any style", () => {
    for (const spelling of ["pick_acquirer", "pick-acquirer", "PickAcquirer"])
      expect(terms(spelling)).toEqual(terms("pickAcquirer"));
  });

  it("never makes a term that an index would split or read as syntax", () => {
    const safe = new RegExp(`^[a-z0-9${TERM_PUNCTUATION}\\u0080-\\u{10ffff}]+$`, "u");
    const text = fc.oneof(fc.string({ unit: "binary" }), fc.string({ maxLength: 40 }));
    fc.assert(
      fc.property(text, (each) => {
        for (const term of terms(each)) expect(term).toMatch(safe);
      }),
      { numRuns: 2000 },
    );
  });
});

describe("tiers", () => {
  it("leaves a short text whole in each", () => {
    expect(tiersOf({ content: "Short." })).toEqual({ content: "Short.", overview: "Short.", abstract: "Short." });
  });

  it("cuts a long one after a sentence", () => {
    const { abstract, overview } = tiersOf({ content: "The queue drains in order of arrival. ".repeat(200) });
    expect(abstract).toBe(`${"The queue drains in order of arrival. ".repeat(10)}…`);
    expect(Buffer.byteLength(overview)).toBeGreaterThan(1900);
    expect(Buffer.byteLength(overview)).toBeLessThanOrEqual(2000);
  });

  it("never passes the size or splits a character", () => {
    fc.assert(
      fc.property(fc.string({ unit: "grapheme", maxLength: 80 }), fc.integer({ min: 8, max: 100 }), (text, bytes) => {
        expect(Buffer.byteLength(shorten(text, bytes))).toBeLessThanOrEqual(bytes);
        expect(shorten(text, bytes).isWellFormed()).toBe(true);
      }),
    );
  });
});

it.each([
  ["We chose pnpm, not npm!", "we-chose-pnpm-not-npm"],
  ["Crème brûlée", "creme-brulee"],
  ["清理缓存", "清理缓存"],
  ["?!", "memory"],
])("makes a slug of %s", (text, slug) => expect(slugOf(text)).toBe(slug));

it.each(["Some words. ", "字", "😀"])("a text of %s loses its middle, and no character is cut", (filler) => {
  const cut = withoutMiddle(`Start. ${filler.repeat(999)} End.`, 402);
  expect(cut).toMatch(/^Start\.[^\ufffd]+End\.$/);
  expect(Buffer.byteLength(cut)).toBeLessThanOrEqual(402);
});

it("a fence that is cut out of the middle is put back", () => {
  const text = `Start.\n~\n${"code\n".repeat(200)}~\n${"Prose.\n".repeat(200)}`.replaceAll("~", "```");
  expect(withoutMiddle(text, 400)).toMatch(/^Start\.\n```\n[^`P]+\n```\n(?:Prose\.\n)+$/);
});
