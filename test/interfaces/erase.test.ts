// What a purge does beside the store: the local state, the log, backups, a team's client and the commands.
import { appendFileSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { loadBinding } from "../../src/providers/system/sqlite.ts";
import { filesWithCanary, SECRET, WORD } from "../support/canary.ts";
import { open, sandbox, temporaryFolder } from "../support/helpers.ts";
import { hooked } from "../support/hooks.ts";
import { decision, withLlm } from "../support/llm.ts";
import { listeningServer } from "../support/server.ts";
import { writeTranscript } from "../support/transcripts.ts";

const SAID = `We decided to use ${WORD} instead of Postgres because the app must run offline.`;

function connectionTo(home: string) {
  const connection = new (loadBinding().DatabaseSync)(join(home, "tenax.db"));
  onTestFinished(() => connection.close());
  return (sql: string, ...values: unknown[]) => connection.prepare(sql).all(...values);
}

/** One conversation says it, and a second, which is still under way, is given it and repeats it. */
async function converse({ cwd, agent, tenax }) {
  const path = writeTranscript(
    "claude-code",
    temporaryFolder(),
    [{ user: SAID }, { agent: "I will set that up." }],
    cwd,
  );
  const first = agent("claude-code", "s1", { transcript_path: path });
  await first("SessionStart", { source: "startup" });
  await first("UserPromptSubmit", { prompt: SAID });
  await first("Stop", { last_assistant_message: "I will set that up." });
  await tenax.curate();
  const [memory] = (await tenax.list()).memories;
  const second = agent("codex", "s2");
  expect(await second("SessionStart", { source: "startup" })).toContain(WORD);
  await second("UserPromptSubmit", { prompt: `Is this right? ${memory.content}` });
  appendFileSync(join(tenax.home, "tenax.log"), `hook: cannot read ${memory.content}\n`);
  expect(filesWithCanary(tenax.home).join()).toMatch(/journal/);
  return { path, memory };
}

const TARGETS = {
  memory: ({ id }) => ({ id }),
  session: ({ session }) => ({ session }),
};

it.each(Object.entries(TARGETS))(
  "purging a %s clears the local state and the log, and reading the transcript again brings nothing back",
  async (_, targetOf) => {
    const hooks = await hooked();
    const { path, memory } = await converse(hooks);
    expect(await hooks.tenax.purge(targetOf(memory))).toMatchObject({ wiped: true, warnings: [] });
    expect(filesWithCanary(hooks.tenax.home)).toEqual([]);
    await hooks.tenax.curate({ path, resetWatermark: true });
    expect(filesWithCanary(hooks.tenax.home)).toEqual([]);
  },
);

it("purging a project that was renamed clears the local state and the log", async () => {
  const hooks = await hooked();
  await converse(hooks);
  await hooks.tenax.renameProject({ name: "store" });
  await hooks.tenax.purge({ namespace: "store", everything: true });
  expect(filesWithCanary(hooks.tenax.home)).toEqual([]);
});

it.each(Object.entries({ ...TARGETS, project: () => ({ namespace: "shop", everything: true }) }))(
  "a team's client that purges a %s clears its own local state too",
  async (_, targetOf) => {
    const server = await listeningServer();
    const hooks = await hooked({ servers: [{ url: server.url, token: await server.token("person") }] });
    const { memory } = await converse(hooks);
    expect((await hooks.tenax.purge(targetOf(memory))).wiped).toBe(true);
    expect([filesWithCanary(hooks.tenax.home), filesWithCanary(server.home)]).toEqual([[], []]);
  },
);

it("a model's reasons go too, and it cannot add the text again", async () => {
  const { say, decide, tenax, home, loggedActions } = await withLlm();
  await say(SAID);
  await decide(decision("add", SECRET, { reason: `They chose ${WORD}.` }));
  await tenax.purge({ id: (await tenax.list()).memories[0].id });
  await say("We decided to keep the vault where it is.", { session: "two" });
  await decide(decision("add", SECRET));
  expect([await loggedActions(), filesWithCanary(home)]).toEqual([["added", "refused"], []]);
});

it("a query that another process has yet to log is dropped", async () => {
  const tenax = await open();
  const { id } = await tenax.save({ content: SECRET });
  const other = await open({ home: tenax.home });
  await other.recall({ query: SECRET });
  await tenax.purge({ id });
  await other.close();
  expect(filesWithCanary(tenax.home)).toEqual([]);
});

it("says so when a reader keeps the old pages, and compacting then finishes the job", async () => {
  const tenax = await open();
  const { id } = await tenax.save({ content: SECRET });
  const run = connectionTo(tenax.home);
  run("begin");
  run("select * from memories");
  expect(await tenax.purge({ id })).toMatchObject({
    wiped: false,
    warnings: [expect.stringMatching(/reading.*tenax compact/)],
  });
  run("commit");
  expect((await tenax.compact()).warnings).toEqual([]);
  expect(filesWithCanary(tenax.home)).toEqual([]);
});

it("one purge after another leaves no term in the keyword index", async () => {
  const tenax = await open();
  await tenax.save({ content: "Backups are nightly" });
  for (const word of ["Quorthaxle", "Vimblesnort", "Jaxmorphule"]) {
    await tenax.purge({ id: (await tenax.save({ content: `Ask ${word}` })).id });
    expect(filesWithCanary(tenax.home, word)).toEqual([]);
  }
});

it("names the backups that hold the text, and leaves nothing beside them", async () => {
  const tenax = await open({ home: join(temporaryFolder(), "a home #1?") });
  const folder = join(tenax.home, "backups");
  mkdirSync(folder);
  const run = connectionTo(tenax.home);
  await tenax.save({ namespace: "docs", content: "Backups are nightly" });
  run("vacuum into ?", join(folder, "before.db"));
  const { id } = await tenax.save({ namespace: "shop", content: SECRET });
  run("vacuum into ?", join(folder, "after.db"));
  writeFileSync(join(folder, "broken.db"), "no database ".repeat(100));
  writeFileSync(join(folder, "export.jsonl"), `{}\n${JSON.stringify({ id })}\n`);
  const namesIn = ({ backups }) => backups.map(({ path }) => path.slice(folder.length + 1)).sort();
  const purged = await tenax.purge({ id });
  expect([namesIn(purged), purged.warnings]).toEqual([
    ["after.db", "export.jsonl"],
    [expect.stringContaining("broken.db")],
  ]);
  expect(namesIn(await tenax.purge({ namespace: "docs", everything: true }))).toEqual(["after.db", "before.db"]);
  expect(readdirSync(folder)).toHaveLength(4);
});

it("the commands show what will go, and go ahead only on a yes", async () => {
  const { tenax, json, home } = sandbox({ TENAX_NAMESPACE: "shop" });
  const library = await open({ home, namespace: "shop" });
  const { id } = await library.save({ content: SECRET });
  await library.save({ content: "The office moved to Leeds", at: "2020-01-01" });
  expect(await tenax(["purge", id])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/1 memory.*doormat.*--yes/s),
  });
  expect(await tenax(["purge", id], { stdin: "y\n" })).toMatchObject({
    code: 0,
    stdout: 'Purged from "shop": 1 memory.\n',
  });
  expect(filesWithCanary(home)).toEqual([]);
  expect((await tenax(["forget", "--before", "2021-01-01"], { stdin: "y\n" })).stdout).toMatch(/^Archived 1 memory/);
  expect(await json(["compact", "--archived", "--yes"])).toMatchObject({ purged: { deleted: { memories: 1 } } });
  expect((await tenax(["compact", "--archived"])).stdout).toContain('Purged from "shop": nothing.');
  expect(await tenax(["purge", "--project", "shop", "--yes"])).toMatchObject({ code: 0, stderr: "" });
  for (const args of [["purge"], ["forget"], ["forget", id, "--before", "today"]])
    expect((await tenax(args)).code).toBe(2);
});
