import { ScrollText } from "lucide-react";
import type { ReactNode } from "react";
import { RULE_BYTES, type StandingRule, type StandingRules } from "../../../../src/model/standing-rules.ts";
import { useRead } from "../../api/hooks.ts";
import { useScope } from "../../shell/address.ts";
import { useCurrentProject } from "../../shell/current-project.ts";
import { counted, formatCount } from "../../ui/format.ts";
import { Card, Page } from "../../ui/layout.tsx";
import { Await, Empty } from "../../ui/states.tsx";
import { Silence } from "../why/silence.tsx";
import { AddRule } from "./add.tsx";
import { RuleRow } from "./row.tsx";
import "./rules.css";

const GLOBAL = "global";

function RuleList({ title, aside, rules }: { title: string; aside: string; rules: StandingRule[] }): ReactNode {
  if (rules.length === 0) return null;
  return (
    <Card title={title} aside={aside} isFlush>
      <ul className="list" aria-label={title}>
        {rules.map((rule) => (
          <RuleRow key={rule.id} rule={rule} />
        ))}
      </ul>
    </Card>
  );
}

function Lists({ rules, tokens, budget, silence }: StandingRules): ReactNode {
  if (rules.length === 0)
    return (
      <Card>
        <Empty title="No standing rules yet" icon={ScrollText}>
          Add one here, or tell an agent, as in “Never push to main”.
        </Empty>
      </Card>
    );
  return (
    <>
      <RuleList
        title={silence ? "Given once it is on" : "Given to every session"}
        aside={`The start block takes ${formatCount(tokens)} of ${counted(budget, "token")}`}
        rules={rules.filter(({ isGiven }) => isGiven)}
      />
      <RuleList
        title="No room in the start block"
        aside={`Captured rules share ${formatCount(RULE_BYTES)} bytes. Pin one to move it up`}
        rules={rules.filter(({ isGiven }) => !isGiven)}
      />
    </>
  );
}

function Contents(found: StandingRules): ReactNode {
  const { namespace, server, silence } = found;
  if (server)
    return (
      <Card>
        <Empty title="These rules are on your team's server" icon={ScrollText}>
          To open <span className="text">{server}</span>, run <code>tenax ui</code> in the project's folder.
        </Empty>
      </Card>
    );
  return (
    <>
      {silence && (
        <Card>
          <Silence {...silence} namespace={namespace} />
        </Card>
      )}
      <Lists {...found} />
    </>
  );
}

export default function RulesPage(): ReactNode {
  const [chosen, current] = [useScope().namespace, useCurrentProject()];
  const project = chosen ?? current ?? GLOBAL;
  const isKnown = chosen !== undefined || current !== undefined;
  const query = useRead("listStandingRules", { namespace: project, includeGlobal: true }, { enabled: isKnown });
  const description =
    project === GLOBAL ? (
      "What agents are told at the start, in every project. Choose a project to see its own rules too."
    ) : (
      <>
        What agents are told at the start of a session in <strong className="text">{project}</strong>.
      </>
    );
  return (
    <Page title="Rules" description={isKnown && description}>
      {isKnown && !query.data?.server && <AddRule key={project} places={[...new Set([project, GLOBAL])]} />}
      <Await query={query}>{(found) => <Contents {...found} />}</Await>
    </Page>
  );
}
