// Reads the conversation around a turn that a search or a recall gave.
import { quote, TenaxError } from "../../model/errors.ts";
import { canonicalId } from "../../model/ids.ts";
import type { ReadTurnInput, TurnInContext } from "../../model/search.ts";
import type { Turn } from "../../model/session.ts";
import { mapSentences } from "../../text/passages.ts";
import { shorten } from "../../text/shorten.ts";
import { creditOf } from "../core/audience.ts";
import type { Engine } from "../core/engine.ts";
import { allNamespaces, forReading } from "../core/namespaces.ts";
import { withPastedMarked } from "./quotes.ts";
import { withdrawnTest } from "./withdrawn.ts";

/** A turn can be a megabyte. */
const MOST_BYTES = { own: 16_000, neighbour: 2000 };
const WITHDRAWN = "[since corrected or forgotten]";

export async function readTurn(engine: Engine, { id: given, reach }: ReadTurnInput): Promise<TurnInContext> {
  const id = canonicalId(given);
  for (const namespace of await allNamespaces(engine)) {
    const { turns, sessions } = engine.store.read(namespace.id);
    const [own] = [...(await turns.byIds([id])), ...(await sessions.handoffTurns([id]))];
    if (!own) continue;
    const near = own.position < 0 ? [own] : await turns.from(own.session, own.position - reach, 2 * reach + 1);
    const { namespaces } = await forReading(engine, { namespace: namespace.id, includeGlobal: true });
    const isWithdrawn = await withdrawnTest(engine, namespaces);
    const present = (turn: Turn): TurnInContext["turn"] => {
      const short = shorten(turn.content, turn.id === id ? MOST_BYTES.own : MOST_BYTES.neighbour);
      const text = turn.speaker === "user" ? withPastedMarked(short) : short;
      const content = mapSentences(text, (sentence) =>
        isWithdrawn(sentence, turn) ? WITHDRAWN + (/\s*$/.exec(sentence)?.[0] ?? "") : sentence,
      );
      return { id: turn.id, speaker: turn.speaker, at: turn.at, content, ...creditOf(engine, turn) };
    };
    return {
      namespace: namespace.name,
      session: own.session,
      before: near.filter(({ position }) => position < own.position).map(present),
      turn: present(own),
      after: near.filter(({ position }) => position > own.position && position <= own.position + reach).map(present),
    };
  }
  throw new TenaxError("not_found", `There is no turn ${quote(given)}.`);
}
