// The profile is always the caller's own, whatever `userId` and `profileId` say.
import { LIMITS } from "../../../../model/limits.ts";
import { reading } from "../lookups.ts";
import type { Routes } from "../predecessor.ts";
import { query, spelt, upTo, usually } from "../request.ts";

export const profileRoutes: Routes = {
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
        preferences: preferences.map(({ id, evidence, ...rest }) => ({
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
