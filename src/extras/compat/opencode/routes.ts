// The HTTP API of the OpenCode plugin, with its routes for conflicts, maintenance and the profile.
import * as z from "zod/mini";
import { RESOLUTIONS } from "../../../model/change.ts";
import * as field from "../../../model/fields.ts";
import { LIMITS } from "../../../model/limits.ts";
import { GLOBAL } from "../../../model/namespace.ts";
import { statusOf } from "../../../operations/http/errors.ts";
import {
  body,
  inEachWritable,
  optional,
  type Predecessor,
  param,
  query,
  type Routes,
  reading,
  spelt,
  sum,
  upTo,
  usually,
} from "../request.ts";
import { browsingRoutes, editingRoutes } from "./memories.ts";

/**
 * The errors that opencode-mem0 answered with 200. The others keep their status, for proxies and clients that retry.
 */
const ORDINARY = [400, 404, 409];

const conflictRoutes: Routes = {
  "GET /api/conflicts": async (c, tenax) => {
    const { limit } = query(c, { limit: usually(spelt(upTo(LIMITS.results)), 100) });
    const { conflicts } = await tenax.listConflicts({ ...reading(), limit });
    return conflicts.map(({ id, older, newer, createdAt, resolution }) => ({
      id,
      memoryId1: older.id,
      memoryId2: newer.id,
      memory1Content: older.content,
      memory2Content: newer.content,
      similarityScore: null,
      detectedAt: createdAt,
      resolved: resolution !== null,
      resolutionType: resolution,
    }));
  },

  "GET /api/conflicts/stats": async (_, tenax) => {
    const { open, resolved } = await tenax.conflictStats(reading());
    return { unresolved: open, resolved };
  },

  "POST /api/conflicts/:id": async (c, tenax) => {
    const { strategy, mergedContent } = await body(c, {
      strategy: z.enum(RESOLUTIONS),
      mergedContent: optional(field.note(LIMITS.memoryBytes)),
    });
    const rewrites = strategy === "merge" || strategy === "manual";
    const content = (rewrites && mergedContent?.trim()) || undefined;
    const { older } = await tenax.resolveConflict({ id: param(c, "id"), strategy, content });
    return { mergedMemoryId: rewrites ? older.supersededBy : null };
  },
};

const maintenanceRoutes: Routes = {
  "POST /api/cleanup": async (_, tenax) => {
    const runs = await inEachWritable(tenax, async (namespace) => ({
      namespace,
      ...(await tenax.upkeep({ namespace })),
    }));
    const deletedCount = sum(runs, ({ archived }) => archived);
    const userCount = runs.find(({ namespace }) => namespace === GLOBAL)?.archived ?? 0;
    return { deletedCount, userCount, projectCount: deletedCount - userCount };
  },

  "POST /api/deduplicate": async (_, tenax) => {
    const runs = await inEachWritable(tenax, (namespace) => tenax.mergeDuplicates({ namespace }));
    return { exactDuplicatesDeleted: sum(runs, ({ merged }) => merged.length), nearDuplicateGroups: [] };
  },

  "GET /api/migration/detect": async (_, tenax) => {
    const { embedder, pendingVectors } = await tenax.status();
    return {
      needsMigration: pendingVectors > 0,
      configModel: embedder,
      configDimensions: null,
      shardMismatches: [],
      pendingVectors,
    };
  },

  // A new model never requires deleting memories, so the "fresh start" strategy also just re-embeds them.
  "POST /api/migration/run": async (c, tenax) => {
    await body(c, { strategy: z.enum(["fresh-start", "re-embed"]) });
    const start = performance.now();
    const { filled, remaining } = await tenax.fillVectors();
    const duration = Math.round(performance.now() - start);
    return {
      success: remaining === 0,
      strategy: "re-embed",
      deletedShards: 0,
      reEmbeddedMemories: filled,
      duration,
      remaining,
    };
  },
};

/** The profile is always the caller's own, whatever `userId` and `profileId` say. */
const profileRoutes: Routes = {
  "GET /api/user-profile": async (_, tenax) => {
    const { principal } = await tenax.whoAmI();
    const { preferences, patterns, workflows, version, lastAnalyzed } = await tenax.profile({ allProjects: true });
    return {
      exists: preferences.length + patterns.length + workflows.length > 0,
      id: principal,
      userId: principal,
      version,
      createdAt: null,
      lastAnalyzedAt: lastAnalyzed,
      totalPromptsAnalyzed: (await tenax.listTurns({ ...reading(), speaker: "user", limit: 1 })).total,
      profileData: {
        preferences: preferences.map(({ id, frequency, evidence, ...rest }) => ({
          ...rest,
          evidence: evidence.map(({ text }) => text),
        })),
        patterns: patterns.map(({ evidence, ...pattern }) => pattern),
        workflows: workflows.map(({ evidence, ...workflow }) => workflow),
      },
    };
  },

  "GET /api/user-profile/changelog": async (c, tenax) => {
    const { limit } = query(c, { limit: usually(spelt(upTo(LIMITS.results)), 5) });
    const { principal } = await tenax.whoAmI();
    const { history, version } = await tenax.profile({ allProjects: true });
    return history.slice(0, limit).map(({ at, action, id, description }, index) => ({
      id: `${id}-${version - index}`,
      profileId: principal,
      version: version - index,
      changeType: action,
      changeSummary: description,
      createdAt: at,
    }));
  },
};

export const opencode: Predecessor = {
  routes: { ...browsingRoutes, ...editingRoutes, ...conflictRoutes, ...maintenanceRoutes, ...profileRoutes },
  succeed: (c, data) => c.json({ success: true, data }),
  fail: (c, error) =>
    c.json({ success: false, error: error.message }, ORDINARY.includes(statusOf(error)) ? 200 : statusOf(error)),
};
