// Logging in with a cloud's short-lived token: `login=aws`, `gcp` or `azure` in the URL.
import pg from "pg";
import { TenaxError } from "../../model/errors.ts";
import { databaseTokens } from "../../providers/cloud/database-tokens.ts";
import { isCloud } from "../../providers/cloud/variables.ts";

const refusal = (fault: string): TenaxError => new TenaxError("invalid_config", `The database URL ${fault}.`);

/** The token is sent as it is, and may open more than the database, so only a verified server may have it. */
export function withVerifiedTls(url: string): string {
  const [address = "", query] = url.split(/\?(.*)/s);
  const options = new URLSearchParams(query);
  if (/\/\/[^/]*:[^/]+@/.test(address) || options.has("password"))
    throw refusal("has both a password and login=. Remove one of them");
  const mode = options.get("sslmode") ?? "verify-full";
  if (!["prefer", "require", "verify-ca", "verify-full"].includes(mode))
    throw refusal("has an sslmode that would expose the token of login=. Use sslmode=verify-full");
  options.set("sslmode", mode === "verify-ca" ? mode : "verify-full");
  return `${address}?${options}`;
}

/** A client that asks for a token at each new connection. One that is open outlives its token. */
export async function tokenClient(login: string, connectionString: string): Promise<typeof pg.Client> {
  if (!isCloud(login)) throw refusal("has an unknown login=. Give aws, gcp or azure");
  const { user = "", host, port } = new pg.Client({ connectionString });
  const password = await databaseTokens(login, { user, host, port });
  // Finding the credentials can take longer than a connection may.
  await password();
  return class extends pg.Client {
    constructor(config?: string | pg.ClientConfig) {
      super(config);
      // Given in the config, it would lose to the URL's empty one.
      Object.assign(this, { password });
      // When there is no token, `pg` leaves the socket open.
      this.connection.once("error", () => this.connection.stream.destroy());
    }
  };
}
