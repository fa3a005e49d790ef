import { TenaxError } from "../../../model/errors.ts";
import { requireAsset } from "../../../providers/system/assets.ts";
import type * as Tui from "../../tui/main.tsx";
import { type CommandSpec, command, type Invocation } from "../command.ts";
import { projectFlags } from "../options.ts";

/** While the model downloads, a search goes on by keyword. */
const MODEL_WAIT_MS = 1000;

async function tui({ flags, open }: Invocation<{ namespace?: string }>): Promise<void> {
  if (!process.stdin.isTTY || !process.stdout.isTTY || process.env.TERM === "dumb")
    throw new TenaxError("invalid_state", "This needs a terminal. In a script, use `tenax list` or `tenax search`.");
  const { browse } = await requireAsset<() => Promise<typeof Tui>>("load-tui.cjs")();
  const quiet = { onDownload: () => {}, onProgress: () => {} };
  await browse((onNotice) => open({ ...quiet, onNotice, modelWaitMs: MODEL_WAIT_MS }), flags.namespace);
}

export const tuiCommand: CommandSpec = command({
  usage: "tui",
  summary: "Browse, search, pin, archive and settle conflicts in the terminal",
  options: projectFlags,
  examples: ["tenax tui", "tenax tui --project shop"],
  run: tui,
  show: () => "",
});
