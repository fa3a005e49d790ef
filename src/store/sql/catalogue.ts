import { sql } from "kysely";
import type { Grant } from "../../model/access.ts";
import type { Author } from "../../model/change.ts";
import type { Checkout, Namespace, NamespaceState } from "../../model/namespace.ts";
import type { Catalogue, NamespaceEditor } from "../store.ts";
import { ChangeLog } from "./changes.ts";
import { executeCompiled } from "./compiled.ts";
import type { Database, Dialect, Scope } from "./dialect.ts";
import { carryTombstones } from "./erasure.ts";
import { PREFETCH } from "./prefetch.ts";
import { NAMESPACED_TABLES, type Tables } from "./tables.ts";

function toNamespace(row: Tables["namespaces"]): Namespace {
  return { ...row, stack: JSON.parse(row.stack), state: JSON.parse(row.state), sealed: row.sealed === 1 };
}

export class SqlCatalogue implements Catalogue {
  readonly #db: Database;
  readonly #dialect: Dialect;

  constructor(db: Database, dialect: Dialect) {
    this.#db = db;
    this.#dialect = dialect;
  }

  #rows() {
    return this.#db.selectFrom("namespaces").selectAll("namespaces");
  }

  async all(): Promise<Namespace[]> {
    return (await this.#rows().orderBy("name").execute()).map(toNamespace);
  }

  async countVectors(model: string): Promise<number> {
    // Naming the namespaces lets the index on them be used.
    const { rows } = await sql<{ count: number | string }>`select count(*) as count from vectors
      where namespace_id in (select id from namespaces) and model = ${model}`.execute(this.#db);
    return Number(rows[0]?.count);
  }

  async reachable(principal: string, admin: boolean): ReturnType<Catalogue["reachable"]> {
    const granted = this.#db.selectFrom("grants").where("principal", "=", principal);
    const theirs = this.#rows().where((eb) =>
      eb("owner", "=", principal).or("id", "in", granted.select("namespaceId")),
    );
    const rows = await (admin ? this.#rows() : theirs).orderBy("name").orderBy("owner").modifyEnd(PREFETCH).execute();
    const isOwner = ({ owner }: { owner: string }): boolean => admin || owner === principal;
    const writable = rows.every(isOwner)
      ? []
      : await granted.select("namespaceId").where("permission", "=", "write").modifyEnd(PREFETCH).execute();
    const ids = new Set(writable.map(({ namespaceId }) => namespaceId));
    return rows.map((row) => ({
      ...toNamespace(row),
      access: isOwner(row) ? "own" : ids.has(row.id) ? "write" : "read",
    }));
  }

  grants(namespaceId: string): Promise<Grant[]> {
    const grants = this.#db.selectFrom("grants").select(["principal", "permission", "grantedBy", "grantedAt"]);
    return grants.where("namespaceId", "=", namespaceId).orderBy("principal").orderBy("permission").execute();
  }

  revoke(namespaceId: string, principal: string, permission: Grant["permission"], author: Author): Promise<void> {
    return this.#dialect.locked(namespaceId, async (db) => {
      const held = db.deleteFrom("grants").where((eb) => eb.and({ namespaceId, principal }));
      const removed = await (permission === "read" ? held : held.where("permission", "=", permission))
        .returningAll()
        .executeTakeFirst();
      if (!removed) return;
      // Writing included reading. That keeps its date, which decides how much history its holder sees.
      if (permission === "write") {
        const reading = db.insertInto("grants").values({ ...removed, permission: "read" });
        await reading.onConflict((conflict) => conflict.doNothing()).execute();
      }
      const log = new ChangeLog({ db, dialect: this.#dialect, namespaceId }, author);
      await log.record("namespace", namespaceId, "updated");
    });
  }

  async named(owner: string, names: readonly string[]): Promise<Namespace[]> {
    const named = () => this.#rows().where("owner", "=", owner).where("name", "in", names).modifyEnd(PREFETCH);
    return (await executeCompiled({ db: this.#db }, ["catalogue.named", owner, names], named)).map(toNamespace);
  }

  async byId(id: string): Promise<Namespace | undefined> {
    return (await this.#rows().where("id", "=", id).modifyEnd(PREFETCH).execute()).map(toNamespace)[0];
  }

  async holderOfMemory(memoryId: string): Promise<Namespace | undefined> {
    const holders = this.#rows().innerJoin("memories", "memories.namespaceId", "namespaces.id");
    return (await holders.where("memories.id", "=", memoryId).execute()).map(toNamespace)[0];
  }

  async importedAs(importedId: string): Promise<string[]> {
    const found = this.#db.selectFrom("memories").select("id").where("importedId", "=", importedId);
    return (await found.execute()).map(({ id }) => id).sort();
  }

  async create(namespace: Namespace, author: Author | undefined): Promise<Namespace> {
    await this.#dialect.locked(namespace.id, async (db) => {
      const created = await db
        .insertInto("namespaces")
        .values({
          ...namespace,
          stack: JSON.stringify(namespace.stack),
          state: JSON.stringify(namespace.state),
          sealed: Number(namespace.sealed),
        })
        .onConflict((conflict) => conflict.columns(["owner", "name"]).doNothing())
        .returning("id")
        .executeTakeFirst();
      const log = author && new ChangeLog({ db, dialect: this.#dialect, namespaceId: namespace.id }, author);
      if (created) await log?.record("namespace", namespace.id, "added");
    });
    return (await this.named(namespace.owner, [namespace.name]))[0] as Namespace;
  }

  checkouts(owner: string): Promise<Checkout[]> {
    return executeCompiled({ db: this.#db }, ["catalogue.checkouts", owner], () =>
      this.#db
        .selectFrom("checkouts")
        .innerJoin("namespaces", "namespaces.id", "checkouts.namespaceId")
        .selectAll("checkouts")
        .where("owner", "=", owner)
        .orderBy("path")
        .modifyEnd(PREFETCH),
    );
  }
}

export class SqlNamespaceEditor implements NamespaceEditor {
  readonly #scope: Scope;
  readonly #log: ChangeLog;

  constructor(scope: Scope, log: ChangeLog) {
    this.#scope = scope;
    this.#log = log;
  }

  async update({ stack, sealed, ...texts }: Parameters<NamespaceEditor["update"]>[0]): Promise<void> {
    const { db, namespaceId } = this.#scope;
    if (texts.name) {
      const before = db.selectFrom("namespaces").selectAll().where("id", "=", namespaceId);
      const { name, state } = toNamespace(await before.executeTakeFirstOrThrow());
      await this.remember({ formerNames: [...new Set([...(state.formerNames ?? []), name])] });
      // They joined it by its old name, and may use the new one for something else.
      const grantees = db.selectFrom("grants").select("principal").where("namespaceId", "=", namespaceId);
      for (const { principal } of await grantees.execute()) await this.setJoined(principal, false);
      await carryTombstones(db, namespaceId, texts.name);
    }
    await db
      .updateTable("namespaces")
      .set({
        ...texts,
        stack: stack && JSON.stringify(stack),
        sealed: sealed === undefined ? undefined : Number(sealed),
        updatedAt: this.#log.author.at,
      })
      .where("id", "=", namespaceId)
      .execute();
    await this.#log.record("namespace", namespaceId, "updated");
  }

  remember(changes: NamespaceState): Promise<void> {
    return this.#changeState(() => changes);
  }

  setJoined(principal: string, hasJoined: boolean): Promise<void> {
    return this.#changeState(({ invited = [] }) => ({
      invited: [...invited.filter((other) => other !== principal), ...(hasJoined ? [] : [principal])],
    }));
  }

  async #changeState(changesTo: (state: NamespaceState) => NamespaceState): Promise<void> {
    const { db, namespaceId } = this.#scope;
    const row = await db
      .selectFrom("namespaces")
      .select("state")
      .where("id", "=", namespaceId)
      .executeTakeFirstOrThrow();
    const before: NamespaceState = JSON.parse(row.state);
    const state = JSON.stringify({ ...before, ...changesTo(before) });
    await db.updateTable("namespaces").set({ state }).where("id", "=", namespaceId).execute();
  }

  async grant(principal: string, permission: Grant["permission"]): Promise<void> {
    const { db, namespaceId } = this.#scope;
    const { principal: grantedBy, at: grantedAt } = this.#log.author;
    const insert = db.insertInto("grants").values({ namespaceId, principal, permission, grantedBy, grantedAt });
    if (
      await insert
        .onConflict((conflict) => conflict.doNothing())
        .returning("principal")
        .executeTakeFirst()
    )
      await this.#log.record("namespace", namespaceId, "updated");
  }

  async remove(): Promise<void> {
    const { db, namespaceId } = this.#scope;
    await (await this.#scope.dialect.space()).dropKeywords(this.#scope);
    await this.#scope.dialect.vectors.clear(this.#scope);
    for (const table of NAMESPACED_TABLES) await db.deleteFrom(table).where("namespaceId", "=", namespaceId).execute();
    await db.deleteFrom("namespaces").where("id", "=", namespaceId).execute();
  }

  checkouts(): Promise<Checkout[]> {
    const { db, namespaceId } = this.#scope;
    return db.selectFrom("checkouts").selectAll().where("namespaceId", "=", namespaceId).execute();
  }

  async bind(checkout: Omit<Checkout, "namespaceId">): Promise<void> {
    const { db, namespaceId } = this.#scope;
    const row = { ...checkout, namespaceId };
    await db
      .insertInto("checkouts")
      .values(row)
      .onConflict((conflict) => conflict.column("mark").doUpdateSet(row))
      .execute();
    await this.#log.record("namespace", namespaceId, "updated");
  }
}
