// The one way from an issue's, an agent's or a command's words to the store and to GitHub.
import { storable } from "../../text/machine-text.ts";
import { REDACTED, redact } from "../../text/redact.ts";
import { isSecretField } from "../../text/secrets.ts";
import type { Site } from "./site.ts";

/** A shorter value is more likely a word that the text has for other reasons. */
const SHORTEST_SECRET = 8;
/** Refusing a push costs more than a redaction, and a test database's password is often a word such as "postgres". */
const SHORTEST_REFUSED = 12;
const CREDENTIALS_FILE =
  /(?:^|\/)(?:\.env(?:\.(?!example|sample|template|test)[\w.]+)?|\.envrc|\.npmrc|\.pypirc|\.netrc|credentials(?:\.json)?|id_[a-z\d]+)$/i;

/** The environment's own secrets are known by their value, whatever they look like. */
function secretsOf({ engine }: Site): string[] {
  return Object.entries(engine.config.env).flatMap(([name, value = ""]) =>
    isSecretField(name) && name !== "PWD" && name !== "OLDPWD" && value.length >= SHORTEST_SECRET ? value : [],
  );
}

/** Code and tests are full of made-up passwords, so a secret's shape counts only in a file that is meant for them. */
export async function holdsSecret(site: Site, path: string, text: string): Promise<boolean> {
  if (secretsOf(site).some((secret) => secret.length >= SHORTEST_REFUSED && text.includes(secret))) return true;
  return CREDENTIALS_FILE.test(path) && (await redact(text)) !== text;
}

/** Removes secrets and local paths. */
export function clean(site: Site, text: string): Promise<string> {
  const known = secretsOf(site).reduce((rest, secret) => rest.replaceAll(secret, REDACTED), storable(text));
  const [first, ...afterFolder] = known.split(site.folder);
  return redact(first + afterFolder.map((rest) => rest.replace(/^(?:[\\/]issue-\d+)?/, ".")).join(""));
}
