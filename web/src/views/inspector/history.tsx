import type { ReactNode } from "react";
import type { Inspection } from "../../../../src/model/browse.ts";
import type { ChangeAction, ChangeReason } from "../../../../src/model/change.ts";
import { call } from "../../api/client.ts";
import { act } from "../../api/hooks.ts";
import { Button } from "../../ui/controls.tsx";
import { formatCount, formatDate } from "../../ui/format.ts";
import { Age, Badge, MemoryLink } from "../../ui/labels.tsx";
import { StatusBadge } from "../memories/row.tsx";
import { Section } from "./parts.tsx";

const ACTIONS: Partial<Record<ChangeAction, string>> = {
  updated: "edited",
  reinforced: "told again",
  superseded: "replaced",
  promoted: "made long-term",
};

const REASONS: Partial<Record<ChangeReason, string>> = {
  restated: "in other words",
  "value-changed": "as its value changed",
  switched: "after a switch",
  negated: "as it was denied",
  reversed: "as it was reversed",
  reworded: "in other words",
  resolution: "to settle a conflict",
  alias: "for an alias",
  undo: "by an undo",
  feedback: "on feedback",
  enriched: "by upkeep",
  faded: "as it had faded",
  expired: "as it had expired",
  consolidated: "as a summary",
  scheduled: "as the date of its successor changed or came",
  rejudged: "on a second look",
  "source-changed": "as a source changed",
  purged: "when something was erased",
  "purged-private": "when something was erased",
  llm: "by the LLM",
  imported: "by an import",
  reviewed: "in a review",
};

export function Chain({ memory, chain }: Inspection): ReactNode {
  if (chain.length < 2) return null;
  return (
    <Section title="What it replaced, and what replaced it">
      <ol className="inspector-steps">
        {chain.toReversed().map(({ id, abstract, status, at }) => (
          <li key={id} aria-current={id === memory.id}>
            {id === memory.id ? <p className="text clamp">{abstract}</p> : <MemoryLink id={id}>{abstract}</MemoryLink>}
            <p className="row muted small">
              {formatDate(at)}
              {status === "active" ? <Badge tone="green">current</Badge> : <StatusBadge status={status} />}
              {id === memory.id && <span>this one</span>}
            </p>
          </li>
        ))}
      </ol>
    </Section>
  );
}

export function History({ memory, changes, changeCount, mayEdit }: Inspection & { mayEdit: boolean }): ReactNode {
  const latest = changes.find(({ reason, isUndone }) => !isUndone && reason !== "undo" && !reason.startsWith("purged"));
  const undo = (change: number): unknown =>
    act(() => call("undo", { namespace: memory.namespace, change }), { done: "Undone." });
  return (
    <Section
      title="History"
      aside={changeCount > changes.length && `The latest ${changes.length} of ${formatCount(changeCount)}`}
    >
      <ol className="inspector-steps">
        {changes.map(({ number, action, reason, agent, principal, at, earlierText, isUndone }) => (
          <li key={number}>
            <div className="row">
              <p className="inspector-change">{`${ACTIONS[action] ?? action} ${REASONS[reason] ?? ""}`}</p>
              {isUndone && <Badge>undone</Badge>}
              <span className="row grow muted small">
                {(agent || principal !== "local") && <bdi>{agent ?? principal}</bdi>}
                <Age of={at} />
              </span>
              {mayEdit && number === latest?.number && action !== "added" && (
                <Button kind="quiet" onClick={() => undo(number)}>
                  Take back
                </Button>
              )}
            </div>
            {earlierText && (
              <details>
                <summary className="muted small">The text before</summary>
                <blockquote className="memories-quote text">{earlierText}</blockquote>
              </details>
            )}
          </li>
        ))}
      </ol>
    </Section>
  );
}
