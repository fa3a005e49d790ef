import { CircleCheck, Undo2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useRights } from "../../api/rights.ts";
import { useParams } from "../../shell/address.ts";
import { Button, Segments } from "../../ui/controls.tsx";
import { counted, formatCount } from "../../ui/format.ts";
import { useKeys } from "../../ui/keys.ts";
import { Card, Page } from "../../ui/layout.tsx";
import { Await, Empty } from "../../ui/states.tsx";
import { useActions } from "./actions.ts";
import { type Action, type Item, settling } from "./items.ts";
import { type List, useLists } from "./lists.ts";
import { Queue } from "./queue.tsx";
import { Rewrite } from "./rewrite.tsx";
import "./review.css";

function Tab({ list: { title, items, total, query } }: { list: List }): ReactNode {
  return (
    <>
      {title}{" "}
      {query.data !== undefined && (
        <span className="review-count number" data-empty={items.length === 0}>
          {total === undefined ? `${items.length}+` : formatCount(total)}
        </span>
      )}
    </>
  );
}

export default function Review(): ReactNode {
  const [[params, setParams], mayEdit] = [useParams(), useRights().mayEdit];
  const { gone, perform, undo } = useActions((item) => () => {
    // The toast's Undo outlives the view.
    if (location.pathname.endsWith("/review"))
      setParams({ list: params.get("list") ?? undefined, item }, { replace: true });
  });
  // Held here, outside what a refresh or a failed one replaces.
  const [writing, setWriting] = useState<{ item: Item; action: Action }>();
  const start = (item: Item, action: Action): void => {
    if (action.draft === undefined) void perform([item.id], action);
    else setWriting({ item, action });
  };
  const lists = useLists(gone);
  const list = (lists.find(({ name }) => name === params.get("list")) ?? lists[0]) as List;
  const show = (name: List["name"]): void => setParams({ list: name, item: undefined, before: undefined });

  const editable = list.items.filter(({ sides }) => mayEdit(sides[0].memory.namespace)).map(({ id }) => id);
  const done = `Marked ${counted(editable.length, "replacement")} as fine.`;
  const all = { label: "All these are fine", key: "Y", done, run: settling(editable, "accept") };
  const acceptAll = list.name === "replaced" && editable.length > 1 ? () => perform(editable, all) : undefined;
  const checkOlder = list.next ? () => setParams({ before: list.next ?? undefined }) : undefined;
  useKeys({
    ...Object.fromEntries(lists.map(({ name }, index) => [index + 1, () => show(name)])),
    Y: acceptAll,
    c: checkOlder,
  });

  return (
    <Page
      title="Review"
      description="What Tenax is unsure of, or changed by itself."
      onUndo={undo}
      actions={
        <Button icon={Undo2} shortcut="u" aria-disabled={!undo} className="button review-undo" onClick={undo}>
          Undo
        </Button>
      }
    >
      <div className="review-head">
        <Segments
          label="Lists"
          options={lists.map((each) => [each.name, <Tab key={each.name} list={each} />] as const)}
          value={list.name}
          onChange={show}
        />
        <p className="review-keys muted small">
          <span>
            <kbd>1</kbd>–<kbd>4</kbd> lists
          </span>
          <span>
            <kbd>j</kbd> <kbd>k</kbd> move
          </span>
          <span>
            <kbd>Enter</kbd> inspect
          </span>
        </p>
      </div>
      <Await query={list.query}>
        {() => (
          <>
            <div className="review-head">
              <p className="muted">{list.items.length > 0 && list.about}</p>
              {acceptAll && (
                <Button shortcut="Shift+Y" onClick={acceptAll}>
                  {all.label}
                </Button>
              )}
              {checkOlder && (
                <Button shortcut="c" data-repeats onClick={checkOlder}>
                  Check older ones
                </Button>
              )}
            </div>
            <Queue key={list.name} label={list.title} items={list.items} start={start} mayEdit={mayEdit}>
              <Card>
                <Empty title={list.whenEmpty} icon={CircleCheck}>
                  {list.about}
                </Empty>
              </Card>
            </Queue>
            {list.hasMore && (
              <p className="row muted small">
                {list.showMore && (
                  <Button data-repeats onClick={list.showMore}>
                    Show more
                  </Button>
                )}
                More follow as you settle these.
              </p>
            )}
          </>
        )}
      </Await>
      {writing && (
        <Rewrite
          {...writing}
          onSave={(content) => perform([writing.item.id], writing.action, content)}
          onClose={() => setWriting(undefined)}
        />
      )}
    </Page>
  );
}
