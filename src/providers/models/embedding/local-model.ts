// What every model that runs in this process needs: its files, its tokenizer and a session.
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { setImmediate } from "node:timers/promises";
import type * as Onnx from "onnxruntime-web";
import { messageOf } from "../../../model/errors.ts";
import { assetPath } from "../../system/assets.ts";
import type { ModelFile, OwnGraph } from "./default-model.ts";
import { ensureModel, type ModelSource, missingFiles, modelPath } from "./model-files.ts";
import { loadOnnxRuntime, type OnnxRuntime } from "./onnx-runtime.ts";
import { EncoderWeights } from "./safetensors.ts";
import { SentencePiece, vocabularyOfJson, vocabularyOfProto } from "./sentencepiece.ts";

/** Text past this many characters for each token of the model's window would be cut off anyway. */
const CHARACTERS_PER_TOKEN = 10;

export interface LoadedModel {
  runtime: OnnxRuntime["kind"];
  /** At most so many, with the marks of the start and the end. */
  tokensOf(text: string, most: number): number[];
  /** Takes one text. These models quantise over their whole input, so in a batch a text would depend on the others. */
  run(tokens: readonly number[], segments?: readonly number[]): Promise<Float32Array>;
  release(): Promise<void>;
}

type Encoder = Pick<LoadedModel, "run" | "release">;
type Inputs = Record<string, Onnx.Tensor>;

async function loadTokenizer(source: ModelSource): Promise<(text: string) => number[]> {
  const { tokenizer, tokenizerConfig } = source.model.files;
  const read = ({ path }: ModelFile): Promise<Buffer> => readFile(modelPath(source, path));
  if (!tokenizerConfig) {
    const vocabularyOf = tokenizer.path.endsWith(".json") ? vocabularyOfJson : vocabularyOfProto;
    const pieces = new SentencePiece(vocabularyOf(await read(tokenizer)));
    return (text) => pieces.encode(text);
  }
  const { Tokenizer } = await import("@huggingface/tokenizers");
  const general = new Tokenizer(JSON.parse(`${await read(tokenizer)}`), JSON.parse(`${await read(tokenizerConfig)}`));
  return (text) => general.encode(text).ids;
}

function indices({ api }: OnnxRuntime, values: readonly number[]): Onnx.Tensor {
  return new api.Tensor("int64", BigInt64Array.from(values, BigInt), [1, values.length]);
}

async function outputOf(session: Onnx.InferenceSession, inputs: Inputs): Promise<Float32Array> {
  return Object.values(await session.run(inputs))[0]?.data as Float32Array;
}

function meanOfRows(values: Float32Array, rows: number): Float32Array {
  const width = values.length / rows;
  const mean = new Float32Array(width);
  for (let row = 0; row < rows; row++) {
    for (let i = 0; i < width; i++) mean[i] = (mean[i] as number) + (values[row * width + i] as number) / rows;
  }
  return mean;
}

/** A published ONNX file. Its result is the mean of the tokens' last states. */
async function loadOnnx(runtime: OnnxRuntime, path: string): Promise<Encoder> {
  const session = await runtime.api.InferenceSession.create(await readFile(path), runtime.options);
  return {
    release: () => session.release(),
    async run(tokens, segments = tokens.map(() => 0)) {
      const mask = tokens.map(() => 1);
      const states = await outputOf(session, {
        input_ids: indices(runtime, tokens),
        attention_mask: indices(runtime, mask),
        token_type_ids: indices(runtime, segments),
      });
      return meanOfRows(states, tokens.length);
    },
  };
}

function absolutePositions(runtime: OnnxRuntime, first: number, segments: readonly number[]): Inputs {
  const positions = segments.map((_, i) => first + i);
  return { positions: indices(runtime, positions), segments: indices(runtime, segments) };
}

/** DeBERTa's row for a distance: one each up to 128 tokens, and logarithmic buckets from there to 511. */
function bucketOf(distance: number): number {
  const size = Math.abs(distance);
  const bucket = size <= 128 ? size : 128 + Math.ceil((127 * Math.log(size / 128)) / Math.log(511 / 128));
  return 256 + Math.sign(distance) * bucket;
}

/** The rows of all the distances in a text, and for each two tokens which of those lies between them. */
function relativePositions(runtime: OnnxRuntime, length: number): Inputs {
  const buckets = Array.from({ length: 2 * length - 1 }, (_, i) => bucketOf(i - length + 1));
  const distances = new Int32Array(length * length).map((_, i) => Math.floor(i / length) - (i % length) + length - 1);
  return {
    buckets: indices(runtime, buckets),
    distances: new runtime.api.Tensor("int32", distances, [1, length, length]),
  };
}

/** Tenax's own graph over published weights. Its result is that of the graph's head. */
async function loadSafetensors(runtime: OnnxRuntime, path: string, graph: OwnGraph): Promise<Encoder> {
  const weights = new EncoderWeights(path);
  try {
    const options = { ...runtime.options, externalData: await weights.layers() };
    const session = await runtime.api.InferenceSession.create(await readFile(assetPath(graph.asset)), options);
    // The runtime has its own copy by now.
    options.externalData.length = 0;
    return {
      release: () => session.release().finally(() => weights.close()),
      async run(tokens, segments = tokens.map(() => 0)) {
        const words = weights.wordsOf(tokens);
        const { firstPosition } = graph;
        return outputOf(session, {
          words: new runtime.api.Tensor("float32", words, [1, tokens.length, words.length / tokens.length]),
          ...(firstPosition === undefined
            ? relativePositions(runtime, tokens.length)
            : absolutePositions(runtime, firstPosition, segments)),
        });
      },
    };
  } catch (error) {
    weights.close();
    throw error;
  }
}

async function load(source: ModelSource, allowNative: boolean): Promise<LoadedModel> {
  const { files, graph } = source.model;
  const [encode, runtime] = await Promise.all([loadTokenizer(source), loadOnnxRuntime(allowNative)]);
  const path = modelPath(source, files.weights.path);
  return {
    ...(await (graph ? loadSafetensors(runtime, path, graph) : loadOnnx(runtime, path))),
    runtime: runtime.kind,
    tokensOf(text, most) {
      const all = encode(text.slice(0, most * CHARACTERS_PER_TOKEN));
      return all.length > most ? [...all.slice(0, most - 1), ...all.slice(-1)] : all;
    },
  };
}

/** A pinned model, downloaded and loaded at first use. */
export class LazyModel {
  readonly #source: ModelSource;
  readonly #allowNative: boolean;
  readonly #closing = new AbortController();
  #loading: Promise<LoadedModel> | undefined;

  constructor(source: ModelSource, allowNative: boolean) {
    this.#source = source;
    this.#allowNative = allowNative;
  }

  get isDownloaded(): boolean {
    return missingFiles(this.#source).length === 0;
  }

  /** The graph comes with the package, so no download brings it back. */
  requireGraph(): void {
    const { graph } = this.#source.model;
    if (graph && !existsSync(assetPath(graph.asset)))
      throw new Error(`${assetPath(graph.asset)} is missing from this installation; install Tenax again`);
  }

  download(): Promise<void> {
    return ensureModel(this.#source, this.#closing.signal);
  }

  load(): Promise<LoadedModel> {
    this.#loading ??= this.#downloadAndLoad().catch((error) => {
      this.#loading = undefined;
      throw error;
    });
    return this.#loading;
  }

  /** Lets other work in between two texts. */
  async each<Text, Result>(
    texts: readonly Text[],
    work: (model: LoadedModel, text: Text) => Promise<Result>,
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
    this.requireGraph();
    await this.download();
    return load(this.#source, this.#allowNative).catch((cause) => {
      const folder = modelPath(this.#source, "");
      throw new Error(`the model could not be loaded (${messageOf(cause)}); delete ${folder} to download it again`, {
        cause,
      });
    });
  }
}
