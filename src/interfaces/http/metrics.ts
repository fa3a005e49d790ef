// Measures and logs each request.
import type { Context, MiddlewareHandler } from "hono";
import { matchedRoutes } from "hono/route";
import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from "prom-client";
import type { Caller, Native } from "../../operations/http/request.ts";
import { faultOf, type Log } from "./log.ts";

const SECONDS = [0.002, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30];

/** Every label takes its values from a fixed list, so none can reveal a namespace or a caller. */
export class Metrics {
  readonly registry = new Registry();
  readonly requests = new Counter({
    name: "tenax_http_requests_total",
    help: "Requests answered",
    labelNames: ["method", "route", "status"],
    registers: [this.registry],
  });
  readonly seconds = new Histogram({
    name: "tenax_http_request_duration_seconds",
    help: "Time from a request's headers to its answer",
    labelNames: ["method", "route"],
    buckets: SECONDS,
    registers: [this.registry],
  });
  readonly underWay = new Gauge({
    name: "tenax_http_requests_in_flight",
    help: "Requests under way",
    registers: [this.registry],
  });
  readonly streams = new Gauge({ name: "tenax_event_streams", help: "Open event streams", registers: [this.registry] });
  readonly jobs = new Counter({
    name: "tenax_jobs_total",
    help: "Scheduled jobs that this server ran",
    labelNames: ["job", "outcome"],
    registers: [this.registry],
  });

  /** Node's own figures. Their observers last as long as the process does. */
  includeProcess(): void {
    collectDefaultMetrics({ register: this.registry });
  }
}

/** The route's pattern, because the URL holds ids, names and queries. */
function patternOf(c: Context): string {
  return matchedRoutes(c).find(({ path }) => !path.endsWith("*"))?.path ?? "unmatched";
}

/** Gives each request a line in the log, and counts it. */
export function observe(log: Log, metrics: Metrics): MiddlewareHandler<Native> {
  return async (c, next) => {
    const start = performance.now();
    metrics.underWay.inc();
    await next().finally(() => metrics.underWay.dec());
    const [ms, { status }] = [performance.now() - start, c.res];
    const labels = { method: c.req.method, route: patternOf(c) };
    metrics.requests.inc({ ...labels, status });
    metrics.seconds.observe(labels, ms / 1000);
    log(status >= 500 ? "error" : "info", "request", {
      ...labels,
      status,
      ms: Number(ms.toFixed(1)),
      principal: (c.var.caller as Caller | undefined)?.identity.principal,
      ...(c.error && faultOf(c.error)),
    });
  };
}
