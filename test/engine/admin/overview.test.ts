import fc from "fast-check";
import { expect, it } from "vitest";
import { growthOf } from "../../../src/engine/admin/overview.ts";
import { everythingIn, open } from "../../support/helpers.ts";
import { exported, live, lives } from "../../support/lives.ts";
import { freshDatabaseUrl } from "../../support/postgres.ts";

const ALL = { allProjects: true };

async function expectPlainCounts(tenax) {
  const { memories, total } = await tenax.list({ ...ALL, status: "all", limit: 1000 });
  const active = memories.filter(({ status }) => status === "active");
  const by = (key, among = active) => {
    const counts = {};
    for (const value of among.map(key)) if (value !== null) counts[value] = (counts[value] ?? 0) + 1;
    return counts;
  };
  const named = (shares) => Object.fromEntries(shares.map(({ name, count }) => [name, count]));
  const having = (test) => active.filter(test).length;
  const figures = await tenax.overview(ALL);
  expect(total).toBe(memories.length);
  expect(figures.byStatus).toEqual({ active: 0, superseded: 0, archived: 0, ...by(({ status }) => status, memories) });
  expect(figures.byTerm).toEqual({ short: 0, long: 0, ...by(({ term }) => term) });
  expect(named(figures.categories)).toEqual(by(({ category }) => category));
  expect(named(figures.emotions)).toEqual(by(({ emotion }) => emotion));
  expect([figures.pinned, figures.growth.at(-1).total]).toEqual([having(({ pinned }) => pinned), active.length]);
  expect(figures.confidence).toEqual(
    Array.from({ length: 10 }, (_, step) =>
      having(({ confidence }) => confidence >= step / 10 && (step === 9 || confidence < (step + 1) / 10)),
    ),
  );
  const filters = [
    ...[{ category: "decision" }, { emotion: "neutral" }, { term: "short" }, { pinned: false }, { type: "semantic" }],
    ...[{ certainty: "likely" }, { minConfidence: 0.7 }, { minConfidence: 0.75 }, { pinned: true, term: "short" }],
  ];
  for (const filter of filters) {
    const page = await tenax.list({ ...ALL, ...filter, limit: 1000 });
    expect(page.total, JSON.stringify(filter)).toBe(page.memories.length);
  }
}

it("gives what a plain count gives each viewer, after every kind of write", async () => {
  const opened = async () => open({ databaseUrl: await freshDatabaseUrl() });
  await fc.assert(
    fc.asyncProperty(lives, async (history) => {
      const [tenax, copy] = [await opened(), await opened()];
      await live(tenax, history);
      const steps = [0, 0.1, 0.3, 0.59, 0.6, 0.7, 0.72, 0.9, 1];
      const { results } = await tenax.saveMany({
        namespace: "shop",
        memories: steps.map((confidence, n) => ({
          content: `Thrilled that ${"abcdefghi"[n].repeat(5)} works`,
          confidence,
        })),
      });
      const ids = results.map(({ id }) => id);
      const writes = [
        () => tenax.update({ id: ids[0], category: "recipe", visibility: "private", confidence: 0.5 }),
        () => tenax.pin({ id: ids[1] }),
        async () => copy.import({ path: (await exported(tenax)).path }),
        () => tenax.supersede({ id: ids[2], by: ids[3] }).then(() => tenax.purge({ id: ids[3] })),
        () => tenax.forgetMany({ namespace: "shop", category: "decision" }),
        () => tenax.purge({ namespace: "shop", archived: true }),
        () => tenax.deleteNamespace({ namespace: "shop", force: true }),
      ];
      for (const write of writes) {
        await write();
        await expectPlainCounts(tenax);
        await expectPlainCounts(tenax.as({ agent: "another" }));
      }
      await expectPlainCounts(copy);
    }),
    { seed: 7, numRuns: 2 },
  );
});

it("keeps no purged category among its counts", async () => {
  const tenax = await open();
  await tenax.purge({ id: (await tenax.save({ content: "A note", category: "zanzibar" })).id });
  expect(everythingIn(tenax.home)).not.toContain("zanzibar");
});

it("reports the latest activity of all projects, without turns", async () => {
  let now = Date.parse("2026-03-01T10:00:00Z");
  const tenax = await open({ clock: () => new Date(now++) });
  const { id } = await tenax.save({ namespace: "shop", content: "Redis holds the cache", agent: "codex" });
  await tenax.startSession({ namespace: "docs", agent: "gemini", intent: "Write the guide" });
  await tenax.pin({ id });
  await tenax.ingest({ namespace: "shop", session: "s", turns: [{ content: "Hello" }] });
  expect(await tenax.overview(ALL)).toMatchObject({
    ...{ sessions: 1, turns: 1, savedThisWeek: 1 },
    activity: [
      { action: "pinned", recordId: id, text: "Redis holds the cache" },
      { action: "added", recordType: "session", namespace: "docs", agent: "gemini", text: "Write the guide" },
      { action: "added", recordId: id, agent: "codex" },
    ],
  });
});

it("counts by the days of a time zone, across a change of its clocks", async () => {
  let now = "2026-04-01T00:00:00Z";
  const tenax = await open({ namespace: "shop", databaseUrl: await freshDatabaseUrl(), clock: () => new Date(now) });
  // On Chatham Island, 5 April 2026 lasts from 10:15 UTC on the 4th to 11:15 UTC on the 5th.
  const times = {
    "Ada joined": "04T10:14",
    "Grace left": "04T10:15",
    "Alan spoke": "05T11:14",
    "Linus wrote": "05T11:15",
  };
  for (const [content, time] of Object.entries(times)) {
    now = `2026-04-${time}:00Z`;
    await tenax.save({ content });
  }
  const added = async (timeZone) =>
    (await tenax.overview({ timeZone, days: 3 })).growth.map(({ day, added }) => `${day.slice(8)}: ${added}`);
  expect(await added("Pacific/Chatham")).toEqual(["04: 1", "05: 2", "06: 1"]);
  expect(await added("Pacific/Pago_Pago")).toEqual(["03: 2", "04: 0", "05: 2"]);
  for (const zone of ["UTC", "Etc/Unknown", undefined]) expect(await added(zone)).toEqual(["03: 0", "04: 2", "05: 2"]);
});

it("gives growth in a bounded number of periods, and loses no memory to a strange date", () => {
  const now = new Date("2026-03-01T23:00:00Z");
  const days = new Map(Object.entries({ "1970-01-01": 1, "2026-02-28": 2, "2026-03-01": 4, "2099-01-01": 8 }));
  expect(growthOf(days, now, 2)).toEqual([
    { day: "2026-02-28", added: 2, total: 3 },
    { day: "2026-03-01", added: 12, total: 15 },
  ]);
  const whole = growthOf(days, now);
  expect([whole.length, whole.at(-1)]).toEqual([120, { day: "2026-03-01", added: 14, total: 15 }]);
});
