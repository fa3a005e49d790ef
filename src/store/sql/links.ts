import type { Link } from "../../model/link.ts";
import type { LinkReader, LinkWriter } from "../store.ts";
import type { ChangeLog } from "./changes.ts";
import type { Scope } from "./dialect.ts";
import { countOf, withoutNamespace } from "./rows.ts";

export class SqlLinks implements LinkReader {
  protected readonly scope: Scope;

  constructor(scope: Scope) {
    this.scope = scope;
  }

  protected rows() {
    return this.scope.db.selectFrom("links").where("namespaceId", "=", this.scope.namespaceId);
  }

  async touching(memoryIds: readonly string[]): Promise<Link[]> {
    const by = (end: "source" | "target") => this.rows().selectAll().where(this.scope.dialect.among(end, memoryIds));
    return (await by("source").union(by("target")).orderBy("id").execute()).map(withoutNamespace);
  }

  count(): Promise<number> {
    return countOf(this.rows());
  }
}

export class SqlLinkWriter extends SqlLinks implements LinkWriter {
  readonly #log: ChangeLog;

  constructor(scope: Scope, log: ChangeLog) {
    super(scope);
    this.#log = log;
  }

  async add(link: Link): Promise<Link> {
    const { db, namespaceId } = this.scope;
    const { source, target, type } = link;
    const existing = await this.rows()
      .selectAll()
      .where((eb) => eb.and({ source, target, type }))
      .executeTakeFirst();
    if (existing) return withoutNamespace(existing);
    await db
      .insertInto("links")
      .values({ ...link, namespaceId })
      .execute();
    await this.#log.record("link", link.id, "added");
    return link;
  }
}
