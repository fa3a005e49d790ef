// "What needs me?" Each count comes from the very list that its link opens.
import type { UseQueryResult } from "@tanstack/react-query";
import { ChevronRight, CircleCheck } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import type { MachineHealth } from "../../../../src/model/overview.ts";
import { useHref } from "../../shell/address.ts";
import { Badge } from "../../ui/labels.tsx";
import { Card } from "../../ui/layout.tsx";
import { Empty, Failure, Loading } from "../../ui/states.tsx";
import { type List, useLists } from "../review/lists.ts";
import { useWaiting } from "../sharing/waiting.ts";

interface Need {
  title: string;
  why: string;
  count: number;
  hasMore?: boolean;
  to: string;
  query: UseQueryResult<unknown>;
}

const REASONS: Record<List["name"], string> = {
  conflicts: "Two memories may disagree",
  replaced: "Retired by Tenax, for a newer one",
  flagged: "Called wrong, or unsure",
  stale: "Their code has changed",
};

function useNeeds(health: UseQueryResult<MachineHealth>): Need[] {
  const [href, lists, waiting] = [useHref(), useLists([]), useWaiting()];
  return [
    {
      ...{ title: "Sync", why: "Failed, or has not run", to: href("/sharing"), query: health },
      count: health.data?.machine?.sync.filter(({ status }) => status !== "ok").length ?? 0,
    },
    ...lists.map(({ name, title, items, hasMore, query }) => ({
      ...{ title, hasMore, query, why: REASONS[name], count: items.length },
      to: href("/review", { list: name }),
    })),
    {
      ...{ title: "Waiting to be shared", why: "Captured, and seen only by you", to: href("/sharing"), query: waiting },
      count: waiting.data?.memories.length ?? 0,
      hasMore: waiting.data?.hasMore,
    },
  ];
}

export function Needs({ health }: { health: UseQueryResult<MachineHealth> }): ReactNode {
  const all = useNeeds(health);
  const due = all.filter(({ count }) => count > 0);
  const failed = all.find(({ query }) => query.isError)?.query;
  const isKnown = all.every(({ query }) => query.isSuccess);
  return (
    <Card title="What needs me?" className="overview-needs" isFlush>
      {due.length > 0 && (
        <ul className="list">
          {due.map(({ title, why, count, hasMore, to }) => (
            <li key={title}>
              <Link href={to}>
                <span className="grow">
                  <strong>{title}</strong> <small className="muted">{why}</small>
                </span>{" "}
                <Badge tone="amber">{`${count}${hasMore ? "+" : ""}`}</Badge>
                <ChevronRight size={15} className="muted" />
              </Link>
            </li>
          ))}
        </ul>
      )}
      {failed ? <Failure error={failed.error} retry={failed.refetch} /> : !isKnown && <Loading />}
      {isKnown && due.length === 0 && <Empty title="Nothing needs you" icon={CircleCheck} />}
    </Card>
  );
}
