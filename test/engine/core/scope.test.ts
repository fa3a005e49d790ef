import { execFileSync } from "node:child_process";
import { appendFileSync, cpSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { record } from "../../../src/engine/capture/record.ts";
import { tenaxOn } from "../../../src/operations/library.ts";
import { contentsOf, temporaryFolder } from "../../support/helpers.ts";
import { hooked } from "../../support/hooks.ts";
import { writeTranscript } from "../../support/transcripts.ts";

const LAYOFF = "We decided to lay off the Berlin team.";
const REDIS = "We decided to use Redis for the job queue.";
const KAFKA = "We decided to use Kafka for billing events.";

const git = (cwd: string, ...args: string[]) =>
  execFileSync("git", ["-c", "user.name=t", "-c", "user.email=t@example.test", ...args], { cwd, stdio: "pipe" });

async function machine() {
  const { engine, agent } = await hooked();
  const root = temporaryFolder();
  const folder = (path: string) => {
    mkdirSync(join(root, path), { recursive: true });
    return join(root, path);
  };
  const repo = (path: string) => {
    git(folder(path), "init");
    git(folder(path), "commit", "--allow-empty", "-m", path);
    return folder(path);
  };
  const at = (cwd: string) => tenaxOn({ ...engine, cwd, notify: () => {}, close: async () => {} });
  const known = async (cwd: string) => contentsOf((await at(cwd).list()).memories).sort();
  let conversations = 0;
  /** One conversation, with each prompt in its folder. Returns what the hooks gave at each. */
  const converse = async (prompts: [cwd: string, prompt: string][], withTranscript = true) => {
    const key = `c${conversations++}`;
    const path = join(temporaryFolder(), `${key}.jsonl`);
    const hook = agent("claude-code", key, withTranscript ? { transcript_path: path } : {});
    const given = [await hook("SessionStart", { cwd: prompts[0][0], source: "startup" })];
    for (const [index, [cwd, prompt]] of prompts.entries()) {
      given.push(await hook("UserPromptSubmit", { cwd, prompt }));
      const row = { type: "user", sessionId: key, uuid: `${key}-${index}`, cwd, timestamp: new Date().toISOString() };
      appendFileSync(path, `${JSON.stringify({ ...row, message: { role: "user", content: prompt } })}\n`);
    }
    await hook("SessionEnd", { cwd: prompts.at(-1)?.[0] });
    await at(root).curate();
    return given;
  };
  return { engine, root, folder, repo, at, known, converse };
}

it("a transcript of a deleted repository goes to that project, wherever it is curated", async () => {
  const { repo, at, known } = await machine();
  const [gone, other] = [repo("client"), repo("shop")];
  await at(gone).save({ content: KAFKA });
  const path = writeTranscript("claude-code", temporaryFolder(), [{ user: REDIS }], gone);
  rmSync(gone, { recursive: true });
  expect((await at(other).curate({ path })).memories).toMatchObject([{ namespace: "client" }]);
  expect(await known(other)).toEqual([]);
});

describe("a folder outside any repository", () => {
  it("keeps what is said in it from its parent, its subfolders, its namesake and repositories", async () => {
    const { root, folder, repo, at, known, converse } = await machine();
    const hr = folder("a/hr");
    await converse([[hr, LAYOFF]]);
    expect((await converse([[hr, "hello"]]))[0]).toContain("Berlin");
    for (const other of [root, folder("a/hr/2026"), folder("b/hr"), repo("shop")]) {
      expect((await converse([[other, "Who is in the Berlin team?"]])).join()).not.toContain("lay off");
      expect(await known(other)).toEqual([]);
    }
    expect(await known(hr)).toEqual([LAYOFF]);
    expect((await at(hr).save({ content: "I live in Lisbon" })).uri).toMatch(/^tenax:\/\/global/);
    expect((await at(hr).undo()).undone).toMatchObject([{ abstract: "I live in Lisbon" }]);
    expect((await at(hr).save({ content: "Payroll runs on Fridays", agent: "codex" })).uri).toContain("projects/hr/");
  });

  it("keeps its project through a rename and `git init`", async () => {
    const { root, folder, known, converse } = await machine();
    await converse([[folder("draft"), REDIS]]);
    renameSync(folder("draft"), join(root, "app"));
    expect(await known(folder("app"))).toEqual([REDIS]);
    git(folder("app"), "init");
    await converse([[folder("app"), KAFKA]]);
    expect(await known(folder("app/src"))).toEqual([KAFKA, REDIS]);
  });

  it("takes back what was captured into global, and doctor lists what has no known folder", async () => {
    const { engine, folder, repo, at, known } = await machine();
    const [hr, shop, now] = [folder("hr"), repo("shop"), new Date().toISOString()];
    const captured = (key: string, content: string) =>
      record(engine, {
        ...{ namespace: "global", host: "codex", key, isOver: true },
        turns: [{ ref: "1", speaker: "user", content, at: now }],
        finds: [{ content, category: "decision", origin: "said", at: now, ref: "1" }],
      });
    const [{ id }] = (await captured("known", LAYOFF)).memories;
    await captured("unknown", KAFKA);
    const sighting = { cwd: hr, repository: null, transcript: null, namespace: null, destination: "", seenAt: now };
    await (await engine.localState()).conversations.sight({ host: "codex", key: "known", ...sighting });

    expect(await known(shop)).toEqual([KAFKA]);
    expect(JSON.stringify(await at(shop).search({ query: "Berlin team" }))).not.toContain("Berlin team.");
    expect((await at(hr).search({ query: "Berlin" })).hits.map(({ type }) => type)).toContain("memory");
    expect(await at(hr).get({ id })).toMatchObject({ namespace: "hr", content: LAYOFF });
    const { checks } = await at(shop).doctor();
    expect(checks.find(({ name }) => name === "global")?.detail).toContain(KAFKA);
    expect(await (await engine.store.maintenance()).audit()).toEqual([]);
  });
});

it.each([true, false])("files and recalls where a moving session is (transcript: %s)", async (withTranscript) => {
  const { root, folder, repo, at, known, converse } = await machine();
  const [shop, billing] = [repo("shop"), repo("billing")];
  await at(billing).save({ content: "Invoices are numbered per tenant" });
  const prompts: [string, string][] = [
    [root, LAYOFF],
    [folder("shop/src"), REDIS],
    [billing, KAFKA],
    [shop, "How are invoices numbered per tenant?"],
  ];
  const given = await converse(prompts, withTranscript);
  expect(given.map((text) => text.includes("numbered per tenant"))).toEqual([false, false, false, true, false]);
  expect(await known(root)).toEqual([LAYOFF]);
  expect(await known(shop)).toEqual([REDIS]);
  expect(await known(billing)).toEqual(["Invoices are numbered per tenant", KAFKA]);
  expect((await at(shop).context()).text).not.toMatch(/Berlin|Kafka/);
  expect((await at(root).listSessions({ allProjects: true, status: "active" })).sessions).toEqual([]);
});

it("files a request from a parent folder in the repository where it was carried out", async () => {
  const { root, repo, at, known } = await machine();
  const [shop, path] = [repo("shop"), join(temporaryFolder(), "c.jsonl")];
  const input = { file_path: join(shop, "queue.ts"), content: "export const queue = 1" };
  const messages = [
    { role: "user", content: LAYOFF },
    { role: "user", content: REDIS },
    { role: "assistant", content: [{ type: "tool_use", id: "t", name: "Write", input }] },
    { role: "user", content: [{ type: "tool_result", tool_use_id: "t", content: "Done" }] },
  ];
  for (const [index, message] of messages.entries())
    appendFileSync(
      path,
      `${JSON.stringify({ type: message.role, sessionId: "c", uuid: `${index}`, cwd: root, message })}\n`,
    );
  await at(root).curate({ path });
  expect([await known(root), await known(shop)]).toEqual([[LAYOFF], [REDIS]]);
  expect((await at(shop).context()).text).toContain("queue.ts");
});

describe("a changed remote", () => {
  async function twoClones() {
    const tools = await machine();
    const [b, a] = [tools.repo("b"), join(tools.root, "a")];
    git(b, "remote", "add", "origin", "https://example.test/starter.git");
    cpSync(b, a, { recursive: true });
    await tools.at(b).save({ content: "The cache is Redis" });
    await tools.at(a).save({ content: "The client is Acme" });
    await tools.converse([[a, KAFKA]]);
    return { ...tools, a, b };
  }

  it.each(["a", "b"] as const)("parts the copies of a starter, whichever is used first (%s)", async (first) => {
    const { engine, known, ...clones } = await twoClones();
    for (const name of ["a", "b"] as const)
      git(clones[name], "remote", "set-url", "origin", `git@example.test:${name}`);
    await known(clones[first]);
    expect(await known(clones.b)).toEqual(["The cache is Redis"]);
    expect(await known(clones.a)).toEqual(["The client is Acme", KAFKA]);
    expect(JSON.stringify(await clones.at(clones.b).search({ query: "Kafka" }))).not.toContain("billing");
    expect(await (await engine.store.maintenance()).audit()).toEqual([]);
  });

  it("joins clones again when the second gets the new remote too", async () => {
    const { known, a, b } = await twoClones();
    for (const clone of [b, a]) {
      git(clone, "remote", "set-url", "origin", "https://example.test/renamed.git");
      await known(clone);
    }
    for (const clone of [a, b]) expect(await known(clone)).toHaveLength(3);
  });

  it("is found again by a later clone", async () => {
    const { root, repo, at, known } = await machine();
    const [shop, again] = [repo("shop"), join(root, "again")];
    git(shop, "remote", "add", "origin", "https://example.test/old.git");
    await at(shop).save({ content: REDIS });
    git(shop, "remote", "set-url", "origin", "https://example.test/new.git");
    await at(shop).save({ content: LAYOFF });
    cpSync(shop, again, { recursive: true });
    rmSync(shop, { recursive: true });
    expect(await known(again)).toEqual([LAYOFF, REDIS]);
  });
});

it("keeps global out of a namespace that is no project, unless it is asked for", async () => {
  const { root, repo, at } = await machine();
  const { save, list, context, addProject } = at(root);
  await save({ content: "The operator banks with Monzo" });
  await save({ namespace: "u42", content: "Likes tea" });
  await at(repo("shop")).save({ content: REDIS });
  await addProject({ name: "plans" });
  const seesGlobal = async (input: object) =>
    JSON.stringify([await list(input), await context(input)]).includes("Monzo");
  for (const namespace of ["u42", "unknown"]) expect(await seesGlobal({ namespace })).toBe(false);
  for (const namespace of ["shop", "plans"]) expect(await seesGlobal({ namespace })).toBe(true);
  expect(await seesGlobal({ namespace: "u42", includeGlobal: true })).toBe(true);
});
