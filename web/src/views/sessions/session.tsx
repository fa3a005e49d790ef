import { ArrowLeft, ScrollText } from "lucide-react";
import { type ReactNode, useLayoutEffect } from "react";
import { Link, useLocation } from "wouter";
import type { Session, SessionChain } from "../../../../src/model/session.ts";
import { useRead } from "../../api/hooks.ts";
import { useParams, useScope } from "../../shell/address.ts";
import { formatTime } from "../../ui/format.ts";
import { Age } from "../../ui/labels.tsx";
import { Card, Facts, Page } from "../../ui/layout.tsx";
import { Await, Empty } from "../../ui/states.tsx";
import { EraseButton } from "../erase/button.tsx";
import { Marked, useSearchedTerms } from "./marked.tsx";
import { Memories } from "./memories.tsx";
import { Status, titleOf, useSessionHref } from "./parts.tsx";
import { Turns } from "./turns.tsx";

const EARLIER_SHOWN = 2;

const asText = (text: string | null): ReactNode => text && <span className="text">{text}</span>;

function Handoff({ session }: { session: Session }): ReactNode {
  const { intent, summary, workingState } = session;
  const wanted = useSearchedTerms(session.id);
  const marked = (text: string | null): ReactNode =>
    text && (
      <span className="text">
        <Marked text={text} wanted={wanted} />
      </span>
    );
  if (!intent && !summary && !workingState) return null;
  const facts = [
    ["Intent", marked(intent)],
    ["Summary", marked(summary)],
    ["Working state", marked(workingState)],
  ] as const;
  return (
    <Card title="Handoff" className="sessions-handoff">
      <Facts facts={facts} />
    </Card>
  );
}

function Details({ session }: { session: Session }): ReactNode {
  const facts = [
    ["Agent", asText(session.agent)],
    ["For", session.principal !== "local" && asText(session.principal)],
    ["Project", asText(session.namespace)],
    ["Branch", asText(session.branch)],
    ["Worktree", asText(session.worktree)],
    ["Started", formatTime(session.startedAt)],
    ["Ended", session.endedAt && formatTime(session.endedAt)],
  ] as const;
  return (
    <Card title="Details" aside={<Status session={session} />}>
      <Facts facts={facts} />
    </Card>
  );
}

function Chain({ session, before, after }: Pick<SessionChain, "before" | "after"> & { session: Session }): ReactNode {
  const href = useSessionHref();
  if (before.length + after.length === 0) return null;
  return (
    <Card title="Before and after" aside="Latest first" isFlush>
      <ol className="sessions-chain">
        {[...before.slice(-EARLIER_SHOWN), session, ...after].reverse().map((each) => (
          <li key={each.id} aria-current={each === session || undefined}>
            <div className="row small">
              <strong className="text grow">{each.agent}</strong>
              <span className="muted">{each === session ? "this session" : <Age of={each.startedAt} />}</span>
            </div>
            <Link className="memory-link text clamp" href={href(each.id, { in: each.namespace })}>
              {titleOf(each)}
            </Link>
          </li>
        ))}
      </ol>
    </Card>
  );
}

function Found({ id, chain }: { id: string; chain: SessionChain }): ReactNode {
  const { namespace, session, hasTranscript } = chain;
  return (
    <div className="sessions-detail">
      <div className="stack">
        {session && <Handoff session={session} />}
        {namespace && hasTranscript ? (
          <Turns namespace={namespace} session={id} />
        ) : (
          <Card>
            <Empty title={session ? "No transcript" : "There is no such session"} icon={ScrollText}>
              It was never captured, it has been deleted, or it is private to someone else.
            </Empty>
          </Card>
        )}
      </div>
      {namespace && (
        <div className="stack">
          <Memories namespace={namespace} session={id} />
          {session && <Chain {...chain} session={session} />}
          {session && <Details session={session} />}
        </div>
      )}
    </div>
  );
}

export function SessionPage({ id }: { id: string }): ReactNode {
  const [[params], scope, href] = [useParams(), useScope(), useSessionHref()];
  const query = useRead("sessionChain", { session: id, namespace: params.get("in") || scope.namespace });
  const { session, namespace, hasTranscript } = query.data ?? {};
  const [, navigate] = useLocation();
  useLayoutEffect(() => void window.scrollTo(0, 0), []);
  return (
    <Page
      title="Session"
      description={asText(namespace ? `${session?.agent ?? id} in ${namespace}` : id)}
      actions={
        <>
          {namespace && (session || hasTranscript) && (
            <EraseButton
              what="this session"
              target={{ session: id, namespace }}
              records={[session ?? { namespace }]}
              onErased={() => navigate(href(), { replace: true })}
            />
          )}
          <Link className="button" href={href()}>
            <ArrowLeft size={15} />
            {params.get("q") ? "Back to the search" : "All sessions"}
          </Link>
        </>
      }
    >
      <Await query={query}>{(chain) => <Found id={id} chain={chain} />}</Await>
    </Page>
  );
}
