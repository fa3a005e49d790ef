import type { ReactNode } from "react";
import { Link } from "wouter";
import type { Inspection } from "../../../../src/model/browse.ts";
import type { LinkType } from "../../../../src/model/link.ts";
import { useHref } from "../../shell/address.ts";
import { formatCount, formatShare } from "../../ui/format.ts";
import { MemoryLink } from "../../ui/labels.tsx";
import { StatusBadge } from "../memories/row.tsx";
import { Section } from "./parts.tsx";

/** Each as it reads from its source, and from its target. */
const WORDINGS: Record<LinkType, [string, string]> = {
  related_to: ["related to", "related to"],
  caused_by: ["caused by", "caused"],
  part_of: ["part of", "includes"],
  preceded: ["came before", "came after"],
  contradicts: ["contradicts", "contradicts"],
  supports: ["supports", "supported by"],
  depends_on: ["depends on", "needed by"],
  derived_from: ["derived from", "source of"],
  supersedes: ["replaces", "replaced by"],
};

export function Links({ memory, links, linkCount }: Inspection): ReactNode {
  const href = useHref();
  const inGraph = (node: string): string => href("/graph", { node, project: memory.namespace });
  return (
    <Section
      title="Links"
      aside={memory.status === "active" && <Link href={inGraph(memory.id)}>Show in the graph</Link>}
    >
      {links.length === 0 && <p className="muted">Nothing is linked to it.</p>}
      {links.length > 0 && (
        <ul className="inspector-list">
          {links.map(({ id, source, target, type, other, reason, automatic, weight }) => {
            const [wording, end] = source === memory.id ? [WORDINGS[type][0], target] : [WORDINGS[type][1], source];
            return (
              <li key={id}>
                {other ? (
                  <MemoryLink id={other.id}>{other.abstract}</MemoryLink>
                ) : (
                  <Link className="memory-link text" href={inGraph(end)}>
                    {end.replace(/^entity:/, "")}
                  </Link>
                )}
                <p className="row muted small">
                  <span>{automatic && weight < 1 ? `${wording}, ${formatShare(weight)} alike` : wording}</span>
                  {other && <StatusBadge status={other.status} />}
                  {reason && <span className="text clamp">{reason}</span>}
                </p>
              </li>
            );
          })}
        </ul>
      )}
      {linkCount > links.length && <p className="muted small">and {formatCount(linkCount - links.length)} more</p>}
    </Section>
  );
}
