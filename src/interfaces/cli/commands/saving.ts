import { TenaxError } from "../../../model/errors.ts";
import { namespaceUri } from "../../../model/ids.ts";
import { GLOBAL } from "../../../model/namespace.ts";
import type { Input, Output, Tenax } from "../../../operations/library.ts";
import { printable } from "../../../text/shorten.ts";
import { command, type Invocation } from "../command.ts";
import { type InputFile, isJson, readInput, recordsIn } from "../input.ts";
import { flag, flagsOf } from "../options.ts";
import { warn } from "../terminal.ts";
import { counted, warnOfRedaction } from "../views.ts";

type SaveFlags = Partial<Input<"save">> & { file?: string; lines?: boolean };

/**
 * With --content the argument is a title, as in Rememora. It becomes the abstract, else the overview, else metadata.
 */
function titled(title: string | undefined, fields: SaveFlags): SaveFlags {
  if (title === undefined) return fields;
  if (fields.content === undefined) return { ...fields, content: title };
  if (fields.abstract === undefined) return { ...fields, abstract: title };
  return fields.overview === undefined
    ? { ...fields, overview: title }
    : { ...fields, metadata: { title, ...fields.metadata } };
}

function linesOf({ text }: InputFile): { content: string }[] {
  return text.split("\n").flatMap((content) => (content.trim() ? { content } : []));
}

async function saveFromCli({
  args: [text],
  flags: { file, lines, ...fields },
  open,
}: Invocation<SaveFlags>): Promise<Output<"save" | "saveMany">> {
  const saveOne = async (input: SaveFlags): Promise<Output<"save">> => (await open()).save(input as Input<"save">);
  if ((text !== undefined && text !== "-") || fields.content !== undefined) {
    if (file !== undefined) throw new TenaxError("invalid_input", "Give either the text or --file, not both.");
    return saveOne(titled(text, fields));
  }
  const input = await readInput(file ?? text, "Give the text to save, --file, or pipe it in.");
  if (!lines && !isJson(input)) return saveOne({ ...fields, content: input.text });
  const { namespace, ...defaults } = fields;
  const memories = (lines ? linesOf(input) : recordsIn(input, "memories")).map((record) => ({
    ...defaults,
    ...record,
  }));
  return (await open()).saveMany({ namespace, memories } as Input<"saveMany">);
}

function showSaved(result: Output<"save" | "saveMany">, { namespace }: { namespace?: string }): string {
  for (const { notice } of "results" in result ? result.results : [result]) if (notice) warn(notice);
  if ("results" in result) return `Saved ${result.added}; ${result.duplicates} already there.`;
  if (result.outcome === "duplicate") warn("This was saved already.");
  warnOfRedaction(result);
  if (namespace === undefined && result.uri.startsWith(namespaceUri(GLOBAL)))
    warn("It is in global, which every project reads.");
  return result.id;
}

async function ingestAndSettle(tenax: Tenax, input: Input<"ingest">): Promise<Output<"ingest">> {
  const result = await tenax.ingest(input);
  await tenax.settle();
  return result;
}

export const savingCommands = [
  command({
    usage: "save [text]",
    alias: "add",
    summary: "Save a memory, or many from a file or stdin",
    options: () => [
      ...flagsOf("save", {
        omit: ["sourceTurn"],
        spell: {
          content: { description: "the whole text (L2); the argument is then its abstract", optional: true },
          pinned: { name: "--pin" },
        },
      }),
      flag("-f, --file <path>", 'read JSON, JSON Lines or plain text from a file; "-" is stdin'),
      flag("--lines", "take each line of plain text as a memory"),
    ],
    examples: [
      'tenax save "Deploys go out from main, never from tags" --category decision --tags deploy,ci',
      'tenax save "I prefer small commits" --project global',
      "tenax save --file memories.jsonl",
      "tenax save --lines --file notes.txt",
    ],
    run: saveFromCli,
    show: showSaved,
  }),
  command({
    usage: "ingest [file]",
    summary: "Store a conversation's turns, from JSON or JSON Lines",
    options: () => flagsOf("ingest", { omit: ["turns"] }),
    examples: ["tenax ingest chat.jsonl --session planning-call"],
    async run({ args: [file], flags, open }: Invocation<Input<"ingest">>) {
      const turns = recordsIn(await readInput(file, "Name a file of turns, or pipe one in."), "turns");
      return ingestAndSettle(await open(), { ...flags, turns } as Input<"ingest">);
    },
    show: ({ added, ignored }) =>
      `Stored ${counted(added, "turns")}; ignored ${ignored} with a ref that the session has already.`,
  }),
  command({
    usage: "extract",
    summary: "Pick the decisions, preferences and fixes out of text or messages",
    options: () => [
      flag("-f, --file <path>", "plain text, or JSON messages with role and content (default: stdin)"),
      flag("--save", "save what is found"),
      ...flagsOf("save", { only: ["namespace", "agent"] }),
    ],
    examples: ["tenax extract --file meeting.txt", "tenax extract --file chat.json --save"],
    async run({ flags, open }: Invocation<{ file?: string; save?: boolean; namespace?: string; agent?: string }>) {
      const input = await readInput(flags.file, "Give --file, or pipe the text in.");
      const messages = isJson(input) ? recordsIn(input, "messages") : [{ role: "user", content: input.text }];
      const tenax = await open();
      const found = await tenax.extract({ messages } as Input<"extract">);
      const memories = found.memories.map((memory) => ({ ...memory, agent: flags.agent, origin: "inferred" as const }));
      if (flags.save) await tenax.saveMany({ namespace: flags.namespace, memories });
      return found;
    },
    show: ({ memories }) => printable(memories.map(({ category, content }) => `[${category}] ${content}`).join("\n")),
  }),
];
