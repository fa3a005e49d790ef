// A turn as extraction reads it, and the statement that it yields.
import type { Message } from "../../model/conversation.ts";
import type { Category } from "../../model/memory.ts";
import { sentencesOf } from "../shorten.ts";
import { type Clause, clausesOf } from "./clauses.ts";
import { agentProse, sentByPerson, typedProse, withoutBullet } from "./prose.ts";

/** Of a longer answer, the start and the end hold its findings and its offers. */
const MOST_AGENT_LINES = 120;
const LONGEST_SENTENCE = 600;

/** A message, read once. */
export interface Turn {
  role: Message["role"];
  index: number;
  /** Its own prose, line by line. */
  lines: string[];
  /** Of a person's message: the clauses of each line. */
  clauses: Clause[][];
  /** Of the agent's: its sentences, without headings. */
  sentences: string[];
}

/** Undefined for a notice that the host sent in the person's name. */
export function turnOf({ role, content }: Message, index: number): Turn | undefined {
  if (role === "user") {
    if (sentByPerson(content) === "") return undefined;
    const lines = typedProse(content).split("\n").filter(Boolean);
    return { role, index, lines, clauses: lines.map(clausesOf), sentences: [] };
  }
  const lines = agentProse(content);
  lines.splice(MOST_AGENT_LINES / 2, lines.length - MOST_AGENT_LINES);
  const sentences = lines
    .filter((line) => !line.startsWith("#"))
    .flatMap((line) => sentencesOf(withoutBullet(line)))
    .filter((sentence) => sentence.length <= LONGEST_SENTENCE);
  return { role, index, lines, clauses: [], sentences };
}

export interface Statement {
  content: string;
  category: Category;
  origin: "said" | "inferred";
  /** The index of the message that it came from. */
  source: number;
  /** The person said that it holds in every project. */
  personal: boolean;
}
