import type { LocalModel } from "../embedding/default-model.ts";

export const DEFAULT_RERANKER: LocalModel = {
  id: "ms-marco-MiniLM-L6-v2",
  repository: "cross-encoder/ms-marco-MiniLM-L6-v2",
  revision: "233902d25c440f23af6f7d6e94d2946bac0bee0a",
  maxTokens: 256,
  graph: { asset: "reranker.onnx", firstPosition: 0 },
  files: {
    tokenizer: {
      path: "tokenizer.json",
      bytes: 711_396,
      sha256: "d241a60d5e8f04cc1b2b3e9ef7a4921b27bf526d9f6050ab90f9267a1f9e5c66",
    },
    tokenizerConfig: {
      path: "tokenizer_config.json",
      bytes: 1330,
      sha256: "a5c2e5a7b1a29a0702cd28c08a399b5ecc110c263009d17f7e3b415f25905fd8",
    },
    weights: {
      path: "model.safetensors",
      bytes: 90_870_598,
      sha256: "821d1aa69520101d6e0737f78a042ae25b19e5cb9160701909d10434f4aeb0ae",
    },
  },
};
