// A sentence that only might be a rule becomes one when the person has said it in another session too.
// The earlier time is looked up in the turns, so that nothing more is stored, and nothing outlives a purge.
import type { Turn } from "../../model/session.ts";
import { dot } from "../../providers/models/embedding/embedder.ts";
import type { NamespaceReader } from "../../store/store.ts";
import { typedProse } from "../../text/extraction/prose.ts";
import { isSameSubject, subjectOf } from "../../text/extraction/repeats.ts";
import { statementsIn } from "../../text/extraction/statements.ts";
import { sentencesOf } from "../../text/shorten.ts";
import { fold } from "../../text/terms.ts";
import type { Engine } from "../core/engine.ts";
import { embedderOf } from "./candidates.ts";

const TURNS_SEARCHED = 1000;
const TURNS_READ = 5;
/** Rules stand at the start of a message, before what is pasted. */
const HEAD_CHARACTERS = 2000;
const PARAPHRASE = 0.7;

/** A message that was sent again, or an editor's template, says nothing a second time. */
function isCopy(first: Turn, second: Turn): boolean {
  const [own, others] = [first, second].map(({ content }) => sentencesOf(typedProse(content))) as [string[], string[]];
  return own.filter((sentence) => others.includes(sentence)).length > 1;
}

/** Gives a test of whether what was said in a turn was said in another session. */
export async function recurrenceTest(
  engine: Engine,
  reader: NamespaceReader,
): Promise<(content: string, turn: Turn) => Promise<boolean>> {
  const embed = embedderOf(engine);
  const earlier = (await reader.turns.latest("user", TURNS_SEARCHED))
    .filter(({ principal }) => principal === engine.principal)
    .map((turn) => ({ turn, head: fold(turn.content.slice(0, HEAD_CHARACTERS)) }));
  return async (content, turn) => {
    const subject = subjectOf(content);
    const alike = earlier
      .filter((each) => each.turn.session !== turn.session)
      .map((each) => ({ ...each, shared: [...subject.terms].filter((term) => each.head.includes(term)).length }))
      .filter(({ shared }) => shared > 0 && shared >= subject.terms.size / 2)
      .sort((a, b) => b.shared - a.shared || a.head.length - b.head.length)
      .slice(0, TURNS_READ)
      .filter((each) => !isCopy(turn, each.turn));
    const messages = alike.map((each) => ({ role: "user" as const, content: each.turn.content }));
    const others = (await statementsIn(messages, { embed })).map((statement) => statement.content);
    if (others.length === 0) return false;
    if (others.some((other) => isSameSubject(subject, subjectOf(other)))) return true;
    const [own, ...vectors] = (await embed?.([content, ...others])) ?? [];
    return vectors.some((vector) => own && vector && dot(own, vector) >= PARAPHRASE);
  };
}
