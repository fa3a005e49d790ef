// Moving from all-MiniLM-L6-v2 to the default model. minilm-store.db.gz is a store of format 6 as the release wrote it.
import { once } from "node:events";
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { dirname, join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { gunzipSync } from "node:zlib";
import { describe, expect, it, onTestFinished } from "vitest";
import { MODEL_DIR, ROOT } from "../../../scripts/sandbox.ts";
import { DEFAULT_MODEL, MINI_LM } from "../../../src/providers/models/embedding/default-model.ts";
import { open, sandbox, temporaryFolder } from "../../support/helpers.ts";
import { freshDatabaseUrl } from "../../support/postgres.ts";

const SOON = { timeout: 60_000, interval: 500 };
/** These share no term with their answers. */
const ENGLISH = { namespace: "shop", query: "How do we protect login credentials?" };
const JAPANESE = { namespace: "shop", query: "パスワードはどう保護していますか？" };
const ANSWER = "Passwords are hashed with Argon2.";

function putIn(modelDir: string, ...models) {
  for (const { repository } of models)
    symlinkSync(join(MODEL_DIR, dirname(repository)), join(modelDir, dirname(repository)), "junction");
  return modelDir;
}

function releasedStore(home = temporaryFolder()) {
  const store = gunzipSync(readFileSync(join(ROOT, "test", "fixtures", "minilm-store.db.gz")));
  mkdirSync(home, { recursive: true, mode: 0o700 });
  writeFileSync(join(home, "tenax.db"), store, { mode: 0o600 });
  return home;
}

/** On PostgreSQL, the same records with the same model's vectors. */
async function oldStore() {
  const [home, databaseUrl] = [releasedStore(), await freshDatabaseUrl()];
  if (databaseUrl) {
    const path = join(temporaryFolder(), "export.jsonl");
    await (await open({ home })).export({ path });
    await (await open({ databaseUrl, embedder: "local", embedding: { model: MINI_LM.id } })).import({ path });
  }
  return { home, databaseUrl, embedder: "local" as const };
}

const modelsIn = async (tenax) => (await tenax.inspect({})).sizes.models.map(({ model }) => model);

async function expectAnswer(tenax, asked) {
  const { mode, hits } = await tenax.recall(asked);
  expect([mode, hits[0]?.content]).toEqual(["hybrid", ANSWER]);
}

/** A hub that sends a few bytes, and never the rest. */
async function slowHub() {
  const requests: string[] = [];
  const server = createServer(({ url }, response) => {
    requests.push(url);
    response.write("start");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return { requests, env: { HF_ENDPOINT: `http://127.0.0.1:${server.address().port}`, HF_HUB_OFFLINE: "" } };
}

it("answers by the old model while the new one cannot be had, and moves over once it can", async () => {
  const [store, modelDir] = [await oldStore(), putIn(temporaryFolder(), MINI_LM)];
  const tenax = await open({ ...store, modelDir });
  await tenax.save({ namespace: "shop", content: "Der Kühlschrank im Büro wird montags geleert." });
  await tenax.settle();
  await expectAnswer(tenax, ENGLISH);
  expect([await modelsIn(tenax), tenax.notices]).toEqual([[MINI_LM.id], []]);
  expect((await tenax.doctor()).checks).toContainEqual(
    expect.objectContaining({ name: "model", status: "reduced", detail: expect.stringContaining(DEFAULT_MODEL.id) }),
  );

  putIn(modelDir, DEFAULT_MODEL);
  const reader = await open({ ...store, modelDir, readOnly: true });
  await expectAnswer(reader, ENGLISH);
  await tenax.doctor({ fix: true });
  expect(await modelsIn(tenax)).toEqual([DEFAULT_MODEL.id]);
  expect(await tenax.status()).toMatchObject({ embedder: DEFAULT_MODEL.id, pendingVectors: 0 });
  await expectAnswer(tenax, JAPANESE);
  await expectAnswer(reader, { ...JAPANESE, limit: 1 });
  expect(tenax.notices).toEqual([]);
});

it("keeps answering during the download, and while it re-embeds", async () => {
  const [store, hub] = [await oldStore(), await slowHub()];
  const downloading = await open({ ...store, env: hub.env, modelDir: putIn(temporaryFolder(), MINI_LM) });
  await expectAnswer(downloading, ENGLISH);
  await expect.poll(() => hub.requests).toHaveLength(1);
  await expectAnswer(downloading, { ...ENGLISH, limit: 1 });
  await downloading.close();

  const tenax = await open({ ...store, tuning: { cache: { resultMegabytes: 0 } } });
  while ((await modelsIn(tenax)).includes(MINI_LM.id)) {
    await expectAnswer(tenax, ENGLISH);
    await setTimeout(10);
  }
  await expectAnswer(tenax, JAPANESE);
});

it("drops the old vectors on a machine that never had the old model", async () => {
  const tenax = await open({ ...(await oldStore()), modelDir: putIn(temporaryFolder(), DEFAULT_MODEL) });
  await expectAnswer(tenax, JAPANESE);
  await tenax.settle();
  expect(await modelsIn(tenax)).toEqual([DEFAULT_MODEL.id]);
});

it("stays with the old model when the settings name it", async () => {
  const tenax = await open({ ...(await oldStore()), embedding: { model: "all-MiniLM-L6-v2" } });
  await tenax.doctor({ fix: true });
  await expectAnswer(tenax, ENGLISH);
  expect(await modelsIn(tenax)).toEqual([MINI_LM.id]);
});

describe.each([
  ["with the daemon", "", "once it is there"],
  ["without the daemon", "off", "tenax doctor --fix"],
])("commands %s", (_, TENAX_DAEMON, advice) => {
  function setUp(settings = {}) {
    const box = sandbox({ TENAX_EMBEDDER: "local", TENAX_DAEMON, ...settings });
    onTestFinished(async () => void (await box.tenax(["daemon", "stop"])));
    return box;
  }

  it("move a store over unasked", async () => {
    const { home, json } = setUp();
    const tenax = await open({ home: releasedStore(home) });
    const isMoved = async () => {
      expect((await json(["search", ENGLISH.query, "--project", "shop"])).hits[0].content).toBe(ANSWER);
      return modelsIn(tenax);
    };
    await expect.poll(isMoved, SOON).toEqual([DEFAULT_MODEL.id]);
  });

  it("do not wait for the first download", async () => {
    const hub = await slowHub();
    const { tenax } = setUp({ ...hub.env, TENAX_MODEL_DIR: temporaryFolder() });
    const stdin = JSON.stringify([{ content: "The dog sees the vet" }]);
    const saved = await tenax(["save", ANSWER, "--project", "shop"]);
    expect(saved).toMatchObject({ code: 0, stderr: expect.stringContaining(advice) });
    expect(await tenax(["ingest", "--session", "s"], { stdin })).toMatchObject({ code: 0 });
    expect(await tenax(["search", "passwords", "--project", "shop"])).toMatchObject({
      stdout: expect.stringContaining(ANSWER),
      stderr: expect.stringContaining("still being downloaded"),
    });
    await expect.poll(() => hub.requests, SOON).not.toEqual([]);
  });
});
