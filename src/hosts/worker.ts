// How a host's own CLI is run as a working agent: headless, with its tools and hooks, and the prompt on stdin.
import type { Environment } from "../providers/system/environment.ts";

export interface Leave {
  model?: string;
  /** "edit" may change the folder and run `commands`. "all" switches the host's checks off. */
  access: "edit" | "all";
  /** Each may run unasked, with any further arguments. Codex has a sandbox instead, and runs any command in it. */
  commands?: readonly string[];
  /** In US dollars. */
  budget?: number;
}

export interface Spent {
  inputTokens: number;
  outputTokens: number;
  /** Undefined when the host counts only tokens. */
  dollars?: number;
}

export interface Report {
  /** The agent's last message. */
  text: string;
  error?: string;
  /** Undefined until the host has said. */
  spent?: Spent;
}

export interface Worker {
  program: string;
  reportsDollars: boolean;
  /** Set when it reports after each step, and so can be stopped at a budget. The others report when they are done. */
  reportsSteps?: true;
  start(leave: Leave): { args: string[]; env?: Environment };
  /** What one more line of its output changes in the report. */
  follow(line: string, report: Report): Partial<Report> | undefined;
}
