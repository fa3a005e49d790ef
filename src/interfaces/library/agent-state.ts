// An agent context's state: its identity, its parent and children, and its remaining quota.
import { ABILITIES, type Ability, isAble, type Role } from "../../model/access.ts";
import type { ReviewFlag, SubAgentOptions } from "../../model/agent-context.ts";
import { quote, TenaxError } from "../../model/errors.ts";
import type { Memory } from "../../model/memory.ts";
import type { TokenCounter } from "../../text/tokens.ts";

/** A quota. What a child spends counts against its ancestors too, so creating children gains nothing. */
class Allowance {
  readonly limit: number;
  readonly #parent: Allowance | undefined;
  #used = 0;

  constructor(limit: number, parent?: Allowance) {
    this.limit = limit;
    this.#parent = parent;
  }

  get used(): number {
    return this.#used;
  }

  get remaining(): number {
    return Math.min(this.limit - this.#used, this.#parent?.remaining ?? Number.POSITIVE_INFINITY);
  }

  /** Checks and spends in one step, so that concurrent calls cannot overspend. */
  take(amount: number): boolean {
    if (amount > this.remaining) return false;
    this.#add(amount);
    return true;
  }

  giveBack(amount: number): void {
    this.#add(-amount);
  }

  #add(amount: number): void {
    this.#used += amount;
    if (this.#parent) this.#parent.#add(amount);
  }
}

export interface Family {
  readonly session: string;
  readonly namespace: string | undefined;
  readonly scratchpad: Map<string, unknown>;
  readonly countTokens: TokenCounter;
  /** Incremented by each write, which invalidates every cached recall. */
  version: number;
  /** The latest edit. Edits run one at a time, since each reads the tags that it writes back. */
  editing: Promise<unknown>;
}

/** The upper limits for a child. */
interface Bounds {
  /** Who set the limits, for error messages. */
  agent: string;
  roles: Role[];
  readOnly: boolean;
}

const DEFAULTS = { role: "executor", maxWrites: 100, tokenBudget: 20_000, visibility: "public" } as const;

function beyond(bounds: Bounds, role: Role): Ability[] {
  return ABILITIES[role].filter((ability) => !isAble(bounds, ability));
}

export class AgentState implements Bounds {
  readonly agent: string;
  readonly role: Role;
  readonly roles: Role[];
  readonly readOnly: boolean;
  readonly visibility: Memory["visibility"];
  readonly writes: Allowance;
  readonly tokens: Allowance;
  /** The chain of contexts from the root to this one. */
  readonly line: AgentState[];
  readonly ownTags: Set<string>;
  /** Counts this context and its descendants. */
  readonly events = {
    written: new Set<string>(),
    recalled: new Set<string>(),
    entities: new Set<string>(),
    flags: [] as ReviewFlag[],
  };

  constructor(options: SubAgentOptions, bounds: Bounds) {
    const parent = bounds instanceof AgentState ? bounds : undefined;
    const refuse = (what: string): never => {
      throw new TenaxError(
        "forbidden",
        `${quote(options.agent)} ${what}. A context can only narrow its parent's rights.`,
      );
    };
    const allowance = (name: "maxWrites" | "tokenBudget", above: Allowance | undefined): Allowance => {
      const limit = options[name] ?? above?.limit ?? DEFAULTS[name];
      if (above && limit > above.limit)
        refuse(`asks for a ${name} of ${limit}, and ${quote(bounds.agent)} has ${above.limit}`);
      return new Allowance(limit, above);
    };
    const usual = [DEFAULTS.role, ...bounds.roles].find((role) => beyond(bounds, role).length === 0);
    this.role = options.role ?? usual ?? DEFAULTS.role;
    const lacking = beyond(bounds, this.role);
    if (lacking.length > 0) refuse(`asks to be ${this.role}, and ${quote(bounds.agent)} lacks ${lacking.join(", ")}`);
    if (options.readOnly === false && bounds.readOnly) refuse(`asks to write, and ${quote(bounds.agent)} is read-only`);

    this.agent = options.agent;
    this.roles = [this.role];
    this.readOnly = options.readOnly ?? bounds.readOnly;
    this.visibility = options.visibility ?? parent?.visibility ?? DEFAULTS.visibility;
    this.writes = allowance("maxWrites", parent?.writes);
    this.tokens = allowance("tokenBudget", parent?.tokens);
    this.line = [...(parent?.line ?? []), this];
    this.ownTags = new Set(options.complianceTags);
  }

  get trail(): string[] {
    return this.line.map(({ agent }) => agent);
  }

  /** A parent's tags apply to its children too, even to those created before the tag was added. */
  get complianceTags(): string[] {
    return [...new Set(this.line.flatMap(({ ownTags }) => [...ownTags]))];
  }

  note(kind: "written" | "recalled" | "entities", names: readonly string[]): void {
    for (const { events } of this.line) for (const name of names) events[kind].add(name);
  }
}
