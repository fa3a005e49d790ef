import { setMaxListeners } from "node:events";
import type { Config } from "../../config.ts";
import { centred, centreOf, meanOf, PROBES } from "./centre.ts";
import { type Embedder, faultOf } from "./embedder.ts";
import { type Endpoint, leavesMachine } from "./endpoint-settings.ts";
import { EndpointError, send } from "./requests.ts";
import { mostTextsInRequest, optionsOf, type SdkModel, sdkModelOf, secretsOf } from "./sdk-model.ts";

/** For models that take one text in each request. */
const REQUESTS_AT_ONCE = 4;
/** A refused text that is longer than this is tried again with its start alone. */
const SHORT_TEXT = 400;
const MESSAGE_CHARACTERS = 300;

interface Prepared {
  sdk: SdkModel;
  centre: Float32Array;
}

/** Never inside a surrogate pair, which servers refuse. */
function startOf(text: string, characters: number): string {
  return text.slice(0, characters).replace(/\p{Surrogate}/gu, "");
}

function chunksOf<Item>(items: readonly Item[], size: number): Item[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, i) => items.slice(i * size, (i + 1) * size));
}

/** A model behind an HTTP API. Nothing is loaded or sent before its first use. */
export class EndpointEmbedder implements Embedder {
  readonly model: string;
  readonly remote: boolean;
  readonly waitMs: number;
  readonly #endpoint: Endpoint;
  readonly #config: Pick<Config, "home" | "env">;
  readonly #closing = new AbortController();
  #preparing: Promise<Prepared> | undefined;

  constructor(endpoint: Endpoint, config: Pick<Config, "home" | "env">) {
    this.model = `${endpoint.provider}/${endpoint.model}${endpoint.dimensions ? `@${endpoint.dimensions}` : ""}`;
    this.remote = leavesMachine(endpoint);
    this.waitMs = endpoint.waitMs;
    this.#endpoint = endpoint;
    this.#config = config;
    // Each request under way listens to it.
    setMaxListeners(0, this.#closing.signal);
  }

  async embed(texts: readonly string[]): Promise<(Float32Array | undefined)[]> {
    const { sdk, centre } = await this.#prepare();
    const cut = texts.map((text) => startOf(text, this.#endpoint.maxCharacters).trim() || ".");
    const vectors = await this.#inBatches(sdk, cut, (batch) => this.#allButRefused(sdk, batch, centre.length));
    return vectors.map((vector) => vector && centred(vector, centre));
  }

  async inspect(): Promise<{ detail: string; reduced: boolean }> {
    const { sdk, centre } = await this.#prepare();
    await this.#request(sdk, PROBES.slice(0, 1), centre.length);
    const where = this.remote ? "remote, so sealed projects are searched by keyword" : "on this machine";
    return { detail: `${this.model}, ${centre.length} dimensions, ${where}`, reduced: false };
  }

  async close(): Promise<void> {
    this.#closing.abort();
  }

  #prepare(): Promise<Prepared> {
    this.#preparing ??= this.#load().catch((error) => {
      this.#preparing = undefined;
      throw error;
    });
    return this.#preparing;
  }

  async #load(): Promise<Prepared> {
    const sdk = await sdkModelOf(this.#endpoint, this.#config.env);
    const centre = await centreOf(this.#config.home, this.model, async () => {
      const { dimensions } = this.#endpoint;
      const vectors = await this.#inBatches(sdk, PROBES, (batch) => this.#request(sdk, batch, dimensions));
      this.#check(vectors, PROBES.length, dimensions);
      return meanOf(vectors);
    });
    return { sdk, centre };
  }

  async #inBatches<Each>(sdk: SdkModel, texts: string[], work: (batch: string[]) => Promise<Each[]>): Promise<Each[]> {
    const size = Math.min(this.#endpoint.batchSize, await mostTextsInRequest(this.#endpoint, sdk));
    const results: Each[] = [];
    for (const round of chunksOf(chunksOf(texts, size), REQUESTS_AT_ONCE))
      for (const batch of await Promise.all(round.map(work))) results.push(...batch);
    return results;
  }

  /** Halves a batch that fails until the texts at fault stand alone. */
  async #allButRefused(sdk: SdkModel, texts: string[], size: number): Promise<(Float32Array | undefined)[]> {
    try {
      return await this.#request(sdk, texts, size);
    } catch (error) {
      if (!(error instanceof EndpointError && error.mayBeTheText)) throw error;
    }
    // If a harmless text fails too, it is the endpoint that is at fault, and this throws.
    await this.#request(sdk, PROBES.slice(0, 1), size);
    const [text = ""] = texts;
    if (texts.length === 1)
      return text.length > SHORT_TEXT ? this.#allButRefused(sdk, [startOf(text, SHORT_TEXT)], size) : [undefined];
    const vectors: (Float32Array | undefined)[] = [];
    for (const half of chunksOf(texts, Math.ceil(texts.length / 2)))
      vectors.push(...(await this.#allButRefused(sdk, half, size)));
    return vectors;
  }

  async #request(sdk: SdkModel, values: string[], size: number | undefined): Promise<Float32Array[]> {
    // Servers quote a key or a text that they refuse, and the message may be shown to another caller.
    const hidden = [...secretsOf(this.#endpoint, this.#config.env), ...values.filter(({ length }) => length > 8)];
    const censor = (message: string): string => {
      const clean = hidden.reduce((text, secret) => text.replaceAll(secret, "[REDACTED]"), message);
      return `${this.model} failed (${clean.slice(0, MESSAGE_CHARACTERS).replace(/\s+/g, " ")})`;
    };
    const { embeddings } = await send(
      (abortSignal) => sdk.doEmbed({ values, abortSignal, providerOptions: optionsOf(this.#endpoint) }),
      { ...this.#endpoint, closing: this.#closing.signal, censor },
    );
    const vectors = embeddings.map((embedding) => Float32Array.from(embedding));
    this.#check(vectors, values.length, size);
    return vectors;
  }

  #check(vectors: readonly Float32Array[], count: number, size: number | undefined): void {
    const isBlank = vectors.some((vector) => !vector.some(Boolean));
    const fault = faultOf(vectors, count, size) ?? (isBlank && "a vector of zeros");
    if (fault) throw new EndpointError(`${this.model} gave ${fault}`, true);
  }
}
