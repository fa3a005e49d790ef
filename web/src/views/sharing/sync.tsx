// How this machine stands with each remote and each team's server.
import { RefreshCw } from "lucide-react";
import { type ReactNode, useState } from "react";
import { isSound, type RemoteHealth, type Synced, type SyncStatus, troublesOf } from "../../../../src/model/sync.ts";
import { act } from "../../api/hooks.ts";
import { callMachine, useMachine } from "../../api/machine.ts";
import { Button } from "../../ui/controls.tsx";
import { counted, formatCount } from "../../ui/format.ts";
import { Age, Badge } from "../../ui/labels.tsx";
import { Card } from "../../ui/layout.tsx";
import { Message } from "../../ui/message.tsx";
import { Await } from "../../ui/states.tsx";
import { Hint } from "./parts.tsx";

const MOST_TROUBLES = 5;
const CREDENTIALS =
  "The dashboard has only the credentials that it was started with. If `tenax sync` works in your shell, run `tenax ui --stop` there, and open it again.";

async function syncNow(): Promise<Synced> {
  const synced = await callMachine("sync", {});
  const failed = synced.remotes.find((remote) => !isSound(remote));
  if (!failed) return synced;
  const advice = failed.error && failed.address.includes("://") ? ` ${CREDENTIALS}` : "";
  throw new Error(`The sync with ${failed.address} had a problem. ${troublesOf(failed)[0]}${advice}`);
}

function summary({ remotes }: Synced): string {
  const total = (count: "pushed" | "pulled"): number => remotes.reduce((sum, remote) => sum + remote[count], 0);
  if (total("pushed") + total("pulled") === 0) return "Up to date.";
  return `Sent ${counted(total("pushed"), "record")}, and received ${formatCount(total("pulled"))}.`;
}

function SyncButton(): ReactNode {
  const [isSyncing, setSyncing] = useState(false);
  const sync = (): void => {
    if (isSyncing) return;
    setSyncing(true);
    void act(syncNow, { done: summary }).finally(() => setSyncing(false));
  };
  return (
    <Button icon={RefreshCw} aria-disabled={isSyncing} onClick={sync}>
      {isSyncing ? "Syncing" : "Sync now"}
    </Button>
  );
}

function Remote({ remote, notes }: { remote: RemoteHealth & { waiting: number | null }; notes: string[] }): ReactNode {
  const [{ address, syncedAt, waiting }, troubles] = [remote, troublesOf(remote)];
  return (
    <li>
      <div className="row sharing-remote">
        <strong className="grow text">{address}</strong>
        {waiting ? <Badge tone="amber">{counted(waiting, "record")} to send</Badge> : null}
        {troubles.length > 0 && <Badge tone="red">Has a problem</Badge>}
        {troubles.length === 0 && syncedAt && !waiting && <Badge tone="green">Synced</Badge>}
      </div>
      <p className="muted small text">
        {syncedAt ? (
          <>
            Last synced <Age of={syncedAt} />
          </>
        ) : (
          "Never synced"
        )}{" "}
        · {notes.join(" · ")}
      </p>
      {troubles.slice(0, MOST_TROUBLES).map((text, index) => (
        <p key={index} className="danger text sharing-details">
          <Message text={text} />
        </p>
      ))}
      {troubles.length > MOST_TROUBLES && <p className="muted">And {troubles.length - MOST_TROUBLES} more.</p>}
    </li>
  );
}

function notesOn({ projects, encrypted, kept }: SyncStatus["remotes"][number]): string[] {
  const notes = [projects?.join(", ") ?? "all projects", encrypted ? "encrypted" : "not encrypted"];
  return kept ? notes : [...notes, "synced only from the command line"];
}

export function Sync(): ReactNode {
  const query = useMachine("syncStatus", {});
  const canSync = query.data && (query.data.servers.length > 0 || query.data.remotes.some(({ kept }) => kept));
  return (
    <Card title="Sync" aside={canSync && <SyncButton />} isFlush>
      <Await query={query}>
        {({ remotes, servers }) =>
          remotes.length + servers.length === 0 ? (
            <Hint text="Nothing is synced. On each of your machines, run `tenax sync add ~/Dropbox/tenax`." />
          ) : (
            <ul className="list" aria-label="Remotes">
              {servers.map((server, index) => (
                <Remote key={index} remote={server} notes={["your team's server"]} />
              ))}
              {remotes.map((remote) => (
                <Remote key={remote.address} remote={remote} notes={notesOn(remote)} />
              ))}
            </ul>
          )
        }
      </Await>
    </Card>
  );
}
