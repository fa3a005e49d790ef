import { Box, Text } from "ink";
import type { ReactNode } from "react";
import { Cell, colour } from "./parts.tsx";
import type { State } from "./state.ts";

type Hint = [key: string, does: string];

const KEYS: Record<string, Hint[]> = {
  Everywhere: [
    ["↑ ↓ j k", "Move by a row"],
    ["pgup pgdn", "Move by a page"],
    ["g G", "Go to the start, or the end"],
    ["enter", "Read the whole text"],
    ["tab", "Go between memories and conflicts"],
    ["s", "Switch project"],
    ["u", "Undo what was last done here"],
    ["r", "Load again"],
    ["q", "Go back, or quit"],
  ],
  Memories: [
    ["/", "Search. Esc clears it"],
    ["p", "Pin, or unpin"],
    ["a", "Archive, or restore"],
    ["v", "Show the archived, or the current"],
  ],
  Conflicts: [
    ["n o", "Keep the newer, or the older"],
    ["b", "Keep both"],
    ["m", "Merge them into one"],
  ],
};

export function Help(): ReactNode {
  return Object.entries(KEYS).map(([title, hints], index) => (
    <Box key={title} flexDirection="column" marginTop={index > 0 ? 1 : 0}>
      <Text bold>{title}</Text>
      {hints.map(([key, does]) => (
        <Box key={key}>
          <Cell width={12} color={colour("cyan")}>
            {key}
          </Cell>
          <Cell wrap="wrap">{does}</Cell>
        </Box>
      ))}
    </Box>
  ));
}

/** In order of importance: a narrow terminal drops hints from the end, but keeps the last one. */
function hintsFor({ mode, screen, showsArchived }: State): Hint[] {
  if (mode === "typing")
    return [
      ["↑↓", "move"],
      ["enter", "done"],
      ["esc", "clear"],
    ];
  if (mode === "projects")
    return [
      ["↑↓", "move"],
      ["enter", "choose"],
      ["esc", "back"],
    ];
  if (mode === "help")
    return [
      ["↑↓", "scroll"],
      ["esc", "back"],
    ];
  const actions: Hint[] =
    screen === "memories"
      ? [
          ["p", "pin"],
          ["a", showsArchived ? "restore" : "archive"],
        ]
      : [
          ["n", "keep newer"],
          ["o", "keep older"],
          ["b", "keep both"],
          ["m", "merge"],
        ];
  if (mode === "reading") return [["↑↓", "scroll"], ...actions, ["esc", "back"]];
  const rest: Hint[] = [
    ["s", "project"],
    ["q", "quit"],
    ["?", "help"],
  ];
  if (screen === "conflicts") return [...actions, ["tab", "memories"], ...rest];
  return [["/", "search"], ["enter", "read"], ...actions, ["tab", "conflicts"], ...rest];
}

export function HelpLine({ state, columns }: { state: State; columns: number }): ReactNode {
  const hints = hintsFor(state);
  while (hints.length > 1 && hints.map((hint) => hint.join(" ")).join("  ").length > columns) hints.splice(-2, 1);
  return (
    <Text wrap="truncate-end">
      {hints.map(([key, does], index) => (
        <Text key={key}>
          {index > 0 && "  "}
          <Text bold>{key}</Text> <Text dimColor>{does}</Text>
        </Text>
      ))}
    </Text>
  );
}
