import { Archive, ArchiveRestore, Pencil, Pin, PinOff } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import type { MemoryRow } from "../../../../src/model/browse.ts";
import { useHref, useParams, useScope } from "../../shell/address.ts";
import { IconButton } from "../../ui/controls.tsx";
import { formatShare } from "../../ui/format.ts";
import { Age, Badge, CategoryBadge, MemoryLink } from "../../ui/labels.tsx";
import { EraseButton } from "../erase/button.tsx";
import { changeMany } from "./actions.ts";
import { joinTags } from "./tags.ts";

const MOST_TAGS = 4;
const WORD = /([\p{L}\p{N}]+)/u;

/** Marks the words that begin with one that was typed. */
function Marked({ text, query }: { text: string; query: string }): ReactNode {
  const typed = query
    .toLowerCase()
    .split(WORD)
    .filter((word, index) => index % 2 === 1 && word.length > 1);
  if (typed.length === 0) return text;
  return text
    .split(WORD)
    .map((word, index) =>
      typed.some((start) => word.toLowerCase().startsWith(start)) ? <mark key={index}>{word}</mark> : word,
    );
}

export function StatusBadge({ status }: Pick<MemoryRow, "status">): ReactNode {
  return status !== "active" && <Badge>{status === "superseded" ? "replaced" : status}</Badge>;
}

function Details({ memory }: { memory: MemoryRow }): ReactNode {
  const [[params], { namespace }, href] = [useParams(), useScope(), useHref()];
  const sort = params.get("sort");
  return (
    <div className="memories-details muted small">
      <CategoryBadge category={memory.category} />
      <StatusBadge status={memory.status} />
      {memory.pinned && (
        <Badge tone="teal">
          <Pin size={11} />
          pinned
        </Badge>
      )}
      {memory.openConflicts > 0 && <Badge tone="red">in conflict</Badge>}
      {memory.visibility !== "public" && <Badge title="Who may see it">{memory.visibility}</Badge>}
      {(sort === "importance" || sort === "confidence") && <span>{`${sort} ${formatShare(memory[sort])}`}</span>}
      {!namespace && <span className="text memories-project">{memory.namespace}</span>}
      {memory.agent && <span className="text">{memory.agent}</span>}
      <Age of={memory.at} />
      {memory.tags.slice(0, MOST_TAGS).map((tag) => (
        <Link key={tag} className="text" href={href(undefined, { tags: joinTags([tag]), page: undefined })}>
          #{tag}
        </Link>
      ))}
      {memory.tags.length > MOST_TAGS && <span>+{memory.tags.length - MOST_TAGS}</span>}
    </div>
  );
}

interface RowProps {
  memory: MemoryRow;
  mayEdit: boolean;
  isSelected: boolean;
  isCursor: boolean;
  onFocus(): void;
  onSelect(isRange: boolean): void;
  onEdit(): void;
}

export function Row({ memory, mayEdit, isSelected, isCursor, onFocus, onSelect, onEdit }: RowProps): ReactNode {
  const { id, abstract, pinned, status } = memory;
  const query = useParams()[0].get("q") ?? "";
  return (
    <li
      className="memories-row"
      data-id={id}
      data-status={status}
      data-selected={isSelected}
      data-cursor={isCursor}
      onFocus={onFocus}
    >
      {mayEdit && (
        <input
          type="checkbox"
          aria-label={`Select: ${abstract}`}
          checked={isSelected}
          onChange={({ nativeEvent }) => onSelect((nativeEvent as MouseEvent).shiftKey)}
        />
      )}
      <div className="grow">
        <MemoryLink id={id}>
          <span className="clamp">
            <Marked text={abstract} query={query} />
          </span>
        </MemoryLink>
        <Details memory={memory} />
      </div>
      {mayEdit && (
        <div className="memories-actions">
          <IconButton icon={Pencil} label="Edit" onClick={onEdit} />
          {status === "active" ? (
            <>
              <IconButton
                icon={pinned ? PinOff : Pin}
                label={pinned ? "Unpin" : "Pin"}
                onClick={() => changeMany([id], pinned ? "unpin" : "pin")}
              />
              <IconButton icon={Archive} label="Archive" onClick={() => changeMany([id], "archive")} />
            </>
          ) : (
            <IconButton icon={ArchiveRestore} label="Restore" onClick={() => changeMany([id], "restore")} />
          )}
          <EraseButton isIcon what="this memory" target={{ id }} records={[memory]} />
        </div>
      )}
    </li>
  );
}
