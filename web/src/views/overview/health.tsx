// "Is it working?" The engine gives the verdict, from the checks of `doctor`.
import type { UseQueryResult } from "@tanstack/react-query";
import { Check, CircleDashed, type LucideIcon, Pause, PowerOff, Server, TriangleAlert, X } from "lucide-react";
import type { ReactNode } from "react";
import { HOST_TABLE } from "../../../../src/model/conversation.ts";
import type { MachineHealth } from "../../../../src/model/overview.ts";
import { counted, formatTime } from "../../ui/format.ts";
import { Age, type Tone } from "../../ui/labels.tsx";
import { Card } from "../../ui/layout.tsx";
import { Message } from "../../ui/message.tsx";
import { Await } from "../../ui/states.tsx";

export type Machine = NonNullable<MachineHealth["machine"]>;
type Host = Machine["hosts"][number];
type Look = [icon: LucideIcon, tone: Tone, words: string];

// biome-ignore format: one line for each
const VERDICTS: Record<Machine["verdict"] | "elsewhere", [...Look, advice?: string]> = {
  working: [Check, "green", "Working"],
  reduced: [TriangleAlert, "amber", "Working in part"],
  waiting: [CircleDashed, "amber", "Set up, but no agent has used it yet"],
  "not-set-up": [CircleDashed, "amber", "No agent is set up", "With an agent installed, run `tenax setup --apply`."],
  broken: [X, "red", "Something is broken"],
  off: [PowerOff, "amber", "Off in this project"],
  paused: [Pause, "amber", "Paused"],
  elsewhere: [Server, "grey", "The server answers", "It cannot see your agents. On your machine, `tenax doctor` checks their hooks."],
};

const STATES: Record<Host["status"] | "unused", Look> = {
  ok: [Check, "green", "Working"],
  reduced: [TriangleAlert, "amber", "Needs a look"],
  error: [X, "red", "Broken"],
  unused: [CircleDashed, "grey", "Not used"],
};

const ISO_TIME = /\d{4}-\d\d-\d\dT[\d:.]+Z/g;

/** One of the engine's messages, with its times in the reader's zone. */
export function Advice({ text }: { text: string }): ReactNode {
  return (
    <p className="overview-advice">
      <Message text={text.replace(ISO_TIME, formatTime)} />
    </p>
  );
}

function Verdict({ verdict, problems = [] }: { verdict: keyof typeof VERDICTS; problems?: string[] }): ReactNode {
  const [Icon, tone, words, advice] = VERDICTS[verdict];
  return (
    <div className="overview-verdict">
      <span className="overview-mark" data-tone={tone}>
        <Icon size={18} />
      </span>
      <div className="grow">
        <strong role="status">{words}</strong>
        {[...(advice ? [advice] : []), ...problems].map((text) => (
          <Advice key={text} text={text} />
        ))}
      </div>
    </div>
  );
}

interface PartProps {
  name: string;
  state: keyof typeof STATES;
  faults?: string[];
  children?: ReactNode;
}

function Part({ name, state, faults = [], children }: PartProps): ReactNode {
  const [Icon, tone, words] = STATES[state];
  return (
    <li data-tone={tone}>
      <strong>
        <Icon size={14} role="img" aria-label={words} />
        {name}
      </strong>
      {children && <div className="muted">{children}</div>}
      {faults.map((text) => (
        <Advice key={text} text={text} />
      ))}
    </li>
  );
}

function HostPart({ host, status, firedAt, event, lastCapture, problems }: Host): ReactNode {
  return (
    <Part name={HOST_TABLE[host].title} state={status} faults={problems}>
      {firedAt && (
        <p title={event ?? undefined}>
          Hook fired <Age of={firedAt} />
        </p>
      )}
      {lastCapture ? (
        <p title={`${counted(lastCapture.turns, "turn")} and ${counted(lastCapture.memories, "memory", "memories")}`}>
          Captured <Age of={lastCapture.at} />
        </p>
      ) : (
        firedAt && <p>Nothing captured yet</p>
      )}
    </Part>
  );
}

/** Its detail is a fault with its fix, unless it is fine. Then the children say the same in brief. */
function CheckPart({ name, status, detail, children }: Omit<PartProps, "state"> & Machine["model"]): ReactNode {
  return (
    <Part name={name} state={status} faults={status === "ok" ? [] : [detail]}>
      {status === "ok" && (children ?? detail)}
    </Part>
  );
}

function Parts({ hosts, model, sync, llm }: Machine): ReactNode {
  return (
    <ul className="overview-parts" aria-label="Parts">
      {hosts.map((host) => (
        <HostPart key={host.host} {...host} />
      ))}
      <CheckPart name="Model" {...model} />
      {sync.map(({ address, syncedAt, ...check }, place) => (
        <CheckPart key={place} name="Sync" {...check}>
          <p>Synced {syncedAt && <Age of={syncedAt} />}</p>
          <p className="overview-address" title={address}>
            {address}
          </p>
        </CheckPart>
      ))}
      {sync.length === 0 && (
        <Part name="Sync" state="unused">
          Only this machine
        </Part>
      )}
      {llm.trouble && <CheckPart name="LLM" status="reduced" detail={llm.trouble} />}
    </ul>
  );
}

export function Health({ query }: { query: UseQueryResult<MachineHealth> }): ReactNode {
  return (
    <Card title="Is it working?" className="overview-whole" isFlush>
      <Await query={query}>
        {({ machine }) => (
          <>
            <Verdict verdict={machine?.verdict ?? "elsewhere"} problems={machine?.problems} />
            {machine && <Parts {...machine} />}
          </>
        )}
      </Await>
    </Card>
  );
}
