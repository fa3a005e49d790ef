// Items: JSON values under keys of the caller's own, as agent frameworks store them.
import * as z from "zod/mini";
import { lazy } from "../util/lazy.ts";
import * as field from "./fields.ts";
import { LIMITS } from "./limits.ts";

export type Json = Record<string, unknown>;

const MOST_LABELS = 32;

function survivesJson(value: unknown): boolean {
  if (typeof value === "number") return Number.isFinite(value);
  if (typeof value !== "object" || value === null) return value !== undefined;
  if (Array.isArray(value)) return Array.from(value).every(survivesJson);
  const isPlain = [Object.prototype, null].includes(Object.getPrototypeOf(value));
  return isPlain && Object.values(value).every((child) => child === undefined || survivesJson(child));
}

function hasUndefined(value: unknown): boolean {
  return typeof value === "object" && value !== null ? Object.values(value).some(hasUndefined) : value === undefined;
}

/** Not a record schema, which would drop a field named `__proto__`. */
function json(): z.ZodMiniType<Json, Json> {
  const isObject = (value: unknown): boolean => typeof value === "object" && value !== null && !Array.isArray(value);
  return z
    .unknown()
    .check(
      z.refine(isObject, { error: "must be a JSON object", abort: true }),
      z.refine(survivesJson, "must be plain JSON, without NaN, Infinity, class instances or gaps in lists"),
      z.meta({ type: "object" }),
    ) as z.ZodMiniType<Json, Json>;
}

// Unlike a name, these are neither trimmed nor normalised: two keys that differ at all are two items.
const path = () => field.list(field.note(LIMITS.nameBytes), MOST_LABELS);
const address = () => ({
  path: field.about('The labels that it is filed under, such as ["users", "ada"]', path()),
  key: field.about("Identifies it under its path", field.note(LIMITS.pathBytes)),
});
const prefix = () => field.withDefault("Only under this path", path(), []);

export const Item = lazy(() =>
  z.object({
    /** The memory that holds it. */
    id: z.string(),
    path: z.array(z.string()),
    key: z.string(),
    value: z.record(z.string(), z.unknown()),
    createdAt: z.string(),
    updatedAt: z.string(),
    /** From a search with a query, if the item matched it. */
    score: z.optional(z.number()),
  }),
);
export type Item = z.output<typeof Item>;
export type ItemAddress = Pick<Item, "path" | "key">;

export const PutItemsInput = lazy(() =>
  z.strictObject({
    namespace: field.namespace(),
    items: field.list(
      z.strictObject({
        ...address(),
        value: field.about("Replaces the earlier value. Null deletes the item", z.nullable(json())),
        index: field.optional(
          'The fields that a query finds it by, such as "notes[*].text". Default: all',
          field.names(),
        ),
      }),
      LIMITS.bulkItems,
    ),
  }),
);
export type PutItemsInput = z.output<typeof PutItemsInput>;

export const PutItemsResult = lazy(() => z.object({ stored: z.number(), deleted: z.number() }));
export type PutItemsResult = z.output<typeof PutItemsResult>;

export const GetItemInput = lazy(() => z.strictObject({ namespace: field.namespace(), ...address() }));
export type GetItemInput = z.output<typeof GetItemInput>;

export const GetItemResult = lazy(() => z.object({ item: z.nullable(Item) }));
export type GetItemResult = z.output<typeof GetItemResult>;

export const SearchItemsInput = lazy(() =>
  z.strictObject({
    namespace: field.namespace(),
    prefix: prefix(),
    filter: field.optional(
      "For each field, the value that it must have, or conditions: $eq, $ne, $gt, $gte, $lt, $lte, $in, $nin",
      // JSON would drop the condition, and the search would find everyone's items.
      json().check(
        z.refine((filter) => !hasUndefined(filter), "holds undefined. Give a value, or leave the field out"),
      ),
    ),
    query: field.optional("Puts the best matches first. Default: the oldest first", field.text(LIMITS.queryBytes)),
    limit: field.withDefault("How many items", field.count(0, LIMITS.results), 10),
    offset: field.withDefault("How many to skip", field.count(0, 2 ** 31 - 1), 0),
  }),
);
export type SearchItemsInput = z.output<typeof SearchItemsInput>;

export const ItemList = lazy(() => z.object({ items: z.array(Item) }));
export type ItemList = z.output<typeof ItemList>;

export const ItemPathsInput = lazy(() => z.strictObject({ namespace: field.namespace(), prefix: prefix() }));
export type ItemPathsInput = z.output<typeof ItemPathsInput>;

export const ItemPaths = lazy(() => z.object({ paths: z.array(z.array(z.string())) }));
export type ItemPaths = z.output<typeof ItemPaths>;
