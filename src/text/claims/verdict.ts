import type { Ground } from "../../model/change.ts";

export interface Verdict {
  /** What the later statement does to the earlier one. */
  outcome: "repeats" | "replaces" | "conflicts" | "unrelated";
  ground?: Ground;
}

export const UNRELATED: Verdict = { outcome: "unrelated" };

/** A correction where that is sure, and a conflict where it is not. */
export function correction(sure: boolean, ground: Ground): Verdict {
  return { outcome: sure ? "replaces" : "conflicts", ground };
}
