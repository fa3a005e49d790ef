import { quote, TenaxError } from "../../../model/errors.ts";
import granite from "./granite.json" with { type: "json" };

export interface ModelFile {
  path: string;
  bytes: number;
  sha256: string;
}

/** One of the graphs from scripts/build-encoders.mjs. */
export interface OwnGraph {
  asset: string;
  /** BERT counts positions from 0, and RoBERTa from 2. DeBERTa has none, and takes the distances between tokens. */
  firstPosition?: number;
}

export interface LocalModel {
  /** The name that its vectors are stored under. */
  id: string;
  repository: string;
  revision: string;
  maxTokens: number;
  /** For weights in a safetensors file. Without it, they are an ONNX model. */
  graph?: OwnGraph;
  /** Taken off each vector, to put its cosines on the scale that the thresholds expect. Changing it needs a new id. */
  centre?: readonly number[];
  /** A tokenizer without a config is a SentencePiece model. */
  files: { tokenizer: ModelFile; tokenizerConfig?: ModelFile; weights: ModelFile };
}

export const DEFAULT_MODEL: LocalModel = {
  id: "granite-embedding-107m-multilingual-q8",
  repository: "ibm-granite/granite-embedding-107m-multilingual",
  revision: "d6cffd338414d6a1c1f5decfad5fec62eebc90d5",
  maxTokens: 256,
  graph: { asset: "embedder.onnx", firstPosition: 2 },
  centre: granite.centre,
  files: {
    tokenizer: {
      path: "sentencepiece.bpe.model",
      bytes: 5_069_051,
      sha256: "cfc8146abe2a0488e9e2a0c56de7952f7c11ab059eca145a0a727afce0db2865",
    },
    weights: {
      path: "model.safetensors",
      bytes: 214_000_232,
      sha256: "ae6f20cc5dc433041118c900b652d87532e1335dade78c37765f0b94d1161283",
    },
  },
};

/** English only, and a tenth of the download. */
export const MINI_LM: LocalModel = {
  id: "all-MiniLM-L6-v2-q8",
  repository: "Xenova/all-MiniLM-L6-v2",
  revision: "751bff37182d3f1213fa05d7196b954e230abad9",
  maxTokens: 256,
  files: {
    tokenizer: {
      path: "tokenizer.json",
      bytes: 711_661,
      sha256: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
    },
    tokenizerConfig: {
      path: "tokenizer_config.json",
      bytes: 366,
      sha256: "9261e7d79b44c8195c1cada2b453e55b00aeb81e907a6664974b4d7776172ab3",
    },
    weights: {
      path: "onnx/model_quantized.onnx",
      bytes: 22_972_370,
      sha256: "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
    },
  },
};

const LOCAL_MODELS = [DEFAULT_MODEL, MINI_LM];

const shortNameOf = ({ repository }: LocalModel): string | undefined => repository.split("/")[1];

function findLocalModel(name: string | undefined): LocalModel | undefined {
  return LOCAL_MODELS.find((model) => [model.id, model.repository, shortNameOf(model)].includes(name));
}

/** Any other name is that of a provider's model, which stays in the settings when a variable overrides the embedder. */
export function localModelNamed(name: string | undefined): LocalModel {
  return findLocalModel(name) ?? DEFAULT_MODEL;
}

export function requireLocalModel(name: string): void {
  if (findLocalModel(name)) return;
  throw new TenaxError(
    "invalid_config",
    `embedding.model ${quote(name)} is no local model. Give ${LOCAL_MODELS.map(shortNameOf).join(" or ")}, ` +
      "or name its provider in embedder.",
  );
}
