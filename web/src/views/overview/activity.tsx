import {
  Archive,
  ArchiveRestore,
  ArrowUp,
  Check,
  Flag,
  Layers,
  type LucideIcon,
  Pencil,
  Pin,
  PinOff,
  Play,
  Plus,
  Repeat,
  Replace,
  Trash2,
} from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { useHref, useScope } from "../../shell/address.ts";
import { Age, MemoryLink, type Tone } from "../../ui/labels.tsx";
import { Card } from "../../ui/layout.tsx";
import { Empty } from "../../ui/states.tsx";
import type { Figures } from "./counts.tsx";

type Happening = Figures["activity"][number];
type Telling = [words: string, icon: LucideIcon, tone: Tone];

const ACTIONS: Partial<Record<Happening["action"], Telling>> = {
  added: ["Saved", Plus, "teal"],
  reinforced: ["Said again", Repeat, "teal"],
  superseded: ["Replaced", Replace, "amber"],
  archived: ["Archived", Archive, "grey"],
  restored: ["Restored", ArchiveRestore, "green"],
  pinned: ["Pinned", Pin, "violet"],
  unpinned: ["Unpinned", PinOff, "grey"],
  promoted: ["Made long-term", ArrowUp, "green"],
  removed: ["Erased", Trash2, "red"],
};

function tellingOf({ recordType, action, reason }: Happening): Telling {
  if (recordType === "session")
    return action === "ended" ? ["Session ended", Flag, "blue"] : ["Session started", Play, "blue"];
  const [words, icon, tone] = ACTIONS[action] ?? ["Edited", Pencil, "grey"];
  if (action === "updated" && reason === "reviewed") return ["Reviewed", Check, "green"];
  if (action === "added" && reason === "imported") return ["Imported", icon, tone];
  if (action === "added" && reason === "consolidated") return ["Summed up", Layers, "grey"];
  return [reason === "faded" ? "Faded and archived" : reason === "undo" ? `${words} in an undo` : words, icon, tone];
}

function Subject({ recordType, recordId, namespace, text }: Happening): ReactNode {
  const href = useHref();
  if (recordType === "session")
    return (
      <Link className="memory-link text" href={href("/sessions", { session: recordId, in: namespace })}>
        {text ?? "A session"}
      </Link>
    );
  return text === null ? (
    <span className="muted">A memory that was erased</span>
  ) : (
    <MemoryLink id={recordId}>{text}</MemoryLink>
  );
}

function Row({ happening }: { happening: Happening }): ReactNode {
  const { at, principal, agent, namespace } = happening;
  const [[words, Icon, tone], isOneProject] = [tellingOf(happening), useScope().namespace !== undefined];
  // "local" is the one user of a store that is not shared.
  const who = new Set([agent, principal === "local" ? null : principal].filter(Boolean));
  return (
    <li>
      <span className="overview-mark" data-tone={tone}>
        <Icon size={14} />
      </span>
      <div className="grow">
        <p className="clamp">
          <Subject {...happening} />
        </p>
        <p className="muted small text">
          {[words, ...who, ...(isOneProject ? [] : [namespace])].join(" · ")} · <Age of={at} />
        </p>
      </div>
    </li>
  );
}

export function Activity({ activity }: Pick<Figures, "activity">): ReactNode {
  return (
    <Card title="Recent activity" className="overview-wide" isFlush>
      {activity.length === 0 && <Empty title="Nothing has happened here yet" />}
      <ol className="list overview-activity">
        {activity.map((happening, place) => (
          <Row key={place} happening={happening} />
        ))}
      </ol>
    </Card>
  );
}
