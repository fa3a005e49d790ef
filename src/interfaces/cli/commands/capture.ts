import type { Curation, FoundProjects, Profile, RemovedFromProfile } from "../../../model/capture.ts";
import type { Input } from "../../../operations/library.ts";
import { localDay } from "../../../text/dates.ts";
import { oneLine, printable, shorten } from "../../../text/shorten.ts";
import { command, type Invocation, operationCommand, textOf } from "../command.ts";
import { flag, flagsOf, yesFlag } from "../options.ts";
import { confirm, paint, table, warn } from "../terminal.ts";
import { counted, hitList, indented, nothing } from "../views.ts";

type CurateFlags = NonNullable<Input<"curate">> & { yes?: boolean };
type ProfileFlags = Input<"profile"> & { evidence?: boolean; history?: boolean; remove?: string };

export function foundProjects(projects: FoundProjects["projects"]): string {
  return table(
    projects.map(({ folder, hosts, conversations, mode }) => [
      printable(folder),
      `${conversations} in ${hosts.join(", ")}${mode === "on" ? "" : ` (${mode})`}`,
    ]),
  );
}

async function curate({ flags: { yes, ...flags }, open }: Invocation<CurateFlags>): Promise<Curation | undefined> {
  const tenax = await open();
  const { projects } = flags.auto && !flags.path && !flags.dryRun ? await tenax.findHistory() : { projects: [] };
  if (projects.length > 0) {
    console.error(
      `Conversations found:\n${foundProjects(projects)}\nKeep a project out with \`tenax rules add off --path FOLDER\`.`,
    );
    if (!yes && !(await confirm("Capture them?"))) {
      process.exitCode = 1;
      return undefined;
    }
  }
  return tenax.curate(flags);
}

function showCuration(curation: Curation | undefined, { dryRun }: CurateFlags): string {
  if (!curation) return nothing("Nothing was captured.");
  const { conversations, turns, added, memories, skipped } = curation;
  for (const { path, reason } of skipped) warn(`Skipped ${path}: ${reason}`);
  return [
    ...memories.map(
      ({ namespace, category, content }) =>
        `${paint("cyan", `[${category}]`)} ${printable(oneLine(content))} ${paint("dim", `(${namespace})`)}`,
    ),
    `${dryRun ? "Would keep" : "Kept"} memories: ${added}; turns: ${turns}; conversations: ${conversations}.`,
  ].join("\n");
}

function showProfile(
  { preferences, patterns, workflows, history, truncated }: Profile,
  flags: { evidence?: boolean; history?: boolean },
): string {
  const entry = (text: string, remark: string, evidence: Profile["patterns"][number]["evidence"]): string =>
    [
      `- ${printable(oneLine(text))} ${paint("dim", `(${remark})`)}`,
      ...(flags.evidence ? evidence : []).map(({ at, text, session }) =>
        indented(paint("dim", `${localDay(at)} ${session ?? ""} ${shorten(oneLine(text), 120)}`)),
      ),
    ].join("\n");
  const habit = ({ id, description, frequency, evidence }: Profile["workflows" | "patterns"][number]): string =>
    entry(description, `${counted(frequency, "sessions")}, ${id}`, evidence);
  const sections = {
    Preferences: preferences.map(({ description, category, id, evidence }) =>
      entry(description, `${category}, ${id}`, evidence),
    ),
    Patterns: patterns.map(habit),
    Workflows: workflows.map(habit),
    History: (flags.history ? history : []).map(({ at, action, description }) =>
      printable(`${localDay(at)}  ${action}: ${oneLine(description)}`),
    ),
  };
  const filled = Object.entries(sections).filter(([, lines]) => lines.length > 0);
  const titled = (heading: string, { length }: string[]): string =>
    truncated.some((list) => list === heading.toLowerCase()) ? `${heading} (the first ${length})` : heading;
  return (
    filled.map(([heading, lines]) => [paint("bold", titled(heading, lines)), ...lines].join("\n")).join("\n\n") ||
    nothing("The profile is empty so far.")
  );
}

function showRemoved({ description, undo }: RemovedFromProfile): string {
  return printable(`Removed: ${oneLine(description)}\n\`tenax undo --project ${undo.namespace}\` takes that back.`);
}

export const captureCommands = [
  command({
    usage: "curate",
    summary: "Capture a transcript, your whole history, or else what the hooks have queued",
    options: () => [...flagsOf("curate", { spell: { path: { name: "-f, --file" } } }), yesFlag()],
    examples: [
      "tenax curate --auto --dry-run",
      "tenax curate --auto --yes",
      "tenax curate --file session.jsonl --project shop",
    ],
    run: curate,
    show: showCuration,
  }),
  command({
    usage: "profile",
    summary: "Show your preferences, patterns and workflows",
    options: () => [
      flag("--evidence", "with what each rests on"),
      flag("--history", "with how the preferences have changed"),
      flag("--remove <id>", "take that entry out of it"),
      ...flagsOf("profile"),
    ],
    examples: ["tenax profile --evidence", "tenax profile --remove ID"],
    async run({ flags, open }: Invocation<ProfileFlags>): Promise<Profile | RemovedFromProfile> {
      const tenax = await open();
      const { remove: id, allProjects } = flags;
      return id === undefined ? tenax.profile({ allProjects }) : tenax.removeFromProfile({ id });
    },
    show: (result, flags) => ("undo" in result ? showRemoved(result) : showProfile(result, flags)),
  }),
];

export const transcriptCommands = [
  operationCommand("listTranscripts", {
    usage: "list",
    summary: "List the stored conversations, the latest first",
    examples: ["tenax transcripts list --all-projects"],
    show: ({ transcripts }) =>
      transcripts
        .map(
          ({ session, lastAt, turns, agent, namespace, intent }) =>
            `${paint("dim", session)}  ${localDay(lastAt)}  ${String(turns).padStart(4)} turns  ${printable(`${agent ?? "someone"} in ${namespace}${intent ? `: ${shorten(oneLine(intent), 100)}` : ""}`)}`,
        )
        .join("\n") || nothing("No conversations are stored here yet."),
  }),
  command({
    usage: "search <query...>",
    summary: "Search what was said",
    options: () => flagsOf("search", { only: ["namespace", "allProjects", "includeGlobal", "limit"] }),
    examples: ['tenax transcripts search "why did the build hang"'],
    run: async ({ args: [words], flags, open }: Invocation<Input<"search">>) =>
      (await open()).search({ ...flags, only: "turns", query: textOf(words) }),
    show: ({ hits }) => (hits.length > 0 ? hitList(hits, "full") : nothing("Nothing was found.")),
  }),
  operationCommand("shareTranscript", {
    usage: "share <session>",
    summary: "Let the project's other readers see one of your conversations, as far as it has come",
    flags: { spell: { shared: { name: "--no-shared", description: "make it private again" } } },
    examples: ["tenax transcripts share ID"],
    show: ({ turns, shared }) => `It is ${shared ? "shared" : "private"}, with its ${counted(turns, "turns")}.`,
  }),
  operationCommand("readTranscript", {
    usage: "show <session>",
    summary: "Print a conversation",
    flags: { omit: ["around"] },
    examples: ["tenax transcripts show ID"],
    show({ turns, nextOffset }) {
      if (nextOffset !== null) warn(`Add --offset ${nextOffset} for more.`);
      return turns
        .map(
          ({ speaker, at, content }) =>
            `${paint("cyan", `${speaker ?? "turn"}, ${at}`)}\n${indented(printable(content))}`,
        )
        .join("\n\n");
    },
  }),
];
