import { describe, expect, it } from "vitest";
import { findDate, readTime } from "../../src/text/dates.ts";

const thursday = new Date("2026-11-19T15:00:00Z");
const day = (time: number) => (Number.isFinite(time) ? new Date(time).toISOString().slice(0, 10) : "open");

describe("a date in a query", () => {
  it.each([
    ["what broke yesterday?", "2026-11-18", "2026-11-19"],
    ["what did we decide last Tuesday", "2026-11-17", "2026-11-18"],
    ["the outage on Friday", "2026-11-13", "2026-11-14"],
    ["changes since January", "2026-01-01", "open"],
    ["what happened in December", "2025-12-01", "2026-01-01"],
    ["what happened in May", "2026-05-01", "2026-06-01"],
    ["incidents in March 2026", "2026-03-01", "2026-04-01"],
    ["decisions last week", "2026-11-09", "2026-11-16"],
    ["releases last month", "2026-10-01", "2026-11-01"],
    ["anything this year", "2026-01-01", "2027-01-01"],
    ["the crash this morning", "2026-11-19", "2026-11-20"],
    ["goals last quarter", "2026-07-01", "2026-10-01"],
    ["the launch last November", "2025-11-01", "2025-12-01"],
    ["what I did last weekend", "2026-11-14", "2026-11-16"],
    ["on Tuesday last week", "2026-11-10", "2026-11-11"],
    ["two weeks ago", "2026-11-02", "2026-11-08"],
    ["3 days ago", "2026-11-16", "2026-11-17"],
    ["in the past 2 weeks", "2026-11-05", "2026-11-19"],
    ["what went wrong on 2026-09-14", "2026-09-14", "2026-09-15"],
    ["the trip on 7 July, 2023", "2023-07-07", "2023-07-08"],
    ["between March 3 and March 9", "2026-03-03", "2026-03-10"],
    ["rules before June", "open", "2026-06-01"],
    ["where did she live in 2021?", "2021-01-01", "2022-01-01"],
  ])("%s", async (query, start, end) => {
    const { period } = (await findDate(query, thursday)) ?? {};
    expect([day(period.start), day(period.end)]).toEqual([start, end]);
  });

  it.each(["this may time out after 300 ms", "it sat in the queue", "listen on port 2048", "upgrade to 3.2.1 now"])(
    "is not in: %s",
    async (query) => {
      expect(await findDate(query, thursday)).toBeUndefined();
    },
  );
});

describe("a date as a value", () => {
  it.each([
    ["2026-03-01T09:30:00+02:00", "2026-03-01T07:30:00.000Z"],
    ["2026-03-01 09:30", "2026-03-01T09:30:00.000Z"],
    ["2026-03-01T09:30:00.123456789+00:00", "2026-03-01T09:30:00.123Z"],
    ["2026-03", "2026-03-01T00:00:00.000Z"],
    ["2026/03/01", "2026-03-01T00:00:00.000Z"],
    ["1 March 2026", "2026-03-01T00:00:00.000Z"],
    ["25/03/2026", "2026-03-25T00:00:00.000Z"],
    ["May", "2026-05-01T00:00:00.000Z"],
    ["yesterday", "2026-11-18T00:00:00.000Z"],
    ["last Tuesday", "2026-11-17T00:00:00.000Z"],
    ["a year ago", "2025-11-19T15:00:00.000Z"],
    ["2 hours ago", "2026-11-19T13:00:00.000Z"],
  ])("reads %s", async (value, iso) => expect(await readTime(value, thursday)).toBe(iso));

  it.each(["2026-02-30", "2026-13-01", "2026-03-01T25:00", "soon", "yesterday or so", "1772357400"])(
    "refuses %s",
    async (value) => {
      await expect(readTime(value, thursday)).rejects.toThrow(/is not a date/);
    },
  );

  it("does not guess between day and month", async () => {
    await expect(readTime("01/02/2026", thursday)).rejects.toThrow(/day or the month first/);
  });
});
