import { Plus } from "lucide-react";
import { type FormEvent, type ReactNode, useState } from "react";
import type { SaveResult } from "../../../../src/model/save.ts";
import { call } from "../../api/client.ts";
import { act, announce } from "../../api/hooks.ts";
import { useRights } from "../../api/rights.ts";
import { Button } from "../../ui/controls.tsx";
import { counted } from "../../ui/format.ts";
import { undoWrite } from "../memories/actions.ts";

function summary({ outcome, superseded, conflicts, redacted }: SaveResult): string {
  return [
    outcome === "duplicate" ? "That was known already, and is pinned." : "Added.",
    redacted && "A secret was taken out.",
    superseded.length > 0 && `It replaces ${counted(superseded.length, "memory", "memories")}.`,
    conflicts.length > 0 && "It may contradict another memory. See Review.",
  ]
    .filter(Boolean)
    .join(" ");
}

/** A rule is a pinned memory, which makes it one however it is worded. */
async function addRule(namespace: string, content: string, mayUndo: boolean): Promise<boolean> {
  const saved = await act(() => call("save", { namespace, content, pinned: true }));
  if (!saved) return false;
  const undo = (): Promise<unknown> => undoWrite({ id: saved.id, namespace }, ({ action }) => action === "added");
  announce(saved, { done: summary, ...(mayUndo && saved.outcome === "added" && { undo }) });
  return true;
}

export function AddRule({ places }: { places: string[] }): ReactNode {
  const [[content, setContent], [isSaving, setSaving], { mayAdd, mayUndo }] = [
    useState(""),
    useState(false),
    useRights(),
  ];
  const allowed = places.filter(mayAdd);
  const submit = async (event: FormEvent<HTMLFormElement>): Promise<void> => {
    event.preventDefault();
    if (isSaving) return;
    setSaving(true);
    const isAdded = await addRule(String(new FormData(event.currentTarget).get("namespace")), content, mayUndo);
    if (isAdded) setContent((typed) => (typed === content ? "" : typed));
    setSaving(false);
  };
  if (allowed.length === 0) return null;
  return (
    <form className="row rules-add" onSubmit={submit}>
      <input
        aria-label="New rule"
        placeholder="Run the linter before each commit"
        required
        value={content}
        onChange={({ target }) => setContent(target.value)}
      />
      <select key={allowed.join()} name="namespace" aria-label="Where it holds">
        {allowed.map((name) => (
          <option key={name} value={name}>
            {name === "global" ? "In every project" : `In ${name}`}
          </option>
        ))}
      </select>
      <Button kind="primary" type="submit" icon={Plus}>
        Add
      </Button>
    </form>
  );
}
