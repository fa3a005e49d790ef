// Finds Markdown notes in a folder, and reads their text.
import { readdirSync, readFileSync, statSync } from "node:fs";
import { basename, join, parse, sep } from "node:path";
import { messageOf, TenaxError } from "../../model/errors.ts";
import { formatBytes } from "../../model/limits.ts";
import { NOTE_LIMITS } from "../../model/notes.ts";
import type { Statement } from "../../text/markdown/blocks.ts";
import { REDACTED } from "../../text/redact.ts";
import { folderMark } from "../system/folders.ts";
import { decodeUtf8 } from "./decode.ts";

export interface FileState {
  stamp: string;
  bytes: number;
  modified: Date;
}

export interface Scan {
  identity: string;
  files: Map<string, FileState>;
  /** The files and folders that could not be looked at, and why. */
  unreadable: Map<string, string>;
}

/** Rises when notes are read differently, so that a watcher reads its unchanged files again. */
const READER_VERSION = 2;

export const isMarkdown = (name: string): boolean => /\.(?:mdc?|markdown)$/i.test(name);

export const isIgnored = (name: string): boolean => name.startsWith(".") || name === "node_modules";

export function isWithin(root: string, path: string): boolean {
  return path === root || path.startsWith(root.endsWith(sep) ? root : root + sep);
}

/** Changes when another folder takes this one's place, as a mount point does. Undefined while there is none. */
export function identityOf(path: string): string | undefined {
  try {
    return folderMark(path);
  } catch {
    return undefined;
  }
}

/** Undefined when the root is not there. Links to folders are not followed, so there are no loops. */
export function scanNotes(root: string): Scan | undefined {
  const identity = identityOf(root);
  if (!identity) return undefined;
  const scan: Scan = { identity, files: new Map(), unreadable: new Map() };
  const pending = [{ path: root, isFolder: statSync(root, { throwIfNoEntry: false })?.isDirectory() }];
  for (const { path, isFolder } of pending) {
    try {
      for (const entry of isFolder ? readdirSync(path, { withFileTypes: true }) : []) {
        if (!isIgnored(entry.name) && (entry.isDirectory() || isMarkdown(entry.name)))
          pending.push({ path: join(path, entry.name), isFolder: entry.isDirectory() });
      }
      const stats = statSync(path);
      const stamp = [READER_VERSION, stats.ino, stats.size, stats.mtimeMs, stats.ctimeMs].join(":");
      if (stats.isFile()) scan.files.set(path, { stamp, bytes: stats.size, modified: stats.mtime });
    } catch (error) {
      scan.unreadable.set(path, `${path} could not be read (${messageOf(error)}).`);
    }
    if (scan.files.size > NOTE_LIMITS.files) {
      const fault = `is past the limit of ${NOTE_LIMITS.files} Markdown files. Watch a folder inside it.`;
      throw new TenaxError("limit_exceeded", `${root} ${fault}`);
    }
  }
  return scan;
}

/** The day in a name such as 2026-03-01.md or 2026-03-01-standup.md. */
export function dayOf(file: string): string | undefined {
  const day = /^\d{4}-\d\d-\d\d(?!\d)/.exec(basename(file))?.[0];
  return day && new Date(day).toJSON()?.startsWith(day) ? day : undefined;
}

export function noteText(file: string, bytes: number): string {
  if (bytes > NOTE_LIMITS.fileBytes) {
    throw new TenaxError(
      "limit_exceeded",
      `${file} is past the limit of ${formatBytes(NOTE_LIMITS.fileBytes)}. Split it.`,
    );
  }
  const text = decodeUtf8(readFileSync(file), file);
  if (!text.includes("\0")) return text;
  throw new TenaxError("invalid_input", `${file} holds a NUL character. Remove it, or save the file as UTF-8.`);
}

/** Without those that were wholly redacted, and without a heading that only repeats the file's name. */
export function noteStatements(file: string, statements: Statement[]): Statement[] {
  const { base, name } = parse(file);
  // "# 2026-03-01" or "# MEMORY.md" says nothing of the lines under it. A topic's name does, so it stays.
  const titles = [dayOf(file), base.toLowerCase(), ...(name.toLowerCase() === "memory" ? ["memory"] : [])];
  return statements
    .filter(({ text }) => /[\p{L}\p{N}]/u.test(text.replaceAll(REDACTED, "")))
    .map(({ context, text }) => ({ context: context.filter((label) => !titles.includes(label.toLowerCase())), text }));
}
