// opencode-mem0's `memory` tool: its arguments and result shapes, on top of the library.

import * as z from "zod/mini";
import { PROFILE_TAG } from "../../model/capture.ts";
import { messageOf, TenaxError } from "../../model/errors.ts";
import { GLOBAL } from "../../model/namespace.ts";
import { parse } from "../../model/parse.ts";
import type { Tenax } from "../../operations/library.ts";
import { type AgentsTenax, forAgent } from "./agent-tools.ts";

type Fields = Record<string, unknown>;
export type ToolResult = { success: true } & Fields;
export type ToolFailure = { success: false; error: string };

const MODES = ["add", "search", "list", "forget", "profile", "help"] as const;
const AGENT = "opencode";

/** Sizes and ranges are left to the operations. */
const Arguments = z.object({
  mode: z._default(z.enum(MODES), "help"),
  content: z.optional(z.string()),
  type: z.optional(z.string()),
  tags: z.optional(z.union([z.string(), z.array(z.string())], "must be words separated by commas")),
  query: z.optional(z.string()),
  memoryId: z.optional(z.string()),
  limit: z.optional(z.number()),
  scope: z.optional(z.enum(["project", "all-projects"])),
});
type Arguments = z.output<typeof Arguments>;

const COMMANDS = [
  { command: "add", description: "Save one statement that makes sense alone", args: ["content", "type?", "tags?"] },
  { command: "search", description: "Find memories", args: ["query", "limit?", "scope?"] },
  { command: "list", description: "List the latest memories", args: ["limit?", "scope?"] },
  { command: "forget", description: "Archive a memory", args: ["memoryId"] },
  { command: "profile", description: "Read the user's profile, or save a preference", args: ["content?"] },
];

function required(args: Arguments, name: "content" | "query" | "memoryId"): string {
  const value = args[name];
  if (value === undefined) throw new TenaxError("invalid_input", `${name} is required for the mode ${args.mode}.`);
  return value;
}

const AS_AGENT = { agent: AGENT, origin: "agent" } as const;

async function add(tenax: Tenax, args: Arguments): Promise<Fields> {
  const words = [args.tags ?? []].flat().flatMap((text) => text.split(","));
  const tags = words.map((word) => word.trim()).filter(Boolean);
  const saved = await tenax.save({ content: required(args, "content"), category: args.type, tags, ...AS_AGENT });
  const outcome = saved.outcome === "added" ? "Memory added." : "This was known already.";
  // Unlike `get`, this does not count as a use.
  const [kept] = (await tenax.getMany({ ids: [saved.id] })).memories;
  return { message: [outcome, saved.notice].filter(Boolean).join(" "), id: saved.id, tags: kept?.tags };
}

async function search(tenax: Tenax, args: Arguments): Promise<Fields> {
  const query = required(args, "query");
  const allProjects = args.scope === "all-projects";
  const { hits } = await tenax.search({ query, limit: args.limit, allProjects, only: "memories" });
  const results = hits.map(({ id, content, relevance }) => ({ id, content, similarity: Math.round(relevance * 100) }));
  return { query, count: results.length, results };
}

async function list(tenax: Tenax, { limit, scope }: Arguments): Promise<Fields> {
  const { memories } = await tenax.list({ limit, allProjects: scope === "all-projects" });
  return {
    count: memories.length,
    memories: memories.map(({ id, content, createdAt }) => ({ id, content, createdAt })),
  };
}

async function forget(tenax: Tenax, args: Arguments): Promise<Fields> {
  const { id } = await tenax.forget({ id: required(args, "memoryId") });
  return { message: `Memory archived. \`tenax restore ${id}\` brings it back.` };
}

async function readProfile(tenax: Tenax): Promise<Fields> {
  const { preferences, patterns, workflows, version, lastAnalyzed } = await tenax.profile();
  if (preferences.length + patterns.length + workflows.length === 0) return { profile: null };
  const plain = preferences.map(({ category, description, confidence, evidence, lastUpdated }) => ({
    category,
    description,
    confidence,
    evidence: evidence.map(({ text }) => text),
    lastUpdated,
  }));
  return { profile: { preferences: plain, patterns, workflows, version, lastAnalyzed } };
}

async function profile(tenax: AgentsTenax, { content }: Arguments): Promise<Fields> {
  if (content === undefined) return readProfile(tenax);
  const sealed = await tenax.isSealed();
  const namespace = sealed ? undefined : GLOBAL;
  const { notice } = await tenax.save({ namespace, content, category: "preference", tags: [PROFILE_TAG], ...AS_AGENT });
  const outcome = sealed ? "Preference saved for this project alone, since it is sealed." : "Preference saved.";
  return { message: [outcome, notice].filter(Boolean).join(" ") };
}

function readArguments(json: string): Arguments {
  let value: unknown;
  try {
    value = JSON.parse(json);
  } catch (cause) {
    throw new TenaxError("invalid_input", "The arguments are not valid JSON. Send one object.", { cause });
  }
  if (typeof value !== "object" || value === null || Array.isArray(value)) return parse(Arguments, value);
  // Models write null or "" for an argument that they leave out.
  return parse(Arguments, Object.fromEntries(Object.entries(value).filter(([, each]) => each !== null && each !== "")));
}

async function answer(args: Arguments, open: () => Promise<Tenax>): Promise<Fields> {
  if (args.mode === "help") return { message: "Give `mode` one of these commands.", commands: COMMANDS };
  return { add, search, list, forget, profile }[args.mode](await forAgent(await open()), args);
}

/** A failure is a result too, because the model is the one to read it. */
export async function memoryTool(
  read: () => Promise<string>,
  open: () => Promise<Tenax>,
): Promise<ToolResult | ToolFailure> {
  try {
    return { success: true, ...(await answer(readArguments(await read()), open)) };
  } catch (error) {
    return { success: false, error: messageOf(error) };
  }
}
