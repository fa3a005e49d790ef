import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { PREDECESSORS } from "../../../src/extras/compat/routes.ts";
import { caller, type Example, examplesFor, requestOf, type Scene, scene } from "../../support/compat.ts";
import { serverApp } from "../../support/server.ts";

const ROUTES = Object.entries(PREDECESSORS).flatMap(([name, { routes }]) =>
  Object.keys(routes).map((route) => ({ name, route })),
);

/** Without what differs from one server to the next. */
const comparable = (text: string) =>
  text
    .replace(/[0-9a-f]{8}-[0-9a-f-]{27}|[0-9A-Z]{26}|\d{4}-\d\d-\d\dT[\d:.]+Z/g, "…")
    .replace(/"(elapsed_seconds|duration|_?score|average_score)":[\d.]+/g, "");

async function stateOf({ tenax, namespace }: Scene) {
  return [
    await tenax.listChanges({ namespace }),
    await tenax.list({ namespace }),
    await tenax.exportQueries({ namespace }),
    await tenax.listNamespaces(),
  ];
}

describe("every predecessor's route", () => {
  it("answers a stranger as if another's namespace were not there", async () => {
    const alices = await scene();
    const before = await stateOf(alices);
    const [beside, alone] = [await caller(alices.server, "bob"), await caller(await serverApp(), "bob")];
    // A server's caches start on demand, so one that has been used would otherwise be a query ahead.
    for (const send of [beside, alone]) await send("GET", "/api/cache/stats");
    for (const { route } of ROUTES) {
      const request = requestOf(route, examplesFor(alices)[route]);
      const claim = { "X-Agent-ID": "alice" };
      const [seen, expected] = [await beside(...request, claim), await alone(...request, claim)];
      expect(seen.text, route).not.toMatch(/zebra/i);
      expect([seen.status, comparable(seen.text)], route).toEqual([expected.status, comparable(expected.text)]);
    }
    expect(await stateOf(alices)).toEqual(before);
  });

  it("needs a token, and changes nothing for one that is read-only", async () => {
    const alices = await scene();
    const before = await stateOf(alices);
    const reader = await caller(alices.server, { user: "alice", readOnly: true });
    for (const { route } of ROUTES) {
      const [method, path, body] = requestOf(route, examplesFor(alices)[route]);
      const refused = { status: 401, body: { detail: expect.any(String), ok: false, success: false } };
      expect(await alices.server.request(method, path, { body }), route).toMatchObject(refused);
      const { status } = await reader(method, path, body);
      expect(method === "GET" ? [200, 404] : [200, 400, 403], route).toContain(status);
    }
    expect(await stateOf(alices)).toEqual(before);
  });

  it("answers bad input of any shape in its predecessor's form, and never with a 5xx", async () => {
    const alices = await scene();
    const token = await alices.server.token("alice");
    // biome-ignore format: a list of short values
    const odd = fc.constantFrom<unknown>("", " ", "\0", "\ud800", "a\nb", "__proto__", "constructor", "entity:", "tenax://", "tenax://projects/%/memories/a/b", "~a/b", "9999-99-99", "+275760-09-13", "0000-01-01", "x".repeat(300), -1, 0, 0.5, 1e308, 2 ** 31, 2 ** 53, true, null, [], [null], [[]], {}, { lambda: -1 }, { similarity: -1 }, { importance: 1e308, recency: 1e308 }, "ffffffff-ffff-ffff-ffff-ffffffffffff");
    const values = fc.oneof({ arbitrary: odd, weight: 4 }, { arbitrary: fc.jsonValue({ maxDepth: 2 }), weight: 1 });
    const asText = (value: unknown) => (typeof value === "string" ? value.toWellFormed() : JSON.stringify(value));
    const spoilt = ({ at = [], query = {}, body = {} }: Example, value: unknown): Example[] => [
      ...at.map(() => ({ at: [asText(value) || "-"], query, body })),
      ...Object.keys(query).map((name) => ({ at, query: { ...query, [name]: asText(value) }, body })),
      ...Object.keys(body).map((name) => ({ at, query, body: { ...body, [name]: value } })),
    ];

    // Deletions come last, so that the others have records to work on.
    const ordered = ROUTES.toSorted(
      (a, b) => Number(/delete|forget/i.test(a.route)) - Number(/delete|forget/i.test(b.route)),
    );
    for (const [seed, { name, route }] of ordered.entries()) {
      const example = examplesFor(alices)[route];
      const [method, path] = requestOf(route, example);
      const requests = fc
        .sample(values, { seed, numRuns: 3 })
        .flatMap((value) => [
          ...spoilt(example, value).map((each) => [
            requestOf(route, each)[1],
            example.body && JSON.stringify(each.body),
          ]),
          ...(example.body ? [[path, JSON.stringify(value)]] : []),
        ]);
      if (example.body) requests.push([path, '{"a":'], [path, "[".repeat(5000)], [path, ""]);
      for (const [url, raw] of requests) {
        const { status, body } = await alices.server.request(method, url as string, { token, raw });
        const about = `${method} ${url} ${raw}`;
        expect(status, about).toBeLessThan(500);
        if (name === "opencode") expect(body.success || body.error, about).toBeTruthy();
        else if (status < 400) continue;
        else if (name === "memwright") expect(body, about).toMatchObject({ ok: false, error: expect.any(String) });
        else expect(body.detail, about).toEqual(expect.any(status === 422 ? Array : String));
      }
    }
  });
});
