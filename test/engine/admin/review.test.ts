import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { SqliteQueryCompiler } from "kysely";
import { describe, expect, it, vi } from "vitest";
import { loadBinding } from "../../../src/providers/system/sqlite.ts";
import { contentsOf, git, open, repository } from "../../support/helpers.ts";
import { freshDatabaseUrl } from "../../support/postgres.ts";

async function inbox(options = {}) {
  const time = { now: Date.parse("2026-03-01T10:00:00Z") };
  const clock = () => {
    time.now += 1000;
    return new Date(time.now);
  };
  const tenax = await open({ databaseUrl: await freshDatabaseUrl(), clock, ...options });
  return {
    tenax,
    time,
    save: async (content, more = {}) => (await tenax.save({ content, ...more })).id,
    current: async () => contentsOf((await tenax.list()).memories).sort(),
    retired: async () => (await tenax.listForReview()).supersessions.map(({ retired }) => retired.content),
    flagged: async () => (await tenax.listForReview()).flagged.map(({ memory, flags }) => [memory.content, ...flags]),
    /** Gives the way back. */
    async settle(ids, verdict, content?) {
      const { undo } = await tenax.settleReview({ ids, verdict, content });
      return async () => {
        for (const each of undo) await tenax.undo(each);
      };
    },
  };
}

describe("a supersession", () => {
  const [OLD, NEW] = ["The request timeout is 10 seconds", "The request timeout is 45 seconds"];

  it("leaves the inbox by each verdict, and is back as it was after undo", async () => {
    const { save, settle, current, retired } = await inbox();
    const id = await save(OLD);
    await save(NEW);
    for (const [verdict, left] of Object.entries({ accept: [NEW], keep_both: [OLD, NEW], keep_retired: [OLD] })) {
      const takeBack = await settle([id], verdict);
      expect([await retired(), await current()], verdict).toEqual([[], left]);
      await takeBack();
      expect([await retired(), await current()], verdict).toEqual([[OLD], [NEW]]);
    }
  });

  it("is not listed when someone asked for it, or after 30 days", async () => {
    const { save, retired, time } = await inbox();
    await save("Deploys go out from the release train", { supersedes: await save("Anyone may ship at any hour") });
    await save(OLD);
    await save(NEW);
    expect(await retired()).toEqual([OLD]);
    time.now += 31 * 86_400_000;
    expect(await retired()).toEqual([]);
  });

  it("is listed when the LLM settled a conflict so, and not when a person did", async () => {
    const { tenax, save, retired } = await inbox();
    const model = tenax.as({ agent: "llm:test" });
    await save("Use Jest for unit tests");
    await save("Use Vitest for unit tests");
    const resolution = { id: (await tenax.listConflicts()).conflicts[0].id, strategy: "keep_newer" } as const;
    const { change } = await tenax.resolveConflict(resolution);
    expect(await retired()).toEqual([]);
    await tenax.undo({ change });
    await model.resolveConflict(resolution);
    expect(await retired()).toEqual(["Use Jest for unit tests"]);
  });

  it("is accepted with others all or none, and a verdict of the wrong kind is refused", async () => {
    const { save, settle, retired } = await inbox();
    const ids = [await save(OLD), await save(NEW), await save("The request timeout is 60 seconds")];
    await expect(settle(ids, "accept")).rejects.toThrow(/is not superseded/);
    await expect(settle([ids[0]], "keep_retired")).rejects.toThrow(/is superseded by/);
    await expect(settle([ids[0]], "confirm", "Other")).rejects.toThrow(/is superseded by/);
    await expect(settle([ids[2]], "archive", "Other")).rejects.toThrow(/content is for confirm/);
    const takeBack = await settle(ids.slice(0, 2), "accept");
    expect(await retired()).toEqual([]);
    await takeBack();
    expect(await retired()).toEqual([NEW, OLD]);
  });
});

it("feedback, an agent's flag and low confidence each flag a memory, until it is confirmed, corrected or archived", async () => {
  const { tenax, save, settle, flagged, current } = await inbox();
  const ids = [
    await save("Invoices are rounded down"),
    await save("Refunds need a manager", { tags: ["money", "review:no source"] }),
    await save("Maybe the queue drops messages"),
  ];
  await tenax.giveFeedback({ id: await save("Logs are kept for a year"), kind: "ignored" });
  await tenax.giveFeedback({ id: ids[0], kind: "corrected" });
  const [before, texts] = [await flagged(), await current()];
  expect(before).toEqual([
    ["Refunds need a manager", { kind: "review", note: "no source" }],
    ["Invoices are rounded down", { kind: "corrected" }],
    ["Maybe the queue drops messages", { kind: "uncertain" }],
  ]);
  for (const verdict of ["confirm", "archive"]) {
    const takeBack = await settle(ids, verdict);
    expect([await flagged(), (await current()).length]).toEqual([[], verdict === "confirm" ? 4 : 1]);
    await takeBack();
    expect(await flagged()).toEqual(before);
  }
  const takeBack = await settle([ids[2]], "confirm", "The queue drops messages past 1 MB");
  expect([await flagged(), await current()]).toEqual([
    before.slice(0, 2),
    expect.arrayContaining(["The queue drops messages past 1 MB"]),
  ]);
  await takeBack();
  expect([await flagged(), await current()]).toEqual([before, texts]);

  await settle(ids, "confirm");
  await tenax.giveFeedback({ id: ids[0], kind: "corrected", session: "later" });
  expect(await flagged()).toEqual([before[1]]);
});

it("stale memories come a page at a time, and confirming one follows its files", async () => {
  const cwd = repository();
  for (const name of ["a", "b"])
    writeFileSync(join(cwd, `${name}.ts`), `first ${name}\nsecond ${name}\nthird ${name}\n`);
  git(cwd, "add", ".");
  git(cwd, "commit", "-m", "files");
  const { tenax, save, settle } = await inbox({ cwd });
  const id = await save("a.ts and b.ts hold the parser");
  git(cwd, "mv", "a.ts", "c.ts");
  rmSync(join(cwd, "b.ts"));
  git(cwd, "commit", "-am", "move");
  const stale = async (before?) => (await tenax.checkStale({ before })).memories.flatMap((each) => each.stale);
  const expected = [
    { path: "a.ts", change: "renamed", renamedTo: "c.ts" },
    { path: "b.ts", change: "deleted" },
  ];
  const takeBack = await settle([id], "confirm");
  expect([await stale(), (await tenax.get({ id })).files]).toEqual([[], ["c.ts"]]);
  await takeBack();
  expect(await stale()).toEqual(expected);

  const memories = Array.from({ length: 200 }, (_, n) => ({ content: `w${n}`, files: ["c.ts"] }));
  await tenax.saveMany({ memories });
  const { next, ...first } = await tenax.checkStale();
  expect([first, await stale(next)]).toEqual([{ memories: [], checked: 200, hasCheckout: true }, expected]);
});

it("each list of the inbox is read from an index of its own", async () => {
  const cwd = repository();
  const tenax = await open({ cwd });
  await tenax.save({ content: "Maybe so" });
  // A shared store adds its conditions to every query.
  await tenax.createToken({ user: "ada" });
  const compile = vi.spyOn(SqliteQueryCompiler.prototype, "compileQuery");
  await Promise.all([tenax.listForReview(), tenax.checkStale(), tenax.listConflicts()]);
  const statements = compile.mock.results.map(({ value }) => value.sql);
  compile.mockRestore();
  const connection = new (loadBinding().DatabaseSync)(join(tenax.home, "tenax.db"));
  const steps = statements.flatMap((sql) => connection.prepare(`explain query plan ${sql}`).all());
  connection.close();
  const wide = steps.flatMap(({ detail }) =>
    /^SCAN (?!json_each)|\(namespace_id=\?(?: AND (?:at>|kind=)\?)?\)/.test(detail) &&
    !/CONSTANT|checkouts|namespaces|grants|tokens/.test(detail)
      ? (/INDEX (\w+)/.exec(detail)?.[1] ?? detail)
      : [],
  );
  expect([...new Set(wide)].sort()).toEqual([
    "changes_superseding",
    "conflicts_unresolved",
    "feedback_correcting",
    "memories_naming_files",
    "memories_uncertain",
  ]);
});
