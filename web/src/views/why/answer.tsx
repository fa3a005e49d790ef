import type { ReactNode } from "react";
import type { PromptExplanation } from "../../../../src/model/hooks.ts";
import { formatCount, formatShare } from "../../ui/format.ts";
import { Badge } from "../../ui/labels.tsx";
import { Card } from "../../ui/layout.tsx";
import { Empty } from "../../ui/states.tsx";
import { HitRow } from "./hit.tsx";

type LeftOut = PromptExplanation["leftOut"][number];

function whyNothing({ mode, leftOut, floor }: PromptExplanation): string {
  const has = (reason: LeftOut["because"]): boolean => leftOut.some(({ because }) => because === reason);
  if (!mode)
    return "This is a short follow-up. It says too little without the messages before it, so nothing is looked up.";
  if (has("budget")) return "The budget is too small for even the start of a memory.";
  if (has("known")) return "The agent's instruction files already say all that is relevant.";
  if (has("floor")) return `Nothing reaches the relevance floor of ${formatShare(floor ?? 0)}.`;
  return "Nothing matches this prompt.";
}

function reasonFor({ because, repeats }: LeftOut, { given, mostHits }: PromptExplanation): string {
  const original = given.findIndex(({ id }) => id === repeats) + 1;
  return {
    floor: "Below the floor",
    known: "In the agent's instruction files",
    repeat: original > 0 ? `Near-repeat of no. ${original}` : "Near-repeat of a better one",
    limit: `Only ${mostHits} memories are given`,
    budget: "No room in the budget",
    "passed-over": "No room, a repeat, or since corrected",
  }[because];
}

function Circumstances({ namespace, mode, seesMachine, isProjectGuessed }: AnswerProps): ReactNode {
  return (
    <p className="muted small">
      For an agent that works in <strong className="text">{namespace}</strong>
      {namespace === "global" ? ", outside any project" : ", and also reads global"}.
      {isProjectGuessed && " An agent works in one project, so this is the one that fits the prompt best."}
      {mode === "keyword" && " Matched by words alone, as no model is in use."} A session is not given again what it had
      at its start or for an earlier prompt{seesMachine ? "" : ", nor what its instruction files say"}.
    </p>
  );
}

type AnswerProps = PromptExplanation & { isProjectGuessed: boolean };

export function Answer(answer: AnswerProps): ReactNode {
  const { text, tokens, budget, given, leftOut, paused } = answer;
  const scale = { floor: answer.floor ?? 0, best: Math.max(...[...given, ...leftOut].map(({ score }) => score)) };
  const usage = (
    <>
      <span className="why-meter why-tokens" aria-hidden>
        <i style={{ width: `${(100 * tokens) / (budget || 1)}%` }} />
      </span>
      <span className="number" role="status" title="Estimated, as the hook does">
        {formatCount(tokens)} of {formatCount(budget)} tokens
      </span>
    </>
  );
  return (
    <>
      <Card title="What the agent gets" aside={usage}>
        <div className="stack">
          {paused && (
            <p>
              <Badge tone="amber">Paused</Badge> Until the pause ends, agents are given nothing.
            </p>
          )}
          {text ? <pre className="text">{text}</pre> : <Empty title="Nothing">{whyNothing(answer)}</Empty>}
          <Circumstances {...answer} />
        </div>
      </Card>
      {given.length > 0 && (
        <Card title="Given" aside="The score sets the order. Relevance decides what is worth giving." isFlush>
          <ol className="list">
            {given.map((hit, index) => (
              <HitRow key={hit.id} hit={hit} place={index + 1} {...scale} />
            ))}
          </ol>
        </Card>
      )}
      {leftOut.length > 0 && (
        <Card title="Left out" aside={`The floor is a relevance of ${formatShare(scale.floor)}.`} isFlush>
          <ul className="list">
            {leftOut.map((hit) => (
              <HitRow key={hit.id} hit={hit} reason={reasonFor(hit, answer)} {...scale} />
            ))}
          </ul>
        </Card>
      )}
    </>
  );
}
