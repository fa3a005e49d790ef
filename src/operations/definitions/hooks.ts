// Operations that set up the hosts and control their hooks.
import { NoInput } from "../../model/fields.ts";
import {
  Automation,
  HookActivity,
  HookActivityInput,
  InjectionList,
  LastInput,
  PauseInput,
  WrongInput,
  WrongResult,
} from "../../model/hooks.ts";
import { Rule } from "../../model/namespace.ts";
import { Rules, RuleTarget, SetupInput, SetupReport } from "../../model/setup.ts";
import { onDemand, operation } from "../operation.ts";

const review = () => import("../../engine/hooks/review.ts");
const pause = () => import("../../engine/core/automation.ts");
const setup = () => import("../../engine/admin/setup/setup.ts");
const rules = () => import("../../engine/admin/setup/rules.ts");
const hookActivity = onDemand(() => import("../../engine/hooks/activity.ts"), "hookActivity");

export const hookOperations = {
  lastInjections: operation({
    summary: "Give what the hooks last put before a model, word for word.",
    permission: "read",
    local: true,
    input: LastInput,
    output: InjectionList,
    run: onDemand(review, "lastInjections"),
  }),
  hookActivity: operation({
    summary:
      "Count what the hooks gave since a time, and trace the latest injections, for this machine's own user only.",
    permission: "read",
    input: HookActivityInput,
    output: HookActivity,
    run: hookActivity,
    runAsClient: (engine, _team, input) => hookActivity(engine, input),
  }),
  wrong: operation({
    summary: "Mark a memory as wrong: replace it with a correction, or archive it.",
    permission: "write",
    input: WrongInput,
    output: WrongResult,
    run: onDemand(review, "wrong"),
  }),
  pause: operation({
    summary: "Stop all that Tenax does by itself. What is said meanwhile is never captured.",
    permission: "write",
    local: true,
    input: PauseInput,
    output: Automation,
    run: onDemand(pause, "pause"),
  }),
  unpause: operation({
    summary: "End a pause.",
    permission: "write",
    local: true,
    input: NoInput,
    output: Automation,
    run: onDemand(pause, "unpause"),
  }),
  automation: operation({
    summary: "Say whether Tenax is paused, and whether a rule has the working directory off or sealed.",
    permission: "read",
    local: true,
    input: NoInput,
    output: Automation,
    run: onDemand(pause, "automation"),
  }),
};

export const setupOperations = {
  setUp: operation({
    summary: "Add Tenax's hooks, MCP server and instructions to the agents' settings.",
    permission: "write",
    local: true,
    input: SetupInput,
    output: SetupReport,
    run: onDemand(setup, "setUp"),
  }),
  removeSetup: operation({
    summary: "Take out of the agents' settings what set-up added.",
    permission: "write",
    local: true,
    input: SetupInput,
    output: SetupReport,
    run: onDemand(setup, "removeSetup"),
  }),
  listRules: operation({
    summary: "List the rules that mark projects off or sealed.",
    permission: "read",
    local: true,
    input: NoInput,
    output: Rules,
    run: onDemand(rules, "listRules"),
  }),
  addRule: operation({
    summary: "Mark the projects under a path or a remote off or sealed, future clones included.",
    permission: "write",
    local: true,
    input: Rule,
    output: Rules,
    run: onDemand(rules, "addRule"),
  }),
  removeRule: operation({
    summary: "Remove the rule for a path or a remote.",
    permission: "write",
    local: true,
    input: RuleTarget,
    output: Rules,
    run: onDemand(rules, "removeRule"),
  }),
};
