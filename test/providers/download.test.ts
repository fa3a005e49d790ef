// The smaller real model's files, served by a stand-in for the hub on loopback.
import { createHash, randomBytes } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, readdirSync, readFileSync, utimesSync, writeFileSync } from "node:fs";
import { createServer, type ServerResponse } from "node:http";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { MODEL_DIR } from "../../scripts/sandbox.ts";
import { MINI_LM } from "../../src/providers/models/embedding/default-model.ts";
import { ensureModel, modelPath } from "../../src/providers/models/embedding/model-files.ts";
import { open, sandbox, temporaryFolder } from "../support/helpers.ts";

const settings = { embedder: "local", embedding: { model: MINI_LM.id } } as const;

function cli(env: Record<string, string>) {
  const { home, tenax } = sandbox({ ...env, TENAX_EMBEDDER: "local", TENAX_NAMESPACE: "shop" });
  mkdirSync(home);
  writeFileSync(join(home, "config.jsonc"), JSON.stringify(settings));
  return tenax;
}

async function hub(alter: (bytes: Buffer) => Buffer | undefined = (bytes) => bytes) {
  const requests: string[] = [];
  const server = createServer(({ url = "" }, response) => {
    requests.push(url);
    const bytes = alter(readFileSync(join(MODEL_DIR, url.replace(`/resolve/${MINI_LM.revision}`, ""))));
    response.writeHead(bytes ? 200 : 403).end(bytes);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const modelDir = temporaryFolder();
  return {
    requests,
    modelDir,
    env: { HF_ENDPOINT: `http://127.0.0.1:${server.address().port}`, HF_HUB_OFFLINE: "", TENAX_MODEL_DIR: modelDir },
  };
}

it("downloads the model once, and reports its progress", async () => {
  const { env, requests } = await hub();
  const shares: number[] = [];
  const { search } = await open({
    ...settings,
    env,
    onDownload: (progress) => shares.push(progress.receivedBytes / progress.totalBytes),
  });
  expect((await search({ query: "anything" })).mode).toBe("hybrid");
  expect([shares[0] < 0.1, shares.at(-1)]).toEqual([true, 1]);
  expect(await cli(env)(["save", "Again"])).toMatchObject({
    code: 0,
    stderr: "",
  });
  expect(requests).toHaveLength(3);
});

it("says so in one line when the CLI downloads into a pipe", async () => {
  const { stderr } = await cli((await hub()).env)(["doctor", "--fix"]);
  expect(stderr).toMatch(/^tenax: Downloading \S+ \(22.6 MB\). This happens once.\n$/);
});

it.each([
  ["refused", () => undefined, "HTTP 403"],
  ["altered", (bytes: Buffer) => bytes.fill(32, 0, 1), "failed its checksum"],
])("keeps nothing of a download that is %s, and goes on by keyword", async (_, alter, reason) => {
  const { env, modelDir } = await hub(alter);
  const { save, search, notices } = await open({ ...settings, env });
  await save({ content: "Still saved" });
  expect(await search({ query: "saved" })).toMatchObject({ mode: "keyword", hits: [{ content: "Still saved" }] });
  expect(notices).toEqual([expect.stringContaining(reason)]);
  expect(readdirSync(join(modelDir, MINI_LM.repository))).toEqual([]);
});

/** A model of one small file. `answer` gets the bytes that were asked for, and the request's number. */
async function smallModel(answer: (response: ServerResponse, bytes: Buffer, nth: number) => void, resumes = true) {
  const bytes = randomBytes(100_000);
  const starts: number[] = [];
  const server = createServer(({ headers }, response) => {
    const start = resumes ? Number(headers.range?.match(/\d+/)?.[0] ?? 0) : 0;
    answer(response.writeHead(start > 0 ? 206 : 200), bytes.subarray(start), starts.push(start));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const file = { path: "weights", bytes: bytes.length, sha256: createHash("sha256").update(bytes).digest("hex") };
  const source = {
    model: { ...MINI_LM, repository: "", files: { tokenizer: file, weights: file } },
    modelDir: temporaryFolder(),
    modelHub: `http://127.0.0.1:${server.address().port}`,
  };
  const path = modelPath(source, file.path);
  const ensure = (closing = new AbortController(), onDownload?: () => void) =>
    ensureModel({ ...source, onDownload }, closing.signal);
  const expectWhole = () =>
    expect([readdirSync(source.modelDir), readFileSync(path).equals(bytes)]).toEqual([[file.path], true]);
  return { bytes, starts, path, ensure, expectWhole };
}

it.each([
  ["resumes", true, 1000],
  ["starts again, if the hub cannot resume,", false, 0],
])("%s a download that was cut short", async (_, resumes, start) => {
  const { ensure, starts, expectWhole } = await smallModel(
    (response, bytes, nth) => (nth === 1 ? response.write(bytes.subarray(0, 1000)) : response.end(bytes)),
    resumes,
  );
  const closing = new AbortController();
  await expect(ensure(closing, () => closing.abort())).rejects.toThrow("could not be downloaded");
  await ensure();
  expect(starts).toEqual([0, start]);
  expectWhole();
});

it("resumes the largest part that killed processes left, and clears the others", async () => {
  const { ensure, starts, bytes, path, expectWhole } = await smallModel((response, rest) => response.end(rest));
  const aMinuteAgo = new Date(Date.now() - 60_000);
  for (const size of [700, 30]) {
    writeFileSync(`${path}.${size}.part`, bytes.subarray(0, size));
    utimesSync(`${path}.${size}.part`, aMinuteAgo, aMinuteAgo);
  }
  await ensure();
  expect(starts).toEqual([700]);
  expectWhole();
});

it("waits for a download that is under way instead of starting another", async () => {
  let finish = (): unknown => undefined;
  const { ensure, starts, expectWhole } = await smallModel((response, bytes) => {
    response.write(bytes.subarray(0, 1000));
    finish = () => response.writableEnded || response.end(bytes.subarray(1000));
  });
  let second: Promise<void> | undefined;
  await ensure(undefined, () => {
    second ??= ensure(undefined, () => finish());
  });
  await second;
  expect(starts).toEqual([0]);
  expectWhole();
});
