import { centred } from "./centre.ts";
import type { Embedder } from "./embedder.ts";
import { LazyModel } from "./local-model.ts";
import { type ModelSource, missingFiles } from "./model-files.ts";

/** Runs a pinned model in this process. */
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

  get isDownloaded(): boolean {
    return missingFiles(this.#source).length === 0;
  }

  embed(texts: readonly string[]): Promise<Float32Array[]> {
    const { maxTokens, centre } = this.#source.model;
    return this.#lazy.each(texts, async ({ tokensOf, run }, text) => {
      const vector = await run(tokensOf(text, maxTokens));
      return centre ? centred(vector, centre) : vector;
    });
  }

  async inspect(): Promise<{ detail: string; reduced: boolean }> {
    if (!this.isDownloaded) throw new Error(`the model is not in ${this.#source.modelDir} yet`);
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
