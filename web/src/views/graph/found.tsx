import { SearchX } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useRead } from "../../api/hooks.ts";
import { useScope } from "../../shell/address.ts";
import { Button } from "../../ui/controls.tsx";
import { Await, Empty } from "../../ui/states.tsx";
import { type Entry, NodeList } from "./node-list.tsx";
import type { Picture } from "./picture.ts";

/** Of each kind: at first, and after "Show more". */
const [FEW, MOST] = [8, 50];
/** Well within the limit on a name's bytes, in any script. */
const PREFIX_CHARACTERS = 60;

interface FoundProps {
  query: string;
  picture: Picture;
  onChoose(id: string): void;
}

/** From the whole store, not only from what is drawn. */
export function Found({ query, picture, onChoose }: FoundProps): ReactNode {
  const [limit, setLimit] = useState(FEW);
  const [asked, options] = [{ ...useScope().selection, limit }, { keepPrevious: true }];
  const prefix = [...query.replace(/\s+/g, " ")].slice(0, PREFIX_CHARACTERS).join("");
  const named = useRead("findEntities", { ...asked, prefix }, options).data?.entities;
  const search = useRead("browse", { ...asked, query }, options);
  const drawn = [...picture.nodes.values()].filter(
    ({ kind, label }) => kind === "entity" && label.toLowerCase().includes(query.toLowerCase()),
  );
  return (
    <Await query={search}>
      {({ memories, nextOffset }) => {
        const nodes: Entry["node"][] = [
          ...drawn,
          ...(named ?? []).map(({ id, name }) => ({ id, kind: "entity", label: name }) as const),
          ...memories.map(({ id, abstract }) => ({ id, kind: "memory", label: abstract }) as const),
        ];
        const entries = [...new Map(nodes.map((node) => [node.id, { node }])).values()];
        if (entries.length > 0)
          return (
            <>
              <NodeList label="Found" entries={entries} onChoose={onChoose} />
              {(Boolean(nextOffset) || named?.length === limit) && (
                <p className="graph-aside small muted">
                  {limit < MOST ? (
                    <Button onClick={() => setLimit(MOST)}>Show more</Button>
                  ) : (
                    "There are more. Add a word to narrow them down."
                  )}
                </p>
              )}
            </>
          );
        return (
          <Empty title="Nothing matches" icon={SearchX}>
            Try the start of a name, or other words.
          </Empty>
        );
      }}
    </Await>
  );
}
