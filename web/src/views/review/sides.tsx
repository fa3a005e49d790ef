import { diffWordsWithSpace } from "diff";
import { type ReactNode, useMemo } from "react";
import type { Memory, Origin } from "../../../../src/model/memory.ts";
import { counted, formatShare, formatTellings } from "../../ui/format.ts";
import { Age, Badge, CategoryBadge, MemoryLink } from "../../ui/labels.tsx";
import type { Item } from "./items.ts";

/** Texts that differ in more places than this gain nothing from marks, and would be slow to compare. */
const MOST_EDITS = 200;

const ORIGINS: Record<Origin, string> = {
  saved: "Saved",
  said: "Said in a session",
  agent: "Saved by an agent",
  inferred: "Inferred",
  observed: "Observed",
  imported: "Imported",
};

/** Each text, with the words that the other lacks marked. */
function compared(left: string, right: string | undefined): ReactNode[] {
  const runs = right !== undefined && diffWordsWithSpace(left, right, { maxEditLength: MOST_EDITS });
  if (!runs) return [left, right];
  return (["added", "removed"] as const).map((others) => {
    const own = runs.filter((run) => !run[others]);
    const isMarked = (index: number): boolean => Boolean(own[index]?.added || own[index]?.removed);
    return own.map(({ value }, index) => {
      // A space between two marked words joins them.
      const marked = value.trim() ? isMarked(index) : isMarked(index - 1) && isMarked(index + 1);
      return marked ? <mark key={index}>{value}</mark> : value;
    });
  });
}

function Provenance({ memory }: { memory: Memory }): ReactNode {
  const { origin, agent, principal, at, branch, confidence, useCount, sources } = memory;
  const who = [principal === "local" ? null : principal, agent].filter(Boolean).join(", ");
  const facts = [
    branch && `on ${branch}`,
    `${formatShare(confidence)} sure`,
    sources.length > 0 && `told ${formatTellings(sources.length + 1)} times`,
    useCount > 0 && `used ${counted(useCount, "time")}`,
  ];
  return (
    <p className="muted small text">
      {ORIGINS[origin]}
      {who && ` (${who})`} <Age of={at} /> · {facts.filter(Boolean).join(" · ")}
    </p>
  );
}

export function Sides({ sides }: Pick<Item, "sides">): ReactNode {
  const [left, right] = [sides[0].memory.content, sides[1]?.memory.content];
  const texts = useMemo(() => compared(left, right), [left, right]);
  return (
    <div className="review-sides">
      {sides.map(({ label, memory }, index) => (
        <div key={memory.id} className="review-side" data-tone={index === 0 ? "amber" : "teal"}>
          <div className="row small">
            {label && <strong>{label}</strong>}
            <CategoryBadge category={memory.category} />
            {memory.pinned && <Badge>pinned</Badge>}
          </div>
          <p className="review-text">
            <MemoryLink id={memory.id}>{texts[index]}</MemoryLink>
          </p>
          <Provenance memory={memory} />
        </div>
      ))}
    </div>
  );
}
