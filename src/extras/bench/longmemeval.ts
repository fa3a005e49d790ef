// LongMemEval: one question to a history of chats with an assistant, which cites its evidence by session.
import * as z from "zod/mini";
import { TenaxError } from "../../model/errors.ts";
import { parseShape } from "../../model/parse.ts";
import { Answer, type DataSet, Query, type Question, shareFound, Text, timeLike } from "./cases.ts";

const Time = timeLike("2023/05/20 (Sat) 02:02", /^(?<day>\d{4}\/\d\d\/\d\d) (?:\(\w+\) )?(?<time>\d\d:\d\d)$/);

const Row = z.object({
  question_id: z.string(),
  question_type: z.string(),
  question: Query,
  question_date: Time,
  answer: Answer,
  answer_session_ids: z.array(z.string()),
  haystack_session_ids: z.array(z.string()),
  haystack_dates: z.array(Time),
  haystack_sessions: z.array(
    z.array(z.object({ role: z.string(), content: Text, has_answer: z.optional(z.unknown()) })),
  ),
});
type Row = z.output<typeof Row>;

function chatsByDate({ haystack_sessions: chats, haystack_session_ids: ids, haystack_dates: dates }: Row) {
  if (ids.length !== chats.length || dates.length !== chats.length)
    throw new TenaxError("invalid_input", "Each of haystack_sessions must have one id and one date.");
  return chats
    .map((messages, index) => ({ messages, id: ids[index] as string, at: dates[index] as string }))
    .sort((one, other) => Date.parse(one.at) - Date.parse(other.at));
}

export const longmemeval: DataSet = {
  title: "LongMemEval",
  headline: "all@5",
  caseOf(given, skip) {
    const row = parseShape(Row, given);
    if (row.question_id.endsWith("_abs")) return void skip("abstention questions");
    if (row.answer_session_ids.length === 0) return void skip("questions without evidence");
    const chats = chatsByDate(row);
    // The set's ids tell which sessions hold the answer, so the store gets only their positions.
    const sessions = chats.map(({ messages, at }, position) => ({
      session: `s${position}`,
      turns: messages.map(({ role, content }, turn) => ({ ref: `${position}:${turn}`, speaker: role, content, at })),
    }));
    const score: Question["score"] = (hits) => {
      const ranked = new Set(hits.map(({ ref }) => chats[Number(ref?.split(":")[0])]?.id));
      const share = shareFound(row.answer_session_ids, [...ranked].slice(0, 5));
      return { figures: { "all@5": Number(share === 1), "any@5": Number(share > 0) }, isMiss: share < 1 };
    };
    const evidence = chats.flatMap(({ messages }, position) =>
      messages.flatMap(({ has_answer }, turn) => (has_answer ? `${position}:${turn}` : [])),
    );
    const { question: query, question_type: type, question_date: askedAt, answer } = row;
    return {
      sessions,
      facts: [],
      questions: [{ query, type, askedAt, depth: 100, score, evidence, expected: [answer] }],
    };
  },
};
