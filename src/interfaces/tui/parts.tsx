// The colours and components that the TUI's screens share.
import { Box, type DOMElement, measureElement, Text, type TextProps } from "ink";
import { type ReactNode, useLayoutEffect, useRef } from "react";
import { oneLine, printable, shorten } from "../../text/shorten.ts";
import type { Browser } from "./browser.ts";

/** Wider than any row, and far less than Ink would otherwise have to measure. */
const LINE_BYTES = 900;

const CATEGORY_COLOURS = new Map(
  Object.entries({
    decision: "blue",
    preference: "magenta",
    pattern: "green",
    case: "yellow",
    event: "red",
    entity: "cyan",
  }),
);

/** The terminal's 16 standard colours, which follow its theme. None under NO_COLOR. */
export const colour = (name: string | undefined): string | undefined => (process.stdout.hasColors() ? name : undefined);
export const categoryColour = (category: string): string | undefined => colour(CATEGORY_COLOURS.get(category));

/** Tabs and bidirectional control characters would misalign the columns. */
export function block(text: string): string {
  return printable(text)
    .replaceAll("\t", "  ")
    .replace(/[\u2028-\u202e\u2066-\u2069]/g, "\ufffd");
}

export const line = (text: string): string => block(oneLine(shorten(text, LINE_BYTES)));

export function age(iso: string, now = Date.now()): string {
  const minutes = Math.floor((now - Date.parse(iso)) / 60_000);
  const units = [
    ["y", 525_600],
    ["mo", 43_200],
    ["d", 1440],
    ["h", 60],
    ["m", 1],
  ] as const;
  const [unit, size] = units.find(([, size]) => Math.abs(minutes) >= size) ?? [];
  return size ? `${Math.trunc(minutes / size)}${unit}` : "now";
}

/** Without a width, it fills the remaining space. */
export function Cell({ width, ...text }: TextProps & { width?: number }): ReactNode {
  return (
    <Box {...(width ? { width, flexShrink: 0 } : { flexGrow: 1, flexBasis: 0 })}>
      <Text wrap="truncate-end" {...text} />
    </Box>
  );
}

interface ListProps {
  count: number;
  cursor: number;
  height: number;
  row(position: number, isCurrent: boolean): ReactNode;
}

/** Shows the page that the cursor is on. */
export function List({ count, cursor, height, row }: ListProps): ReactNode {
  const first = cursor - (cursor % height);
  const positions = Array.from({ length: Math.max(0, Math.min(height, count - first)) }, (_, index) => first + index);
  return (
    <Box flexDirection="column" height={height} flexShrink={0} overflow="hidden">
      {positions.map((position) => (
        <Box key={position} height={1} columnGap={1} flexShrink={0} paddingRight={1}>
          <Cell width={1} color={colour("cyan")}>
            {position === cursor ? "▌" : " "}
          </Cell>
          {row(position, position === cursor)}
        </Box>
      ))}
    </Box>
  );
}

export function Scrolled({
  browser,
  height,
  children,
}: {
  browser: Browser;
  height: number;
  children: ReactNode;
}): ReactNode {
  const content = useRef<DOMElement>(null);
  const { scroll } = browser.state();
  useLayoutEffect(() => {
    browser.room.scroll = Math.max(0, measureElement(content.current as DOMElement).height - height);
    if (scroll > browser.room.scroll) browser.set({ scroll: browser.room.scroll });
  });
  return (
    <Box flexDirection="column" height={height} overflow="hidden" paddingX={2}>
      <Box ref={content} flexDirection="column" flexShrink={0} marginTop={-scroll}>
        {children}
      </Box>
    </Box>
  );
}

export function Empty({ title, hint }: { title: string; hint: string }): ReactNode {
  return (
    <Box flexDirection="column" flexGrow={1} alignItems="center" justifyContent="center" paddingX={2}>
      <Text bold>{title}</Text>
      <Text dimColor>{hint}</Text>
    </Box>
  );
}

export function Facts({ rows, width }: { rows: [label: string, value: string][]; width: number }): ReactNode {
  return rows
    .filter(([, value]) => value)
    .map(([label, value]) => (
      <Box key={label} flexShrink={0}>
        <Cell width={width} dimColor>
          {label}
        </Cell>
        <Cell wrap="wrap">{value}</Cell>
      </Box>
    ));
}
