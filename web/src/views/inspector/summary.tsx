// The memory itself, and whatever calls for attention.
import { type ReactNode, useState } from "react";
import { Link } from "wouter";
import type { Inspection } from "../../../../src/model/browse.ts";
import type { Memory } from "../../../../src/model/memory.ts";
import { useHref } from "../../shell/address.ts";
import { Segments } from "../../ui/controls.tsx";
import { counted, formatShare, formatTime } from "../../ui/format.ts";
import { Age, Badge, CategoryBadge, MemoryLink } from "../../ui/labels.tsx";
import { Facts } from "../../ui/layout.tsx";
import { StatusBadge } from "../memories/row.tsx";
import { joinTags } from "../memories/tags.ts";
import { Notice, Section } from "./parts.tsx";

const TIERS = [
  ["content", "Whole text"],
  ["overview", "Overview"],
  ["abstract", "Abstract"],
] as const;

export function Text({ memory }: { memory: Memory }): ReactNode {
  const [[tier, setTier], href] = [useState<(typeof TIERS)[number][0]>("content"), useHref()];
  const hasTiers = memory.abstract !== memory.content || memory.overview !== memory.content;
  return (
    <>
      <div className="row muted small">
        <CategoryBadge category={memory.category} />
        <StatusBadge status={memory.status} />
        {memory.pinned && <Badge tone="teal">pinned</Badge>}
        <strong className="text">{memory.namespace}</strong>
        <Age of={memory.at} />
      </div>
      {hasTiers && (
        <div>
          <Segments label="Tier" options={TIERS} value={tier} onChange={(chosen) => setTier(chosen)} />
        </div>
      )}
      <p className="inspector-text text">{memory[hasTiers ? tier : "content"]}</p>
      {memory.tags.length > 0 && (
        <div className="row small">
          {memory.tags.map((tag) => (
            <Link key={tag} className="inspector-label text" href={href("/memories", { tags: joinTags([tag]) })}>
              #{tag}
            </Link>
          ))}
        </div>
      )}
    </>
  );
}

export function Notices({ memory, conflicts, stale, chain }: Inspection): ReactNode {
  const href = useHref();
  const successor = chain.find(({ id }) => id === memory.supersededBy);
  return (
    <>
      {successor && (
        <Notice tone="grey" title="Replaced by">
          <MemoryLink id={successor.id}>{successor.abstract}</MemoryLink>
        </Notice>
      )}
      {conflicts.length > 0 && (
        <Notice tone="red" title="It may contradict">
          {conflicts.map(({ id, other }) => (
            <MemoryLink key={id} id={other.id}>
              {other.abstract}
            </MemoryLink>
          ))}
          <Link href={href("/review", { project: memory.namespace, item: conflicts.at(-1)?.id })}>
            Settle it in Review
          </Link>
        </Notice>
      )}
      {stale.length > 0 && (
        <Notice tone="amber" title="Its code has changed since">
          {stale.map(({ path, change, renamedTo }) => (
            <p key={path} className="text">
              <code>{path}</code> was {change === "rewritten" ? "largely rewritten" : change}
              {renamedTo && (
                <>
                  {" to "}
                  <code>{renamedTo}</code>
                </>
              )}
            </p>
          ))}
        </Notice>
      )}
    </>
  );
}

export function Details({ memory }: { memory: Memory }): ReactNode {
  const href = useHref();
  const { entities, useCount, lastUsedAt, metadata } = memory;
  const named = entities.map((entity) => (
    <Link key={entity} className="inspector-label text small" href={href("/memories", { entity })}>
      {entity}
    </Link>
  ));
  return (
    <Section title="Details">
      <Facts
        facts={[
          [
            "Entities",
            named.length > 0 && (
              <span key="entities" className="row">
                {named}
              </span>
            ),
          ],
          ["Importance", formatShare(memory.importance)],
          ["Confidence", formatShare(memory.confidence)],
          ["Kind", `${memory.type}, ${memory.term}-term`],
          ["Emotion", memory.emotion],
          ["Used", lastUsedAt ? `${counted(useCount, "time")}, last on ${formatTime(lastUsedAt)}` : "Not yet"],
          ["True from", formatTime(memory.at)],
          ["True until", memory.validUntil && formatTime(memory.validUntil)],
          ["Visibility", memory.visibility],
          ["Id", <code key="id">{memory.id}</code>],
          ["Imported id", memory.importedId && <code key="imported">{memory.importedId}</code>],
          ["URI", <code key="uri">{memory.uri}</code>],
        ]}
      />
      {Object.keys(metadata).length > 0 && (
        <figure>
          <figcaption className="muted">Metadata</figcaption>
          <pre className="text">{JSON.stringify(metadata, null, 2)}</pre>
        </figure>
      )}
    </Section>
  );
}
