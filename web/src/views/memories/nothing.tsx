// What an empty list says, and where it leads.
import { Archive, Brain, SearchX } from "lucide-react";
import type { ReactNode } from "react";
import { useRead } from "../../api/hooks.ts";
import { useParams, useScope } from "../../shell/address.ts";
import { Button } from "../../ui/controls.tsx";
import { counted } from "../../ui/format.ts";
import { Await, Empty } from "../../ui/states.tsx";
import { filtersIn, NO_FILTERS } from "./filters.ts";

function NoneActive(): ReactNode {
  const [[, setParams], { selection }] = [useParams(), useScope()];
  return (
    <Await query={useRead("browse", { ...selection, status: "all", limit: 1 })}>
      {({ total }) =>
        total > 0 ? (
          <Empty title="No active memories" icon={Archive}>
            <p>
              {counted(total, "memory", "memories")} here {total === 1 ? "was" : "were"} archived or replaced.
            </p>
            <Button onClick={() => setParams({ status: "all" })}>Show {total === 1 ? "it" : "them"}</Button>
          </Empty>
        ) : (
          <Empty title="No memories yet" icon={Brain}>
            Your agents save them as they work, once you have run <code>tenax setup</code>. You can also add one, or
            bring some along with <code>tenax import</code>.
          </Empty>
        )
      }
    </Await>
  );
}

export function Nothing({ page, status }: { page: number; status: string }): ReactNode {
  const [params, setParams] = useParams();
  const isFiltered = Object.keys(filtersIn(params)).length > 0;
  if (page > 1)
    return (
      <Empty title="The list ends before this page">
        <Button onClick={() => setParams({ page: undefined })}>Go to the first</Button>
      </Empty>
    );
  if (params.get("q") || isFiltered)
    return (
      <Empty title="No memory matches" icon={SearchX}>
        <p>Try other words, or look more widely.</p>
        {isFiltered ? (
          <Button onClick={() => setParams(NO_FILTERS)}>Take the filters off</Button>
        ) : status !== "all" ? (
          <Button onClick={() => setParams({ status: "all" })}>Look in the history too</Button>
        ) : (
          params.get("project") && (
            <Button onClick={() => setParams({ project: undefined })}>Look in all projects</Button>
          )
        )}
      </Empty>
    );
  if (status === "archived") return <Empty title="Nothing is archived">What is archived can be restored here.</Empty>;
  if (status === "superseded")
    return <Empty title="Nothing was replaced">When a fact is corrected, the old one is kept here.</Empty>;
  return <NoneActive />;
}
