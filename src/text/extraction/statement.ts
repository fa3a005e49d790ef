import type { Category } from "../../model/memory.ts";

export interface Statement {
  content: string;
  category: Category;
  origin: "said" | "inferred";
  /** The index of the message that it came from. */
  source: number;
  /** The person said that it holds in every project. */
  personal: boolean;
}
