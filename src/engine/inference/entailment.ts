import type { Inference, TextPair } from "../../model/inference.ts";
import type { Config } from "../../providers/config.ts";
import type { DownloadProgress } from "../../providers/models/embedding/embedder.ts";
import type { EntailmentModel } from "../../providers/models/entailment/entailment-model.ts";
import { Outage } from "./circuit-breaker.ts";

const PAUSE_AFTER_FAILURE_MS = 60_000;

interface Options {
  /** Set in a short-lived process, which would not live to see a download through. */
  delegate?: unknown;
  onDownload?: (progress: DownloadProgress) => void;
  notify(message: string): void;
  clock(): Date;
}

/** The second judge of reconciliation. While it is away the rules decide alone, and upkeep asks it later. */
export class Entailment {
  readonly #config: Config;
  readonly #options: Options;
  readonly #outage: Outage;
  #model: Promise<EntailmentModel> | undefined;
  #downloading: Promise<boolean> | undefined;
  #isWarm = false;
  #closed = false;

  constructor(config: Config, options: Options) {
    this.#config = config;
    this.#options = options;
    const { notify, clock } = options;
    this.#outage = new Outage(
      (reason) =>
        notify(
          `Similar memories were compared by rules alone: ${reason}. \`tenax upkeep\` fetches the model and judges them again.`,
        ),
      () => clock().getTime(),
    );
  }

  /** Whether it gives no answers just now, because fetching or running the model failed. */
  get isAway(): boolean {
    return this.#closed || this.#outage.isPaused;
  }

  /** Gives no answers rather than wait for a download, which it starts. With a deadline it waits for no loading either. */
  async infer(pairs: readonly TextPair[], hasDeadline = false): Promise<(Inference | undefined)[]> {
    if (this.isAway || (hasDeadline && !this.#isWarm)) return [];
    const model = await this.#open();
    if (!this.#isWarm && !model.isDownloaded) {
      if (!this.#options.delegate) void this.download();
      else this.#outage.note(new Error("the entailment model is not downloaded yet"), 0);
      return [];
    }
    try {
      const answers = await model.infer(pairs);
      this.#isWarm = true;
      this.#outage.end();
      return answers;
    } catch (error) {
      this.#fail(error);
      return [];
    }
  }

  /** Says whether the model's files are there now. It does not load them. */
  download(): Promise<boolean> {
    if (this.isAway) return Promise.resolve(false);
    this.#downloading ??= this.#open()
      .then((model) => model.download())
      .then(
        () => true,
        (error) => this.#fail(error),
      )
      .finally(() => {
        this.#downloading = undefined;
      });
    return this.#downloading;
  }

  async inspect(): Promise<string> {
    return (await this.#open()).inspect();
  }

  /** Resolves when no download is under way. */
  async settle(): Promise<void> {
    await this.#downloading;
  }

  async close(): Promise<void> {
    this.#closed = true;
    await (await this.#model)?.close();
    await this.settle();
  }

  #open(): Promise<EntailmentModel> {
    const source = { ...this.#config, onDownload: this.#options.onDownload };
    this.#model ??= import("../../providers/models/entailment/entailment-model.ts").then(
      ({ EntailmentModel }) => new EntailmentModel(source, this.#config.embedder !== "wasm"),
    );
    return this.#model;
  }

  #fail(error: unknown): false {
    if (!this.#closed) this.#outage.note(error, PAUSE_AFTER_FAILURE_MS);
    this.#isWarm = false;
    return false;
  }
}
