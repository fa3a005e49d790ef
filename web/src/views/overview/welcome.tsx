import { Plus } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { useRights } from "../../api/rights.ts";
import { useHref, useScope } from "../../shell/address.ts";
import { useCurrentProject } from "../../shell/current-project.ts";
import { Card } from "../../ui/layout.tsx";

function Step({ title, reason, children }: { title: string; reason: string; children: ReactNode }): ReactNode {
  return (
    <li>
      <h3>{title}</h3>
      <p className="muted">{reason}</p>
      {children}
    </li>
  );
}

export function Welcome(): ReactNode {
  const [{ namespace }, current, { addsTo }, href] = [useScope(), useCurrentProject(), useRights(), useHref()];
  const project = namespace ?? current;
  return (
    <Card className="overview-wide overview-welcome">
      <h2>{namespace ? "Nothing is remembered in this project yet" : "Nothing is remembered yet"}</h2>
      <ol>
        <Step
          title="Connect your agents"
          reason="They then get what is known at each session's start, and Tenax keeps what they learn."
        >
          <pre>tenax setup --apply</pre>
        </Step>
        <Step
          title="Start from what the project knows"
          reason={`Run this in ${project ? `the folder of ${project}` : "a project's folder"}. It finds earlier sessions, notes and commits, and asks before it reads them.`}
        >
          <pre>tenax init</pre>
        </Step>
        {addsTo && (
          <Step title="Or write down a first memory" reason="Such as “We deploy from main on Fridays”.">
            <p>
              <Link className="button" data-kind="primary" href={href("/memories", { add: "yes" })}>
                <Plus size={15} />
                Add a memory
              </Link>
            </p>
          </Step>
        )}
      </ol>
      <p className="muted">
        <code>tenax import</code> brings another memory tool's store. To look around first, <code>tenax demo --ui</code>{" "}
        opens a sample and leaves yours alone.
      </p>
    </Card>
  );
}
