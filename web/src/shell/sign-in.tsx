import { type ReactNode, useActionState, useEffect, useState } from "react";
import { messageOf } from "../../../src/model/errors.ts";
import { SIGN_IN_ROUTES } from "../../../src/model/routes.ts";
import { call, request } from "../api/client.ts";
import { queries } from "../api/hooks.ts";
import { storedToken, storeToken, useToken } from "../api/token.ts";
import { Button, Field } from "../ui/controls.tsx";

const codeInAddress = (): string | null => new URLSearchParams(location.hash.slice(1)).get("code");

/** The code is in the fragment, which no log or other site gets to see. */
async function redeem(code: string): Promise<void> {
  history.replaceState(null, "", location.pathname + location.search);
  storeToken((await (await request(SIGN_IN_ROUTES.signIn, { body: { code }, token: null })).json()).token);
}

/** The page forgets the token first, so that nothing is sent with it once it has ended. */
export function signOut(): void {
  const token = storedToken();
  storeToken(null);
  // If the server is unreachable, the token stays valid until it expires.
  void request(SIGN_IN_ROUTES.signOut, { body: {}, token }).catch(() => {});
}

async function signIn(_: string, form: FormData): Promise<string> {
  const token = String(form.get("token")).trim();
  if (!/^[!-~]+$/.test(token)) return "That is not a token. One starts with tnx_, and has no spaces.";
  return call("whoAmI", {}, { token }).then(() => storeToken(token) ?? "", messageOf);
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
        {(refusal || trouble) && (
          <p className="danger" role="alert">
            {refusal || trouble}
          </p>
        )}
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
  // Clear the cache, so that the next person sees none of this one's data.
  useEffect(() => () => void (token && queries.resetQueries()), [token]);
  if (isRedeeming) return null;
  return token ? children : <SignIn trouble={trouble} />;
}
