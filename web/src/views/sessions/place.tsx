// Brings the user back to the row that they left a list from. The browser cannot, for a list that loads after Back.
import { createContext, type MouseEvent, type ReactNode, useContext, useLayoutEffect, useRef } from "react";
import { useParams } from "../../shell/address.ts";

export interface Place {
  /** Which list it was, and which page of it. */
  list: string;
  href: string | null;
  scrollY: number;
}

/** Outlives the list, since it is kept by the view. */
export const LastPlace = createContext<{ current?: Place }>({});

/** Goes around the rows, once they are loaded. */
export function KeepsPlace({ children }: { children: ReactNode }): ReactNode {
  const [[params], last, rows] = [useParams(), useContext(LastPlace), useRef<HTMLDivElement>(null)];
  const list = JSON.stringify(["project", "tab", "q", "offset"].map((name) => params.get(name)));
  useLayoutEffect(() => {
    const place = last.current;
    last.current = undefined;
    if (place?.list !== list) return;
    window.scrollTo(0, place.scrollY);
    const links = [...(rows.current?.querySelectorAll("a") ?? [])];
    links.find((link) => link.getAttribute("href") === place.href)?.focus({ preventScroll: true });
  }, [last, list]);
  const remember = ({ target }: MouseEvent): void => {
    const link = (target as Element).closest("a");
    if (link) last.current = { list, href: link.getAttribute("href"), scrollY: window.scrollY };
  };
  return (
    <div ref={rows} className="sessions-place" onClickCapture={remember}>
      {children}
    </div>
  );
}
