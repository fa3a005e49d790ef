import { Archive, ArchiveRestore, Pencil, Pin, PinOff } from "lucide-react";
import { type ReactNode, useEffect, useRef, useState } from "react";
import type { Inspection } from "../../../../src/model/browse.ts";
import type { Memory } from "../../../../src/model/memory.ts";
import { isNotFound } from "../../api/client.ts";
import { useRead } from "../../api/hooks.ts";
import { useRights } from "../../api/rights.ts";
import { Button } from "../../ui/controls.tsx";
import { Dialog } from "../../ui/dialog.tsx";
import { useKeys } from "../../ui/keys.ts";
import { Await, Empty } from "../../ui/states.tsx";
import { undoLatest } from "../../ui/toasts.tsx";
import { EraseButton } from "../erase/button.tsx";
import { changeMany } from "../memories/actions.ts";
import { EditMemory } from "../memories/edit.tsx";
import { ShareToGit } from "../sharing/git.tsx";
import { Chain, History } from "./history.tsx";
import { Links } from "./links.tsx";
import { Provenance } from "./provenance.tsx";
import { Strength } from "./strength.tsx";
import { Details, Notices, Text } from "./summary.tsx";
import "./inspector.css";

interface Handlers {
  onEdit(): void;
  onErased(): void;
}

function Actions({ memory, onEdit, onErased }: { memory: Memory } & Handlers): ReactNode {
  const { id, status, pinned } = memory;
  const isActive = status === "active";
  const pin = (): unknown => changeMany([id], pinned ? "unpin" : "pin");
  const move = (): unknown => changeMany([id], isActive ? "archive" : "restore");
  useKeys({ e: onEdit, u: undoLatest, ...(isActive ? { p: pin, a: move } : { r: move }) }, 1);
  return (
    <div className="row inspector-actions">
      <Button icon={Pencil} shortcut="e" onClick={onEdit}>
        Edit
      </Button>
      {isActive && (
        <Button icon={pinned ? PinOff : Pin} shortcut="p" onClick={pin}>
          {pinned ? "Unpin" : "Pin"}
        </Button>
      )}
      <Button icon={isActive ? Archive : ArchiveRestore} shortcut={isActive ? "a" : "r"} onClick={move}>
        {isActive ? "Archive" : "Restore"}
      </Button>
      <span className="grow" />
      <EraseButton what="this memory" target={{ id }} records={[memory]} onErased={onErased} />
    </div>
  );
}

function Contents({ found, ...handlers }: { found: Inspection } & Handlers): ReactNode {
  const { memory, decay } = found;
  const mayEdit = useRights().mayEdit(memory.namespace);
  return (
    <>
      <Text memory={memory} />
      <Notices {...found} />
      {mayEdit && <Actions memory={memory} {...handlers} />}
      <ShareToGit memory={memory} />
      <Provenance {...found} />
      <Chain {...found} />
      {decay && <Strength decay={decay} />}
      <Links {...found} />
      <History {...found} mayEdit={mayEdit} />
      <Details memory={memory} />
    </>
  );
}

export default function Inspector({ id, onClose }: { id: string; onClose(): void }): ReactNode {
  const inspection = useRead("inspectMemory", { id });
  // Held here, outside what a refresh or a failed one replaces.
  const [editing, setEditing] = useState<Memory>();
  const body = useRef<HTMLDivElement>(null);
  // A link to another memory starts at its top.
  useEffect(() => {
    body.current?.focus({ preventScroll: true });
    body.current?.closest("dialog")?.scrollTo(0, 0);
  }, [id]);
  return (
    <Dialog kind="drawer" title="Memory" onClose={onClose}>
      <div ref={body} className="stack inspector" tabIndex={-1}>
        {isNotFound(inspection.error) ? (
          <Empty title="There is no such memory">It has been erased, or is not shared with you.</Empty>
        ) : (
          <Await query={inspection}>
            {(found) => (
              <Contents
                key={found.memory.id}
                found={found}
                onEdit={() => setEditing(found.memory)}
                onErased={onClose}
              />
            )}
          </Await>
        )}
      </div>
      {editing && <EditMemory memory={editing} onClose={() => setEditing(undefined)} />}
    </Dialog>
  );
}
