// What adding and editing have in common. The fields are uncontrolled, so no refresh can touch what was typed.
import { type FormEvent, type ReactNode, useId, useState } from "react";
import { messageOf } from "../../../../src/model/errors.ts";
import { Button, Field } from "../../ui/controls.tsx";
import { submitOnControlEnter } from "../../ui/keys.ts";
import { Message } from "../../ui/message.tsx";
import { CATEGORIES } from "./filters.ts";

export type Values = Record<string, string>;

interface FormProps {
  initial: Values;
  onSubmit(values: Values): Promise<unknown>;
  onCancel(): void;
  children?: ReactNode;
}

export function MemoryForm({ initial, onSubmit, onCancel, children }: FormProps): ReactNode {
  const [[refusal, setRefusal], [isSaving, setSaving], categories] = [useState(""), useState(false), useId()];
  // Not a form action, after which React would empty the fields even when the save was refused.
  const submit = (event: FormEvent<HTMLFormElement>): void => {
    event.preventDefault();
    if (isSaving) return;
    setSaving(true);
    void onSubmit(Object.fromEntries(new FormData(event.currentTarget)) as Values)
      .catch((error) => setRefusal(messageOf(error)))
      .finally(() => setSaving(false));
  };
  return (
    <form className="stack" onSubmit={submit} onKeyDown={submitOnControlEnter}>
      <Field label="Text">
        <textarea
          name="content"
          rows={6}
          required
          data-autofocus
          defaultValue={initial.content}
          placeholder="One statement that makes sense on its own"
        />
      </Field>
      <div className="memories-fields">
        <Field label="Category">
          <input name="category" list={categories} defaultValue={initial.category} placeholder="From the text" />
        </Field>
        <Field label="Tags">
          <input name="tags" defaultValue={initial.tags} placeholder="api, billing" />
        </Field>
        {children}
      </div>
      <datalist id={categories}>
        {CATEGORIES.map((category) => (
          <option key={category} value={category} />
        ))}
      </datalist>
      {refusal && (
        <p className="danger text" role="alert">
          <Message text={refusal} />
        </p>
      )}
      <div className="row">
        <span className="grow muted small">
          <kbd>Ctrl</kbd> <kbd>Enter</kbd> saves
        </span>
        <Button onClick={onCancel}>Cancel</Button>
        <Button kind="primary" type="submit" disabled={isSaving}>
          Save
        </Button>
      </div>
    </form>
  );
}
