import { type FormEvent, type ReactNode, useState } from "react";
import { messageOf } from "../../../../src/model/errors.ts";
import { queries } from "../../api/hooks.ts";
import { Button } from "../../ui/controls.tsx";
import { Message } from "../../ui/message.tsx";

interface FormProps {
  /** What its button says. */
  verb: string;
  kind?: "primary" | "danger";
  isReady?: boolean;
  /** Gets the text of a field by its name, trimmed, and undefined for an empty one. */
  onSubmit(field: (name: string) => string | undefined): Promise<unknown>;
  onCancel(): void;
  children: ReactNode;
}

/** A form in a dialog. An error is shown in it, and what was typed is kept. */
export function Form({ verb, kind = "primary", isReady = true, onSubmit, onCancel, children }: FormProps): ReactNode {
  const [{ isPending, refusal }, setState] = useState({ isPending: false, refusal: "" });
  const submit = async (event: FormEvent<HTMLFormElement>): Promise<void> => {
    event.preventDefault();
    const data = new FormData(event.currentTarget);
    setState({ isPending: true, refusal: "" });
    const outcome = await onSubmit((name) => data.get(name)?.toString().trim() || undefined).then(() => "", messageOf);
    setState({ isPending: false, refusal: outcome });
    void queries.invalidateQueries();
  };
  return (
    <form className="stack" onSubmit={submit}>
      {children}
      {refusal && (
        <p className="danger text" role="alert">
          <Message text={refusal} />
        </p>
      )}
      <div className="row namespaces-buttons">
        <Button onClick={onCancel}>Cancel</Button>
        <Button kind={kind} type="submit" disabled={isPending || !isReady}>
          {verb}
        </Button>
      </div>
    </form>
  );
}
