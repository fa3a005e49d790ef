// Memory for one agent of a multi-agent program, with its role, quota and provenance applied. The engine enforces its
// role and what it sees; this adds what it may spend.
import * as z from "zod/mini";
import { isAble, type Role } from "../../model/access.ts";
import {
  AgentContextOptions,
  PROVENANCE,
  type Provenance,
  REVIEW_PREFIX,
  type SessionSummary,
  SubAgentOptions,
} from "../../model/agent-context.ts";
import { quote, TenaxError } from "../../model/errors.ts";
import * as field from "../../model/fields.ts";
import { newId } from "../../model/ids.ts";
import { LIMITS } from "../../model/limits.ts";
import type { Memory } from "../../model/memory.ts";
import { parse } from "../../model/parse.ts";
import { SaveInput, type SaveResult, UpdateInput } from "../../model/save.ts";
import type { RecallResult } from "../../model/search.ts";
import type { Input, Output, Tenax } from "../../operations/client.ts";
import { loadTokenCounter } from "../../text/tokens.ts";
import { AgentState, type Family } from "./agent-state.ts";

const USUAL_BUDGET = 2000;
const CACHED_RECALLS = 100;
/** How long a write from outside the family, or a revoked grant, can go unseen. */
const CACHED_FOR_MS = 30_000;
/** Fields that the context sets, and a caller may not. */
const FIXED = ["namespace", "allProjects", "agent", "session"] as const;

interface Read {
  id: string;
  content: string;
}

/** A context's reads, each charged to its token budget. */
class Reader {
  readonly #tenax: Tenax;
  readonly #state: AgentState;
  readonly #family: Family;
  /** Not shared between contexts, since another agent may be allowed to see less. */
  readonly #recalls = new Map<string, { result: RecallResult; version: number; at: number }>();

  constructor(tenax: Tenax, state: AgentState, family: Family) {
    this.#tenax = tenax;
    this.#state = state;
    this.#family = family;
  }

  async recall(input: Input<"recall">, useCache: boolean): Promise<RecallResult> {
    const [key, { version }, at] = [JSON.stringify(input), this.#family, Date.now()];
    const cached = this.#recalls.get(key);
    if (useCache && cached?.version === version && at - cached.at < CACHED_FOR_MS)
      return structuredClone(cached.result);

    const result = await this.#paidRecall(input);
    this.#noteRead(result.hits);
    this.#recalls.delete(key);
    this.#recalls.set(key, { result: structuredClone(result), version, at });
    if (this.#recalls.size > CACHED_RECALLS) this.#recalls.delete(this.#recalls.keys().next().value as string);
    return result;
  }

  /** As many of the records, in order, as fit in the token budget. */
  afford<Each extends Read>(records: readonly Each[]): Each[] {
    const end = records.findIndex(({ content }) => !this.#state.tokens.take(this.#family.countTokens(content)));
    const paid = records.slice(0, end < 0 ? undefined : end);
    this.#noteRead(paid);
    return paid;
  }

  /**
   * Reserves no tokens, which would starve concurrent recalls. If those spend too much meanwhile, it retries with less.
   */
  async #paidRecall({ budget = USUAL_BUDGET, ...input }: Input<"recall">): Promise<RecallResult> {
    const { tokens } = this.#state;
    // An invalid budget is passed on unchanged, so that the operation reports it.
    const isValid = Number.isInteger(budget) && budget <= LIMITS.budgetTokens;
    for (;;) {
      const result = await this.#tenax.recall({
        ...input,
        budget: isValid ? Math.min(budget, tokens.remaining) : budget,
      });
      if (tokens.take(result.tokens)) return result;
    }
  }

  #noteRead(records: readonly (Read & { type?: string })[]): void {
    const memories = records.filter(({ type }) => type !== "turn");
    this.#state.note(
      "recalled",
      memories.map(({ id }) => id),
    );
  }
}

type Changes = Omit<UpdateInput, "id">;

/** A context's writes: counted against the quota, and marked with where they came from. */
class Writer {
  readonly #tenax: Tenax;
  readonly #state: AgentState;
  readonly #family: Family;

  constructor(tenax: Tenax, state: AgentState, family: Family) {
    this.#tenax = tenax;
    this.#state = state;
    this.#family = family;
  }

  async add(given: Input<"save">): Promise<SaveResult> {
    const input = parse(SaveInput, given);
    const { agent, role, trail, complianceTags, visibility } = this.#state;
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
    this.#state.note("written", [saved.id]);
    this.#state.note("entities", [input.entity ?? [], input.entities ?? []].flat());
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

  /**
   * New metadata and tags replace the old, except for the provenance, its compliance tags and, for most roles, review
   * flags.
   */
  #keepingMarks(memory: Memory, { metadata, tags, ...changes }: Changes): Changes {
    const provenance = memory.metadata[PROVENANCE] as Partial<Provenance> | undefined;
    const isKept = (tag: string): boolean =>
      [provenance?.complianceTags].flat().includes(tag) ||
      (tag.startsWith(REVIEW_PREFIX) && !isAble(this.#state, "edit"));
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
    const { writes, line } = this.#state;
    if (!writes.take(1)) {
      const spent = line.find((each) => each.writes.remaining === 0) as AgentState;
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

type Within<Given> = Omit<Given, (typeof FIXED)[number]>;

/** `omitted` is how many records the token budget left out. */
type Afforded<Result> = Result & { omitted: number };

type RecallOptions = Within<Input<"recall">> & { useCache?: boolean };

function label(name: string, value: string): string {
  return parse(z.object({ [name]: field.name() }), { [name]: value })[name] as string;
}

export class AgentContext {
  readonly #tenax: Tenax;
  readonly #state: AgentState;
  readonly #family: Family;
  readonly #reader: Reader;
  readonly #writer: Writer;

  private constructor(parent: Tenax, state: AgentState, family: Family) {
    const { agent, roles, readOnly } = state;
    this.#tenax = parent.as({ agent, roles, readOnly });
    this.#state = state;
    this.#family = family;
    this.#reader = new Reader(this.#tenax, state, family);
    this.#writer = new Writer(this.#tenax, state, family);
  }

  /** The root context. It can have no more rights than `tenax` has. */
  static async create(tenax: Tenax, options: AgentContextOptions): Promise<AgentContext> {
    const { namespace, session = newId(), ...own } = parse(AgentContextOptions, options);
    const [caller, countTokens] = await Promise.all([tenax.whoAmI(), loadTokenCounter()]);
    const state = new AgentState(own, { ...caller, agent: caller.agent ?? caller.principal });
    const family = { session, namespace, countTokens, scratchpad: new Map(), version: 0, editing: Promise.resolve() };
    return new AgentContext(tenax, state, family);
  }

  get agent(): string {
    return this.#state.agent;
  }

  get role(): Role {
    return this.#state.role;
  }

  get readOnly(): boolean {
    return this.#state.readOnly;
  }

  /** A context for a sub-agent. Throws if it asks for more than this one has. */
  asAgent(options: SubAgentOptions): AgentContext {
    return new AgentContext(this.#tenax, new AgentState(parse(SubAgentOptions, options), this.#state), this.#family);
  }

  async addMemory(input: Within<Input<"save">>): Promise<Output<"save">> {
    return this.#writer.add(this.#placed(input));
  }

  /** Returns only the id: returning the text would be a read outside the token budget. */
  async update(input: Input<"update">): Promise<Pick<Memory, "id">> {
    return { id: (await this.#writer.update(input)).id };
  }

  async forget(input: Input<"forget">): Promise<Pick<Memory, "id">> {
    return { id: (await this.#writer.forget(input?.id)).id };
  }

  /** Within what is left of the token budget, and empty once that is spent. A repeat from the cache is free. */
  async recall(options: RecallOptions): Promise<Output<"recall">> {
    const { useCache = true, ...input } = this.#placed(options);
    return this.#reader.recall(input, useCache);
  }

  async recallAsContext(options: RecallOptions): Promise<string> {
    return (await this.recall(options)).text;
  }

  async search(input: Within<Input<"search">>): Promise<Afforded<Output<"search">>> {
    const result = await this.#tenax.search(this.#placed(input));
    const hits = this.#reader.afford(result.hits);
    return { ...result, hits, omitted: result.hits.length - hits.length };
  }

  async timeline(input: Within<Input<"timeline">> = {}): Promise<Afforded<Output<"timeline">>> {
    const result = await this.#tenax.timeline(this.#placed(input));
    const memories = this.#reader.afford(result.memories);
    return { ...result, memories, omitted: result.memories.length - memories.length };
  }

  async get(input: Input<"get">): Promise<Output<"get">> {
    const [memory] = this.#reader.afford([await this.#tenax.get(input)]);
    if (memory) return memory;
    const left = this.#state.tokens.remaining;
    throw new TenaxError("limit_exceeded", `That memory takes more than the ${left} tokens left. Raise tokenBudget.`);
  }

  health(): Promise<Output<"status">> {
    return this.#tenax.status();
  }

  /** The whole family shares the scratchpad. Values are copied in and out. */
  setScratchpad(key: string, value: unknown): void {
    const name = label("key", key);
    try {
      this.#family.scratchpad.set(name, structuredClone(value));
    } catch (cause) {
      throw new TenaxError("invalid_input", "The scratchpad holds data only, and no functions.", { cause });
    }
  }

  getScratchpad(key: string, fallback?: unknown): unknown {
    const [{ scratchpad }, name] = [this.#family, label("key", key)];
    return scratchpad.has(name) ? structuredClone(scratchpad.get(name)) : fallback;
  }

  /** From now on it goes on each memory that this context, or one below it, adds. */
  addComplianceTag(tag: string): void {
    this.#state.ownTags.add(label("tag", tag));
  }

  /** Naming a memory also tags it `review:<reason>`, which is a write that needs the right to edit it. */
  async flagForReview({ reason, id }: { reason: string; id?: string }): Promise<void> {
    const said = label("reason", reason);
    const memory = id === undefined ? null : (await this.#writer.tag(id, REVIEW_PREFIX + said)).id;
    for (const { events } of this.#state.line) events.flags.push({ agent: this.agent, reason: said, memory });
  }

  sessionSummary(): SessionSummary {
    const { agent, role, trail, events, writes, tokens, complianceTags } = this.#state;
    const { session, namespace = null, scratchpad } = this.#family;
    return {
      session,
      agent,
      role,
      namespace,
      agentTrail: trail,
      memoriesWritten: events.written.size,
      memoriesRecalled: events.recalled.size,
      entitiesDiscovered: [...events.entities],
      writesUsed: writes.used,
      writesRemaining: writes.remaining,
      tokenBudgetTotal: tokens.limit,
      tokenBudgetUsed: tokens.used,
      tokenBudgetRemaining: tokens.remaining,
      requiresHumanReview: events.flags.length > 0,
      reviewFlags: structuredClone(events.flags),
      complianceTags,
      scratchpadKeys: [...scratchpad.keys()],
    };
  }

  #placed<Given extends object>(input: Given): Given & { namespace: string | undefined } {
    if (typeof input !== "object" || input === null)
      throw new TenaxError("invalid_input", "The input must be an object, such as { query } or { content }.");
    const fixed = FIXED.find((name) => (input as Record<string, unknown>)[name] !== undefined);
    if (fixed) throw new TenaxError("invalid_input", `${fixed} is set by the context. Leave it out.`);
    return { ...input, namespace: this.#family.namespace };
  }
}
