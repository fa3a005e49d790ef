import type { ReactNode } from "react";
import { Link } from "wouter";
import type { Inspection } from "../../../../src/model/browse.ts";
import type { Origin } from "../../../../src/model/memory.ts";
import { useHref } from "../../shell/address.ts";
import { formatTime } from "../../ui/format.ts";
import { Age } from "../../ui/labels.tsx";
import { Facts } from "../../ui/layout.tsx";
import { Section } from "./parts.tsx";

const ORIGINS: Record<Origin, string> = {
  saved: "Saved on purpose",
  said: "Said in a conversation",
  agent: "Saved by an agent",
  inferred: "Inferred by a model",
  observed: "Seen in a tool's output",
  imported: "Imported",
};

export function Provenance({ memory, turns }: Inspection): ReactNode {
  const href = useHref();
  const { namespace: project, origin, principal, agent, branch, commit, files, sources } = memory;
  const turnOf = (id: string | null) => turns.find((turn) => turn.id === id);
  const addressOf = ({ id, session }: Inspection["turns"][number]): string =>
    href("/sessions", { session, turn: id, project });
  const turn = turnOf(memory.sourceTurn);
  const session = !turn && memory.session && (
    <Link href={href("/sessions", { session: memory.session, project })}>Open it</Link>
  );
  const paths = files.map((path) => <code key={path}>{path}</code>);
  return (
    <>
      <Section title="Where it came from">
        {turn && (
          <figure className="inspector-turn">
            <blockquote className="text">{turn.excerpt}</blockquote>
            <figcaption className="row muted small">
              <span className="text">{turn.speaker}</span>
              <Age of={turn.at} />
              <Link href={addressOf(turn)}>See it in the conversation</Link>
            </figcaption>
          </figure>
        )}
        <Facts
          facts={[
            ["How", `${ORIGINS[origin]}, on ${formatTime(memory.createdAt)}`],
            ["Agent", agent && <bdi key="agent">{agent}</bdi>],
            ["Person", principal !== "local" && <bdi key="person">{principal}</bdi>],
            ["Session", session],
            ["Turn", memory.sourceTurn && !turn && "No longer kept, or not shared with you"],
            ["Branch", branch && <code key="branch">{branch}</code>],
            ["Commit", commit && <code key="commit">{commit.slice(0, 10)}</code>],
            ["Package", memory.package && <code key="package">{memory.package}</code>],
            [
              "Files",
              paths.length > 0 && (
                <span key="files" className="row">
                  {paths}
                </span>
              ),
            ],
          ]}
        />
      </Section>
      {sources.length > 0 && (
        <Section title="Also told as">
          <ul className="inspector-list">
            {sources.map((source) => {
              const told = turnOf(source.sourceTurn);
              return (
                <li key={JSON.stringify(source)}>
                  <p className="text clamp">{source.content}</p>
                  <p className="row muted small">
                    <span>{ORIGINS[source.origin]}</span>
                    {source.agent && <bdi>{source.agent}</bdi>}
                    <Age of={source.at} />
                    {told && <Link href={addressOf(told)}>See the turn</Link>}
                  </p>
                </li>
              );
            })}
          </ul>
        </Section>
      )}
    </>
  );
}
