// Dates as people and spreadsheets write them. One without a zone is UTC.
import { strict } from "chrono-node/en";
import { quote, TenaxError } from "../model/errors.ts";
import { DAY_MS } from "../text/dates.ts";
import type { ReadOptions } from "./source.ts";

type Order = NonNullable<ReadOptions["dateOrder"]>;

const LONGEST = 80;
const YEAR_FIRST = /^(\d{4})(?:[-/.年] ?(\d\d?)(?:[-/.月] ?(\d\d?)日?|月)?)?(?:(?:T|,? )(\d.*))?$/i;
const YEAR_LAST = /^(\d\d?)[-/.] ?(\d\d?)[-/.] ?(\d{4}|\d\d)(?:(?:T|,? )(\d.*))?$/i;
const COMPACT = /^((?:19|20)\d\d)(\d\d)(\d\d)(?:T?(\d\d)(\d\d)(\d\d)(Z)?)?$/;
const CLOCK = /^(\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d+))?)? ?(?:([ap])m)? ?(?:Z|UTC|GMT)? ?(?:([+-])(\d\d):?(\d\d)?)?$/i;
const MONTH_NAME = /(?<![a-z])(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)/i;
const SPREADSHEET_EPOCH = Date.UTC(1899, 11, 30);

const two = (digits: string | number): string => String(digits).padStart(2, "0");

/** Since midnight in UTC. */
function millisecondsOf(clock: string): number {
  const [, hour, minute, second = 0, fraction = "", half, sign, zoneHour = 0, zoneMinute = 0] = CLOCK.exec(clock) ?? [];
  if (Number(hour) > (half ? 12 : 23) || Number(minute) > 59 || Number(second) > 59) return Number.NaN;
  const hours = half ? (Number(hour) % 12) + (half.toLowerCase() === "p" ? 12 : 0) : Number(hour);
  const zone = (sign === "-" ? -1 : 1) * (Number(zoneHour) * 60 + Number(zoneMinute));
  return ((hours * 60 + Number(minute) - zone) * 60 + Number(second)) * 1000 + Number(`${fraction}000`.slice(0, 3));
}

function timeOf(year: string, month = "1", day = "1", clock?: string): number {
  const calendar = `${year}-${two(month)}-${two(day)}`;
  const midnight = new Date(calendar);
  // Date rolls 30 February over into March.
  if (midnight.getUTCDate() !== Number(day)) return Number.NaN;
  const time = midnight.getTime() + (clock ? millisecondsOf(clock) : 0);
  // What is left is a zone by its name, such as CET.
  return clock && /[a-z]{3}$/i.test(clock) && Number.isNaN(time) ? timeInWords(`${calendar} ${clock}`) : time;
}

/** Words such as "yesterday" are no date, since nothing says when they were written. */
function timeInWords(text: string): number {
  const bare = text.replace(/^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? | \([^()]*\)$/gi, "");
  const [found] = strict.parse(bare.replace(/^[a-z]+\.?,? \d{4}$/i, "1 $&"), { instant: new Date(0), timezone: 0 });
  if (!found || found.end || found.index > 0 || !bare.endsWith(found.text.slice(-4))) return Number.NaN;
  const { start } = found;
  if (!start.isCertain("year") || !start.isCertain("day")) return Number.NaN;
  if (start.isCertain("hour")) return start.date().getTime();
  return timeOf(String(start.get("year")), String(start.get("month")), String(start.get("day")));
}

/** A spreadsheet's days, or the seconds or milliseconds since 1970, told apart by their size. */
function timeOfNumber(number: number): number {
  if (number >= 20_000 && number < 80_000) return SPREADSHEET_EPOCH + Math.round((number * DAY_MS) / 1000) * 1000;
  if (number >= 1e8 && number < 1e10) return Math.round(number * 1000);
  return number >= 1e11 && number < 1e13 ? number : Number.NaN;
}

function textOf(value: unknown): string {
  const text = typeof value === "string" || typeof value === "number" ? String(value) : "";
  return text.length > LONGEST ? "" : text.normalize("NFKC").replace(/\s+/g, " ").trim();
}

/** The day and month order that a date implies: "either" for 01/02/2026, and undefined where none is needed. */
function orderOf(text: string): Order | "either" | undefined {
  const [first = 0, second = 0] = YEAR_LAST.exec(text)?.slice(1, 3).map(Number) ?? [];
  if (first === second || Math.min(first, second) < 1 || Math.min(first, second) > 12) return undefined;
  if (first > 31 || second > 31) return undefined;
  return first > 12 ? "dmy" : second > 12 ? "mdy" : "either";
}

export function isAmbiguous(value: unknown): boolean {
  return typeof value === "string" && !/^\d{4}/.test(value) && orderOf(textOf(value)) === "either";
}

/** The dates of one input. */
export class Dates {
  readonly #given: Order | undefined;
  readonly #shown = new Set<Order>();

  constructor(given: Order | undefined) {
    this.#given = given;
  }

  /** A date such as 25/12/2026 settles the order of the others. */
  witness(value: unknown): void {
    const order = orderOf(textOf(value));
    if (order === "dmy" || order === "mdy") this.#shown.add(order);
  }

  /** As an ISO time. Undefined for what is no date. */
  read(value: unknown, position: string): string | undefined {
    const date = new Date(this.#timeOf(textOf(value), position));
    return date.getUTCFullYear() >= 0 && date.getUTCFullYear() <= 9999 ? date.toISOString() : undefined;
  }

  #timeOf(text: string, position: string): number {
    const [, year, month, day, clock] = YEAR_FIRST.exec(text) ?? [];
    if (year) return clock && !day ? Number.NaN : timeOf(year, month, day, clock);
    const compact = COMPACT.exec(text);
    if (compact)
      return timeOf(compact[1] as string, compact[2], compact[3], compact[4] && compact.slice(4, 7).join(":"));
    if (/^\d+(?:[.,]\d+)?$/.test(text)) return timeOfNumber(Number(text.replace(",", ".")));
    const [, first, second, last, time] = YEAR_LAST.exec(text) ?? [];
    if (!last) return MONTH_NAME.test(text) ? timeInWords(text) : Number.NaN;
    const fullYear = last.length === 4 ? last : `${Number(last) < 69 ? 20 : 19}${last}`;
    const order = orderOf(text);
    const isDayFirst = (order === "either" ? this.#order(text, position) : order) === "dmy";
    return isDayFirst ? timeOf(fullYear, second, first, time) : timeOf(fullYear, first, second, time);
  }

  #order(text: string, position: string): Order {
    const order = this.#given ?? (this.#shown.size === 1 ? [...this.#shown][0] : undefined);
    if (order) return order;
    const date = `${quote(text.split(/[T,]| \d+:/i, 1)[0] ?? "")} (${position})`;
    const others = this.#shown.size > 1 ? ", and the other dates have it both ways" : "";
    throw new TenaxError(
      "invalid_input",
      `${date} could have the day or the month first${others}. Give --date-order dmy or --date-order mdy.`,
    );
  }
}
