import { printable, warn, writeToStderr } from "./terminal.ts";

/** Asks on stderr and reads one line of stdin, typed or piped. Anything but a yes is a no. */
export async function confirm(question: string): Promise<boolean> {
  const { createInterface } = await import("node:readline");
  writeToStderr(`${printable(question)} [y/N] `);
  const lines = createInterface({ input: process.stdin, terminal: false });
  const { value: answer, done } = await lines[Symbol.asyncIterator]().next();
  lines.close();
  // A pipe that stays open would keep the process alive.
  process.stdin.unref?.();
  if (done || !process.stdin.isTTY) writeToStderr("\n");
  if (done) warn("The input ended without an answer. Add --yes to go ahead without being asked.");
  return !done && /^y(?:es)?$/i.test(answer.trim());
}
