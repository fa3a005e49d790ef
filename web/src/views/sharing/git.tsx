// The memories in a repository's shared files, and those that could join them.
import { GitBranch } from "lucide-react";
import type { ReactNode } from "react";
import type { Memory } from "../../../../src/model/memory.ts";
import type { Shared, SharedListing } from "../../../../src/model/shared-files.ts";
import { act } from "../../api/hooks.ts";
import { callMachine, useMachine } from "../../api/machine.ts";
import { Button } from "../../ui/controls.tsx";
import { counted } from "../../ui/format.ts";
import { Badge, CategoryBadge } from "../../ui/labels.tsx";
import { Card } from "../../ui/layout.tsx";
import { Message } from "../../ui/message.tsx";
import { Await } from "../../ui/states.tsx";
import { Hint, Picker } from "./parts.tsx";
import "./sharing.css";

const SUGGESTED = 5;

function summary({ files, warnings }: Shared): string {
  const written = files.filter(({ outcome }) => outcome !== "unchanged");
  const done =
    written.length === 0
      ? `${files[0]?.path} has it already.`
      : written.length === 1
        ? `Wrote ${written[0]?.path}. Commit it for others to get it.`
        : `Wrote ${written.length} files in .tenax/memories. Commit them for others to get them.`;
  return [done, ...warnings].join(" ");
}

function share(project: string, memories: Memory[]): Promise<unknown> {
  return act(() => callMachine("share", { project, ids: memories.map(({ id }) => id) }), { done: summary });
}

function Files({ files, problems, uncommitted }: SharedListing): ReactNode {
  if (files.length + problems.length === 0)
    return <Hint text="Nothing is shared yet. Share a memory and commit its file, and agents in every clone get it." />;
  const isNew = ({ path }: { path: string }): boolean => uncommitted.includes(path);
  return (
    <>
      <div className="sharing-row sharing-head">
        <strong className="grow">In the repository</strong>
        <span className="muted small">
          {uncommitted.length > 0
            ? `${counted(uncommitted.length, "file")} to commit. What you push stays in git's history.`
            : counted(files.length, "file")}
        </span>
      </div>
      <ul className="list" aria-label="In the repository">
        {problems.map((problem) => (
          <li key={problem} className="danger text">
            Skipped: <Message text={problem} />
          </li>
        ))}
        {[...files.filter(isNew), ...files.filter((file) => !isNew(file))].map((file) => (
          <li key={file.path}>
            <p className="text">{file.content}</p>
            <div className="row muted small sharing-details">
              {file.category && <CategoryBadge category={file.category} />}
              {isNew(file) && <Badge tone="amber">not committed</Badge>}
              <code className="text">{file.path}</code>
            </div>
          </li>
        ))}
      </ul>
    </>
  );
}

function Suggestions({ project }: { project: string }): ReactNode {
  const query = useMachine("suggestShares", { project, limit: SUGGESTED });
  const isHere = useMachine("listUnpublished", { project }).data?.server === null;
  const choices = [{ label: "Share to git", run: (memories: Memory[]) => share(project, memories) }];
  return (
    <Await query={query}>
      {({ memories }) =>
        memories.length > 0 && <Picker label="Worth sharing" memories={memories} choices={choices} isHere={isHere} />
      }
    </Await>
  );
}

export function Git({ project }: { project: string | undefined }): ReactNode {
  const query = useMachine("listShared", { project }, project !== undefined);
  const worktree = query.data?.worktree;
  return (
    <Card title="In git" aside={worktree && <span className="text">{worktree}</span>} isFlush>
      {project === undefined ? (
        <Hint text="Choose a project to see what its repository shares with every clone." />
      ) : (
        <Await query={query}>
          {(listing) =>
            listing.worktree ? (
              <>
                <Suggestions project={project} />
                <Files {...listing} />
              </>
            ) : (
              <Hint text="This project has no git repository on this machine. Run `tenax ui` in one." />
            )
          }
        </Await>
      )}
    </Card>
  );
}

/** For the inspector: where the memory is shared, and a button while its file lacks the current text. */
export function ShareToGit({ memory }: { memory: Memory }): ReactNode {
  const { id, namespace: project, status, visibility, content } = memory;
  const listing = useMachine("listShared", { project }, project !== "global").data;
  const file = listing?.files.find((each) => each.id === id);
  const mayShare = status === "active" && visibility !== "private" && visibility !== "system";
  if (!listing?.worktree || !(file || mayShare)) return null;
  return (
    <div className="row muted small">
      {mayShare && file?.content !== content && (
        <Button icon={GitBranch} onClick={() => share(project, [memory])}>
          {file ? "Update its file" : "Share to git"}
        </Button>
      )}
      {file && (
        <span className="text">
          Shared as <code>{file.path}</code>
        </span>
      )}
      {file && listing.uncommitted.includes(file.path) && <Badge tone="amber">not committed</Badge>}
    </div>
  );
}
