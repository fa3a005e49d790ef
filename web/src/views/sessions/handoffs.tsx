import { ArrowRight, MessagesSquare } from "lucide-react";
import { Fragment, type ReactNode } from "react";
import { Link } from "wouter";
import type { Session } from "../../../../src/model/session.ts";
import { useRead } from "../../api/hooks.ts";
import { useScope } from "../../shell/address.ts";
import { Badge } from "../../ui/labels.tsx";
import { Card } from "../../ui/layout.tsx";
import { Await, Empty } from "../../ui/states.tsx";
import { PAGE, usePaging } from "./paging.ts";
import { Pager, Status, titleOf, useSessionHref, Whereabouts } from "./parts.tsx";
import { KeepsPlace } from "./place.tsx";

/** Those that go back to the same session, as far as this page shows. Each chain has its latest first. */
function chainsOf(sessions: readonly Session[]): Session[][] {
  const parents = new Map(sessions.map(({ id, parent }) => [id, parent]));
  const rootOf = ({ id }: Session): string => {
    let root = id;
    // Bounded, since imported sessions could name each other.
    for (let steps = 0; steps < sessions.length; steps++) root = parents.get(root) ?? root;
    return root;
  };
  return [...Map.groupBy(sessions, rootOf).values()];
}

function Step({ session, parent }: { session: Session; parent: Session | undefined }): ReactNode {
  const { id, agent, intent, summary, workingState, namespace } = session;
  const href = useSessionHref();
  return (
    <li data-status={session.status}>
      <div className="row">
        <strong className="text">{agent}</strong>
        <Status session={session} />
        {session.parent && parent?.agent !== agent && (
          <Link className="small sessions-quiet text" href={href(session.parent, { in: namespace })}>
            after {parent?.agent ?? "an earlier session"}
          </Link>
        )}
        <span className="grow" />
        <Whereabouts session={session} />
      </div>
      <Link className="memory-link text clamp" href={href(id, { in: namespace })}>
        {titleOf(session)}
      </Link>
      {intent && summary && <p className="muted text clamp">{summary}</p>}
      {workingState && (
        <div className="sessions-state">
          <span className="small muted">Working state</span>
          <p className="text clamp">{workingState}</p>
        </div>
      )}
    </li>
  );
}

function Chain({ sessions }: { sessions: Session[] }): ReactNode {
  const { namespace } = useScope();
  const hands = sessions.toReversed().filter(({ agent }, index, all) => agent !== all[index - 1]?.agent);
  const project = !namespace && <Badge>{sessions[0]?.namespace}</Badge>;
  return (
    <Card isFlush>
      {(project || hands.length > 1) && (
        <div className="sessions-hands row small muted">
          {project}
          {hands.length > 1 &&
            hands.map(({ id, agent }, index) => (
              <Fragment key={id}>
                {index > 0 && <ArrowRight size={13} aria-label="then" />}
                <span className="text">{agent}</span>
              </Fragment>
            ))}
        </div>
      )}
      <ol className="sessions-chain">
        {sessions.map((session) => (
          <Step key={session.id} session={session} parent={sessions.find(({ id }) => id === session.parent)} />
        ))}
      </ol>
    </Card>
  );
}

export function Handoffs(): ReactNode {
  const [{ namespace }, { offset, limit, turns }] = [useScope(), usePaging()];
  const query = useRead("listSessions", { namespace, allProjects: !namespace, offset, limit });
  return (
    <Await query={query}>
      {({ sessions }) => (
        <KeepsPlace>
          {sessions.length === 0 && (
            <Card>
              <Empty title={offset > 0 ? "No older sessions" : "No sessions yet"} icon={MessagesSquare}>
                After <code>tenax setup</code>, each agent's session is recorded here, with what it left for the next.
              </Empty>
            </Card>
          )}
          {chainsOf(sessions.slice(0, PAGE)).map((chain) => (
            <Chain key={chain[0]?.id} sessions={chain} />
          ))}
          <Pager labels={["Newer", "Older"]} {...turns(sessions.length)} />
        </KeepsPlace>
      )}
    </Await>
  );
}
