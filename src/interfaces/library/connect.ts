import * as z from "zod/mini";
import { TenaxError } from "../../model/errors.ts";
import * as field from "../../model/fields.ts";
import { LIMITS } from "../../model/limits.ts";
import { parse } from "../../model/parse.ts";
import { type Call, closableOver, type Tenax } from "../../operations/client.ts";
import type { Operation } from "../../operations/operation.ts";
import { operations } from "../../operations/table.ts";
import { type ServerOptions, serverClient } from "../../providers/server/client.ts";
import { lazy } from "../../util/lazy.ts";

export interface ConnectOptions extends ServerOptions {
  /** For calls that name none. Default: the caller's `global`. */
  namespace?: string;
}

const Options = lazy(() =>
  z.strictObject({
    url: field.text(LIMITS.pathBytes),
    token: z.optional(z.string()),
    namespace: z.optional(field.name()),
    timeoutMs: z.optional(field.count(1, 2 ** 31 - 1)),
    retries: z.optional(field.count(0, 1000)),
  }),
);

/** The library's interface, on a server. Nothing is sent until the first call. */
export function connect(options: ConnectOptions): Tenax {
  const { namespace, ...server } = parse(Options, options);
  const client = serverClient(server);
  const call: Call = async (name, input, narrowing) => {
    const operation: Operation = operations[name];
    if (operation.local)
      throw new TenaxError("forbidden", `${name} works only on the machine that it is run on. Use openMemory for it.`);
    // Checked here too, since JSON would quietly turn a NaN into null and a Date into text.
    parse(operation.input, input ?? {});
    return client.call(name, input, { namespace, narrowing });
  };
  const settle = async (): Promise<void> => {
    let settled = false;
    while (!settled) ({ settled } = (await client.call("settle", {}, {})) as { settled: boolean });
  };
  return closableOver(call, { settle, close: async () => client.close() }, "connect");
}
