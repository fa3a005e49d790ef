// Runs a handler in whichever store holds the memory: here, or on the team's server.
import type { Engine } from "../core/engine.ts";
import { teamOf } from "../core/team.ts";
import { viewing } from "../write/viewing.ts";

/** An operation's handler for hooks, capture and notes, which run here whichever store the memory is in. */
export function routed<Input extends object, Result>(
  operation: string,
  handler: (engine: Engine, input: Input) => Promise<Result>,
): (engine: Engine, input: Input) => Promise<Result> {
  return async (engine, input) => {
    const team = await teamOf(engine, (input as { namespace?: string }).namespace);
    return team ? team.call(operation, input) : handler(await viewing(engine), input);
  };
}
