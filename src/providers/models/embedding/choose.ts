import type { Config } from "../../config.ts";
import type { DownloadProgress, Embedder } from "./embedder.ts";

export interface Embedders {
  /** Undefined for keyword search only. */
  chosen: Embedder | undefined;
  /** The default model of earlier releases, when the chosen one is today's. A store may still hold its vectors. */
  predecessor?: Embedder;
}

export async function embeddersFor(
  config: Config,
  onDownload?: (progress: DownloadProgress) => void,
): Promise<Embedders> {
  const { embedder } = config;
  if (embedder === "none") return { chosen: undefined };
  if (embedder === "local" || embedder === "wasm") {
    const { LocalEmbedder } = await import("./local-embedder.ts");
    const { localModelNamed, MINI_LM, requireLocalModel } = await import("./default-model.ts");
    if (config.embedding?.model && !config.isEmbeddingOfProvider) requireLocalModel(config.embedding.model);
    const [model, allowNative] = [localModelNamed(config.embedding?.model), embedder === "local"];
    return {
      chosen: new LocalEmbedder({ ...config, model, onDownload }, allowNative),
      predecessor: model === MINI_LM ? undefined : new LocalEmbedder({ ...config, model: MINI_LM }, allowNative),
    };
  }
  const { endpointOf } = await import("./endpoint-settings.ts");
  const { EndpointEmbedder } = await import("./endpoint-embedder.ts");
  return { chosen: new EndpointEmbedder(endpointOf(embedder, config.embedding), config) };
}
