// One list of the inbox. One item is the current one: it has the focus, and the keys are for it.
import { type ReactNode, useEffect, useRef } from "react";
import { useParams } from "../../shell/address.ts";
import { Button } from "../../ui/controls.tsx";
import { useKeys } from "../../ui/keys.ts";
import { Age } from "../../ui/labels.tsx";
import type { Action, Item } from "./items.ts";
import { Sides } from "./sides.tsx";

interface QueueProps {
  label: string;
  items: Item[];
  start(item: Item, action: Action): void;
  mayEdit(namespace: string): boolean;
  /** Shown when there are no items. */
  children: ReactNode;
}

const namespaceOf = ({ sides }: Item): string => sides[0].memory.namespace;

/** The one in the address, or once that has gone, the one that took its place. */
function useCurrent(items: Item[]): Item | undefined {
  const [[params], place] = [useParams(), useRef(0)];
  const named = items.findIndex(({ id }) => id === params.get("item"));
  const index = named >= 0 ? named : Math.min(place.current, items.length - 1);
  useEffect(() => {
    place.current = Math.max(0, index);
  });
  return items[index];
}

export function Queue({ label, items, start, mayEdit, children }: QueueProps): ReactNode {
  const [[params, setParams], current] = [useParams(), useCurrent(items)];
  const [list, lastFocused] = [useRef<HTMLElement>(null), useRef(current?.id)];
  const select = (id: string | undefined): void => {
    if (id && id !== params.get("item")) setParams({ item: id }, { replace: true });
  };

  // After every render, since any may have taken away the element that had the focus.
  useEffect(() => {
    // So that an item that arrives meanwhile does not become the target of the user's next key.
    select(current?.id);
    if (document.querySelector("dialog[open]")) return;
    const target = list.current?.querySelector<HTMLElement>("[aria-current=true]") ?? list.current;
    const hasMoved = lastFocused.current !== current?.id && !target?.contains(document.activeElement);
    lastFocused.current = current?.id;
    if (document.activeElement !== document.body && !hasMoved) return;
    target?.focus({ preventScroll: true });
    if (hasMoved) target?.scrollIntoView({ block: "nearest" });
  });

  const move = (by: number) => (): void => select(items[items.indexOf(current as Item) + by]?.id);
  const actions = current && mayEdit(namespaceOf(current)) ? current.actions : [];
  useKeys({
    j: move(1),
    k: move(-1),
    Enter: current && (() => setParams({ memory: current.sides.at(-1)?.memory.id })),
    ...Object.fromEntries(actions.map((action) => [action.key, () => start(current as Item, action)])),
  });

  return (
    <section ref={list} className="stack review-queue" aria-label={label} tabIndex={-1}>
      {items.length === 0 && children}
      {items.map((item) => (
        <article
          key={item.id}
          className="card stack review-item"
          aria-label={`${item.reasons.join(". ")}: ${item.sides.map(({ memory }) => memory.abstract).join(" / ")}`}
          aria-current={item === current}
          tabIndex={-1}
          onFocus={() => select(item.id)}
        >
          <div className="review-head">
            <h2 className="text">{item.reasons.join("\n")}</h2>
            <span className="muted small text">
              {namespaceOf(item)} · <Age of={item.at} />
            </span>
          </div>
          <Sides sides={item.sides} />
          {mayEdit(namespaceOf(item)) ? (
            <div className="row">
              {item.actions.map((action) => (
                <Button key={action.key} shortcut={action.key} onClick={() => start(item, action)}>
                  {action.label}
                </Button>
              ))}
            </div>
          ) : (
            <p className="muted small">You may read this, but not settle it.</p>
          )}
        </article>
      ))}
    </section>
  );
}
