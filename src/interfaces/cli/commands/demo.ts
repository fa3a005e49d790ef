import type { Step } from "../../../extras/demo/handover.ts";
import { command, EXIT, type Invocation } from "../command.ts";
import { flag } from "../options.ts";
import { paint, print, progressBars, warn } from "../terminal.ts";
import { indented } from "../views.ts";
import { invitation } from "./ui.ts";

interface DemoFlags {
  ui?: boolean;
  open: boolean;
}

async function play(): Promise<{ steps: Step[] } | undefined> {
  const { playHandover } = await import("../../../extras/demo/handover.ts");
  const { onDownload, stop } = progressBars();
  const steps = await playHandover({ onNotice: warn, onDownload }).finally(stop);
  if (!steps) process.exitCode = EXIT.interrupted;
  return steps && { steps };
}

async function showDashboard({ flags }: Invocation<DemoFlags>): Promise<undefined> {
  const [{ showSample }, { openLink }] = [await import("../../ui/demo.ts"), await import("../../ui/control.ts")];
  const { onDownload, stop } = progressBars();
  warn("Making a sample store: three projects, over four months.");
  await showSample({ onNotice: warn, onDownload }, async (url, home) => {
    print(flags.open ? invitation({ url, opened: await openLink(home, url) }) : url);
    warn("Press Ctrl-C to stop, and to delete the sample.");
  }).finally(stop);
}

export const demo = command<DemoFlags, { steps: Step[] } | undefined>({
  usage: "demo",
  summary: "Watch one agent hand over to another, in a temporary home",
  options: () => [
    flag("--ui", "open the dashboard on a sample store instead, until Ctrl-C"),
    flag("--no-open", "with --ui, only print the link"),
  ],
  examples: ["tenax demo", "tenax demo --ui"],
  run: (invocation) => (invocation.flags.ui ? showDashboard(invocation) : play()),
  show: ({ steps } = { steps: [] }) =>
    steps
      .map(({ title, output }, index) => `${paint("bold", `${index + 1}. ${title}`)}\n${indented(output)}`)
      .join("\n\n"),
});
