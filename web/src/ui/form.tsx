import { type FormEvent, type ReactNode, useState } from "react";
import { messageOf } from "../../../src/model/errors.ts";
import { queries } from "../api/hooks.ts";
import { Button } from "./controls.tsx";
import { Cancel } from "./dialog.tsx";
import { submitOnControlEnter } from "./keys.ts";
import { Alert } from "./message.tsx";

interface FormProps {
  /** What its button says. */
  verb: string;
  kind?: "primary" | "danger";
  isReady?: boolean;
  /** Enter starts a new line there, so the form names the keys that submit it. */
  hasTextArea?: boolean;
  /** `field` gives the text of a field by its name, trimmed, and undefined for an empty one. */
  onSubmit(field: (name: string) => string | undefined, data: FormData): Promise<unknown>;
  children: ReactNode;
}

/** A form in a dialog. An error is shown in it, and what was typed is kept. */
export function Form(props: FormProps): ReactNode {
  const { verb, kind = "primary", isReady = true, hasTextArea, onSubmit, children } = props;
  const [{ isPending, refusal }, setState] = useState({ isPending: false, refusal: "" });
  // Not a form action, after which React would empty the fields even when the write was refused.
  const submit = async (event: FormEvent<HTMLFormElement>): Promise<void> => {
    event.preventDefault();
    if (isPending || !isReady) return;
    const data = new FormData(event.currentTarget);
    const field = (name: string): string | undefined => data.get(name)?.toString().trim() || undefined;
    setState({ isPending: true, refusal: "" });
    setState({ isPending: false, refusal: await onSubmit(field, data).then(() => "", messageOf) });
    void queries.invalidateQueries();
  };
  return (
    <form className="stack" onSubmit={submit} onKeyDown={submitOnControlEnter}>
      {children}
      <Alert text={refusal} />
      <div className="row form-buttons">
        {hasTextArea && (
          <span className="grow muted small">
            <kbd>Ctrl</kbd> <kbd>Enter</kbd> saves
          </span>
        )}
        <Cancel />
        <Button kind={kind} type="submit" disabled={isPending || !isReady}>
          {verb}
        </Button>
      </div>
    </form>
  );
}
