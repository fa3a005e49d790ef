// Captured memories that only their author sees so far.

import type { ReactNode } from "react";
import type { Published } from "../../../../src/model/access.ts";
import type { Memory } from "../../../../src/model/memory.ts";
import type { Unpublished } from "../../../../src/model/unpublished.ts";
import { call } from "../../api/client.ts";
import { act, undoWrites } from "../../api/hooks.ts";
import { callMachine } from "../../api/machine.ts";
import { useRights } from "../../api/rights.ts";
import { counted } from "../../ui/format.ts";
import { Card } from "../../ui/layout.tsx";
import { Await } from "../../ui/states.tsx";
import { type Choice, Hint, Picker } from "./parts.tsx";
import { useWaiting } from "./waiting.ts";

const undo = ({ writes }: Published): Promise<unknown> => undoWrites(writes);

/** With `project`, its memory is on a team's server, which this machine then asks as the CLI does. */
function choose(memories: Memory[], keepPrivate: boolean, project: string | undefined): Promise<unknown> {
  const [input, some] = [
    { ids: memories.map(({ id }) => id), keepPrivate },
    counted(memories.length, "memory", "memories"),
  ];
  const done = keepPrivate ? `Kept ${some} private.` : `Shared ${some} with the team.`;
  return project
    ? act(() => callMachine("publish", { project, ...input }), { done })
    : act(() => call("publish", input), { done, undo });
}

function Waiting({ memories, hasMore, server, project }: Unpublished & { project: string | undefined }): ReactNode {
  const { mayEdit } = useRights();
  if (memories.length === 0)
    return (
      <Hint
        text={
          server
            ? "Nothing waits. What is captured from your sessions stays yours until you share it here."
            : "Nothing waits. Once others can read a project (see Namespaces), what is captured in it stays yours until you share it here."
        }
      />
    );
  const mayChoose = server || memories.every(({ namespace }) => mayEdit(namespace));
  const choices = [true, false].map(
    (keepPrivate): Choice => ({
      label: keepPrivate ? "Keep private" : "Share",
      run: (chosen) => choose(chosen, keepPrivate, server ? project : undefined),
    }),
  );
  return (
    <>
      <Picker
        label="Captured, and seen only by you"
        memories={memories}
        choices={mayChoose ? choices : []}
        isHere={!server}
      />
      {hasMore && <Hint text="More wait behind these." />}
    </>
  );
}

export function Team({ project }: { project: string | undefined }): ReactNode {
  const query = useWaiting();
  return (
    <Card
      title="With your team"
      aside={query.data?.server && <span className="text">{query.data.server}</span>}
      isFlush
    >
      <Await query={query}>{(found) => <Waiting {...found} project={project} />}</Await>
    </Card>
  );
}
