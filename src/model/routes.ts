// What a server and its clients agree on. Paths are written as OpenAPI writes them.
import type { CallContext } from "./access.ts";

export interface Route {
  method: "GET" | "POST" | "PATCH" | "DELETE";
  path: string;
}

export const CONTEXT_HEADER = "Tenax-Context";
/** The key of the folder where `tenax ui` was run. It counts only for a caller whom that command signed in. */
export const FOLDER_HEADER = "Tenax-Folder";
export const IDEMPOTENCY_HEADER = "Idempotency-Key";

/** A field in braces comes from the path. The others come from the body, or for GET and DELETE from the query. */
export const REST_ROUTES: Record<string, Route> = {
  save: { method: "POST", path: "/v1/memories" },
  list: { method: "GET", path: "/v1/memories" },
  get: { method: "GET", path: "/v1/memories/{id}" },
  update: { method: "PATCH", path: "/v1/memories/{id}" },
  forget: { method: "DELETE", path: "/v1/memories/{id}" },
  restore: { method: "POST", path: "/v1/memories/{id}/restore" },
  history: { method: "GET", path: "/v1/memories/{id}/history" },
  giveFeedback: { method: "POST", path: "/v1/memories/{id}/feedback" },
  startSession: { method: "POST", path: "/v1/sessions" },
  listSessions: { method: "GET", path: "/v1/sessions" },
  endSession: { method: "POST", path: "/v1/sessions/{id}/end" },
  listConflicts: { method: "GET", path: "/v1/conflicts" },
  resolveConflict: { method: "POST", path: "/v1/conflicts/{id}/resolve" },
  relate: { method: "POST", path: "/v1/links" },
  unrelate: { method: "DELETE", path: "/v1/links/{id}" },
  listEntities: { method: "GET", path: "/v1/entities" },
  listChanges: { method: "GET", path: "/v1/changes" },
  createNamespace: { method: "POST", path: "/v1/namespaces" },
  listNamespaces: { method: "GET", path: "/v1/namespaces" },
  showNamespace: { method: "GET", path: "/v1/namespaces/{namespace}" },
  deleteNamespace: { method: "DELETE", path: "/v1/namespaces/{namespace}" },
  grant: { method: "POST", path: "/v1/namespaces/{namespace}/grants" },
  listPermissions: { method: "GET", path: "/v1/namespaces/{namespace}/grants" },
  revoke: { method: "DELETE", path: "/v1/namespaces/{namespace}/grants/{principal}" },
  createToken: { method: "POST", path: "/v1/tokens" },
  listTokens: { method: "GET", path: "/v1/tokens" },
  revokeToken: { method: "DELETE", path: "/v1/tokens/{id}" },
  status: { method: "GET", path: "/v1/status" },
  whoAmI: { method: "GET", path: "/v1/me" },
};

/** Every operation has this route. Its whole input is the body, so it also takes what no path can hold, such as "..". */
export function plainRoute(operation: string): Route {
  return { method: "POST", path: `/v1/${operation.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}` };
}

export function routesOf(operation: string): Route[] {
  return [plainRoute(operation), ...(REST_ROUTES[operation] ? [REST_ROUTES[operation]] : [])];
}

export function pathFieldsOf({ path }: Route): string[] {
  return Array.from(path.matchAll(/\{(\w+)\}/g), ([, field]) => field as string);
}

export function hasBody({ method }: Route): boolean {
  return method === "POST" || method === "PATCH";
}

/** JSON with everything outside ASCII escaped, since a header can hold no more. */
export function contextHeader(context: CallContext): string {
  const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return JSON.stringify(context).replace(/[^ -~]/g, escaped);
}

/** The routes of `tenax ui`'s one-time sign-in link. They belong to the server, and are not operations. */
export const SIGN_IN_ROUTES = { signIn: "/v1/sign-in", proof: "/v1/sign-in/proof", signOut: "/v1/sign-out" } as const;

/**
 * What the user who signed in through `tenax ui` may run as on their command line, and the only fields that each then
 * takes. None is a path or an address: the body's `project` chooses the folder. Every token is refused.
 */
export const MACHINE_FIELDS = {
  listShared: [],
  suggestShares: ["limit"],
  share: ["ids"],
  listUnpublished: ["limit"],
  publish: ["ids", "keepPrivate"],
  syncStatus: [],
  sync: [],
} as const;
export type MachineOperation = keyof typeof MACHINE_FIELDS;

export const machinePath = (name: MachineOperation): string => plainRoute(name).path.replace("/v1/", "/v1/machine/");
