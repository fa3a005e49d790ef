// What an agent is told and given. In every condition `tenax` is on its PATH, and it may run it.

import type { Part, Site } from "../../src/hosts/adapter.ts";
import { ADAPTERS } from "../../src/hosts/registry.ts";
import type { HeadlessHost } from "../../src/model/conversation.ts";
import { Draft } from "../../src/providers/config-files/draft.ts";
import { putBlock } from "../../src/providers/config-files/text.ts";

const referenceCard = (host: HeadlessHost): string => `## Tenax

Tenax is a persistent memory, shared by the user's agents. Its commands:

- \`tenax context\` prints the last handoff and the project's knowledge.
- \`tenax session start --agent ${host} --intent TEXT\` starts a session.
- \`tenax recall QUERY\` prints the memories that bear on a question.
- \`tenax save TEXT --category decision|case|preference|pattern\` stores a memory.
- \`tenax handoff --agent ${host} --summary TEXT --working-state TEXT\` hands the work over.
- \`tenax session end-active --summary TEXT\` ends the session.`;

const triggers = (host: HeadlessHost): string => `## Tenax

You forget everything when this session ends. Tenax is the memory that you share with the user's other agents.

- Before anything else, run \`tenax context\`, then \`tenax session start --agent ${host} --intent TEXT\`.
- When you need a fact that is not in the repository, run \`tenax recall QUERY\` before you guess or ask.
- As soon as something is decided or changed, run \`tenax save TEXT --category decision\`, with the reason.
- As soon as you have fixed a failure, run \`tenax save TEXT --category case\`, with the error and the fix.
- When work is left for another agent, run \`tenax handoff --agent ${host} --summary TEXT --working-state TEXT\`.
- Otherwise, before your last message, run \`tenax session end-active --summary TEXT\`.`;

interface Condition {
  /** The parts of `tenax setup` that it has. */
  parts: Part["kind"][];
  /** In place of Tenax's own instructions. */
  instructions?(host: HeadlessHost): string;
}

export const CONDITIONS = {
  none: { parts: [] },
  "reference-card": { parts: ["instructions"], instructions: referenceCard },
  triggers: { parts: ["instructions"], instructions: triggers },
  "hooks-only": { parts: ["hooks", "plugin"] },
  full: { parts: ["hooks", "plugin", "MCP server", "instructions"] },
} satisfies Record<string, Condition>;

export type ConditionName = keyof typeof CONDITIONS;

export function has(name: ConditionName, part: Part["kind"]): boolean {
  return (CONDITIONS[name] as Condition).parts.includes(part);
}

export async function install(name: ConditionName, host: HeadlessHost, site: Site): Promise<void> {
  const { instructions }: Condition = CONDITIONS[name];
  for (const { kind, path, add } of (await ADAPTERS[host].setup()).parts(site)) {
    if (!add || !has(name, kind)) continue;
    const file = new Draft(path);
    if (kind === "instructions" && instructions) putBlock(file, instructions(host));
    else add(file);
    file.save();
  }
}
