// Edits to configuration files, held in memory until they are written.
import {
  accessSync,
  constants,
  existsSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  statSync,
} from "node:fs";
import { basename, dirname, join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { TenaxError } from "../../model/errors.ts";
import { formatBytes } from "../../model/limits.ts";
import type { Fields } from "../../util/json.ts";
import { decodeUtf8 } from "../files/decode.ts";
import { foldersUpFrom } from "../system/folders.ts";

const LARGEST_FILE = 32 * 1024 * 1024;
const BOM = "\ufeff";
const WHOLE_FILE = "file";

/**
 * What was there but empty before Tenax added to it (the file, or a JSON object or list), with the spacing that it
 * held. Nothing in the file tells these from what Tenax made itself, which goes when it is empty again.
 */
export type EmptyContainers = Record<string, string>;

export interface Editable {
  readonly path: string;
  readonly vacancies: EmptyContainers;
  text: string;
}

/** Why a file cannot be edited safely. */
export function unfit(path: string, cause: string): TenaxError {
  return new TenaxError("invalid_config", `${path} ${cause}. It was left as it is; fix it and try again.`);
}

/** One name for a file however it is linked to, also before it exists. */
export function realPath(path: string): string {
  if (existsSync(path)) return realpathSync.native(path);
  return dirname(path) === path ? path : join(realPath(dirname(path)), basename(path));
}

const isLink = (path: string): boolean => lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() ?? false;

function bytesOf(path: string): Buffer | undefined {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats && isLink(path)) throw unfit(path, "is a link to a file that does not exist");
  if (stats && !stats.isFile()) throw unfit(path, "is not a file");
  if (stats && stats.size > LARGEST_FILE) throw unfit(path, `is past the limit of ${formatBytes(LARGEST_FILE)}`);
  return stats && readFileSync(path);
}

export class Draft implements Editable {
  readonly path: string;
  readonly vacancies: EmptyContainers;
  /** Undefined when there is no such file. */
  readonly original: string | undefined;
  text: string;
  readonly #bom: string;

  constructor(path: string, vacancies: EmptyContainers = {}) {
    const bytes = bytesOf(path);
    this.path = path;
    this.original = bytes && decodeUtf8(bytes, path);
    this.text = this.original ?? "";
    this.#bom = bytes?.toString("utf8", 0, 3) === BOM ? BOM : "";
    this.vacancies = this.original?.trim() === "" ? { [WHOLE_FILE]: "" } : { ...vacancies };
  }

  get action(): "create" | "edit" | "delete" | undefined {
    if (this.text === (this.original ?? "")) return undefined;
    if (this.original === undefined) return "create";
    return this.text.trim() === "" && !(WHOLE_FILE in this.vacancies) && !isLink(this.path) ? "delete" : "edit";
  }

  /** The folders that saving would make. */
  get missingFolders(): string[] {
    return [...foldersUpFrom(dirname(this.path))].filter((folder) => !existsSync(folder));
  }

  /** A file that exists keeps its mode and owner, and a link still leads to it. */
  save(modeIfNew?: number): void {
    const { action, path } = this;
    if (!action) return;
    if (action === "create") mkdirSync(dirname(path), { recursive: true });
    // Replacing a file by renaming would get past its being read-only.
    else accessSync(path, constants.W_OK);
    if (new Draft(path).original !== this.original) {
      throw new TenaxError("invalid_state", `${path} was just changed by another program. Try again.`);
    }
    if (action === "delete") rmSync(path);
    else writeFileAtomic.sync(path, this.#bom + this.text, action === "create" ? { mode: modeIfNew } : {});
  }
}

export function itemsOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

export function stringsOf(value: unknown): string[] {
  return [value].flat().filter((item) => typeof item === "string");
}

/** Parsers differ in the prototypes that they give, and files in the order of their keys. */
export function isSame(a: unknown, b: unknown): boolean {
  if (typeof a !== "object" || typeof b !== "object" || !a || !b) return Object.is(a, b);
  const keys = new Set([...Object.keys(a), ...Object.keys(b)]);
  return [...keys].every((key) => isSame((a as Fields)[key], (b as Fields)[key]));
}
