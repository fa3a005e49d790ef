// Access takes both a token and a grant, made in either order. These say which of the two is still missing.
import { closest, distance } from "fastest-levenshtein";
import { type Grant, type GrantView, type Identity, LOCAL_PRINCIPAL, type Token } from "../../model/access.ts";
import { quote } from "../../model/errors.ts";
import { GLOBAL, type Namespace } from "../../model/namespace.ts";
import { isFullAdmin } from "../core/callers.ts";
import type { Engine } from "../core/engine.ts";
import { answersTo, isExactReference, type Reached, reachable } from "../core/reach.ts";

const folded = (name: string): string => name.normalize("NFKC").toLowerCase();

/** The name that differs only in letter case or by a typo. */
function nearMatch(name: string, names: readonly string[]): string | undefined {
  const byFolded = new Map(names.filter((other) => other !== name).map((other) => [folded(other), other]));
  if (byFolded.size === 0) return undefined;
  const wanted = folded(name);
  const nearest = closest(wanted, [...byFolded.keys()]);
  // Two letters that changed places are two edits.
  const isReordered = [...wanted].sort().join() === [...nearest].sort().join();
  return distance(wanted, nearest) <= (isReordered || wanted.length > 5 ? 2 : 1) ? byFolded.get(nearest) : undefined;
}

const suggesting = (near: string | undefined): string => (near ? ` Did you mean ${quote(near)}?` : "");

/** A command that holds a user's names is only given whole where no shell needs them quoted. */
function command(start: string, ...names: string[]): string {
  return `\`${[start, ...(names.every((name) => /^\w[\w.@/-]*$/.test(name)) ? names : ["…"])].join(" ")}\``;
}

/** Reads what it needs once, so make one for each operation. */
export class MissingAccess {
  readonly #engine: Engine;
  #tokens: Promise<Token[]> | undefined;
  #reachable: Promise<Reached[]> | undefined;

  constructor(engine: Engine) {
    this.#engine = engine;
  }

  #works({ revokedAt, expiresAt }: Token): boolean {
    return !revokedAt && !(expiresAt && expiresAt <= this.#engine.clock().toISOString());
  }

  /** Only an owner is told, since nobody else can fix it. */
  async inGrants(namespace: Reached, grants: Grant[]): Promise<GrantView[]> {
    if (namespace.access !== "own" || grants.length === 0) return grants;
    this.#tokens ??= this.#engine.store.accounts.tokens.all();
    const tokens = await this.#tokens;
    return grants.map((grant) => {
      const warning = this.#inGrant(namespace, grant.principal, grants, tokens);
      return warning ? { ...grant, warning } : grant;
    });
  }

  #inGrant(namespace: Namespace, principal: string, grants: Grant[], tokens: Token[]): string | undefined {
    const working = tokens.filter((token) => this.#works(token));
    const own = working.filter((token) => token.principal === principal);
    const isUsable = ({ namespaces }: Token): boolean => namespaces?.some((each) => answersTo(namespace, each)) ?? true;
    if (principal === LOCAL_PRINCIPAL || own.some(isUsable)) return undefined;
    const create = command("tenax token create --user", principal);
    const remedy = ` An admin makes one with ${create}.`;
    if (own.length > 0) return `${quote(principal)} has no token whose scope includes this namespace.${remedy}`;
    if (tokens.some((token) => token.principal === principal))
      return `${quote(principal)} has only tokens that were revoked or have expired.${remedy}`;
    // Only an admin may list who has a token. Others learn of no name that they did not type or grant to.
    const isKnown = (name: string): boolean =>
      isFullAdmin(this.#engine) || folded(name) === folded(principal) || grants.some((each) => each.principal === name);
    const near = nearMatch(principal, working.map((token) => token.principal).filter(isKnown));
    const otherwise = near ? ` If not, an admin makes one with ${create}.` : remedy;
    return `${quote(principal)} has no token, so this grant lets nobody in yet.${suggesting(near)}${otherwise}`;
  }

  async inToken<Made extends Token>(token: Made): Promise<Made & { warning?: string }> {
    const warning = this.#works(token) && (await this.inScope({ ...token, namespaces: token.namespaces ?? undefined }));
    return warning ? { ...token, warning } : token;
  }

  /** It names only namespaces that the caller can reach. */
  async inScope(holder: Pick<Identity, "principal" | "admin" | "namespaces">): Promise<string | undefined> {
    const scope = holder.namespaces?.filter((reference) => reference !== GLOBAL) ?? [];
    if (scope.length === 0) return undefined;
    const held = await this.#engine.store.catalogue.reachable(holder.principal, holder.admin);
    const warnings: string[] = [];
    for (const reference of scope)
      if (!held.some((namespace) => answersTo(namespace, reference)))
        warnings.push(await this.#inReference(holder.principal, reference));
    return warnings.join(" ") || undefined;
  }

  async #inReference(principal: string, reference: string): Promise<string> {
    this.#reachable ??= reachable(this.#engine);
    const known = await this.#reachable;
    const meant = known.find((namespace) => answersTo(namespace, reference));
    const lacks = `${quote(principal)} has no grant to ${quote(meant?.name ?? reference)}`;
    if (!meant) {
      if (isExactReference(reference)) return `${lacks}, or it was deleted.`;
      const near = nearMatch(
        reference,
        known.map(({ name }) => name),
      );
      return `${lacks}, so a save there would create a new namespace of that name.${suggesting(near)}`;
    }
    const grants = await this.#engine.store.catalogue.grants(meant.id);
    const near = nearMatch(
      principal,
      grants.map((each) => each.principal),
    );
    const aside = near ? ` There is one for ${quote(near)}.` : "";
    return `${lacks}, so this token cannot read it.${aside} Give one with ${command("tenax namespace grant", meant.name, principal)}.`;
  }
}
