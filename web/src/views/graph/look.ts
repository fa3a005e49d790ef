import type { NodeSingular, StylesheetJson } from "cytoscape";
import { CELL } from "./placing.ts";

const LABEL_CHARACTERS = 38;
const LINE_CHARACTERS = 20;

/** Two lines that fit a cell. The list beside the canvas has the whole text. */
export function captionOf(label: string): string {
  const characters = [...label.replace(/\s+/g, " ").trim()];
  if (characters.length <= LINE_CHARACTERS) return characters.join("");
  const space = characters.lastIndexOf(" ", LINE_CHARACTERS);
  const slash = characters.lastIndexOf("/", LINE_CHARACTERS - 1) + 1;
  const end = [space, slash].find((at) => at > LINE_CHARACTERS / 3) ?? LINE_CHARACTERS;
  const [rest, room] = [characters.slice(end), Math.min(LINE_CHARACTERS, LABEL_CHARACTERS - end) + 1];
  const second =
    rest.length > room
      ? `${rest
          .slice(0, room - 1)
          .join("")
          .trimEnd()}…`
      : rest.join("");
  return `${characters.slice(0, end).join("")}\n${second.trim()}`;
}

/** A canvas supports neither CSS variables nor `light-dark()`, so the browser resolves them first. */
function resolved(within: HTMLElement, token: string): string {
  within.style.color = `var(--${token})`;
  return getComputedStyle(within).color;
}

export function lookOf(container: HTMLElement): StylesheetJson {
  const colour = (token: string): string => resolved(container, token);
  const size = (node: NodeSingular): number => 14 + Math.min(12, node.degree(false) * 1.5);
  const onSurface = {
    "font-family": "Inter, system-ui, sans-serif",
    "text-background-color": colour("surface"),
    "text-background-opacity": 0.85,
    "text-background-padding": "1px",
  };
  const lined = (token: string) => ({ "line-color": colour(token), "target-arrow-color": colour(token) });
  return [
    {
      selector: "node",
      style: {
        ...onSurface,
        label: "data(caption)",
        width: 10,
        height: 10,
        "background-color": colour("blue"),
        color: colour("muted"),
        "font-size": 11,
        "line-height": 1.2,
        "text-valign": "bottom",
        "text-margin-y": 4,
        "text-wrap": "wrap",
        "text-max-width": `${CELL.width * 2}px`,
        "text-events": "yes",
        "overlay-opacity": 0,
        shape: "round-rectangle",
      },
    },
    {
      selector: "node[kind = 'entity']",
      style: {
        shape: "ellipse",
        width: size,
        height: size,
        "background-color": colour("accent"),
        color: colour("text"),
        "font-size": 12,
        "font-weight": 600,
      },
    },
    {
      selector: "edge",
      style: {
        ...onSurface,
        ...lined("line-strong"),
        width: 1.2,
        // Curved, so that an edge does not seem to end at a node that it passes through.
        "curve-style": "unbundled-bezier",
        "control-point-distances": [18],
        "control-point-weights": [0.5],
        color: colour("text"),
        "font-size": 10,
        events: "no",
      },
    },
    { selector: "edge[type = 'related_to']", style: { "line-style": "dashed" } },
    {
      selector: "edge[type != 'mentions'][type != 'related_to']",
      style: { ...lined("violet"), "target-arrow-shape": "triangle", "arrow-scale": 0.8 },
    },
    { selector: ".aside", style: { opacity: 0.35 } },
    { selector: "node.marked", style: { color: colour("text") } },
    { selector: "edge.marked", style: { ...lined("accent"), width: 2 } },
    { selector: "edge.marked[type != 'mentions'][type != 'related_to']", style: { label: "data(caption)" } },
    {
      selector: "node.chosen",
      style: { opacity: 1, "outline-width": 5, "outline-color": colour("accent"), "outline-opacity": 0.3 },
    },
  ];
}
