// The predecessors' routes. A handler reaches only the request's `tenax`, so every access rule applies to it.
import { Hono } from "hono";
import { TenaxError } from "../../model/errors.ts";
import { statusOf } from "../../operations/http/errors.ts";
import type { Served } from "../../operations/http/request.ts";
import { memwright } from "./memwright.ts";
import { opencode } from "./opencode/routes.ts";
import { vex } from "./vex/routes.ts";

export const PREDECESSORS = { vex, memwright, opencode };

export function compatRoutes(): Hono<Served> {
  const app = new Hono<Served>();
  for (const { routes, succeed, fail } of Object.values(PREDECESSORS)) {
    for (const [route, handle] of Object.entries(routes)) {
      const [method, path] = route.split(" ") as [string, string];
      app.on(method, path, async (c) => {
        try {
          const result = await handle(c, c.var.tenax);
          return result instanceof Response ? result : succeed(c, result);
        } catch (error) {
          // The server's own failures are for it to log and answer.
          if (error instanceof TenaxError && statusOf(error) < 500) return fail(c, error);
          throw error;
        }
      });
    }
  }
  return app;
}
