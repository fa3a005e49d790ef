import type { EntityType } from "../../model/graph.ts";
import { fold } from "../../text/terms.ts";
import type { EntityReader, EntityWriter } from "../store.ts";
import type { ChangeLog } from "./changes.ts";
import type { Scope } from "./dialect.ts";
import { Repository } from "./repository.ts";

export class SqlEntities extends Repository implements EntityReader {
  #mentions() {
    return this.scope.db
      .selectFrom("labels")
      .crossJoin("memories")
      .whereRef("memories.id", "=", "labels.memoryId")
      .where("labels.namespaceId", "=", this.scope.namespaceId)
      .where("kind", "=", "entity")
      .where("status", "=", "active");
  }

  async top(type: EntityType | undefined, limit: number): ReturnType<EntityReader["top"]> {
    // The vaguest type, "name", sorts before those that a name's context can give it.
    const rows = await this.#mentions()
      .select(({ fn }) => [fn.min("name").as("name"), fn.max("labels.type").as("type"), fn.countAll().as("mentions")])
      .groupBy("folded")
      .$if(type !== undefined, (query) => query.having(({ fn }) => fn.max("labels.type"), "=", type ?? null))
      .orderBy("mentions", "desc")
      .orderBy("folded")
      .limit(limit)
      .execute();
    return rows.map((row) => ({ name: row.name, type: row.type ?? "name", mentions: Number(row.mentions) }));
  }

  async mentioning(name: string, limit: number): Promise<string[]> {
    const query = this.#mentions().select("memoryId").where("folded", "=", fold(name));
    return (await query.orderBy("memoryId", "desc").limit(limit).execute()).map(({ memoryId }) => memoryId);
  }

  async aliases(): Promise<Map<string, string>> {
    const { db, namespaceId } = this.scope;
    const rows = await db
      .selectFrom("aliases")
      .select(["alias", "entity"])
      .where("namespaceId", "=", namespaceId)
      .execute();
    return new Map(rows.map(({ alias, entity }) => [alias, entity]));
  }
}

export class SqlEntityWriter extends SqlEntities implements EntityWriter {
  readonly #log: ChangeLog;

  constructor(scope: Scope, log: ChangeLog) {
    super(scope);
    this.#log = log;
  }

  async alias(alias: string, entity: string): Promise<void> {
    const { db, namespaceId } = this.scope;
    const redirected = [...(await this.aliases())]
      .filter(([, name]) => fold(name) === fold(alias))
      .map(([other]) => other);
    await db
      .insertInto("aliases")
      .values([fold(alias), ...redirected].map((each) => ({ namespaceId, alias: each, entity })))
      .onConflict((conflict) => conflict.columns(["namespaceId", "alias"]).doUpdateSet({ entity }))
      .execute();
    await this.#log.record("namespace", namespaceId, "updated");
  }
}
