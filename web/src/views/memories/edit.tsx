import { type ReactNode, useLayoutEffect } from "react";
import type { Memory } from "../../../../src/model/memory.ts";
import { call, isNotFound } from "../../api/client.ts";
import { announce, useRead } from "../../api/hooks.ts";
import { Field } from "../../ui/controls.tsx";
import { Dialog } from "../../ui/dialog.tsx";
import { withRedaction } from "../../ui/format.ts";
import { undoWrite } from "./actions.ts";
import { MemoryForm, type Values } from "./form.tsx";
import { joinTags, splitTags } from "./tags.ts";

const SCORES = [
  ["importance", "Importance, 0 to 1"],
  ["confidence", "Confidence, 0 to 1"],
] as const;

function valuesOf({ content, category, tags, importance, confidence }: Memory): Values {
  return {
    // As a text area gives it back.
    content: content.replace(/\r\n?/g, "\n"),
    category,
    tags: joinTags(tags),
    importance: String(Number(importance.toFixed(2))),
    confidence: String(Number(confidence.toFixed(2))),
  };
}

/** `memory` is as it was when the editing began. Only fields that differ from that are sent. */
export function EditMemory({ memory, onClose }: { memory: Memory; onClose(): void }): ReactNode {
  const initial = valuesOf(memory);
  const { data: inspection, error } = useRead("inspectMemory", { id: memory.id });
  const latest = inspection?.memory;
  const isCut = inspection?.changes.some(({ reason, at }) => reason.startsWith("purged") && at > memory.updatedAt);
  // The form would go on showing the erased text, and save it again.
  const holdsErased = isNotFound(error) || (isCut && latest?.content !== memory.content);
  useLayoutEffect(() => void (holdsErased && onClose()), [holdsErased, onClose]);
  const save = async (values: Values): Promise<void> => {
    const changed = Object.entries(values).filter(([name, value]) => value !== initial[name]);
    if (changed.length === 0) return onClose();
    const { content, category, tags, importance, confidence }: Values = Object.fromEntries(changed);
    const after = await call("update", {
      id: memory.id,
      content,
      category,
      tags: tags === undefined ? undefined : splitTags(tags),
      importance: importance ? Number(importance) : undefined,
      confidence: confidence ? Number(confidence) : undefined,
    });
    onClose();
    announce(after, {
      done: withRedaction("Saved.", after),
      undo: () => undoWrite(after, ({ action, at }) => action === "updated" && at === after.updatedAt),
    });
  };
  return (
    <Dialog title="Edit the memory" onClose={onClose}>
      <div className="stack">
        <MemoryForm initial={initial} onSubmit={save}>
          {SCORES.map(([name, label]) => (
            <Field key={name} label={label}>
              <input name={name} type="number" min={0} max={1} step={0.01} required defaultValue={initial[name]} />
            </Field>
          ))}
        </MemoryForm>
        {latest && latest.updatedAt > memory.updatedAt && latest.content !== memory.content && (
          <section className="memories-met" role="status">
            <h3>Its text was changed while you were editing. If you save your own, this goes into the history:</h3>
            <blockquote className="memories-quote text">{latest.content}</blockquote>
          </section>
        )}
      </div>
    </Dialog>
  );
}
