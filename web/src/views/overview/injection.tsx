import { Ban } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Link } from "wouter";
import { HOST_TABLE } from "../../../../src/model/conversation.ts";
import type { Occasion, TracedInjection } from "../../../../src/model/hooks.ts";
import { useHref } from "../../shell/address.ts";
import { Button, IconButton } from "../../ui/controls.tsx";
import { counted, formatCount } from "../../ui/format.ts";
import { Age, Badge, MemoryLink, type Tone } from "../../ui/labels.tsx";

type Given = TracedInjection["memories"][number];

/** Opens a dialog from outside the list, since a row can be pushed off it at any time. */
export type Open = (dialog: { wrong: Given } | { title: string; id: string }) => void;

export const idOf = ({ at, key, memories }: TracedInjection): string => at + key + memories[0]?.id;

/** A session's start can give dozens. */
const UNFOLDED = 3;

const OCCASIONS: Record<Occasion, string> = {
  start: "at a session's start",
  compaction: "after a compaction",
  subagent: "for a sub-agent",
  prompt: "for a prompt",
  fix: "after a failed command",
  file: "for a file",
};

const KINDS: Record<NonNullable<Given["type"]> | "memory", [string, Tone]> = {
  memory: ["Memory", "teal"],
  rule: ["Rule", "violet"],
  turn: ["Passage", "blue"],
};

function Subject({ id, abstract, stored }: Given): ReactNode {
  const href = useHref();
  if (!stored)
    return (
      <span className="text" title="It is not in this machine's own store">
        {abstract}
      </span>
    );
  if ("status" in stored) return <MemoryLink id={id}>{abstract}</MemoryLink>;
  const { session, namespace, isHandoff } = stored;
  return (
    <Link
      className="memory-link text"
      href={href("/sessions", { session, in: namespace, turn: isHandoff ? undefined : id })}
    >
      {abstract}
    </Link>
  );
}

function GivenRow({ given, open }: { given: Given; open: Open }): ReactNode {
  const [kind, tone] = KINDS[given.type ?? "memory"];
  const status = given.stored && "status" in given.stored ? given.stored.status : undefined;
  return (
    <li>
      <Badge tone={tone}>{kind}</Badge>
      <p className="grow clamp">
        <Subject {...given} />
      </p>
      {status === "active" && <IconButton icon={Ban} label="Mark as wrong" onClick={() => open({ wrong: given })} />}
      {status === "archived" && <Badge>Since archived</Badge>}
      {status === "superseded" && <Badge>Since replaced</Badge>}
    </li>
  );
}

export function InjectionRow({ injection, open }: { injection: TracedInjection; open: Open }): ReactNode {
  const { at, host, namespace, event, occasion, tokens, memories } = injection;
  const [isUnfolded, setUnfolded] = useState(false);
  const title = `${HOST_TABLE[host].title}, ${occasion ? OCCASIONS[occasion] : event}`;
  const isLong = memories.length > UNFOLDED + 1;
  return (
    <li className="overview-injection">
      <div className="row small">
        <p className="grow text">
          <strong>{title}</strong>{" "}
          <span className="muted">
            · {namespace} · <Age of={at} /> · about {counted(tokens, "token")}
          </span>
        </p>
        <Button kind="quiet" onClick={() => open({ title, id: idOf(injection) })}>
          Full text
        </Button>
      </div>
      <ul>
        {(isLong && !isUnfolded ? memories.slice(0, UNFOLDED) : memories).map((given, place) => (
          <GivenRow key={given.id + place} given={given} open={open} />
        ))}
      </ul>
      {isLong && (
        <Button kind="quiet" aria-expanded={isUnfolded} onClick={() => setUnfolded(!isUnfolded)}>
          {isUnfolded ? "Show fewer" : `Show ${formatCount(memories.length - UNFOLDED)} more`}
        </Button>
      )}
    </li>
  );
}
