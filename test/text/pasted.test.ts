import { readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, it } from "vitest";
import { ownWords, spansOf } from "../../src/text/pasted.ts";

const examples = readFileSync(new URL("../fixtures/pasted.txt", import.meta.url), "utf8")
  .split(/\r?\n/)
  .filter((line) => line && !line.startsWith("#"));

it.each(examples)("%s", (example) => {
  for (const newline of ["\n", "\r\n"]) {
    const own = ownWords(example.replace(/[⟦⟧⟨⟩]/g, "").replaceAll("\\n", newline));
    for (const [, typed] of example.matchAll(/⟨(.*?)⟩/g)) expect(own).toContain(typed);
    for (const [, pasted] of example.matchAll(/⟦(.*?)⟧/g)) expect(own).not.toContain(pasted);
  }
});

it("covers any message with spans that alternate", () => {
  const pieces = [
    "\n",
    "\n\n",
    "```",
    '"',
    "> ",
    "Ana: hi",
    "Bo: ok?",
    "translate:",
    "Never do it. ",
    "# ",
    "---",
    "é",
  ];
  fc.assert(
    fc.property(fc.array(fc.constantFrom(...pieces), { maxLength: 30, size: "max" }), (parts) => {
      const message = parts.join("");
      const spans = spansOf(message);
      expect(spans.map(({ start, end }) => message.slice(start, end)).join("")).toBe(message);
      expect(spans.filter(({ kind, start, end }, at) => start >= end || kind === spans[at - 1]?.kind)).toEqual([]);
    }),
    { seed: 1, numRuns: 500 },
  );
});
