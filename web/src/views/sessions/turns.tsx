import { type ReactNode, useEffect, useRef, useState } from "react";
import { Link } from "wouter";
import type { TurnPage } from "../../../../src/model/capture.ts";
import { useRead } from "../../api/hooks.ts";
import { useHref, useParams } from "../../shell/address.ts";
import { Button } from "../../ui/controls.tsx";
import { counted, formatCount, formatTime } from "../../ui/format.ts";
import { Card } from "../../ui/layout.tsx";
import { Await } from "../../ui/states.tsx";
import { offsetIn } from "./paging.ts";
import { Pager } from "./parts.tsx";

const TURNS = 40;
/** A turn may be a megabyte of a tool's output. */
const FOLDED_CHARACTERS = 1500;

function Turn({ turn, isMarked }: { turn: TurnPage["turns"][number]; isMarked: boolean }): ReactNode {
  const { id, position, speaker, at, content } = turn;
  const [[isOpen, setOpen], item, href] = [useState(false), useRef<HTMLLIElement>(null), useHref()];
  useEffect(() => {
    if (!isMarked) return;
    item.current?.scrollIntoView({ block: "start" });
    item.current?.focus({ preventScroll: true });
  }, [isMarked]);
  const isFolded = !isOpen && !isMarked && content.length > FOLDED_CHARACTERS;
  return (
    <li ref={item} tabIndex={-1} aria-current={isMarked || undefined} data-by-user={speaker === "user"}>
      <div className="row small">
        <strong className="text grow">{speaker ?? "unknown"}</strong>
        <Link className="sessions-quiet" href={href(undefined, { turn: id, offset: undefined })} replace>
          <time dateTime={at}>{formatTime(at)}</time> · #{position + 1}
        </Link>
      </div>
      <p className="text">{isFolded ? `${content.slice(0, FOLDED_CHARACTERS)}…` : content}</p>
      {isFolded && (
        <Button kind="quiet" onClick={() => setOpen(true)}>
          Show all {counted(content.length, "character")}
        </Button>
      )}
    </li>
  );
}

export function Turns({ namespace, session }: { namespace: string; session: string }): ReactNode {
  const [params, setParams] = useParams();
  const marked = params.get("turn") || undefined;
  // The highlight stays while the user pages on from it.
  const around = params.has("offset") ? undefined : marked;
  const offset = offsetIn(params, 2 ** 31 - 1);
  const query = useRead("readTranscript", { namespace, session, offset, around, limit: TURNS }, { keepPrevious: true });
  const goTo = (position: number) => () => setParams({ offset: String(Math.max(0, position)) });
  return (
    <Await query={query}>
      {({ turns, firstOffset, nextOffset }) => {
        const [first = offset, last = offset] = [turns[0]?.position, turns.at(-1)?.position];
        const range = turns.length > 0 && `Turns ${formatCount(first + 1)} to ${formatCount(last + 1)}`;
        const isLost = around && !query.isPlaceholderData && !turns.some(({ id }) => id === around);
        return (
          <>
            <Card title="Transcript" aside={range} isFlush>
              {isLost && <p className="sessions-lost muted">The turn that was linked to is no longer stored.</p>}
              <ol className="list sessions-turns">
                {turns.map((turn) => (
                  <Turn key={turn.id} turn={turn} isMarked={turn.id === marked} />
                ))}
              </ol>
            </Card>
            <Pager
              labels={["Earlier", "Later"]}
              onBack={first > firstOffset && goTo(turns.length > 0 ? first - TURNS : firstOffset)}
              onForward={nextOffset !== null && goTo(nextOffset)}
            >
              {range}
            </Pager>
          </>
        );
      }}
    </Await>
  );
}
