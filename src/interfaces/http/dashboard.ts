// Serves the dashboard's files, and its sign-in routes. They hold no data, so they need no token.
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { type Context, Hono } from "hono";
import { getMimeType } from "hono/utils/mime";
import * as z from "zod/mini";
import { TenaxError } from "../../model/errors.ts";
import * as field from "../../model/fields.ts";
import { parse } from "../../model/parse.ts";
import { SIGN_IN_ROUTES } from "../../model/routes.ts";
import { bodyOf, type Native } from "../../operations/http/request.ts";
import { assetPath } from "../../providers/system/assets.ts";
import type { AppServices } from "./app.ts";
import { addressOf, bearerOf, requireThisMachine } from "./callers.ts";
import { proofOf, redeemer, signIn, signOut } from "./sign-ins.ts";
import type { Throttle } from "./throttle.ts";

const BASE = "/dashboard/";
/** These have a hash in their names. */
const PARTS = "parts/";
const LARGEST_BODY = 1024;

const POLICY = [
  "default-src 'none'",
  ...["script", "style", "img", "font", "connect", "manifest"].map((kind) => `${kind}-src 'self'`),
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  "require-trusted-types-for 'script'",
].join("; ");

/** Reads every file at start, so that no request leads to a path on disk, and an upgrade cannot mix two versions. */
function readFiles(): Map<string, Uint8Array<ArrayBuffer>> {
  const folder = assetPath("web");
  const names = readdirSync(folder, { recursive: true, encoding: "utf8" });
  return new Map(
    names
      .filter((name) => statSync(join(folder, name)).isFile())
      .map((name) => [name.replaceAll("\\", "/"), new Uint8Array(readFileSync(join(folder, name)))]),
  );
}

export function dashboard(): Hono {
  const app = new Hono();
  let files: ReturnType<typeof readFiles> | undefined;
  app.get("/dashboard", (c) => c.redirect(BASE + new URL(c.req.url).search));
  app.get(`${BASE}*`, (c) => {
    files ??= readFiles();
    const asked = c.req.path.slice(BASE.length);
    // Any other path is a client-side route.
    const name = files.has(asked) || asked.startsWith(PARTS) ? asked : "index.html";
    const bytes = files.get(name);
    if (!bytes) throw new TenaxError("not_found", "The dashboard has no such file. Reload the page.");
    return c.body(bytes, 200, {
      "Content-Type": getMimeType(name) ?? "application/octet-stream",
      "Content-Security-Policy": POLICY,
      "Referrer-Policy": "same-origin",
      ...(name.startsWith(PARTS) && { "Cache-Control": "max-age=31536000, immutable" }),
    });
  });
  return app;
}

const Code = z.strictObject({ code: field.name() });
const Challenge = z.strictObject({ challenge: field.name() });

/** These need no token. */
export function signInRoutes(
  { engine, linkKey }: AppServices,
  countRequest: Throttle,
  countFailure: Throttle,
): Hono<Native> {
  const app = new Hono<Native>();
  const redeem = redeemer(linkKey);
  const read = async <Schema extends z.ZodMiniType>(c: Context<Native>, schema: Schema): Promise<z.output<Schema>> => {
    await countRequest(addressOf(c));
    return parse(schema, await bodyOf(c, LARGEST_BODY));
  };
  app.post(SIGN_IN_ROUTES.proof, async (c) =>
    c.json({ proof: proofOf(linkKey, (await read(c, Challenge)).challenge) }),
  );
  app.post(SIGN_IN_ROUTES.signIn, async (c) => {
    const [{ code }, now] = [await read(c, Code), engine.clock()];
    requireThisMachine(c);
    if (redeem(code, now.getTime())) return c.json(signIn(engine.config.home, now));
    await countFailure(addressOf(c));
    throw new TenaxError("unauthenticated", "This link has been used, or has expired. Run `tenax ui` for a new one.");
  });
  return app;
}

export function signOutRoute({ engine }: AppServices): (c: Context) => Response {
  return (c) => c.json({ ended: signOut(engine.config.home, bearerOf(c) ?? "") });
}
