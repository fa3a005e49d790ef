// Carries out the user's decisions. An item is removed at once, so that the next key applies to the next item.

import { useRef, useState } from "react";
import { isPassing } from "../../api/client.ts";
import { act, queries, takeBack, undoWrites } from "../../api/hooks.ts";
import { withRedaction } from "../../ui/format.ts";
import type { Action } from "./items.ts";

export interface Actions {
  /** Items that are settled, though a list may still hold them. */
  gone: readonly string[];
  /** Says whether it worked. */
  perform(ids: string[], action: Action, content?: string): Promise<boolean>;
  /** Takes back the latest action of this visit, and then the one before. Undefined when there is none. */
  undo: (() => void) | undefined;
}

type Way = Awaited<ReturnType<Action["run"]>>;

/** `back` returns a function that restores the list and the item on which an action was done. */
export function useActions(back: (id: string) => () => void): Actions {
  const [gone, setGone] = useState<string[]>([]);
  const [undos, setUndos] = useState<{ undo(): Promise<unknown>; done: string }[]>([]);
  const line = useRef<Promise<unknown>>(Promise.resolve());
  /** Actions are queued: keys come faster than responses, and their order matters. */
  const inTurn = <Result>(work: () => Promise<Result>): Promise<Result> => {
    const turn = line.current.then(work, work);
    line.current = turn;
    return turn;
  };
  const refreshed = (): Promise<void> => queries.invalidateQueries(undefined, { cancelRefetch: false });

  const perform: Actions["perform"] = async (ids, { run, done }, content) => {
    const goBack = back(ids[0] as string);
    const forget = (): void => setUndos((all) => all.filter((other) => other.undo !== undo));
    const offer = (): void => setUndos((all) => [...all.filter((other) => other.undo !== undo), { undo, done }]);
    const show = (): void => setGone((all) => all.filter((id) => !ids.includes(id)));
    let way: Way | undefined;
    const undo = (): Promise<unknown> => {
      forget();
      return inTurn(async () => {
        if (!way) throw new Error("The server has not confirmed that action, so there is no Undo for it yet.");
        const said = await undoWrites(way.undo).catch((error) => {
          if (isPassing(error)) offer();
          throw error;
        });
        await queries.invalidateQueries();
        show();
        goBack();
        return said;
      });
    };
    setGone((all) => [...all, ...ids]);
    offer();
    const keepingWay = async (): Promise<void> => {
      way = await run(content);
    };
    const told = (): string => withRedaction(done, way);
    await inTurn(() => act(keepingWay, { done: told, undo }));
    if (!way) forget();
    void refreshed().then(show);
    return way !== undefined;
  };

  const latest = undos.at(-1);
  return { gone, perform, undo: latest && (() => void takeBack(latest.undo, latest.done)) };
}
