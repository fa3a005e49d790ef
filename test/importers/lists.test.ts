import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { Dates } from "../../src/importers/dates.ts";
import { jsonLinesOf } from "../../src/importers/json-values.ts";
import { temporaryFolder } from "../support/helpers.ts";
import { claudeRows, lines } from "../support/transcripts.ts";
import { all, fileOf, read, readText } from "./files.ts";

const ROWS = [
  { content: 'Use "pnpm", café', tags: ["tools", "js"], date: "2026-03-25", importance: 0.8 },
  { content: "Two\nlines", tags: ["a"], date: "2026-01-02", importance: 0.5 },
];
const EXPECTED = ROWS.map(({ date, ...rest }) => ({ kind: "memory", ...rest, at: `${date}T00:00:00.000Z` }));
const CSV =
  'content,tags,date,importance\n"Use ""pnpm"", café","tools, js",2026-03-25,0.8\n"Two\nlines",a,2026-01-02,0.5\n';
const PRETTY = JSON.stringify(ROWS, null, 2);

describe("a list as people save it gives the same memories", () => {
  test.each([
    ["clean", CSV],
    ["BOM and CRLF", `\ufeff${CSV.replaceAll("\n", "\r\n")}`],
    ["CR", CSV.replaceAll("\n", "\r")],
    ["no last line break", CSV.trimEnd()],
    ["other headers", CSV.replace(/.*/, " Text ,LABELS,Event Date,Importance")],
    ["a title", `Notes,,,\nExported on 1 May\n\n${CSV}`],
    ["a fence", `\`\`\`csv\n${CSV}\`\`\`\n`],
    ["a row of totals", `${CSV}Total,,,1.3\n`],
    ["full-width digits", CSV.replace("0.8", "０.８").replace("2026-03", "２０２６-03")],
    ["blank rows", CSV.replace("0.8\n", "0.8\n\n,,,\n")],
    ["a repeated header", CSV.replace("0.8\n", "0.8\ncontent,tags,date,importance\n")],
    ["an empty last column", CSV.replace(/(importance|0\.\d)\n/g, "$1,\n")],
    ["padding", CSV.replace(',"tools, js",', ' , "tools, js" , ')],
    ["day first", CSV.replace("2026-03-25", "25/03/2026").replace("2026-01-02", "2/1/26")],
    ["month first", CSV.replace("2026-03-25", "3/25/2026 12:00 AM").replace("2026-01-02", "01/02/2026")],
    [
      "semicolons",
      'sep=;\ncontent;tags;date;importance\nUse "pnpm", café;tools|js;25.03.2026;0,8\n"Two\nlines";a;02.01.2026;50%\n',
    ],
    [
      "tabs",
      "content\ttags\tx\tdate\timportance\nUse \"pnpm\", café\t['tools', 'js']\t\t46106\t.8\n\"Two\nlines\"\ta\t\tJan 2, 2026\t5E-1\n",
    ],
  ])("CSV: %s", async (_, text) => {
    expect((await readText("list.csv", text)).records).toEqual(EXPECTED);
    expect((await readText("list.txt", text)).records).toEqual(EXPECTED);
  });

  test.each([
    ["a list", PRETTY],
    ["BOM and CRLF", `\ufeff${PRETTY.replaceAll("\n", "\r\n")}`],
    ["comments and trailing commas", `// mine\n${PRETTY.replace(/\}\n\]/, "}, /* last */\n]")}`],
    ["an object around it", JSON.stringify({ note: "mine", authors: ["me"], memories: ROWS })],
    ["two objects around it", JSON.stringify({ data: { results: ROWS } }, null, 1)],
    ["a list under any name", JSON.stringify({ learned: ROWS }, null, 1)],
    ["a fence", `\`\`\`json\n${PRETTY}\n\`\`\`\n`],
    ["lines in a fence", `\`\`\`\n${lines(ROWS)}\`\`\``],
    ["lines with trailing commas", lines(ROWS).replace(/[\]}]/g, ",$&")],
    ["no-break spaces", PRETTY.replaceAll("  ", "\u00a0")],
    ["lines", lines(ROWS)],
    ["lines with BOM, CRLF, blanks and commas", `\ufeff\r\n${lines(ROWS).replaceAll("\n", ",\r\n\r\n")}`],
    ["objects one after another", ROWS.map((row) => JSON.stringify(row, null, 2)).join("\n")],
    ["other names", PRETTY.replaceAll('"content"', '"Memory"').replaceAll('"date"', '"valid_from"')],
  ])("JSON: %s", async (_, text) => {
    for (const name of ["list.json", "list.jsonl", "list"])
      expect((await readText(name, text)).records).toEqual(EXPECTED);
  });
});

test("lists of bare texts", async () => {
  expect((await readText("a.json", '["one", "two"]')).texts).toEqual(["one", "two"]);
  expect((await readText("a.jsonl", '"one"\n"two"\n')).texts).toEqual(["one", "two"]);
  expect((await readText("a.csv", "Memory\none, two; three\n")).texts).toEqual(["one, two; three"]);
});

test("a list that is left out is named", async () => {
  const { texts, notices } = await readText("a.json", JSON.stringify({ memories: ["one"], likes: ["tea", "jam"] }));
  expect([texts, notices]).toEqual([["one"], [expect.stringContaining('"likes"')]]);
});

test("what no field takes is kept as metadata", async () => {
  const { records, notices } = await readText(
    "a.csv",
    'Notes,Text,Type,Status,Importance,Owner,Owner,__proto__,metadata,Date\nmore,one,decision,done,5,Ann,Bo,x,"{""a"":1}",N/A\n',
  );
  const metadata = JSON.parse(
    '{"Notes":"more","Status":"done","Importance":"5","Owner":"Ann","Owner (7)":"Bo","__proto__":"x","a":1}',
  );
  expect(records).toEqual([{ kind: "memory", content: "one", category: "decision", metadata }]);
  expect(notices).toEqual([expect.stringContaining('"Status"'), expect.stringContaining('"Importance"')]);
});

test("a row number is no id outside its file, yet still says what replaced what", async () => {
  const table = "id,text,superseded_by\n1,old,2\n2,new,\n3,other,\n860efa4d7fba,known,\n";
  const [old, fresh, other, known] = (await readText("a.csv", table)).memories;
  expect(old).toMatchObject({ status: "superseded", supersededBy: expect.any(String) });
  expect([fresh.key, other.key, known.key]).toEqual([old.supersededBy, undefined, "860efa4d7fba"]);
  expect((await readText("b.csv", table)).memories[1].key).not.toBe(fresh.key);
});

test("a bad record is skipped with its position, and the rest are read", async () => {
  const table = await readText("a.csv", "text,date\n\none,\n,2026-01-01\ntwo,soon\nthree, or four,2026-01-01\nfive\n");
  expect(table.texts).toEqual(["one", "five"]);
  expect(table.skipped.join("\n")).toMatch(/^row 4: .*no text.*\nrow 5: .*date.*\nrow 6: .*more cells/);
  const json = await readText("a.jsonl", '{"text":"one\n{"text":"two"}\n7\n{"text":"three"}');
  expect(json.texts).toEqual(["two", "three"]);
  expect(json.skipped.join("\n")).toMatch(/^line 1: It is not valid JSON.\nline 3: /);
});

describe("dates", () => {
  test.each([
    ["2026-03-05T14:30:00.123456+02:00", "2026-03-05T12:30:00.123"],
    ["2026-03-05 14:30", "2026-03-05T14:30"],
    ["2026-03-05 14:30:00+00", "2026-03-05T14:30"],
    ["2026/3/5 2:30 PM", "2026-03-05T14:30"],
    ["2026-03-05 14:30 EST", "2026-03-05T19:30"],
    ["2026年3月5日", "2026-03-05T00:00"],
    ["20260305", "2026-03-05T00:00"],
    ["5 March 2026", "2026-03-05T00:00"],
    ["05-Mar-26", "2026-03-05T00:00"],
    ["March 5th, 2026 at 2:30 pm", "2026-03-05T14:30"],
    ["Thu, 05 Mar 2026 14:30:00 GMT", "2026-03-05T14:30"],
    ["Thu Mar 05 2026 14:30:00 GMT+0100 (Central European Standard Time)", "2026-03-05T13:30"],
    ["March 2026", "2026-03-01T00:00"],
    ["3/3/26", "2026-03-03T00:00"],
    ["46086,5", "2026-03-05T12:00"],
    [1772721000, "2026-03-05T14:30"],
    [1772721000000, "2026-03-05T14:30"],
  ])("%s", (value, expected) => {
    expect(new Dates(undefined).read(value, "row 1")).toBe(new Date(`${expected}Z`).toISOString());
  });

  test.each([
    "2026-02-30",
    "31/02/2026",
    "13/13/2026",
    "2026-03-05 25:00",
    "yesterday",
    "5 March",
    "7",
    "5 March 2026 or so",
    "30 Feb 2026",
  ])("%s is none", (value) => expect(new Dates("dmy").read(value, "row 1")).toBeUndefined());

  test("the order of day and month is never guessed", async () => {
    const table = "text,date\none,01/02/2026\n";
    await expect(readText("a.csv", table)).rejects.toThrow(/"01\/02\/2026" \(row 2\).*--date-order dmy/);
    await expect(readText("a.csv", `${table}b,13/01/2026\nc,01/13/2026\n`)).rejects.toThrow("both ways");
    expect((await readText("a.csv", table, "dmy")).memories[0].at).toMatch(/^2026-02-01/);
    expect((await readText("a.csv", table, "mdy")).memories[0].at).toMatch(/^2026-01-02/);
    expect((await readText("a.csv", `${table}two,25/12/2026\n`)).memories[0].at).toMatch(/^2026-02-01/);
  });
});

test("the MCP memory server's graph, as its file and as read_graph gives it", async () => {
  const entities = [
    { name: "Ann_Lee", entityType: "person", observations: ["Likes tea", "Ann Lee leads billing"] },
    { name: "Acme", entityType: "company", observations: [] },
  ];
  const relations = ["works_at", "depends on"].map((relationType) => ({ from: "Ann_Lee", to: "Acme", relationType }));
  const rows = [
    ...entities.map((each) => ({ type: "entity", ...each })),
    ...relations.map((each) => ({ type: "relation", ...each })),
  ];
  for (const text of [lines(rows).trimEnd(), JSON.stringify({ entities, relations })]) {
    const { format, texts, records } = await readText("memory.json", text);
    expect(format).toMatch(/^MCP/);
    expect(texts).toEqual(["Ann_Lee: Likes tea", "Ann Lee leads billing", "Acme: company", "Ann_Lee works at Acme"]);
    expect(records[0]).toMatchObject({ entity: "Ann_Lee", metadata: { entityType: "person" } });
    expect(records.filter(({ kind }) => kind === "link")).toMatchObject([
      { source: { entity: "Ann_Lee" }, target: { entity: "Acme" }, type: "related_to", reason: "works at" },
      { type: "depends_on" },
    ]);
  }
});

test.each<[string, string | Buffer, string | RegExp]>([
  ["a.json", " \n", "is empty"],
  ["a.md", "%PDF-1.7\n", "is a PDF"],
  ["a.csv", "PK\x03\x04..xl/workbook.xml", "a spreadsheet. Save it as CSV"],
  ["a.zip", "PK\x03\x04", "a zip archive"],
  ["a.md", Buffer.from("89504e470d0a1a0a", "hex"), "an image"],
  ["a.csv", Buffer.from("\ufefftext\none\n", "utf16le"), "not UTF-8"],
  ["a.csv", Buffer.from("text\ncafé au lait\n", "latin1"), "not UTF-8"],
  ["a.csv", Buffer.from("text\ncafé").subarray(0, -1), "cut short"],
  ["a.csv", "name,age\nAnn,3\n", "without a column of memories"],
  ["a.csv", 'text,tags\none,a\n"two, and', /cut short.*row 3/],
  ["a.csv", "text,tags\none,a\ntw", /cut short.*row 3/],
  ["a.csv", 'text,tags\n"one,a\ntwo,b\n"three",c\n', /row 2, has a cell whose quotes/],
  ["a.csv", `text,tags\na${",".repeat(1_200_000)}`, "limit of 1 MB"],
  ["a.md", `---\n${"a: b\n".repeat(4000)}---\n`, "limit of 16 KB"],
  ["a.json", PRETTY.slice(0, -3), "cut short"],
  ["a.json", PRETTY.replace('"a"', "'a'"), "not valid JSON on line 14"],
  ["a.json", "[".repeat(500), "limit of 100 levels"],
  ["a.jsonl", lines(ROWS).slice(0, -9), /cut short.*line 2/],
  ["package.json", JSON.stringify({ name: "x", description: "A tool", files: ["dist"] }, null, 2), "holds no memories"],
  ["a.json", "[1, 2]", "holds no memories"],
  ["a.json", JSON.stringify({ messages: [{ role: "user", content: "hi" }] }), "tenax ingest"],
  ["a.jsonl", lines(claudeRows([{ user: "hi" }], "/shop")), "tenax curate"],
  ["a.html", "<!DOCTYPE html><p>hi", "HTML"],
  ["a.txt", "one\ntwo\n", "tenax save --lines"],
  ["a.py", "# A comment\nprint(1)\n", "no format that Tenax knows"],
])("%s is refused with its cause (%#)", async (name, content, message) => {
  await expect(readText(name, content)).rejects.toMatchObject({
    name: "TenaxError",
    message: expect.stringMatching(message),
  });
});

test("a missing path and an empty folder are refused", async () => {
  await expect(read(join(temporaryFolder(), "none"))).rejects.toMatchObject({ code: "not_found" });
  await expect(read(temporaryFolder())).rejects.toThrow("no Markdown files");
});

test.each(["\n", "\r\n", "\r"])("JSON Lines may end in %j, also where a piece of the file ends", async (end) => {
  const long = "x".repeat(64 * 1024 - 3);
  expect(await all(jsonLinesOf(fileOf("a", [`"${long}"`, "2", "", "4", ""].join(end))))).toEqual([
    { line: 1, value: long },
    { line: 2, value: 2 },
    { line: 4, value: 4 },
  ]);
});

test("JSON Lines come with their numbers, and a damaged or endless line is named", async () => {
  expect(await all(jsonLinesOf(fileOf("a", '\ufeff{"a":1}\r\n\r\n[2]')))).toEqual([
    { line: 1, value: { a: 1 } },
    { line: 3, value: [2] },
  ]);
  await expect(all(jsonLinesOf(fileOf("a", "1\n{secret\n2\n")))).rejects.toThrow(/line 2, is not valid JSON\. Fix/);
  await expect(all(jsonLinesOf(fileOf("a", `1\n"${"x".repeat(17 << 20)}"`)))).rejects.toThrow("limit of 16 MB");
});

test("a document with a record on each line is read whole, and lines after a damaged one still are", async () => {
  const whole = await readText("a.json", '{"items":[{"text":"a"},\n{"text":"b"},\n{"text":"c"}]}');
  expect([whole.texts, whole.skipped]).toEqual([["a", "b", "c"], []]);
  expect((await readText("a.jsonl", '{"text":"a"\n{"text":"b"}\n')).texts).toEqual(["b"]);
});

test.each([
  [{ state: "paused" }, "archived"],
  [{ isArchived: "yes" }, "archived"],
  [{ active: 0 }, "archived"],
  [{ deleted_at: "2025-01-01" }, "archived"],
  [{ archived_at: "2025-01-01", state: "active" }, "active"],
  [{ deleted: false, deleted_at: null, state: "Ohio", expires: "never" }, undefined],
])("a record with %j has the status %s", async (fields, status) => {
  const { memories } = await readText("a.json", JSON.stringify([{ text: "a", ...fields }]));
  expect(memories.map((memory) => memory.status)).toEqual([status]);
});

test("a graph may lack observations, or have them as objects", async () => {
  const entities = [
    { name: "Oslo", entityType: "city" },
    { name: "Ada", entityType: "person", observations: [{ content: "Rows", timestamp: "2025-02-01" }] },
  ];
  expect((await readText("a.json", JSON.stringify({ entities }))).memories).toMatchObject([
    { content: "Oslo: city" },
    { content: "Ada: Rows", at: "2025-02-01T00:00:00.000Z" },
  ]);
});
