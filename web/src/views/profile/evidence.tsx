import { ChevronRight } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import type { Profile } from "../../../../src/model/capture.ts";
import { useHref } from "../../shell/address.ts";
import { Age } from "../../ui/labels.tsx";

interface EvidenceProps {
  of: Profile["preferences"][number]["evidence"];
  /** How much there is in all, if `of` is only the latest. */
  total: string | false;
  /** The line that opens it. */
  children: ReactNode;
}

export function Evidence({ of, total, children }: EvidenceProps): ReactNode {
  const href = useHref();
  if (of.length === 0) return <div className="row small muted">{children}</div>;
  return (
    <details className="profile-evidence">
      <summary className="row small muted">
        {children}
        <span className="profile-more">
          Evidence ({total ? `latest ${of.length} of ${total}` : of.length})<ChevronRight size={13} />
        </span>
      </summary>
      <ul>
        {of.map(({ text, at, session, turn }, index) => (
          <li key={index}>
            <p className="text clamp">{text || "A session without a recorded intent"}</p>
            <div className="row small muted">
              <Age of={at} />
              {session && (
                <Link href={href("/sessions", { session, turn: turn ?? undefined })}>
                  {turn ? "Show the turn" : "Show the session"}
                </Link>
              )}
            </div>
          </li>
        ))}
      </ul>
    </details>
  );
}
