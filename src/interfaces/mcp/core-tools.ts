// The short list of tools that set-up installs. A host sends every tool's definition with each request to its model.
import { unless } from "../../model/errors.ts";
import { isUlid } from "../../model/ids.ts";
import type { Tool } from "./tool.ts";
import { TOOLS } from "./tools.ts";

function toolNamed(name: string): Tool {
  const found = TOOLS.find((tool) => tool.name === name);
  if (!found) throw new Error(`There is no tool ${name}.`);
  return found;
}

const [recall, context] = [toolNamed("memory_recall"), toolNamed("memory_context")];
const [search, get] = [toolNamed("memory_search"), toolNamed("memory_get")];

export const CORE_TOOLS: Tool[] = [
  { ...toolNamed("memory_add"), listed: ["content", "category", "files", "namespace", "supersedes"] },
  {
    ...recall,
    // It also stands in for memory_context, which only a session without hooks needs.
    description:
      "Get what bears on a task or question, or nothing. Without a query: the last handoff and standing rules.",
    listed: ["query"],
    required: [],
    call(input, connection) {
      const { query, namespace, budget } = input as { query?: string; namespace?: string; budget?: number };
      return query ? recall.call(input, connection) : context.call({ namespace, budget }, connection);
    },
  },
  {
    ...search,
    // It also stands in for memory_get.
    description: "Rank memories against a query. Without one, lists the newest. An id as the query gives that in full.",
    listed: ["query", "limit", "all_projects"],
    async call(input, connection) {
      const { query = "" } = input as { query?: string };
      const record = isUlid(query) ? await unless("not_found", get.call({ id: query }, connection)) : undefined;
      return record ?? search.call(input, connection);
    },
  },
  toolNamed("memory_forget"),
  {
    ...toolNamed("memory_resolve_conflict"),
    description: "Settle a conflict between two memories. Nothing is deleted.",
  },
  { ...toolNamed("memory_handoff"), listed: ["summary", "working_state"] },
];
