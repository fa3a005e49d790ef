// The reference pages, made from the program's own definitions.
import { commandsOf, TOPICS } from "../src/interfaces/cli/topics.ts";
import { PROMPTS } from "../src/interfaces/mcp/definition.ts";
import { annotationsOf, inputSchemaOf } from "../src/interfaces/mcp/tool.ts";
import { TOOLS } from "../src/interfaces/mcp/tools.ts";
import { operations } from "../src/operations/table.ts";

const MARKER = "<!-- The rest of this page is written by `npm run docs`. -->";

function table(heads: string[], rows: string[][]): string[] {
  const line = (cells: string[]): string => `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`;
  return rows.length === 0 ? [] : [[heads, heads.map(() => "---"), ...rows].map(line).join("\n")];
}

function cliReference(): string[] {
  return TOPICS.flatMap((topic) => [
    `## ${topic.name[0]?.toUpperCase()}${topic.name.slice(1)}`,
    ...commandsOf(topic).flatMap(({ usage, alias, summary, options, examples }) => {
      const rows = (options?.() ?? [])
        .filter(({ hidden }) => !hidden)
        .map(({ flags, description, mandatory, argChoices }) => [
          `\`${flags}\``,
          `${description}${argChoices ? `. Choices: ${argChoices.join(", ")}` : ""}${mandatory ? " (required)" : ""}`,
        ]);
      return [
        `### \`tenax ${usage}\``,
        `${summary}.${alias ? ` Also \`tenax ${alias}\`.` : ""}`,
        ...table(["Flag", "Meaning"], rows),
        ["```sh", ...examples, "```"].join("\n"),
      ];
    }),
  ]);
}

function mcpReference(): string[] {
  const tools = TOOLS.flatMap((tool) => {
    const { properties, required } = inputSchemaOf(tool);
    const rows = Object.entries(properties).map(([name, { type = "", description = "", default: fallback }]) => [
      `\`${name}\`${required.includes(name) ? " (required)" : ""}`,
      type,
      description + (fallback === undefined ? "" : `. Default: ${fallback}`),
    ]);
    const summary = `${tool.description}${annotationsOf(tool).readOnlyHint ? " Read-only." : ""}`;
    return [`### \`${tool.name}\``, summary, ...table(["Parameter", "Type", "Meaning"], rows)];
  });
  const prompts = PROMPTS.map(({ name, argument, description }) => [`\`${name}\``, `\`${argument}\``, description]);
  return ["## Prompts", ...table(["Prompt", "Argument", "What it does"], prompts), "## Tools", ...tools];
}

function libraryReference(): string[] {
  const rows = Object.entries(operations).map(([name, { input, summary }]) => {
    const fields = Object.entries(input.shape).map(([field, schema]) => (schema._zod.optin ? field : `**${field}**`));
    return [`\`${name}\``, summary, fields.join(", ")];
  });
  return table(["Method", "What it does", "Fields (required in bold)"], rows);
}

export const PAGES = { "docs/cli.md": cliReference, "docs/mcp.md": mcpReference, "docs/library.md": libraryReference };

/** Keeps what was written by hand, above the marker. */
export function regenerated(page: string, sections: string[]): string {
  return `${[page.slice(0, page.indexOf(MARKER)) + MARKER, ...sections].join("\n\n")}\n`;
}
