import type { Embedder } from "./embedder.ts";
import { LazyModel } from "./local-model.ts";
import { type ModelSource, missingFiles } from "./model-files.ts";

function meanOfRows(values: Float32Array, rows: number): Float32Array {
  const width = values.length / rows;
  const mean = new Float32Array(width);
  for (let row = 0; row < rows; row++) {
    for (let i = 0; i < width; i++) mean[i] = (mean[i] as number) + (values[row * width + i] as number) / rows;
  }
  return mean;
}

/** Runs a pinned ONNX model in this process. */
export class LocalEmbedder implements Embedder {
  readonly model: string;
  readonly #source: ModelSource;
  readonly #allowNative: boolean;
  readonly #lazy: LazyModel;

  constructor(source: ModelSource, allowNative: boolean) {
    this.model = source.model.id;
    this.#source = source;
    this.#allowNative = allowNative;
    this.#lazy = new LazyModel(source, allowNative);
  }

  embed(texts: readonly string[]): Promise<Float32Array[]> {
    return this.#lazy.each(texts, async ({ tokensOf, run }, text) => {
      const ids = tokensOf(text, this.#source.model.maxTokens);
      const states = await run({ input_ids: ids, attention_mask: ids.map(() => 1), token_type_ids: ids.map(() => 0) });
      return meanOfRows(states, ids.length);
    });
  }

  async inspect(): Promise<{ detail: string; reduced: boolean }> {
    if (missingFiles(this.#source).length > 0) throw new Error(`the model is not in ${this.#source.modelDir} yet`);
    const { runtime } = await this.#lazy.load();
    const reduced = runtime === "wasm" && this.#allowNative;
    const advice = reduced
      ? ", which is slower. The optional package onnxruntime-node is missing or does not run here"
      : "";
    return { detail: `${this.model} on the ${runtime === "wasm" ? "WASM" : "native"} runtime${advice}`, reduced };
  }

  close(): Promise<void> {
    return this.#lazy.close();
  }
}
