import { ChevronRight, UserRound, X } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import type { Profile } from "../../../../src/model/capture.ts";
import { call } from "../../api/client.ts";
import { act, undoWrites, useRead } from "../../api/hooks.ts";
import { may } from "../../api/rights.ts";
import { useHref, useScope } from "../../shell/address.ts";
import { IconButton } from "../../ui/controls.tsx";
import { counted, formatCount, formatShare, formatTellings } from "../../ui/format.ts";
import { Age, Badge, MemoryLink, type Tone } from "../../ui/labels.tsx";
import { Card, Page } from "../../ui/layout.tsx";
import { Message } from "../../ui/message.tsx";
import { Await, Empty } from "../../ui/states.tsx";
import { Evidence } from "./evidence.tsx";
import "./profile.css";

const GLOBAL = "global";

const MOST_FREQUENT = "Only the most frequent are shown.";

const ACTION_TONES = new Map<string, Tone>([
  ["added", "green"],
  ["superseded", "amber"],
  ["archived", "red"],
]);

interface SectionProps {
  title: string;
  aside?: ReactNode;
  /** A hint that is shown while it is empty. */
  hint: string;
  /** Says that there are more than these. */
  more: ReactNode;
  children: ReactNode[];
}

function Section({ title, aside, hint, more, children }: SectionProps): ReactNode {
  return (
    <Card title={title} aside={aside} isFlush>
      <ul className="list profile-list" aria-label={title}>
        {children}
        {more ? <li className="muted small">{more}</li> : children.length === 0 && <li className="muted">{hint}</li>}
      </ul>
    </Card>
  );
}

/** An entry of the profile, which its owner may remove. */
function Entry({ id, description, children }: { id: string; description: string; children: ReactNode }): ReactNode {
  const me = useRead("whoAmI", {}).data;
  const remove = (): unknown =>
    act(() => call("removeFromProfile", { id }), {
      done: "Removed from your profile.",
      undo: ({ undo }) => undoWrites([undo]),
    });
  return (
    <li className="profile-entry">
      <div>{children}</div>
      {may(me, "edit") && <IconButton icon={X} label={`Remove: ${description}`} title="Remove" onClick={remove} />}
    </li>
  );
}

function Preferences({ preferences, truncated }: Profile): ReactNode {
  const [{ namespace }, href] = [useScope(), useHref()];
  const holding = preferences.filter(({ category }) => !namespace || [namespace, GLOBAL].includes(category));
  return (
    <Section
      title="Preferences"
      aside={namespace && <span className="text">That hold in {namespace}</span>}
      hint="None yet. Tell an agent how you like things done, and it is kept here."
      more={
        truncated.includes("preferences") && (
          <Link href={href("/memories", { category: "preference" })}>See the rest in Memories</Link>
        )
      }
    >
      {holding.map(({ id, category, description, confidence, frequency, evidence, lastUpdated }) => (
        <Entry key={id} id={id} description={description}>
          <div className="clamp">
            <MemoryLink id={id}>{description}</MemoryLink>
          </div>
          <Evidence of={evidence} total={frequency > evidence.length && formatTellings(frequency)}>
            <Badge tone={category === GLOBAL ? "violet" : "grey"}>
              {category === GLOBAL ? "everywhere" : category}
            </Badge>
            <span className="number">
              {formatShare(confidence)} confidence · <Age of={lastUpdated} />
            </span>
          </Evidence>
        </Entry>
      ))}
    </Section>
  );
}

function Habits({ patterns, workflows, truncated }: Profile): ReactNode {
  return (
    <>
      <Section
        title="Patterns"
        hint="None yet. A command becomes one when it has passed in three sessions."
        more={truncated.includes("patterns") && MOST_FREQUENT}
      >
        {patterns.map(({ id, description, frequency, lastSeen, evidence }) => (
          <Entry key={id} id={id} description={description}>
            <p className="text">
              <Message text={description} />
            </p>
            <Evidence of={evidence} total={frequency > evidence.length && formatCount(frequency)}>
              <span>
                In {counted(frequency, "session")} · seen <Age of={lastSeen} />
              </span>
            </Evidence>
          </Entry>
        ))}
      </Section>
      <Section
        title="Workflows"
        hint="None yet. Commands become one when three sessions have run them in one order."
        more={truncated.includes("workflows") && MOST_FREQUENT}
      >
        {workflows.map(({ id, description, steps, frequency, evidence }) => (
          <Entry key={id} id={id} description={description}>
            {description !== steps.join(", then ") && <p className="text">{description}</p>}
            <ol className="row profile-steps">
              {steps.map((step, index) => (
                <li key={index}>
                  {index > 0 && <ChevronRight size={14} />}
                  <code className="text">{step}</code>
                </li>
              ))}
            </ol>
            <Evidence of={evidence} total={frequency > evidence.length && formatCount(frequency)}>
              In {counted(frequency, "session")}
            </Evidence>
          </Entry>
        ))}
      </Section>
    </>
  );
}

function History({ history, version, truncated }: Profile): ReactNode {
  return (
    <Section
      title="History"
      aside={counted(version, "change")}
      hint="Each change to a preference is listed here."
      more={truncated.includes("history") && "Earlier changes are in each memory's history."}
    >
      {history.map(({ at, action, id, description }, index) => (
        <li key={index} className="profile-change">
          <span>
            <Badge tone={ACTION_TONES.get(action)}>{action}</Badge>
          </span>
          <div className="clamp">
            <MemoryLink id={id}>{description}</MemoryLink>
          </div>
          <span className="small muted">
            <Age of={at} />
          </span>
        </li>
      ))}
    </Section>
  );
}

export default function ProfilePage(): ReactNode {
  return (
    <Page
      title="Profile"
      description="What the agents have learned of how you work, from all projects but sealed ones."
    >
      <Await query={useRead("profile", { allProjects: true })}>
        {(profile) =>
          profile.history.length + profile.preferences.length + profile.patterns.length + profile.workflows.length >
          0 ? (
            <div className="profile-layout">
              <Preferences {...profile} />
              <div className="stack">
                <Habits {...profile} />
              </div>
              <History {...profile} />
            </div>
          ) : (
            <Card>
              <Empty title="Nothing is known of you yet" icon={UserRound}>
                Preferences that you state to an agent appear here, and so do the commands that recur in your sessions.
              </Empty>
            </Card>
          )
        }
      </Await>
    </Page>
  );
}
