// Keeps calls away from a model that is failing, and reports each outage once.
import { messageOf } from "../../model/errors.ts";
import { type Embedder, faultOf, toUnitLength } from "../../providers/models/embedding/embedder.ts";

/** How long a model is left alone after it failed. An endpoint is cheap to try, unlike a download. */
const PAUSE_MS = { inProcess: 60_000, endpoint: 5000 };

/** A model that is away. The user hears of that once, and the model is left alone for a while after each failure. */
export class Outage {
  readonly #tell: (reason: string) => void;
  readonly #now: () => number;
  #failure: { reason: string; until: number; wasAskedToWait: boolean } | undefined;

  constructor(tell: (reason: string) => void, now = () => Date.now()) {
    this.#tell = tell;
    this.#now = now;
  }

  /** Undefined while the model is well. */
  get reason(): string | undefined {
    return this.#failure?.reason;
  }

  get isPaused(): boolean {
    return this.#failure !== undefined && this.#now() < this.#failure.until;
  }

  note(error: unknown, pauseMs: number): void {
    const reason = messageOf(error);
    if (!this.#failure) this.#tell(reason);
    const asked = (error as { retryAfterMs?: number } | undefined)?.retryAfterMs;
    this.#failure = { reason, until: this.#now() + Math.max(asked ?? 0, pauseMs), wasAskedToWait: Boolean(asked) };
  }

  /** Ends the pause, unless an endpoint asked for it. */
  resume(): void {
    if (this.#failure && !this.#failure.wasAskedToWait) this.#failure.until = 0;
  }

  end(): void {
    this.#failure = undefined;
  }
}

export type Vectors = (Float32Array | undefined)[];

/** Calls a model: it checks what comes back, and turns a failure into a notice and a pause. */
export class CircuitBreaker {
  readonly embedder: Embedder;
  readonly #outage: Outage;
  #size: number | undefined;
  #hasAnswered = false;
  #closed = false;

  constructor(embedder: Embedder, notify: (message: string) => void) {
    this.embedder = embedder;
    this.#outage = new Outage((reason) =>
      notify(`Keyword search only: ${reason}. Vectors are filled in once the model is there.`),
    );
  }

  get failure(): string | undefined {
    return this.#outage.reason;
  }

  get isWarm(): boolean {
    return this.#hasAnswered;
  }

  resume(): void {
    this.#outage.resume();
  }

  /** Undefined when the model is away. A text that it refuses has no vector. */
  async attempt(texts: readonly string[]): Promise<Vectors | undefined> {
    if (this.#closed || this.#outage.isPaused) return undefined;
    try {
      const given = await this.embedder.embed(texts);
      const vectors = given.map((vector) => vector && Float32Array.from(vector));
      const fault = faultOf(vectors, texts.length, this.#size);
      if (fault) throw new Error(`${this.embedder.model} gave ${fault}`);
      this.#size ??= vectors.find(Boolean)?.length;
      this.#hasAnswered = true;
      this.#outage.end();
      return vectors.map((vector) => vector && toUnitLength(vector));
    } catch (error) {
      const pauseMs = this.embedder.waitMs === undefined ? PAUSE_MS.inProcess : PAUSE_MS.endpoint;
      if (!this.#closed) this.#outage.note(error, pauseMs);
      return undefined;
    }
  }

  async close(): Promise<void> {
    this.#closed = true;
    await this.embedder.close?.();
  }
}
