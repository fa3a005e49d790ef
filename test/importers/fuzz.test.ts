import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "csv-stringify/sync";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { Dates } from "../../src/importers/dates.ts";
import { TenaxError } from "../../src/model/errors.ts";
import { spelledOut } from "../../src/text/markdown/blocks.ts";
import { statementsIn } from "../../src/text/markdown/statements.ts";
import { temporaryFolder } from "../support/helpers.ts";
import { lines } from "../support/transcripts.ts";
import { read } from "./files.ts";
import { awkward, damage, damaged, PATIENCE, runs, swapped, swaps } from "./seeded.ts";

vi.setConfig({ testTimeout: PATIENCE });

const folder = temporaryFolder();
function readAs(name: string, content: string | Buffer) {
  writeFileSync(join(folder, name), content);
  return read(join(folder, name));
}

/** Anything else that is thrown is a crash. */
function refused(error: unknown) {
  if (!(error instanceof TenaxError)) throw error;
  return undefined;
}

const ROWS = [
  {
    id: 1,
    content: "One, é",
    tags: ["a", "b"],
    date: "25/12/2025",
    importance: 0.5,
    superseded_by: 2,
    metadata: { a: 1 },
  },
  { id: 2, content: 'Two\n"lines"', tags: [], date: "5 March 2026", status: "active", type: "decision", pinned: true },
];
const GRAPH = [
  { type: "entity", name: "Ann", entityType: "person", observations: ["Likes tea", "Leads billing"] },
  { type: "relation", from: "Ann", to: "Acme", relationType: "works_at" },
];
const SAMPLES = {
  "list.csv": `Title\n${stringify(ROWS, { header: true })}`,
  "list.json": JSON.stringify(ROWS, null, 1),
  "wrapped.json": JSON.stringify({ memories: ROWS }),
  "list.jsonl": lines(ROWS),
  "graph.jsonl": lines(GRAPH),
  "notes.md":
    "---\ntags: [a, b]\ndate: 2026-01-01\n---\n# A\n- [b](notes.md) c\n  - d\n\n|a|b|\n|-|-|\n|1|2|\n\nRun:\n```\nx\n```\n",
  "0001-a.md": "# 1. A\nDate: 2026-01-01\n## Status\nSuperseded by [B](0002-b.md)\n## Context\nc\n## Decision\nd\n",
  "export.md":
    "# Memories exported from Tenax\n\n## shop\n\n- a\\*  \n  b\n  - case · 2026-01-01 · tags: a · id: 7\n\nEnd of the export.\n",
};

async function expectNoCrash(name: string, content: string | Buffer) {
  for (const { content: text } of (await readAs(name, content).catch(refused))?.memories ?? [])
    expect(text).toBeTypeOf("string");
}

test.each(Object.entries(SAMPLES))("damaged bytes in %s are read or refused", async (name, text) => {
  expect((await readAs(name, text)).memories).not.toEqual([]);
  await fc.assert(
    fc.asyncProperty(damage, (changes) => expectNoCrash(name, damaged(text, changes))),
    runs(40),
  );
});

test("values of any type are read or refused", async () => {
  const property = fc.asyncProperty(fc.constantFrom<object[]>(ROWS, GRAPH), swaps, async (rows, changes) => {
    await expectNoCrash("a.jsonl", lines(swapped(rows, changes)));
    await expectNoCrash("a.json", JSON.stringify(swapped({ items: rows }, changes)));
  });
  await fc.assert(property, runs(60));
});

test("a file that is cut inside its structure is refused", async () => {
  const property = fc.asyncProperty(
    fc.constantFrom("list.json", "wrapped.json", "list.jsonl", "export.md"),
    fc.nat(999),
    async (name, place) => {
      const cut = SAMPLES[name].slice(0, 32 + (place % (SAMPLES[name].length - 33)));
      fc.pre(name !== "list.jsonl" || !/\}\}\n?$/.test(cut));
      await expect(readAs(name, cut)).rejects.toThrow("cut short");
    },
  );
  await fc.assert(property, runs(60));
});

/** The streaming JSON parser drops a byte order mark even inside a text, where it shows nothing. */
const text = fc
  .oneof(awkward(), fc.string({ unit: "grapheme" }))
  .filter((each) => each.trim() !== "" && !/^'|\ufeff/.test(each));

test("any text comes out of any list as it went in", async () => {
  const layout = fc.record({
    delimiter: fc.constantFrom(",", ";", "\t", "|"),
    record_delimiter: fc.constantFrom("\n", "\r\n"),
    bom: fc.boolean(),
    columns: fc.constantFrom(["content", "n"], ["n", "content"]),
  });
  const property = fc.asyncProperty(fc.array(text, { minLength: 1, maxLength: 5 }), layout, async (texts, options) => {
    const rows = texts.map((content, n) => ({ content, n }));
    const files = {
      "a.csv": stringify(rows, { ...options, header: true, quoted_match: /^\s|\s$|[\r\n]/ }),
      "a.json": `// mine\n${JSON.stringify(rows, null, options.bom ? 1 : 0)}`,
      "a.jsonl": lines(rows),
    };
    for (const [name, content] of Object.entries(files))
      expect((await readAs(name, content)).texts).toEqual(texts.map((each) => each.replace(/\r\n?/g, "\n")));
  });
  await fc.assert(property, runs(60));
});

test("a date in any spelling is that date", () => {
  const spellings: Intl.DateTimeFormatOptions[] = ["short", "medium", "long", "full"].flatMap((dateStyle) => [
    { dateStyle, timeZone: "UTC" },
    { dateStyle, timeZone: "UTC", timeStyle: "medium" },
  ]);
  const formats = ["en-US", "en-GB"].flatMap((locale) =>
    spellings.map((style) => new Intl.DateTimeFormat(locale, style)),
  );
  const property = fc.property(fc.integer({ min: 0, max: 3e9 }), fc.constantFrom(...formats), (seconds, format) => {
    const { locale, timeStyle } = format.resolvedOptions();
    const date = new Date((timeStyle ? seconds : seconds - (seconds % 86_400)) * 1000);
    expect(new Dates(locale === "en-US" ? "mdy" : "dmy").read(format.format(date), "")).toBe(date.toISOString());
  });
  fc.assert(property, runs(200));
});

const BLOCKS = [
  "# W\nW",
  "W\n===\nW",
  "- W",
  "- W\n  - W",
  "1. W\n   W",
  "> W",
  "W:\n- W",
  "W:\n```\nW\n```",
  "|W|W|\n|-|-|\n|W|W|",
  "- W\n\n  W",
  "<p>W</p>",
  "W W",
  "* W:\n    * W",
  "- W\n  > W",
];

test("Markdown loses no word, wherever the parser's windows end", () => {
  const blocks = fc.array(fc.constantFrom(...BLOCKS), { minLength: 1, maxLength: 12 });
  const property = fc.property(blocks, fc.nat(200), (parts, shift) => {
    let words = 0;
    const markdown = parts.join("\n\n").replace(/W/g, () => `w${words++}x`);
    const said = statementsIn(markdown).map(spelledOut);
    for (let word = 0; word < words; word++) expect(said.join()).toContain(`w${word}x`);
    expect(
      statementsIn(`${"a".repeat(3900 + shift)}.\n\n${markdown}`)
        .map(spelledOut)
        .slice(1),
    ).toEqual(said);
  });
  fc.assert(property, runs(60));
});

test("any Markdown is read the same in one window as in two", () => {
  const property = fc.property(awkward(60), fc.nat(60), (markdown, shift) => {
    const after = (length: number) => statementsIn(`${"a".repeat(length)}.\n\n${markdown}`).slice(1);
    expect(after(4036 + shift)).toEqual(after(1));
  });
  fc.assert(property, runs(100));
});
