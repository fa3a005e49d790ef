import { type ReactNode, useState } from "react";
import { Link } from "wouter";
import type { Memory } from "../../../../src/model/memory.ts";
import type { SaveResult } from "../../../../src/model/save.ts";
import { call } from "../../api/client.ts";
import { act, announce, useRead } from "../../api/hooks.ts";
import { useRights } from "../../api/rights.ts";
import { useHref, useScope } from "../../shell/address.ts";
import { useCurrentProject, useTeamServer } from "../../shell/current-project.ts";
import { Button, Field } from "../../ui/controls.tsx";
import { Dialog } from "../../ui/dialog.tsx";
import { withRedaction } from "../../ui/format.ts";
import { Await } from "../../ui/states.tsx";
import { undoWrite } from "./actions.ts";
import { MemoryForm, type Values } from "./form.tsx";
import { splitTags } from "./tags.ts";

type Saved = SaveResult & Pick<Memory, "namespace">;

const undoAdding = (saved: Saved): Promise<unknown> => undoWrite(saved, ({ action }) => action === "added");

/** The memories that a save superseded or conflicts with, grouped by outcome. */
function metBy({ id, outcome, superseded, conflicts, supersededBy }: Saved): [string, string[]][] {
  const groups: [string, string[]][] = [
    ["It was known already, and counts as a restatement of", outcome === "duplicate" ? [id] : []],
    ["It replaces", superseded],
    ["It may contradict this, so both are kept", conflicts],
    ["It went into the history, since this is newer", supersededBy ? [supersededBy] : []],
  ];
  return groups.filter(([, ids]) => ids.length > 0);
}

function Outcome({ saved, onClose }: { saved: Saved; onClose(): void }): ReactNode {
  const [groups, href, { mayUndo }] = [metBy(saved), useHref(), useRights()];
  const others = useRead("getMany", { ids: groups.flatMap(([, ids]) => ids) });
  const undo = (): void => {
    onClose();
    void act(() => undoAdding(saved), { done: "Undone." });
  };
  return (
    <Dialog title="Saved" onClose={onClose}>
      <div className="stack">
        <Await query={others}>
          {({ memories }) =>
            groups.map(([title, ids]) => (
              <section key={title} className="memories-met">
                <h3>{title}</h3>
                {memories
                  .filter(({ id }) => ids.includes(id))
                  .map(({ id, abstract }) => (
                    <blockquote key={id} className="memories-quote text">
                      {abstract}
                    </blockquote>
                  ))}
              </section>
            ))
          }
        </Await>
        {saved.redacted && <p className="muted">A secret was taken out of the text.</p>}
        <div className="row">
          <span className="grow">
            {saved.conflicts.length > 0 && <Link href={href("/review")}>Settle it in Review</Link>}
          </span>
          {mayUndo && saved.outcome === "added" && <Button onClick={undo}>Undo</Button>}
          <Button kind="primary" data-autofocus onClick={onClose}>
            Done
          </Button>
        </div>
      </div>
    </Dialog>
  );
}

/** The project in view comes first, then the one where `tenax ui` was run. A save creates either if need be. */
function ProjectField({ writable }: { writable: string[] }): ReactNode {
  const [{ namespace }, current] = [useScope(), useCurrentProject()];
  const [{ mayAdd }, server] = [useRights(), useTeamServer()];
  const preferred = [namespace, current].flatMap((name) => (name && mayAdd(name) ? name : []));
  // Until the project is known there is no option, so that a quick save cannot go to global instead.
  const names = current === undefined ? [] : [...new Set([...preferred, ...writable])];
  return (
    <Field label="Save to">
      <select name="namespace" required>
        {names.map((name) => (
          <option key={name} value={name}>
            {name === "global" ? "global (every project)" : name}
            {server && name === current && " (only on this machine)"}
          </option>
        ))}
      </select>
    </Field>
  );
}

export function AddMemory({ projects, onClose }: { projects: string[]; onClose(): void }): ReactNode {
  const [[saved, setSaved], { mayUndo }] = [useState<Saved>(), useRights()];
  const save = async ({ content = "", category = "", tags = "", namespace = "", pinned }: Values): Promise<void> => {
    const draft = { content, category: category.trim() || undefined, tags: splitTags(tags), pinned: Boolean(pinned) };
    const result = { ...(await call("save", { namespace, ...draft })), namespace };
    if (metBy(result).length > 0) return setSaved(result);
    onClose();
    announce(result, { done: withRedaction("Added.", result), undo: mayUndo ? undoAdding : undefined });
  };
  // A new dialog, so that it takes the focus.
  if (saved) return <Outcome saved={saved} onClose={onClose} />;
  return (
    <Dialog title="Add a memory" onClose={onClose}>
      <MemoryForm initial={{}} onSubmit={save}>
        <ProjectField writable={projects} />
        <label className="check">
          <input type="checkbox" name="pinned" />
          Pin it
        </label>
      </MemoryForm>
    </Dialog>
  );
}
