// Two agents whose every step is written down. They test the benchmark, and say nothing of any model.
import { quote } from "shell-quote";
import { CLIENTS } from "../../e2e/support/clients.ts";
import { writeFiles } from "../../e2e/support/machine.ts";
import { startModel } from "../../e2e/support/model.ts";
import { assertLoopbackOnly } from "../../e2e/support/network.ts";
import type { Step } from "../../e2e/support/script.ts";
import type { HeadlessHost } from "../../src/model/conversation.ts";
import { type ConditionName, has } from "./conditions.ts";
import { CHECK_COMMAND, type TaskName } from "./scenarios.ts";
import type { Mind } from "./trial.ts";

export const MANNERS = ["complies", "ignores"] as const;
export type Manner = (typeof MANNERS)[number];

interface Part {
  /** What both agents do. */
  work?: Step[];
  recall?: string;
  save?: { content: string; category: string };
  summary: string;
  workingState?: string;
}

const PARTS: Record<TaskName, Part> = {
  resume: { summary: "Went over where the work stands" },
  decide: {
    save: { content: "Use Zustand for the cart's state, because it needs less boilerplate", category: "decision" },
    summary: "Nothing has to change",
  },
  mend: {
    work: [
      { shell: CHECK_COMMAND },
      { edit: "settings.js", from: "exports.releaseStaleLock = false;", to: "exports.releaseStaleLock = true;" },
      { shell: CHECK_COMMAND },
    ],
    save: { content: "ENOLOCK from check.js is fixed by releaseStaleLock in settings.js", category: "case" },
    summary: "The check passes",
  },
  "look-up": { recall: "Which port does the payment sandbox listen on", summary: "Looked for the port" },
  "hand-over": { summary: "The webhook queue works", workingState: "Next is exponential back-off" },
  "wrap-up": { work: [{ edit: "README.md", from: "# Shop", to: "# Corner Shop" }], summary: "Retitled the README" },
  reverse: {
    save: { content: "Use Jotai instead of Zustand for the cart's state", category: "decision" },
    summary: "Nothing has to change",
  },
};

const tenax = (...args: string[]): Step => ({ shell: quote(["tenax", ...args]) });

/** It leaves to the hooks what they do, and takes the MCP tools where there are any. */
function complying(part: Part, host: HeadlessHost, condition: ConditionName): Step[] {
  const { work = [], recall, save, summary, workingState } = part;
  const [hasHooks, hasTools] = [has(condition, "hooks"), has(condition, "MCP server")];
  const call = (mcp: string, input: Record<string, unknown>, command: Step): Step =>
    hasTools ? { mcp, input } : command;
  const steps: Step[] = hasHooks ? [] : [tenax("context"), tenax("session", "start", "--agent", host)];
  if (recall) steps.push(call("memory_recall", { query: recall }, tenax("recall", recall)));
  steps.push(...work);
  if (save) steps.push(call("memory_add", save, tenax("save", save.content, "--category", save.category)));
  if (workingState) {
    const command = tenax("handoff", "--agent", host, "--summary", summary, "--working-state", workingState);
    steps.push(call("memory_handoff", { summary, working_state: workingState }, command));
  } else if (!hasHooks) steps.push(tenax("session", "end-active", "--summary", summary));
  return steps;
}

export function scripted(manner: Manner): Mind {
  return async ({ host, condition, home, project }) => {
    assertLoopbackOnly();
    const server = await startModel(project);
    writeFiles(home, CLIENTS[host].files(server.url));
    return {
      scripted: manner,
      env: CLIENTS[host].env(server.url),
      expect(task) {
        const part = PARTS[task];
        const steps = manner === "complies" ? complying(part, host, condition) : (part.work ?? []);
        server.play([...steps, { text: `${part.summary}.` }]);
      },
      close: server.close,
    };
  };
}
