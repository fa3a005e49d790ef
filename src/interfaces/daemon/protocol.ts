// Where the daemon listens, and the messages that it exchanges with a client. The greeting comes first so that a
// client who gives up on a hung daemon knows that nothing was done.
import { readFileSync, statSync } from "node:fs";
import type { Socket } from "node:net";
import { join } from "node:path";
import type { ErrorCode } from "../../model/errors.ts";
import { programPath } from "../../providers/system/assets.ts";
import type { Environment } from "../../providers/system/environment.ts";

export interface Greeting {
  pid: number;
  /** Changes with the program and with its settings. */
  identity: string;
  /** The settings that its environment variables chose. A client uses the daemon only if its own are the same. */
  choices: string;
  /** Whether it has each variable that holds a key or names a proxy. Some hosts start it without them. */
  variables?: Record<string, boolean>;
}

export interface Caller {
  cwd: string;
  env: Environment;
  namespace?: string;
}

export interface HookRequest extends Caller {
  host: string;
  payload: string;
  /** When the hook gives up, in milliseconds since the epoch. */
  deadline: number;
}

export type Request =
  | ({ kind: "hook" } & HookRequest)
  | ({ kind: "call"; operation: string; input: unknown } & Caller)
  | { kind: "status" }
  | { kind: "stop" };

export type Reply = { notices: string[] } & ({ result: unknown } | { error: { code?: ErrorCode; message: string } });

export interface DaemonStatus {
  running: boolean;
  pid?: number;
  /** False when it holds its lock but does not answer. */
  responding?: boolean;
  startedAt?: string;
  memoryBytes?: number;
  model?: string | null;
  requests?: number;
  queued?: number;
}

export function send(socket: Socket, message: Greeting | Request | Reply): void {
  socket.write(`${JSON.stringify(message)}\n`);
}

/** The next message, or undefined when the connection ends first or carries something else. */
export function receive<Message>(socket: Socket): Promise<Message | undefined> {
  return new Promise((received) => {
    const pieces: Buffer[] = [];
    const onData = (piece: Buffer): void => {
      pieces.push(piece);
      if (!piece.includes("\n")) return;
      socket.off("data", onData);
      try {
        received(JSON.parse(Buffer.concat(pieces).toString()));
      } catch {
        received(undefined);
      }
    };
    if (socket.destroyed) received(undefined);
    socket.on("data", onData).once("close", () => received(undefined));
  });
}

export interface Address {
  pid: number;
  socket: string;
}

export const addressFile = (home: string): string => join(home, "daemon.json");
/** Is there from when a hook starts a daemon until that one listens. */
export const startMarker = (home: string): string => join(home, "daemon.starting");

/** A daemon that was killed leaves its address behind. */
export function addressIn(home: string): Address | undefined {
  try {
    const { pid, socket } = JSON.parse(readFileSync(addressFile(home), "utf8"));
    return Number.isInteger(pid) && pid > 0 && typeof socket === "string" ? { pid, socket } : undefined;
  } catch {
    return undefined;
  }
}

/** By ctime, since npm gives every file that it installs the same mtime. */
export function identityOf(home: string): string {
  const files = [programPath(), join(home, "config.jsonc")];
  return files.map((path) => statSync(path, { throwIfNoEntry: false })?.ctimeMs).join();
}

export function choicesOf(env: Environment): string {
  return [
    env.TENAX_EMBEDDER,
    env.TENAX_URL,
    env.TENAX_TOKEN,
    env.TENAX_DATABASE_URL,
    env.TENAX_INDEX,
    env.TENAX_GRAPH_URL,
  ]
    .map((value) => value ?? "")
    .join();
}

/** Whether a daemon started from this environment would have all that the running one has, and more. */
export function hasMoreVariables(env: Environment, { variables = {} }: Pick<Greeting, "variables">): boolean {
  const differing = Object.entries(variables).filter(([name, isSet]) => isSet !== Boolean(env[name]));
  return differing.length > 0 && differing.every(([, isSet]) => !isSet);
}
