import { ScanSearch } from "lucide-react";
import type { ReactNode } from "react";
import { useRead } from "../../api/hooks.ts";
import { useScope } from "../../shell/address.ts";
import { useCurrentProject } from "../../shell/current-project.ts";
import { Card, Page } from "../../ui/layout.tsx";
import { Await, Empty } from "../../ui/states.tsx";
import { Answer } from "./answer.tsx";
import { PromptForm, useQuestion } from "./form.tsx";
import "./why.css";

/** A pause, a rule or a file changes the answer, and none of them is an event. */
const RECHECK_MS = 5000;

export default function Why(): ReactNode {
  const [scope, current, question] = [useScope(), useCurrentProject(), useQuestion()];
  // An agent works in one project, never in all.
  const namespace = scope.namespace ?? current;
  const isAsked = question.prompt.trim() !== "";
  const explanation = useRead(
    "explainPrompt",
    { ...question, ...(namespace ? { namespace } : { allProjects: true }) },
    { enabled: isAsked && namespace !== undefined, keepPrevious: true, everyMs: RECHECK_MS },
  );
  return (
    <Page title="Why this?" description="What an agent would be given for a prompt, and why. Nothing here is logged.">
      <PromptForm project={namespace ?? ""} usualBudget={explanation.data?.usualBudget} />
      {isAsked ? (
        <Await query={explanation}>
          {(data) => <Answer {...data} host={question.host} isProjectGuessed={!namespace} />}
        </Await>
      ) : (
        <Card>
          <Empty title="Type a prompt" icon={ScanSearch}>
            Write what you would ask an agent. You get the very text that Tenax would add, each memory's score, and what
            was left out.
          </Empty>
        </Card>
      )}
    </Page>
  );
}
