// What is shown instead of content: while it loads, when there is none, and when it failed.
import type { UseQueryResult } from "@tanstack/react-query";
import { CircleDashed, type LucideIcon, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { messageOf } from "../../../src/model/errors.ts";
import { Button } from "./controls.tsx";
import { Message } from "./message.tsx";

interface EmptyProps {
  title: string;
  icon?: LucideIcon;
  /** A hint on how to get some content here. */
  children?: ReactNode;
}

export function Empty({ title, icon: Icon = CircleDashed, children }: EmptyProps): ReactNode {
  return (
    <div className="empty">
      <Icon size={26} strokeWidth={1.5} />
      <strong>{title}</strong>
      {children && <div className="muted">{children}</div>}
    </div>
  );
}

export function Loading(): ReactNode {
  return (
    <div className="loading" role="status" aria-label="Loading">
      <i />
      <i />
      <i />
    </div>
  );
}

export function Failure({ error, retry }: { error: unknown; retry?(): unknown }): ReactNode {
  return (
    <div role="alert">
      <Empty title="That did not load" icon={TriangleAlert}>
        <p>
          <Message text={messageOf(error)} />
        </p>
        {retry && <Button onClick={() => retry()}>Try again</Button>}
      </Empty>
    </div>
  );
}

interface AwaitProps<Data> {
  query: UseQueryResult<Data>;
  children(data: Data): ReactNode;
}

export function Await<Data>({ query, children }: AwaitProps<Data>): ReactNode {
  if (query.isError) return <Failure error={query.error} retry={query.refetch} />;
  return query.data === undefined ? <Loading /> : children(query.data);
}
