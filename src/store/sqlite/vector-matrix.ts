import { readFileSync } from "node:fs";
import { indicesOfLargest } from "../../model/largest.ts";
import { assetPath } from "../../providers/assets.ts";
import type { Neighbour } from "../search-index.ts";
import { HEADER_BYTES, rowBytes } from "./vector-row.ts";

interface Kernel {
  memory: WebAssembly.Memory;
  scan(query: number, row: number, count: number, stride: number, scores: number): void;
}

const PAGE_BYTES = 65_536;
/** A unit vector at this scale fits int16, and its dot product with an int8 row fits int32. */
const QUERY_SCALE = 2 ** 14;

let kernelModule: WebAssembly.Module | undefined;

/** The vectors of one shelf in WASM memory, scanned exactly. Its layout: the query, the rows, their scores. */
export class VectorMatrix {
  readonly #kernel: Kernel;
  readonly #stride: number;
  readonly #rowsStart: number;
  readonly #keys: number[] = [];
  readonly #slots = new Map<number, number>();

  constructor(dimensions: number) {
    kernelModule ??= new WebAssembly.Module(readFileSync(assetPath("scan.wasm")));
    this.#kernel = new WebAssembly.Instance(kernelModule).exports as unknown as Kernel;
    this.#stride = rowBytes(dimensions);
    this.#rowsStart = (this.#stride - HEADER_BYTES) * Int16Array.BYTES_PER_ELEMENT;
  }

  /** Takes any number of stored rows, end to end. */
  append(rows: Uint8Array): void {
    const { memory } = this.#kernel;
    const count = this.#keys.length + rows.length / this.#stride;
    const shortfall = this.#offsetOf(count) + count * Float32Array.BYTES_PER_ELEMENT - memory.buffer.byteLength;
    if (shortfall > 0) memory.grow(Math.ceil(shortfall / PAGE_BYTES));
    new Uint8Array(memory.buffer).set(rows, this.#offsetOf(this.#keys.length));
    const view = new DataView(rows.buffer, rows.byteOffset);
    for (let offset = 0; offset < rows.length; offset += this.#stride) {
      const key = view.getFloat64(offset, true);
      this.#slots.set(key, this.#keys.push(key) - 1);
    }
  }

  remove(key: number): void {
    const slot = this.#slots.get(key);
    if (slot === undefined) return;
    this.#slots.delete(key);
    const lastKey = this.#keys.pop() as number;
    if (lastKey === key) return;
    const last = this.#offsetOf(this.#keys.length);
    new Uint8Array(this.#kernel.memory.buffer).copyWithin(this.#offsetOf(slot), last, last + this.#stride);
    this.#keys[slot] = lastKey;
    this.#slots.set(lastKey, slot);
  }

  nearest(query: Float32Array, limit: number, among?: readonly number[]): Neighbour[] {
    const { memory, scan } = this.#kernel;
    new Int16Array(memory.buffer, 0, query.length).set(query.map((value) => Math.round(value * QUERY_SCALE)));
    const scoresStart = this.#offsetOf(this.#keys.length);
    const keys = among ? [...new Set(among)].filter((key) => this.#slots.has(key)) : this.#keys;
    if (among) {
      for (const [index, key] of keys.entries()) {
        const score = scoresStart + index * Float32Array.BYTES_PER_ELEMENT;
        scan(0, this.#offsetOf(this.#slots.get(key) as number), 1, this.#stride, score);
      }
    } else {
      scan(0, this.#rowsStart, keys.length, this.#stride, scoresStart);
    }
    const scores = new Float32Array(memory.buffer, scoresStart, keys.length);
    return indicesOfLargest(scores, limit).map((index) => ({
      key: keys[index] as number,
      similarity: (scores[index] as number) / QUERY_SCALE,
    }));
  }

  #offsetOf(slot: number): number {
    return this.#rowsStart + slot * this.#stride;
  }
}
