// LoCoMo: long conversations between two people, with questions that cite their evidence by turn.
import * as z from "zod/mini";
import { parseShape } from "../../model/parse.ts";
import { Answer, type Case, type DataSet, Query, type Question, shareFound, Text, timeLike } from "./cases.ts";

/** The fifth category is adversarial: its questions have no answer to find. */
const TYPES = [undefined, "multi-hop", "temporal", "open-domain", "single-hop"];

const Row = z.object({
  conversation: z.record(z.string(), z.unknown()),
  qa: z.array(
    z.object({ question: Query, answer: z.nullish(Answer), evidence: z.array(z.string()), category: z.number() }),
  ),
});
const Turns = z.array(z.object({ dia_id: z.string(), speaker: z.string(), text: Text, blip_caption: z.nullish(Text) }));
const Time = timeLike("1:56 pm on 8 May, 2023", /^(?<time>\d\d?:\d\d [ap]m) on (?<day>\d\d? \w+,? \d{4})$/i);

function sessionsIn(conversation: Record<string, unknown>): Case["sessions"] {
  const field = <Value>(name: string, schema: z.ZodMiniType<Value>): Value =>
    parseShape(z.object({ [name]: schema }), conversation)[name] as Value;
  const names = Object.keys(conversation).filter((name) => /^session_\d+$/.test(name) && conversation[name]);
  return names.map((session) => {
    const at = field(`${session}_date_time`, Time);
    const turns = field(session, Turns).map(({ dia_id: ref, speaker, text, blip_caption: caption }) => ({
      ref,
      speaker,
      content: caption ? `${text} [image: ${caption}]` : text,
      at,
    }));
    return { session, turns };
  });
}

function scoring(evidence: string[]): Question["score"] {
  return (hits) => {
    const refs = hits.map(({ ref }) => ref);
    const within = (count: number): number => shareFound(evidence, refs.slice(0, count));
    const isMiss = within(10) === 0;
    return {
      figures: { "recall@5": within(5), "recall@10": within(10), "recall@50": within(50), "any@10": Number(!isMiss) },
      isMiss,
    };
  };
}

export const locomo: DataSet = {
  title: "LoCoMo",
  headline: "recall@10",
  caseOf(row, skip) {
    const { conversation, qa } = parseShape(Row, row);
    const sessions = sessionsIn(conversation);
    const spoken = new Set(sessions.flatMap(({ turns }) => turns.map(({ ref }) => ref)));
    const questions: Question[] = [];
    for (const { question: query, answer, evidence, category } of qa) {
      // An entry may cite several turns, or one that does not exist.
      const cited = new Set(evidence.flatMap((entry) => entry.match(/D\d+:\d+/g) ?? []));
      const [type, refs] = [TYPES[category], [...cited].filter((ref) => spoken.has(ref))];
      if (!type) skip("adversarial questions");
      else if (refs.length === 0) skip("questions without evidence");
      else
        questions.push({
          query,
          type,
          depth: 50,
          score: scoring(refs),
          evidence: refs,
          expected: answer ? [answer] : [],
        });
    }
    return { sessions, facts: [], questions };
  },
};
