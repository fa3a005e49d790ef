// Reads an encoder's weights from the publisher's file, in the form that scripts/build-encoders.mjs expects.
import { closeSync, openSync, readSync } from "node:fs";
import { setImmediate } from "node:timers/promises";

/** A safetensors file is its header's length, the header as JSON, and the tensors' bytes. */
const HEADER_START = 8;
const VOCABULARY = "embeddings.word_embeddings.weight";
/** Half of a byte's range: x64 processors without VNNI overflow on more, and would each give other results. */
const LARGEST_WEIGHT = 64;

interface TensorEntry {
  dtype: string;
  shape: [rows: number, columns?: number];
  data_offsets: [start: number, end: number];
}

export interface NamedBytes {
  path: string;
  data: Uint8Array;
}

/** Transposes a linear layer's matrix and rounds it to int8, with one scale for each output. */
function quantise(matrix: Float32Array, outputs: number, inputs: number): { bytes: Int8Array; scales: Float32Array } {
  const [bytes, scales] = [new Int8Array(outputs * inputs), new Float32Array(outputs)];
  for (let output = 0; output < outputs; output++) {
    const start = output * inputs;
    let largest = 0;
    for (let input = 0; input < inputs; input++) {
      const size = Math.abs(matrix[start + input] as number);
      if (size > largest) largest = size;
    }
    scales[output] = largest / LARGEST_WEIGHT;
    const factor = LARGEST_WEIGHT / largest;
    // Truncating a number that was made positive rounds it, several times faster than Math.round.
    for (let input = 0; input < inputs; input++)
      bytes[input * outputs + output] = (((matrix[start + input] as number) * factor + 128.5) | 0) - 128;
  }
  return { bytes, scales };
}

/** A bfloat16 is the upper half of a float32. Goes backwards, as the halves lie at the start of the same memory. */
function widenInPlace({ buffer, byteOffset, length }: Float32Array): void {
  const [halves, wholes] = [new Uint16Array(buffer, byteOffset, length), new Int32Array(buffer, byteOffset, length)];
  for (let i = length - 1; i >= 0; i--) wholes[i] = (halves[i] as number) << 16;
}

/** Keeps the file open: the vocabulary's table is most of it, and only the rows that a text needs are read. */
export class EncoderWeights {
  readonly #file: number;
  readonly #tensors = new Map<string, TensorEntry>();
  readonly #dataStart: number;

  constructor(path: string) {
    this.#file = openSync(path, "r");
    try {
      const length = Number(this.#read(Buffer.alloc(HEADER_START), 0).readBigUInt64LE());
      const header: Record<string, TensorEntry> = JSON.parse(this.#read(Buffer.alloc(length), HEADER_START).toString());
      this.#dataStart = HEADER_START + length;
      for (const [name, entry] of Object.entries(header))
        if (entry.dtype === "F32" || entry.dtype === "BF16") this.#tensors.set(name.replace(/^\w*berta?\./, ""), entry);
    } catch (error) {
      this.close();
      throw error;
    }
  }

  /** All but the vocabulary: the linear layers as int8, and the rest as float32. */
  async layers(): Promise<NamedBytes[]> {
    const layers: NamedBytes[] = [];
    const add = (path: string, { buffer }: Float32Array | Int8Array): number =>
      layers.push({ path, data: new Uint8Array(buffer) });
    let scratch = new Float32Array();
    for (const [name, entry] of this.#tensors) {
      if (name === VOCABULARY) continue;
      const [rows, columns] = entry.shape;
      const size = rows * (columns ?? 1);
      if (columns === undefined || name.includes("embeddings.")) {
        add(name, this.#readFloats(new Float32Array(size), entry));
        continue;
      }
      if (scratch.length < size) scratch = new Float32Array(size);
      const { bytes, scales } = quantise(this.#readFloats(scratch.subarray(0, size), entry), rows, columns);
      add(name, bytes);
      add(`${name}.scales`, scales);
      await setImmediate();
    }
    return layers;
  }

  /** The tokens' rows of the vocabulary's table, one after another. */
  wordsOf(tokens: readonly number[]): Float32Array {
    const table = this.#tensors.get(VOCABULARY) as TensorEntry;
    const width = table.shape[1] as number;
    const words = new Float32Array(tokens.length * width);
    for (const [i, token] of tokens.entries())
      this.#readFloats(words.subarray(i * width, (i + 1) * width), table, token * width);
    return words;
  }

  close(): void {
    closeSync(this.#file);
  }

  #readFloats(into: Float32Array, { dtype, data_offsets: [start] }: TensorEntry, skipped = 0): Float32Array {
    const size = dtype === "BF16" ? 2 : 4;
    const bytes = Buffer.from(into.buffer, into.byteOffset, into.length * size);
    this.#read(bytes, this.#dataStart + start + skipped * size);
    if (dtype === "BF16") widenInPlace(into);
    return into;
  }

  #read(into: Buffer, position: number): Buffer {
    if (readSync(this.#file, into, 0, into.length, position) < into.length) throw new Error("its weights end early");
    return into;
  }
}
