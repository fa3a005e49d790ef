// What the structure of two statements says about them, before the entailment model is heard.
import type { ComparisonReason } from "../../model/change.ts";

/**
 * How sure the rules are that the later statement ends the earlier one:
 * - `explicit`: it says so itself, and needs no second judge;
 * - `certain`: beyond doubt where there is no model, though a model may still object;
 * - `likely`: enough to retire it if the model agrees;
 * - `possible`: worth a conflict at most.
 */
export type Certainty = "explicit" | "certain" | "likely" | "possible";

export type Finding =
  | { relation: "changed"; certainty: Certainty; reason: ComparisonReason }
  /** `identical` differs in punctuation and the like, and `same` in small words or in the order of its phrases. */
  | { relation: "identical" | "same" }
  /** Two facts: about other things, at other times, or of a relation that takes many values. */
  | { relation: "apart" }
  | { relation: "unknown" };

export const APART: Finding = { relation: "apart" };
export const UNKNOWN: Finding = { relation: "unknown" };

export function changed(certainty: Certainty, reason: ComparisonReason): Finding {
  return { relation: "changed", certainty, reason };
}
