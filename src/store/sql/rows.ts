import type { SelectQueryBuilder } from "kysely";

export async function countOf<Tables, Table extends keyof Tables>(
  query: SelectQueryBuilder<Tables, Table, object>,
): Promise<number> {
  const rows = await query.select((eb) => eb.fn.countAll().as("count")).execute();
  // PostgreSQL's driver gives a count as a string.
  return Number((rows[0] as { count: number | string }).count);
}

export function withoutNamespace<Row extends { namespaceId: string }>({
  namespaceId,
  ...rest
}: Row): Omit<Row, "namespaceId"> {
  return rest;
}
