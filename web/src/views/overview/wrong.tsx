// As `tenax wrong`.

import { type ReactNode, useState } from "react";
import { call } from "../../api/client.ts";
import { announce } from "../../api/hooks.ts";
import { useWithdrawal } from "../../api/withdrawn.ts";
import { Field } from "../../ui/controls.tsx";
import { Dialog } from "../../ui/dialog.tsx";
import { Form } from "../../ui/form.tsx";
import { withRedaction } from "../../ui/format.ts";
import { undoWrite } from "../memories/actions.ts";

export function MarkWrong({ id, abstract, onClose }: { id: string; abstract: string; onClose(): void }): ReactNode {
  const [typed, type] = useState("");
  useWithdrawal([id], onClose);
  const correction = typed.trim() || undefined;
  const save = async (): Promise<void> => {
    const result = await call("wrong", { id, correction });
    onClose();
    announce(result, {
      done: withRedaction(correction ? "Replaced." : "Archived.", result),
      undo: ({ retired }) => undoWrite(retired, ({ action }) => action === retired.status),
    });
  };
  return (
    <Dialog title="Mark as wrong" onClose={onClose}>
      <Form verb={correction ? "Replace it" : "Archive it"} hasTextArea onSubmit={save}>
        <p className="muted text">{abstract}</p>
        <Field label="What is true instead, if anything">
          <textarea data-autofocus rows={3} value={typed} onChange={({ target }) => type(target.value)} />
        </Field>
      </Form>
    </Dialog>
  );
}
