// Authenticates a request, and opens the memory with that caller's rights.
import type { Context, MiddlewareHandler } from "hono";
import { authenticate } from "../../engine/admin/tokens.ts";
import type { Engine } from "../../engine/core/engine.ts";
import { CallContext, type Identity, LOCAL_PRINCIPAL } from "../../model/access.ts";
import { TenaxError } from "../../model/errors.ts";
import { parse } from "../../model/parse.ts";
import { CONTEXT_HEADER, FOLDER_HEADER } from "../../model/routes.ts";
import { type Tenax, tenaxOver } from "../../operations/client.ts";
import { type Caller, type Native, parseJson } from "../../operations/http/request.ts";
import type { Tasks } from "../workers/tasks.ts";
import { hostnameOf, isLoopback, type ServeSettings } from "./settings.ts";
import { isSignedIn } from "./sign-ins.ts";
import { queues, type Throttle, throttle } from "./throttle.ts";
import { findWorkingFolder } from "./working-folders.ts";

const FAILURES_PER_MINUTE = 300;
const PROXY_HEADERS = ["Forwarded", "X-Forwarded-For", "X-Real-IP", "Via"];

export type Identify = (c: Context) => Promise<Identity>;

export function addressOf(c: Context<Native>): string {
  return c.env?.incoming?.socket.remoteAddress ?? "";
}

/** A proxy on this machine connects over loopback too, and shows by the Host or the headers that it passes on. */
function isFromThisMachine(c: Context<Native>): boolean {
  const isProxied = PROXY_HEADERS.some((name) => c.req.header(name) !== undefined);
  const host = hostnameOf(c.req.header("Host") ?? new URL(c.req.url).host) ?? "";
  return !isProxied && isLoopback(host) && (!c.env?.incoming || isLoopback(addressOf(c)));
}

/** A sign-in makes its holder this machine's user, and a server of the same home may listen on the network. */
export function requireThisMachine(c: Context<Native>): void {
  if (isFromThisMachine(c)) return;
  throw new TenaxError(
    "unauthenticated",
    "A sign-in through `tenax ui` holds only on the server's own machine. Use a token from `tenax token create`.",
  );
}

export function bearerOf(c: Context): string | undefined {
  return /^Bearer +(\S+)$/i.exec(c.req.header("Authorization") ?? "")?.[1];
}

export function failureThrottle(rateLimit: number): Throttle {
  return throttle(Math.min(rateLimit, FAILURES_PER_MINUTE), "failed authentications");
}

export function identifier(server: Engine, { principal }: ServeSettings): Identify {
  return async (c) => {
    const token = bearerOf(c);
    // A client that needs --no-auth may still send some key of its own. A real token always counts.
    if (principal && !token?.startsWith("tnx_")) return { principal, admin: false, readOnly: false, roles: [] };
    if (token && isSignedIn(server.config.home, token, server.clock())) {
      requireThisMachine(c);
      const workingFolder = findWorkingFolder(server.config.home, c.req.header(FOLDER_HEADER) ?? "");
      return { principal: LOCAL_PRINCIPAL, admin: true, readOnly: false, roles: [], isAtHome: true, workingFolder };
    }
    if (token) return authenticate(server, token);
    throw new TenaxError(
      "unauthenticated",
      "A token is required, as `Authorization: Bearer <token>`. An admin makes one with `tenax token create`.",
    );
  };
}

function contextOf(c: Context): CallContext {
  const header = c.req.header(CONTEXT_HEADER);
  if (header === undefined) return {};
  if (/[^ -~]/.test(header))
    throw new TenaxError("invalid_input", `${CONTEXT_HEADER} must be ASCII. Write other characters as \\uXXXX.`);
  const given = parseJson(header, CONTEXT_HEADER);
  try {
    return parse(CallContext, given);
  } catch (cause) {
    throw cause instanceof TenaxError ? new TenaxError(cause.code, `In ${CONTEXT_HEADER}: ${cause.message}`) : cause;
  }
}

export function tenaxFor(tasks: Tasks, caller: Caller): Tenax {
  return tenaxOver(async (name, input, narrowing) => JSON.parse(await tasks.call({ caller, name, input, narrowing })), {
    settle: () => tasks.settle(caller),
    close: async () => {},
  });
}

/** Only for the routes that use it, since it has a method for every operation and so takes time to make. */
export function providingTenax(tasks: Tasks): MiddlewareHandler<Native> {
  return (c, next) => {
    c.set("tenax", tenaxFor(tasks, c.var.caller));
    return next();
  };
}

export function authentication(
  identify: Identify,
  rateLimit: number,
  countFailure: Throttle,
): MiddlewareHandler<Native> {
  const countRequest = throttle(rateLimit, "requests");
  const inTurn = queues();

  return async (c, next) => {
    // Only failures count against an address's limit, since behind a proxy everyone shares one address.
    const identity = await identify(c).catch(async (error) => {
      if (error instanceof TenaxError && error.code === "unauthenticated") await countFailure(addressOf(c));
      throw error;
    });
    await countRequest(identity.principal);
    c.set("caller", { identity, context: contextOf(c) });
    await inTurn(identity.principal, next);
  };
}
