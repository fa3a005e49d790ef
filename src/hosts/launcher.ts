// How a host's own CLI is run as a model: headless, with no hooks and no tools, and the prompt on stdin.
import * as z from "zod/mini";
import type { Reply } from "../providers/models/llm/llm.ts";
import type { Environment } from "../providers/system/environment.ts";

export interface Occasion {
  model: string | undefined;
  /** The scratch folder that it runs in. */
  folder: string;
  /** A file that holds the system prompt. An argument could not carry its line breaks on Windows. */
  instructionsFile: string;
  env: Environment;
  /** Runs the CLI for what it prints. */
  query(args: string[]): Promise<string>;
}

export interface Launch {
  args: string[];
  env?: Environment;
  /** To be written first, by their paths in the scratch folder. */
  files?: Record<string, string>;
}

export interface Launcher {
  program: string;
  launch(occasion: Occasion): Promise<Launch>;
  /** Undefined when the output holds neither an answer nor an error. */
  read(stdout: string): Reply | undefined;
}

export function modelFlag(model: string | undefined): string[] {
  return model ? [`--model=${model}`] : [];
}

/** Those of the texts that are JSON of this shape. A CLI prints notices among its rows. */
export function rowsOf<Schema extends z.ZodMiniType>(texts: readonly string[], schema: Schema): z.output<Schema>[] {
  return texts.flatMap((text) => {
    try {
      return [z.parse(schema, JSON.parse(text))];
    } catch {
      return [];
    }
  });
}

/** A count of tokens that a CLI may leave out. */
export const counter = () => z._default(z.number(), 0);
