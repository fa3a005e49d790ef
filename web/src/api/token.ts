// The token is kept in this origin's storage, not in a cookie: on localhost, cookies go to every port.
import { useSyncExternalStore } from "react";

const KEY = "tenax.token";
const listeners = new Set<() => void>();

export const storedToken = (): string | null => localStorage.getItem(KEY);

let refusal = "";

/** What the server said of the token that it last refused, until there is another. */
export const lastRefusal = (): string => refusal;

export function storeToken(token: string | null, refusedWith = ""): void {
  refusal = refusedWith;
  if (token === null) localStorage.removeItem(KEY);
  else localStorage.setItem(KEY, token);
  for (const listener of listeners) listener();
}

export function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  window.addEventListener("storage", listener);
  return () => {
    listeners.delete(listener);
    window.removeEventListener("storage", listener);
  };
}

export const useToken = (): string | null => useSyncExternalStore(subscribe, storedToken);
