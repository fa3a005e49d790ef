// As `tenax wrong`.
import { type ReactNode, useState } from "react";
import type { WrongResult } from "../../../../src/model/hooks.ts";
import { call } from "../../api/client.ts";
import { act } from "../../api/hooks.ts";
import { Button, Field } from "../../ui/controls.tsx";
import { Dialog } from "../../ui/dialog.tsx";
import { submitOnControlEnter } from "../../ui/keys.ts";
import { undoWrite } from "../memories/actions.ts";

const OUTCOME = {
  done: ({ replacement }: WrongResult): string => (replacement ? "Replaced." : "Archived."),
  undo: ({ retired }: WrongResult): Promise<unknown> => undoWrite(retired, ({ action }) => action === retired.status),
};

export function MarkWrong({ id, abstract, onClose }: { id: string; abstract: string; onClose(): void }): ReactNode {
  const [[typed, type], [isSaving, setSaving]] = [useState(""), useState(false)];
  const correction = typed.trim() || undefined;
  const save = async (): Promise<void> => {
    setSaving(true);
    if (await act(() => call("wrong", { id, correction }), OUTCOME)) onClose();
    else setSaving(false);
  };
  return (
    <Dialog title="Mark as wrong" onClose={onClose}>
      <form
        className="stack"
        onKeyDown={submitOnControlEnter}
        onSubmit={(event) => {
          event.preventDefault();
          if (!isSaving) void save();
        }}
      >
        <p className="muted text">{abstract}</p>
        <Field label="What is true instead, if anything">
          <textarea data-autofocus rows={3} value={typed} onChange={({ target }) => type(target.value)} />
        </Field>
        <div className="row">
          <Button kind="primary" type="submit" shortcut="Control+Enter" aria-disabled={isSaving}>
            {correction ? "Replace it" : "Archive it"}
          </Button>
          <Button onClick={onClose}>Cancel</Button>
        </div>
      </form>
    </Dialog>
  );
}
