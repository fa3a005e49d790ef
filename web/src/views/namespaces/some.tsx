import { type ReactNode, useState } from "react";
import { Button } from "../../ui/controls.tsx";
import { formatCount } from "../../ui/format.ts";

const AT_A_TIME = 50;

interface SomeProps<Item> {
  label: string;
  items: readonly Item[];
  children(item: Item): ReactNode;
}

/** A list that draws a large team's many rows only as they are asked for. */
export function Some<Item>({ label, items, children }: SomeProps<Item>): ReactNode {
  const [count, setCount] = useState(AT_A_TIME);
  return (
    <ul className="list namespaces-list" aria-label={label}>
      {items.slice(0, count).map((item) => children(item))}
      {items.length > count && (
        <li>
          <Button kind="quiet" data-repeats onClick={() => setCount(count + AT_A_TIME)}>
            Show more ({formatCount(items.length - count)} left)
          </Button>
        </li>
      )}
    </ul>
  );
}
