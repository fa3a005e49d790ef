// Makes a store as the first release left it: its schema, with the rows of a store that the current program wrote.
import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { loadBinding } from "../src/providers/system/sqlite.ts";
import { MIGRATIONS, migrate } from "../src/store/sql/migrate.ts";
import { scalarOf, withAttached } from "../src/store/sqlite/copies.ts";
import { sqliteDialect } from "../src/store/sqlite/dialect.ts";
import { kyselyOver } from "../src/store/sqlite/driver.ts";
import { refillKeywords } from "../src/store/sqlite/repair.ts";

export async function writeFirstFormat(from: string, to: string): Promise<void> {
  mkdirSync(dirname(to), { recursive: true });
  const db = kyselyOver(new (loadBinding().DatabaseSync)(to), to, 1000);
  await migrate(sqliteDialect(db, to), MIGRATIONS.slice(0, 1));
  withAttached({ current: from, first: to }, false, (connection) => {
    const tables =
      "select name from pragma_table_list where schema = 'first' and type = 'table' and name not like 'sqlite%'";
    for (const { name } of connection.prepare(tables).all() as { name: string }[]) {
      const columns = scalarOf(
        connection,
        `select group_concat('"' || name || '"') from pragma_table_info('${name}', 'first')`,
      );
      connection.exec(`insert into first.${name} select ${columns} from current.${name}`);
    }
  });
  await db.transaction().execute(refillKeywords);
  await db.destroy();
}
