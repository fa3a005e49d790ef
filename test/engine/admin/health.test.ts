import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { BIN } from "../../../scripts/sandbox.ts";
import { engineFor } from "../../../src/engine/core/callers.ts";
import { invoke, openEngine } from "../../../src/operations/invoke.ts";
import { tenaxOn } from "../../../src/operations/library.ts";
import { ADMIN, hashingEmbedder, repository, sandbox, temporaryFolder } from "../../support/helpers.ts";

const AT = "2026-03-01T10:00:00.000Z";

/** `asked` is by a page that `tenax ui` opened, whose server works in no project. */
async function machine(embedder = hashingEmbedder("hashing", 16)) {
  const [{ env, home, folder }, cwd, time] = [sandbox(), repository(), { ahead: 0 }];
  mkdirSync(home, { recursive: true });
  const engine = await openEngine({ env, cwd, embedder, clock: () => new Date(Date.now() + time.ahead) });
  onTestFinished(engine.close);
  const server = engine.with({ cwd: temporaryFolder() });
  const asked = async (input = {}, workingFolder?: { path: string }) =>
    (await invoke(engineFor(server, { ...ADMIN, isAtHome: true, workingFolder }), "machineHealth", input)).machine;
  const fire = async () => (await engine.localState()).activity.noteHost("claude-code", { firedAt: AT });
  return { engine, tenax: tenaxOn(engine), home, folder, cwd, time, asked, fire };
}

it("says that it works only once an agent is set up and heard from, and nothing fails", async () => {
  const { tenax, home, folder, asked, fire } = await machine();
  const verdict = async () => (await asked()).verdict;
  expect(await verdict()).toBe("not-set-up");
  await tenax.setUp({ hosts: ["claude-code"] });
  expect(await verdict()).toBe("waiting");
  await fire();
  expect(await verdict()).toBe("working");

  const remote = temporaryFolder();
  writeFileSync(join(home, "config.jsonc"), JSON.stringify({ remotes: [{ address: remote }] }));
  expect(await asked()).toMatchObject({
    verdict: "reduced",
    sync: [{ detail: expect.stringContaining("tenax sync") }],
  });
  await tenax.sync();
  expect(await verdict()).toBe("working");

  const settings = join(folder, ".claude", "settings.json");
  writeFileSync(settings, readFileSync(settings, "utf8").replaceAll(BIN, "/gone/tenax.cjs"));
  expect(await verdict()).toBe("broken");
  await tenax.pause();
  expect(await asked()).toMatchObject({ verdict: "paused", problems: [expect.stringContaining("tenax resume")] });
});

it("says that a project is off, if it is the one named or the one where `tenax ui` was run", async () => {
  const { tenax, cwd, asked } = await machine();
  await tenax.save({ content: "Staging listens on port 7001" });
  await tenax.addRule({ path: cwd, mode: "off" });
  const answers = [await asked({ namespace: "shop" }), await asked({}, { path: cwd })];
  answers.push(await asked({ namespace: "other" }, { path: cwd }), await asked());
  expect(answers.map(({ verdict }) => verdict)).toEqual(["off", "off", "not-set-up", "not-set-up"]);
});

it("does not call a project without a folder off because a rule covers the home", async () => {
  const { tenax, home, asked } = await machine();
  await tenax.addRule({ path: home, mode: "off" });
  const namespace = "elsewhere";
  expect((await asked({ namespace })).verdict).toBe("not-set-up");
  expect((await tenax.listStandingRules({ namespace })).silence).toBeNull();
  expect((await tenax.explainPrompt({ namespace, prompt: "When can we deploy?" })).silence).toBeNull();
});

it("finds an agent that is set up in one project only", async () => {
  const { tenax, asked, fire } = await machine();
  await tenax.save({ content: "Staging listens on port 7001" });
  await tenax.setUp({ hosts: ["claude-code"], scope: "project" });
  await fire();
  const isMissing = async (input) => (await asked(input)).hosts[0].problems.join().includes("Not set up");
  expect([
    await isMissing({}),
    await isMissing({ namespace: "shop" }),
    await isMissing({ namespace: "other" }),
  ]).toEqual([false, false, true]);
});

it("notices an endpoint that is down, without calling it each time", async () => {
  let calls = 0;
  const inspect = async () => (++calls === 1 ? { detail: "up", reduced: false } : Promise.reject(new Error("down")));
  const { time, asked } = await machine({ ...hashingEmbedder("hashing", 16), inspect });
  const status = async () => (await asked()).model.status;
  expect([await status(), await status()]).toEqual(["ok", "ok"]);
  time.ahead = 61_000;
  expect([await status(), calls]).toEqual(["reduced", 2]);
});

it("reports to this machine's own user, and to nobody else", async () => {
  const { engine, tenax, asked } = await machine();
  await (await engine.localState()).activity.noteHost("codex", { firedAt: AT, capturedAt: AT, turns: 4, memories: 1 });
  const problems = ["Not set up. Run `tenax setup --apply --host codex`."];
  const { machine: own } = await tenax.machineHealth();
  expect(own.hosts).toMatchObject([{ host: "codex", firedAt: AT, lastCapture: { turns: 4, memories: 1 }, problems }]);
  expect([await asked(), await invoke(engineFor(engine, ADMIN), "machineHealth", {})]).toEqual([
    own,
    { machine: null },
  ]);
});
