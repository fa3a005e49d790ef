// Reads the address of a graph database.
import { TenaxError } from "../../model/errors.ts";

export interface BoltAddress {
  /** As the driver takes it. */
  url: string;
  database: string | undefined;
  login: { user: string; password: string } | { region: string } | undefined;
}

export interface GraphAddress {
  kind: "age" | "neo4j" | "neptune";
  /** Undefined for Apache AGE, which is in the store's own database. */
  bolt: BoltAddress | undefined;
}

/** An unescaped password that holds one of `/?#` would be read, and then shown, as the host or the database. */
const NEO4J = /^(?:bolt|neo4j)(?:\+s|\+ssc)?:\/\/[^/?#]+(?:\/[\w.-]*)?$/;
const NEPTUNE = /^neptune:\/\/[^/?#@]+\/?(?:\?(?:region=[a-z\d-]+|login=none))?$/;
const NEPTUNE_PORT = 8182;

const refusal = (fault: string): TenaxError => new TenaxError("invalid_config", `The graph URL ${fault}.`);

function neptuneAddress({ hostname, port, searchParams }: URL): GraphAddress {
  const host = `${hostname}:${port || NEPTUNE_PORT}`;
  const region = searchParams.get("region") ?? /\.([a-z\d-]+)\.neptune\.amazonaws\.com$/.exec(hostname)?.[1];
  const login = searchParams.has("login") || !region ? undefined : { region };
  if (!login && !searchParams.has("login"))
    throw refusal("has a host that names no AWS region. Add ?region=REGION, or ?login=none if IAM sign-in is off");
  return { kind: "neptune", bolt: { url: `bolt+s://${host}`, database: undefined, login } };
}

function neo4jAddress({ protocol, host, pathname, username, password }: URL): GraphAddress {
  const [url, database] = [`${protocol}//${host}`, pathname.slice(1) || undefined];
  const login = username ? { user: decodeURIComponent(username), password: decodeURIComponent(password) } : undefined;
  return { kind: "neo4j", bolt: { url, database, login } };
}

export function graphAddressOf(url: string, databaseUrl: string | undefined): GraphAddress {
  if (url === "age") {
    if (!databaseUrl) throw refusal('is "age", which needs a store in PostgreSQL. Give a database URL too');
    return { kind: "age", bolt: undefined };
  }
  try {
    if (NEO4J.test(url)) return neo4jAddress(new URL(url));
  } catch {
    // The error would show the password.
  }
  if (NEPTUNE.test(url) && URL.canParse(url)) return neptuneAddress(new URL(url));
  throw refusal(
    'is none of "age", bolt://USER:PASSWORD@HOST:PORT/DATABASE (or neo4j://, each with +s for TLS) and ' +
      "neptune://HOST:PORT. In a password, write / ? # @ % as %2F %3F %23 %40 %25",
  );
}
