// Finds words by scanning a text, for the stop words that the index leaves out.
import { type Expression, type SqlBool, sql } from "kysely";
import type { Word } from "../store.ts";
import type { Dialect } from "./dialect.ts";

/** Stop words are English, so the letters that can go on from one are Latin. */
const BOUNDARY = "[^0-9A-Za-zÀ-ɏ]";

export function holdsWord(dialect: Dialect, columns: readonly string[], word: Word): Expression<SqlBool> {
  const joined = sql.join(
    columns.map((column) => sql.ref(column)),
    sql` || ' ' || `,
  );
  const text = sql`(' ' || ${word.keepsCase ? joined : sql`lower(${joined})`} || ' ')`;
  // SQL's lower() may change only ASCII letters.
  const letters = word.keepsCase ? word.letters : word.letters.replace(/[A-Z]/g, (letter) => letter.toLowerCase());
  const pattern = BOUNDARY + letters + (word.isPrefix ? "" : BOUNDARY);
  // LIKE is several times as quick, and rules out most texts. A word holds neither of its wildcards.
  return sql`(${text} like ${`%${letters}%`} and ${dialect.holds(text, pattern)})`;
}
