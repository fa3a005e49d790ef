import type { Config } from "../../config.ts";
import type { DownloadProgress, Embedder } from "./embedder.ts";

/** Undefined for keyword search only. */
export async function embedderFor(
  config: Config,
  onDownload?: (progress: DownloadProgress) => void,
): Promise<Embedder | undefined> {
  const { embedder } = config;
  if (embedder === "none") return undefined;
  if (embedder === "local" || embedder === "wasm") {
    const { LocalEmbedder } = await import("./local-embedder.ts");
    const { localModelNamed } = await import("./default-model.ts");
    return new LocalEmbedder(
      { ...config, model: localModelNamed(config.embedding?.model), onDownload },
      embedder === "local",
    );
  }
  const { endpointOf } = await import("./endpoint-settings.ts");
  const { EndpointEmbedder } = await import("./endpoint-embedder.ts");
  return new EndpointEmbedder(endpointOf(embedder, config.embedding), config);
}
