// What each provider needs, and what it assumes.
import { type EmbeddingProvider, EmbeddingSettings } from "../../../model/embedding.ts";
import { TenaxError } from "../../../model/errors.ts";
import { parse } from "../../../model/parse.ts";
import { isRemote } from "../llm/llm.ts";

export interface Endpoint extends EmbeddingSettings {
  provider: EmbeddingProvider;
  model: string;
}

type Name = keyof EmbeddingSettings;

const PARTICULAR: Name[] = ["region", "project", "apiVersion"];

const PROVIDERS: Record<EmbeddingProvider, { model?: string; needs?: Name[]; takes?: Name[] }> = {
  ollama: { model: "nomic-embed-text" },
  openai: { model: "text-embedding-3-small", needs: ["apiKeyEnv"] },
  // It serves one model under any name, but that name is what keeps two models' vectors apart.
  "llama.cpp": { needs: ["model"] },
  "openai-compatible": { needs: ["baseUrl", "model"] },
  bedrock: { model: "amazon.titan-embed-text-v2:0", needs: ["region"], takes: ["region"] },
  vertex: { model: "text-embedding-005", takes: ["region", "project"] },
  azure: { needs: ["baseUrl", "model", "apiKeyEnv"], takes: ["apiVersion"] },
};

export function endpointOf(provider: EmbeddingProvider, given: EmbeddingSettings | undefined): Endpoint {
  const settings = given ?? parse(EmbeddingSettings, {});
  const { model, needs = [], takes = [] } = PROVIDERS[provider];
  const required = provider === "vertex" && !settings.apiKeyEnv ? takes : needs;
  const missing = required.filter((name) => settings[name] === undefined).map((name) => `embedding.${name}`);
  if (missing.length > 0)
    throw new TenaxError("invalid_config", `The embedder ${provider} needs ${missing.join(" and ")} in config.jsonc.`);
  const stray = PARTICULAR.find((name) => settings[name] !== undefined && !takes.includes(name));
  if (stray) throw new TenaxError("invalid_config", `embedding.${stray} does not apply to ${provider}. Remove it.`);
  return { ...settings, provider, model: settings.model ?? (model as string) };
}

/** A cloud's address on this machine is a tunnel or a proxy. */
export function leavesMachine({ provider, remote, ...rest }: Endpoint): boolean {
  if (remote || provider === "bedrock" || provider === "vertex" || provider === "azure") return true;
  return isRemote({ ...rest, provider });
}
