import type { ReactNode } from "react";
import { Link } from "wouter";
import type { Memory } from "../../../../src/model/memory.ts";
import { useRead } from "../../api/hooks.ts";
import { useHref, useParams } from "../../shell/address.ts";
import { formatCount } from "../../ui/format.ts";
import { Badge, CategoryBadge, MemoryLink } from "../../ui/labels.tsx";
import { Card } from "../../ui/layout.tsx";
import { Await } from "../../ui/states.tsx";
import { StatusBadge } from "../memories/row.tsx";
import { offsetIn } from "./paging.ts";
import { Pager } from "./parts.tsx";
import { showOpenedTurn } from "./turns.tsx";

const MEMORIES = 5;

interface Props {
  namespace: string;
  session: string;
}

function Row({ memory, namespace, session }: { memory: Memory } & Props): ReactNode {
  const [[params], href] = [useParams(), useHref()];
  const turn = [memory, ...memory.sources].find((telling) => telling.session === session)?.sourceTurn;
  return (
    <li>
      <div className="clamp">
        <MemoryLink id={memory.id}>{memory.abstract}</MemoryLink>
      </div>
      <div className="row small">
        <CategoryBadge category={memory.category} />
        <StatusBadge status={memory.status} />
        {memory.session !== session && <Badge title="It was known before this session">repeated</Badge>}
        {memory.namespace !== namespace && <Badge>{memory.namespace}</Badge>}
        <span className="grow" />
        {turn && (
          <Link
            className="sessions-quiet"
            href={href(undefined, { turn, from: undefined })}
            onClick={() => turn === params.get("turn") && showOpenedTurn()}
          >
            See the turn
          </Link>
        )}
      </div>
    </li>
  );
}

/** Those that came from the session or were repeated in it, in its project or in global. */
export function Memories({ namespace, session }: Props): ReactNode {
  const [params, setParams] = useParams();
  const offset = offsetIn(params, "memories");
  const input = { namespace, session, includeGlobal: true, status: "all", sort: "oldest" } as const;
  const query = useRead("list", { ...input, offset, limit: MEMORIES }, { keepPrevious: true });
  const goTo = (next: number) => () => setParams({ memories: next > 0 ? String(next) : undefined }, { replace: true });
  const total = query.data?.total;
  return (
    <Card title="Memories" aside={total ? formatCount(total) : undefined} className="sessions-memories" isFlush>
      <Await query={query}>
        {({ memories, total, nextOffset }) => (
          <>
            <ul className="list sessions-rows" aria-label="Memories from this session">
              {total === 0 && <li className="muted">None came from this session.</li>}
              {memories.map((memory) => (
                <Row key={memory.id} memory={memory} namespace={namespace} session={session} />
              ))}
            </ul>
            <Pager
              labels={["Previous", "Next"]}
              onBack={offset > 0 && goTo(Math.min(offset, total) - MEMORIES)}
              onForward={nextOffset !== null && goTo(nextOffset)}
              isInPlace
            />
          </>
        )}
      </Await>
    </Card>
  );
}
