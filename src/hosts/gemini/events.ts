import { join } from "node:path";
import { hostFolders } from "../../providers/system/environment.ts";
import { fieldsOf, stringOf, textsOf } from "../../util/json.ts";
import { callOf, type HookDialect, prompted } from "../dialect.ts";
import { eventsOf, type ToolResult } from "../tool-calls.ts";

/** A failed command shows only as a line of its result. */
export function resultOf(text: string): ToolResult {
  const own = text.split("<hook_context>", 1)[0] ?? "";
  const output = own.replace(
    /<\/?untrusted_context>|^(?:Output|Stdout|Stderr): |^(?:Command|Directory|Signal|Background PIDs): .*|^Error: \(none\)/gm,
    "",
  );
  return { failed: /^Exit Code: [1-9]/m.test(own), output };
}

export const geminiHooks: HookDialect = {
  mostBytes: 200_000,
  // Run headless, it would put the text into the prompt, and then drop that whole prompt on a resume.
  contextWithPrompt: true,
  events: {
    SessionStart: () => ({ type: "start" }),
    BeforeAgent: prompted,
    AfterTool(payload) {
      const { llmContent, error } = fieldsOf(payload.tool_response);
      const { failed, output } = resultOf(textsOf(llmContent).join("\n"));
      return error && !failed ? undefined : { type: "tool", events: eventsOf(callOf(payload), { failed, output }) };
    },
    AfterAgent: ({ prompt_response }) => ({ type: "stop", reply: stringOf(prompt_response) }),
    // "auto" comes before every call of the model, whether or not it compresses.
    PreCompress: ({ trigger }) => (trigger === "manual" ? { type: "compacted" } : undefined),
    SessionEnd: () => ({ type: "end" }),
  },
  instructionFiles: (env, folders) => [hostFolders(env).gemini, ...folders].map((folder) => join(folder, "GEMINI.md")),
};
