import type { Compacted, Forgotten, Purged } from "../../../model/erase.ts";
import { quote, TenaxError } from "../../../model/errors.ts";
import { formatBytes } from "../../../model/limits.ts";
import type { ForgottenMemory } from "../../../model/save.ts";
import type { Input, Tenax } from "../../../operations/library.ts";
import { oneLine, printable } from "../../../text/shorten.ts";
import { command, type Invocation } from "../command.ts";
import { FILTER_SPELLINGS, flagsOf, yesFlag } from "../options.ts";
import { confirm, table, warn, writeToStderr } from "../terminal.ts";
import { counted, memoryLine } from "../views.ts";

const MOST_SHOWN = 20;

interface Consent {
  dryRun?: boolean;
  yes?: boolean;
}

async function requireConsent(preview: string, question: string): Promise<void> {
  writeToStderr(`${preview}\n`);
  if (!(await confirm(question))) throw new TenaxError("invalid_state", "Nothing was changed.");
}

function listing(memories: { id: string; abstract?: string; mark?: string }[], total: number): string[] {
  const lines = memories
    .slice(0, MOST_SHOWN)
    .map(({ id, abstract = "", mark = "" }) => printable(`  ${id}  ${mark}${oneLine(abstract)}`.trimEnd()));
  return total > lines.length ? [...lines, `  and ${total - lines.length} more`] : lines;
}

function showForgotten({ dryRun, namespace, archived, memories }: Forgotten): string {
  const place = `in ${printable(quote(namespace))}`;
  if (archived === 0) return `No memory ${place} matches.`;
  const what = `${counted(archived, "memories")} ${place}`;
  if (dryRun) return [`Would archive ${what}:`, ...listing(memories, archived)].join("\n");
  return `Archived ${what}. \`tenax undo\` there takes it back.`;
}

function showForgottenMemory({ summaries, ...memory }: ForgottenMemory): string {
  for (const id of summaries ?? []) warn(`The summary ${id} quoted it, and was archived too.`);
  return memoryLine(memory);
}

function showPurged({ dryRun, namespace, deleted, edited, memories, turns = [], backups, warnings }: Purged): string {
  const summary = (counts: Record<string, number>): string =>
    Object.entries(counts)
      .flatMap(([kind, count]) => (count > 0 ? counted(count, kind) : []))
      .join(", ");
  const having = (fate: string) =>
    memories
      .filter((memory) => memory.fate === fate)
      .map((memory) => ({ ...memory, mark: memory.namespace === namespace ? "" : `(${memory.namespace}) ` }));
  const section = (heading: string, lines: string[]): string[] => (lines.length > 0 ? [heading, ...lines] : []);
  const kept = having("kept");
  const said = turns.map(({ speaker, ...turn }) => ({ ...turn, mark: `${speaker ?? "turn"}: ` }));
  return [
    `${dryRun ? "Would purge" : "Purged"} from ${printable(quote(namespace))}: ${summary(deleted) || "nothing"}.`,
    ...(dryRun ? listing(having("deleted"), deleted.memories) : []),
    ...(said.length > 0 ? listing(said, deleted.turns) : []),
    ...(summary(edited) ? [`${dryRun ? "Would cut" : "Cut"} the text out of ${summary(edited)}.`] : []),
    ...listing(having("edited"), edited.memories),
    ...section("These memories hold it too, and stay:", listing(kept, kept.length)),
    ...section(
      "These backups still hold it. Delete them to be rid of it:",
      backups.map(({ path }) => `  ${printable(path)}`),
    ),
    ...warnings.map(printable),
  ].join("\n");
}

function showCompacted({ store, journal, warnings, purged }: Partial<Compacted> & { purged?: Purged }): string {
  const change = (size: Compacted["store"] | undefined): string | undefined =>
    size?.before ? `${formatBytes(size.before)} before, ${formatBytes(size.after)} after` : undefined;
  const sizes = table([
    ["Store", change(store)],
    ["Journal", change(journal)],
  ]);
  return [purged && showPurged(purged), sizes, ...(warnings ?? [])].filter(Boolean).join("\n");
}

async function purgeWithConsent(tenax: Tenax, input: Input<"purge">, { dryRun, yes }: Consent): Promise<Purged> {
  if (dryRun || !yes) {
    const preview = await tenax.purge({ ...input, dryRun: true });
    if (dryRun) return preview;
    if (input.archived && preview.deleted.memories === 0) return { ...preview, dryRun: false };
    const what = input.everything ? `all of the project ${quote(preview.namespace)}` : "this";
    await requireConsent(showPurged(preview), `Purge ${what}? It cannot be undone.`);
  }
  return tenax.purge(input);
}

export const forgetCommand = command({
  usage: "forget [id]",
  summary: "Archive a memory, or all that pass a filter, so that they are no longer recalled",
  options: () => [...flagsOf("forgetMany", { spell: FILTER_SPELLINGS }), yesFlag()],
  examples: ["tenax forget ID", "tenax forget --before 2025-01-01 --dry-run", "tenax forget --tag spike --yes"],
  async run({
    args: [id],
    flags,
    open,
  }: Invocation<Input<"forgetMany"> & Consent>): Promise<ForgottenMemory | Forgotten> {
    const { dryRun, yes, ...input } = flags;
    if (id !== undefined && (dryRun || Object.keys(input).length > 0))
      throw new TenaxError(
        "invalid_input",
        "Give either a memory's id or a filter. With an id there are no other flags.",
      );
    const tenax = await open();
    if (id !== undefined) return tenax.forget({ id });
    // So that "last week" means the same before and after the question.
    const filter = { now: new Date().toISOString(), ...input };
    if (dryRun || !yes) {
      const preview = await tenax.forgetMany({ ...filter, dryRun: true });
      if (dryRun || preview.archived === 0) return preview;
      await requireConsent(showForgotten(preview), "Archive them?");
    }
    return tenax.forgetMany(filter);
  },
  show: (result) => ("archived" in result ? showForgotten(result) : showForgottenMemory(result)),
});

export const eraseCommands = [
  command({
    usage: "purge [id]",
    summary: "Erase a memory, a session or a project for good, with every copy of its text",
    options: () => [
      ...flagsOf("purge", {
        only: ["session", "namespace", "dryRun"],
        spell: {
          // A value named "namespace" is looked up after the command, to warn of a misspelt one. A purged project would be gone.
          namespace: { attribute: "project", description: "alone: this whole project. With --session: where that is" },
        },
      }),
      yesFlag(),
    ],
    examples: ["tenax purge ID", "tenax purge --session ID --dry-run", "tenax purge --project old-client"],
    async run({ args: [id], flags, open }: Invocation<Consent & { session?: string; project?: string }>) {
      const { session, project: namespace } = flags;
      const everything = id === undefined && session === undefined;
      if (everything ? namespace === undefined : id !== undefined && session !== undefined)
        throw new TenaxError(
          "invalid_input",
          "Name one thing to purge: a memory's id, --session ID or --project NAME.",
        );
      return purgeWithConsent(await open(), { id, session, namespace, everything }, flags);
    },
    show: showPurged,
  }),
  command({
    usage: "compact",
    summary: "Give unused space back",
    options: () => [
      ...flagsOf("purge", {
        only: ["archived", "namespace", "dryRun"],
        spell: { archived: { description: "first purge the project's archived memories" } },
      }),
      yesFlag(),
    ],
    examples: ["tenax compact", "tenax compact --archived --dry-run"],
    async run({ flags, open }: Invocation<Consent & { archived?: boolean; namespace?: string }>) {
      const { archived, namespace, dryRun } = flags;
      if (!archived && (dryRun || namespace !== undefined))
        throw new TenaxError(
          "invalid_input",
          "Without --archived it compacts the whole store and deletes nothing, so it takes neither --project nor --dry-run.",
        );
      const tenax = await open();
      if (!archived) return tenax.compact();
      // A purge gives the space back too, so the sizes from before are taken first.
      const purge = (): Promise<Purged> => purgeWithConsent(tenax, { archived, namespace }, flags);
      if (dryRun) return { purged: await purge() };
      const before = await tenax.compact({ dryRun: true });
      const purged = await purge();
      const { store, journal, warnings } = await tenax.compact();
      return {
        purged,
        store: { ...store, before: before.store.before },
        journal: { ...journal, before: before.journal.before },
        warnings,
      };
    },
    show: showCompacted,
  }),
];
