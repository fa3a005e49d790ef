// The entry of dist/assets/tui.mjs, which holds Ink and React.
import { emitKeypressEvents, type Interface, type Key } from "node:readline";
import { render } from "ink";
import type { Tenax } from "../../operations/client.ts";
import { Browser } from "./browser.ts";
import { keyboard } from "./keys.ts";
import { Screen } from "./screen.tsx";

/** Escape sequences for the alternate screen and bracketed paste. */
const ENTER = "\u001b[?1049h\u001b[H\u001b[?2004h";
const LEAVE = "\u001b[?2004l\u001b[?1049l\u001b[?25h";
const CLEAR = "\u001b[2J\u001b[H";
const ESCAPE_MS = 40;
const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

export type Opener = (onNotice: (message: string) => void) => Promise<Tenax>;

async function draw(browser: Browser): Promise<void> {
  const { stdin, stdout } = process;
  let quit = (): void => {};
  const hasQuit = new Promise<void>((resolve) => {
    quit = resolve;
  });
  const press = keyboard(browser, quit);
  const onKey = (_: string, key: Key): void => void press(key);
  // A resized terminal reflows its lines, after which Ink would erase the wrong ones.
  const wipe = (): void => void stdout.write(CLEAR);
  // Node's key reader, because Ink's takes keys that arrive together for a single key.
  emitKeypressEvents(stdin, { escapeCodeTimeout: ESCAPE_MS } as unknown as Interface);
  stdin.setRawMode(true).on("keypress", onKey).on("end", quit).on("error", quit);
  stdout.on("resize", wipe).on("error", quit).write(ENTER);
  for (const signal of SIGNALS) process.on(signal, quit);
  const app = render(<Screen browser={browser} />, { exitOnCtrlC: false });
  try {
    await Promise.race([hasQuit, app.waitUntilExit()]);
  } finally {
    app.unmount();
    for (const signal of SIGNALS) process.off(signal, quit);
    stdin.off("keypress", onKey).setRawMode(false).pause();
    stdout.off("resize", wipe).write(LEAVE);
  }
}

/** Resolves when the user has left. */
export async function browse(open: Opener, namespace: string | undefined): Promise<void> {
  let browser: Browser | undefined;
  const tenax = await open((text) => browser?.set({ message: { text } }));
  browser = new Browser(tenax, namespace);
  // Loaded before the screen opens, so that an unreadable store or server is reported as an ordinary error.
  await browser.refresh();
  await draw(browser);
}
