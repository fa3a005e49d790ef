import { parse } from "csv-parse/sync";
import fc from "fast-check";
import { fromMarkdown } from "mdast-util-from-markdown";
import { expect, test } from "vitest";
import { MEMORY_STATUSES } from "../../src/model/memory.ts";
import { csvOf } from "../../src/text/readable/csv.ts";
import { markdownOf } from "../../src/text/readable/markdown.ts";
import { sandbox } from "../support/helpers.ts";
import { all, fileOf, readText } from "./files.ts";
import { awkward, PATIENCE, runs } from "./seeded.ts";

const PLAIN = {
  id: "01KN4690T0T8ZH52SF6C65RZYG",
  namespace: "shop",
  content: "Run `npm test` in my_app.\nThen tag it.",
  category: "pattern",
  status: "active",
  at: "2026-03-01T10:00:00.000Z",
  tags: ["ci", "release"],
  metadata: {},
  pinned: false,
};

const name = awkward(5).map((text) => text.replace(/\p{Cc}/gu, "").trim() || "a");
const memories = fc.array(
  fc.record({
    content: awkward().filter((text) => text.trim() !== ""),
    namespace: name,
    category: name,
    status: fc.constantFrom(...MEMORY_STATUSES),
    tags: fc.array(name, { maxLength: 3 }),
    at: fc
      .integer({ min: 0, max: 30_000 })
      .chain((day) =>
        fc.constantFrom(0, 60_000, 1000, 1234).map((ms) => new Date(day * 86_400_000 + ms).toISOString()),
      ),
  }),
  { minLength: 1, maxLength: 6 },
);

async function written(format, list: object[]) {
  async function* stream() {
    for (const memory of list) yield { ...PLAIN, ...memory };
  }
  return (await all(format(stream()))).join("");
}

test("the Markdown is pleasant to read", async () => {
  expect(
    await written(markdownOf, [{}, { content: "Old", status: "archived", tags: [], at: "2025-01-01T00:00:00.000Z" }]),
  ).toBe(
    [
      "# Memories exported from Tenax\n\n## shop\n",
      "- Run `npm test` in my_app.  \n  Then tag it.",
      `  - pattern · 2026-03-01 10:00 UTC · tags: ci, release · id: ${PLAIN.id}`,
      `- Old\n  - pattern · 2025-01-01 · archived · id: ${PLAIN.id}`,
      "\nEnd of the export.\n",
    ].join("\n"),
  );
});

test.each([
  ["md", markdownOf],
  ["csv", csvOf],
])(
  "an export as %s comes back the same",
  async (extension, format) => {
    const property = fc.asyncProperty(memories, async (list) => {
      const back = await readText(`export.${extension}`, await written(format, list));
      const found = back.memories.map(({ content, namespace, category, status = "active", tags = [], at }) => ({
        content,
        namespace,
        category,
        status,
        tags,
        at,
      }));
      expect(found).toEqual(list.map((memory) => ({ ...memory, content: memory.content.replace(/\r\n?/g, "\n") })));
    });
    await fc.assert(property, runs(100));
  },
  PATIENCE,
);

test(
  "no text becomes markup or a formula",
  async () => {
    const nodesOf = (node) => [node, ...(node.children ?? []).flatMap(nodesOf)];
    const property = fc.asyncProperty(memories, async (list) => {
      const markdown = await written(markdownOf, list);
      const types = nodesOf(fromMarkdown(markdown)).map(({ type }) => type);
      const projects = list.filter(({ namespace }, index) => namespace !== list[index - 1]?.namespace);
      expect(
        types.filter((type) => !/^(?:root|heading|list|listItem|paragraph|text|break|inlineCode)$/.test(type)),
      ).toEqual([]);
      expect(types.filter((type) => type === "heading")).toHaveLength(projects.length + 1);
      expect(types.filter((type) => type === "listItem")).toHaveLength(2 * list.length);
      expect(markdown.replace(/\\.|`[^`]+`/g, "")).not.toMatch(/:\/\/|www\./);
      for (const cell of parse(await written(csvOf, list), { bom: true }).flat())
        expect(cell).not.toMatch(/^(?:\s*[=+@-]|[\t\r])/);
    });
    await fc.assert(property, runs(100));
  },
  PATIENCE,
);

test("a Markdown export may be edited, but not cut short", async () => {
  const text = await written(markdownOf, [{}]);
  const edited = await readText(
    "a.md",
    `\ufeff${text.replace("\nEnd", "* Added\nStray\n\nEnd").replace(/ *\n/g, "\r\n")}`,
  );
  expect(edited.memories).toMatchObject([
    { content: PLAIN.content, key: PLAIN.id },
    { content: "Added", namespace: "shop" },
  ]);
  expect(edited.skipped).toEqual([expect.stringMatching(/^line 9: It is not a bullet/)]);
  expect((await readText("a.md", text.replace(/.*/, "# Ours"))).records).toMatchObject([{ content: PLAIN.content }]);
  expect((await readText("a.md", text.replaceAll("\n", "\r"))).records).toMatchObject([{ content: PLAIN.content }]);
  await expect(readText("a.md", text.slice(0, -30))).rejects.toThrow("cut short");
});

test.each(["md", "csv"])("the program's own export as %s fills another store", async (format) => {
  const [first, second] = [sandbox(), sandbox()];
  const table =
    "text,project,category,status,date\n=1+1,shop,case,archived,2025-01-02\n# <b>Two</b>,site,rule,,2025-03-04 10:00\n";
  await first.json(["import", fileOf("a.csv", table)]);
  const path = fileOf(`export.${format}`, (await first.tenax(["export", "--format", format])).stdout);
  await second.json(["import", path]);
  expect((await readText("b.csv", (await second.tenax(["export", "--format", "csv"])).stdout)).records).toMatchObject([
    { content: "=1+1", namespace: "shop", category: "case", status: "archived", at: "2025-01-02T00:00:00.000Z" },
    { content: "# <b>Two</b>", namespace: "site", category: "rule", status: "active", at: "2025-03-04T10:00:00.000Z" },
  ]);
});
