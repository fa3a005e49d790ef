import { symlinkSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { contentsOf, FAKE_TOKEN, open } from "../support/helpers.ts";
import { folderOf, read, readText } from "./files.ts";

const NOTES =
  "---\nproject: shop\ntags:\n  - ops\n  - 'a, b'\ndate: 2026-03-01 # first\nowner: \"Ann\"\n---\n# MEMORY.md\n## Deploys\n- From main\n";

test.each([
  ["clean", NOTES],
  ["BOM and CRLF", `\ufeff${NOTES.replaceAll("\n", "\r\n")}`],
  [
    "TOML",
    '+++\nproject = "shop"\ntags = ["ops", "a, b"]\ndate = 2026-03-01\nowner = "Ann"\n+++\n## Deploys\n* From main',
  ],
])("front matter holds for each statement: %s", async (_, text) => {
  expect((await readText("MEMORY.md", text)).records).toEqual([
    {
      kind: "memory",
      content: "Deploys: From main",
      namespace: "shop",
      tags: ["ops", "a, b"],
      at: "2026-03-01T00:00:00.000Z",
      metadata: { owner: "Ann", file: "MEMORY.md" },
    },
  ]);
});

test("a folder's daily notes have their days, and a bad file spoils only itself", async () => {
  const { memories, skipped } = await read(
    folderOf({
      "log/2026-03-02.md": "# 2026-03-02\n- Shipped",
      "bad.md": Buffer.from([0xff]),
      "node_modules/a.md": "- no",
    }),
  );
  expect(memories).toMatchObject([{ content: "Shipped", at: "2026-03-02T00:00:00.000Z" }]);
  expect(skipped).toEqual([expect.stringMatching(/^bad.md: .*not UTF-8/)]);
});

test("a private span is removed though it runs across statements", async () => {
  const { texts } = await readText("a.md", `- one <private>\n- hidden\n- </private>\n- token ${FAKE_TOKEN}\n`);
  expect(texts.join()).not.toMatch(/hidden|ghp_/);
  expect(texts[0]).toMatch(/^one/);
});

test("an index is followed within its folder only, once for each file", async () => {
  const folder = folderOf({
    "secret.md": "- outside",
    "memory/MEMORY.md": [
      "- [Testing](testing%20notes.md) — use a real database",
      "- [Deep](topics/deep.md#top)",
      "- [Up](../secret.md)",
      "- [Linked](linked.md)",
      "- [Gone](gone.md)",
      "- [Loop](loop/MEMORY.md)",
      "- [Web](https://example.org/a.md)",
    ].join("\n"),
    "memory/testing notes.md":
      "---\nname: Testing\ndescription: No mocks\nmetadata:\n  type: feedback\n---\nNever mock.\n\n**Why:** it hid a bug.\n",
    "memory/topics/deep.md": "- [[../MEMORY]]\n- Deep fact\n",
    "memory/unlisted.md": "- unlisted",
  });
  symlinkSync(join(folder, "secret.md"), join(folder, "memory/linked.md"));
  symlinkSync(join(folder, "memory"), join(folder, "memory/loop"), "junction");
  const { texts, memories, notices } = await read(join(folder, "memory/MEMORY.md"));
  expect(texts).toEqual([
    "Testing — use a real database",
    "[Up](../secret.md)",
    "[Linked](linked.md)",
    "[Gone](gone.md)",
    "[Web](https://example.org/a.md)",
    "Never mock.\n\n**Why:** it hid a bug.",
    "Deep fact",
  ]);
  expect(memories[5]).toMatchObject({ abstract: "No mocks", category: "preference" });
  expect(notices.join("\n")).toMatch(/secret.md.*outside.*\n.*linked.md.*outside.*\n.*gone.md.*not there/);
  const whole = await read(join(folder, "memory"));
  expect(whole.texts).toContain("unlisted");
  expect(whole.texts).not.toContain("outside");
});

test("an instruction file takes in what it includes, but not what it mentions", async () => {
  const files = {
    "CLAUDE.md": "@AGENTS.md\n\nRead [the guide](README.md) first.\n\n- Be brief\n",
    "AGENTS.md": "- Use pnpm",
    "README.md": "no",
  };
  expect((await read(join(folderOf(files), "CLAUDE.md"))).texts).toEqual([
    "Read [the guide](README.md) first.",
    "Be brief",
    "Use pnpm",
  ]);
});

const nygard = (title: string, status: string, decision: string) =>
  `# ${title}\n\nDate: 2025-01-10\n\n## Status\n\n${status}\n\n## Context\n\nOrders need a home.\n\n## Decision\n\n${decision}\n`;

test("decision records keep their status, date and successor", async () => {
  const { format, memories, skipped } = await read(
    folderOf({
      "0001-mysql.md": nygard("1. Use MySQL", "Superceded by [2. Use Postgres](0002-postgres.md)", "We use MySQL."),
      "0002-postgres.md": nygard("2. Use Postgres", "Accepted", "We use Postgres."),
      "0003-sqlite.md": nygard("ADR-003: Use SQLite", "Accepted\n\nSupersedes ADR-2", "We use SQLite."),
      "0004-redux.md":
        '---\nstatus: "superseded by ADR-0005"\ndate: 2025-06-01\n---\n# Redux\n## Decision Outcome\nChosen option: Redux.\n',
      "0005-zustand.md":
        "# Zustand\n\n**Status:** accepted\n**Date:** 13/07/2025\n\n## Considered Options\n* MobX\n## Decision Outcome\nZustand.\n### Consequences\n* Less code\n",
      "0006-soap.md":
        "# SOAP\n\n| Field | Value |\n|---|---|\n| Status | Rejected |\n| Date | 01/08/2025 |\n\n## Decision\nUse SOAP.\n",
      "0007-grpc.md": "# gRPC\n* Status: proposed\n* Supersedes: 3\n## Decision\nUse gRPC.\n",
      "README.md": "- [Use MySQL](0001-mysql.md) (old)\n- [Use Postgres](0002-postgres.md)\n",
      "template.md": nygard("Title", "Status", "What we do."),
    }),
  );
  expect(format).toBe("Decision records");
  const keys = memories.map(({ key }) => key);
  expect(
    memories.map(({ status, supersededBy, at }) => [status, keys.indexOf(supersededBy), String(at).slice(0, 10)]),
  ).toEqual([
    ["superseded", 1, "2025-01-10"],
    ["superseded", 2, "2025-01-10"],
    ["active", -1, "2025-01-10"],
    ["superseded", 4, "2025-06-01"],
    ["active", -1, "2025-07-13"],
    ["archived", -1, "2025-08-01"],
    ["active", -1, "undefined"],
  ]);
  expect(memories[2]).toMatchObject({
    category: "decision",
    content: "Use SQLite: We use SQLite.\n\nContext: Orders need a home.",
  });
  expect(memories[4].content).toBe("Zustand: Zustand.\nConsequences: Less code\n\nConsidered Options: MobX");
  expect(memories[6].content).toBe("Proposed, not decided. gRPC: Use gRPC.");
  expect(skipped).toEqual(["template.md: It is a template."]);
});

test("notes that have a decision among them are not a decision record", async () => {
  expect((await readText("a.md", "# Shop\n## Decision\n- pnpm\n## People\n- Ann")).texts).toHaveLength(2);
});

test.each([
  "## Status: Rejected\n## Date: 2025-01-10",
  "Team: Core\nStatus: Rejected\nDate: 2025-01-10\nReviewed: twice",
  "## Metadata\n- **Status**: ❌ Rejected\n- **Date**: 10 January 2025\n- **Superseded by**: N/A",
  "## 1. Status\n~~Accepted~~ Rejected\nDate: 2025-01-10",
  "| Status | Date |\n|---|---|\n| rejected | 2025-01-10 |",
])("a decision's status and date are found in %j", async (head) => {
  expect((await readText("0001-soap.md", `# SOAP\n${head}\n\n## 2. Decision\nUse SOAP.\n`)).memories).toMatchObject([
    { content: "SOAP: Use SOAP.", status: "archived", at: "2025-01-10T00:00:00.000Z" },
  ]);
});

test("a decision with a vague date is kept", async () => {
  const { memories } = await readText(
    "a.md",
    "# A\nStatus: accepted\nDate: last spring\nDeciders: Ann\n## Decision\nB",
  );
  expect(memories).toMatchObject([{ at: undefined, metadata: { date: "last spring", deciders: "Ann" } }]);
});

test("a decision that was replaced since the last import is retired by the next", async () => {
  const [tenax, path] = [await open(), folderOf({ "0001-a.md": nygard("1. Use MySQL", "Accepted", "MySQL.") })];
  utimesSync(join(path, "0001-a.md"), new Date("2025-02-01"), new Date("2025-02-01"));
  await tenax.import({ path });
  writeFileSync(join(path, "0002-b.md"), nygard("2. Use Postgres", "Accepted. Supersedes ADR 1", "Postgres."));
  expect((await tenax.import({ path })).counts.memory).toMatchObject({ added: 1, updated: 1 });
  expect((await tenax.import({ path })).counts.memory).toMatchObject({ added: 0, updated: 0, existing: 2 });
  expect(contentsOf((await tenax.search({ query: "orders" })).hits)).toEqual([expect.stringMatching(/^Use Postgres/)]);
});

test.each([
  ["Pending", "active", "Status: Pending. A: B"],
  ["Not accepted", "active", "Status: Not accepted. A: B"],
  ["In Prüfung", "active", "Status: In Prüfung. A: B"],
  ["Accepted\n\nPartly superseded by [C](0003-c.md)", "active", "Status: Partly superseded by C. A: B"],
  ["Approved\n- by the board", "active", "A: B"],
  ["Cancelled", "archived", "A: B"],
])("a decision whose status is %j is %s", async (written, status, content) => {
  const { memories } = await readText("0001-a.md", `# A\n## Status\n${written}\n## Decision\nB`);
  expect(memories).toMatchObject([{ status, content }]);
});

test.each([
  ["Ada Berg.md", "# Health\n- Avoids gluten", "Ada Berg > Health: Avoids gluten"],
  ["ada-berg.md", "# Ada Berg\n- Avoids gluten", "Ada Berg: Avoids gluten"],
  ["2026-03-01-retro.md", "- Too many meetings", "retro: Too many meetings"],
  ["202603011200.md", "---\ntitle: Kiln\n---\n# Ports\n- 7100", "Kiln > Ports: 7100"],
  ["CLAUDE.local.md", "- Be brief", "Be brief"],
  ["go.mdc", "---\nglobs: *.go\n---\n- Wrap errors", "In *.go > go: Wrap errors"],
  ["rules.mdc", "---\nglobs:\n  - api/**\n  - '*.sql'\n---\n- No joins", "In api/**, *.sql: No joins"],
  ["rules.mdc", "---\nglobs: *.go\nalwaysApply: true\n---\n- Be brief", "Be brief"],
  ["rules.mdc", "---\nglobs:\n---\n- Be brief", "Be brief"],
  ["instructions.md", "---\napplyTo: '**'\n---\n- Be brief", "Be brief"],
  ["rules.md", "---\npaths: web/**\n---\n- No classes", "In web/**: No classes"],
])("the subject of %s", async (name, text, expected) => {
  expect((await read(folderOf({ [name]: text }))).texts).toEqual([expected]);
});

test.each([
  ["tags: #ops #db", ["ops", "db"]],
  ["tags: [#ops, #db]", ["ops", "db"]],
  ["tags:\n  - #ops\n  - C#\n  - '#12'", ["ops", "C#", "#12"]],
  ["tags: [\n  'a, b',\n  1.10\n]", ["a, b", "1.10"]],
  ["title: not: valid\ntags: ['a, b', c]", ["a, b", "c"]],
  ["review:\n  status: rejected\n  tags: [no]\ntags: yes", ["yes"]],
])("tags are read from %j", async (front, tags) => {
  const [memory] = (await readText("a.md", `---\n${front}\n---\n- text`)).memories;
  expect([memory.tags, memory.status]).toEqual([tags, undefined]);
});
