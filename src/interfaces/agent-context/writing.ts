// A context's writes: counted against the quota, and marked with where they came from.
import { isAble } from "../../model/access.ts";
import { PROVENANCE, type Provenance, REVIEW_PREFIX } from "../../model/agent-context.ts";
import { quote, TenaxError } from "../../model/errors.ts";
import type { Memory } from "../../model/memory.ts";
import { parse } from "../../model/parse.ts";
import { SaveInput, type SaveResult, UpdateInput } from "../../model/remember.ts";
import type { Input, Tenax } from "../methods.ts";
import type { Family, Standing } from "./standing.ts";

type Changes = Omit<UpdateInput, "id">;

export class Writer {
  readonly #tenax: Tenax;
  readonly #standing: Standing;
  readonly #family: Family;

  constructor(tenax: Tenax, standing: Standing, family: Family) {
    this.#tenax = tenax;
    this.#standing = standing;
    this.#family = family;
  }

  async add(given: Input<"save">): Promise<SaveResult> {
    const input = parse(SaveInput, given);
    const { agent, role, trail, complianceTags, visibility } = this.#standing;
    const { session } = this.#family;
    const provenance: Provenance = { agent, role, parent: trail.at(-2) ?? null, trail, session, complianceTags };
    const tags = [...(input.tags ?? []), ...complianceTags];
    const saved = await this.#counted(() =>
      this.#tenax.save({
        ...input,
        session,
        tags: tags.length > 0 ? tags : undefined,
        visibility: input.visibility ?? (visibility === "public" ? undefined : visibility),
        metadata: { ...input.metadata, [PROVENANCE]: provenance },
      }),
    );
    this.#standing.note("written", [saved.id]);
    this.#standing.note("entities", [input.entity ?? [], input.entities ?? []].flat());
    return saved;
  }

  async update(given: Input<"update">): Promise<Memory> {
    const { id, ...changes } = parse(UpdateInput, given);
    return this.#edit(id, (memory) => this.#keepingMarks(memory, changes));
  }

  tag(id: string, tag: string): Promise<Memory> {
    return this.#edit(id, ({ tags }) => ({ tags: [...tags, tag] }));
  }

  forget(id: string): Promise<Memory> {
    return this.#counted(() => this.#tenax.forget({ id }));
  }

  /** New metadata and tags replace the old, but for the trail, its compliance tags and, for most roles, review flags. */
  #keepingMarks(memory: Memory, { metadata, tags, ...changes }: Changes): Changes {
    const provenance = memory.metadata[PROVENANCE] as Partial<Provenance> | undefined;
    const isKept = (tag: string): boolean =>
      [provenance?.complianceTags].flat().includes(tag) ||
      (tag.startsWith(REVIEW_PREFIX) && !isAble(this.#standing, "edit"));
    const { [PROVENANCE]: _forged, ...own } = metadata ?? {};
    return {
      ...changes,
      tags: tags && [...tags, ...memory.tags.filter(isKept)],
      metadata: metadata && { ...own, ...(provenance && { [PROVENANCE]: provenance }) },
    };
  }

  #edit(id: string, changesTo: (memory: Memory) => Changes): Promise<Memory> {
    const edit = async (): Promise<Memory> => {
      // Not `get`, which counts as a use, and so would strengthen a memory for being flagged.
      const { id: found, chain } = await this.#tenax.history({ id });
      return this.#tenax.update({ ...changesTo(chain.find((memory) => memory.id === found) as Memory), id });
    };
    return this.#counted(() => {
      const turn = this.#family.editing.then(edit, edit);
      this.#family.editing = turn;
      return turn;
    });
  }

  /** The write is counted before it starts, so that overlapping ones cannot pass the quota together. */
  async #counted<Result>(write: () => Promise<Result>): Promise<Result> {
    const { writes, line } = this.#standing;
    if (!writes.take(1)) {
      const spent = line.find((each) => each.writes.remaining === 0) as Standing;
      const whose = `${quote(spent.agent)} and its sub-agents`;
      throw new TenaxError("limit_exceeded", `${whose} have used their ${spent.writes.limit} writes. Raise maxWrites.`);
    }
    try {
      return await write();
    } catch (error) {
      writes.giveBack(1);
      throw error;
    } finally {
      this.#family.version++;
    }
  }
}
