// The address's parameters are the fields of `list`, under the same names.
import type { Input } from "../../api/client.ts";
import { formatTime } from "../../ui/format.ts";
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
  { name: "createdAfter", label: "Saved from", type: "date", isFromLink: true },
  { name: "createdBefore", label: "Saved before", type: "date", isFromLink: true },
  { name: "asOf", label: "As of", type: "date", isFromLink: true },
];

export const NO_FILTERS = Object.fromEntries(FILTERS.map(({ name }) => [name, undefined]));

const DAY = /^\d{4}-\d\d-\d\d$/;
const MOMENT = /^\d{4}-\d\d-\d\dT/;

/** YYYY-MM-DD in the browser's time zone, for a date field. */
export function dayOf(value: string): string {
  const time = new Date(value);
  if (!MOMENT.test(value) || Number.isNaN(+time)) return value.slice(0, 10);
  return new Date(+time - time.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}

/** The server would read a day in its own time zone. "As of" a day means once that day was over. */
function momentOf(name: Filter["name"], value: string): string {
  // Date rolls 30 February over into March, where the server names the mistake.
  if (!DAY.test(value) || new Date(value).toJSON()?.slice(0, 10) !== value) return value;
  const start = new Date(`${value}T00:00`);
  return new Date(name === "asOf" ? start.setHours(24) - 1 : start).toISOString();
}

export function wordingOf({ name, type }: Filter, value: string): string {
  if (type === "date" && MOMENT.test(value) && Date.parse(value)) return formatTime(value);
  return name === "pinned" ? (value === "true" ? "yes" : "no") : value;
}

function parsed({ name, type }: Filter, value: string): unknown {
  if (name === "tags") return splitTags(value);
  if (name === "pinned") return value === "true";
  if (type === "date") return momentOf(name, value);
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
