import type { ParsedComponents, ParsedResult } from "chrono-node";
import { quote, TenaxError } from "../model/errors.ts";

export const DAY_MS = 86_400_000;

/** A stretch of time in epoch milliseconds, its end excluded. "Since" and "before" leave one side infinite. */
export interface Period {
  start: number;
  end: number;
  /** The moment that it stands for as a value, where that is not its start: "a year ago". */
  point?: number;
}

type Unit = "moment" | "day" | "week" | "month" | "quarter" | "year";

const MONTH =
  "jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?";
const PREPOSITION = "in|on|of|during|since|after|before|until|from|between|last|this|early|late|mid";

/** The parser takes 100 ms to load and finds dates in "may", "sat" and "300 ms", so it sees only text that passes this. */
const DATE_LIKE = new RegExp(
  [
    "\\b(?:today|yesterday|tomorrow|tonight|(?:mon|tues|wednes|thurs|fri|satur|sun)day)\\b",
    "\\b(?:day|week|month|year|hour)s? ago\\b",
    "\\b(?:last|past|this|next) (?:\\w+ )?(?:morning|afternoon|evening|night|hour|day|week|weekend|month|quarter|year)s?\\b",
    `\\b(?:${PREPOSITION}) (?:${MONTH})\\b`,
    `\\b(?:${MONTH})\\.?,? \\d|\\b\\d\\d?(?:st|nd|rd|th)? (?:${MONTH})\\b`,
    "\\b\\d{4}[-/]\\d\\d[-/]\\d\\d",
  ].join("|"),
);
/** Compiling that takes milliseconds in turn, and this lets most queries skip it. */
const COULD_BE_DATE =
  /\d|day|night|mor[nr]|noon|even|hour|week|month|quarter|year|\b(?:jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)/i;
const BARE_YEAR = /\b(?:in|of|during|since|after|before|until) ((?:19|20)\d\d)\b(?![-/.]\d)/i;
const ISO_TIME = /^(\d{4})(?:-(\d\d)(?:-(\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|[+-]\d\d(?::?\d\d)?)?)?)?)?$/i;
const DAY_OR_MONTH_FIRST = /\b(0?[1-9]|1[0-2])[-/.](?!\1\b)(0?[1-9]|1[0-2])[-/.]\d{2,4}\b/;

/** Calendar periods are those of the local time zone, and a week starts on Monday. */
function periodAround(date: Date, unit: Unit): Period {
  const [year, month, day] = [date.getFullYear(), date.getMonth(), date.getDate()];
  const monday = day - ((date.getDay() + 6) % 7);
  const boundary = (step: number): number => {
    if (unit === "moment") return date.getTime() + step;
    if (unit === "year") return new Date(year + step, 0).getTime();
    if (unit === "quarter") return new Date(year, month - (month % 3) + 3 * step).getTime();
    if (unit === "month") return new Date(year, month + step).getTime();
    return new Date(year, month, unit === "week" ? monday + 7 * step : day + step).getTime();
  };
  return { start: boundary(0), end: boundary(1) };
}

function unitOf(components: ParsedComponents, phrase: string): Unit {
  if (components.isCertain("hour")) return "moment";
  const named = /\b(week|month|quarter|year)s?\b/i.exec(phrase)?.[1]?.toLowerCase() as Unit | undefined;
  if (components.isCertain("weekday")) return "day";
  if (named) return named;
  if (components.isCertain("day")) return "day";
  return components.isCertain("month") ? "month" : "day";
}

/** Memories are about the past, so "January" and "Tuesday" mean the latest one. */
function latestDate(components: ParsedComponents, phrase: string, now: Date): Date {
  const date = components.date();
  if (/\b(?:next|this|tomorrow|tonight|today)\b/i.test(phrase) || components.isCertain("year")) return date;
  if (components.isCertain("month")) {
    date.setFullYear(now.getFullYear());
    if (periodAround(date, unitOf(components, phrase)).start > now.getTime()) date.setFullYear(now.getFullYear() - 1);
  } else if (components.isCertain("weekday") && periodAround(date, "day").start > now.getTime()) {
    date.setDate(date.getDate() - 7);
  }
  return date;
}

const HALF_OF: Partial<Record<Unit, number>> = {
  week: 3 * DAY_MS,
  month: 15 * DAY_MS,
  quarter: 45 * DAY_MS,
  year: 182 * DAY_MS,
};

function periodOf({ start, end, text }: ParsedResult, now: Date): Period {
  const reachesNow = /\bpast\b|\blast \w+ (?:hour|day|week|month|year)s\b/i.test(text);
  if (reachesNow) return { start: start.date().getTime(), end: now.getTime() + 1 };
  const point = start.date().getTime();
  const leeway = /\bago\b/i.test(text) && HALF_OF[unitOf(start, text)];
  if (leeway) return { start: point - leeway, end: point + leeway, point };
  const around = (components: ParsedComponents): Period =>
    periodAround(latestDate(components, text, now), unitOf(components, text));
  return { start: around(start).start, end: around(end ?? start).end };
}

const WEEKDAYS = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"];

/** The phrases that the parser reads otherwise than people mean them, spelt out as dates. */
function spelledOut(text: string, now: Date): string {
  const day = (time: number): string => localDay(toIso(time + DAY_MS / 2));
  const lastMonday = periodAround(now, "week").start - 7 * DAY_MS;
  const thisMonth = now.toDateString().slice(4, 7);
  return text
    .replace(/\bbetween (.{3,30}?) and /i, "from $1 to ")
    .replace(/\blast weekend\b/i, `${day(lastMonday + 5 * DAY_MS)} to ${day(lastMonday + 6 * DAY_MS)}`)
    .replace(/\b(mon|tue|wed|thu|fri|sat|sun)[a-z]{0,3}day (?:of )?last week\b/i, (_, name: string) =>
      day(lastMonday + WEEKDAYS.indexOf(name.toLowerCase()) * DAY_MS),
    )
    .replace(new RegExp(`\\blast (?=${thisMonth})(${MONTH})\\b`, "i"), `$1 ${now.getFullYear() - 1}`);
}

function openedBy(lead: string, period: Period): Period {
  if (/\b(?:since|after) $/i.test(lead)) return { start: period.start, end: Infinity };
  if (/\buntil $/i.test(lead)) return { start: -Infinity, end: period.end };
  // "The week before 3 May" is near that day; only a bare "before" reaches all the way back.
  if (/\b(?:day|week|weekend)s? before $/i.test(lead)) return { start: period.start - 7 * DAY_MS, end: period.end };
  return /\bbefore $/i.test(lead) ? { start: -Infinity, end: period.start } : period;
}

export interface DateMention {
  period: Period;
  /** The text without the words that named the date. */
  rest: string;
}

async function parse(text: string, now: Date, accept: (phrase: string) => boolean): Promise<DateMention | undefined> {
  const { casual } = await import("chrono-node/en");
  const ranged = spelledOut(text, now);
  for (const result of casual.parse(ranged, now)) {
    const lead = ranged.slice(0, result.index);
    if (!accept(`${/\w+ $/.exec(lead.slice(-12))?.[0] ?? ""}${result.text}`)) continue;
    const rest = lead.replace(/\b(?:since|last) $/i, "") + ranged.slice(result.index + result.text.length);
    return { period: openedBy(lead, periodOf(result, now)), rest };
  }
  return undefined;
}

function bareYear(text: string): DateMention | undefined {
  const match = BARE_YEAR.exec(text);
  if (!match) return undefined;
  const period = openedBy(match[0].slice(0, -4), periodAround(new Date(Number(match[1]), 0), "year"));
  return { period, rest: text.replace(BARE_YEAR, "") };
}

/** The first date or period that a query names. */
export async function findDate(text: string, now: Date): Promise<DateMention | undefined> {
  if (!COULD_BE_DATE.test(text)) return undefined;
  const looksLikeDate = (phrase: string): boolean => DATE_LIKE.test(phrase.toLowerCase());
  return (looksLikeDate(text) ? await parse(text, now, looksLikeDate) : undefined) ?? bareYear(text);
}

function isoPeriod([, year, month, day, clock, zone = ""]: RegExpExecArray): Period | undefined {
  const calendar = `${year}-${month ?? "01"}-${day ?? "01"}`;
  // Date rolls 30 February over into March.
  if (new Date(calendar).toJSON()?.slice(0, 10) !== calendar) return undefined;
  const date = new Date(`${calendar}T${clock ?? "00:00"}${zone.length === 3 ? `${zone}:00` : zone.toUpperCase()}`);
  const unit = clock ? "moment" : day ? "day" : month ? "month" : "year";
  return periodAround(date, unit);
}

async function spokenPeriod(value: string, now: Date): Promise<Period | undefined> {
  if (DAY_OR_MONTH_FIRST.test(value)) {
    throw new TenaxError(
      "invalid_input",
      `${quote(value)} could have the day or the month first. Write it as YYYY-MM-DD.`,
    );
  }
  // The parser takes a lone "May" for a verb.
  const mention = (await parse(value.replace(/^may$/i, "in May"), now, () => true)) ?? bareYear(value);
  const leftOver = mention?.rest.replace(/\b(?:in|on|at|the|from|during|after|before|until)\b/gi, "").trim();
  return leftOver ? undefined : mention?.period;
}

/** Reads a value that must be a date or period and nothing else, in ISO form or in words. */
export async function readPeriod(value: string, now: Date): Promise<Period> {
  const iso = ISO_TIME.exec(value);
  const period = iso ? isoPeriod(iso) : await spokenPeriod(value, now);
  if (period && period.start < period.end) return period;
  throw new TenaxError(
    "invalid_input",
    `${quote(value)} is not a date. Use an ISO time such as 2026-03-01T09:30:00Z, or words such as "last Tuesday".`,
  );
}

const EARLIEST = Date.parse("0000-01-01T00:00:00Z");
const LATEST = Date.parse("9999-12-31T23:59:59Z");

/** Stored times are compared as text, which holds only while the year has four digits. */
export function toIso(time: number): string {
  return new Date(Math.min(Math.max(time, EARLIEST), LATEST)).toISOString();
}

/** The ISO time at which the named date or period starts. */
export async function readTime(value: string, now: Date): Promise<string> {
  const { start, end, point } = await readPeriod(value, now);
  return toIso(point ?? (Number.isFinite(start) ? start : end));
}

/** YYYY-MM-DD in the local time zone. */
export function localDay(iso: string): string {
  const date = new Date(iso);
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}

/** A time in the future has an age of zero. */
export function ageInDays(iso: string, now: Date): number {
  return Math.max(0, now.getTime() - Date.parse(iso)) / DAY_MS;
}
