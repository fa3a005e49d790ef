// A real model is reached only through the variables that the user names.
import { writeFiles } from "../../e2e/support/machine.ts";
import type { HeadlessHost } from "../../src/model/conversation.ts";
import type { Mind } from "./trial.ts";

/** These variables would point a host, or Tenax, at the user's own home instead of the trial's. */
const LEADS_HOME =
  /^(?:PATH|HOME|USERPROFILE|(?:TENAX|XDG)_.*|(?:CLAUDE|CODEX|GEMINI|OPENCODE)_.*(?:HOME|DIR|CONFIG|DB))$/;
/** A shorter value, such as "1", is a switch and no secret. */
const SECRET_LENGTH = 8;

export function passedOn(names: readonly string[], from: NodeJS.ProcessEnv): Record<string, string> {
  if (names.length === 0)
    throw new Error(
      "A trial has none of your logins. Name the variable that holds a key, as in --pass-env ANTHROPIC_API_KEY.",
    );
  const entries = names.map((name) => {
    if (name.includes("=")) throw new Error("--pass-env takes the name of a variable, and not its value.");
    if (LEADS_HOME.test(name)) throw new Error(`--pass-env ${name} would lead out of the trial's temporary home.`);
    if (!from[name]) throw new Error(`--pass-env names ${name}, which is not set.`);
    return [name, from[name]];
  });
  return Object.fromEntries(entries);
}

/** A host may quote its key in an error, and an agent in a reply. */
export function withoutValues<Value>(value: Value, passed: Record<string, string>): Value {
  const secrets = Object.entries(passed).filter(([, secret]) => secret.length >= SECRET_LENGTH);
  const hidden = (text: string): string =>
    secrets.reduce((left, [name, secret]) => left.replaceAll(secret, `[${name}]`), text);
  return JSON.parse(JSON.stringify(value, (_, each) => (typeof each === "string" ? hidden(each) : each)));
}

export function realModel(env: Record<string, string>, models: Partial<Record<HeadlessHost, string>>): Mind {
  return async ({ host, home }) => {
    // With an endpoint of the user's own, Gemini CLI does not go by the key alone.
    const settings = { security: { auth: { selectedType: "gemini-api-key" } } };
    if (env.GEMINI_API_KEY) writeFiles(home, { ".gemini/settings.json": JSON.stringify(settings) });
    return { env, model: models[host] };
  };
}
