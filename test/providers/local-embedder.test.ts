// granite-reference.json is from the publisher's files: ids from the sentencepiece library, and float32 vectors from
// transformers, scaled to int8. languages.json is model-written; each question is about the memory at its index.
import { readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, it, onTestFinished } from "vitest";
import { MODEL_DIR } from "../../scripts/sandbox.ts";
import { DEFAULT_MODEL, type LocalModel, MINI_LM } from "../../src/providers/models/embedding/default-model.ts";
import { dot, toUnitLength } from "../../src/providers/models/embedding/embedder.ts";
import { LocalEmbedder } from "../../src/providers/models/embedding/local-embedder.ts";
import { modelPath } from "../../src/providers/models/embedding/model-files.ts";
import { SentencePiece, vocabularyOfProto } from "../../src/providers/models/embedding/sentencepiece.ts";
import reference from "../fixtures/granite-reference.json" with { type: "json" };
import languages from "../fixtures/languages.json" with { type: "json" };
import { open } from "../support/helpers.ts";

const source = { model: DEFAULT_MODEL, modelDir: MODEL_DIR, modelHub: undefined };
const cosine = (first: Float32Array, second: Float32Array): number => dot(toUnitLength(first), toUnitLength(second));
const mean = (values: number[]): number => values.reduce((sum, value) => sum + value) / values.length;

function embedderOf(model: LocalModel, native = true): LocalEmbedder {
  const embedder = new LocalEmbedder({ ...source, model }, native);
  onTestFinished(() => embedder.close());
  return embedder;
}

describe("the tokenizer", () => {
  const pieces = new SentencePiece(
    vocabularyOfProto(readFileSync(modelPath(source, DEFAULT_MODEL.files.tokenizer.path))),
  );

  it.each(reference.tokens)("splits $text as the reference implementation does", ({ text, ids }) => {
    expect(pieces.encode(text)).toEqual(ids);
  });

  it("takes any string, and gives its control tokens only at the ends", () => {
    const unit = fc.oneof(
      fc.integer({ min: 0, max: 0xffff }).map((code) => String.fromCharCode(code)),
      fc.constantFrom("<s>", "</s>", "<pad>", "<mask>", " ", "\0", "\ud83d"),
    );
    const isOrdinary = (id: number): boolean => id >= 3 && id <= 250_000;
    fc.assert(
      fc.property(fc.string({ unit }), (text) => pieces.encode(text).slice(1, -1).every(isOrdinary)),
      { seed: 1, numRuns: 500 },
    );
  });
});

it.each([true, false])("our graph gives the reference implementation's vectors (native: %s)", async (native) => {
  const uncentred = embedderOf({ ...DEFAULT_MODEL, centre: undefined }, native);
  const vectors = await uncentred.embed(reference.vectors.map(({ text }) => text));
  for (const [index, { int8 }] of reference.vectors.entries()) {
    const expected = Float32Array.from(Int8Array.from(Buffer.from(int8, "base64")));
    expect(cosine(vectors[index], expected)).toBeGreaterThan(0.985);
  }
});

it("gives a text the same vector whatever comes with it", async () => {
  const embedder = embedderOf(DEFAULT_MODEL);
  const [text, long] = ["Never deploy on Fridays.", "长".repeat(9000)];
  const [alone] = await embedder.embed([text]);
  const [batch, [meanwhile]] = await Promise.all([embedder.embed([long, "", text]), embedder.embed([text])]);
  expect([batch[2], meanwhile]).toEqual([alone, alone]);
  expect(batch.every((vector) => vector.length === 384 && vector.every(Number.isFinite))).toBe(true);
});

it("keeps one scale within and across languages", async () => {
  const embedder = embedderOf(DEFAULT_MODEL);
  const sets = await Promise.all(
    Object.values(languages).map(async ({ memories, questions, unrelated }) => ({
      memories: await embedder.embed(memories),
      questions: await embedder.embed(questions),
      unrelated: await embedder.embed(unrelated),
    })),
  );
  for (const { memories } of sets) {
    for (const { questions, unrelated } of sets) {
      expect(mean(questions.map((question, index) => cosine(question, memories[index])))).toBeGreaterThan(0.2);
      const strays = unrelated.flatMap((prompt) => memories.map((memory) => cosine(prompt, memory)));
      expect(Math.abs(mean(strays))).toBeLessThan(0.06);
    }
  }
});

it.each([
  [undefined, DEFAULT_MODEL],
  ["all-MiniLM-L6-v2", MINI_LM],
  [MINI_LM.id, MINI_LM],
  ["granite-embedding-107m-multilingual", DEFAULT_MODEL],
])("embedding.model %s chooses its local model", async (model, { id }) => {
  const { save, search, status } = await open({ embedder: "local", modelDir: MODEL_DIR, embedding: { model } });
  await save({ content: "Invoices are sent monthly." });
  expect(await search({ query: "billing schedule" })).toMatchObject({ mode: "hybrid", hits: [expect.anything()] });
  expect((await status()).embedder).toContain(id);
});
