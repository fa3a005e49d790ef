// The `tenax` program. A hook needs only this small file while the daemon is up.
import type * as Alone from "../hooks/alone.ts";

const [word = "", host = ""] = process.argv.slice(2);
const cached = (): typeof import("./code-cache.ts") => require("./code-cache.ts");

if (word === "hook" && !["-h", "--help"].includes(host)) {
  const { runHook }: typeof import("../hooks/main.ts") = require("../hooks/main.ts");
  void runHook(host, (event) => cached().runEntryPoint<typeof Alone>("hook", `hook-${event}`));
} else if (!process.features.require_module) {
  console.error(
    `Tenax needs a Node that can require() ES modules: 20.19, or 22.12 or later. This is ${process.version}.`,
  );
  process.exitCode = 1;
} else {
  cached().runEntryPoint("cli", /^[a-z]{1,20}$/.exec(word)?.[0] ?? "other");
}
