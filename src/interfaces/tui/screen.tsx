import { Box, Text } from "ink";
import { type ReactNode, useLayoutEffect, useSyncExternalStore } from "react";
import type { Browser } from "./browser.ts";
import { Conflicts, Sides } from "./conflicts.tsx";
import { Help, HelpLine } from "./help.tsx";
import { Memories, MemoryDetail } from "./memories.tsx";
import { block, Cell, colour, List, line, Scrolled } from "./parts.tsx";
import { currentConflict, currentMemory, MARGIN, type State } from "./state.ts";

/** Two lines and a rule above the body, and a rule and a line below it. */
const FRAME_ROWS = 5;
const ALL = "All projects";

function onResize(listener: () => void): () => void {
  process.stdout.on("resize", listener);
  return () => process.stdout.off("resize", listener);
}

function Header({ screen, namespace, showsArchived, openConflicts }: State): ReactNode {
  const tab = (name: State["screen"], label: string): ReactNode => (
    <Text bold={screen === name} inverse={screen === name} color={colour(screen === name ? "cyan" : undefined)}>
      {` ${label} `}
    </Text>
  );
  return (
    <Box height={1} paddingX={1} columnGap={2} justifyContent="space-between">
      <Box flexShrink={0}>
        <Text>
          <Text bold> Tenax </Text> {tab("memories", showsArchived ? "Archived" : "Memories")}{" "}
          {tab("conflicts", openConflicts > 0 ? `Conflicts ${openConflicts}` : "Conflicts")}
        </Text>
      </Box>
      <Text wrap="truncate-end">{line(namespace ?? ALL)}</Text>
    </Box>
  );
}

function Prompt(state: State): ReactNode {
  const { mode, screen, query, isLoading } = state;
  const isMemories = screen === "memories";
  const [at, count] = isMemories ? [state.cursor, state.total] : [state.conflictCursor, state.openConflicts];
  const title = mode === "projects" ? "Switch project" : mode === "help" ? "Keys" : undefined;
  return (
    <Box height={1} paddingLeft={2} paddingRight={1} columnGap={2}>
      {title || !isMemories ? (
        <Cell dimColor>{title ?? "Which of the two holds?"}</Cell>
      ) : (
        <Cell wrap="truncate-start" dimColor={mode !== "typing" && !query}>
          <Text color={colour("cyan")}>/</Text> {mode === "typing" || query ? block(query) : "Search"}
          {mode === "typing" && <Text inverse> </Text>}
        </Cell>
      )}
      <Text dimColor>{isLoading ? "…" : count > 0 && !title && `${at + 1} of ${count}`}</Text>
    </Box>
  );
}

function Body({ browser, height, columns }: { browser: Browser; height: number; columns: number }): ReactNode {
  const state = browser.state();
  const { mode, screen, places, placeCursor } = state;
  const [memory, conflict] = [currentMemory(state), currentConflict(state)];
  if (mode === "projects") {
    const row = (position: number, isCurrent: boolean): ReactNode => (
      <>
        <Cell width={Math.min(28, Math.floor(columns / 2))} bold={isCurrent}>
          {line(places[position]?.namespace ?? ALL)}
        </Cell>
        <Cell dimColor>{line(places[position]?.detail ?? "")}</Cell>
      </>
    );
    return <List count={places.length} cursor={placeCursor} height={height} row={row} />;
  }
  if (mode === "help" || mode === "reading") {
    const text =
      screen === "memories"
        ? memory && <MemoryDetail memory={memory} text={memory.content} />
        : conflict && <Sides conflict={conflict} columns={columns} tier="content" />;
    return (
      <Scrolled browser={browser} height={height}>
        {mode === "help" ? <Help /> : text}
      </Scrolled>
    );
  }
  const View = screen === "memories" ? Memories : Conflicts;
  return <View state={state} height={height} columns={columns} />;
}

export function Screen({ browser }: { browser: Browser }): ReactNode {
  const state = useSyncExternalStore(browser.subscribe, browser.state);
  const columns = useSyncExternalStore(onResize, () => process.stdout.columns || 80);
  // Ink wipes the whole terminal for each frame that fills it, which flickers.
  const rows = useSyncExternalStore(onResize, () => process.stdout.rows || 24) - 1;
  const { message } = state;
  const footer = message?.isError ? Math.min(4, Math.ceil(message.text.length / (columns * 0.8))) : 1;
  const height = Math.min(MARGIN, Math.max(1, rows - FRAME_ROWS - footer + 1));
  useLayoutEffect(() => {
    browser.room.page = height;
  }, [browser, height]);
  const rule = <Text dimColor>{"─".repeat(columns)}</Text>;
  return (
    <Box flexDirection="column" width={columns}>
      <Header {...state} />
      <Prompt {...state} />
      {rule}
      <Box flexDirection="column" height={height} overflow="hidden">
        <Body browser={browser} height={height} columns={columns} />
      </Box>
      {rule}
      <Box height={footer} paddingLeft={2} overflow="hidden">
        {message ? (
          <Text color={colour(message.isError ? "red" : "green")} wrap={message.isError ? "wrap" : "truncate-end"}>
            {line(message.text)}
          </Text>
        ) : (
          <HelpLine state={state} columns={columns - 2} />
        )}
      </Box>
    </Box>
  );
}
