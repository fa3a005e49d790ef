// The graph as text: all that the canvas offers can be done here, by keyboard and with a screen reader.
import { ArrowLeft, Crosshair, Expand, Route, Shrink, X } from "lucide-react";
import { type ReactNode, useEffect, useRef } from "react";
import { Link } from "wouter";
import { useHref } from "../../shell/address.ts";
import { Button, IconButton } from "../../ui/controls.tsx";
import { counted } from "../../ui/format.ts";
import { useKeys } from "../../ui/keys.ts";
import { Await, Empty } from "../../ui/states.tsx";
import type { Exploration } from "./explore.ts";
import { Found } from "./found.tsx";
import { Neighbours } from "./neighbours.tsx";
import { type Entry, NodeList } from "./node-list.tsx";
import { type Graph, type Node, relationFrom } from "./picture.ts";

function Head({ title, children }: { title: string; children?: ReactNode }): ReactNode {
  return (
    <div className="graph-panel-head">
      <h2 className="grow">{title}</h2>
      {children}
    </div>
  );
}

function Selected({ node, exploration }: { node: Node; exploration: Exploration }): ReactNode {
  const { picture, expansions, canExpand, choose, goTo, toggle, startAt, startPath, path } = exploration;
  const [href, expansion] = [useHref(), expansions.get(node.id)];
  const expand = expansion || canExpand ? () => toggle(node.id) : undefined;
  useKeys({ e: expand, p: () => startPath(node.id) });
  return (
    <>
      <Head title={node.kind === "entity" ? "Entity" : "Memory"}>
        {node.kind === "memory" ? (
          <Link href={href(undefined, { memory: node.id })}>Inspect</Link>
        ) : (
          <Link href={href("/memories", { entity: node.label })}>All its memories</Link>
        )}
        <IconButton
          icon={ArrowLeft}
          label={path ? "Back to the path" : "Back to all nodes"}
          onClick={() => choose(undefined)}
        />
      </Head>
      <div className="graph-selected stack">
        <p className="text" data-kind={node.kind}>
          {node.label}
        </p>
        <div className="row">
          <Button icon={expansion ? Shrink : Expand} shortcut="e" disabled={!expand} onClick={expand}>
            {expansion ? "Collapse" : "Expand"}
          </Button>
          <Button icon={Route} shortcut="p" onClick={() => startPath(node.id)}>
            Path to…
          </Button>
          <IconButton icon={Crosshair} label="Start from here" onClick={() => startAt(node.id)} />
        </div>
      </div>
      <Neighbours key={node.id} id={node.id} picture={picture} onChoose={goTo} />
    </>
  );
}

function stepsOf({ nodes, edges }: Graph): Entry[] {
  const inOrder = nodes.toSorted((a, b) => a.depth - b.depth);
  return inOrder.map((node, index) => {
    const [edge, previous] = [edges[index - 1], inOrder[index - 1]];
    return { node, note: edge && previous && relationFrom(previous.id, edge) };
  });
}

function Path({ path, onChoose }: { path: Graph; onChoose(id: string): void }): ReactNode {
  if (path.nodes.length > 0) return <NodeList label="Path" entries={stepsOf(path)} onChoose={onChoose} />;
  return (
    <Empty title="No path" icon={Route}>
      {path.truncated ? "The search gave up before it found one." : "Nothing joins the two within ten steps."}
    </Empty>
  );
}

function Contents({ exploration, query }: PanelProps): ReactNode {
  const { base, picture, selected, from, path, choose, goTo, startPath } = exploration;
  const [node, isPicking] = [picture.nodes.get(selected ?? ""), from && !path];
  if (node && !query && !isPicking) return <Selected node={node} exploration={exploration} />;
  const leave = <IconButton icon={X} label="Leave the path" onClick={() => startPath(undefined)} />;
  if (path && !query) {
    const steps = path.data?.edges.length;
    return (
      <>
        <Head title={steps ? `Path of ${counted(steps, "step")}` : "Path"}>{leave}</Head>
        <Await query={path}>{(found) => <Path path={found} onChoose={choose} />}</Await>
      </>
    );
  }
  const isCut = picture.isFull || base.data?.truncated;
  const nodes = [...picture.nodes.values()]
    .filter(({ id }) => id !== from)
    .sort((a, b) => a.kind.localeCompare(b.kind));
  return (
    <>
      {isPicking ? (
        <Head title="Pick or find the path's other end">{leave}</Head>
      ) : (
        <Head title={query ? "Found" : `${counted(nodes.length, "node")}${isCut ? " drawn. Search for others" : ""}`} />
      )}
      {query ? (
        <Found query={query} picture={picture} onChoose={goTo} />
      ) : (
        <NodeList label="Nodes" entries={nodes.map((each) => ({ node: each }))} onChoose={choose} />
      )}
    </>
  );
}

interface PanelProps {
  exploration: Exploration;
  query: string;
}

export function Panel({ exploration, query }: PanelProps): ReactNode {
  const [panel, wasUsed] = [useRef<HTMLElement>(null), useRef(false)];
  const subject = [exploration.selected, exploration.from, Boolean(exploration.path), query].join();
  // The pressed button was removed with its list, which lost the focus.
  useEffect(() => {
    panel.current?.scrollTo(0, 0);
    if (wasUsed.current && document.activeElement === document.body) panel.current?.focus({ preventScroll: true });
  }, [subject]);
  return (
    <section
      ref={panel}
      className="card graph-panel"
      aria-label="The graph as a list"
      tabIndex={-1}
      onFocus={() => {
        wasUsed.current = true;
      }}
    >
      <Contents exploration={exploration} query={query} />
    </section>
  );
}
