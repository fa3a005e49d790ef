import type { Project } from "../../../model/namespace.ts";
import type { Input } from "../../../operations/library.ts";
import { localDay } from "../../../text/dates.ts";
import { oneLine } from "../../../text/shorten.ts";
import { command, type Invocation, operationCommand } from "../command.ts";
import { flag, flagsOf } from "../options.ts";
import { table } from "../terminal.ts";
import { nothing } from "../views.ts";

function projectDetail(project: Project): string {
  return table([
    ["name", project.name],
    ["description", project.description],
    ["stack", project.stack.join(", ")],
    ["folders", project.paths.join("\n") || "none; bind one with `tenax project add NAME --path DIR`"],
    ["remotes", project.remotes.join("\n")],
    ["sealed", project.sealed ? "yes" : null],
    ["memories", project.memories],
    ["turns", project.turns],
    ["last active", project.lastActive],
  ]);
}

function projectRow({ name, memories, lastActive, description }: Project): [string, string] {
  const size = `${String(memories).padStart(5)} ${memories === 1 ? "memory  " : "memories"}`;
  return [name, `${localDay(lastActive)}  ${size}  ${oneLine(description ?? "")}`.trimEnd()];
}

export const projectCommands = [
  command({
    usage: "add <name>",
    summary: "Add a project or change its details. A git repository needs no adding",
    options: () => [...flagsOf("addProject", { omit: ["name"] }), flag("--no-sealed", "lift the seal")],
    examples: ['tenax project add shop --path . --description "The web shop" --stack typescript,postgres'],
    run: async ({ args: [name], flags, open }: Invocation<Input<"addProject">>) =>
      (await open()).addProject({ ...flags, name }),
    show: projectDetail,
  }),
  operationCommand("listProjects", {
    usage: "list",
    summary: "List the projects",
    examples: ["tenax project list"],
    show: ({ projects }) =>
      table(projects.map(projectRow)) || nothing("No projects yet. Saving in a git repository makes one."),
  }),
  operationCommand("showProject", {
    usage: "show [name]",
    summary: "Show a project, by default the current one",
    args: ["namespace"],
    examples: ["tenax project show", "tenax project show shop"],
    show: projectDetail,
  }),
  operationCommand("renameProject", {
    usage: "rename <name> <new-name>",
    summary: "Rename a project",
    args: ["namespace", "name"],
    examples: ["tenax project rename api billing-api"],
    show: projectDetail,
  }),
];
