import { Fragment, type ReactNode, useActionState, useEffect, useState } from "react";
import { messageOf } from "../../../src/model/errors.ts";
import { SIGN_IN_ROUTES } from "../../../src/model/routes.ts";
import { dropAtOnce } from "../api/cache.ts";
import { read, request } from "../api/client.ts";
import { lastRefusal, storedToken, storeToken, subscribe, useToken } from "../api/token.ts";
import { Button, Field } from "../ui/controls.tsx";
import { Alert } from "../ui/message.tsx";
import { dismiss } from "../ui/toasts.tsx";
import { endSession, SigningOut } from "./sign-out.tsx";

const codeInAddress = (): string | null => new URLSearchParams(location.hash.slice(1)).get("code");

/** The code is in the fragment, which no log or other site gets to see. */
async function redeem(code: string): Promise<void> {
  history.replaceState(null, "", location.pathname + location.search);
  const { token } = await (await request(SIGN_IN_ROUTES.signIn, { body: { code }, token: null })).json();
  const me = storedToken() ? await read("whoAmI", {}).catch(() => undefined) : undefined;
  // Another token would start the other tabs afresh, and lose what is being typed there.
  if (me?.isAtHome) await endSession(token);
  else storeToken(token);
}

// Outside React, so that nothing of one token's is left by the time that the page is drawn for the next.
let current = storedToken();
subscribe(() => {
  if (storedToken() === current) return;
  current = storedToken();
  dropAtOnce();
  dismiss(() => true);
});

async function signIn(_: string, form: FormData): Promise<string> {
  const token = String(form.get("token")).trim();
  if (!/^[!-~]+$/.test(token)) return "That is not a token. One starts with tnx_, and has no spaces.";
  return read("whoAmI", {}, { token }).then(() => storeToken(token) ?? "", messageOf);
}

function SignIn({ trouble }: { trouble: string }): ReactNode {
  const [refusal, submit, isPending] = useActionState(signIn, "");
  return (
    <main className="sign-in">
      <form className="card stack" action={submit}>
        <img src="/dashboard/icon.svg" alt="" width={44} height={44} />
        <h1>Sign in to Tenax</h1>
        <p className="muted">
          On your own machine, <code>tenax ui</code> signs you in. On a team's server, paste a token from{" "}
          <code>tenax token create</code>.
        </p>
        <Field label="Token">
          <input name="token" type="password" autoComplete="off" placeholder="tnx_…" required />
        </Field>
        <Alert text={refusal || trouble} />
        <Button kind="primary" type="submit" disabled={isPending}>
          Sign in
        </Button>
      </form>
    </main>
  );
}

export function SignedIn({ children }: { children: ReactNode }): ReactNode {
  const token = useToken();
  const [isRedeeming, setRedeeming] = useState(codeInAddress() !== null);
  const [trouble, setTrouble] = useState("");
  useEffect(() => {
    const takeCode = (): void => {
      const code = codeInAddress();
      if (code === null) return;
      void redeem(code)
        .then(() => "", messageOf)
        .then(setTrouble)
        .finally(() => setRedeeming(false));
    };
    takeCode();
    window.addEventListener("hashchange", takeCode);
    return () => window.removeEventListener("hashchange", takeCode);
  }, []);
  if (isRedeeming) return null;
  if (token) return <Fragment key={token}>{children}</Fragment>;
  return (
    <SigningOut>
      <SignIn trouble={lastRefusal() || trouble} />
    </SigningOut>
  );
}
