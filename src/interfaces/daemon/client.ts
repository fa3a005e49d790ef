import { connect } from "node:net";
import type { Environment } from "../../providers/system/environment.ts";
import { within } from "../../util/async.ts";
import {
  addressIn,
  choicesOf,
  type Greeting,
  hasMoreVariables,
  identityOf,
  type Reply,
  type Request,
  receive,
  send,
} from "./protocol.ts";

const GREETING_MS = 400;

export interface Line {
  greeting: Greeting;
  /** Undefined when the daemon closes the connection before it has answered. */
  ask(request: Request): Promise<Reply | undefined>;
  hangUp(): void;
}

/** "busy": a daemon is running but cannot answer now, so another should not be started. */
export type NoDaemon = "absent" | "busy";

export async function dial(home: string, patienceMs = GREETING_MS): Promise<Line | NoDaemon> {
  const address = addressIn(home);
  if (!address) return "absent";
  const socket = connect(address.socket).on("error", () => {});
  const hangUp = (): void => void socket.destroy();
  const greeting = await within(patienceMs, receive<Greeting>(socket));
  if (!greeting) {
    const state = socket.destroyed ? "absent" : "busy";
    hangUp();
    return state;
  }
  const ask = (request: Request): Promise<Reply | undefined> => {
    send(socket, request);
    return receive<Reply>(socket).finally(hangUp);
  };
  return { greeting, ask, hangUp };
}

/**
 * Connects to the daemon if its version and settings match this process's. One that is outdated, or lacks a key that
 * this process has, is told to stop.
 */
export async function reach(home: string, env: Environment, patienceMs = GREETING_MS): Promise<Line | NoDaemon> {
  const line = await dial(home, patienceMs);
  if (typeof line === "string") return line;
  const { greeting } = line;
  const isAlike = greeting.choices === choicesOf(env);
  const isCurrent = greeting.identity === identityOf(home) && !(isAlike && hasMoreVariables(env, greeting));
  if (isCurrent && isAlike) return line;
  if (!isCurrent) await within(GREETING_MS, line.ask({ kind: "stop" }));
  line.hangUp();
  return isCurrent ? "busy" : "absent";
}
