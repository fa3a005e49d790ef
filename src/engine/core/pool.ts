// Apart from open.ts, whose declarations are public and so must not need the types of `pg`.
import type { Pool } from "pg";

/** Connections of their own to the store's PostgreSQL. */
export async function openPool(url: string, size: number): Promise<Pool> {
  return (await import("../../store/postgres/open.ts")).poolLoggingIn(url, size);
}
