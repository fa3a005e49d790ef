// An address may hold erased words, as a search for them does. Earlier entries of the browser's history cannot be
// edited, so each notes the latest erasure that it has seen, and loses its words when it is visited after a later one.
import { keepUnsaved } from "../ui/unsaved.ts";

const KEY = "tenax.erasure";
/** The parameters that hold typed text, or the name of a tag or an entity. */
const WORDS = ["q", "tags", "entity", "node", "from", "to", "open", "selected"];

const latest = (): string => localStorage.getItem(KEY) ?? "";

function wordsIn(params: URLSearchParams): string[] {
  // A URI ends in the memory's first words.
  return [...WORDS.filter((name) => params.has(name)), ...(params.get("memory")?.includes("/") ? ["memory"] : [])];
}

export const hasWords = (): boolean => wordsIn(new URLSearchParams(location.search)).length > 0;

/** Says that the latest erasure did not concern this entry. */
export const keepAddress = (): void => history.replaceState({ ...history.state, erasure: latest() }, "");

/** Which words were erased is not told to a page, so all of them go. */
export function clearAddress(): void {
  const params = new URLSearchParams(location.search);
  for (const name of wordsIn(params)) params.delete(name);
  const search = params.toString();
  history.replaceState({ erasure: latest() }, "", `${location.pathname}${search && `?${search}`}${location.hash}`);
}

function check(): void {
  const seen: string | undefined = history.state?.erasure;
  if (seen === undefined) keepAddress();
  else if (seen !== latest()) clearAddress();
}

/** For every tab of this browser, and for those that it opens later. */
export const noteErasure = (): void => localStorage.setItem(KEY, String(Date.now()));

export function onErasureInOtherTab(listener: () => void): void {
  window.addEventListener("storage", ({ key }) => key === KEY && listener());
}

/** Called before the first render, so that these listeners run before the router's. It sends the last two events. */
export function guardHistory(): void {
  window.addEventListener("popstate", keepUnsaved);
  for (const type of ["popstate", "pushState", "replaceState"]) window.addEventListener(type, check);
  check();
  // The browser would show the page just as it was left, before any script could check it.
  window.addEventListener("pagehide", ({ persisted }) => persisted && document.body.replaceChildren());
  window.addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
}
