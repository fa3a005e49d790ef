// The real model's files, served by a stand-in for the hub on loopback.
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { MODEL_DIR } from "../../scripts/sandbox.ts";
import { DEFAULT_MODEL } from "../../src/providers/models/embedding/default-model.ts";
import { open, sandbox, temporaryFolder } from "../support/helpers.ts";

async function hub(alter: (bytes: Buffer) => Buffer | undefined = (bytes) => bytes) {
  const requests: string[] = [];
  const server = createServer(({ url = "" }, response) => {
    requests.push(url);
    const bytes = alter(readFileSync(join(MODEL_DIR, url.replace(`/resolve/${DEFAULT_MODEL.revision}`, ""))));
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
    embedder: "local",
    env,
    onDownload: (progress) => shares.push(progress.receivedBytes / progress.totalBytes),
  });
  expect((await search({ query: "anything" })).mode).toBe("hybrid");
  expect([shares[0] < 0.1, shares.at(-1)]).toEqual([true, 1]);
  expect(await sandbox({ ...env, TENAX_EMBEDDER: "local" }).tenax(["save", "Again"])).toMatchObject({
    code: 0,
    stderr: "",
  });
  expect(requests).toHaveLength(3);
});

it("says so in one line when the CLI downloads into a pipe", async () => {
  const { tenax } = sandbox({ ...(await hub()).env, TENAX_EMBEDDER: "local" });
  expect((await tenax(["save", "First"])).stderr).toMatch(/^tenax: Downloading \S+ \(22.6 MB\). This happens once.\n$/);
});

it.each([
  ["refused", () => undefined, "HTTP 403"],
  ["altered", (bytes: Buffer) => bytes.fill(32, 0, 1), "failed its checksum"],
])("keeps nothing of a download that is %s, and goes on by keyword", async (_, alter, reason) => {
  const { env, modelDir } = await hub(alter);
  const { save, search, notices } = await open({ embedder: "local", env });
  await save({ content: "Still saved" });
  expect(await search({ query: "saved" })).toMatchObject({ mode: "keyword", hits: [{ content: "Still saved" }] });
  expect(notices).toEqual([expect.stringContaining(reason)]);
  expect(readdirSync(join(modelDir, DEFAULT_MODEL.repository))).toEqual([]);
});
