import { Box, Text } from "ink";
import type { ReactNode } from "react";
import type { Conflict } from "../../model/change.ts";
import { toldBy } from "./memories.tsx";
import { age, block, Cell, colour, Empty, List, line } from "./parts.tsx";
import { currentConflict, type State } from "./state.ts";

const SIDE_BY_SIDE = 70;

export function Sides({
  conflict,
  columns,
  tier,
}: {
  conflict: Conflict;
  columns: number;
  tier: "overview" | "content";
}): ReactNode {
  const isRow = columns >= SIDE_BY_SIDE;
  return (
    <Box flexDirection={isRow ? "row" : "column"} columnGap={1} flexShrink={0}>
      {(["older", "newer"] as const).map((side) => (
        <Box
          key={side}
          {...(isRow && { flexGrow: 1, flexBasis: 0 })}
          flexDirection="column"
          paddingX={1}
          borderStyle="round"
          borderDimColor
        >
          <Text bold color={colour(side === "older" ? "yellow" : "cyan")}>
            {side === "older" ? "Older" : "Newer"}
          </Text>
          <Box marginY={isRow ? 1 : 0}>
            <Text>{block(conflict[side][tier])}</Text>
          </Box>
          <Text dimColor>{toldBy(conflict[side])}</Text>
        </Box>
      ))}
    </Box>
  );
}

export function Conflicts({ state, height, columns }: { state: State; height: number; columns: number }): ReactNode {
  const { conflicts, conflictCursor } = state;
  const current = currentConflict(state);
  if (!current) return <Empty title="No open conflicts" hint="Memories that disagree wait here for you." />;
  const row = (position: number, isCurrent: boolean): ReactNode => {
    const { newer, createdAt } = conflicts[position] as Conflict;
    return (
      <>
        <Cell bold={isCurrent}>{line(newer.abstract)}</Cell>
        <Cell width={10} dimColor>
          {line(newer.namespace)}
        </Cell>
        <Cell width={4} dimColor>
          {age(createdAt).padStart(4)}
        </Cell>
      </>
    );
  };
  const rows = Math.min(conflicts.length, Math.ceil(height / 3));
  return (
    <>
      <List count={conflicts.length} cursor={conflictCursor} height={rows} row={row} />
      <Box flexDirection="column" flexShrink={0} paddingX={1} marginTop={1}>
        <Sides conflict={current} columns={columns} tier="overview" />
      </Box>
    </>
  );
}
