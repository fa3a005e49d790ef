import { isDeepStrictEqual } from "node:util";
import { quote, TenaxError } from "../../model/errors.ts";
import type { Json } from "../../model/item.ts";

type Comparison = (held: unknown, given: unknown) => boolean;

const equals: Comparison = (held, given) => held === given || isDeepStrictEqual(held, given);
const isAmong: Comparison = (held, given) => Array.isArray(given) && given.some((each) => equals(held, each));
const numberOf = (value: unknown): number => (typeof value === "object" && value ? Number.NaN : Number(value));

const COMPARISONS = new Map<string, Comparison>([
  ["$eq", equals],
  ["$ne", (held, given) => !equals(held, given)],
  ["$gt", (held, given) => numberOf(held) > numberOf(given)],
  ["$gte", (held, given) => numberOf(held) >= numberOf(given)],
  ["$lt", (held, given) => numberOf(held) < numberOf(given)],
  ["$lte", (held, given) => numberOf(held) <= numberOf(given)],
  ["$in", isAmong],
  ["$nin", (held, given) => !isAmong(held, given)],
]);

function conditionsIn(wanted: unknown): [Comparison, unknown][] {
  const isObject = typeof wanted === "object" && wanted !== null && !Array.isArray(wanted);
  if (!isObject || !Object.keys(wanted).every((name) => name.startsWith("$"))) return [[equals, wanted]];
  return Object.entries(wanted).map(([name, given]) => {
    const comparison = COMPARISONS.get(name);
    if (comparison) return [comparison, given];
    const known = [...COMPARISONS.keys()].join(", ");
    throw new TenaxError("invalid_input", `filter has the unknown operator ${quote(name)}. Use one of: ${known}.`);
  });
}

export function filterTest(filter: Json = {}): (value: Json) => boolean {
  const fields = Object.entries(filter).map(([field, wanted]) => ({ field, conditions: conditionsIn(wanted) }));
  return (value) =>
    fields.every(({ field, conditions }) => {
      const held = Object.hasOwn(value, field) ? value[field] : undefined;
      return conditions.every(([holds, given]) => holds(held, given));
    });
}
