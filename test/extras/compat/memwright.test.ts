import { describe, expect, it } from "vitest";
import { memwright } from "../../../src/extras/compat/memwright.ts";
import { caller, NUMBER, REDIS, type Scene, scene, TEXT, TIME } from "../../support/compat.ts";
import { contentsOf } from "../../support/helpers.ts";

const ok = (data: unknown) => ({ ok: true, data });
const memory = (fields = {}) => ({
  id: TEXT,
  content: REDIS,
  tags: [],
  category: "decision",
  entity: "Redis",
  namespace: "shop",
  created_at: TIME,
  event_date: null,
  valid_from: TIME,
  valid_until: null,
  superseded_by: null,
  confidence: NUMBER,
  status: "active",
  access_count: 0,
  last_accessed: null,
  content_hash: expect.stringMatching(/^[0-9a-f]{64}$/),
  metadata: {},
  ...fields,
});

const CHECKS: Record<string, (scene: Scene) => Promise<void>> = {
  "POST /memwright/add": async ({ call, send }) => {
    const added = await call();
    const given = {
      content: "Ines likes tea",
      tags: ["drink"],
      category: "preference",
      entity: "Ines",
      confidence: 0.8,
    };
    expect(added).toEqual(ok(memory({ ...given, event_date: "2026-03-01T10:00:00.000Z", metadata: { a: 1 } })));
    expect((await call()).data.id).toBe(added.data.id);
    expect((await send("POST", "/memwright/add", { content: "Tea is hot" })).body.data).toMatchObject({
      namespace: "default",
      category: "general",
      confidence: 1,
    });
    expect(await send("POST", "/memwright/add", {})).toMatchObject({
      status: 400,
      body: { ok: false, error: "content is required" },
    });
  },
  "POST /memwright/recall": async ({ call, redis }) =>
    expect(await call()).toEqual(ok([{ id: redis, content: REDIS, score: NUMBER, source: "tag", memory: memory() }])),
  "POST /memwright/search": async ({ call, send }) => {
    expect(await call()).toEqual(ok([memory()]));
    const found = async (body: object) => contentsOf((await send("POST", "/memwright/search", body)).body.data);
    expect(await found({ category: "decision", query: "" })).toEqual([REDIS]);
    expect(await found({ limit: 100_000 })).toHaveLength(4);
    expect(await found({ before: "2020-01-01" })).toEqual([]);
  },
  "GET /memwright/memory/:id": async ({ call, send, redis }) => {
    expect(await call()).toEqual(ok(memory({ id: redis })));
    expect(await send("GET", "/memwright/memory/0123456789ab")).toMatchObject({
      status: 404,
      body: { ok: false, error: "not found" },
    });
  },
  "POST /memwright/forget": async ({ call, send, redis }) => {
    expect(await call()).toEqual(ok({ forgotten: true }));
    expect((await send("GET", `/memwright/memory/${redis}`)).body.data.status).toBe("archived");
    expect((await send("POST", "/memwright/forget", { memory_id: "none" })).body).toEqual(ok({ forgotten: false }));
  },
  "POST /memwright/timeline": async ({ call, tenax, namespace, redis }) => {
    const { id } = await tenax.save({ namespace, content: "Redis holds only locks", supersedes: redis });
    expect((await call()).data).toEqual([
      memory({ status: "superseded", superseded_by: id, valid_until: TIME }),
      expect.objectContaining({ id }),
    ]);
  },
  "GET /memwright/stats": async ({ call }) =>
    expect(await call()).toEqual(
      ok({
        total_memories: 4,
        by_status: { active: 4, superseded: 0, archived: 0 },
        by_category: { decision: 1, pattern: 1, preference: 1, entity: 1 },
        db_size_bytes: null,
      }),
    ),
  "GET /memwright/health": async ({ call }) =>
    expect(await call()).toMatchObject(
      ok({ healthy: true, checks: [{ name: "store", status: "ok", memory_count: 4 }] }),
    ),
};

describe("Memwright's routes", () => {
  it.each(Object.keys(memwright.routes))("%s", async (route) => CHECKS[route](await scene(route)));

  it("take X-Agent-ID as a label, which a token's agent overrides", async () => {
    const { server, send, tenax } = await scene();
    const bound = await caller(server, { user: "alice", agent: "builder", namespaces: ["shop"] });
    const saved = async (through: typeof send, content: string) =>
      tenax.get({ id: (await through("POST", "/memwright/add", { content }, { "X-Agent-ID": "carol" })).body.data.id });
    expect(await saved(send, "Tea is hot")).toMatchObject({ principal: "alice", agent: "carol", namespace: "default" });
    expect(await saved(bound, "Milk is cold")).toMatchObject({
      principal: "alice",
      agent: "builder",
      namespace: "shop",
    });
  });

  it("add to the caller's own default, although another's is open to them", async () => {
    const { server, tenax } = await scene();
    await tenax.createNamespace({ name: "default" });
    await tenax.grant({ namespace: "default", principal: "carol", permission: "write" });
    expect((await (await caller(server, "carol"))("POST", "/memwright/add", { content: "Tea is hot" })).status).toBe(
      200,
    );
    expect((await tenax.list({ namespace: "default" })).total).toBe(0);
  });

  it("enforce the visibility that Memwright only stored", async () => {
    const { server, send } = await scene();
    const { id } = (
      await send("POST", "/memwright/add", {
        content: "Tea is hot",
        namespace: "shop",
        metadata: { _visibility: "private" },
      })
    ).body.data;
    expect((await (await caller(server, "carol"))("GET", `/memwright/memory/${id}`)).status).toBe(404);
  });
});
