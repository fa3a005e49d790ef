// No purge or redaction is done while a remote holds the text, so each syncs at once, and names the remotes not reached.

import type { Purged, PurgeInput } from "../../model/erase.ts";
import { messageOf } from "../../model/errors.ts";
import { type RemoteSettings, troublesOf } from "../../model/sync.ts";
import { seesMachine } from "../core/at-home.ts";
import type { Engine } from "../core/engine.ts";
import { purge } from "../maintenance/erase/purge.ts";
import { warningsOfOtherCheckouts } from "../maintenance/erase/shared-files.ts";
import { keptRemotes, unkeptRemotes, withCurrentSettings } from "./remotes.ts";

const PATIENCE_MS = 30_000;

function stillHeld({ address }: { address: string }, advice: string): string {
  return `The remote ${address} may still hold the text, and so may the machines that sync with it. ${advice}`;
}

/** It is not contacted unasked, since a sync would also send all that is new. */
function byHand(settings: RemoteSettings): string {
  const choice = settings.projects ? ` with --project ${settings.projects.join(",")}` : "";
  return stillHeld(settings, `Run \`tenax sync\` on it again${choice}.`);
}

async function spread(engine: Engine, kept: RemoteSettings[]): Promise<string[]> {
  const { afterOtherSync, syncAll } = await import("./sync.ts");
  const outcomes = await afterOtherSync(engine, () => syncAll(engine, kept), PATIENCE_MS).catch((error) =>
    kept.map(({ address }) => ({ address, error: messageOf(error), problems: [] })),
  );
  return outcomes.flatMap((outcome) => {
    const [trouble] = troublesOf(outcome);
    return trouble ? stillHeld(outcome, `The next \`tenax sync\` that succeeds erases it. ${trouble}`) : [];
  });
}

async function warningsFor(caller: Engine, dryRun: boolean): Promise<string[]> {
  const engine = await withCurrentSettings(caller);
  const kept = keptRemotes(engine);
  const unkept = (await unkeptRemotes(engine)).map(byHand);
  if (kept.length === 0) return unkept;
  // A request from the network never makes this machine reach out.
  if (engine.remote) return [...kept.map((each) => stillHeld(each, "The next sync erases it.")), ...unkept];
  return [...(dryRun ? [] : await spread(engine, kept)), ...unkept];
}

/** For after text was erased here. That is done, so nothing from here on may pass for its failure. */
export async function eraseFromRemotes(engine: Engine, dryRun = false): Promise<string[]> {
  // A caller on another machine is told nothing of this one's remotes.
  if (!seesMachine(engine)) return [];
  return warningsFor(engine, dryRun).catch((error) => [
    `The remotes were not synced, and may still hold the text. ${messageOf(error)}`,
  ]);
}

export async function purgeEverywhere(engine: Engine, input: PurgeInput): Promise<Purged> {
  const purged = await purge(engine, input);
  const [files, remotes] = [
    await warningsOfOtherCheckouts(engine, purged),
    await eraseFromRemotes(engine, purged.dryRun),
  ];
  return { ...purged, warnings: [...purged.warnings, ...files, ...remotes] };
}
