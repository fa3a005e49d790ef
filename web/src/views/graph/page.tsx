import { RotateCcw, Waypoints } from "lucide-react";
import { type ReactNode, Suspense } from "react";
import { useParams, useScope } from "../../shell/address.ts";
import { Button, SearchBox } from "../../ui/controls.tsx";
import { useKeys } from "../../ui/keys.ts";
import { Card, Page } from "../../ui/layout.tsx";
import { Await, Empty, Loading } from "../../ui/states.tsx";
import { Canvas } from "./canvas.tsx";
import { type Exploration, useExploration } from "./explore.ts";
import { Panel } from "./panel.tsx";
import { MOST_NODES } from "./picture.ts";
import "./graph.css";

function Stage({ exploration }: { exploration: Exploration }): ReactNode {
  const { base, picture, selected, from, path, expansions, canExpand, choose, toggle } = exploration;
  const waiting = (
    <Card className="graph-stage">
      <Loading />
    </Card>
  );
  if (base.isError || !base.data || picture.nodes.size === 0)
    return (
      <Card className="graph-stage">
        <Await query={base}>
          {() => (
            <Empty title="Nothing to draw yet" icon={Waypoints}>
              Memories appear here as they are saved, joined by the tools, files and people that they name.
            </Empty>
          )}
        </Await>
      </Card>
    );
  return (
    <Suspense fallback={waiting}>
      <Canvas
        picture={picture}
        selected={from && !path ? from : selected}
        path={path?.data}
        onChoose={choose}
        onToggle={(id) => (canExpand || expansions.has(id)) && toggle(id)}
      />
    </Suspense>
  );
}

export default function GraphPage(): ReactNode {
  const [[params, setParams], { namespace }, exploration] = [useParams(), useScope(), useExploration()];
  const { picture, selected, from, expansions, choose, startAt, startPath } = exploration;
  const [start, query] = [params.get("node"), params.get("q") ?? ""];
  useKeys({ Escape: () => (from && !(selected && exploration.path) ? startPath(undefined) : choose(undefined)) });
  const usual = start
    ? `${exploration.base.data?.truncated ? "The nearest of what" : "What"} lies within two steps.`
    : "What the latest memories are about.";
  return (
    <Page
      title="Graph"
      description={
        picture.isFull
          ? `Only ${MOST_NODES} nodes are drawn. Collapse one, or start from another.`
          : `${usual} Double-click a node to expand it.`
      }
      actions={
        (start || from || expansions.size > 0) && (
          <Button icon={RotateCcw} onClick={() => startAt(undefined)}>
            Start over
          </Button>
        )
      }
    >
      <div className="graph-layout">
        <SearchBox
          label="Find an entity or memory"
          value={query}
          onChange={(q) => setParams({ q }, { replace: true })}
        />
        <Stage key={`${namespace} ${start}`} exploration={exploration} />
        <Panel exploration={exploration} query={query.trim()} />
      </div>
    </Page>
  );
}
