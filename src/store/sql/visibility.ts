// Who sees what within a namespace, as SQL. Every repository's base query carries one of these conditions.
import { type Expression, type RawBuilder, type SqlBool, sql } from "kysely";
import type { Viewer } from "../accounts.ts";
import type { Scope } from "./dialect.ts";

type Condition = RawBuilder<SqlBool>;
type Viewed = Pick<Scope, "namespaceId"> & { viewer: Viewer };

function owns({ namespaceId, viewer }: Viewed): Condition {
  return viewer.admin
    ? sql`true`
    : sql`exists (select 1 from namespaces where namespaces.id = ${namespaceId} and owner = ${viewer.principal})`;
}

export function mayWrite(scope: Viewed): Condition {
  return sql`(${owns(scope)} or exists (select 1 from grants where grants.namespace_id = ${scope.namespaceId}
    and grants.principal = ${scope.viewer.principal} and permission = 'write'))`;
}

/** Of a row of `memories` under the given name. An author always sees their own. */
export function seesMemory(scope: Viewed, table: string): Condition {
  const { principal, agent, seesSystem } = scope.viewer;
  const visibility = sql.ref(`${table}.visibility`);
  const byAgent =
    agent === undefined
      ? sql`true`
      : sql`(${visibility} = 'personal' or coalesce(${sql.ref(`${table}.agent`)}, '') = ${agent})`;
  return sql`(${visibility} = 'public' or (${sql.ref(`${table}.principal`)} = ${principal} and ${byAgent})
    or (${visibility} = 'team' and ${mayWrite(scope)})
    or (${visibility} = 'system' and ${seesSystem ? owns(scope) : sql`false`}))`;
}

export function seesTurn({ viewer }: Viewed, table: string): Condition {
  return sql`(${sql.ref(`${table}.shared`)} = 1 or ${sql.ref(`${table}.principal`)} = ${viewer.principal})`;
}

/** A handoff that capture drafted quotes the session's turns, and is as private as they are. */
export function seesSession({ viewer }: Viewed, table: string): Condition {
  return sql`(${sql.ref(`${table}.principal`)} = ${viewer.principal} or coalesce(${sql.ref(`${table}.trace`)}, '') not like '%"drafted":true%')`;
}

export function isOwn({ viewer }: Viewed, table: string): Condition {
  return sql`${sql.ref(`${table}.principal`)} = ${viewer.principal}`;
}

export function seesLink(scope: Viewed, table: string): Condition {
  return namesNothingHidden([`${table}.source`, `${table}.target`], "memories")(scope, table);
}

export function seesConflict(scope: Viewed, table: string): Condition {
  return namesNothingHidden([`${table}.older`, `${table}.newer`], "memories")(scope, table);
}

const TESTS = {
  memories: seesMemory,
  turns: seesTurn,
  sessions: seesSession,
  links: seesLink,
  conflicts: seesConflict,
};

/** That none of the columns holds the id of a hidden record of these tables. */
export function namesNothingHidden(
  columns: string[],
  ...tables: (keyof typeof TESTS)[]
): (scope: Viewed, outer: string) => Condition {
  return (scope, outer) => {
    const alias = `${outer}_named`;
    const tests = tables.flatMap((table) =>
      columns.map(
        (column) => sql`not exists (select 1 from ${sql.table(table)} as ${sql.table(alias)}
        where ${sql.ref(`${alias}.id`)} = ${sql.ref(column)} and not ${TESTS[table](scope, alias)})`,
      ),
    );
    return sql`(${sql.join(tests, sql` and `)})`;
  };
}

/** A purged record has no row to decide who sees its changes, so the purge's own change decides. */
export function survivesPurge({ namespaceId, viewer }: Viewed, table: string): Condition {
  return sql`not exists (select 1 from changes as purges
    where purges.namespace_id = ${namespaceId} and purges.record_id = ${sql.ref(`${table}.recordId`)}
      and purges.reason = 'purged-private'
      and (purges.principal <> ${viewer.principal} or purges.record_type in ('link', 'conflict')))`;
}

/** The query with the condition added, when the scope has a viewer. */
export function viewed<Query extends { where(condition: Expression<SqlBool>): Query }>(
  { namespaceId, viewer }: Scope,
  query: Query,
  condition: (scope: Viewed, table: string) => Condition,
  table = "row",
): Query {
  return viewer ? query.where(condition({ namespaceId, viewer }, table)) : query;
}
