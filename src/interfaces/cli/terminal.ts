import { styleText } from "node:util";
import { formatBytes } from "../../model/limits.ts";
import type { DownloadProgress } from "../../providers/embedding/embedder.ts";

type Style = "bold" | "dim" | "cyan" | "green" | "yellow" | "red";

/** Stored text must not move the cursor, recolour the screen or set the clipboard. */
export function printable(text: string): string {
  return text.replaceAll("\r\n", "\n").replace(/[^\P{Cc}\n\t]/gu, "\ufffd");
}

export function paint(style: Style, text: string): string {
  const shown = printable(text);
  return process.stdout.isTTY && process.stdout.hasColors() ? styleText(style, shown) : shown;
}

// The console, unlike the bare stream, stays quiet when `head` closes the pipe.
export function print(text: string): void {
  if (text) console.log("%s", text);
}

export function warn(message: string): void {
  console.error("tenax: %s", printable(message));
}

/** Label and value in two columns, leaving out what is empty. */
export function table(rows: readonly (readonly [string, string | number | null | undefined])[]): string {
  const filled = rows.filter(([, value]) => value !== null && value !== undefined && value !== "");
  const width = filled.reduce((widest, [label]) => Math.max(widest, label.length), 0) + 2;
  const line = ([label, value]: (typeof filled)[number]): string =>
    paint("dim", label.padEnd(width)) + printable(String(value)).replaceAll("\n", `\n${" ".repeat(width)}`);
  return filled.map(line).join("\n");
}

/** A bar on a terminal, and one line anywhere else. Both go to stderr. */
export function downloadReporter(): { onDownload(progress: DownloadProgress): void; stop(): void } {
  let bar: Promise<{ update(value: number): void; stop(): void }> | undefined;
  const start = async ({ model, totalBytes }: DownloadProgress) => {
    warn(`Downloading ${model} (${formatBytes(totalBytes)}). This happens once.`);
    const { SingleBar } = await import("cli-progress");
    const started = new SingleBar({
      format: "[{bar}] {percentage}%",
      clearOnComplete: true,
      stopOnComplete: true,
      linewrap: true,
    });
    started.start(totalBytes, 0);
    return started;
  };
  return {
    onDownload(progress) {
      bar ??= start(progress);
      void bar.then((started) => started.update(progress.receivedBytes));
    },
    stop: () => void bar?.then((started) => started.stop()),
  };
}
