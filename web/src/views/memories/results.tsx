import { ChevronLeft, ChevronRight } from "lucide-react";
import type { ReactNode } from "react";
import type { BrowsePage, BulkAction, MemoryRow } from "../../../../src/model/browse.ts";
import { read } from "../../api/client.ts";
import { act } from "../../api/hooks.ts";
import { useRights } from "../../api/rights.ts";
import { useParams } from "../../shell/address.ts";
import { Button } from "../../ui/controls.tsx";
import { formatCount, formatDate } from "../../ui/format.ts";
import { useKeys } from "../../ui/keys.ts";
import { toast } from "../../ui/toasts.tsx";
import { changeMany } from "./actions.ts";
import { BulkActions, isActive, pinOrUnpin } from "./bulk.tsx";
import { Row } from "./row.tsx";
import { type Criteria, useSelection } from "./selection.ts";

export const PAGE_SIZE = 50;

const SORTS = [
  ["newest", "Newest"],
  ["oldest", "Oldest"],
  ["importance", "Most important"],
  ["confidence", "Most certain"],
];

function totalOf({ total, isTotalCut }: BrowsePage, isSearch: boolean): string {
  const [one, many] = isSearch ? ["match", "matches"] : ["memory", "memories"];
  if (isTotalCut && isSearch) return `The best ${total} matches`;
  return `${formatCount(total)}${isTotalCut ? "+" : ""} ${total === 1 ? one : many}`;
}

function selectAllLabel({ total, isTotalCut }: BrowsePage, isSearch: boolean): string {
  if (isTotalCut && isSearch) return `Select the best ${total}`;
  return `Select all ${formatCount(total)}${isTotalCut ? "+" : ""} that match`;
}

function Timeline({ memories, row }: { memories: MemoryRow[]; row(memory: MemoryRow): ReactNode }): ReactNode {
  return [...Map.groupBy(memories, ({ at }) => formatDate(at))].map(([day, ofDay]) => (
    <section key={day} className="memories-day">
      <h2>
        {day}
        <span className="muted small">{new Date(ofDay[0]?.at ?? "").toLocaleString("en", { weekday: "long" })}</span>
      </h2>
      <ul className="list">{ofDay.map(row)}</ul>
    </section>
  ));
}

function Pages({ page, result }: { page: number; result: BrowsePage }): ReactNode {
  const [, setParams] = useParams();
  const turnTo = (number: number) => (): void => {
    setParams({ page: number > 1 ? String(number) : undefined });
    window.scrollTo(0, 0);
  };
  const [back, on] = [page > 1 ? turnTo(page - 1) : undefined, result.nextOffset ? turnTo(page + 1) : undefined];
  useKeys({ "[": back, "]": on });
  if (!back && !on) return null;
  const first = (page - 1) * PAGE_SIZE;
  return (
    <div className="row memories-foot">
      <span className="grow muted number">
        {formatCount(first + 1)} to {formatCount(first + result.memories.length)}
      </span>
      <Button icon={ChevronLeft} data-repeats disabled={!back} onClick={back}>
        Previous
      </Button>
      <Button data-repeats disabled={!on} onClick={on}>
        Next <ChevronRight size={15} />
      </Button>
    </div>
  );
}

interface ResultsProps {
  result: BrowsePage;
  criteria: Criteria;
  page: number;
  isTimeline: boolean;
  /** Undefined for the best match first. */
  sort: string | undefined;
  onEdit(id: string): void;
}

export function Results({ result, criteria, page, isTimeline, sort, onEdit }: ResultsProps): ReactNode {
  const [[params, setParams], { mayEdit }] = [useParams(), useRights()];
  const isSearch = Boolean(params.get("q")?.trim());
  const editable = result.memories.filter(({ namespace }) => mayEdit(namespace));
  const selection = useSelection(result.memories, editable, criteria);
  const { cursor, selected, outOfSight, has, point, move, toggle, add, remove, clear } = selection;
  const current = editable.find((memory) => memory === cursor);
  const aimedAt = selected.length > 0 ? selected : current ? [current] : [];
  const apply = async (action: BulkAction, tag?: string): Promise<void> => {
    const ids = aimedAt.map(({ id }) => id);
    if (ids.length > 0 && (await changeMany(ids, action, tag))) clear();
  };
  const selectAll = async (): Promise<void> => {
    const { memories } = await read("listMatching", criteria);
    const allowed = memories.filter(({ namespace }) => mayEdit(namespace));
    add(allowed);
    const others = memories.length - allowed.length;
    if (others > 0) toast({ text: `Left out ${formatCount(others)} that you may only read.` });
  };
  useKeys({
    j: () => move(1),
    k: () => move(-1),
    x: current && (() => toggle(current.id)),
    e: current && (() => onEdit(current.id)),
    p: () => aimedAt.every(isActive) && apply(pinOrUnpin(aimedAt)),
    a: () => aimedAt.some(isActive) && apply("archive"),
    r: () => !aimedAt.every(isActive) && apply("restore"),
    Escape: clear,
  });
  const row = (memory: MemoryRow): ReactNode => (
    <Row
      key={memory.id}
      memory={memory}
      mayEdit={editable.includes(memory)}
      isSelected={has(memory.id)}
      isCursor={memory === cursor}
      onFocus={() => point(memory.id)}
      onSelect={(isRange) => toggle(memory.id, isRange)}
      onEdit={() => onEdit(memory.id)}
    />
  );
  const isAll = editable.every(({ id }) => has(id));
  const hasMore = result.total > Math.max(selected.length, result.memories.length);
  return (
    <>
      <div className="memories-head">
        {editable.length > 0 && (
          <input
            type="checkbox"
            aria-label="Select all on this page"
            checked={isAll}
            onChange={() => (isAll ? remove : add)(editable)}
          />
        )}
        {selected.length > 0 ? (
          <BulkActions selected={selected} onAction={apply} onClose={clear}>
            {outOfSight > 0 && <span className="muted number">{formatCount(outOfSight)} on other pages</span>}
            {hasMore && (
              <Button kind="quiet" onClick={() => act(selectAll)}>
                {selectAllLabel(result, isSearch)}
              </Button>
            )}
          </BulkActions>
        ) : (
          <>
            <span className="grow muted number" role="status">
              {totalOf(result, isSearch)}
            </span>
            <select
              aria-label="Order"
              value={sort ?? ""}
              onChange={({ target }) => setParams({ sort: target.value, page: undefined })}
            >
              {isSearch && !isTimeline && <option value="">Best match</option>}
              {SORTS.slice(0, isTimeline ? 2 : undefined).map(([value, label]) => (
                <option key={value} value={value}>
                  {label}
                </option>
              ))}
            </select>
          </>
        )}
      </div>
      {isTimeline ? (
        <Timeline memories={result.memories} row={row} />
      ) : (
        <ul className="list">{result.memories.map(row)}</ul>
      )}
      <Pages page={page} result={result} />
    </>
  );
}
