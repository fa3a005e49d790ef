// Every request to the server goes through here. Names and types come from the operations table.

import { plainRoute } from "../../../src/model/routes.ts";
import type { Input, Output } from "../../../src/operations/client.ts";
import type { OperationName } from "../../../src/operations/table.ts";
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

export interface RequestOptions {
  body?: object;
  token?: string | null;
  signal?: AbortSignal;
  headers?: Record<string, string>;
}

export async function request(path: string, options: RequestOptions = {}): Promise<Response> {
  const { body, signal, token = storedToken() } = options;
  const headers = { ...options.headers, ...(token && { Authorization: `Bearer ${token}` }) };
  const sent = body
    ? { method: "POST", body: JSON.stringify(body), headers: { ...headers, "Content-Type": "application/json" } }
    : { headers };
  const response = await fetch(path, { ...sent, signal }).catch((error) => {
    if (signal?.aborted) throw error;
    throw new ApiError(0, "The server does not answer. If it runs on this machine, start it with `tenax ui`.");
  });
  if (response.ok) return response;
  if (response.status === 401 && token === storedToken()) storeToken(null);
  const problem = await response.json().catch(() => ({}));
  throw new ApiError(response.status, problem.error ?? `The server answered with status ${response.status}.`);
}

export async function call<Name extends OperationName>(
  name: Name,
  input: Input<Name>,
  options?: Pick<RequestOptions, "signal" | "token">,
): Promise<Output<Name>> {
  return (await request(plainRoute(name).path, { ...options, body: input as object })).json();
}
