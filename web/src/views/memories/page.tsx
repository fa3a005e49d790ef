import { CalendarDays, List, Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Memory } from "../../../../src/model/memory.ts";
import { type Input, read } from "../../api/client.ts";
import { act, useRead } from "../../api/hooks.ts";
import { useRights } from "../../api/rights.ts";
import { useParams, useScope } from "../../shell/address.ts";
import { Button, Segments } from "../../ui/controls.tsx";
import { useKeys } from "../../ui/keys.ts";
import { Card, Page } from "../../ui/layout.tsx";
import { Await } from "../../ui/states.tsx";
import { AddMemory } from "./add.tsx";
import { EditMemory } from "./edit.tsx";
import { filtersIn } from "./filters.ts";
import { Nothing } from "./nothing.tsx";
import { PAGE_SIZE, Results } from "./results.tsx";
import type { Criteria } from "./selection.ts";
import { Toolbar } from "./toolbar.tsx";
import "./memories.css";

// biome-ignore format: one line each
const LAYOUTS = [
  ["list", <><List size={15} />List</>],
  ["timeline", <><CalendarDays size={15} />Timeline</>],
] as const;

// biome-ignore format: one line
const READING_KEYS = [["j k", "move"], ["Enter", "open"], ["f", "filters"], ["t", "timeline"], ["[ ]", "page"]];
// biome-ignore format: one line
const WRITING_KEYS = [["x", "select"], ["e", "edit"], ["p", "pin"], ["a", "archive"], ["r", "restore"], ["u", "undo"]];

export default function Memories(): ReactNode {
  const [[params, setParams], { selection }, { addsTo, mayEdit }] = [useParams(), useScope(), useRights()];
  const [editing, setEditing] = useState<Memory>();
  const setAdding = (isOpen: boolean): void => setParams({ add: isOpen ? "yes" : undefined }, { replace: true });
  const isTimeline = params.get("layout") === "timeline";
  const query = params.get("q")?.trimStart() || undefined;
  const page = Math.max(1, Math.trunc(Number(params.get("page"))) || 1);
  // A project's timeline includes memories that were superseded since.
  const status = params.get("status") || (isTimeline || params.get("asOf") ? "all" : "active");
  const asked = params.get("sort") || undefined;
  const sort = isTimeline ? (asked === "oldest" ? asked : "newest") : (asked ?? (query ? undefined : "newest"));
  const criteria = { ...selection, ...filtersIn(params), query, status } as Criteria;
  const input = { ...criteria, sort, offset: (page - 1) * PAGE_SIZE, limit: PAGE_SIZE };
  const found = useRead("browse", input as Input<"browse">, { keepPrevious: true });
  const mayEditAny = found.data?.memories.some(({ namespace }) => mayEdit(namespace));

  const show = (layout: string): void => setParams({ layout: layout === "list" ? undefined : layout, page: undefined });
  const edit = async (id: string): Promise<void> =>
    setEditing((await act(() => read("inspectMemory", { id })))?.memory);
  useKeys({ n: addsTo && (() => setAdding(true)), t: () => show(isTimeline ? "list" : "timeline") });
  return (
    <Page
      title="Memories"
      description="What your agents know. Open one to see where it came from."
      actions={
        <>
          <Segments label="Layout" options={LAYOUTS} value={isTimeline ? "timeline" : "list"} onChange={show} />
          {addsTo && (
            <Button kind="primary" icon={Plus} shortcut="n" onClick={() => setAdding(true)}>
              Add
            </Button>
          )}
        </>
      }
    >
      <Toolbar status={status} />
      <Card isFlush>
        <Await query={found}>
          {(result) =>
            result.memories.length === 0 ? (
              <Nothing page={page} status={status} />
            ) : (
              // Other criteria start a new selection, so that no hidden row is acted on.
              <Results key={JSON.stringify(criteria)} {...{ result, criteria, page, isTimeline, sort }} onEdit={edit} />
            )
          }
        </Await>
      </Card>
      <p className="memories-keys muted small">
        {[...READING_KEYS, ...(mayEditAny ? WRITING_KEYS : [])].map(([keys, meaning]) => (
          <span key={keys}>
            <kbd>{keys}</kbd> {meaning}
          </span>
        ))}
      </p>
      {params.has("add") && addsTo && <AddMemory projects={addsTo} onClose={() => setAdding(false)} />}
      {editing && <EditMemory memory={editing} onClose={() => setEditing(undefined)} />}
    </Page>
  );
}
