// Natural language inference: whether one text follows from another, or contradicts it.

export type TextPair = readonly [premise: string, hypothesis: string];

/** Probabilities. What is left of 1 is that of "neutral". */
export interface Inference {
  contradiction: number;
  entailment: number;
}

/** A pair that the model could not judge has no answer. */
export type Infer = (pairs: readonly TextPair[]) => Promise<(Inference | undefined)[]>;
