import type { Input } from "../../../operations/library.ts";
import { type CommandSpec, command, eitherOf, type Invocation, operationCommand } from "../command.ts";
import { flagsOf } from "../options.ts";
import { counted, memoryLine, nothing, warnOfRedaction } from "../views.ts";
import { forgetCommand } from "./erase.ts";
import { restoreCommand } from "./repair.ts";

function pinning(name: string, pinned: boolean, summary: string): CommandSpec {
  return command({
    usage: `${name} <id>`,
    summary,
    examples: [`tenax ${name} ID`],
    run: async ({ args: [id], open }) => (await open()).pin({ id, pinned }),
    show: memoryLine,
  });
}

const publishCommand = operationCommand("publish", {
  usage: "publish [ids...]",
  summary: "Let the project's other readers see memories that were yours alone",
  examples: ["tenax publish ID", "tenax publish --all --dry-run"],
  show({ memories, dryRun }, { keepPrivate }) {
    if (memories.length === 0) return nothing("There is nothing to publish.");
    const [would, did] = keepPrivate ? ["Would keep private", "Kept private"] : ["Would publish", "Published"];
    const total = `${dryRun ? would : did} ${counted(memories.length, "memories")}.`;
    return [...memories.map(memoryLine), total].join("\n");
  },
});

export const memoryCommands = [
  command({
    usage: "update <id> [text]",
    summary: "Change a memory's text or fields",
    options: () => flagsOf("update", { omit: ["id", "pinned"] }),
    examples: ['tenax update ID "The pool size is 40"', "tenax update ID --importance 0.9 --tags db"],
    run: async ({ args: [id, content], flags, open }: Invocation<Omit<Input<"update">, "id">>) =>
      (await open()).update({ ...flags, id, content: eitherOf(content, flags.content, "--content") }),
    show(memory) {
      warnOfRedaction(memory);
      return memoryLine(memory);
    },
  }),
  operationCommand("supersede", {
    usage: "supersede <id>",
    summary: "Retire an outdated memory in favour of a newer one",
    examples: ["tenax supersede OLD_ID --by NEW_ID"],
    show: memoryLine,
  }),
  forgetCommand,
  restoreCommand,
  pinning("pin", true, "Put a memory in every session's context"),
  pinning("unpin", false, "Take a memory's pin away"),
  command({
    usage: "relate <source> <target>",
    summary: "Link two memories, or entities given as entity:NAME",
    options: () =>
      flagsOf("relate", {
        omit: ["source", "target"],
        spell: { type: { name: "--relation-type", synonym: "--type" } },
      }),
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
  operationCommand("unrelate", {
    usage: "unrelate <link>",
    summary: "Remove a link, by the id that `get` shows",
    args: ["id"],
    examples: ["tenax unrelate LINK_ID"],
    show: ({ id }) => `Removed ${id}.`,
  }),
  publishCommand,
];
