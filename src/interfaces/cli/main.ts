import { CommanderError } from "commander";
import { messageOf, TenaxError } from "../../model/errors.ts";
import { EXIT } from "./command.ts";
import { buildProgram } from "./program.ts";
import { print, warn } from "./terminal.ts";

function report(error: unknown, asJson: boolean): number {
  // Commander has printed its own message or help.
  if (error instanceof CommanderError && error.exitCode === 0) return 0;
  const code =
    error instanceof CommanderError ? "invalid_input" : error instanceof TenaxError ? error.code : "internal";
  if (asJson) print(JSON.stringify({ error: { code, message: messageOf(error) } }));
  if (code === "internal" && process.env.TENAX_DEBUG) console.error(error);
  else if (code === "internal") warn(`${messageOf(error)} (set TENAX_DEBUG=1 for details)`);
  else if (error instanceof TenaxError) warn(error.message);
  return code === "invalid_input" || code === "limit_exceeded" ? EXIT.usage : EXIT.failure;
}

buildProgram(process.argv[2])
  .then((program) => program.parseAsync())
  .catch((error) => {
    process.exitCode = report(error, process.argv.includes("--json"));
  });
