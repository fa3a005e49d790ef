// Labels and badges for records.
import type { ReactNode } from "react";
import { Link } from "wouter";
import { useHref } from "../shell/address.ts";
import { formatAge, formatTime } from "./format.ts";

export type Tone = "grey" | "teal" | "blue" | "violet" | "amber" | "red" | "green" | "pink";

const CATEGORY_TONES = new Map<string, Tone>([
  ["decision", "blue"],
  ["preference", "violet"],
  ["case", "amber"],
  ["pattern", "teal"],
  ["event", "pink"],
  ["entity", "green"],
]);

export const toneOfCategory = (category: string): Tone => CATEGORY_TONES.get(category) ?? "grey";

/** For a chart's fill or stroke. */
export const colourOf = (tone: Tone): string => `var(--${tone})`;

export function Badge({
  tone = "grey",
  title,
  children,
}: {
  tone?: Tone;
  title?: string;
  children: ReactNode;
}): ReactNode {
  return (
    <span className="badge" data-tone={tone} title={title}>
      {children}
    </span>
  );
}

export function CategoryBadge({ category }: { category: string }): ReactNode {
  return <Badge tone={toneOfCategory(category)}>{category}</Badge>;
}

export function Age({ of }: { of: string }): ReactNode {
  return (
    <time dateTime={of} title={formatTime(of)}>
      {formatAge(of)}
    </time>
  );
}

/** Opens the inspector over the current view. */
export function MemoryLink({ id, children }: { id: string; children: ReactNode }): ReactNode {
  return (
    <Link className="memory-link text" href={useHref()(undefined, { memory: id })}>
      {children}
    </Link>
  );
}
