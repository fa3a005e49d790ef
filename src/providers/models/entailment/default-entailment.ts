import type { LocalModel } from "../embedding/default-model.ts";

export const DEFAULT_ENTAILMENT: LocalModel = {
  id: "nli-deberta-v3-xsmall",
  repository: "cross-encoder/nli-deberta-v3-xsmall",
  revision: "a150876415327c80daeff35ca6f68f5ed8cf5c24",
  maxTokens: 256,
  graph: { asset: "entailment.onnx" },
  files: {
    tokenizer: {
      path: "tokenizer.json",
      bytes: 8_656_624,
      sha256: "5124ef2ead1a10a717703bc436de7f353da76d6340e4587719b42b1693707964",
    },
    weights: {
      path: "model.safetensors",
      bytes: 283_353_172,
      sha256: "4e4fc4977f8d29d2a164255c8f69b9d6c158deeb309bb5e70445b94666ccd9e9",
    },
  },
};
