// entailment-reference.json is from the publisher's files: ids from the tokenizers library, and probabilities from a
// float32 implementation of DeBERTa in NumPy.
import { readFileSync } from "node:fs";
import { expect, it, onTestFinished } from "vitest";
import { MODEL_DIR } from "../../scripts/sandbox.ts";
import { modelPath } from "../../src/providers/models/embedding/model-files.ts";
import { SentencePiece, vocabularyOfJson } from "../../src/providers/models/embedding/sentencepiece.ts";
import { DEFAULT_ENTAILMENT } from "../../src/providers/models/entailment/default-entailment.ts";
import { EntailmentModel } from "../../src/providers/models/entailment/entailment-model.ts";
import reference from "../fixtures/entailment-reference.json" with { type: "json" };

const source = { model: DEFAULT_ENTAILMENT, modelDir: MODEL_DIR, modelHub: undefined };

it("splits a pair as the reference implementation does", () => {
  const pieces = new SentencePiece(vocabularyOfJson(readFileSync(modelPath(source, "tokenizer.json"))));
  for (const { premise, hypothesis, tokens } of reference.filter(({ tokens }) => tokens))
    expect([...pieces.encode(premise), ...pieces.encode(hypothesis).slice(1)]).toEqual(tokens);
});

it.each([true, false])("our graph gives the reference's probabilities (native: %s)", async (native) => {
  const model = new EntailmentModel(source, native);
  onTestFinished(() => model.close());
  const answers = await model.infer(reference.map(({ premise, hypothesis }) => [premise, hypothesis]));
  for (const [index, expected] of reference.entries()) {
    expect(Math.abs(answers[index].contradiction - expected.contradiction)).toBeLessThan(0.15);
    expect(Math.abs(answers[index].entailment - expected.entailment)).toBeLessThan(0.15);
  }
  expect(await model.infer([["word ".repeat(200), "word ".repeat(200)]])).toEqual([undefined]);
});
