import { fromJsonSchema, type McpServer } from "@modelcontextprotocol/server";
import { framed, quoted } from "../../engine/recall/envelope.ts";
import { localDay } from "../../text/dates.ts";
import type { Tenax } from "../library.ts";

interface Prompt {
  name: string;
  description: string;
  argument: string;
  lines(tenax: Tenax, value: string): Promise<string[]>;
}

export const PROMPTS: Prompt[] = [
  {
    name: "recall",
    description: "Bring in the memories that bear on a question",
    argument: "query",
    async lines(tenax, query) {
      const { hits } = await tenax.recall({ query });
      return hits.map(({ source, score, shown = "" }) => `[${source}] (score: ${score.toFixed(2)}) ${quoted(shown)}`);
    },
  },
  {
    name: "timeline",
    description: "Bring in the history of a person, tool or service",
    argument: "entity",
    async lines(tenax, entity) {
      const { memories } = await tenax.timeline({ entity });
      return memories.map(
        ({ at, overview, status }) =>
          `[${localDay(at)}] ${quoted(overview)}${status === "active" ? "" : ` (${status})`}`,
      );
    },
  },
];

export function registerPrompts(server: McpServer, open: () => Promise<Tenax>): void {
  for (const { name, description, argument, lines } of PROMPTS) {
    const schema = { type: "object", properties: { [argument]: { type: "string" } }, required: [argument] } as const;
    server.registerPrompt(
      name,
      { description, argsSchema: fromJsonSchema<Record<string, string>>(schema) },
      async (args) => {
        const text = framed(await lines(await open(), args[argument] ?? "")) || "No memory was found.";
        return { messages: [{ role: "user", content: { type: "text", text } }] };
      },
    );
  }
}
