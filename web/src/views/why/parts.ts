// The ranker's names for the parts of a score, in a user's words.
import type { ScorePart } from "../../../../src/model/search.ts";
import type { Tone } from "../../ui/labels.tsx";

const TONES = { Meaning: "violet", Words: "blue", Links: "pink", Strength: "green", Circumstances: "amber" } as const;
type Group = keyof typeof TONES;

const WORDING: Record<string, readonly [Group, string]> = {
  meaning: ["Meaning", "How close it is to the prompt in meaning"],
  reranker: ["Meaning", "How well it answers the prompt, read beside it"],
  keyword: ["Words", "The words that they share, rare ones above all"],
  coverage: ["Words", "How much of the prompt it covers"],
  cosine: ["Meaning", "How close the passage is to the prompt in meaning"],
  exchangeCosine: ["Meaning", "How close its exchange is in meaning"],
  sessionCosine: ["Meaning", "How close its session is in meaning"],
  likeBest: ["Meaning", "It resembles the best matches"],
  laterWord: ["Circumstances", "It resembles one of the best matches, and was said later"],
  exchangeKeyword: ["Words", "The best match in its exchange"],
  exchangeTerms: ["Words", "How much of the prompt its exchange covers"],
  requestKeyword: ["Words", "The match of the request that opened its exchange"],
  previousKeyword: ["Words", "It follows an exchange that matches"],
  sessionKeyword: ["Words", "The best match in its session"],
  user: ["Circumstances", "You said it"],
  opensTurn: ["Circumstances", "It opens its turn"],
  turnLength: ["Circumstances", "It is one of many passages of a long turn"],
  length: ["Circumstances", "How much it says"],
  laterSessions: ["Circumstances", "Later sessions speak of the subject too"],
  verbatim: ["Words", "It holds the prompt word for word"],
  graph: ["Links", "It is linked to a better hit, or to something that the prompt names"],
  "strength.recency": ["Strength", "How lately it was learned or used"],
  "strength.frequency": ["Strength", "How often it is used"],
  "strength.importance": ["Strength", "Its importance"],
  "strength.utility": ["Strength", "Its usefulness, going by feedback"],
  "strength.novelty": ["Strength", "How unlike other memories it is"],
  "strength.confidence": ["Strength", "Its confidence"],
  "strength.interference": ["Strength", "It is in an open conflict"],
  date: ["Circumstances", "It is from the time that the prompt names"],
  fileInPlay: ["Circumstances", "It is about a file that the prompt names"],
  newer: ["Circumstances", "It is the newer side of a conflict, which goes first"],
  summary: ["Circumstances", "It is a summary, which goes after its sources"],
};

export interface PartGroup {
  name: string;
  tone: Tone;
  sum: number;
  parts: { words: string; contribution: number }[];
}

export function grouped(explanation: readonly ScorePart[]): PartGroup[] {
  const worded = explanation
    .filter(({ contribution }) => contribution !== 0)
    .map(({ name, contribution }) => {
      const [group, words] = WORDING[name] ?? ["Circumstances", name];
      return { group, words, contribution };
    });
  return Object.entries(TONES).flatMap(([name, tone]) => {
    const parts = worded.filter(({ group }) => group === name);
    return parts.length > 0 ? { name, tone, parts, sum: parts.reduce((sum, part) => sum + part.contribution, 0) } : [];
  });
}
