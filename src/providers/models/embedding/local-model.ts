// What every model that runs in this process needs: its files, its tokenizer and a session.
import { readFile } from "node:fs/promises";
import { setImmediate } from "node:timers/promises";
import type * as Onnx from "onnxruntime-web";
import { messageOf } from "../../../model/errors.ts";
import { ensureModel, type ModelSource, modelPath } from "./model-files.ts";
import { loadOnnxRuntime, type OnnxRuntime } from "./onnx-runtime.ts";

/** Text past this many characters for each token of the model's window would be cut off anyway. */
const CHARACTERS_PER_TOKEN = 10;

export interface LoadedModel {
  runtime: OnnxRuntime["kind"];
  /** At most so many, with the marks of the start and the end. */
  tokensOf(text: string, most: number): number[];
  /** Takes one text. These models quantise over their whole input, so in a batch a text would depend on the others. */
  run(inputs: Record<string, readonly number[]>): Promise<Float32Array>;
  release(): Promise<void>;
}

/** Makes the graph, and any weights that it does not hold, from the model's file. */
export type Unpack = (
  file: Buffer,
) => Promise<{ graph: Uint8Array } & Pick<Onnx.InferenceSession.SessionOptions, "externalData">>;

async function load(source: ModelSource, allowNative: boolean, unpack: Unpack): Promise<LoadedModel> {
  const { files } = source.model;
  const readJson = async (file: string): Promise<object> => JSON.parse(await readFile(modelPath(source, file), "utf8"));
  const [{ Tokenizer }, { kind, api, options }] = await Promise.all([
    import("@huggingface/tokenizers"),
    loadOnnxRuntime(allowNative),
  ]);
  const tokenizer = new Tokenizer(await readJson(files.tokenizer.path), await readJson(files.tokenizerConfig.path));
  const { graph, ...weights } = await unpack(await readFile(modelPath(source, files.weights.path)));
  const session = await api.InferenceSession.create(graph, { ...options, ...weights });

  return {
    runtime: kind,
    release: () => session.release(),
    tokensOf(text, most) {
      const all: number[] = tokenizer.encode(text.slice(0, most * CHARACTERS_PER_TOKEN)).ids;
      return all.length > most ? [...all.slice(0, most - 1), ...all.slice(-1)] : all;
    },
    async run(inputs) {
      const tensors = Object.entries(inputs).map(([name, values]) => [
        name,
        new api.Tensor("int64", BigInt64Array.from(values, BigInt), [1, values.length]),
      ]);
      return Object.values(await session.run(Object.fromEntries(tensors)))[0]?.data as Float32Array;
    },
  };
}

/** A pinned model, downloaded and loaded at first use. */
export class LazyModel {
  readonly #source: ModelSource;
  readonly #allowNative: boolean;
  readonly #unpack: Unpack;
  readonly #closing = new AbortController();
  #loading: Promise<LoadedModel> | undefined;

  constructor(source: ModelSource, allowNative: boolean, unpack: Unpack = async (graph) => ({ graph })) {
    this.#source = source;
    this.#allowNative = allowNative;
    this.#unpack = unpack;
  }

  load(): Promise<LoadedModel> {
    this.#loading ??= this.#downloadAndLoad().catch((error) => {
      this.#loading = undefined;
      throw error;
    });
    return this.#loading;
  }

  /** Lets other work in between two texts. */
  async each<Result>(
    texts: readonly string[],
    work: (model: LoadedModel, text: string) => Promise<Result>,
  ): Promise<Result[]> {
    const [loaded, results] = [await this.load(), [] as Result[]];
    for (const text of texts) {
      if (results.length > 0) await setImmediate();
      this.#closing.signal.throwIfAborted();
      results.push(await work(loaded, text));
    }
    return results;
  }

  async close(): Promise<void> {
    if (this.#closing.signal.aborted) return;
    this.#closing.abort();
    const loaded = await this.#loading?.catch(() => undefined);
    // Lets a run that is under way finish.
    await setImmediate();
    await loaded?.release();
  }

  async #downloadAndLoad(): Promise<LoadedModel> {
    await ensureModel(this.#source, this.#closing.signal);
    return load(this.#source, this.#allowNative, this.#unpack).catch((cause) => {
      const folder = modelPath(this.#source, "");
      throw new Error(`the model could not be loaded (${messageOf(cause)}); delete ${folder} to download it again`, {
        cause,
      });
    });
  }
}
