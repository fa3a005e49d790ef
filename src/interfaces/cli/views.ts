// How records look in a terminal.
import { LOCAL_PRINCIPAL } from "../../model/access.ts";
import type { Link } from "../../model/link.ts";
import { describeStale } from "../../model/list.ts";
import type { Memory } from "../../model/memory.ts";
import type { Hit } from "../../model/search.ts";
import { localDay } from "../../text/dates.ts";
import { oneLine, printable, shorten, tiersOf } from "../../text/shorten.ts";
import { paint, table, warn } from "./terminal.ts";

export const HIT_FORMATS = ["full", "compact", "context"] as const;
export type HitFormat = (typeof HIT_FORMATS)[number];

const CONTEXT_FORMAT_BYTES = 1200;

/** Says so on stderr, which leaves stdout empty for a script. */
export function nothing(message: string): string {
  warn(message);
  return "";
}

export function counted(count: number, plural: string): string {
  return `${count} ${count === 1 ? plural.replace(/ies$/, "ys").slice(0, -1) : plural}`;
}

export function counts(byName: Record<string, number>): string {
  return Object.entries(byName)
    .map(([name, count]) => `${count} ${name}`)
    .join(", ");
}

/** A heading over a table, or nothing without rows. */
export function section(title: string, rows: Parameters<typeof table>[0]): string[] {
  return rows.length > 0 ? [`${paint("bold", title)}\n${table(rows)}`] : [];
}

export function indented(text: string, indent = "   "): string {
  return indent + text.replaceAll("\n", `\n${indent}`);
}

export function warnOfRedaction({ redacted }: { redacted?: true }): void {
  if (redacted) warn("A secret or <private> text was replaced by [REDACTED].");
}

export function memoryLine({ id, at, category, abstract, pinned, status, visibility, principal }: Memory): string {
  const marks = [
    ...(principal === LOCAL_PRINCIPAL ? [] : [`by ${printable(principal)}`]),
    ...(visibility === "public" ? [] : [visibility]),
    ...(pinned ? ["pinned"] : []),
    ...(status === "active" ? [] : [status]),
  ];
  const state = marks.length > 0 ? paint("yellow", ` (${marks.join(", ")})`) : "";
  return `${paint("dim", id)}  ${localDay(at)}  ${paint("cyan", `[${category}]`)} ${printable(oneLine(abstract))}${state}`;
}

export function memoryDetail(memory: Memory & { links: Link[] }): string {
  const derived = tiersOf({ content: memory.content });
  const link = ({ id, source, type, target, reason }: Link): string =>
    `${source === memory.id ? `${type} ${target}` : `${source} ${type} this`}${reason ? `: ${reason}` : ""} (link ${id})`;
  return `${printable(memory.content)}\n\n${table([
    ["id", memory.id],
    ["uri", memory.uri],
    ["abstract", memory.abstract === derived.abstract ? null : memory.abstract],
    ["overview", memory.overview === derived.overview ? null : memory.overview],
    ["category", `${memory.category} (${memory.type})`],
    [
      "status",
      `${memory.status}${memory.supersededBy ? `, replaced by ${memory.supersededBy}` : ""}${memory.pinned ? ", pinned" : ""}`,
    ],
    ["author", memory.principal === LOCAL_PRINCIPAL ? null : memory.principal],
    ["visibility", memory.visibility === "public" ? null : memory.visibility],
    ["tags", memory.tags.join(", ")],
    ["entities", memory.entities.join(", ")],
    ["files", memory.files.join(", ")],
    ["importance", memory.importance],
    ["confidence", memory.confidence],
    ["emotion", memory.emotion],
    ["use", `${memory.term}-term, used ${counted(memory.useCount, "times")}`],
    ["package", memory.package],
    ["also told as", memory.sources.map(({ content }) => shorten(oneLine(content), 120)).join("\n")],
    ["true from", memory.at],
    ["true until", memory.validUntil],
    [
      memory.origin,
      [memory.createdAt, memory.agent && `by ${memory.agent}`, memory.branch && `on ${memory.branch}`]
        .filter(Boolean)
        .join(" "),
    ],
    ["metadata", Object.keys(memory.metadata).length > 0 ? JSON.stringify(memory.metadata) : null],
    ["links", memory.links.map(link).join("\n")],
  ])}`;
}

const kindOf = (hit: Hit): string =>
  `[${hit.category ?? hit.speaker ?? "turn"}${hit.author ? `, by ${printable(hit.author)}` : ""}${hit.conflicts ? ", disputed" : ""}]`;
const gistOf = (hit: Hit): string => oneLine(hit.abstract ?? tiersOf(hit).abstract);
const addressOf = (hit: Hit): string => hit.uri ?? `${hit.namespace}, session ${hit.session}, turn ${hit.ref}`;

export function explanationOf({ explanation = [], relevance }: Hit): string[] {
  if (explanation.length === 0) return [];
  const parts = explanation
    .toSorted((a, b) => b.contribution - a.contribution)
    .map(({ name, value, weight, contribution }) => {
      const sum = `${contribution < 0 ? "" : "+"}${contribution.toFixed(3)}  (${value.toFixed(2)} × ${weight.toFixed(3)})`;
      return [name, sum] as const;
    });
  return [indented(table([...parts, ["relevance", relevance.toFixed(2)]]), "     ")];
}

function fullHit(hit: Hit, index: number): string {
  const status = hit.status && hit.status !== "active" ? [hit.status] : [];
  const facts = [hit.id, localDay(hit.at), ...status, `score ${hit.score.toFixed(2)}`].join(" · ");
  return [
    `${index + 1}. ${paint("cyan", kindOf(hit))} ${indented(printable(hit.type === "turn" ? tiersOf(hit).overview : hit.content)).trimStart()}`,
    indented(paint("dim", `${facts}\n${addressOf(hit)}`)),
    ...(hit.stale ?? []).map((file) => indented(paint("yellow", `${describeStale(file)} since.`))),
    ...(hit.conflicts ?? []).map(({ id, abstract, otherIsNewer }) =>
      indented(paint("yellow", `Conflict ${id} with the ${otherIsNewer ? "newer" : "older"}: ${oneLine(abstract)}`)),
    ),
    ...explanationOf(hit),
  ].join("\n");
}

export function hitList(hits: readonly Hit[], format: HitFormat): string {
  if (format === "full") return hits.map(fullHit).join("\n\n");
  if (format === "context") {
    // One byte is left for the final line break.
    return shorten(printable(hits.map((hit) => `${kindOf(hit)} ${gistOf(hit)}`).join("\n")), CONTEXT_FORMAT_BYTES - 1);
  }
  const line = (hit: Hit): string =>
    `${paint("cyan", kindOf(hit))} ${printable(gistOf(hit))} — ${paint("dim", `${addressOf(hit)} (score=${hit.score.toFixed(2)})`)}`;
  return hits.flatMap((hit) => [line(hit), ...explanationOf(hit)]).join("\n");
}
