// What the framework adapters share: the scope of a call, and retrieval.
import { TenaxError } from "../../model/errors.ts";
import { LIMITS } from "../../model/limits.ts";
import type { Hit } from "../../model/search.ts";
import type { Input, Tenax } from "../../operations/client.ts";
import { storable } from "../../text/machine-text.ts";
import { shorten } from "../../text/shorten.ts";

/** Whose memory an adapter works in. */
export interface Scope {
  namespace: string;
  /** Also read the caller's `global`. Default: false, since an application's users are seldom its caller. */
  includeGlobal?: boolean;
}

/** There is no default: a user's id that came out undefined must not put everyone in one namespace. */
export function scopeOf(options: Scope | undefined): Required<Scope> {
  const { namespace, includeGlobal = false } = options ?? {};
  if (typeof namespace === "string" && namespace.trim()) return { namespace, includeGlobal };
  throw new TenaxError("invalid_input", "namespace is required. Say whose memory this is, such as a user's id.");
}

type Settings<Name extends "search" | "recall"> = Omit<Input<Name>, "query" | keyof Scope>;

/** `search` ranks and always answers. `recall` gives only what is relevant, within a budget. */
export type RetrieverOptions = Scope &
  (({ method?: "search" } & Settings<"search">) | ({ method: "recall" } & Settings<"recall">));

/** The rest of a hit: its score, relevance, category, time, conflicts and so on. */
export type PassageMetadata = Omit<Hit, "content" | "shown">;

export type Retrieve = (query: string) => Promise<{ text: string; metadata: PassageMetadata }[]>;

/** A chain passes on whatever its user typed, so the query is cleaned and shortened instead of refused. */
export function fitted(text: string, bytes: number): string {
  return shorten(storable(text), bytes).trim();
}

export function retrieval(memory: Tenax, options: RetrieverOptions): Retrieve {
  const scope = scopeOf(options);
  const { method = "search", ...settings } = options;
  return async (given) => {
    const query = fitted(given, LIMITS.queryBytes);
    const { hits } = query ? await memory[method]({ ...settings, ...scope, query }) : { hits: [] };
    return hits.map(({ content, shown, ...metadata }) => ({ text: shown ?? content, metadata }));
  };
}
