import { useQuery } from "@tanstack/react-query";
import { type FormEvent, type ReactNode, useState } from "react";
import type { Purged } from "../../../../src/model/erase.ts";
import { messageOf } from "../../../../src/model/errors.ts";
import { call, read } from "../../api/client.ts";
import { ERASED, whileErasing } from "../../api/erased.ts";
import { Button, Field } from "../../ui/controls.tsx";
import { Cancel, Dialog } from "../../ui/dialog.tsx";
import { Alert } from "../../ui/message.tsx";
import { Await, Loading } from "../../ui/states.tsx";
import { toast } from "../../ui/toasts.tsx";
import { askToErase, type Erasing, useErasing } from "./erasing.ts";
import { Preview, tally } from "./preview.tsx";
import "./erase.css";

/** Typed, since neither a double click nor a held key can spell it. */
const CONSENT = "erase";

/** The traces are for clients with a journal, and would only be one more copy of the text here. */
async function rehearse(target: Erasing["target"], signal?: AbortSignal): Promise<Purged> {
  return { ...(await read("purge", { ...target, dryRun: true }, { signal })), traces: undefined };
}

/** After a failure the question comes back in a dialog that is open already. */
const focus = (input: HTMLInputElement | null): void => input?.focus();

interface QuestionProps extends Pick<Erasing, "target" | "trouble"> {
  onAgree(shown: Purged): void;
}

function Question({ target, trouble, onAgree }: QuestionProps): ReactNode {
  const [typed, setTyped] = useState("");
  // A dry run holds the namespace's write lock, so it is not repeated on every change to the store.
  const preview = useQuery({
    queryKey: ["purge", target],
    queryFn: ({ signal }) => rehearse(target, signal),
    staleTime: "static",
    gcTime: 0,
  });
  const agreed = typed.trim().toLowerCase() === CONSENT && !preview.isError && preview.data;
  const submit = (event: FormEvent): void => {
    event.preventDefault();
    if (agreed) onAgree(agreed);
  };
  return (
    <form className="stack" onSubmit={submit}>
      <Await query={preview}>{(shown) => <Preview preview={shown} />}</Await>
      <Alert text={trouble} />
      <Field label={`This cannot be undone. Type “${CONSENT}” to confirm`}>
        <input
          value={typed}
          onChange={({ target }) => setTyped(target.value)}
          autoComplete="off"
          ref={focus}
          data-autofocus
          data-confirms
        />
      </Field>
      <div className="row form-buttons">
        <Cancel />
        <Button kind="danger" type="submit" disabled={!agreed}>
          Erase for good
        </Button>
      </div>
    </form>
  );
}

/** Says what the preview could not know, such as that the database's files were not cleared. */
function report(shown: Purged, { deleted, warnings }: Purged): void {
  const news = warnings.filter((warning) => !shown.warnings.includes(warning));
  toast({ text: [`Erased ${tally(deleted)}.`, ...news].join(" "), stays: news.length > 0, about: ERASED });
}

function Erase(erasing: Erasing): ReactNode {
  const { what, target, trouble, onErased } = erasing;
  const [isErasing, setErasing] = useState(false);
  const close = (): void => askToErase(undefined);
  const erase = async (shown: Purged): Promise<void> => {
    setErasing(true);
    try {
      if (JSON.stringify(await rehearse(target)) !== JSON.stringify(shown))
        throw new Error("Nothing was erased, since this list has changed meanwhile. Check it, and confirm again.");
      report(shown, await whileErasing(() => call("purge", target), onErased));
      close();
    } catch (error) {
      // It opens again if it was closed meanwhile.
      askToErase({ ...erasing, trouble: messageOf(error) });
      setErasing(false);
    }
  };
  return (
    <Dialog title={isErasing ? `Erasing ${what}…` : `Erase ${what} for good?`} onClose={close}>
      {isErasing ? <Loading /> : <Question target={target} trouble={trouble} onAgree={erase} />}
    </Dialog>
  );
}

export function EraseDialog(): ReactNode {
  const erasing = useErasing();
  return erasing && <Erase key={JSON.stringify(erasing.target)} {...erasing} />;
}
