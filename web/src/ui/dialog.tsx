import { X } from "lucide-react";
import { type ReactNode, useId, useLayoutEffect, useRef } from "react";
import { IconButton } from "./controls.tsx";
import { Toasts } from "./toasts.tsx";

interface DialogProps {
  title: string;
  kind?: "centred" | "drawer";
  /** Beside the title. */
  actions?: ReactNode;
  onClose(): void;
  children: ReactNode;
}

/** Open while it is rendered. The child with `data-autofocus` gets the cursor. */
export function Dialog({ title, kind = "centred", actions, onClose, children }: DialogProps): ReactNode {
  const [dialog, titleId] = [useRef<HTMLDialogElement>(null), useId()];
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
      onClose={({ target }) => target === dialog.current && onClose()}
    >
      <div className="dialog-head">
        <h2 id={titleId}>{title}</h2>
        {actions}
        <IconButton icon={X} label="Close" onClick={onClose} />
      </div>
      <div className="dialog-body">{children}</div>
      <Toasts />
    </dialog>
  );
}
