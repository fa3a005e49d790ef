// entailment-reference.json is from the publisher's files: ids from the tokenizers library, and probabilities from a
// float32 implementation of DeBERTa in NumPy.
import { readFileSync } from "node:fs";
import { expect, it, onTestFinished } from "vitest";
import { MODEL_DIR } from "../../scripts/sandbox.ts";
import { LazyModel } from "../../src/providers/models/embedding/local-model.ts";
import { modelPath } from "../../src/providers/models/embedding/model-files.ts";
import { SentencePiece, vocabularyOfJson } from "../../src/providers/models/embedding/sentencepiece.ts";
import { DEFAULT_ENTAILMENT } from "../../src/providers/models/entailment/default-entailment.ts";
import { EntailmentModel } from "../../src/providers/models/entailment/entailment-model.ts";
import reference from "../fixtures/entailment-reference.json" with { type: "json" };
import { open, temporaryFolder } from "../support/helpers.ts";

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

it("blames the installation for a missing graph, and not the download", async () => {
  const model = new LazyModel({ ...source, model: { ...DEFAULT_ENTAILMENT, graph: { asset: "absent.onnx" } } }, true);
  await expect(model.load()).rejects.toThrow(/absent\.onnx is missing from this installation; install Tenax again$/);
});

it("is named by doctor, which says when it is not there", async () => {
  const check = async (modelDir: string) => {
    const { checks } = await (await open({ embedder: "local", modelDir })).doctor();
    return checks.find(({ name }) => name === "entailment");
  };
  expect(await check(MODEL_DIR)).toMatchObject({ status: "ok", detail: DEFAULT_ENTAILMENT.id });
  expect(await check(temporaryFolder())).toMatchObject({
    status: "reduced",
    detail: expect.stringContaining("not downloaded"),
  });
});
