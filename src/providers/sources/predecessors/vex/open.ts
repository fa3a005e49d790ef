import { join } from "node:path";
import { TenaxError } from "../../../../model/errors.ts";
import type { Opener } from "../../source.ts";
import { headOf, isFile } from "../head.ts";
import { Scratch } from "../scratch.ts";
import { itemsIn } from "./records.ts";
import { stagedTables } from "./tables.ts";

const PLAIN = /^(?:\xef\xbb\xbf)?\s*(?:--\r?\n)?-- PostgreSQL database (?:cluster )?dump\r?\n/;
/** The custom format, a directory's table of contents, or a tar file that begins with one. */
const ARCHIVE = /^(?:PGDMP|toc\.dat\0)/;

export const openVexDump: Opener = async (path) => {
  const file = [path, join(path, "toc.dat")].find(isFile);
  const head = file ? headOf(file) : "";
  if (ARCHIVE.test(head)) {
    throw new TenaxError(
      "invalid_input",
      `${path} is an archive of pg_dump. Run \`pg_restore -f dump.sql\` on it, and import dump.sql.`,
    );
  }
  if (file !== path || !PLAIN.test(head)) return undefined;
  const scratch = new Scratch();
  try {
    const tables = await stagedTables(path, scratch);
    return {
      format: "Vex Memory dump",
      async *items() {
        yield* itemsIn(tables, scratch.map());
      },
      close: () => scratch.close(),
    };
  } catch (error) {
    await scratch.close();
    throw error;
  }
};
