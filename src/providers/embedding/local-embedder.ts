import { readFile } from "node:fs/promises";
import { setImmediate } from "node:timers/promises";
import { messageOf } from "../../model/errors.ts";
import type { Embedder } from "./embedder.ts";
import { ensureModel, type ModelSource, missingFiles, modelPath } from "./model-files.ts";
import { loadOnnxRuntime } from "./onnx-runtime.ts";

/** Text past this many characters for each token of the model's window would be cut off anyway. */
const CHARACTERS_PER_TOKEN = 10;

interface LoadedModel {
  runtime: "native" | "wasm";
  embed(text: string): Promise<Float32Array>;
  release(): Promise<void>;
}

function meanOfRows(values: Float32Array, rows: number): Float32Array {
  const width = values.length / rows;
  const mean = new Float32Array(width);
  for (let row = 0; row < rows; row++) {
    for (let i = 0; i < width; i++) mean[i] = (mean[i] as number) + (values[row * width + i] as number) / rows;
  }
  return mean;
}

async function loadModel(source: ModelSource, allowNative: boolean): Promise<LoadedModel> {
  const { files, maxTokens } = source.model;
  const readJson = async (file: string): Promise<object> => JSON.parse(await readFile(modelPath(source, file), "utf8"));
  const [{ Tokenizer }, { kind, api, options }] = await Promise.all([
    import("@huggingface/tokenizers"),
    loadOnnxRuntime(allowNative),
  ]);
  const tokenizer = new Tokenizer(await readJson(files.tokenizer.path), await readJson(files.tokenizerConfig.path));
  const session = await api.InferenceSession.create(await readFile(modelPath(source, files.weights.path)), options);

  return {
    runtime: kind,
    release: () => session.release(),
    async embed(text) {
      const all: number[] = tokenizer.encode(text.slice(0, maxTokens * CHARACTERS_PER_TOKEN)).ids;
      const ids = all.length > maxTokens ? [...all.slice(0, maxTokens - 1), ...all.slice(-1)] : all;
      const tensor = (values: BigInt64Array) => new api.Tensor("int64", values, [1, ids.length]);
      const output = await session.run({
        input_ids: tensor(BigInt64Array.from(ids, BigInt)),
        attention_mask: tensor(new BigInt64Array(ids.length).fill(1n)),
        token_type_ids: tensor(new BigInt64Array(ids.length)),
      });
      return meanOfRows(output.last_hidden_state?.data as Float32Array, ids.length);
    },
  };
}

/** Runs a pinned ONNX model in this process. It is downloaded and loaded at first use. */
export class LocalEmbedder implements Embedder {
  readonly model: string;
  readonly #source: ModelSource;
  readonly #allowNative: boolean;
  readonly #closing = new AbortController();
  #loading: Promise<LoadedModel> | undefined;

  constructor(source: ModelSource, allowNative: boolean) {
    this.model = source.model.id;
    this.#source = source;
    this.#allowNative = allowNative;
  }

  async embed(texts: readonly string[]): Promise<Float32Array[]> {
    const loaded = await this.#load();
    const vectors: Float32Array[] = [];
    // One at a time: the model quantises over its whole input, so in a batch a vector would depend on its neighbours.
    for (const text of texts) {
      if (vectors.length > 0) await setImmediate();
      this.#closing.signal.throwIfAborted();
      vectors.push(await loaded.embed(text));
    }
    return vectors;
  }

  async inspect(): Promise<{ detail: string; reduced: boolean }> {
    if (missingFiles(this.#source).length > 0) throw new Error(`the model is not in ${this.#source.modelDir} yet`);
    const { runtime } = await this.#load();
    const reduced = runtime === "wasm" && this.#allowNative;
    const advice = reduced
      ? ", which is slower. The optional package onnxruntime-node is missing or does not run here"
      : "";
    return { detail: `${this.model} on the ${runtime === "wasm" ? "WASM" : "native"} runtime${advice}`, reduced };
  }

  async close(): Promise<void> {
    this.#closing.abort();
    const loaded = await this.#loading?.catch(() => undefined);
    // Lets a run that is under way finish.
    await setImmediate();
    await loaded?.release();
  }

  #load(): Promise<LoadedModel> {
    this.#loading ??= this.#downloadAndLoad().catch((error) => {
      this.#loading = undefined;
      throw error;
    });
    return this.#loading;
  }

  async #downloadAndLoad(): Promise<LoadedModel> {
    await ensureModel(this.#source, this.#closing.signal);
    return loadModel(this.#source, this.#allowNative).catch((cause) => {
      const folder = modelPath(this.#source, "");
      throw new Error(`the model could not be loaded (${messageOf(cause)}); delete ${folder} to download it again`, {
        cause,
      });
    });
  }
}
