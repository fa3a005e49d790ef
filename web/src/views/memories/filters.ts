// The address's parameters are the fields of `list`, under the same names.
import type { Input } from "../../api/client.ts";
import { splitTags } from "./tags.ts";

// Repeated here, since importing the lists from model/ would bundle its schemas into the page.
export const CATEGORIES = ["decision", "preference", "case", "pattern", "event", "entity"];

export interface Filter {
  name: keyof Input<"browse">;
  label: string;
  /** Without choices, the filter is a text field. */
  options?: string[];
  type?: "date" | "number";
  /** It has no field of its own, and comes only in a link. */
  isFromLink?: true;
}

// biome-ignore format: one line each
export const FILTERS: Filter[] = [
  { name: "category", label: "Category", options: [...CATEGORIES, "summary"] },
  { name: "tags", label: "Tags" },
  { name: "entity", label: "Entity" },
  { name: "pinned", label: "Pinned", options: ["true", "false"] },
  { name: "certainty", label: "Certainty", options: ["verified", "likely", "uncertain"] },
  { name: "term", label: "Term", options: ["short", "long"] },
  { name: "emotion", label: "Emotion", options: ["joy", "pride", "frustration", "excitement", "concern", "relief", "curiosity", "satisfaction", "neutral"] },
  { name: "type", label: "Type", options: ["semantic", "episodic", "procedural", "emotional"] },
  { name: "after", label: "From", type: "date" },
  { name: "before", label: "Before", type: "date" },
  { name: "minImportance", label: "Importance from", type: "number", isFromLink: true },
  { name: "minConfidence", label: "Confidence from", type: "number", isFromLink: true },
  { name: "createdAfter", label: "Saved from", isFromLink: true },
  { name: "createdBefore", label: "Saved before", isFromLink: true },
  { name: "asOf", label: "As of", isFromLink: true },
];

export const NO_FILTERS = Object.fromEntries(FILTERS.map(({ name }) => [name, undefined]));

export function wordingOf({ name }: Filter, value: string): string {
  return name === "pinned" ? (value === "true" ? "yes" : "no") : value;
}

function parsed({ name, type }: Filter, value: string): unknown {
  if (name === "tags") return splitTags(value);
  if (name === "pinned") return value === "true";
  return type === "number" ? Number(value) : value;
}

/** The server checks the values, and its message names one that is wrong. */
export function filtersIn(params: URLSearchParams): Input<"browse"> {
  return Object.fromEntries(
    FILTERS.flatMap((filter) => {
      const value = params.get(filter.name)?.trim();
      return value ? [[filter.name, parsed(filter, value)]] : [];
    }),
  );
}
