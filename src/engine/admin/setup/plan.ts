// The changes that set-up makes to a host's files, and the receipt by which they are removed again. Hosts may share a
// file, by its name or through a link, so each has one draft.
import { rmdirSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod/mini";
import type { Part } from "../../../hosts/adapter.ts";
import type { AnyHost } from "../../../model/conversation.ts";
import { messageOf, TenaxError } from "../../../model/errors.ts";
import { Draft, type EmptyContainers, realPath } from "../../../providers/config-files/draft.ts";
import { settingsIn } from "../../../providers/config-files/json.ts";

const Stored = z.object({
  vacancies: z.record(z.string(), z.record(z.string(), z.string().check(z.regex(/^\s*$/)))),
  /** Those that set-up made. */
  folders: z.array(z.string()),
});

/** What `setup --remove` cannot tell from the files themselves. It holds none of their text. */
export class Receipt {
  readonly #path: string;
  readonly #vacancies: Map<string, EmptyContainers>;
  readonly #folders: Set<string>;

  /** Without a readable one, removal still works, and takes out all that it leaves empty. */
  constructor(home: string) {
    this.#path = join(home, "setup.json");
    const { data } = Stored.safeParse(settingsIn(this.#path));
    this.#vacancies = new Map(Object.entries(data?.vacancies ?? {}));
    this.#folders = new Set(data?.folders);
  }

  vacanciesOf(path: string): EmptyContainers | undefined {
    return this.#vacancies.get(realPath(path));
  }

  noteAdding({ path, vacancies, missingFolders }: Draft): void {
    this.#vacancies.set(realPath(path), vacancies);
    for (const folder of missingFolders) this.#folders.add(folder);
  }

  forget(path: string): void {
    this.#vacancies.delete(realPath(path));
  }

  /** Of those that set-up made on the way to these files. */
  removeEmptyFolders(paths: readonly string[]): void {
    const deepestFirst = [...this.#folders].sort((a, b) => b.length - a.length);
    for (const folder of deepestFirst.filter((made) => paths.some((path) => path.startsWith(made)))) {
      try {
        rmdirSync(folder);
        this.#folders.delete(folder);
      } catch {
        // The host or the user keeps something in it by now.
      }
    }
  }

  save(): void {
    const file = new Draft(this.#path);
    const stored = { vacancies: Object.fromEntries(this.#vacancies), folders: [...this.#folders] };
    file.text = this.#vacancies.size + this.#folders.size > 0 ? `${JSON.stringify(stored, null, 2)}\n` : "";
    file.save(0o600);
  }
}

interface Entry {
  draft: Draft;
  /** Those whose edits changed it. */
  hosts: Set<AnyHost>;
  isBroken: boolean;
}

export class Plan {
  readonly #receipt: Receipt;
  readonly #entries = new Map<string, Entry>();
  readonly #problems = new Map<AnyHost, Set<string>>();

  constructor(receipt: Receipt) {
    this.#receipt = receipt;
  }

  /** A file in which one edit fails gets none of the others either. */
  edit(host: AnyHost, part: Part, way: "add" | "remove"): void {
    const change = part[way];
    if (!change) return;
    let entry: Entry | undefined;
    try {
      entry = this.#entryFor(part.path);
      const before = entry.draft.text;
      change(entry.draft);
      // A host that only could have used a shared file was never set up.
      if (way === "add" ? entry.draft.action : entry.draft.text !== before) entry.hosts.add(host);
    } catch (error) {
      if (entry) entry.isBroken = true;
      this.#noteProblem(host, part.path, error);
    }
  }

  /** The drafts that differ from their files. */
  get drafts(): Draft[] {
    return this.#changed().map(({ draft }) => draft);
  }

  changes(host: AnyHost): boolean {
    return this.#changed().some(({ hosts }) => hosts.has(host));
  }

  problemsOf(host: AnyHost): string[] {
    return [...(this.#problems.get(host) ?? [])];
  }

  save(modeIfNew: number | undefined): void {
    for (const entry of this.#changed()) {
      try {
        entry.draft.save(modeIfNew);
      } catch (error) {
        entry.isBroken = true;
        for (const host of entry.hosts) this.#noteProblem(host, entry.draft.path, error);
      }
    }
  }

  #changed(): Entry[] {
    return [...this.#entries.values()].filter(({ draft, isBroken }) => draft.action && !isBroken);
  }

  #entryFor(path: string): Entry {
    const entry = this.#entries.get(realPath(path)) ?? {
      draft: new Draft(path, this.#receipt.vacanciesOf(path)),
      hosts: new Set(),
      isBroken: false,
    };
    this.#entries.set(realPath(path), entry);
    return entry;
  }

  #noteProblem(host: AnyHost, path: string, error: unknown): void {
    const problem =
      error instanceof TenaxError
        ? error.message
        : `${path} cannot be edited (${messageOf(error)}). It was left as it is; check that you may read and write it.`;
    this.#problems.set(host, (this.#problems.get(host) ?? new Set<string>()).add(problem));
  }
}
