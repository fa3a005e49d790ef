// Takes answers out of the page's cache once they may no longer be shown.
import { type Query, replaceEqualDeep } from "@tanstack/react-query";
import { ApiError } from "./client.ts";
import { queries } from "./hooks.ts";

/** How long an answer stays on the screen while it is asked for again. */
const GRACE_MS = 3000;

/** These hold no text of a record, and whole views wait for them. */
const TEXTLESS: unknown[] = ["whoAmI", "listNamespaces"];

const cache = queries.getQueryCache();

function blank(query: Query): void {
  query.setState({ data: undefined, dataUpdatedAt: 0, status: query.state.status === "error" ? "error" : "pending" });
  // An observer keeps the placeholder that it shows, until the option changes. The next render sets it again.
  for (const observer of query.observers) observer.setOptions({ ...observer.options, placeholderData: undefined });
}

// A query that fails keeps its last answer, which is wrong once the server refuses to give it.
cache.subscribe((event) => {
  const error = event.type === "updated" && event.action.type === "error" && event.action.error;
  if (error instanceof ApiError && [403, 404].includes(error.status)) blank(event.query);
});

const ID = /\b[0-9A-HJKMNP-TV-Z]{26}\b/g;
/** The ids in all of a query's answers, since the latest may already be from after an erasure. */
const idsOf = new WeakMap<object, Set<string>>();

cache.subscribe((event) => {
  if (event.type !== "updated" || event.action.type !== "success") return;
  const known = idsOf.get(event.query) ?? new Set();
  for (const [id] of JSON.stringify(event.query.state.data).matchAll(ID)) known.add(id);
  idsOf.set(event.query, known);
});

/** Whether the present view has shown any of these records. */
export function hasShown(ids: string[]): boolean {
  return cache.findAll({ type: "active" }).some((query) => ids.some((id) => idsOf.get(query)?.has(id)));
}

/** Drops the answers that nothing on the screen is asking for, such as those that Back would show. */
export function dropUnused(): void {
  for (const query of cache.findAll({ type: "inactive" })) {
    // Emptied first, since the query that followed it would still take its data as a placeholder.
    query.reset();
    if (query.getObserversCount() === 0) cache.remove(query);
  }
}

/** True if it had an answer, and that is not the same now. */
async function replace(query: Query, atOnce: boolean): Promise<boolean> {
  const { data, dataUpdateCount } = query.state;
  if (atOnce && !TEXTLESS.includes(query.queryKey[0])) blank(query);
  // An answer that is under way may be from before.
  await query.cancel({ silent: true });
  await Promise.race([query.fetch().catch(() => {}), new Promise((resume) => setTimeout(resume, GRACE_MS))]);
  // Who the caller is cannot be withdrawn, and whole views wait for it.
  if (query.state.dataUpdateCount === dataUpdateCount && query.queryKey[0] !== "whoAmI") blank(query);
  return data !== undefined && replaceEqualDeep(data, query.state.data) !== data;
}

/**
 * Drops every answer. Those on the screen are swapped for new ones, so that a form among them keeps what was typed,
 * unless they must go `atOnce`. Resolves to whether any of those changed.
 */
export async function dropAll({ atOnce = false } = {}): Promise<boolean> {
  dropUnused();
  for (const query of cache.getAll()) if (query.state.data === undefined) blank(query);
  return (await Promise.all(cache.findAll({ type: "active" }).map((query) => replace(query, atOnce)))).includes(true);
}

/** For another token: nothing stays, not even for a moment. */
export function dropAtOnce(): void {
  for (const query of cache.getAll()) query.reset();
  for (const query of cache.getAll()) blank(query);
}
