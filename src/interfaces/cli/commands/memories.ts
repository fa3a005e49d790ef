import type { Input } from "../../../operations/library.ts";
import { type CommandSpec, command, eitherOf, type Invocation } from "../command.ts";
import { flag, named, projectOptions, withSynonym } from "../options.ts";
import { counted, memoryLine, nothing } from "../views.ts";
import { forgetCommand } from "./erase.ts";
import { restoreCommand } from "./repair.ts";
import { fieldOptions } from "./saving.ts";

function pinning(name: string, pinned: boolean, summary: string): CommandSpec {
  return command({
    usage: `${name} <id>`,
    summary,
    examples: [`tenax ${name} ID`],
    run: async ({ args: [id], open }) => (await open()).pin({ id, pinned }),
    show: memoryLine,
  });
}

const publishCommand = command({
  usage: "publish [ids...]",
  summary: "Let the project's other readers see memories that were yours alone",
  options: () => [
    flag("--session <id>", "what was captured in this session, except what is about you"),
    flag("--all", "all that was captured in the project, except what is about you"),
    flag("--dry-run", "only list what would be published"),
    ...projectOptions(),
  ],
  examples: ["tenax publish ID", "tenax publish --all --dry-run"],
  run: async ({ args: [ids], flags, open }: Invocation<Input<"publish">>) =>
    (await open()).publish({ ...flags, ids: [ids ?? []].flat() }),
  show({ memories, dryRun }) {
    if (memories.length === 0) return nothing("There is nothing to publish.");
    const total = `${dryRun ? "Would publish" : "Published"} ${counted(memories.length, "memories")}.`;
    return [...memories.map(memoryLine), total].join("\n");
  },
});

export const memoryCommands = [
  command({
    usage: "update <id> [text]",
    summary: "Change a memory's text or fields",
    options: () => [flag("--content <text>", "the new text, instead of the argument"), ...fieldOptions()],
    examples: ['tenax update ID "The pool size is 40"', "tenax update ID --importance 0.9 --tags db"],
    run: async ({ args: [id, content], flags, open }: Invocation<Omit<Input<"update">, "id">>) =>
      (await open()).update({ ...flags, id, content: eitherOf(content, flags.content, "--content") }),
    show: memoryLine,
  }),
  command({
    usage: "supersede <id>",
    summary: "Retire an outdated memory in favour of a newer one",
    options: () => [flag("--by <id>", "the memory that replaces it").makeOptionMandatory()],
    examples: ["tenax supersede OLD_ID --by NEW_ID"],
    run: async ({ args: [id], flags: { by }, open }: Invocation<{ by: string }>) =>
      (await open()).supersede({ id, by }),
    show: memoryLine,
  }),
  forgetCommand,
  restoreCommand,
  pinning("pin", true, "Put a memory in every session's context"),
  pinning("unpin", false, "Take a memory's pin away"),
  command({
    usage: "relate <source> <target>",
    summary: "Link two memories, or entities given as entity:NAME",
    options: () => [
      ...withSynonym(
        named(
          "type",
          flag("--relation-type <type>", "related_to (the default), depends_on, derived_from, caused_by, part_of, …"),
        ),
        "--type <type>",
      ),
      flag("--reason <text>", "why they are related"),
      ...projectOptions(),
    ],
    examples: [
      'tenax relate ID OTHER_ID --type depends_on --reason "same migration"',
      "tenax relate entity:FastAPI entity:Python --type part_of",
    ],
    async run({ args: [source, target], flags: { type, ...flags }, open }: Invocation<{ type?: string }>) {
      // "related" is Rememora's word for it.
      return (await open()).relate({
        source,
        target,
        ...flags,
        type: type === "related" ? undefined : type,
      } as Input<"relate">);
    },
    show: ({ id }) => id,
  }),
  command({
    usage: "unrelate <link>",
    summary: "Remove a link, by the id that `get` shows",
    examples: ["tenax unrelate LINK_ID"],
    run: async ({ args: [id], open }) => (await open()).unrelate({ id }),
    show: ({ id }) => `Removed ${id}.`,
  }),
  publishCommand,
];
