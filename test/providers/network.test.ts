// Behind a proxy on loopback, which alone knows the names that the tests use.
import { createHash } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer, request } from "node:http";
import { createServer as createSecureServer } from "node:https";
import { connect } from "node:net";
import { afterEach, describe, expect, it, onTestFinished, vi } from "vitest";
import { ensureModel, modelPath } from "../../src/providers/models/embedding/model-files.ts";
import { serverClient } from "../../src/providers/server/client.ts";
import { proxyFor } from "../../src/providers/system/network.ts";
import { embeddingEndpoint } from "../support/embedding.ts";
import { open, temporaryFolder } from "../support/helpers.ts";
import { decision, mockModel, withLlm } from "../support/llm.ts";
import { listeningServer } from "../support/server.ts";
import { privateCertificate } from "../support/tls.ts";

afterEach(() => vi.unstubAllEnvs());

async function portOf(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return server.address().port;
}

/** Demands a password, and sends everything to the same port on loopback. Returns the hosts that it was asked for. */
async function behindProxy(password = "p%40ss") {
  const asked: string[] = [];
  const isKnown = ({ headers }) => headers["proxy-authorization"] === `Basic ${btoa("ada:p@ss")}`;
  const server = createServer((incoming, response) => {
    if (!isKnown(incoming)) return void response.writeHead(407).end();
    const { hostname, port, pathname: path } = new URL(incoming.url);
    asked.push(hostname);
    const headers = { ...incoming.headers, host: `127.0.0.1:${port}` };
    const onward = request({ host: "127.0.0.1", port, path, headers, method: incoming.method });
    incoming
      .pipe(onward)
      .on("response", (answer) => answer.pipe(response.writeHead(answer.statusCode, answer.headers)));
  }).on("connect", (incoming, socket) => {
    if (!isKnown(incoming)) return void socket.end("HTTP/1.1 407 Proxy Authentication Required\r\n\r\n");
    const [hostname, port] = incoming.url.split(":");
    asked.push(hostname);
    const onward = connect(Number(port), "127.0.0.1").on("error", () => {});
    socket.on("error", () => {}).write("HTTP/1.1 200 OK\r\n\r\n");
    socket.pipe(onward).pipe(socket);
  });
  const url = `http://ada:${password}@127.0.0.1:${await portOf(server)}`;
  vi.stubEnv("HTTPS_PROXY", url).stubEnv("http_proxy", url);
  return asked;
}

const named = (url: string) => url.replace("127.0.0.1", "inside.test");

describe("the model's download", () => {
  const bytes = Buffer.from("the weights");
  const file = { path: "model.bin", bytes: bytes.length, sha256: createHash("sha256").update(bytes).digest("hex") };
  const certificate = privateCertificate("hub.test");

  /** Like the real hub, it redirects to another host. */
  async function hub() {
    const files = await portOf(createServer((_, response) => response.end(bytes)));
    const location = `http://127.0.0.1:${files}/`;
    const port = await portOf(
      createSecureServer(certificate, (_, answer) => answer.writeHead(302, { location }).end()),
    );
    const model = { repository: "a/b", revision: "1", files: { file } };
    const source = { model, modelDir: temporaryFolder(), modelHub: `https://hub.test:${port}` };
    return async () => {
      await ensureModel(source, new AbortController().signal);
      return readFileSync(modelPath(source, file.path));
    };
  }

  it.each(["SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"])("is tunnelled, and trusts %s", async (name) => {
    const [asked, download] = [await behindProxy(), await hub()];
    await expect(download()).rejects.toThrow("self-signed certificate, through the proxy http://127.0.0.1:");
    vi.stubEnv(name, certificate.path);
    expect(await download()).toEqual(bytes);
    expect(asked).toEqual(["hub.test", "hub.test"]);
  });

  it("names a proxy that refuses, without its password", async () => {
    await behindProxy("mistyped");
    const { message } = await (await hub())().catch((error) => error);
    expect(message).toMatch(/407.*through the proxy http:\/\/127\.0\.0\.1:\d+\)$/);
    expect(message).not.toContain("mistyped");
  });
});

describe.each([
  ["on another machine goes through the proxy", named, ["inside.test"]],
  ["on loopback never does", (url: string) => url, []],
])("an address %s", (_, addressOf, expected) => {
  it("for an LLM", async () => {
    const [asked, model] = [await behindProxy(), await mockModel()];
    const { say, work, current } = await withLlm({ baseUrl: addressOf(model.url) });
    model.answer = () => ({ decisions: [decision("add", "Redis holds the cache.")] });
    await say("We decided that Redis holds the cache");
    await work();
    expect(await current()).toEqual(["Redis holds the cache."]);
    expect(asked).toEqual(expected);
  });

  it("for an embedder", async () => {
    const [asked, endpoint] = [await behindProxy(), await embeddingEndpoint()];
    const { save } = await open({ embedder: "ollama", embedding: { baseUrl: addressOf(endpoint.url) } });
    await save({ content: "Redis holds the cache" });
    expect(endpoint.texts()).toContain("Redis holds the cache");
    expect([...new Set(asked)]).toEqual(expected);
  });

  it("for a team's server", async () => {
    const [asked, server] = [await behindProxy(), await listeningServer()];
    const client = serverClient({ url: addressOf(server.url), token: await server.token("ada"), retries: 0 });
    onTestFinished(client.close);
    expect(await client.call("save", { content: "Redis holds the cache" }, {})).toMatchObject({ outcome: "added" });
    expect(asked).toEqual(expected);
  });
});

it.each([
  ["https://a.example.com", "", true],
  ["https://a.example.com", "example.com", false],
  ["https://a.example.com", "other.org, .EXAMPLE.com", false],
  ["https://a.example.com", "*.example.com:443", false],
  ["https://a.example.com", "example.com:8443", true],
  ["https://notexample.com", "example.com,", true],
  ["https://a.example.com", "*", false],
  ["http://10.1.2.3:8080", "10.0.0.0/8", false],
  ["http://11.1.2.3", "10.0.0.0/8,10.0.0.0/99,::/0", true],
  ["http://[fd00::1]", "fd00::1", false],
  ...["localhost", "app.localhost", "127.9.0.1", "[::1]", "[::ffff:127.0.0.1]", "0.0.0.0"].map((host) => [
    `http://${host}:11434`,
    "",
    false,
  ]),
])("%s with NO_PROXY=%s is proxied: %s", (url, NO_PROXY, isProxied) => {
  const proxy = proxyFor(new URL(url), { ALL_PROXY: "proxy.test:3128", NO_PROXY });
  expect(proxy?.origin).toBe(isProxied ? "http://proxy.test:3128" : undefined);
});

it("passes over a SOCKS proxy, and refuses a malformed one without quoting it", () => {
  const url = new URL("https://example.com");
  expect(proxyFor(url, { all_proxy: "socks5://proxy.test:1080" })).toBeUndefined();
  expect(() => proxyFor(url, { https_proxy: "http://ada:pass word@:x" })).toThrow(/^HTTPS_PROXY must be like \S+$/);
});
