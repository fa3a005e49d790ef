// Says why something has left the page.
import { X } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { NamespaceView } from "../../../src/model/access.ts";
import type { Reset } from "../../../src/model/change.ts";
import { useRead } from "../api/hooks.ts";
import { IconButton } from "../ui/controls.tsx";

const WHY = {
  erased: "Something that was shown here has been erased.",
  hidden: "Something that was shown here is no longer shared with you.",
};

function lossOf({ id, name, access }: NamespaceView, now: NamespaceView[]): string[] {
  const left = now.find((each) => each.id === id)?.access;
  if (left) return left === "read" && access !== "read" ? [`You may now only read “${name}”.`] : [];
  // The server does not say which, since a namespace that is out of reach does not exist for the caller.
  return [`“${name}” was deleted${access === "own" ? "" : ", or is no longer shared with you"}.`];
}

/** Comparing the lists also explains what happened while the page was hidden or offline. */
export function Withdrawn({ reset }: { reset: Reset | undefined }): ReactNode {
  const namespaces = useRead("listNamespaces", {}).data?.namespaces;
  const [[known, setKnown], [told, setTold], [text, setText]] = [useState(namespaces), useState(reset), useState("")];
  if (reset !== told) {
    setTold(reset);
    if (reset && reset.reason !== "access") setText(WHY[reset.reason]);
  }
  if (namespaces && namespaces !== known) {
    setKnown(namespaces);
    const losses = known?.flatMap((namespace) => lossOf(namespace, namespaces)) ?? [];
    if (losses.length > 0 || namespaces.length > (known?.length ?? 0)) setText(losses.join(" "));
  }
  return (
    <div aria-live="polite">
      {text && (
        <p className="withdrawn">
          <span className="grow">{text}</span>
          <IconButton icon={X} label="Dismiss" onClick={() => setText("")} />
        </p>
      )}
    </div>
  );
}
