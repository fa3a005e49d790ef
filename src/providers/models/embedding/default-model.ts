export interface ModelFile {
  path: string;
  bytes: number;
  sha256: string;
}

export interface LocalModel {
  /** The name that its vectors are stored under. */
  id: string;
  repository: string;
  revision: string;
  maxTokens: number;
  files: Record<"tokenizer" | "tokenizerConfig" | "weights", ModelFile>;
}

export const DEFAULT_MODEL: LocalModel = {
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
