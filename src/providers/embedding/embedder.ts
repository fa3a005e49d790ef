/** Turns text into vectors whose cosine measures likeness of meaning. */
export interface Embedder {
  /** Names the model. Vectors are stored under this name, and those of two models never meet. */
  readonly model: string;
  /** One vector for each text, in order. Rejects when the model cannot be had. */
  embed(texts: readonly string[]): Promise<Float32Array[]>;
  /** Says what runs the model, without downloading it. Rejects with the reason when it could not run. */
  inspect?(): Promise<{ detail: string; reduced: boolean }>;
  close?(): Promise<void>;
}

export interface DownloadProgress {
  model: string;
  receivedBytes: number;
  totalBytes: number;
}

export function dot(first: Float32Array, second: Float32Array): number {
  let sum = 0;
  for (let i = 0; i < first.length; i++) sum += (first[i] as number) * (second[i] as number);
  return sum;
}

export function toUnitLength(vector: Float32Array): Float32Array {
  const length = Math.sqrt(dot(vector, vector)) || 1;
  return vector.map((value) => value / length);
}
