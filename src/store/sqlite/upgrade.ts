import { rmSync } from "node:fs";
import { join } from "node:path";
import { TenaxError } from "../../model/errors.ts";
import type { Dialect } from "../sql/dialect.ts";
import { MIGRATIONS, migrate } from "../sql/migrate.ts";
import { backUp, backupFolderOf, backupName } from "./copies.ts";

/** Nothing can interrupt SQLite, so a caller with a deadline must not start on more than this. */
const SMALL_STORE_BYTES = 2 * 1024 * 1024;

/** The backup is made under the write lock, so it lacks no write, and only by the process that then migrates. */
export async function upgradeStore(dialect: Dialect, path: string, hasDeadline: boolean): Promise<void> {
  if (hasDeadline && (await dialect.describe()).bytes > SMALL_STORE_BYTES)
    throw new TenaxError(
      "invalid_state",
      "The store needs an upgrade that takes longer than a hook has. Run `tenax status`.",
    );
  let backup: string | undefined;
  try {
    await migrate(dialect, MIGRATIONS, async (version) => {
      const to = join(backupFolderOf(path), backupName(new Date(), `format-${version}`));
      await backUp(path, to).catch((cause: TenaxError) => {
        const message = `The store needs an upgrade, and was left as it is for want of a backup. ${cause.message}`;
        throw new TenaxError(cause.code, message, { cause });
      });
      backup = to;
    });
  } catch (error) {
    // The store is as it was, and every further attempt would add another copy to a disk that may be full.
    if (backup) rmSync(backup, { force: true });
    throw error;
  }
}
