// A purge's own report: what it takes, what it cuts the text out of, and what it cannot reach.
import type { ReactNode } from "react";
import type { Purged } from "../../../../src/model/erase.ts";
import { counted, formatCount } from "../../ui/format.ts";
import { Badge } from "../../ui/labels.tsx";
import { Message } from "../../ui/message.tsx";

const NAMES = {
  memories: ["memory", "memories"],
  turns: ["turn", "turns"],
  sessions: ["session", "sessions"],
  links: ["link", "links"],
  conflicts: ["conflict", "conflicts"],
} as const;

const inWords = new Intl.ListFormat("en-GB");

/** As "2 memories and 1 link". Empty when all are zero. */
export function tally(counts: Partial<Purged["deleted"]>): string {
  const kinds = (Object.keys(NAMES) as (keyof typeof NAMES)[]).filter((kind) => counts[kind]);
  return inWords.format(kinds.map((kind) => counted(counts[kind] ?? 0, NAMES[kind][0], NAMES[kind][1])));
}

interface Line {
  id: string;
  text: ReactNode;
  labels?: (string | false | undefined)[];
}

/** `total` counts those too that the report does not name. */
function Lines({ lines, total = lines.length }: { lines: Line[]; total?: number }): ReactNode {
  if (total === 0) return null;
  return (
    <ul className="erase-lines">
      {lines.map(({ id, text, labels = [] }) => (
        <li key={id} className="text">
          {text} {labels.map((label, index) => label && <Badge key={index}>{label}</Badge>)}
        </li>
      ))}
      {total > lines.length && <li className="muted">and {formatCount(total - lines.length)} more</li>}
    </ul>
  );
}

function Part({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <section className="erase-part">
      <h3>{title}</h3>
      {children}
    </section>
  );
}

function memoryLines({ memories, namespace }: Purged, wanted: Purged["memories"][number]["fate"]): Line[] {
  const isMixed = memories.some((memory) => memory.namespace !== namespace);
  return memories
    .filter(({ fate }) => fate === wanted)
    .map(({ id, abstract, isSummary, earlierTexts, namespace }) => ({
      id,
      text: abstract,
      labels: [
        isMixed && namespace,
        isSummary && "summary",
        !!earlierTexts && `with ${counted(earlierTexts, "earlier version")}`,
      ],
    }));
}

function Remains({ backups, warnings }: Pick<Purged, "backups" | "warnings">): ReactNode {
  const notes = [...backups.map(({ path }) => `The backup \`${path}\` holds it until you delete that.`), ...warnings];
  return <Lines lines={notes.map((note) => ({ id: note, text: <Message text={note} /> }))} />;
}

export function Preview({ preview }: { preview: Purged }): ReactNode {
  const { deleted, edited, turns = [], refused = [] } = preview;
  const said = turns.map(({ id, speaker, abstract }) => ({ id, text: abstract, labels: [speaker ?? "turn"] }));
  const kept = memoryLines(preview, "kept");
  const reasons = [...new Set(refused.map(({ reason }) => reason))];
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, and holds nothing else that takes the focus
    <section className="stack erase-preview" aria-label="What erasing does" tabIndex={0}>
      <Part title={`Erases ${tally(deleted) || "nothing"}`}>
        <Lines lines={memoryLines(preview, "deleted")} total={deleted.memories} />
        <Lines lines={said} total={deleted.turns} />
      </Part>
      {tally(edited) && (
        <Part title={`Cuts the text out of ${tally(edited)}`}>
          <Lines lines={memoryLines(preview, "edited")} total={edited.memories} />
        </Part>
      )}
      {refused.length > 0 && (
        <Part title={`Leaves ${formatCount(refused.length)} of those selected`}>
          <Lines lines={reasons.map((reason) => ({ id: reason, text: <Message text={reason} /> }))} />
        </Part>
      )}
      {kept.length > 0 && (
        <Part title="These hold the text too, and stay">
          <Lines lines={kept} />
        </Part>
      )}
      <Part title="Out of reach">
        <Remains {...preview} />
        <p className="muted">Agents' own transcripts, exports, and whatever says it in other words.</p>
      </Part>
    </section>
  );
}
