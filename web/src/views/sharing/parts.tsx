import { type ReactNode, useState } from "react";
import type { Memory } from "../../../../src/model/memory.ts";
import { useScope } from "../../shell/address.ts";
import { Button } from "../../ui/controls.tsx";
import { Age, CategoryBadge, MemoryLink } from "../../ui/labels.tsx";
import { Message } from "../../ui/message.tsx";

/** One line in place of a list, which says how to start. */
export function Hint({ text }: { text: string }): ReactNode {
  return (
    <p className="sharing-hint muted">
      <Message text={text} />
    </p>
  );
}

export interface Choice {
  label: string;
  run(memories: Memory[]): Promise<unknown>;
}

interface PickerProps {
  label: string;
  memories: Memory[];
  choices: Choice[];
  /** Whether the inspector can open them, which it cannot when a team's server has them. */
  isHere: boolean;
}

/** Memories in full, since they are about to be read by others. Each choice is for one of them, or for those ticked. */
export function Picker({ label, memories, choices, isHere }: PickerProps): ReactNode {
  const [[ticked, setTicked], [isBusy, setBusy], scope] = [useState<string[]>([]), useState(false), useScope()];
  const selected = memories.filter(({ id }) => ticked.includes(id));
  const isAll = selected.length === memories.length;
  const buttonsFor = (chosen: Memory[], kind?: "quiet"): ReactNode =>
    choices.map(({ label, run }) => {
      const choose = (): void => {
        if (isBusy) return;
        setBusy(true);
        void run(chosen).finally(() => setBusy(false));
      };
      return (
        <Button key={label} kind={kind} aria-disabled={isBusy} onClick={choose}>
          {label}
        </Button>
      );
    });
  return (
    <>
      <div className="sharing-row sharing-head">
        <input
          type="checkbox"
          aria-label={`Select all: ${label}`}
          checked={isAll}
          onChange={() => setTicked(isAll ? [] : memories.map(({ id }) => id))}
        />
        <strong className="grow">{selected.length > 0 ? `${selected.length} selected` : label}</strong>
        {selected.length > 0 && <div className="row">{buttonsFor(selected)}</div>}
      </div>
      <ul className="list" aria-label={label}>
        {memories.map((memory) => {
          const { id, content } = memory;
          return (
            <li key={id} className="sharing-row">
              <input
                type="checkbox"
                aria-label={`Select: ${memory.abstract}`}
                checked={ticked.includes(id)}
                onChange={({ target }) =>
                  setTicked(target.checked ? [...ticked, id] : ticked.filter((each) => each !== id))
                }
              />
              <div className="grow">
                {isHere ? <MemoryLink id={id}>{content}</MemoryLink> : <span className="text">{content}</span>}
                <div className="row muted small sharing-details">
                  <CategoryBadge category={memory.category} />
                  {!scope.namespace && <strong className="text">{memory.namespace}</strong>}
                  {memory.agent && <span className="text">{memory.agent}</span>}
                  <Age of={memory.at} />
                </div>
              </div>
              <div className="row sharing-actions">{buttonsFor([memory], "quiet")}</div>
            </li>
          );
        })}
      </ul>
    </>
  );
}
