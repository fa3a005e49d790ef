// What adding and editing have in common. The fields are uncontrolled, so no refresh can touch what was typed.

import { type ReactNode, useId } from "react";
import { Field } from "../../ui/controls.tsx";
import { Form } from "../../ui/form.tsx";
import { CATEGORIES } from "./filters.ts";

export type Values = Record<string, string>;

interface FormProps {
  initial: Values;
  onSubmit(values: Values): Promise<unknown>;
  children?: ReactNode;
}

export function MemoryForm({ initial, onSubmit, children }: FormProps): ReactNode {
  const categories = useId();
  return (
    <Form verb="Save" hasTextArea onSubmit={(_, data) => onSubmit(Object.fromEntries(data) as Values)}>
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
    </Form>
  );
}
