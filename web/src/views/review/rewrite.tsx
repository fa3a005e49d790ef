import { type ReactNode, useState } from "react";
import { useWithdrawal } from "../../api/withdrawn.ts";
import { Field } from "../../ui/controls.tsx";
import { Dialog } from "../../ui/dialog.tsx";
import { Form } from "../../ui/form.tsx";
import type { Action, Item } from "./items.ts";
import { Sides } from "./sides.tsx";

interface RewriteProps {
  item: Item;
  action: Action;
  /** Says whether it worked. If not, the text stays. */
  onSave(content: string): Promise<boolean>;
  onClose(): void;
}

export function Rewrite({ item, action, onSave, onClose }: RewriteProps): ReactNode {
  const [content, setContent] = useState(action.draft ?? "");
  useWithdrawal(
    item.sides.map(({ memory }) => memory.id),
    onClose,
  );
  const isMerge = item.sides.length > 1;
  const save = async (): Promise<void> => {
    if (await onSave(content.trim())) onClose();
  };
  return (
    <Dialog title={isMerge ? "Merge the two" : "Correct the memory"} onClose={onClose}>
      <Form verb="Save" hasTextArea isReady={content.trim() !== ""} onSubmit={save}>
        {isMerge ? <Sides sides={item.sides} /> : <p className="muted text">{item.reasons.join("\n")}</p>}
        <Field label={isMerge ? "The text that replaces both" : "Text"}>
          <textarea data-autofocus rows={5} value={content} onChange={({ target }) => setContent(target.value)} />
        </Field>
      </Form>
    </Dialog>
  );
}
