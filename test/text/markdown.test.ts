import { expect, test } from "vitest";
import { LIMITS } from "../../src/model/limits.ts";
import { spelledOut } from "../../src/text/markdown/blocks.ts";
import { statementsIn } from "../../src/text/markdown/statements.ts";

const read = (markdown: string) => statementsIn(markdown).map(spelledOut);

test.each([
  ["headings", "# A\n## B\n- one\n## C\ntwo\n# D\n1. three", ["A > B: one", "A > C: two", "D: three"]],
  ["an underlined heading", "Shop\n====\nOpens at nine.", ["Shop: Opens at nine."]],
  ["a bullet that only names", "- Anna\n  - likes tea\n    - green", ["Anna > likes tea: green"]],
  ["a bullet that says", "- We use pnpm.\n  - since May", ["We use pnpm.", "We use pnpm: since May"]],
  ["a lead-in", "To release:\n\n1. tag\n2. push\n\nDone.", ["To release: tag", "To release: push", "Done."]],
  ["wrapped lines", "One thing\nand another.", ["One thing and another."]],
  ["front matter", "---\ntitle: x\n---\n- one", ["one"]],
  ["TOML front matter", "+++\ntitle = 1\n+++\none", ["one"]],
  ["rules", "---\n\none\n\n---\n\ntwo", ["one", "two"]],
  ["comments", "<!--\n- no\n\nno\n-->\n- one <!-- no -->\n\n[//]: # (no)", ["one"]],
  ["what only looks like a comment", "Use `<!-- x -->` or <!-- alone", ["Use `<!-- x -->` or <!-- alone"]],
  ["bare code", "```\n# no\n- no\n```\n\n    no\n\none", ["one"]],
  ["introduced code", "Build with:\n```sh\nmake all\n```", ["Build with:\nmake all"]],
  ["markup", "- **Entry:** `**/a` in __init__.py, List<T>", ["Entry: `**/a` in __init__.py, List<T>"]],
  ["links", "See [the wiki](https://example.org/a).", ["See [the wiki](https://example.org/a)."]],
  ["quotes", "# A\n> one", ["A: one"]],
  ["tables", "| Host | Port |\n|---|--:|\n| db | 5432 |\n| | 80 |", ["Host: db; Port: 5432", "Port: 80"]],
  ["empty things", "#\n-\n- ...\n\n***", []],
  ["no-break spaces", "#\u00a0A\n-\u00a0one\n-\u00a0two", ["A: one", "A: two"]],
  ["CRLF", "---\r\na: b\r\n---\r\n# A\r\n- one\r\n  two\r\n", ["A: one two"]],
])("reads %s", (_, markdown, expected) => {
  expect(read(markdown)).toEqual(expected);
});

const LONG = "The importer runs at night on the shared host, where it competes with the backups for the disk. ".repeat(
  2,
);

test.each([
  ["a bold label", "**Never**\n\n- skip review\n\nShip daily.", ["Never: skip review", "Ship daily."]],
  ["an italic label over prose", "_Avoid_\n\nglobal state", ["Avoid: global state"]],
  ["a plain label", "Verboten\n- Mocks", ["Verboten: Mocks"]],
  ["a sentence", "We gave up on these.\n\n- Redis", ["We gave up on these.", "We gave up on these: Redis"]],
  ["no sentence that stands alone", "We ship daily.\n\n- Tea is free", ["We ship daily.", "Tea is free"]],
  ["a label under text", "Some rules\n**Don't**\n- guess", ["Some rules Don't", "Don't: guess"]],
  [
    "labels without blank lines",
    "**Do**\n- test\n**Don't**\n- guess\nAllowed:\n- ask",
    ["Do: test", "Don't: guess", "Allowed: ask"],
  ],
  ["no wrapped line", "- use the\nnew parser\n- test", ["use the new parser", "test"]],
  [
    "stacked labels",
    "**Never**\n\nIn git:\n- rebase\n\nIn CI:\n- retry\n\nAlways:\n- test",
    ["Never > In git: rebase", "Never > In CI: retry", "Always: test"],
  ],
  [
    "a label past a comment and code",
    "Avoid:\n<!-- x -->\n- a\n```\nb\n```\n- c",
    ["Avoid: a", "Avoid: b", "Avoid: c"],
  ],
  ["a label over a table", "Banned:\n\n|Tool|\n|-|\n|ftp|", ["Banned: Tool: ftp"]],
  ["no table after its list", "**Don't**\n- guess\n\n|Tool|\n|-|\n|ssh|", ["Don't: guess", "Tool: ssh"]],
  ["no quote after its list", "**Don't**\n- guess\n\n> Ask first", ["Don't: guess", "Ask first"]],
  [
    "an outer label over a captioned table",
    "**Never**\n\nIn git:\n- rebase\n\nIn CI:\n|Step|\n|-|\n|retry|",
    ["Never > In git: rebase", "Never > In CI: Step: retry"],
  ],
  ["a label over a quote", "Never say:\n> it works", ["Never say: it works"]],
  ["a heading that is a sign", "## ❌\n- tabs", ["❌: tabs"]],
  [
    "a long lead-in",
    `Do not try these. ${LONG}For example:\n- vacuum`,
    [`Do not try these. ${LONG}For example:`, "Do not try these. For example: vacuum"],
  ],
  ["a long parent", `- ${LONG}Never:\n  - vacuum`, [`${LONG}Never:`, "Never: vacuum"]],
  [
    "a summary",
    "# A\n<details>\n<summary>\n\n<b>Old</b>\n\n</summary>\n- x\n# B\ny\n</details>\nz",
    ["A > Old: x", "A > Old > B: y", "A: z"],
  ],
  [
    "a heading over code",
    "## Test\n```sh\nmake check\n```\n```\nmake lint\n```",
    ["Test: make check", "Test: make lint"],
  ],
  ["a sentence over code", "Run it twice.\n```\nmake\n```", ["Run it twice.\nmake"]],
])("what governs a block stays with it: %s", (_, markdown, expected) => {
  expect(read(markdown)).toEqual(expected);
});

test("a long line without spaces is kept whole, though it labels a list", () => {
  expect(read(`${"字".repeat(500)}\n- a`)[0]).toBe("字".repeat(500));
});

test("what is left out is told", () => {
  const omitted: string[] = [];
  statementsIn("```\nx\n```\n# A\n## Empty\n## B\n<!-- c -->\ntext", (what) => omitted.push(what));
  expect(omitted).toEqual([
    "comments",
    "code blocks with no heading or text above them",
    "headings with nothing under them",
  ]);
});

test("a long document reads as its sections do, wherever the parser's windows end", () => {
  const section = (n: number) =>
    `## Part ${n}\nSteps:\n\n${"- a b c\n  - d\n".repeat(n * 7)}\n\`\`\`\n${"- code\n\n".repeat(n * 30)}\`\`\`\nEnd\nof it.\n\n`;
  const sections = Array.from({ length: 25 }, (_, n) => section(n + 1));
  expect(read(sections.join(""))).toEqual(sections.flatMap(read));
});

test("a paragraph past the limit of a memory is split, and nothing is lost", () => {
  for (const text of ["word ".repeat(20_000).trim(), "𠮷".repeat(40_000)]) {
    const parts = statementsIn(
      `${[1, 2, 3, 4, 5, 6].map((n) => `${"#".repeat(n)} ${"𠮷".repeat(300)}\n`).join("")}${text}`,
    );
    for (const part of parts) expect(Buffer.byteLength(spelledOut(part))).toBeLessThanOrEqual(LIMITS.memoryBytes);
    expect(parts.map((part) => part.text).join(text.includes(" ") ? " " : "")).toBe(text);
  }
});

test.each([">", "- ", "1. "])("endless nesting with %j is read as text", (marker) => {
  expect(read(`${marker.repeat(3000)}end`).at(-1)).toMatch(/end$/);
});

test("a bullet with too much under it is refused", () => {
  expect(read(`- top\n${"  - a\n".repeat(999)}`)).toHaveLength(999);
  expect(() => read(`- top\n${"  - a\n".repeat(100_000)}`)).toThrow("limit of 1000 lines");
});

test("a long table of names, and backticks that never match, are read whole", () => {
  expect(read(`a|b\n-|-\n${"|my_app|`c`|\n".repeat(2000)}`)).toEqual(Array(2000).fill("a: my_app; b: `c`"));
  expect(read("\\``a ".repeat(10_000)).join(" ")).toBe("``a ".repeat(10_000).trim());
});
