// "What did my agents get today?"
import { type ReactNode, useState, useSyncExternalStore } from "react";
import type { HookActivity, InjectionTotals } from "../../../../src/model/hooks.ts";
import type { Input } from "../../api/client.ts";
import { useRead } from "../../api/hooks.ts";
import { useScope } from "../../shell/address.ts";
import { Button } from "../../ui/controls.tsx";
import { Dialog } from "../../ui/dialog.tsx";
import { counted, formatCount, formatTime } from "../../ui/format.ts";
import { Card } from "../../ui/layout.tsx";
import { Await, Empty } from "../../ui/states.tsx";
import { Advice } from "./health.tsx";
import { InjectionRow, idOf, type Open } from "./injection.tsx";
import { MarkWrong } from "./wrong.tsx";

/** Hooks write to the local state, which sends no events. */
const REFRESH_MS = 2000;
const SHOWN = { first: 3, more: 10, most: 200 };

const midnight = (): string => new Date(new Date().setHours(0, 0, 0, 0)).toISOString();

function onTick(listener: () => void): () => void {
  const timer = setInterval(listener, REFRESH_MS);
  return () => clearInterval(timer);
}

function Totals({ injections, tokens, memories, rules, passages, ...asked }: InjectionTotals): ReactNode {
  const totals: [count: number, one: string, many?: string][] = [
    [injections, "injection"],
    [memories, "memory", "memories"],
    [rules, "rule"],
    [passages, "passage"],
    [tokens, "token"],
  ];
  return (
    <ul className="overview-totals" aria-label="Totals">
      {totals.map(([count, one, many = `${one}s`]) => (
        <li key={one}>
          <strong className="number">{formatCount(count)}</strong>{" "}
          <span className="muted small">{count === 1 ? one : many}</span>
        </li>
      ))}
      {asked.prompts > 0 && (
        <li>
          <strong className="number">
            {formatCount(asked.promptsWithNothing)} of {formatCount(asked.prompts)}
          </strong>{" "}
          <span className="muted small">prompts got nothing</span>
        </li>
      )}
    </ul>
  );
}

type Activity = NonNullable<HookActivity["activity"]>;

function nothingToday({ totals: { prompts }, lastAt }: Activity): string {
  const lead =
    prompts > 0 ? `Nothing for today's ${counted(prompts, "prompt")}.` : `Nothing ${lastAt ? "today" : "yet"}.`;
  return lastAt ? `${lead} They last got something on ${formatTime(lastAt)}.` : lead;
}

interface InjectionsProps {
  activity: Activity;
  since: string;
  open: Open;
  /** Undefined when no more are kept. */
  onMore: (() => void) | undefined;
}

function Injections({ activity, since, open, onMore }: InjectionsProps): ReactNode {
  const { totals, injections } = activity;
  const todays = injections.filter(({ at }) => at >= since);
  const shown = totals.injections > 0 ? todays : injections.slice(0, 1);
  const unseen = totals.injections - todays.length;
  return (
    <>
      {totals.injections > 0 ? <Totals {...totals} /> : <p className="overview-note muted">{nothingToday(activity)}</p>}
      {shown.length > 0 && (
        <ol className="list" aria-label="Injections">
          {shown.map((injection) => (
            <InjectionRow key={idOf(injection)} injection={injection} open={open} />
          ))}
        </ol>
      )}
      {unseen > 0 && (
        <p className="overview-note muted small">
          {onMore && todays.length === injections.length ? (
            <Button kind="quiet" onClick={onMore}>
              Show earlier ones
            </Button>
          ) : (
            `The text of ${counted(unseen, "injection")} is no longer kept.`
          )}
        </p>
      )}
    </>
  );
}

/** Read anew, since a copy would outlast an erasure. */
function FullText({ id, input }: { id: string; input: Input<"hookActivity"> }): ReactNode {
  const query = useRead("hookActivity", { ...input, limit: SHOWN.most }, { everyMs: REFRESH_MS });
  return (
    <Await query={query}>
      {({ activity }) => {
        const found = activity?.injections.find((each) => idOf(each) === id);
        return found ? <pre>{found.text}</pre> : <Empty title="This text is no longer kept" />;
      }}
    </Await>
  );
}

export function Today(): ReactNode {
  const [{ namespace }, [limit, setLimit]] = [useScope(), useState(SHOWN.first)];
  const [dialog, setDialog] = useState<Parameters<Open>[0]>();
  const close = (): void => setDialog(undefined);
  const since = useSyncExternalStore(onTick, midnight);
  const input = { namespace, allProjects: !namespace, since, limit };
  const query = useRead("hookActivity", input, { everyMs: REFRESH_MS, keepPrevious: true });
  const mayHaveMore =
    query.isPlaceholderData || (query.data?.activity?.injections.length === limit && limit < SHOWN.most);
  const showMore = (): void => setLimit(Math.min(SHOWN.most, limit + SHOWN.more));
  return (
    <Card title="What did my agents get today?" className="overview-wide" isFlush>
      <Await query={query}>
        {({ activity }) =>
          activity ? (
            <Injections
              activity={activity}
              since={since}
              open={setDialog}
              onMore={mayHaveMore ? showMore : undefined}
            />
          ) : (
            <div className="overview-note">
              <Advice text="That is kept on the machine where they run. There, `tenax last` shows it." />
            </div>
          )
        }
      </Await>
      {dialog && "wrong" in dialog && <MarkWrong {...dialog.wrong} onClose={close} />}
      {dialog && "title" in dialog && (
        <Dialog title={dialog.title} kind="drawer" onClose={close}>
          <FullText id={dialog.id} input={input} />
        </Dialog>
      )}
    </Card>
  );
}
