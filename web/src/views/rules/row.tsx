import { Pin, PinOff, X } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import type { StandingRule } from "../../../../src/model/standing-rules.ts";
import { useRights } from "../../api/rights.ts";
import { useHref } from "../../shell/address.ts";
import { IconButton } from "../../ui/controls.tsx";
import { formatTellings } from "../../ui/format.ts";
import { Age, Badge, MemoryLink } from "../../ui/labels.tsx";
import { changeMany } from "../memories/actions.ts";

function Source({ rule }: { rule: StandingRule }): ReactNode {
  const [href, { origin, agent, session, sourceTurn, namespace }] = [useHref(), rule];
  if (session && sourceTurn)
    return (
      <Link href={href("/sessions", { session, turn: sourceTurn, project: namespace })}>
        From a conversation{agent && ` with ${agent}`}
      </Link>
    );
  const how = origin === "imported" ? "Imported" : rule.isCaptured || origin === "said" ? "Captured" : "Saved";
  return <span className="text">{agent ? `${how} by ${agent}` : how}</span>;
}

export function RuleRow({ rule }: { rule: StandingRule }): ReactNode {
  const { id, overview, namespace, pinned, sessions } = rule;
  const mayEdit = useRights().mayEdit(namespace);
  return (
    <li className="rules-row">
      <div className="grow">
        <MemoryLink id={id}>
          <span className="clamp">{overview}</span>
        </MemoryLink>
        <div className="row muted small">
          {namespace === "global" ? <Badge tone="violet">everywhere</Badge> : <Badge>{namespace}</Badge>}
          {pinned && <Badge tone="teal">pinned</Badge>}
          {sessions > 0 && (
            <Badge tone={sessions > 1 ? "amber" : "grey"} title="Sessions in which it, or one like it, had to be said">
              needed in {formatTellings(sessions)} {sessions === 1 ? "session" : "sessions"}
            </Badge>
          )}
          <Source rule={rule} />
          <Age of={rule.at} />
        </div>
      </div>
      {mayEdit && (
        <>
          <IconButton
            icon={pinned ? PinOff : Pin}
            label={pinned ? "Unpin" : "Pin"}
            onClick={() => changeMany([id], pinned ? "unpin" : "pin")}
          />
          <IconButton icon={X} label="Remove" onClick={() => changeMany([id], "archive")} />
        </>
      )}
    </li>
  );
}
