import { Refusal, statusOf } from "../../../operations/http/errors.ts";
import { BadField, type Predecessor } from "../request.ts";
import { contextRoutes } from "./context.ts";
import { feedbackRoutes, queryLogRoutes } from "./feedback.ts";
import { graphRoutes } from "./graph.ts";
import { cacheRoutes, maintenanceRoutes } from "./maintenance.ts";
import { extractionRoutes, memoryRoutes } from "./memories.ts";
import { namespaceRoutes } from "./namespaces.ts";
import { sessionRoutes } from "./sessions.ts";
import { prioritisedRoutes, weightRoutes } from "./weights.ts";

export const vex: Predecessor = {
  routes: {
    ...memoryRoutes,
    ...contextRoutes,
    ...prioritisedRoutes,
    ...extractionRoutes,
    ...maintenanceRoutes,
    ...graphRoutes,
    ...feedbackRoutes,
    ...namespaceRoutes,
    ...sessionRoutes,
    ...weightRoutes,
    ...queryLogRoutes,
    ...cacheRoutes,
  },
  succeed: (c, data) => c.json(data as object),
  fail: (c, error) => {
    if (error.code !== "invalid_input" || error instanceof Refusal)
      return c.json({ detail: error.message }, statusOf(error));
    const type = error.message.endsWith(" is required.") ? "missing" : "value_error";
    const loc = error instanceof BadField ? error.location : ["body"];
    return c.json({ detail: [{ type, loc, msg: error.message }] }, 422);
  },
};
