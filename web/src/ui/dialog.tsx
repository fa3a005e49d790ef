import { X } from "lucide-react";
import { createContext, type ReactNode, use, useId, useLayoutEffect, useRef, useState } from "react";
import { Button, IconButton } from "./controls.tsx";
import { Toasts } from "./toasts.tsx";
import { useUnsaved } from "./unsaved.ts";

interface DialogProps {
  title: string;
  kind?: "centred" | "drawer";
  /** Beside the title. */
  actions?: ReactNode;
  onClose(): void;
  children: ReactNode;
}

const Close = createContext(() => {});

/** Closes the dialog that it is in, as Esc does. */
export function Cancel(): ReactNode {
  return <Button onClick={use(Close)}>Cancel</Button>;
}

function DiscardQuestion({ onKeep, onDiscard }: { onKeep(): void; onDiscard(): void }): ReactNode {
  const questionId = useId();
  return (
    <div className="row dialog-question" role="alertdialog" aria-labelledby={questionId}>
      <strong id={questionId} className="grow">
        Discard what you typed?
      </strong>
      <Button autoFocus onClick={onKeep}>
        Keep editing
      </Button>
      <Button kind="danger" onClick={onDiscard}>
        Discard
      </Button>
    </div>
  );
}

/**
 * Open while it is rendered. The child with `data-autofocus` gets the cursor. Once text has been typed into it, Esc,
 * the X, Cancel and Back ask first.
 */
export function Dialog({ title, kind = "centred", actions, onClose, children }: DialogProps): ReactNode {
  const [dialog, titleId] = [useRef<HTMLDialogElement>(null), useId()];
  const [askedBy, ask] = useState<"closing" | "back">();
  const unsaved = useUnsaved(dialog, () => ask("back"));
  const close = (): void => (unsaved.field() ? ask("closing") : onClose());
  const keep = (): void => {
    ask(undefined);
    unsaved.field()?.focus();
  };
  const discard = (): void => {
    unsaved.discard();
    onClose();
    if (askedBy === "back") history.back();
  };
  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    element?.querySelector<HTMLElement>("[data-autofocus]")?.focus();
    // `close()` restores the focus to where it was.
    return () => element?.close();
  }, []);
  return (
    <dialog
      ref={dialog}
      data-kind={kind}
      aria-labelledby={titleId}
      // A stray click must not discard a form's text.
      closedby={kind === "drawer" ? "any" : "closerequest"}
      onKeyDown={(event) => {
        if (event.key !== "Escape" || event.nativeEvent.isComposing || !unsaved.field()) return;
        event.preventDefault();
        (askedBy ? keep : close)();
      }}
      onInput={() => ask(undefined)}
      // The browser has closed it: for a key that went elsewhere, or a phone's back gesture.
      onClose={({ target }) => {
        if (target !== dialog.current) return;
        if (unsaved.field()) dialog.current.showModal();
        close();
      }}
    >
      <div className="dialog-head">
        <h2 id={titleId}>{title}</h2>
        {actions}
        <IconButton icon={X} label="Close" onClick={close} />
      </div>
      {askedBy && <DiscardQuestion onKeep={keep} onDiscard={discard} />}
      <div className="dialog-body">
        <Close value={close}>{children}</Close>
      </div>
      <Toasts />
    </dialog>
  );
}
