// Finds words by scanning a text, for the stop words that the index leaves out.
import { type Expression, type SqlBool, sql } from "kysely";
import type { Word } from "../store.ts";
import type { Dialect } from "./dialect.ts";

/** Stop words are English, so the letters that can go on from one are Latin. */
const BOUNDARY = "[^0-9A-Za-zÀ-ɏ]";

function patternOf({ letters, isPrefix, keepsCase }: Word): string {
  const classes = [...letters].map((letter) => `[${keepsCase ? letter : letter.toLowerCase() + letter.toUpperCase()}]`);
  return `${BOUNDARY}${classes.join("")}${isPrefix ? "" : BOUNDARY}`;
}

export function holdsWord(dialect: Dialect, columns: readonly string[], word: Word): Expression<SqlBool> {
  const text = sql.join(
    columns.map((column) => sql.ref(column)),
    sql` || ' ' || `,
  );
  return dialect.holds(sql`(' ' || ${text} || ' ')`, patternOf(word));
}
