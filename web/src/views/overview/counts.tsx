import { Archive, Brain, MessagesSquare, Pin, Replace } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import type { Output } from "../../api/client.ts";
import { useHref } from "../../shell/address.ts";
import { counted, formatCount } from "../../ui/format.ts";

export type Figures = Output<"overview">;

export function Counts({ figures }: { figures: Figures }): ReactNode {
  const href = useHref();
  const { byStatus, savedThisWeek, pinned, sessions, turns } = figures;
  // biome-ignore format: one line for each count
  const counts = [
    { label: "Memories", icon: Brain, count: byStatus.active, note: `${formatCount(savedThisWeek)} new in 7 days`, to: href("/memories") },
    { label: "Pinned", icon: Pin, count: pinned, note: "Never fade", to: href("/memories", { pinned: "true" }) },
    { label: "Sessions", icon: MessagesSquare, count: sessions, note: `${counted(turns, "turn")} kept`, to: href("/sessions") },
    { label: "Replaced", icon: Replace, count: byStatus.superseded, note: "By newer ones", to: href("/memories", { status: "superseded" }) },
    { label: "Archived", icon: Archive, count: byStatus.archived, note: "Can be restored", to: href("/memories", { status: "archived" }) },
  ];
  return (
    <ul className="overview-counts" aria-label="Counts">
      {counts.map(({ label, icon: Icon, count, note, to }) => (
        <li key={label}>
          <Link href={to}>
            <span>
              <Icon size={14} />
              {label}
            </span>
            <strong className="number">{formatCount(count)}</strong>
            <small>{note}</small>
          </Link>
        </li>
      ))}
    </ul>
  );
}
