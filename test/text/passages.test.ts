import fc from "fast-check";
import { expect, it } from "vitest";
import { passageRanges, withoutLayout } from "../../src/text/passages.ts";

const passagesOf = (text: string) => passageRanges(text).map(({ start, stop }) => text.slice(start, stop));

it("cuts any text into passages that add up to it, and never inside a character", () => {
  const part = fc.oneof(
    fc.constantFrom(". ", "\n", "\n\n", ":\n", "。", "## Heading\n", "😀".repeat(500), "x".repeat(1500)),
    fc.lorem({ maxCount: 40 }),
  );
  fc.assert(
    fc.property(fc.array(part, { minLength: 1, maxLength: 60, size: "max" }), (parts) => {
      const passages = passagesOf(parts.join(""));
      expect(passages.join("")).toBe(parts.join(""));
      expect(passages.filter((passage) => passage === "" || !passage.isWellFormed())).toEqual([]);
    }),
    { seed: 1 },
  );
});

it.each([
  ["The worker retries a job, e.g. after a timeout of 1.5 s in queue.ts. ", /queue\.ts\. $/],
  ["支付服务在超时之后会重试三次，然后把任务放进死信队列。", /。$/],
])("ends each passage of %j with a sentence", (sentence, end) => {
  const passages = passagesOf(sentence.repeat(40));
  expect(passages.length).toBeGreaterThan(5);
  for (const passage of passages) expect(passage).toMatch(end);
});

it("keeps a heading and a lead-in with what follows them", () => {
  const section = `## Cause\nThe steps that fail are these:\n${"- the cache is read before it is filled\n".repeat(7)}`;
  for (const passage of passagesOf(section.repeat(9))) expect(passage).not.toMatch(/(?:Cause|these:)\n$/);
});

it("gives a megabyte few enough passages to embed", () => {
  expect(passagesOf("A line of a very long log.\n".repeat(38_000)).length).toBeLessThan(220);
});

it("keeps the indentation of code", () => {
  expect(withoutLayout("if ready:\n\n    send()  \nclose()")).toBe("if ready:\n    send()\nclose()");
});

it("takes out layout, and leaves code as it means", () => {
  expect(withoutLayout("## Fix\n\n**Cause**:   a ── b\n```ts\nx = a ** b ** c; src/**/*.ts\n```\n---")).toBe(
    "Fix\nCause: a b\nx = a ** b ** c; src/**/*.ts",
  );
});
