import { type CommandSpec, command, type Invocation } from "../command.ts";
import { readInput } from "../input.ts";

export const opencodeCommands: CommandSpec[] = [
  command({
    usage: "opencode-tool",
    summary: "Answer a call of OpenCode's memory tool. The plugin runs this",
    examples: [`echo '{"mode":"search","query":"package manager"}' | tenax opencode-tool`],
    run: async ({ open }: Invocation<unknown>) => {
      const { memoryTool } = await import("../../mcp/opencode-tool.ts");
      const read = async (): Promise<string> => (await readInput(undefined, "Pipe the arguments in as JSON.")).text;
      return memoryTool(read, open);
    },
    show: (result) => JSON.stringify(result),
  }),
];
