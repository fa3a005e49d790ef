import type { Message } from "../../model/conversation.ts";
import type { ExtractInput, ExtractResult } from "../../model/remember.ts";
import { isWhollyRedacted, Redactor } from "../../text/redact.ts";

const AGENT = /^(?:assistant|ai|agent|model|bot|chatbot|llm|claude|(?:chat)?gpt|codex|gemini|copilot)(?![a-z])/;
const MACHINE = /^(?:system|developer|tool|function|ipython|observation|environment|context|hook)(?![a-z])/;

/** Any other name is taken for a person's, as in the minutes of a meeting. Instructions and tool output settle nothing. */
function roleOf(name: string): Message["role"] | undefined {
  const role = name
    .trim()
    .replace(/(?<=[a-zI])(?:Message|Result|Call)$/, "")
    .toLowerCase();
  if (MACHINE.test(role)) return undefined;
  if (role === "plan") return role;
  return AGENT.test(role) ? "assistant" : "user";
}

/** Picks what is worth remembering out of a conversation. */
export async function extract(input: ExtractInput): Promise<ExtractResult> {
  const { statementsIn } = await import("../../text/extraction/statements.ts");
  const messages: Message[] = [];
  const redactor = new Redactor();
  for (const { role: name, content } of input.messages) {
    const role = roleOf(name);
    if (role) messages.push({ role, content: await redactor.redact(content) });
  }
  const found = new Map(statementsIn(messages).map(({ content, category }) => [content, { content, category }]));
  return { memories: [...found.values()].filter(({ content }) => !isWhollyRedacted(content)) };
}
