// Counts memories by the days of a caller's time zone. The counts that the store keeps are by UTC's days.
import type { MemoryReader } from "../../store/store.ts";
import { DAY_MS, toIso } from "../../text/dates.ts";
import { inTurn } from "../../util/async.ts";

/** The day, as YYYY-MM-DD, and the time of day in milliseconds, that a zone's clocks show at a moment. */
type WallClock = (time: number) => { day: string; sinceMidnight: number };

/** Undefined for a zone that is not known here: a browser may know newer ones. */
export function wallClockOf(timeZone: string): WallClock | undefined {
  let format: Intl.DateTimeFormat;
  try {
    format = new Intl.DateTimeFormat("en", { timeZone, timeZoneName: "longOffset" });
  } catch {
    return undefined;
  }
  return (time) => {
    const [, sign, hours = 0, minutes = 0] = /GMT([+-])(\d\d):(\d\d)/.exec(format.format(time)) ?? [];
    const local = time + (sign === "-" ? -1 : 1) * (Number(hours) * 60 + Number(minutes)) * 60_000;
    const day = toIso(local).slice(0, 10);
    return { day, sinceMidnight: local - Date.parse(day) };
  };
}

/** The active memories by the day on which they were saved. It takes a pass over them, unless the days are UTC's. */
export async function byLocalDay(
  readers: readonly MemoryReader[],
  byUtcDay: ReadonlyMap<string, number>,
  clock: WallClock,
): Promise<[day: string, count: number][]> {
  // The times in UTC at which the zone's days start: one for each offset that it had on those days.
  const bounds = [...byUtcDay.keys()].flatMap((day) => [Date.parse(day), Date.parse(day) + DAY_MS]);
  const midnights = bounds.map((time) => toIso(DAY_MS - clock(time).sinceMidnight).slice(11, 16));
  const cuts = [...new Set(midnights)].filter((time) => time !== "00:00");
  if (cuts.length === 0) return [...byUtcDay];
  const parts = await inTurn(readers, (memories) => memories.countsByPartOfDay(cuts));
  return parts.flat().map(({ from, count }) => [clock(Date.parse(from)).day, count]);
}
