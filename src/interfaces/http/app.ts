// The HTTP application: its guards, health checks and routes.
import { isIP } from "node:net";
import { type Context, Hono, type MiddlewareHandler } from "hono";
import { cors } from "hono/cors";
import type { Engine } from "../../engine/core/engine.ts";
import { compatRoutes } from "../../extras/compat/routes.ts";
import { quote, TenaxError } from "../../model/errors.ts";
import { SIGN_IN_ROUTES } from "../../model/routes.ts";
import { errorResponse, Refusal } from "../../operations/http/errors.ts";
import type { Native } from "../../operations/http/request.ts";
import type { Tasks } from "../workers/tasks.ts";
import { addressOf, authentication, failureThrottle, identifier, providingTenax } from "./callers.ts";
import { dashboard, signInRoutes, signOutRoute } from "./dashboard.ts";
import { events } from "./events.ts";
import { databaseCheck, health, probes } from "./health.ts";
import type { Log } from "./log.ts";
import { machineRoutes } from "./machine.ts";
import { mcp } from "./mcp.ts";
import { type Metrics, observe } from "./metrics.ts";
import { openApiDocument } from "./openapi.ts";
import { hostnameOf, isLoopback, type ServeSettings } from "./settings.ts";
import { throttle } from "./throttle.ts";
import { operationRoutes } from "./v1.ts";

/** Refuses requests from foreign origins, and DNS rebinding. */
function guards({ host: bound, allowHost, allowOrigin }: ServeSettings): MiddlewareHandler {
  // An IP address cannot be rebound, and is what load balancers probe.
  const isOurs = (name: string): boolean =>
    name === bound || allowHost.includes(name) || isLoopback(name) || (isIP(name) !== 0 && !isLoopback(bound));

  return async (c, next) => {
    const host = c.req.header("Host") ?? new URL(c.req.url).host;
    if (!isOurs(hostnameOf(host) ?? ""))
      throw new TenaxError(
        "forbidden",
        `The Host ${quote(host)} is not this server's. See \`tenax serve --allow-host\`.`,
      );
    const origin = c.req.header("Origin");
    if (origin !== undefined && URL.parse(origin)?.host !== host.toLowerCase() && !allowOrigin.includes(origin))
      throw new TenaxError("forbidden", `The Origin ${quote(origin)} is foreign. See \`tenax serve --allow-origin\`.`);
    c.header("X-Content-Type-Options", "nosniff");
    c.header("Cache-Control", "no-store");
    await next();
  };
}

export interface AppServices {
  /** Acts for the operator, and sees everything. */
  engine: Engine;
  /** Runs the operations and the jobs. */
  tasks: Tasks;
  settings: ServeSettings;
  log: Log;
  metrics: Metrics;
  /** Signs the links of `tenax ui`. */
  linkKey: string;
  /** Aborted when the server begins to shut down. */
  stopping: AbortSignal;
  /** Whether it has lost its workers for good. */
  needsRestart?(): boolean;
}

function unrouted(app: Hono<Native>, { req }: Context): TenaxError {
  const takes = (method: string): boolean =>
    app.router.match(method, req.path)[0].some(([[, route]]) => route.method === method);
  const allowed = ["GET", "POST", "PUT", "PATCH", "DELETE"].filter(takes).join(", ");
  return allowed
    ? new Refusal(405, "invalid_input", `This route does not take ${req.method}. Use ${allowed}.`, { Allow: allowed })
    : new TenaxError("not_found", "There is no such route. See /openapi.json.");
}

export function createApp(services: AppServices): Hono<Native> {
  const { engine, tasks, settings, log, metrics } = services;
  const app = new Hono<Native>();
  const identify = identifier(engine, settings);
  const countAnonymous = throttle(settings.rateLimit, "requests");
  const countFailure = failureThrottle(settings.rateLimit);
  const isDatabaseUp = databaseCheck(engine);
  let document: string | undefined;

  app.onError(errorResponse);
  app.notFound((c) => errorResponse(unrouted(app, c), c));
  // Ahead of the guards and limits: a platform probes with a Host of its own, and restarts a server that refuses.
  app.route("/", probes(services, isDatabaseUp));
  app.use(observe(log, metrics), guards(settings));
  if (settings.allowOrigin.length > 0) app.use(cors({ origin: settings.allowOrigin, exposeHeaders: ["Retry-After"] }));

  app.on("GET", ["/health", "/openapi.json"], (c, next) => countAnonymous(addressOf(c)).then(next));
  app.get("/health", health(services, isDatabaseUp, identify));
  app.get("/openapi.json", (c) => {
    document ??= JSON.stringify(openApiDocument());
    return c.body(document, 200, { "Content-Type": "application/json" });
  });
  app.route("/", dashboard());
  app.route("/", signInRoutes(services, countAnonymous, countFailure));

  app.use(authentication(identify, settings.rateLimit, countFailure));
  app.post(SIGN_IN_ROUTES.signOut, signOutRoute(services));
  app.get("/metrics", async (c) =>
    c.body(await metrics.registry.metrics(), 200, { "Content-Type": metrics.registry.contentType }),
  );
  app.post("/mcp", mcp(services));
  app.route("/", operationRoutes(tasks));
  app.route("/", machineRoutes(tasks));
  app.use(providingTenax(tasks));
  app.get("/v1/events", events(services, identify));
  app.route("/", compatRoutes());
  return app;
}
