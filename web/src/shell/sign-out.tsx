// The page forgets its token at once, but signing out is complete only when the server has ended the session too.
import { type ReactNode, useEffect, useState } from "react";
import { SIGN_IN_ROUTES } from "../../../src/model/routes.ts";
import { ApiError, isPassing, request } from "../api/client.ts";
import { storedToken, storeToken } from "../api/token.ts";
import { Alert, Message } from "../ui/message.tsx";

/** In the tab's own storage, so that it outlasts a reload but not the tab. */
const ENDING = "tenax.ending";
const ANSWER_MS = 5000;
const RETRY_MS = 2000;

export function signOut(): void {
  sessionStorage.setItem(ENDING, storedToken() ?? "");
  storeToken(null);
}

/** False when it has to be tried again. */
export function endSession(token: string): Promise<boolean> {
  return request(SIGN_IN_ROUTES.signOut, { body: {}, token, signal: AbortSignal.timeout(ANSWER_MS) }).then(
    () => true,
    (error) => error instanceof ApiError && !isPassing(error),
  );
}

/** Stands in for its children while a session has yet to be ended. */
export function SigningOut({ children }: { children: ReactNode }): ReactNode {
  const [[token, setToken], [failures, setFailures]] = [useState(sessionStorage.getItem(ENDING)), useState(0)];
  useEffect(() => {
    const attempt = async (): Promise<void> => {
      if (!token) return;
      if (!(await endSession(token))) return setFailures(failures + 1);
      sessionStorage.removeItem(ENDING);
      setToken(null);
    };
    const timer = setTimeout(attempt, failures > 0 ? RETRY_MS : 0);
    return () => clearTimeout(timer);
  }, [token, failures]);
  if (!token) return children;
  return (
    <main className="sign-in">
      <div className="card stack">
        <h1>{failures > 0 ? "Not signed out yet" : "Signing out"}</h1>
        {failures > 0 && (
          <>
            <Alert text="The server does not answer, so your token may still work." />
            <p className="muted">
              <Message text="Keep this tab open, and it will finish when the server is back. If that runs on this machine, start it with `tenax ui`." />
            </p>
          </>
        )}
      </div>
    </main>
  );
}
