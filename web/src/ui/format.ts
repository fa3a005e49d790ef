import { LIMITS } from "../../../src/model/limits.ts";

const SECONDS = { minute: 60, hour: 3600, day: 86_400 };

const relative = new Intl.RelativeTimeFormat("en", { numeric: "auto" });

export const formatCount = new Intl.NumberFormat("en").format;
export const formatShare = new Intl.NumberFormat("en", { style: "percent" }).format;

export const formatDate = (iso: string): string => new Date(iso).toLocaleDateString("en", { dateStyle: "medium" });

export const formatTime = (iso: string): string =>
  new Date(iso).toLocaleString("en", { dateStyle: "medium", timeStyle: "short" });

/** "3 hours ago" within a day, and past that the date. */
export function formatAge(iso: string): string {
  const seconds = (Date.parse(iso) - Date.now()) / 1000;
  if (Math.abs(seconds) >= SECONDS.day) return formatDate(iso);
  const unit = (["hour", "minute"] as const).find((each) => Math.abs(seconds) >= SECONDS[each]);
  return unit ? relative.format(Math.trunc(seconds / SECONDS[unit]), unit) : "just now";
}

export const counted = (count: number, one: string, many = `${one}s`): string =>
  `${formatCount(count)} ${count === 1 ? one : many}`;

/** For a count of a memory's tellings. Only so many are kept, so past that there may have been more. */
export const formatTellings = (count: number): string => `${formatCount(count)}${count > LIMITS.sources ? "+" : ""}`;

export const withRedaction = (done: string, result?: { redacted?: true }): string =>
  result?.redacted ? `${done} A secret was taken out.` : done;
