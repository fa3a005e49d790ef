import type { Config } from "../../providers/config.ts";
import type { DownloadProgress } from "../../providers/models/embedding/embedder.ts";
import type { CrossEncoder } from "../../providers/models/reranking/cross-encoder.ts";
import { within } from "../../util/async.ts";
import { Outage } from "./circuit-breaker.ts";

const PAUSE_AFTER_FAILURE_MS = 60_000;

interface Options {
  modelWaitMs?: number;
  onDownload?: (progress: DownloadProgress) => void;
  notify(message: string): void;
  clock(): Date;
}

/** The cross-encoder is a bonus too: while it is away, a deep search answers without it. */
export class Reranker {
  readonly #config: Config;
  readonly #options: Options;
  readonly #outage: Outage;
  #model: Promise<CrossEncoder> | undefined;
  #isWarm = false;
  #closed = false;

  constructor(config: Config, options: Options) {
    this.#config = config;
    this.#options = options;
    const { notify, clock } = options;
    this.#outage = new Outage(
      (reason) => notify(`Deep search is not reranking: ${reason}.`),
      () => clock().getTime(),
    );
  }

  /** Whether a deep search gets its verdicts at once. */
  get isWarm(): boolean {
    return this.#isWarm;
  }

  async score(query: string, texts: readonly string[]): Promise<number[] | undefined> {
    if (this.#closed || this.#outage.isPaused) return undefined;
    this.#model ??= this.#open();
    const work = this.#model.then((model) => model.score(query, texts));
    const verdicts = work.then(
      (scores) => {
        this.#isWarm = true;
        this.#outage.end();
        return scores;
      },
      (error) => void this.#fail(error),
    );
    return within(this.#isWarm ? undefined : this.#options.modelWaitMs, verdicts);
  }

  async close(): Promise<void> {
    this.#closed = true;
    await (await this.#model)?.close();
  }

  async #open(): Promise<CrossEncoder> {
    const { CrossEncoder } = await import("../../providers/models/reranking/cross-encoder.ts");
    return new CrossEncoder(
      { ...this.#config, onDownload: this.#options.onDownload },
      this.#config.embedder !== "wasm",
    );
  }

  #fail(error: unknown): void {
    if (!this.#closed) this.#outage.note(error, PAUSE_AFTER_FAILURE_MS);
    this.#isWarm = false;
  }
}
