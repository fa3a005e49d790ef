// The routes by which the dashboard works in this machine's repositories and with its remotes.
import { Hono } from "hono";
import * as z from "zod/mini";
import { quote, TenaxError } from "../../model/errors.ts";
import * as field from "../../model/fields.ts";
import { parse } from "../../model/parse.ts";
import { MACHINE_FIELDS, type MachineOperation, machinePath } from "../../model/routes.ts";
import { statusOf } from "../../operations/http/errors.ts";
import { bodyOf, type Native } from "../../operations/http/request.ts";
import type { Tasks } from "../workers/tasks.ts";

const Body = z.looseObject({ project: z.optional(field.name()) });

/** A team's server that refuses its token must not sign the page out, nor one that is down pass for this server. */
function asState(error: unknown): never {
  const isAnothers = error instanceof TenaxError && (statusOf(error) === 401 || statusOf(error) >= 500);
  throw isAnothers ? new TenaxError("invalid_state", error.message) : error;
}

export function machineRoutes(tasks: Tasks): Hono<Native> {
  const app = new Hono<Native>();
  for (const [name, fields] of Object.entries(MACHINE_FIELDS) as [MachineOperation, readonly string[]][])
    app.post(machinePath(name), async (c) => {
      const { project, ...input } = parse(Body, await bodyOf(c));
      const stray = Object.keys(input).find((given) => !fields.includes(given));
      if (stray !== undefined) throw new TenaxError("invalid_input", `This route does not take ${quote(stray)}.`);
      const json = await tasks.call({ caller: c.var.caller, name, input, atHome: { project } }).catch(asState);
      return c.body(json, 200, { "Content-Type": "application/json" });
    });
  return app;
}
