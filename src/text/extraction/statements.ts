import type { Message } from "../../model/conversation.ts";
import { caseToldIn, caseVerifiedBy, verifies } from "./cases.ts";
import { choiceIn } from "./choices.ts";
import { type Classifier, fittedClassifier } from "./classifier.ts";
import { findingsIn, reportsIn } from "./findings.ts";
import { decisionsInPlan } from "./plans.ts";
import { saidIn } from "./said.ts";
import { type Statement, type Turn, turnOf } from "./turn.ts";

export type { Statement };

/** A message is read with this many before it. Given as many for context, any batching gives the same statements. */
export const CONTEXT_MESSAGES = 4;

function statementsOf(turn: Turn, before: readonly Turn[], classify: Classifier): Statement[] {
  if (turn.role === "plan") return decisionsInPlan(turn);
  if (turn.role === "assistant") {
    const reports = reportsIn(turn, before);
    if (reports.length > 0) return reports;
    const found = findingsIn(turn, before, verifies(turn) ? "reported" : "none", classify);
    return found.length > 0 ? found : caseVerifiedBy(turn, before, classify);
  }
  const verified = caseVerifiedBy(turn, before, classify);
  const whole = choiceIn(turn, before.at(-1)) ?? (verified.length > 0 ? undefined : caseToldIn(turn, before));
  return [...verified, ...(whole ? [whole.statement] : []), ...saidIn(turn, before, new Set(whole?.clauses), classify)];
}

/** What the messages from index `from` on state or complete. Those before it are context. */
export function statementsIn(
  messages: readonly Message[],
  from = 0,
  classify: Classifier = fittedClassifier,
): Statement[] {
  const first = Math.max(0, from - CONTEXT_MESSAGES);
  let recent: Turn[] = [];
  return messages.slice(first).flatMap((message, offset) => {
    const turn = turnOf(message, first + offset);
    if (!turn) return [];
    const before = recent.filter(({ index }) => index >= turn.index - CONTEXT_MESSAGES);
    recent = [...before, turn];
    return turn.index < from ? [] : statementsOf(turn, before, classify);
  });
}
