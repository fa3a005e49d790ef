import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { git, open, repository, temporaryFolder } from "../../support/helpers.ts";
import { hooked } from "../../support/hooks.ts";

async function twoWorktrees() {
  const cwd = repository();
  const tree = join(cwd, "..", "feature");
  git(cwd, "worktree", "add", "-b", "feature", tree);
  const main = await open({ cwd });
  return { cwd, main, feature: await open({ home: main.home, cwd: tree }) };
}

describe("a handoff", () => {
  it("is what a bare undo takes back, and so is its clearing, before any earlier save", async () => {
    const tenax = await open({ cwd: repository() });
    const saved = await tenax.save({ content: "Invoices are rendered by the worker" });
    const { id } = await tenax.handoff({ agent: "a", summary: "Half migrated", workingState: "Hold the release" });
    await tenax.clearHandoff({ id });
    await tenax.undo();
    expect((await tenax.context()).text).toContain("Hold the release");
    await tenax.undo();
    expect((await tenax.context()).text).not.toContain("Hold the release");
    expect((await tenax.get({ id: saved.id })).status).toBe("active");
    expect((await tenax.undo()).undone).toMatchObject([{ recordId: saved.id }]);
  });

  it("reaches the next agent, who continues it", async () => {
    const { main } = await twoWorktrees();
    const { id } = await main.startSession({ agent: "first", intent: "Add retries" });
    await main.endSession({ id, status: "transferred", summary: "Queue works", workingState: "Back-off is untested" });
    const { text, handoff } = await main.context();
    expect(handoff).toMatchObject({ id, namespace: "shop", branch: "main", status: "transferred" });
    expect(text).toMatch(
      /first handed over .*\nIntent: Add retries\nSummary: Queue works\n## Working State\nBack-off is untested/,
    );

    expect((await main.startSession({ agent: "second", parent: id })).parent).toBe(id);
    expect((await main.resumeSession()).text).toMatch(/Still active: second .* has picked up this handoff/);
    expect((await main.listSessions()).sessions.map(({ agent }) => agent)).toEqual(["second", "first"]);
  });

  it("of the same worktree and branch goes before a newer one, and another's is marked", async () => {
    const { main, feature } = await twoWorktrees();
    await feature.handoff({ agent: "a", summary: "On feature" });
    expect((await main.resumeSession()).text).toMatch(/on another branch, feature, in another worktree/);
    await main.handoff({ agent: "a", summary: "On main" });
    expect((await feature.context()).handoff.summary).toBe("On feature");
    expect((await main.context()).handoff.summary).toBe("On main");
  });

  it("belongs to the branch that the work ended on", async () => {
    const { main, cwd } = await twoWorktrees();
    const { id } = await main.startSession({ agent: "a" });
    git(cwd, "switch", "-c", "fix");
    expect((await main.endSession({ id, summary: "Done" })).branch).toBe("fix");
  });

  it("is not hidden by a session that left no word, or one that is live", async () => {
    const { handoff, startSession, endSession, endActiveSession, context } = await open();
    await handoff({ agent: "a", summary: "Real" });
    await endSession({ id: (await startSession({ agent: "b" })).id });
    await startSession({ agent: "idle" });
    await endActiveSession({ autoSummary: true });
    await startSession({ agent: "c", intent: "Busy" });
    expect(await context()).toMatchObject({ handoff: { summary: "Real" }, active: [{ agent: "c" }] });
  });

  it("keeps its working state when the summary is too long for the budget", async () => {
    const { handoff, save, context } = await open();
    await save({ content: "Never force-push" });
    await handoff({
      agent: "a",
      summary: "A great deal was done. ".repeat(500),
      workingState: "Next: run the migration",
    });
    const { text } = await context({ budget: 300 });
    for (const part of ["A great deal", "Next: run the migration", "Never force-push"]) expect(text).toContain(part);
  });
});

describe("a written handoff", () => {
  const WARNING = "Do NOT deploy until backfill.sql has run";

  async function warned() {
    const { tenax, agent, cwd, time } = await hooked({ daemon: false });
    const { id } = await tenax.handoff({ agent: "me", summary: "Added the currency column", workingState: WARNING });
    let count = 0;
    /** A whole hooked session. Returns its start block. */
    const work = async (prompt: string, edits = true): Promise<string> => {
      time.ahead += 60_000;
      const fire = agent("claude-code", `session-${count++}`);
      const block = await fire("SessionStart", { source: "startup" });
      await fire("UserPromptSubmit", { prompt });
      const edit = { file_path: join(cwd, "a.md"), old_string: "a", new_string: "b" };
      if (edits) await fire("PostToolUse", { tool_name: "Edit", tool_input: edit, tool_response: {} });
      await fire("Stop", { last_assistant_message: `Done. Remember: ${WARNING}.` });
      await fire("SessionEnd");
      // A session's start captures what is queued.
      await agent("claude-code", "idle")("SessionStart");
      return block;
    };
    const isOpen = async () => (await tenax.listSessions({ open: true })).sessions.some((each) => each.id === id);
    return { tenax, id, work, isOpen };
  }

  it("outlives small work, even work that shares its words", async () => {
    const { tenax, id, work } = await warned();
    await work("fix the typo");
    expect(await work("Fix the typo in the README")).toContain("Files changed: a.md");
    await work("Fix a typo in backfill.sql and run the tests");
    await work("Run the deploy");
    await work("Has backfill.sql run?", false);
    await tenax.endSession({ id: (await tenax.startSession({ agent: "b" })).id, summary: "Renamed the deploy script" });
    await tenax.handoff({ agent: "c", summary: "Fixed the footer", follows: id });
    expect(await work("Rename the logger")).toContain(`${id}] Added the currency column\nLeft to do: ${WARNING}`);
  });

  it.each(["Run backfill.sql, then deploy", "continue"])(
    "is taken up by a session that is told: %s",
    async (prompt) => {
      const { work, isOpen } = await warned();
      await work(prompt);
      expect(await isOpen()).toBe(false);
    },
  );

  it("that warns stays in view behind many long ones, and they leave room for the last", async () => {
    const { tenax } = await warned();
    for (let index = 0; index < 12; index++)
      await tenax.handoff({
        agent: "a",
        summary: `part${index} `.repeat(60),
        workingState: `step${index} `.repeat(60),
      });
    const { text } = await tenax.context({ budget: 1500 });
    for (const part of [WARNING, "step11 ".repeat(59), "7 more: tenax session list --open"])
      expect(text).toContain(part);
  });

  it("is taken up by a session that names it, once that leaves word", async () => {
    const { tenax, id, isOpen } = await warned();
    await tenax.endSession({ id: (await tenax.startSession({ agent: "b", parent: id })).id });
    expect(await isOpen()).toBe(true);
    await tenax.handoff({ agent: "b", parent: id, summary: "Shipped" });
    expect((await tenax.context()).text).not.toContain(WARNING);
  });

  it("leaves the start block when cleared, and search then says so", async () => {
    const { tenax, id } = await warned();
    await tenax.clearHandoff({ id });
    expect(await tenax.context()).toMatchObject({ handoff: null, text: "" });
    expect((await tenax.search({ query: "backfill" })).hits[0].content).toMatch(/^Closed handoff: /);
  });

  it("is found by search and recall, also after an export, and not after a purge", async () => {
    const { tenax, id } = await warned();
    const [path, copy] = [join(temporaryFolder(), "all.jsonl"), await open({ namespace: "shop" })];
    await tenax.export({ path });
    await copy.import({ path });
    for (const store of [tenax, copy]) {
      expect((await store.search({ query: "backfill" })).hits).toMatchObject([{ type: "turn", session: id }]);
      expect((await store.recall({ query: "can we deploy, or must backfill.sql run?" })).text).toContain(WARNING);
      expect((await store.listSessions({ open: true })).sessions).toHaveLength(1);
      await store.purge({ session: id });
      expect((await store.search({ query: "backfill" })).hits).toEqual([]);
      const { checks } = await store.doctor();
      expect(checks.filter(({ name }) => name === "indexes")).toMatchObject([{ status: "ok" }]);
    }
  });
});

it("end-active ends only this worktree's session, and can sum it up", async () => {
  const { main, feature } = await twoWorktrees();
  const { id } = await feature.startSession({ agent: "a", intent: "Speed up search" });
  const saved = await feature.save({ content: "The index was missing" });
  expect(await feature.get({ id: saved.id })).toMatchObject({ session: id, agent: "a", branch: "feature" });
  expect(await main.endActiveSession()).toEqual({ session: null });
  const { session } = await feature.endActiveSession({ autoSummary: true });
  expect(session).toMatchObject({
    id,
    status: "ended",
    summary: "Worked on: Speed up search\nSaved 1:\n- The index was missing",
  });
});

it("refuses an unknown parent, and ending twice", async () => {
  const { startSession, endSession, resumeSession } = await open();
  await expect(startSession({ agent: "a", parent: "nope" })).rejects.toMatchObject({ code: "not_found" });
  const { id } = await startSession({ agent: "a" });
  await endSession({ id, summary: "First word" });
  await expect(endSession({ id, summary: "Second word" })).rejects.toMatchObject({ code: "invalid_state" });
  expect((await resumeSession()).handoff.summary).toBe("First word");
});

it("context gives pinned memories and global preferences first, however many others there are", async () => {
  const { save, saveMany, pin, context, addProject } = await open({ namespace: "shop" });
  await addProject({ name: "shop" });
  await pin({ id: (await save({ content: "The pinned one", importance: 0 })).id });
  await save({ namespace: "global", content: "I prefer tabs", importance: 0.1 });
  await saveMany({
    memories: Array.from({ length: 450 }, (_, index) => ({
      content: `Fact n${index}`,
      importance: index === 7 ? 1 : 0.5,
    })),
  });
  const { memories, text } = await context({ budget: 400 });
  expect(memories.slice(0, 3).map(({ content }) => content)).toEqual(["The pinned one", "I prefer tabs", "Fact n7"]);
  expect(text).toContain(`${memories.length} of 452 memories shown`);
  expect((await context({ cheatsheet: true })).memories).toHaveLength(5);
});
