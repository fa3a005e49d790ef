import { once } from "node:events";
import { createServer, request as rawRequest } from "node:http";
import { connect } from "node:net";
import { json } from "node:stream/consumers";
import { promisify } from "node:util";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { LIMITS } from "../../../src/index.ts";
import { arrivalsAt } from "../../../src/interfaces/http/server.ts";
import { MOST_AT_WORK, places, queues } from "../../../src/interfaces/http/throttle.ts";
import { listeningServer, serverApp } from "../../support/server.ts";

const PATHS = [
  "/v1/me",
  "/v1/events",
  "/mcp",
  "/metrics",
  "/memories",
  "/memwright/stats",
  "/api/memories",
  "/unknown",
];

describe("web pages and other users", () => {
  it("refuses a request without a good token, on every kind of route, in words that old clients read too", async () => {
    const { request } = await serverApp();
    for (const path of PATHS) {
      for (const headers of [{}, { Authorization: "Bearer tnx_guess" }, { Authorization: "Basic YTpi" }]) {
        const { status, body, headers: answered } = await request("GET", path, { headers });
        expect([status, body.code], path).toEqual([401, "unauthenticated"]);
        expect(answered.get("WWW-Authenticate")).toContain("Bearer");
        if (!path.startsWith("/v1/")) expect(body).toMatchObject({ ok: false, detail: body.error });
      }
    }
  });

  it.each([
    [{ Origin: "https://foreign.example" }, 403],
    [{ Origin: "null" }, 403],
    [{ Origin: "http://localhost:3000" }, 403],
    [{ Origin: "https://app.example.com.foreign.example" }, 403],
    [{ Host: "foreign.example" }, 403],
    [{ Host: "foreign.example", Origin: "http://foreign.example" }, 403],
    [{ Host: "localhost.foreign.example" }, 403],
    [{ Host: "foreign.example@localhost" }, 403],
    [{ Host: "192.0.2.1" }, 403],
    [{ Host: "localhost:7437", Origin: "http://localhost:7437" }, 200],
    [{ Host: "[::1]:7437" }, 200],
    [{ Host: "Memory.Example.com", Origin: "https://memory.example.com" }, 200],
    [{ Origin: "https://app.example.com" }, 200],
  ])("answers %j with %i", async (headers, status) => {
    const allowed = { allowHost: ["memory.example.com:443"], allowOrigin: ["https://app.example.com/"] };
    const { request } = await serverApp({ auth: false, ...allowed });
    for (const path of ["/v1/me", "/health"]) expect((await request("GET", path, { headers })).status).toBe(status);
  });

  it("takes a bare address as Host once it listens off loopback", async () => {
    const { request } = await serverApp({ host: "0.0.0.0" });
    expect((await request("GET", "/health", { headers: { Host: "192.0.2.1:7437" } })).status).toBe(200);
    expect((await request("GET", "/health", { headers: { Host: "foreign.example" } })).status).toBe(403);
  });

  it("lets an allowed origin through its preflight, and read a refusal", async () => {
    const Origin = "https://app.example.com";
    const { request } = await serverApp({ allowOrigin: [Origin] });
    const asking = {
      Origin,
      "Access-Control-Request-Method": "POST",
      "Access-Control-Request-Headers": "authorization",
    };
    const answers = [
      await request("OPTIONS", "/v1/search", { headers: asking }),
      await request("GET", "/v1/me", { headers: { Origin } }),
    ];
    expect(answers.map(({ status, headers }) => [status, headers.get("Access-Control-Allow-Origin")])).toEqual([
      [204, Origin],
      [401, Origin],
    ]);
  });

  it("makes a caller without a token one principal who is no admin, under --no-auth", async () => {
    const { request, token } = await serverApp({ auth: false, principal: "vex" });
    const who = async (given?: string) => (await request("GET", "/v1/me", { token: given })).body;
    expect(await who()).toMatchObject({ principal: "vex", admin: false });
    expect((await who("some-other-key")).principal).toBe("vex");
    expect((await who(await token("ana"))).principal).toBe("ana");
    expect((await who("tnx_wrong")).code).toBe("unauthenticated");
    expect((await request("POST", "/v1/tokens", { body: { user: "vex", admin: true } })).status).toBe(403);
  });
});

it("names the cause of each bad request", async () => {
  const { request } = await serverApp({ auth: false });
  const raw = '{"content": "Deploys go through staging."}';
  const context = (value: string) => ({ raw, headers: { "Tenax-Context": value } });
  const cases = [
    [{ raw: '{"content": ' }, 400, "not valid JSON"],
    [{ raw: "[]" }, 400, "must be a JSON object"],
    [{ raw: "null" }, 400, "must be a JSON object"],
    [{}, 400, "content is required"],
    [{ body: { content: 7 } }, 400, "content must be text"],
    [{ body: { content: "x", principal: "bo" } }, 400, 'unknown field "principal"'],
    [{ raw: '{"content": "x", "__proto__": {}}' }, 400, "unknown field"],
    [{ raw: '{"content": "\\ud800"}' }, 400, "broken Unicode"],
    [{ raw: '{"content": "x", "importance": 1e999}' }, 400, "from 0 to 1"],
    [{ raw: Buffer.from('{"content": "caf\xe9"}', "latin1") }, 400, "not UTF-8"],
    [{ raw, headers: { "Content-Type": "text/plain" } }, 415, "Content-Type: application/json"],
    [{ raw, headers: { "Content-Encoding": "gzip" } }, 415, "uncompressed"],
    [{ raw: "[".repeat(4_000_000) }, 413, "16 levels"],
    [{ raw: `{"content": "x", "metadata": ${'{"a":'.repeat(17)}1${"}".repeat(17)}}` }, 413, "16 levels"],
    [{ raw: `{${'"a":1,'.repeat(1_000_000)}"a":1}` }, 413, "1000 items"],
    [{ body: Array(1000).fill(Array(1000).fill(0)) }, 413, "500000 values"],
    [{ raw: " ".repeat(LIMITS.requestBytes + 1) }, 413, "8 MB"],
    [{ body: { content: "x".repeat(LIMITS.memoryBytes + 1) } }, 413, "64 KB"],
    [context("{"), 400, "Tenax-Context is not valid JSON"],
    [context('{"principal": "bo"}'), 400, "In Tenax-Context"],
    [context('{"branch": "é"}'), 400, "must be ASCII"],
    [{ raw, headers: { "Idempotency-Key": "a b" } }, 400, "Idempotency-Key must be"],
  ] as const;
  for (const [sending, status, cause] of cases) {
    const { body, ...answer } = await request("POST", "/v1/memories", sending);
    expect([answer.status, body.error]).toEqual([status, expect.stringContaining(cause)]);
  }
  const elsewhere = [
    ["POST", "/v1/memories?namespace=shop", 400, "takes no query"],
    ["GET", "/v1/memories?limit=many", 400, "whole number"],
    ["GET", "/v1/memories?limit=1&limit=2", 400, "twice"],
    ["GET", "/v1/memories/%E0%A4%A", 404, "no memory"],
    ["GET", "/v1/memories/%00", 400, "NUL"],
    ["GET", "/v1/memories/a?id=b", 400, "differs"],
    ["GET", "/v1/search", 405, "Use POST"],
    ["GET", "/v1/nothing", 404, "no such route"],
  ] as const;
  for (const [method, path, status, cause] of elsewhere) {
    const { body, ...answer } = await request(method, path);
    expect([answer.status, body.error]).toEqual([status, expect.stringContaining(cause)]);
  }
  expect((await request("GET", "/v1/status")).body.memories).toBe(0);
});

it("takes a byte order mark, a charset, and brackets and quotes inside text", async () => {
  const { request } = await serverApp({ auth: false });
  const content = `A path ends in \\" and ${"[{".repeat(40)} stays text.`;
  const sending = {
    raw: `\ufeff${JSON.stringify({ content })}\r\n`,
    headers: { "Content-Type": "Application/JSON; charset=utf-8" },
  };
  const { id } = (await request("POST", "/v1/memories", sending)).body;
  expect((await request("GET", `/v1/memories/${id}`)).body.content).toBe(content);
});

it("refuses over a socket without waiting for the rest of the body, and serves on", async () => {
  const { url, request } = await listeningServer({ auth: false });
  const unfinished = async (headers: object, body: string) => {
    const sent = rawRequest(`${url}/v1/memories`, {
      method: "POST",
      headers: { "Content-Type": "application/json", ...headers },
    });
    sent.on("error", () => {}).write(body);
    const [response] = await once(sent, "response");
    const { code } = await json(response);
    sent.destroy();
    return [response.statusCode, code];
  };
  expect(await unfinished({ "Content-Length": 1e10 }, "{")).toEqual([413, "limit_exceeded"]);
  expect(await unfinished({}, " ".repeat(LIMITS.requestBytes + 1))).toEqual([413, "limit_exceeded"]);
  expect(await unfinished({ Host: "foreign.example" }, "{")).toEqual([403, "forbidden"]);
  expect(await unfinished({ Host: "not a host" }, "{")).toEqual([400, "invalid_input"]);
  expect((await request("POST", "/v1/memories", { raw: " ".repeat(3 * LIMITS.requestBytes) })).status).toBe(413);
  expect((await request("GET", "/health")).status).toBe(200);
});

describe("floods", () => {
  it("are refused for the flooder alone, whether or not they have a token", async () => {
    const { request, token } = await serverApp({ rateLimit: 5 });
    const flood = async (path: string, given?: string) => {
      const answers = await Promise.all(Array.from({ length: 7 }, () => request("GET", path, { token: given })));
      for (const { status, headers } of answers) expect(Number(headers.get("Retry-After")) > 0).toBe(status === 429);
      return answers.map(({ status }) => status).sort();
    };
    expect(await flood("/v1/me", "tnx_guess")).toEqual([401, 401, 401, 401, 401, 429, 429]);
    for (const [path, given] of [["/v1/me", await token("ana")], ["/v1/me", await token("bo")], ["/health"]])
      expect(await flood(path, given)).toEqual([200, 200, 200, 200, 200, 429, 429]);
  });

  it("wait their turn, while another principal is served, and are refused after too long a wait", async () => {
    const [inTurn, gate] = [queues(), new EventTarget()];
    const opened = once(gate, "open");
    let started = 0;
    const held = async () => {
      started++;
      await opened;
    };
    const burst = Promise.allSettled(Array.from({ length: 100 }, () => inTurn("ana", held)));
    await inTurn("bo", async () => {});
    expect(started).toBe(MOST_AT_WORK);
    const later = vi.spyOn(performance, "now").mockReturnValue(performance.now() + 60_000);
    gate.dispatchEvent(new Event("open"));
    const refused = (await burst).filter(({ reason }) => reason?.status === 429);
    later.mockRestore();
    expect([started, refused.length]).toEqual([MOST_AT_WORK, 100 - MOST_AT_WORK]);
  });

  it("are let in from the kernel's queue before any work starts", async () => {
    const server = createServer();
    const afterArrivals = arrivalsAt(server);
    await once(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => server.close().closeAllConnections());
    for (let count = 0; count < 50; count++) connect(server.address().port, "127.0.0.1").on("error", () => {});
    await once(server, "connection");
    await afterArrivals();
    expect(await promisify(server.getConnections).call(server)).toBe(50);
  });

  it("cannot take more places than there are", () => {
    const take = places("things", 2, 3);
    const [leave] = [take("ana"), take("ana"), take("bo")];
    expect(() => take("ana")).toThrow("2 things at once for one principal");
    expect(() => take("bo")).toThrow("server's limit of 3");
    leave();
    expect(take("bo")).toBeTypeOf("function");
  });
});
