import { Box, Text } from "ink";
import type { ReactNode } from "react";
import type { Memory } from "../../model/memory.ts";
import { localDay } from "../../text/dates.ts";
import { age, block, Cell, categoryColour, colour, Empty, Facts, List, line } from "./parts.tsx";
import { currentMemory, type State } from "./state.ts";

const WIDE = 110;
const NARROW = 60;

const percent = (share: number): string => `${Math.round(share * 100)}%`;

export function toldBy({ origin, agent, at }: Memory): string {
  return line(`${origin}${agent ? ` in ${agent}` : ""}, ${localDay(at)}`);
}

export function MemoryDetail({ memory, text }: { memory: Memory; text: string }): ReactNode {
  const marks = [memory.namespace, memory.status !== "active" && memory.status, memory.pinned && "pinned"];
  return (
    <Box flexDirection="column" flexShrink={0}>
      <Text>
        <Text bold color={categoryColour(memory.category)}>
          {line(memory.category)}
        </Text>
        <Text dimColor> · {line(marks.filter(Boolean).join(" · "))}</Text>
      </Text>
      <Box marginY={1}>
        <Text>{block(text)}</Text>
      </Box>
      <Facts
        width={12}
        rows={[
          ["source", toldBy(memory)],
          ["tags", line(memory.tags.join(", "))],
          ["entities", line(memory.entities.join(", "))],
          ["files", line(memory.files.join(", "))],
          ["importance", percent(memory.importance)],
          ["confidence", percent(memory.confidence)],
          ["emotion", memory.emotion ?? ""],
          ["use", `${memory.term}-term, used ${memory.useCount === 1 ? "once" : `${memory.useCount} times`}`],
          ["id", memory.id],
        ]}
      />
    </Box>
  );
}

function Nothing({ query, showsArchived }: State): ReactNode {
  if (query.trim()) return <Empty title="Nothing matches" hint="Try other words, or press esc to see all." />;
  if (showsArchived) return <Empty title="Nothing is archived" hint="Press v for the current memories." />;
  return <Empty title="No memories here yet" hint="Connect your agents with tenax setup, or use tenax save." />;
}

export function Memories({ state, height, columns }: { state: State; height: number; columns: number }): ReactNode {
  const { memories, offset, total, cursor, namespace, isLoading } = state;
  if (total === 0) return isLoading ? null : <Nothing {...state} />;
  const current = currentMemory(state);
  const row = (position: number, isCurrent: boolean): ReactNode => {
    const memory = memories[position - offset];
    return (
      memory && (
        <>
          {columns >= NARROW && (
            <Cell width={10} color={categoryColour(memory.category)}>
              {line(memory.category)}
            </Cell>
          )}
          <Cell bold={isCurrent}>
            {memory.pinned && <Text color={colour("yellow")}>★ </Text>}
            {line(memory.abstract)}
          </Cell>
          {!namespace && columns >= NARROW && (
            <Cell width={10} dimColor>
              {line(memory.namespace)}
            </Cell>
          )}
          <Cell width={4} dimColor>
            {age(memory.at).padStart(4)}
          </Cell>
        </>
      )
    );
  };
  const side = columns >= WIDE ? Math.floor(columns * 0.36) : 0;
  return (
    <Box height={height}>
      <Box width={columns - side} flexDirection="column">
        <List count={total} cursor={cursor} height={height} row={row} />
      </Box>
      {side > 0 && (
        <Box
          width={side}
          flexDirection="column"
          paddingX={1}
          overflowY="hidden"
          borderStyle="single"
          borderDimColor
          borderTop={false}
          borderBottom={false}
          borderRight={false}
        >
          {current && <MemoryDetail memory={current} text={current.overview} />}
        </Box>
      )}
    </Box>
  );
}
