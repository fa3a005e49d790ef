import { type ReactNode, useRef } from "react";
import { useParams } from "../../shell/address.ts";
import { SearchBox, Segments } from "../../ui/controls.tsx";
import { Page } from "../../ui/layout.tsx";
import { Handoffs } from "./handoffs.tsx";
import { LastPlace, type Place } from "./place.tsx";
import { SessionPage } from "./session.tsx";
import { FoundTurns, Transcripts } from "./transcripts.tsx";
import "./sessions.css";

const TABS = [
  ["handoffs", "Handoffs"],
  ["transcripts", "Transcripts"],
] as const;

function Lists(): ReactNode {
  const [params, setParams] = useParams();
  const typed = params.get("q") ?? "";
  const query = typed.trim();
  const tab = query || params.get("tab") === "transcripts" ? "transcripts" : "handoffs";
  return (
    <Page title="Sessions" description="Who worked on what, what they handed on, and what was said.">
      <div className="row">
        <Segments
          label="Show"
          options={TABS}
          value={tab}
          onChange={(next) => setParams({ tab: next === "handoffs" ? "" : next, q: undefined, offset: undefined })}
        />
        <SearchBox
          label="Search the transcripts"
          value={typed}
          onChange={(q) => setParams({ q, offset: undefined }, { replace: true })}
        />
      </div>
      {query ? <FoundTurns query={query} /> : tab === "handoffs" ? <Handoffs /> : <Transcripts />}
    </Page>
  );
}

export default function SessionsPage(): ReactNode {
  const [session, place] = [useParams()[0].get("session"), useRef<Place>(undefined)];
  return <LastPlace value={place}>{session ? <SessionPage key={session} id={session} /> : <Lists />}</LastPlace>;
}
