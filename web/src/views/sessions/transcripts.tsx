import { ScrollText, SearchX } from "lucide-react";
import { memo, type ReactNode } from "react";
import { Link } from "wouter";
import { useRead } from "../../api/hooks.ts";
import { useScope } from "../../shell/address.ts";
import { counted } from "../../ui/format.ts";
import { Age, Badge } from "../../ui/labels.tsx";
import { Card } from "../../ui/layout.tsx";
import { Await, Empty } from "../../ui/states.tsx";
import { excerptOf, Marked, type Terms, useSearchedTerms } from "./marked.tsx";
import { PAGE, usePaging } from "./paging.ts";
import { Pager, useSessionHref } from "./parts.tsx";
import { KeepsPlace } from "./place.tsx";

const MOST_HITS = 100;
const EXCERPT_CHARACTERS = 360;

export function Transcripts(): ReactNode {
  const [{ namespace }, { offset, limit, turns }, href] = [useScope(), usePaging(), useSessionHref()];
  const query = useRead("listTranscripts", { namespace, allProjects: !namespace, offset, limit });
  return (
    <Await query={query}>
      {({ transcripts }) => (
        <KeepsPlace>
          <Card isFlush>
            {transcripts.length === 0 && (
              <Empty title={offset > 0 ? "No older transcripts" : "No transcripts yet"} icon={ScrollText}>
                <code>tenax curate --auto</code> reads the conversations that your agents have had.
              </Empty>
            )}
            <ul className="list sessions-rows">
              {transcripts.slice(0, PAGE).map((each) => (
                <li key={`${each.namespace} ${each.session}`}>
                  <Link className="memory-link text clamp" href={href(each.session, { in: each.namespace })}>
                    {each.intent ?? each.session}
                  </Link>
                  <div className="row small muted">
                    {!namespace && <Badge>{each.namespace}</Badge>}
                    <span className="text">
                      {[each.agent, counted(each.turns, "turn")].filter(Boolean).join(" · ")}
                    </span>
                    <span className="grow" />
                    <Age of={each.lastAt} />
                  </div>
                </li>
              ))}
            </ul>
          </Card>
          <Pager labels={["Newer", "Older"]} {...turns(transcripts.length)} />
        </KeepsPlace>
      )}
    </Await>
  );
}

const Excerpt = memo(function Excerpt({ text, wanted }: { text: string; wanted: Terms }): ReactNode {
  return <Marked text={excerptOf(text, wanted, EXCERPT_CHARACTERS).replace(/\s+/g, " ")} wanted={wanted} />;
});

export function FoundTurns({ query }: { query: string }): ReactNode {
  const [{ namespace, selection }, href, wanted] = [useScope(), useSessionHref(), useSearchedTerms()];
  const { offset, turns } = usePaging(MOST_HITS - PAGE);
  const input = { ...selection, query, limit: offset + 2 * PAGE };
  return (
    <Await query={useRead("browseTurns", input, { keepPrevious: true })}>
      {({ turns: hits }) => (
        <KeepsPlace>
          <Card isFlush>
            {hits.length <= offset && (
              <Empty title="No turn matches" icon={SearchX}>
                Try other words{namespace && ", or all projects"}.
              </Empty>
            )}
            <ul className="list sessions-rows" aria-label="Turns found">
              {hits.slice(offset, offset + PAGE).map((hit) => (
                <li key={hit.id}>
                  <Link className="memory-link text" href={href(hit.session, { in: hit.namespace, turn: hit.id })}>
                    <Excerpt text={hit.content} wanted={wanted} />
                  </Link>
                  <div className="row small muted">
                    {!namespace && <Badge>{hit.namespace}</Badge>}
                    <span className="text grow">{hit.speaker}</span>
                    <Age of={hit.at} />
                  </div>
                </li>
              ))}
            </ul>
          </Card>
          <Pager labels={["Previous", "Next"]} {...turns(hits.length - offset)} />
        </KeepsPlace>
      )}
    </Await>
  );
}
