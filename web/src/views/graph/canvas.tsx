import cytoscape, { type Collection, type Core, type Position } from "cytoscape";
import { Maximize, Minus, Plus } from "lucide-react";
import { type ReactNode, use, useEffect, useEffectEvent, useRef, useState } from "react";
import { useIsDark } from "../../shell/theme.ts";
import { IconButton } from "../../ui/controls.tsx";
import { counted } from "../../ui/format.ts";
import { captionOf, lookOf } from "./look.ts";
import { edgeId, type Graph, type Picture, wordsOf } from "./picture.ts";
import { place } from "./placing.ts";

const MARGIN = 24;
/** Below the first of these zoom levels, labels cannot be read. */
const ZOOM = { readable: 0.8, natural: 1.15, step: 1.3 };

/** Labels are measured once, so the font has to be there first. */
const fontIsReady = document.fonts.load("12px Inter").catch(() => []);

/** Changes only what differs, so that every node stays where it is. Returns the nodes that are new. */
function draw(cy: Core, { nodes, edges }: Picture): Collection {
  cy.remove(cy.elements().filter((element) => !nodes.has(element.id()) && !edges.has(element.id())));
  const added = cy.collection();
  for (const { id, kind, label } of nodes.values()) {
    const [drawn, caption] = [cy.getElementById(id), captionOf(label)];
    if (drawn.empty()) added.merge(cy.add({ data: { id, kind, caption } }));
    else if (drawn.data("caption") !== caption) drawn.data({ caption });
  }
  for (const [id, edge] of edges)
    if (cy.getElementById(id).empty()) cy.add({ data: { ...edge, id, caption: wordsOf(edge.type) } });
  if (added.nonempty()) place(cy, added.nodes());
  return added;
}

function zoomTo(cy: Core, level: number): void {
  const renderedPosition: Position = { x: cy.width() / 2, y: cy.height() / 2 };
  cy.zoom({ level, renderedPosition });
}

function frame(cy: Core, elements: Collection, least: number): void {
  cy.fit(elements, MARGIN);
  zoomTo(cy, Math.max(least, Math.min(ZOOM.natural, cy.zoom())));
}

/** Moves the view only if some of them are out of it. */
function reveal(cy: Core, elements: Collection): void {
  const [box, view] = [elements.boundingBox(), cy.extent()];
  if (box.x1 >= view.x1 && box.x2 <= view.x2 && box.y1 >= view.y1 && box.y2 <= view.y2) return;
  const shift = (under: number, over: number): number => (Math.max(0, under) - Math.max(0, over)) * cy.zoom();
  if (box.w > view.w || box.h > view.h) frame(cy, elements, ZOOM.readable);
  else cy.panBy({ x: shift(view.x1 - box.x1, box.x2 - view.x2), y: shift(view.y1 - box.y1, box.y2 - view.y2) });
}

interface CanvasProps {
  picture: Picture;
  selected: string | undefined;
  path: Graph | undefined;
  onChoose(id: string | undefined): void;
  onToggle(id: string): void;
}

export function Canvas({ picture, selected, path, onChoose, onToggle }: CanvasProps): ReactNode {
  use(fontIsReady);
  const [container, shown] = [useRef<HTMLDivElement>(null), useRef("")];
  const [[cy, setCy], isDark] = [useState<Core>(), useIsDark()];
  const [choose, toggle] = [useEffectEvent(onChoose), useEffectEvent(onToggle)];

  useEffect(() => {
    const element = container.current as HTMLElement;
    const options = { minZoom: 0.2, maxZoom: 2.5, autounselectify: true, boxSelectionEnabled: false };
    const made = cytoscape({ container: element, style: lookOf(element), ...options });
    made.on("tap", ({ target }) => choose(target === made ? undefined : target.id()));
    made.on("dbltap", "node", ({ target }) => toggle(target.id()));
    made.on("mouseover mouseout", "node", ({ type }) => element.toggleAttribute("data-on-node", type === "mouseover"));
    setCy(made);
    return () => made.destroy();
  }, []);

  useEffect(() => void cy?.style(lookOf(container.current as HTMLElement)), [cy, isDark]);

  useEffect(() => {
    if (!cy) return;
    if (draw(cy, picture).length === cy.nodes().length) frame(cy, cy.elements(), ZOOM.readable);
    const chosen = cy.getElementById(selected ?? "");
    const onPath = new Set([...(path?.nodes.map(({ id }) => id) ?? []), ...(path?.edges.map(edgeId) ?? [])]);
    const marked =
      onPath.size > 0 ? cy.elements().filter((each) => onPath.has(each.id())) : chosen.closedNeighborhood();
    cy.batch(() => {
      cy.elements().removeClass("aside marked chosen");
      if (marked.nonempty()) cy.elements().not(marked.addClass("marked")).addClass("aside");
      chosen.addClass("chosen");
    });
    // A live refresh that changes nothing here must not reset the user's panning.
    const key = marked.map((each) => each.id()).join();
    if (key !== shown.current && marked.nonempty()) reveal(cy, marked);
    shown.current = key;
  }, [cy, picture, selected, path]);

  const label = `${counted(picture.nodes.size, "node")} and ${counted(picture.edges.size, "edge")}, also listed as text`;
  return (
    <div className="card flush graph-stage">
      {/* Without an element of this id, cytoscape adds a style sheet, which the page's policy forbids. */}
      <span id="__________cytoscape_stylesheet" hidden />
      <div ref={container} className="graph-canvas" role="img" aria-label={label} />
      <div className="graph-foot row small muted">
        <span className="graph-key" data-kind="entity" /> Entity
        <span className="graph-key" data-kind="memory" /> Memory
        <span className="grow" />
        <IconButton
          icon={Minus}
          label="Zoom out"
          data-repeats
          onClick={() => cy && zoomTo(cy, cy.zoom() / ZOOM.step)}
        />
        <IconButton icon={Plus} label="Zoom in" data-repeats onClick={() => cy && zoomTo(cy, cy.zoom() * ZOOM.step)} />
        <IconButton icon={Maximize} label="Fit everything" onClick={() => cy && frame(cy, cy.elements(), 0)} />
      </div>
    </div>
  );
}
