import { createHash, randomBytes } from "node:crypto";
import {
  type CreateTokenInput,
  type Identity,
  LOCAL_PRINCIPAL,
  type NewToken,
  type Token,
  type TokenInput,
  type TokenList,
  type WhoAmI,
} from "../../model/access.ts";
import { TenaxError } from "../../model/errors.ts";
import { canonicalId, isIdPrefix, newId } from "../../model/ids.ts";
import { DAY_MS, readTime, toIso } from "../../text/dates.ts";
import { inTurn } from "../../util/async.ts";
import { isFullAdmin } from "../core/callers.ts";
import type { Engine } from "../core/engine.ts";
import { onlyMatch } from "../core/id-prefixes.ts";
import { MissingAccess } from "./missing-access.ts";

const BOOTSTRAP_PRINCIPAL = "tenax-bootstrap";
const SPANS: Record<string, number> = { s: 1000, m: 60_000, h: 3_600_000, d: DAY_MS, w: 7 * DAY_MS };

/** A token is 256 random bits, so a slow hash would add nothing. */
const hashOf = (token: string): string => createHash("sha256").update(token).digest("hex");

async function expiryOf(given: string, now: Date): Promise<string> {
  const [, count, unit = ""] = /^(\d{1,5}) ?([smhdw])$/.exec(given) ?? [];
  const expiry = count ? toIso(now.getTime() + Number(count) * (SPANS[unit] as number)) : await readTime(given, now);
  if (expiry > now.toISOString()) return expiry;
  throw new TenaxError("invalid_input", 'expires is not in the future. Give a later time, or a span such as "30d".');
}

export async function createToken(engine: Engine, input: CreateTokenInput): Promise<NewToken> {
  const made = await addToken(engine, input, `tnx_${randomBytes(32).toString("base64url")}`);
  return new MissingAccess(engine).inToken(made);
}

async function addToken(engine: Engine, input: CreateTokenInput, token: string): Promise<NewToken> {
  if (!isFullAdmin(engine)) throw new TenaxError("forbidden", "Only an admin makes tokens. Ask the server's operator.");
  const { user, agent = null, role = null, readOnly = false, admin = false, namespaces = null, expires } = input;
  const principal = user ?? agent;
  if (!principal) throw new TenaxError("invalid_input", "agent or user is required: say who the token is for.");
  if (!user && agent === LOCAL_PRINCIPAL)
    throw new TenaxError(
      "invalid_input",
      `agent cannot be "${LOCAL_PRINCIPAL}", which is this machine's user. To act as them, give it as the user.`,
    );
  const now = engine.clock();
  const expiresAt = expires ? await expiryOf(expires, now) : null;
  const record = {
    id: newId(),
    principal,
    agent,
    role,
    readOnly,
    admin,
    namespaces,
    createdAt: now.toISOString(),
    expiresAt,
    revokedAt: null,
  };
  await engine.store.accounts.tokens.add(record, hashOf(token));
  return { token, ...record };
}

/**
 * Makes the value of TENAX_ADMIN_TOKEN an admin's token, for a server whose operator has no shell there. A new value
 * revokes the earlier ones, and a revoked one stays revoked.
 */
export async function adoptAdminToken(engine: Engine, secret: string): Promise<void> {
  if (!/^tnx_[\w-]{43,200}$/.test(secret))
    throw new TenaxError(
      "invalid_config",
      "TENAX_ADMIN_TOKEN must be tnx_ and then 43 to 200 random letters or digits, as from `openssl rand -hex 32`.",
    );
  const { tokens } = engine.store.accounts;
  const find = (): Promise<Token | undefined> => tokens.byHash(hashOf(secret));
  const adopted =
    (await find()) ??
    (await addToken(engine, { user: BOOTSTRAP_PRINCIPAL, admin: true }, secret).catch(async (error) => {
      // Servers that start together all try to add it.
      const added = await find();
      if (!added) throw error;
      return added;
    }));
  if (adopted.revokedAt) return;
  for (const { id } of await tokens.all(BOOTSTRAP_PRINCIPAL))
    if (id < adopted.id) await tokens.revoke(id, engine.clock().toISOString());
}

/** A scoped token sees only tokens within its own scope, and so cannot revoke a wider one. */
async function visibleTokens(engine: Engine): Promise<Token[]> {
  const { namespaces: scope } = engine.rights;
  const tokens = await engine.store.accounts.tokens.all(isFullAdmin(engine) ? undefined : engine.principal);
  return tokens.filter(({ namespaces }) => !scope || namespaces?.every((name) => scope.includes(name)));
}

export async function listTokens(engine: Engine): Promise<TokenList> {
  const missing = new MissingAccess(engine);
  return { tokens: await inTurn(await visibleTokens(engine), (token) => missing.inToken(token)) };
}

export async function revokeToken(engine: Engine, input: TokenInput): Promise<Token> {
  const tokens = await visibleTokens(engine);
  const starting = tokens.filter(({ id }) => isIdPrefix(input.id) && id.startsWith(input.id.toUpperCase()));
  const wanted = onlyMatch(
    input.id,
    starting.map(({ id, principal }) => ({ id, label: principal })),
  );
  const token = tokens.find(({ id }) => id === canonicalId(wanted));
  if (!token) throw new TenaxError("not_found", "There is no token with that id. See `tenax token list`.");
  const now = engine.clock().toISOString();
  await engine.store.accounts.tokens.revoke(token.id, now);
  return { ...token, revokedAt: token.revokedAt ?? now };
}

/** Asked on every request, so a revocation holds at once on every server. */
export async function authenticate({ store, clock }: Engine, secret: string): Promise<Identity> {
  const token = await store.accounts.tokens.byHash(hashOf(secret));
  const isExpired = token?.expiresAt && token.expiresAt <= clock().toISOString();
  const fault = !token ? "is not known here" : token.revokedAt ? "was revoked" : isExpired ? "has expired" : undefined;
  if (!token || fault)
    throw new TenaxError("unauthenticated", `The token ${fault}. An admin makes one with \`tenax token create\`.`);
  const { principal, agent, role, readOnly, admin, namespaces } = token;
  return {
    principal,
    readOnly,
    admin,
    roles: role ? [role] : [],
    agent: agent ?? undefined,
    namespaces: namespaces ?? undefined,
  };
}

export async function whoAmI(engine: Engine): Promise<WhoAmI> {
  const { principal, readOnly, rights } = engine;
  const warning = await new MissingAccess(engine).inScope({ principal, ...rights });
  return {
    principal,
    readOnly,
    admin: rights.admin,
    roles: rights.roles,
    agent: rights.agent ?? null,
    namespaces: rights.namespaces ?? null,
    ...(warning && { warning }),
    ...(rights.isAtHome && { isAtHome: true }),
  };
}
