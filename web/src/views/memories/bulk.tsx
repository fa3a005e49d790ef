import { Archive, ArchiveRestore, Pin, PinOff, Tag, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { BulkAction, MemoryState } from "../../../../src/model/browse.ts";
import { Button, Field, IconButton } from "../../ui/controls.tsx";
import { Dialog } from "../../ui/dialog.tsx";
import { counted, formatCount } from "../../ui/format.ts";
import { EraseButton } from "../erase/button.tsx";

export const isActive = ({ status }: MemoryState): boolean => status === "active";

/** Of several memories, one that is not pinned makes it "pin". */
export const pinOrUnpin = (memories: MemoryState[]): BulkAction =>
  memories.every(({ pinned }) => pinned) ? "unpin" : "pin";

interface BulkProps {
  selected: MemoryState[];
  onAction(action: BulkAction, tag?: string): void;
  onClose(): void;
}

function TagDialog({ selected, onAction, onClose }: BulkProps): ReactNode {
  const [tag, setTag] = useState("");
  const apply = (action: BulkAction): void => {
    onClose();
    onAction(action, tag);
  };
  return (
    <Dialog title={`Tag ${counted(selected.length, "memory", "memories")}`} onClose={onClose}>
      <form className="stack" action={() => apply("tag")}>
        <Field label="Tag">
          <input required data-autofocus value={tag} onChange={({ target }) => setTag(target.value)} />
        </Field>
        <div className="row">
          <span className="grow" />
          <Button disabled={!tag} onClick={() => apply("untag")}>
            Take it off
          </Button>
          <Button kind="primary" type="submit">
            Add it
          </Button>
        </div>
      </form>
    </Dialog>
  );
}

/** The children say more of what is selected. */
export function BulkActions({ selected, onAction, onClose, children }: BulkProps & { children: ReactNode }): ReactNode {
  const [isTagging, setTagging] = useState(false);
  const pinning = pinOrUnpin(selected);
  return (
    <fieldset className="row memories-bulk" aria-label="Selection">
      <div className="row grow memories-count">
        <strong role="status">{formatCount(selected.length)} selected</strong>
        {children}
      </div>
      {selected.every(isActive) && (
        <Button icon={pinning === "pin" ? Pin : PinOff} shortcut="p" onClick={() => onAction(pinning)}>
          {pinning === "pin" ? "Pin" : "Unpin"}
        </Button>
      )}
      <Button icon={Tag} onClick={() => setTagging(true)}>
        Tag
      </Button>
      {selected.some(isActive) && (
        <Button icon={Archive} shortcut="a" onClick={() => onAction("archive")}>
          Archive
        </Button>
      )}
      {!selected.every(isActive) && (
        <Button icon={ArchiveRestore} shortcut="r" onClick={() => onAction("restore")}>
          Restore
        </Button>
      )}
      <EraseButton
        what={counted(selected.length, "memory", "memories")}
        target={{ ids: selected.map(({ id }) => id) }}
        records={selected}
      />
      <IconButton icon={X} label="Select none" onClick={onClose} />
      {isTagging && <TagDialog selected={selected} onAction={onAction} onClose={() => setTagging(false)} />}
    </fieldset>
  );
}
