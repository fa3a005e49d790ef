import { describe, expect, it } from "vitest";
import { opencode } from "../../../src/extras/compat/opencode/routes.ts";
import { BACKUP, caller, NUMBER, PROMPT, REDIS, type Scene, scene, TEXT, TIME } from "../../support/compat.ts";
import { hashingEmbedder } from "../../support/helpers.ts";
import { serverApp } from "../../support/server.ts";

const ok = (data?: unknown) => ({ success: true, data });
const gives =
  (data: unknown) =>
  async ({ call }: Scene) =>
    expect(await call()).toEqual(ok(data));
const origin = {
  displayName: "shop",
  userName: null,
  userEmail: null,
  projectPath: null,
  projectName: "shop",
  gitRepoUrl: null,
};
const item = (fields = {}) => ({
  type: "memory",
  id: TEXT,
  content: REDIS,
  memoryType: "decision",
  tags: [],
  createdAt: TIME,
  updatedAt: TIME,
  metadata: {},
  linkedPromptId: TEXT,
  isPinned: false,
  ...origin,
  ...fields,
});
const page = (items: unknown[], fields = {}) => ({
  items,
  total: NUMBER,
  page: 1,
  pageSize: 20,
  totalPages: NUMBER,
  ...fields,
});
const left = async ({ tenax, namespace }: Scene) => [
  (await tenax.list({ namespace })).total,
  (await tenax.listTurns({ namespace, speaker: "user" })).total,
];

const CHECKS: Record<string, (scene: Scene) => Promise<void>> = {
  "GET /api/memories": async ({ call, send, prompt, redis }) => {
    const asked = {
      type: "prompt",
      id: prompt,
      sessionId: "zebra-talk",
      content: PROMPT,
      createdAt: TIME,
      projectPath: null,
      linkedMemoryId: redis,
    };
    expect(await call()).toEqual(
      ok(page([item({ linkedPromptId: prompt }), asked], { total: 5, page: 2, pageSize: 3, totalPages: 2 })),
    );
    expect((await send("GET", "/api/memories?includePrompts=false&page=2&pageSize=3")).body.data).toMatchObject({
      items: [item()],
      total: 4,
    });
    expect((await send("GET", "/api/memories?page=9")).body.data).toMatchObject({ items: [], total: 5 });
  },
  "GET /api/search": gives(page([item({ similarity: NUMBER })], { pageSize: 1 })),
  "GET /api/memories/search": async ({ call }) =>
    expect((await call()).data.items[0]).toMatchObject({ content: BACKUP, tags: ["ops"], similarity: NUMBER }),
  "GET /api/transcripts": gives(
    page([
      {
        id: "zebra-talk",
        sessionId: "zebra-talk",
        projectName: "shop",
        messageCount: 1,
        createdAt: TIME,
        updatedAt: TIME,
      },
    ]),
  ),
  "GET /api/transcripts/search": gives(
    page([
      {
        id: TEXT,
        sessionId: "zebra-talk",
        projectName: "shop",
        role: "user",
        content: PROMPT,
        createdAt: TIME,
        similarity: NUMBER,
      },
    ]),
  ),
  "GET /api/tags": gives({ project: [{ tag: "shop", ...origin }] }),
  "GET /api/stats": async ({ call, send }) => {
    await send("POST", "/api/memories", {
      content: "I like tea",
      type: "preference",
      containerTag: "opencode_user_0123456789abcdef",
    });
    expect(await call()).toEqual(
      ok({ total: 5, byScope: { user: 1, project: 4 }, byType: { decision: 1, pattern: 1, preference: 2, entity: 1 } }),
    );
  },
  "POST /api/memories": async ({ call, send, tenax }) => {
    const added = await call();
    expect(added).toEqual(ok({ id: TEXT }));
    const given = {
      id: added.data.id,
      memoryType: "note",
      tags: ["food"],
      projectPath: "/srv/shop",
      userName: "Mallory",
    };
    expect((await send("GET", "/api/memories")).body.data.items[0]).toMatchObject(given);
    expect((await tenax.get(added.data)).principal).toBe("alice");
  },
  "PUT /api/memories/:id": async ({ call, tenax, redis }) => {
    expect(await call()).toEqual(ok());
    expect(await tenax.get({ id: redis })).toMatchObject({
      content: "Valkey holds the carts",
      category: "note",
      tags: ["cache"],
    });
  },
  "POST /api/memories/:id/pin": async ({ call, tenax, redis }) =>
    expect([await call(), (await tenax.get({ id: redis })).pinned]).toEqual([ok(), true]),
  "POST /api/memories/:id/unpin": async ({ call, tenax, redis }) => {
    await tenax.pin({ id: redis });
    expect([await call(), (await tenax.get({ id: redis })).pinned]).toEqual([ok(), false]);
  },
  "DELETE /api/memories/:id": async (scene) => {
    expect([await scene.call(), await left(scene)]).toEqual([ok({ deletedPrompt: true }), [3, 0]]);
    expect(await scene.call()).toEqual({ success: false, error: TEXT });
  },
  "POST /api/memories/bulk-delete": async (scene) =>
    expect([await scene.call(), await left(scene)]).toEqual([ok({ deleted: 2 }), [2, 1]]),
  "DELETE /api/prompts/:id": async (scene) => {
    await scene.tenax.shareTranscript({ namespace: "shop", session: "zebra-talk" });
    const carol = await caller(scene.server, "carol");
    expect((await carol("DELETE", `/api/prompts/${scene.prompt}`)).body.success).toBe(false);
    expect([await scene.call(), await left(scene)]).toEqual([ok({ deletedMemory: true }), [3, 0]]);
    expect((await scene.send("GET", "/api/transcripts/search?q=carts")).body.data.items).toEqual([]);
  },
  "POST /api/prompts/bulk-delete": async (scene) =>
    expect([await scene.call(), await left(scene)]).toEqual([ok({ deleted: 1 }), [4, 0]]),
  "GET /api/conflicts": async ({ call, conflict, older, newer }) =>
    expect((await call()).data).toEqual([
      {
        id: conflict,
        memoryId1: older,
        memoryId2: newer,
        memory1Content: "The zebra timeout is 10 seconds",
        memory2Content: "The zebra timeout is 20 seconds",
        similarityScore: null,
        detectedAt: TIME,
        resolved: false,
        resolutionType: null,
      },
    ]),
  "GET /api/conflicts/stats": gives({ unresolved: 1, resolved: 0 }),
  "POST /api/conflicts/:id": async ({ call, tenax }) =>
    expect((await tenax.get({ id: (await call()).data.mergedMemoryId })).content).toBe("The timeout is 15 seconds"),
  "POST /api/cleanup": async ({ server, tenax }) => {
    await tenax.save({ content: "Maybe a minor note", origin: "observed", importance: 0, confidence: 0 });
    const later = await serverApp({}, { home: server.home, clock: () => new Date(Date.now() + 400 * 86_400_000) });
    const { data } = (await (await caller(later, "alice"))("POST", "/api/cleanup")).body;
    expect(data).toEqual({ deletedCount: data.projectCount + 1, userCount: 1, projectCount: NUMBER });
  },
  "POST /api/deduplicate": gives({ exactDuplicatesDeleted: 0, nearDuplicateGroups: [] }),
  "GET /api/migration/detect": gives({
    needsMigration: false,
    configModel: null,
    configDimensions: null,
    shardMismatches: [],
    pendingVectors: 0,
  }),
  "POST /api/migration/run": async ({ server }) => {
    const send = await caller(
      await serverApp({}, { home: server.home, embedder: hashingEmbedder("words", 16) }),
      "alice",
    );
    const detected = async () => (await send("GET", "/api/migration/detect")).body.data;
    expect(await detected()).toMatchObject({ needsMigration: true, configModel: "words" });
    expect((await send("POST", "/api/migration/run", { strategy: "fresh-start" })).body).toEqual(
      ok({
        success: true,
        strategy: "re-embed",
        deletedShards: 0,
        reEmbeddedMemories: 6,
        duration: NUMBER,
        remaining: 0,
      }),
    );
    expect((await detected()).needsMigration).toBe(false);
  },
  "GET /api/user-profile": gives({
    exists: true,
    id: "alice",
    userId: "alice",
    version: 1,
    createdAt: null,
    lastAnalyzedAt: null,
    totalPromptsAnalyzed: 1,
    profileData: {
      preferences: [{ category: "shop", description: TEXT, confidence: NUMBER, evidence: [TEXT], lastUpdated: TIME }],
      patterns: [],
      workflows: [],
    },
  }),
  "GET /api/user-profile/changelog": gives([
    { id: TEXT, profileId: "alice", version: 1, changeType: "added", changeSummary: TEXT, createdAt: TIME },
  ]),
};

describe("opencode-mem0's routes", () => {
  it.each(Object.keys(opencode.routes))("%s", async (route) => CHECKS[route](await scene(route)));

  it("fail with 200, except over rights and limits", async () => {
    const { send, server } = await scene();
    const failure = (status: number) => ({ status, body: { success: false, error: TEXT } });
    const memory = { content: "Lunch is at noon", containerTag: "shop" };
    expect(await send("POST", "/api/memories", { content: "No tag" })).toMatchObject(failure(200));
    expect(await send("POST", "/api/memories", { ...memory, content: "a ".repeat(40_000) })).toMatchObject(
      failure(413),
    );
    expect(
      await (await caller(server, { user: "alice", readOnly: true }))("POST", "/api/memories", memory),
    ).toMatchObject(failure(403));
  });
});
