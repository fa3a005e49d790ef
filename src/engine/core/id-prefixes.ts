// Turns the start of an id into the whole id, among the records that the caller may read.
import { quote, TenaxError } from "../../model/errors.ts";
import type { RecordWithId } from "../../model/ids.ts";
import type { Namespace } from "../../model/namespace.ts";
import { oneLine, shorten, tiersOf } from "../../text/shorten.ts";
import type { Engine } from "./engine.ts";
import { allNamespaces, target } from "./namespaces.ts";
import { importedAs } from "./records.ts";

const MOST_LISTED = 5;
const LABEL_BYTES = 60;

interface Match {
  id: string;
  /** Helps the user to choose. */
  label: string;
}

/** The one match's id. With none it is the prefix, so that the operation reports a missing record in its own words. */
export function onlyMatch(prefix: string, matches: Match[]): string {
  if (matches.length <= 1) return matches[0]?.id ?? prefix;
  const listed = matches
    .slice(0, MOST_LISTED)
    .map(({ id, label }) => `  ${id}  ${shorten(oneLine(label), LABEL_BYTES)}`);
  const more = matches.length > MOST_LISTED ? ["  and more"] : [];
  const heading = `More than one id starts with ${quote(prefix)}. Give more of it:`;
  throw new TenaxError("invalid_input", [heading, ...listed, ...more].join("\n"));
}

/** A short prefix is easy to guess, so it must not lead into a sealed project from outside. */
async function namespacesToSearch(engine: Engine, named: string | undefined): Promise<Namespace[]> {
  const { namespace: own } = await target(engine, named);
  return (await allNamespaces(engine)).filter(({ id, sealed }) => !sealed || id === own?.id);
}

/** `named` is the namespace that the call is about, if it names one. */
export async function wholeId(
  engine: Engine,
  kinds: readonly RecordWithId[],
  prefix: string,
  named: string | undefined,
): Promise<string> {
  // An imported memory's former id, or a conversation's name, can be any text. An exact one comes first.
  if (kinds.includes("memory") && (await importedAs(engine, prefix))) return prefix;
  const matches: Match[] = [];
  for (const namespace of await namespacesToSearch(engine, named)) {
    const reader = engine.store.read(namespace.id);
    if (kinds.includes("session") && (await reader.turns.from(prefix, 0, 1)).length > 0) return prefix;
    for (const kind of kinds) {
      for (const id of await reader.idsStartingWith(kind, prefix.toUpperCase(), MOST_LISTED + 1 - matches.length)) {
        const memory = kind === "memory" ? await reader.memories.byId(id) : undefined;
        matches.push({ id, label: `${namespace.name}: ${memory ? tiersOf(memory).abstract : `a ${kind}`}` });
      }
    }
  }
  return onlyMatch(prefix, matches);
}
