import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { expect, it } from "vitest";
import { BIN, ROOT } from "../../scripts/sandbox.ts";
import { sandbox, temporaryFolder } from "../support/helpers.ts";
import { mockModel } from "../support/llm.ts";

/** Invented, and written by pyarrow: a row of another task, then three facts with two questions. */
const PARQUET = join(ROOT, "test", "fixtures", "bench", "mab.parquet");

const LOCOMO = JSON.stringify([
  {
    conversation: {
      session_1_date_time: "1:56 pm on 8 May, 2023",
      session_1: [{ dia_id: "D1:1", speaker: "Ada", text: "Look at this!", blip_caption: "a red kayak" }],
      session_2_date_time: "9:00 am on 1 June, 2023",
      session_2: [{ dia_id: "D2:1", speaker: "Bo", text: "My bakery opened." }],
    },
    qa: [
      { question: "What colour is the kayak?", answer: "red", evidence: ["D1:1"], category: 4 },
      { question: "Which kayak?", answer: 7, evidence: ["D1:1; D2:1", "D9:9"], category: 1 },
      { question: "Any zeppelins?", answer: "no", evidence: ["D2:1"], category: 4 },
      { question: "Whose yacht?", evidence: ["D1:1"], category: 5 },
      { question: "Why?", answer: "so", evidence: [], category: 3 },
    ],
  },
]);

const history = (question_id: string, answer_session_ids: string[]) => ({
  question_id,
  question_type: "multi-session",
  question: "What is my parrot called?",
  question_date: "2023/05/30 (Tue) 18:40",
  answer: "Pip",
  answer_session_ids,
  haystack_session_ids: ["late", "empty", "early"],
  haystack_dates: ["2023/05/22 (Mon) 02:02", "2023/05/21 (Sun) 02:02", "2023/05/20 (Sat) 02:02"],
  haystack_sessions: [
    [{ role: "user", content: "My parrot is Pip.\0" }],
    [{ role: "user", content: " " }],
    [{ role: "user", content: "Sort this spreadsheet." }],
  ],
});
const HISTORIES = [history("a_abs", ["late"]), history("b", ["late"]), history("c", ["late", "early"])];
const LINES = HISTORIES.map((each) => JSON.stringify(each)).join("\r\n");

function setUp(config?: object) {
  const temporary = temporaryFolder();
  const box = sandbox({ TMPDIR: temporary, TEMP: temporary });
  if (config) {
    mkdirSync(box.home);
    writeFileSync(join(box.home, "config.jsonc"), JSON.stringify(config));
  }
  const file = (content: string | Buffer) => {
    writeFileSync(join(box.folder, "set"), content);
    return "set";
  };
  return { ...box, file, leftOver: () => readdirSync(temporary) };
}

it("scores LoCoMo in a store of its own, and leaves nothing", async () => {
  const { json, file, home, leftOver } = setUp();
  const env = { TENAX_DATABASE_URL: "not-a-database", TENAX_URL: "not-a-server" };
  expect(await json(["bench", "locomo", file(LOCOMO), "--misses"], { env })).toMatchObject({
    skipped: { "adversarial questions": 1, "questions without evidence": 1 },
    figures: {
      "recall@10": { value: 0.5, n: 3 },
      "recall@10/multi-hop": { value: 0.5, n: 1 },
      "any@10": { value: 2 / 3 },
    },
    misses: [{ question: "Any zeppelins?" }],
    answers: null,
  });
  expect([existsSync(home), leftOver()]).toEqual([false, []]);
});

it.each([
  ["a list", `\ufeff${JSON.stringify(HISTORIES, null, 2)}`],
  ["gzipped lines", gzipSync(LINES)],
])("scores LongMemEval as %s", async (_, content) => {
  const { json, file } = setUp();
  expect(await json(["bench", "longmemeval", file(content)])).toMatchObject({
    skipped: { "abstention questions": 1 },
    figures: { "all@5": { value: 0.5, n: 2 }, "any@5": { value: 1, n: 2 } },
  });
});

it.each([
  ["locomo", LINES, "Row 1 of set is not in LoCoMo's format: conversation is required"],
  ["locomo", LOCOMO.replace("8 May", "soon"), "session_1_date_time must be a time such as"],
  ["longmemeval", gzipSync(LINES.slice(0, -9)), "tenax: set is cut short: it ends inside line 3"],
  ["longmemeval", gzipSync(LINES).subarray(0, -20), "set is cut short"],
  ["mab", readFileSync(PARQUET).subarray(0, -20), "set is Parquet that is cut short"],
  ["mab", '{"context":"A tale.","metadata":{"source":"eventqa_full"}}', "only rows of tasks other than"],
])("refuses a bad file for %s (%#)", async (set, content, message) => {
  const { tenax, file, leftOver } = setUp();
  const { code, stderr } = await tenax(["bench", set, file(content)]);
  expect([code, stderr, leftOver()]).toEqual([2, expect.stringContaining(message), []]);
});

it("has the LLM answer and judge, on the user's account and until the cap", async () => {
  const model = await mockModel();
  const { tenax, json, file } = setUp({
    llm: { provider: "ollama", model: "small", baseUrl: model.url, dailyTokens: 9000 },
  });
  expect((await json(["bench", "mab", PARQUET, "--no-answers"])).answers).toBeNull();
  expect(model.requests).toEqual([]);

  model.answer = () => ({ answer: "It is Kalixhaven." });
  expect(await json(["bench", "mab", PARQUET])).toMatchObject({
    skipped: { "rows of tasks other than FactConsolidation": 1 },
    figures: { "current@1": { value: 0.5, n: 2 }, accuracy: { value: 0.5, n: 2 } },
  });
  expect(model.requests[0]?.prompt).toContain("Kalixhaven");

  const costly = { choices: [{ message: { content: '{"correct":true}' } }], usage: { prompt_tokens: 8000 } };
  model.answer = (shown) => ("given" in shown ? Response.json(costly) : { answer: "Red" });
  const { stdout, stderr } = await tenax(["bench", "locomo", file(LOCOMO)]);
  expect(stderr).toContain("will answer 3 questions");
  expect(stdout).toContain("answered 1 of 3, and stopped because it reached its daily cap");
  expect(stdout).toMatch(/^accuracy +1\.000 +1$[\s\S]*^recall@10 +0\.500 +3$/m);
  expect((await json(["usage", "--by", "purpose"])).totals).toMatchObject([{ purpose: "bench", calls: 4 }]);
});

it.skipIf(process.platform === "win32")("deletes its store on Ctrl-C", async () => {
  const model = await mockModel();
  const { env, leftOver } = setUp({ llm: { provider: "ollama", model: "small", baseUrl: model.url } });
  const child = spawn(process.execPath, [BIN, "bench", "mab", PARQUET], { env, stdio: "ignore" });
  let during: string[] = [];
  model.answer = () => {
    during = leftOver();
    child.kill("SIGINT");
    return new Promise(() => {});
  };
  const [code] = await once(child, "close");
  expect([code, during.length, leftOver()]).toEqual([130, 1, []]);
});
