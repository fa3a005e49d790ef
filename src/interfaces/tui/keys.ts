// What each key does.
import type { Key } from "node:readline";
import { setImmediate, setTimeout } from "node:timers/promises";
import type { Browser } from "./browser.ts";
import { currentConflict, currentMemory } from "./state.ts";

const LONGEST_QUERY = 500;
const WRITING_KEYS = ["p", "a", "n", "o", "b", "m", "u"];
/** A keyboard repeats faster than this, and a finger slower. */
const REPEAT_MS = 110;

type Bindings = Record<string, () => unknown>;

function moves(browser: Browser): Bindings {
  const by = (rows: number) => () => browser.move(rows);
  const { page } = browser.room;
  return { up: by(-1), down: by(1), pageup: by(-page), pagedown: by(page), home: by(-Infinity), end: by(Infinity) };
}

const SYNONYMS = new Map(
  Object.entries({ k: "up", j: "down", g: "home", G: "end", " ": "pagedown", enter: "return", left: "escape" }),
);

function actions(browser: Browser): Bindings {
  if (browser.state().screen === "memories") return { p: () => browser.togglePin(), a: () => browser.toggleArchived() };
  return {
    n: () => browser.resolve("keep_newer", "Kept the newer"),
    o: () => browser.resolve("keep_older", "Kept the older"),
    b: () => browser.resolve("keep_both", "Kept both"),
    m: () => browser.resolve("merge", "Merged"),
  };
}

function bindings(browser: Browser, quit: () => void): Bindings {
  const state = browser.state();
  const { mode, screen, showsArchived, places, placeCursor } = state;
  const back = (): void => browser.set({ mode: "browsing" });
  const closable = { ...moves(browser), escape: back, q: back, return: back };
  if (mode === "help") return { ...closable, "?": back };
  if (mode === "reading") return { ...closable, ...actions(browser), u: () => browser.undo() };
  if (mode === "projects") {
    const chosen = { namespace: places[placeCursor]?.namespace, cursor: 0, conflictCursor: 0 };
    return { ...closable, return: () => browser.refresh({ ...chosen, mode: "browsing" }) };
  }
  const current = screen === "memories" ? currentMemory(state) : currentConflict(state);
  return {
    ...moves(browser),
    ...actions(browser),
    return: () => current && browser.set({ mode: "reading", scroll: 0 }),
    escape: () => (screen === "memories" ? browser.type("") : browser.set({ screen: "memories" })),
    tab: () => browser.refresh({ screen: screen === "memories" ? "conflicts" : "memories" }),
    "/": () => browser.set({ screen: "memories", mode: "typing" }),
    "?": () => browser.set({ mode: "help", scroll: 0 }),
    v: () => browser.refresh({ screen: "memories", showsArchived: !showsArchived, cursor: 0 }),
    s: () => browser.offerProjects(),
    u: () => browser.undo(),
    r: () => browser.refresh(),
    q: quit,
  };
}

const isText = ({ sequence = "", ctrl, meta }: Key): boolean => !ctrl && !meta && /^\P{Cc}+$/u.test(sequence);

async function edit(browser: Browser, key: Key): Promise<void> {
  const { query } = browser.state();
  const { name = "", ctrl } = key;
  if (isText(key)) return browser.type(query.length < LONGEST_QUERY ? query + key.sequence : query);
  if (name === "backspace") return browser.type([...query].slice(0, -1).join(""));
  if (ctrl && name === "w") return browser.type(query.slice(0, query.trimEnd().lastIndexOf(" ") + 1));
  if (name === "escape" || (ctrl && name === "u")) browser.type("");
  if (["escape", "return", "enter", "tab"].includes(name)) return browser.set({ mode: "browsing" });
  const move = moves(browser)[name];
  if (move) await browser.loaded().then(move);
}

type IsHeld = () => Promise<boolean>;

/**
 * A terminal does not mark repeats, so they are told by their pace. The first comes after a pause, like a second press,
 * and is known only by the one that follows it.
 */
function repeatTest(): (key: Key) => IsHeld {
  let last: { sequence?: string; at: number; isAgain: boolean; isFollowed: boolean } | undefined;
  return ({ sequence }) => {
    const [at, before] = [performance.now(), last?.sequence === sequence ? last : undefined];
    const isQuick = before !== undefined && at - before.at < REPEAT_MS;
    if (before) before.isFollowed = isQuick;
    const stroke = { sequence, at, isAgain: before !== undefined, isFollowed: false };
    const isInRun = isQuick && before.isAgain;
    last = stroke;
    return async () => {
      if (!stroke.isAgain || isInRun) return isInRun;
      await setTimeout(Math.max(0, at + REPEAT_MS - performance.now()));
      // Timers run before input is read.
      await setImmediate();
      return stroke.isFollowed;
    };
  };
}

async function press(browser: Browser, key: Key, isHeld: IsHeld, quit: () => void): Promise<void> {
  if (browser.state().mode !== "typing" && WRITING_KEYS.includes(key.sequence ?? "") && (await isHeld())) return;
  if (browser.state().message) browser.set({ message: undefined });
  if (browser.state().mode === "typing") return edit(browser, key);
  const name = (isText(key) ? key.sequence : key.ctrl || (key.meta && key.name !== "escape") ? "" : key.name) ?? "";
  // A key that is typed while a list loads applies to that list, so wait for it.
  await browser.loaded();
  await bindings(browser, quit)[SYNONYMS.get(name) ?? name]?.();
}

/** Keys are handled one at a time, in order. Each call resolves when its key has been handled. */
export function keyboard(browser: Browser, quit: () => void): (key: Key) => Promise<void> {
  let [pressing, isPasting] = [Promise.resolve(), false];
  const testOf = repeatTest();
  return (key) => {
    const isHeld = testOf(key);
    if (key.ctrl && key.name === "c") quit();
    if (key.name === "paste-start" || key.name === "paste-end") isPasting = key.name === "paste-start";
    // Pasted text is never read as commands, or each "a" in it would archive a memory.
    const pasted = (): unknown =>
      browser.state().mode === "typing" && edit(browser, isText(key) ? key : { sequence: " " });
    const handle = key.name?.startsWith("paste-")
      ? () => {}
      : isPasting
        ? pasted
        : () => press(browser, key, isHeld, quit);
    pressing = pressing.then(handle).then(() => {}, browser.complain);
    return pressing;
  };
}
