// Inputs and results of import and export.
import * as z from "zod/mini";
import { lazy } from "../util/lazy.ts";
import * as field from "./fields.ts";
import { LIMITS } from "./limits.ts";

const EXPORT_FORMATS = ["json", "md", "csv"] as const;

/** As a path, this stands for the process's standard output. */
export const STDOUT = "-";

export const ExportInput = lazy(() =>
  z.strictObject({
    path: field.about(`The file to write, or "${STDOUT}" for standard output`, field.text(LIMITS.pathBytes)),
    namespace: field.optional("Only this project. Default: everything", field.name()),
    format: field.withDefault(
      "json is JSON Lines and loses nothing; md and csv hold the memories, for reading",
      z.enum(EXPORT_FORMATS),
      "json",
    ),
    force: field.optional("Replace the file if it is there", z.boolean()),
  }),
);
export type ExportInput = z.output<typeof ExportInput>;

export const ExportResult = lazy(() =>
  z.object({ path: z.string(), bytes: z.number(), counts: z.record(z.string(), z.number()) }),
);
export type ExportResult = z.output<typeof ExportResult>;

export const ImportInput = lazy(() =>
  z.strictObject({
    path: field.about("A file or folder", field.text(LIMITS.pathBytes)),
    namespace: field.optional("Put everything in this project. Default: each record's own, else here", field.name()),
    dryRun: field.optional("Report what would be done, and change nothing", z.boolean()),
    dateOrder: field.optional("How to read a date such as 01/02/2026", z.enum(["dmy", "mdy"])),
    embed: field.withDefault("Wait for the vectors. Otherwise later searches fill them in", z.boolean(), true),
  }),
);
export type ImportInput = z.output<typeof ImportInput>;

export const ImportReport = lazy(() =>
  z.object({
    format: z.string(),
    dryRun: z.boolean(),
    /** The namespaces that the records were imported into. */
    namespaces: z.array(z.string()),
    /** For each kind of record. */
    counts: z.record(
      z.string(),
      z.object({ added: z.number(), updated: z.number(), existing: z.number(), skipped: z.number() }),
    ),
    /** The first 1,000. */
    skipped: z.array(z.object({ position: z.string(), kind: z.string(), reason: z.string() })),
    /** What the format holds besides, and is left out by design. */
    omitted: z.array(z.object({ what: z.string(), count: z.number() })),
  }),
);
export type ImportReport = z.output<typeof ImportReport>;
