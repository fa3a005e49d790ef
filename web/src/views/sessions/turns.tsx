import { type ReactNode, useEffect, useMemo, useState } from "react";
import { Link } from "wouter";
import type { TurnPage } from "../../../../src/model/capture.ts";
import { useRead } from "../../api/hooks.ts";
import { useHref, useParams } from "../../shell/address.ts";
import { Button, Segments } from "../../ui/controls.tsx";
import { counted, formatCount, formatTime } from "../../ui/format.ts";
import { Card } from "../../ui/layout.tsx";
import { Await } from "../../ui/states.tsx";
import { Markdown, MOST_CHARACTERS } from "./markdown.tsx";
import { bestMarkIn, excerptOf, useSearchedTerms } from "./marked.tsx";
import { offsetIn } from "./paging.ts";
import { Pager } from "./parts.tsx";

const TURNS = 40;
/** A turn may be a megabyte of a tool's output. */
const FOLDED_CHARACTERS = 1500;
const EXCERPT_CHARACTERS = 10_000;
/** Markdown takes the underscores out of `__init__.py` and the backslashes out of some paths. */
const FORMATS = [
  ["", "Formatted"],
  ["typed", "As typed"],
] as const;

/** Scrolls to its start, or to the searched words if they are further down. */
export function showOpenedTurn(): void {
  const turn = document.querySelector<HTMLElement>(".sessions-turns > [aria-current]");
  if (!turn) return;
  turn.scrollIntoView({ block: "start" });
  turn.focus({ preventScroll: true });
  const mark = bestMarkIn(turn);
  const isFar = mark && mark.getBoundingClientRect().top > window.innerHeight / 2;
  mark?.scrollIntoView({ block: isFar ? "center" : "nearest" });
}

interface TurnProps {
  turn: TurnPage["turns"][number];
  isMarked: boolean;
  isAsTyped: boolean;
}

function Turn({ turn, isMarked, isAsTyped }: TurnProps): ReactNode {
  const { id, position, speaker, at, content } = turn;
  const [[isOpen, setOpen], href, wanted] = [useState(false), useHref(), useSearchedTerms(id)];
  useEffect(() => {
    if (isMarked) showOpenedTurn();
  }, [isMarked]);
  const shown = useMemo(() => {
    if (isOpen || (isMarked && content.length <= MOST_CHARACTERS)) return content;
    return excerptOf(content, wanted, isMarked ? EXCERPT_CHARACTERS : FOLDED_CHARACTERS);
  }, [content, wanted, isOpen, isMarked]);
  // An excerpt may begin inside a block of code.
  const isPlain = isAsTyped || (isMarked && shown !== content);
  return (
    <li tabIndex={-1} aria-current={isMarked || undefined} data-by-user={speaker === "user"}>
      <div className="row small">
        <strong className="text grow">{speaker ?? "unknown"}</strong>
        <Link className="sessions-quiet" href={href(undefined, { turn: id, from: undefined })} replace>
          <time dateTime={at}>{formatTime(at)}</time> · #{position + 1}
        </Link>
      </div>
      <Markdown text={shown} wanted={wanted} isPlain={isPlain} />
      {shown !== content && (
        <Button kind="quiet" onClick={() => setOpen(true)}>
          Show all {counted(content.length, "character")}
        </Button>
      )}
    </li>
  );
}

export function Turns({ namespace, session }: { namespace: string; session: string }): ReactNode {
  const [params, setParams] = useParams();
  // Search gives a handoff as a turn with the session's own id.
  const marked = (params.get("turn") !== session && params.get("turn")) || undefined;
  const format = params.get("format") === "typed" ? "typed" : "";
  // The highlight stays while the user pages on from it.
  const around = params.has("from") ? undefined : marked;
  const offset = offsetIn(params, "from");
  const query = useRead("readTranscript", { namespace, session, offset, around, limit: TURNS }, { keepPrevious: true });
  const goTo = (position: number) => () => setParams({ from: String(Math.max(0, position)) });
  const formats = (
    <Segments
      label="Text"
      options={FORMATS}
      value={format}
      onChange={(format) => setParams({ format }, { replace: true })}
    />
  );
  return (
    <Await query={query}>
      {({ turns, firstOffset, nextOffset }) => {
        const [first = offset, last = offset] = [turns[0]?.position, turns.at(-1)?.position];
        const range = turns.length > 0 && `Turns ${formatCount(first + 1)} to ${formatCount(last + 1)}`;
        const isLost = around && !query.isPlaceholderData && !turns.some(({ id }) => id === around);
        return (
          <div className="stack sessions-transcript">
            <Card
              title="Transcript"
              aside={
                <>
                  {range}
                  {formats}
                </>
              }
              isFlush
            >
              {isLost && <p className="sessions-lost muted">The turn that was linked to is no longer stored.</p>}
              <ol className="list sessions-turns">
                {turns.map((turn) => (
                  <Turn key={turn.id} turn={turn} isMarked={turn.id === marked} isAsTyped={format === "typed"} />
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
          </div>
        );
      }}
    </Await>
  );
}
