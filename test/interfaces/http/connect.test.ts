import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { text } from "node:stream/consumers";
import { setTimeout } from "node:timers/promises";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { connect, TenaxError } from "../../../src/index.ts";
import { serverClient } from "../../../src/providers/server/client.ts";
import { hashingEmbedder, open } from "../../support/helpers.ts";
import { listeningServer } from "../../support/server.ts";

async function mock(answer: (response: ServerResponse, count: number, request: IncomingMessage) => unknown) {
  const seen: IncomingMessage[] = [];
  const server = createServer((request, response) => answer(response, seen.push(request), request));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, seen };
}

describe("against a server", () => {
  it("has the library's methods, results and errors", async () => {
    const { connect, token } = await listeningServer();
    const [remote, local] = [connect(await token("local")), await open()];
    expect(Object.keys(local)).toEqual([...Object.keys(remote), "home", "notices"]);
    const outcomes = async (tenax: typeof remote) => {
      const { uri } = await tenax.save({ namespace: "..", content: "Deploys go through staging." });
      const failures = [
        tenax.get({ id: "missing" }),
        tenax.save({ content: "x", importance: Number.NaN }),
        tenax.save({ content: "x".repeat(70_000) }),
        tenax.createNamespace({ name: ".." }),
      ].map((call) => call.catch((error) => [error instanceof TenaxError, error.code, error.message]));
      const refused = await Promise.all(failures);
      return [(await tenax.get({ id: uri })).content, (await tenax.showNamespace({ namespace: ".." })).name, refused];
    };
    expect(await outcomes(remote)).toEqual(await outcomes(local));
    await expect(remote.doctor()).rejects.toThrow("only on the machine");
    await expect(connect("tnx_wrong").status()).rejects.toMatchObject({ code: "unauthenticated" });
    await remote.close();
    await expect(remote.status()).rejects.toMatchObject({ code: "closed" });
  });

  it("carries a default namespace and a narrowing in any script", async () => {
    const { connect, token } = await listeningServer();
    const memory = connect(`${await token({ user: "ana", agent: "lead" })}\n`, { namespace: "商店 🛒" });
    const child = memory.as({ agent: "pomocník", roles: ["executor"] });
    const { id } = await child.save({ content: "Deploys go through staging." });
    expect(await memory.get({ id })).toMatchObject({ namespace: "商店 🛒", agent: "lead/pomocník" });
    await expect(child.as({ readOnly: true }).as({ readOnly: false }).forget({ id })).rejects.toMatchObject({
      code: "forbidden",
    });
  });

  it("settles when the server's vectors are there", async () => {
    const inner = hashingEmbedder("slow", 8);
    const embedder = { ...inner, embed: (texts: string[]) => setTimeout(100).then(() => inner.embed(texts)) };
    const memory = (await listeningServer({ auth: false }, { embedder })).connect();
    const turns = Array.from({ length: 100 }, (_, ref) => ({
      ref: String(ref),
      speaker: "Ana",
      content: `Step ${ref}.`,
    }));
    await memory.ingest({ session: "s", turns });
    await memory.settle();
    expect(await memory.status()).toMatchObject({ turns: 100, pendingVectors: 0 });
  });

  it("repeats a write whose answer was lost, and it happens once", async () => {
    const server = await listeningServer({ auth: false });
    const proxy = await mock(async (response, count, request) => {
      const headers = { "Idempotency-Key": request.headers["idempotency-key"] };
      const answer = await server.request("POST", request.url.replace("/memory", ""), {
        raw: await text(request),
        headers,
      });
      if (count === 1) response.destroy();
      else response.end(answer.text);
    });
    const { id } = await connect({ url: `${proxy.url}/memory/` }).startSession({ agent: "codex" });
    expect(proxy.seen).toHaveLength(2);
    expect((await server.connect().listSessions()).sessions.map((session) => session.id)).toEqual([id]);
  });
});

describe("against something broken", () => {
  it("times out, even in the middle of an answer", async () => {
    const { url } = await mock((response) => response.write("{"));
    await expect(connect({ url, timeoutMs: 50, retries: 0 }).status()).rejects.toMatchObject({
      code: "store_unavailable",
      message: expect.stringContaining("no answer in 50 ms"),
    });
  });

  it("follows no redirect", async () => {
    const other = await mock((response) => response.end("{}"));
    const { url } = await mock((response) => response.writeHead(307, { Location: other.url }).end());
    await expect(connect({ url, token: "tnx_a" }).status()).rejects.toThrow("redirects to");
    expect(other.seen).toEqual([]);
  });

  it.each([
    [503, {}, "<html>", "store_unavailable", 2],
    [429, {}, "", "rate_limited", 2],
    [429, { "Retry-After": "60" }, "", "rate_limited", 1],
    [404, {}, '{"code":"not_found","error":"No."}', "not_found", 1],
    [200, {}, "<html>", "invalid_config", 1],
    [500, {}, '{"code":"internal","error":"No."}', undefined, 1],
  ])("takes %i %j %s as %s after %i attempts", async (status, headers, body, code, attempts) => {
    const { url, seen } = await mock((response) => response.writeHead(status, headers).end(body));
    const error = await connect({ url, retries: 1 })
      .status()
      .catch((thrown) => thrown);
    expect([error instanceof Error, error.code, seen.length]).toEqual([true, code, attempts]);
  });

  it("makes one attempt for a hook, stops calling a server that keeps failing, and tries it again later", async () => {
    const { url, seen } = await mock((response, count) => response.writeHead(count <= 5 ? 502 : 200).end("{}"));
    const client = serverClient({ url });
    const call = () => client.call("status", {}, { hurried: true });
    for (let count = 0; count < 5; count++) await expect(call()).rejects.toThrow("answered 502");
    await expect(call()).rejects.toThrow("was not sent");
    expect(seen).toHaveLength(5);
    vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 60_000 });
    onTestFinished(() => void vi.useRealTimers());
    expect(await call()).toEqual({});
  });

  it.each([
    [{ url: "localhost:7437" }, "must be like https://"],
    [{ url: "https://ana:hunter2@memory.example.com" }, /^(?!.*hunter2).*no user/],
    [{ url: "https://memory.example.com", token: "tnx_a\r\nb" }, "Copy it again"],
    [{}, "url is required"],
  ])("refuses the options %j", (options, message) => {
    expect(() => connect(options)).toThrow(message);
  });
});
