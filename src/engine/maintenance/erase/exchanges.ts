// Finds the exchanges that purged memories came from. A reply restates a request in other words, which no search for
// the text would find.
import type { Source } from "../../../model/memory.ts";
import type { Turn } from "../../../model/session.ts";
import type { TurnReader } from "../../../store/store.ts";
import { valuesIn } from "../../../text/cues.ts";
import { sentenceRanges } from "../../../text/passages.ts";
import { terms } from "../../../text/terms.ts";
import { roleOf } from "../../capture/ingest.ts";

const PAGE = 500;
/** A turn restates a text when it has this share of its terms. */
const RESTATED = 0.5;
/** Away from a memory's own exchange, one sentence must have this share of its terms, and at least so many. */
const ECHOED = { share: 0.6, fewest: 3 };

/** A person's message, and all that the agent said before the next one. */
type Exchange = [Turn, ...Turn[]];

export interface Clues {
  /** The turns that the memories were drawn from. */
  sources: ReadonlySet<string | null>;
  /** The turns that have their text. */
  quoting: ReadonlySet<string>;
  texts: readonly string[];
  /** When the others were recorded in this session: those that an agent saved, or that were seen in commands. */
  moments: readonly Pick<Source, "content" | "at">[];
}

const isReply = ({ speaker }: Turn): boolean => speaker !== null && roleOf(speaker) !== "user";

async function exchangesOf(turns: TurnReader, session: string): Promise<Exchange[]> {
  const exchanges: Exchange[] = [];
  let last: Turn | undefined;
  for (;;) {
    const page = await turns.from(session, (last?.position ?? -1) + 1, PAGE);
    for (const turn of page) {
      // After a gap, the message that it answers may have been deleted.
      if (isReply(turn) && last?.position === turn.position - 1) exchanges.at(-1)?.push(turn);
      else exchanges.push([turn]);
      last = turn;
    }
    if (page.length < PAGE) return exchanges;
  }
}

function restates({ content }: Turn, text: string): boolean {
  const [said, sought] = [new Set(terms(content)), [...new Set(terms(text))]];
  return sought.filter((term) => said.has(term)).length >= Math.max(2, RESTATED * sought.length);
}

/** Whether a reply says one of the texts again. It must have all its names and numbers, or else all its terms. */
export function echoTest(texts: readonly string[]): (turn: Turn) => boolean {
  const sought = texts.map((text) => {
    const [all, values] = [[...new Set(terms(text))], terms(valuesIn(text))];
    return { all, needed: values.length > 0 ? values : all };
  });
  const echoes = (text: string): boolean => {
    const said = new Set(terms(text));
    return sought.some(
      ({ all, needed }) =>
        needed.every((term) => said.has(term)) &&
        all.filter((term) => said.has(term)).length >= Math.max(ECHOED.fewest, ECHOED.share * all.length),
    );
  };
  return (turn) =>
    sought.length > 0 &&
    roleOf(turn.speaker ?? "") === "assistant" &&
    sentenceRanges(turn.content).some(({ start, stop }) => echoes(turn.content.slice(start, stop)));
}

/** The whole exchange that a memory came from, and in one that only quotes it, the turns that restate it. */
export async function turnsAround(turns: TurnReader, session: string, clues: Clues): Promise<Turn[]> {
  const exchanges = await exchangesOf(turns, session);
  const underWay = new Set(
    clues.moments.map(({ content, at }) => {
      const exchange = exchanges.findLast(([first]) => first.at <= at);
      // A save by hand is credited to whichever session is open, and may have nothing to do with it.
      return exchange?.some((turn) => restates(turn, content)) ? exchange : undefined;
    }),
  );
  return exchanges.flatMap((exchange) => {
    if (underWay.has(exchange) || exchange.some(({ id }) => clues.sources.has(id))) return exchange;
    if (!exchange.some(({ id }) => clues.quoting.has(id))) return [];
    return exchange.filter((turn) => clues.texts.some((text) => restates(turn, text)));
  });
}
