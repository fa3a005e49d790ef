// What the list of sessions and a session's own page share.
import { ChevronLeft, ChevronRight, GitBranch } from "lucide-react";
import type { ReactNode } from "react";
import type { Session } from "../../../../src/model/session.ts";
import { useHref } from "../../shell/address.ts";
import { Button } from "../../ui/controls.tsx";
import { Age, Badge } from "../../ui/labels.tsx";

/** What a session's page adds to the address of the list that it was opened from. */
const OWN_PARAMS = {
  in: undefined,
  format: undefined,
  turn: undefined,
  from: undefined,
  memories: undefined,
  memory: undefined,
};

/**
 * Without a session, it leads back to the list. A conversation's name is unique only in its project, so the link says
 * where to look first.
 */
export function useSessionHref(): (session?: string, where?: { in?: string; turn?: string }) => string {
  const href = useHref();
  return (session, where) => href(undefined, { ...OWN_PARAMS, session, ...where });
}

export const titleOf = ({ intent, summary }: Session): string => intent ?? summary ?? "No intent was recorded";

export function Status({ session: { status } }: { session: Session }): ReactNode {
  if (status === "ended") return <Badge>ended</Badge>;
  return status === "active" ? <Badge tone="green">active</Badge> : <Badge tone="blue">handed over</Badge>;
}

export function Whereabouts({ session: { branch, startedAt } }: { session: Session }): ReactNode {
  return (
    <span className="row small muted">
      {branch && (
        <span className="sessions-branch">
          <GitBranch size={13} aria-label="Branch" />
          <span className="text">{branch}</span>
        </span>
      )}
      <Age of={startedAt} />
    </span>
  );
}

interface PagerProps {
  labels: readonly [string, string];
  onBack?: (() => void) | false;
  onForward?: (() => void) | false;
  /** For a short list, whose next page needs no scrolling to. */
  isInPlace?: boolean;
  children?: ReactNode;
}

export function Pager({ labels, onBack, onForward, isInPlace, children }: PagerProps): ReactNode {
  if (!onBack && !onForward) return null;
  const turn = (action: PagerProps["onBack"]) => () => {
    if (action) action();
    if (!isInPlace) window.scrollTo(0, 0);
  };
  return (
    <div className="sessions-pager">
      <Button icon={ChevronLeft} data-repeats disabled={!onBack} onClick={turn(onBack)}>
        {labels[0]}
      </Button>
      {children && <span className="small muted number">{children}</span>}
      <Button data-repeats disabled={!onForward} onClick={turn(onForward)}>
        {labels[1]}
        <ChevronRight size={15} />
      </Button>
    </div>
  );
}
