// MemoryAgentBench's FactConsolidation: a numbered list of facts, in which later ones correct earlier ones.
import * as z from "zod/mini";
import { TenaxError } from "../../model/errors.ts";
import { parseShape } from "../../model/parse.ts";
import { Answer, type DataSet, Query, type Question, Text } from "./cases.ts";

/** The facts have an order and no dates, so they are saved a minute apart from here on. */
const FIRST_FACT_AT = Date.UTC(2026, 0, 1);
const MINUTE_MS = 60_000;

const Task = z.object({ context: z.string(), metadata: z.nullish(z.object({ source: z.nullish(z.string()) })) });
const Row = z.object({ context: Text, questions: z.array(Query), answers: z.array(z.array(Answer)) });

function questionOf(query: string, expected: string[], type: string | undefined): Question {
  const accepts = (text: string): boolean =>
    expected.some((answer) => text.toLowerCase().includes(answer.toLowerCase()));
  const score: Question["score"] = ([first]) => {
    const isCurrent = first !== undefined && accepts(first.content);
    return { figures: { "current@1": Number(isCurrent) }, isMiss: !isCurrent };
  };
  return { query, type, depth: 1, score, expected, accepts };
}

export const mab: DataSet = {
  title: "MemoryAgentBench",
  headline: "current@1",
  caseOf(row, skip) {
    const source = parseShape(Task, row).metadata?.source ?? undefined;
    if (source && !/^factconsolidation/i.test(source)) return void skip("rows of tasks other than FactConsolidation");
    const { context, questions, answers } = parseShape(Row, row);
    const facts = [...context.matchAll(/^(\d{1,7})\. (.*\S.*)$/gm)].map(([, number, content = ""]) => ({
      content,
      at: new Date(FIRST_FACT_AT + Number(number) * MINUTE_MS).toISOString(),
    }));
    if (facts.length === 0) throw new TenaxError("invalid_input", "Its context must be a numbered list of facts.");
    if (answers.length !== questions.length)
      throw new TenaxError("invalid_input", "Each of its questions must have one list of answers.");
    return {
      sessions: [],
      facts,
      questions: questions.map((query, index) => questionOf(query, answers[index] as string[], source)),
    };
  },
};
