import { type ReactNode, useState } from "react";
import { LIMITS } from "../../../../src/model/limits.ts";
import { useRead } from "../../api/hooks.ts";
import { useScope } from "../../shell/address.ts";
import { Button } from "../../ui/controls.tsx";
import { counted, formatCount } from "../../ui/format.ts";
import { Await } from "../../ui/states.tsx";
import { NodeList } from "./node-list.tsx";
import { neighboursOf, type Picture, pictureOf } from "./picture.ts";

const AT_A_TIME = 50;

interface NeighboursProps {
  id: string;
  picture: Picture;
  onChoose(id: string): void;
}

/** From the whole store, not only from what is drawn. */
export function Neighbours({ id, picture, onChoose }: NeighboursProps): ReactNode {
  const [limit, setLimit] = useState(AT_A_TIME);
  const query = useRead("listNeighbours", { ...useScope().selection, id, limit }, { keepPrevious: true });
  const drawn = neighboursOf(picture, id).length;
  return (
    <Await query={query}>
      {(found) => {
        const entries = neighboursOf(pictureOf([found], Number.POSITIVE_INFINITY), id);
        const left = formatCount(found.total - entries.length);
        return (
          <>
            <p className="graph-aside small muted" role="status">
              {counted(found.total, "neighbour")}
              {drawn < found.total && `, ${formatCount(drawn)} drawn`}.
            </p>
            <NodeList label="Neighbours" entries={entries} onChoose={onChoose} />
            {found.truncated && (
              <p className="graph-aside small muted">
                {limit < LIMITS.results ? (
                  <Button data-repeats onClick={() => setLimit(limit + AT_A_TIME)}>
                    Show more ({left} left)
                  </Button>
                ) : (
                  `The other ${left} are listed in Memories.`
                )}
              </p>
            )}
          </>
        );
      }}
    </Await>
  );
}
