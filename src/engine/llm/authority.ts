// What the model's word is not enough for, whatever it answers.

import { existsSync } from "node:fs";
import { isFromPerson, isItem, type StoredMemory } from "../../model/memory.ts";
import type { Turn } from "../../model/turn.ts";
import { findRepository } from "../../providers/git.ts";
import type { NamespaceReader } from "../../store/store.ts";
import { inferCategory } from "../../text/category.ts";
import { ownWords } from "../../text/pasted.ts";
import { terms } from "../../text/terms.ts";
import { haveOneAudience } from "../access/audience.ts";
import { holdsOnBranchOf } from "../truth/judge.ts";
import type { Sitting } from "./ask.ts";

const GROUNDED_SHARE = 0.75;
/** Words with which a model frames what was said. */
const FRAMING = "user prefers wants likes always never use should must project";
const OBLIGATION = /\b(?:always|never|must|should|whenever|every time)\b/i;
const QUOTED_TEXT = /```.*?(?:```|$)|(?<=^|\n)>[^\n]*/gs;

/** Whether the statement is made of the text's words. */
function isGroundedIn(content: string, statement: string): boolean {
  const framing = terms(FRAMING);
  const typed = new Set(terms(content));
  const own = [...new Set(terms(statement))].filter((term) => !framing.includes(term));
  const found = own.filter((term) => typed.has(term));
  return found.length > 0 && found.length >= GROUNDED_SHARE * own.length;
}

/**
 * A rule is a rule under any label, and only the user makes one: a preference by typing it, another also by
 * approving a plan. `kept` is the text of a memory that the statement adds to.
 */
export function isUnfoundedRule(statement: string, categories: (string | undefined)[], turn: Turn, kept = ""): boolean {
  const isPreference = [...categories, inferCategory(statement)].includes("preference");
  if (!isPreference && !OBLIGATION.test(statement)) return false;
  const isUsers = turn.speaker === "user" || (turn.speaker === "plan" && !isPreference);
  const own = turn.speaker === "user" ? ownWords(turn.content) : turn.content.replace(QUOTED_TEXT, "\n");
  return !isUsers || !isGroundedIn(`${kept}\n${own}`, statement);
}

/** Whether the statement repeats what the user pasted. A case may, since it quotes its error. */
export function repeatsPaste(statement: string, category: string, { speaker, content }: Turn): boolean {
  if (speaker !== "user" || category === "case") return false;
  return isGroundedIn(content, statement) && !isGroundedIn(ownWords(content), statement);
}

/** An inferred memory that someone edited or brought back is theirs from then on. */
async function isVouchedFor({ changes }: NamespaceReader, memory: StoredMemory): Promise<boolean> {
  if (isFromPerson(memory)) return true;
  return (await changes.of(memory.id)).some(
    ({ action, reason }) => action !== "added" && (reason === "requested" || reason === "undo"),
  );
}

export async function defaultBranchOf({ engine, namespace }: Sitting): Promise<string | null> {
  const checkouts = await engine.store.catalogue.checkouts(engine.principal);
  const own = checkouts.find(({ namespaceId, path }) => namespaceId === namespace.id && existsSync(path));
  return (own && findRepository(own.path)?.defaultBranch) ?? null;
}

/** Why the model may not put one memory in another's place, if it may not. */
export async function objectionTo(
  reader: NamespaceReader,
  winner: StoredMemory,
  loser: StoredMemory,
  defaultBranch: string | null,
): Promise<string | undefined> {
  if (isItem(loser)) return "the other is a keyed item";
  if (loser.pinned) return "the other is pinned";
  if (!isFromPerson(winner) && (await isVouchedFor(reader, loser))) return "a person stands behind the other";
  if (loser.category === "preference" && loser.principal !== winner.principal) return "it is another's preference";
  if (!haveOneAudience(winner, loser)) return "different people see the two";
  if (winner.package !== loser.package) return "they hold for different packages";
  return holdsOnBranchOf(winner, loser, defaultBranch) ? undefined : "it comes from an unmerged branch";
}
