import type { ReactNode } from "react";
import { HOST_TABLE, type HostName } from "../../../../src/model/conversation.ts";
import type { PromptExplanation } from "../../../../src/model/hooks.ts";
import type { LeftOut } from "../../../../src/model/search.ts";
import { formatCount, formatShare } from "../../ui/format.ts";
import { Badge } from "../../ui/labels.tsx";
import { Card } from "../../ui/layout.tsx";
import { Empty } from "../../ui/states.tsx";
import { HitRow } from "./hit.tsx";
import { Silence } from "./silence.tsx";

type AnswerProps = PromptExplanation & { host: HostName; isProjectGuessed: boolean };

/** It bears on the prompt, and the agent has it from the start block. */
const isFromStart = ({ because, relevance }: LeftOut, floor: number | null): boolean =>
  because === "had" && relevance >= (floor ?? 0);

function whyNothing({ mode, budget, leftOut, floor }: PromptExplanation): string {
  const has = (reason: LeftOut["because"]): boolean => leftOut.some(({ because }) => because === reason);
  if (budget === 0 || has("budget")) return "The budget is too small for even the start of a memory.";
  if (!mode)
    return "This is a short follow-up. It says too little without the messages before it, so nothing is looked up.";
  if (leftOut.some((hit) => isFromStart(hit, floor)))
    return "What bears on this prompt was given at the session's start, and nothing is given twice.";
  if (has("known")) return "The agent's instruction files already say all that is relevant.";
  if (leftOut.length > 0) return "Nothing reaches the relevance floor.";
  return "Nothing matches this prompt.";
}

function reasonFor({ because, repeats }: LeftOut, { given, mostHits }: PromptExplanation): string {
  const original = given.findIndex(({ id }) => id === repeats) + 1;
  return {
    floor: "Below the floor",
    had: "Given at the session's start",
    known: "In the agent's instruction files",
    repeat: original > 0 ? `Near-repeat of no. ${original}` : "Near-repeat of a better one",
    limit: `Only ${mostHits} memories are given`,
    budget: "No room in the budget",
    "passed-over": "No room, a repeat, or since corrected",
  }[because];
}

function Circumstances(answer: AnswerProps): ReactNode {
  const { namespace, folder, start, mode, isTeams, seesMachine, isProjectGuessed } = answer;
  return (
    <p className="muted small">
      For the first prompt of an agent that works in <strong className="text">{namespace}</strong>
      {folder && <span className="text"> ({folder})</span>}
      {namespace !== "global" && ", and also reads global"}.
      {isProjectGuessed && " An agent works in one project, so this is the one that fits the prompt best."}
      {start && " A real start first captures the latest of any session that is still open."}
      {isTeams && " Its memory is your team's, as this machine last had it."}
      {mode === "keyword" && " Matched by words alone, as the hook has no model."}
      {seesMachine && !folder && " No folder on this machine is tied to it."}
      {!seesMachine && (
        <>
          {" "}
          This server cannot see the agent's machine, with its settings and files. There, <code>tenax ui --local</code>{" "}
          can.
        </>
      )}
    </p>
  );
}

function Usage({ tokens, budget }: PromptExplanation): ReactNode {
  return (
    <>
      <span className="why-meter why-tokens" aria-hidden>
        <i style={{ width: `${(100 * tokens) / (budget || 1)}%` }} />
      </span>
      <span className="number" role="status" title="Estimated, as the hook does">
        {formatCount(tokens)} of {formatCount(budget)} tokens for the prompt
      </span>
    </>
  );
}

function Texts(answer: AnswerProps): ReactNode {
  const { text, start, host, hasHookRun } = answer;
  return (
    <>
      {hasHookRun === false && (
        <p>
          <Badge tone="amber">Not connected</Badge> {HOST_TABLE[host].title} has run no hook on this machine yet.{" "}
          <code>tenax setup --apply</code> connects it.
        </p>
      )}
      {start && (
        <>
          <h3>
            {start.isWithPrompt ? "At the session's start, with its first prompt" : "At the session's start"}
            <span className="why-aside muted small">
              Standing rules and key memories, whatever is asked · {formatCount(start.tokens)} tokens
            </span>
          </h3>
          {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it */}
          <pre className="why-start text" tabIndex={0}>
            {start.text}
          </pre>
          <h3>For this prompt</h3>
        </>
      )}
      {text ? (
        <pre className="why-prompt text">{text}</pre>
      ) : start ? (
        <p>Nothing more. {whyNothing(answer)}</p>
      ) : (
        <Empty title="Nothing">{whyNothing(answer)}</Empty>
      )}
    </>
  );
}

export function Answer(answer: AnswerProps): ReactNode {
  const { namespace, given, floor, silence, isTeams } = answer;
  const best = Math.max(...[...given, ...answer.leftOut].map(({ score }) => score));
  const row = { floor: floor ?? 0, best, isTeams };
  const fromStart = answer.leftOut.filter(({ because }) => because === "had");
  const leftOut = answer.leftOut.filter((hit) => !fromStart.includes(hit));
  const withReason = (hit: LeftOut): ReactNode => (
    <HitRow key={hit.id} hit={hit} reason={reasonFor(hit, answer)} because={hit.because} {...row} />
  );
  return (
    <>
      <Card title="What the agent gets" aside={!silence && <Usage {...answer} />}>
        <div className="stack">
          {silence ? <Silence {...silence} namespace={namespace} /> : <Texts {...answer} />}
          <Circumstances {...answer} />
        </div>
      </Card>
      {given.length + fromStart.length > 0 && (
        <Card title="Given" aside="The score sets the order. Relevance decides what is worth giving." isFlush>
          <ol className="list">
            {given.map((hit, index) => (
              <HitRow key={hit.id} hit={hit} place={index + 1} {...row} />
            ))}
            {fromStart.map(withReason)}
          </ol>
        </Card>
      )}
      {leftOut.length > 0 && (
        <Card title="Left out" aside={`For memories, the floor is a relevance of ${formatShare(row.floor)}.`} isFlush>
          <ul className="list">{leftOut.map(withReason)}</ul>
        </Card>
      )}
    </>
  );
}
