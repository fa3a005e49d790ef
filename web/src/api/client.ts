// Every request to the server goes through here. Names and types come from the operations table.

import { FOLDER_HEADER, IDEMPOTENCY_HEADER, plainRoute } from "../../../src/model/routes.ts";
import type { Input, Output } from "../../../src/operations/client.ts";
import type { OperationName } from "../../../src/operations/table.ts";
import { folderKey } from "./link.ts";
import { storedToken, storeToken } from "./token.ts";

export type { Input, OperationName, Output };

export class ApiError extends Error {
  /** 0 when the server was not reached. */
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

/** Whether trying again may help. */
export const isPassing = (error: unknown): boolean =>
  error instanceof ApiError && (error.status === 0 || error.status === 429 || error.status >= 500);

export const isNotFound = (error: unknown): boolean => error instanceof ApiError && error.status === 404;

export interface RequestOptions {
  body?: object;
  token?: string | null;
  signal?: AbortSignal;
  headers?: Record<string, string>;
}

export async function request(path: string, options: RequestOptions = {}): Promise<Response> {
  const { body, signal, token = storedToken() } = options;
  const folder = folderKey();
  const headers = {
    ...options.headers,
    ...(folder && { [FOLDER_HEADER]: folder }),
    ...(token && { Authorization: `Bearer ${token}` }),
  };
  const sent = body
    ? { method: "POST", body: JSON.stringify(body), headers: { ...headers, "Content-Type": "application/json" } }
    : { headers };
  const response = await fetch(path, { ...sent, signal }).catch((error) => {
    if (signal?.aborted) throw error;
    throw new ApiError(0, "The server does not answer. If it runs on this machine, start it with `tenax ui`.");
  });
  if (response.ok) return response;
  const problem = await response.json().catch(() => ({}));
  const message = problem.error ?? `The server answered with status ${response.status}.`;
  if (response.status === 401 && token !== null && token === storedToken()) storeToken(null, message);
  throw new ApiError(response.status, message);
}

/** For an operation that changes nothing. */
export async function read<Name extends OperationName>(
  name: Name,
  input: Input<Name>,
  options?: Pick<RequestOptions, "signal" | "token">,
): Promise<Output<Name>> {
  return (await request(plainRoute(name).path, { ...options, body: input as object })).json();
}

/** The server, or a proxy before it, gave no answer. */
const UNANSWERED = [0, 502, 504];

/** The writes that are under way, and those that would be the same write if they were sent again. */
const writes = new Map<string, { name: OperationName; key: string; answer?: Promise<unknown> }>();

/**
 * For a write. It joins an equal one that is under way. One whose answer was lost keeps its idempotency key, so trying
 * again fetches that answer.
 */
export function call<Name extends OperationName>(name: Name, input: Input<Name>): Promise<Output<Name>> {
  const id = JSON.stringify([storedToken(), name, input]);
  // `randomUUID` is missing on a page that is served over plain HTTP.
  const write = writes.get(id) ?? { name, key: crypto.getRandomValues(new Uint32Array(4)).join("-") };
  writes.set(id, write);
  const send = async (): Promise<unknown> =>
    (
      await request(plainRoute(name).path, { body: input as object, headers: { [IDEMPOTENCY_HEADER]: write.key } })
    ).json();
  write.answer ??= send().then(
    (result) => {
      write.answer = undefined;
      // After this write, repeating an earlier input means a new write. Only an undo names the one that it is for.
      for (const [other, { name, answer }] of writes) if (!answer && name !== "undo") writes.delete(other);
      return result;
    },
    (error) => {
      write.answer = undefined;
      if (error instanceof ApiError && !UNANSWERED.includes(error.status)) {
        if (!isPassing(error)) writes.delete(id);
        throw error;
      }
      throw new ApiError(0, "The server did not answer, so this may or may not have been done. Try again.");
    },
  );
  return write.answer as Promise<Output<Name>>;
}
