import type { Inference, TextPair } from "../../../model/inference.ts";
import { LazyModel } from "../embedding/local-model.ts";
import type { ModelSource } from "../embedding/model-files.ts";
import { DEFAULT_ENTAILMENT } from "./default-entailment.ts";

/** A cross-encoder for natural language inference. It knows only English. */
export class EntailmentModel {
  readonly #lazy: LazyModel;

  constructor(source: Omit<ModelSource, "model">, allowNative: boolean) {
    this.#lazy = new LazyModel({ ...source, model: DEFAULT_ENTAILMENT }, allowNative);
  }

  get isDownloaded(): boolean {
    return this.#lazy.isDownloaded;
  }

  /** Says which model it is, or throws why it cannot run. It loads nothing. */
  inspect(): string {
    this.#lazy.requireGraph();
    if (this.isDownloaded) return DEFAULT_ENTAILMENT.id;
    throw new Error("the entailment model is not downloaded yet. `tenax upkeep` fetches it once a comparison needs it");
  }

  download(): Promise<void> {
    return this.#lazy.download();
  }

  /** Undefined for a pair that is too long, since cutting it might cut off the difference. */
  infer(pairs: readonly TextPair[]): Promise<(Inference | undefined)[]> {
    const { maxTokens } = DEFAULT_ENTAILMENT;
    return this.#lazy.each(pairs, async ({ tokensOf, run }, [premise, hypothesis]) => {
      const tokens = [...tokensOf(premise, maxTokens), ...tokensOf(hypothesis, maxTokens).slice(1)];
      if (tokens.length > maxTokens) return undefined;
      const [contradiction = 0, entailment = 0, neutral = 0] = (await run(tokens)).map(Math.exp);
      const total = contradiction + entailment + neutral;
      return { contradiction: contradiction / total, entailment: entailment / total };
    });
  }

  close(): Promise<void> {
    return this.#lazy.close();
  }
}
