import { cpSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { MODEL_DIR } from "../../../scripts/sandbox.ts";
import { analyseQuery } from "../../../src/engine/search/query.ts";
import { CrossEncoder } from "../../../src/providers/models/reranking/cross-encoder.ts";
import { contentsOf, hashingEmbedder, open, temporaryFolder } from "../../support/helpers.ts";

const ECHO = "People keep asking who wrote the billing service.";
const ANSWER = "The billing service's author is the payments team.";
const QUERY = { query: "who wrote the billing service?", explain: true };
const isReranked = ({ explanation }) => explanation.some(({ name }) => name === "reranker");

async function stored(options = {}) {
  const tenax = await open({ embedder: hashingEmbedder("small", 64), ...options });
  await tenax.saveMany({ memories: [ECHO, ANSWER, "Lunch is at noon."].map((content) => ({ content })) });
  return tenax;
}

it.each([true, false])("our graph gives the scores on the model's card (native: %s)", async (native) => {
  const model = new CrossEncoder({ modelDir: MODEL_DIR, modelHub: undefined }, native);
  const scores = await model.score("How many people live in Berlin?", [
    "Berlin had a population of 3,520,031 registered inhabitants in an area of 891.82 square kilometers.",
    "Berlin is well known for its museums.",
    "museum ".repeat(9000),
  ]);
  await model.close();
  // Those are of 32-bit weights.
  expect(scores).toEqual([expect.closeTo(8.61, 0), expect.closeTo(-4.32, 0), expect.toSatisfy((score) => score < 0)]);
});

it("only a deep search is reranked, and its parts still add up", async () => {
  const tenax = await stored();
  expect((await tenax.search(QUERY)).hits.some(isReranked)).toBe(false);
  const { hits } = await tenax.search({ ...QUERY, deep: true });
  const lifted = hits.filter(({ explanation }) =>
    explanation.some(({ name, value }) => name === "reranker" && value > 10),
  );
  expect(contentsOf(lifted).sort()).toEqual([ECHO, ANSWER]);
  for (const { score, explanation } of hits)
    expect(explanation.reduce((sum, { contribution }) => sum + contribution, 0)).toBeCloseTo(score);
});

it("answers without the model, says so once, and does not keep that answer", async () => {
  let later = 0;
  const modelDir = temporaryFolder();
  const tenax = await stored({ modelDir, clock: () => new Date(Date.now() + later) });
  // Saving has said that it lacks a model too.
  tenax.notices.length = 0;
  const deep = async () => (await tenax.search({ ...QUERY, deep: true })).hits;
  expect([contentsOf(await deep()), (await deep()).some(isReranked)]).toEqual([
    expect.arrayContaining([ANSWER]),
    false,
  ]);
  expect(tenax.notices).toEqual([expect.stringMatching(/not reranking.*HF_HUB_OFFLINE/)]);
  cpSync(join(MODEL_DIR, "cross-encoder"), join(modelDir, "cross-encoder"), { recursive: true });
  later = 61_000;
  expect((await deep()).some(isReranked)).toBe(true);
});

it("loads no model for a user who wants none", async () => {
  const tenax = await stored({ embedder: "none", modelDir: temporaryFolder() });
  expect([(await tenax.search({ ...QUERY, deep: true })).hits.some(isReranked), tenax.notices]).toEqual([false, []]);
});

it.each([
  ["Where did Ada park Ada's car?", "Where did I park my car?"],
  ["What is Mary Ann’s job?", "What is my job?"],
  ["What did the user say?", "What did the user say?"],
  ["Ada", "Ada"],
])("turns are compared with %j as %j", async (query, spoken) => {
  expect((await analyseQuery(query, ["Ada", "Mary Ann", "user"], new Date())).spokenGist).toBe(spoken);
});
