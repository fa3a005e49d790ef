// Signing in to the dashboard: one-time codes, and the sessions that they open. They are not in the store, which any
// token marks as shared, to every hook's cost.
import { createHash, createHmac, randomBytes, timingSafeEqual } from "node:crypto";
import { existsSync } from "node:fs";
import { DAY_MS, toIso } from "../../text/dates.ts";
import { dashboardFile, namesStarting, readPrivate, removePrivate, writePrivate } from "./private-files.ts";

const CODE_MINUTES = 2;
const PREFIX = "sign-in-";
export const SIGN_IN_MS = 30 * DAY_MS;

export const randomKey = (): string => randomBytes(32).toString("base64url");

function signature(key: string, purpose: "code" | "proof", text: string): string {
  return createHmac("sha256", key).update(`${purpose}:${text}`).digest("base64url");
}

/** Proves that a server has the key, without revealing it. */
export const proofOf = (key: string, challenge: string): string => signature(key, "proof", challenge);

function codeOf(key: string, expiry: number, nonce: string): string {
  return `${expiry}.${nonce}.${signature(key, "code", `${expiry}.${nonce}`)}`;
}

export function linkTo(url: string, key: string, now = Date.now()): string {
  return `${url}/dashboard/#code=${codeOf(key, now + CODE_MINUTES * 60_000, randomBytes(6).toString("base64url"))}`;
}

/** Returns a function that checks a code. Each code is valid once. */
export function redeemer(key: string): (code: string, now: number) => boolean {
  const spent = new Map<string, number>();
  return (code, now) => {
    for (const [old, expiry] of spent) if (expiry <= now) spent.delete(old);
    const [expiry = "", nonce = ""] = code.split(".", 2);
    const [given, signed] = [Buffer.from(code), Buffer.from(codeOf(key, Number(expiry), nonce))];
    const isGood = given.length === signed.length && timingSafeEqual(given, signed) && Number(expiry) > now;
    if (!isGood || spent.has(code)) return false;
    spent.set(code, Number(expiry));
    return true;
  };
}

const nameOf = (token: string): string => PREFIX + createHash("sha256").update(token).digest("hex");

function isCurrent(home: string, name: string, now: Date): boolean {
  // Every request with any token comes here, and a failed read would build an error.
  return existsSync(dashboardFile(home, name)) && (readPrivate(home, name) ?? "") > now.toISOString();
}

export function isSignedIn(home: string, token: string, now: Date): boolean {
  return isCurrent(home, nameOf(token), now);
}

export function signIn(home: string, now: Date): { token: string; expiresAt: string } {
  for (const name of namesStarting(home, PREFIX)) if (!isCurrent(home, name, now)) removePrivate(home, name);
  const [token, expiresAt] = [`tnx_${randomKey()}`, toIso(now.getTime() + SIGN_IN_MS)];
  writePrivate(home, nameOf(token), expiresAt);
  return { token, expiresAt };
}

/** False for a token that did not come from a sign-in link. */
export function signOut(home: string, token: string): boolean {
  const wasIn = existsSync(dashboardFile(home, nameOf(token)));
  if (wasIn) removePrivate(home, nameOf(token));
  return wasIn;
}

export function signOutAll(home: string): void {
  for (const name of namesStarting(home, PREFIX)) removePrivate(home, name);
}
